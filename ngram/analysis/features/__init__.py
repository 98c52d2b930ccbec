"""Give ngram's tokens to scikit-learn and gensim."""

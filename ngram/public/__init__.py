"""The classes and functions that `import ngram` gives, each class in a file of its name."""

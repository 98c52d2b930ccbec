"""Find the topics of documents with scikit-learn's NMF or LDA."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer

from ngram.analysis.features.documents import DocumentError
from ngram.analysis.vectorizer import NgramVectorizer
from ngram.errors import InputError

NO_TOPIC = -1
MOST_FITTED = 50_000  # topics are fitted to this many documents, and then given to all
MOST_WORDS = 50_000
FEW_DOCUMENTS = 200  # with fewer, words that only one document has are kept
FUNCTION_WORD_SHARE = 1 / 3  # guessed stop words make up at most this much of the text
MOST_GUESSED = 100  # the most stop words that are guessed for a language without a list


@dataclass(frozen=True)
class Topics:
    words: list[list[str]]
    """Each topic's words, weightiest first. The topic with the most documents comes first."""
    assignments: list[int]
    """Each document's topic, or NO_TOPIC if it has no usable word."""


def commonest_words(documents: Sequence[str], vectorizer: NgramVectorizer) -> list[str]:
    """Return the commonest words, for a language that has no list of stop words."""
    counts, words = _count(documents, vectorizer)
    totals = np.asarray(counts.sum(axis=0)).ravel()
    order = np.argsort(-totals, kind="stable")[:MOST_GUESSED]
    return list(words[order[totals[order].cumsum() <= FUNCTION_WORD_SHARE * totals.sum()]])


def find_topics(
    documents: Sequence[str],
    vectorizer: NgramVectorizer,
    count: int,
    *,
    method: str = "nmf",
    seed: int = 0,
    top: int = 10,
) -> Topics:
    counts, words = _count(documents, vectorizer)
    fitted = np.flatnonzero(counts.getnnz(axis=1))
    if len(fitted) > MOST_FITTED:
        fitted = np.sort(np.random.default_rng(seed).choice(fitted, MOST_FITTED, replace=False))
    usable = _usable_words(counts[fitted], words)
    counts, words = counts[:, usable], words[usable]
    rows = np.flatnonzero(counts.getnnz(axis=1))
    sample = np.isin(rows, fitted)
    sizes = {"documents with usable words": int(sample.sum()), "usable words": len(words)}
    for what, number in sizes.items():
        if number < count:
            raise InputError(
                f"--topics {count:,} is more than the number of {what} ({number:,}); "
                "ask for fewer topics or give more text"
            )
    shares, weights = _factorise(counts[rows], sample, count, method, seed)
    best = shares.argmax(axis=1)
    order = np.argsort(-np.bincount(best, minlength=count), kind="stable")
    assignments = np.full(len(documents), NO_TOPIC)
    assignments[rows] = np.argsort(order)[best]
    return Topics([_top_words(row, words, top) for row in weights[order]], assignments.tolist())


def _count(
    documents: Sequence[str], vectorizer: NgramVectorizer
) -> tuple[csr_matrix, NDArray[np.object_]]:
    try:
        return vectorizer.fit_transform(documents), vectorizer.get_feature_names_out()
    except DocumentError:
        kind = "words" if vectorizer.keep_tags is None else "nouns"
        raise InputError(
            f"The text has no {kind} but stop words and masked ones; give other text."
        ) from None


def _usable_words(counts: csr_matrix, words: NDArray[np.object_]) -> NDArray[np.intp]:
    """Choose the words to fit on, leaving out numbers and words found in only one document."""
    holding = counts.getnnz(axis=0)
    least = 1 if counts.shape[0] < FEW_DOCUMENTS else 2
    has_letter = np.array([any(map(str.isalpha, word)) for word in words])
    usable = np.flatnonzero(has_letter & (holding >= least))
    return np.sort(usable[np.argsort(-holding[usable], kind="stable")[:MOST_WORDS]])


def _factorise(
    counts: csr_matrix, sample: NDArray[np.bool_], count: int, method: str, seed: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return each topic's share of each document, and each word's weight in each topic."""
    if method == "lda":
        matrix, model = counts, LatentDirichletAllocation(count, max_iter=20, random_state=seed)
    else:
        # Kullback-Leibler loss suits counts, and a start from the SVD leaves little to chance.
        matrix = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
        model = NMF(
            count, init="nndsvda", solver="mu", beta_loss="kullback-leibler", random_state=seed
        )
    # NMF divides by its first error, which is 0 if the start is already exact.
    with warnings.catch_warnings(), np.errstate(invalid="ignore", divide="ignore"):
        warnings.simplefilter("ignore", ConvergenceWarning)  # the last steps move few documents
        if sample.all():
            shares = model.fit_transform(matrix)
        else:
            shares = model.fit(matrix[sample]).transform(matrix)
    if method == "nmf":  # it may scale a topic up in one factor and down in the other
        shares *= model.components_.sum(axis=1)
    return shares, model.components_


def _top_words(weights: NDArray[np.float64], words: NDArray[np.object_], top: int) -> list[str]:
    return [words[id_] for id_ in np.argsort(-weights, kind="stable")[:top] if weights[id_] > 0]

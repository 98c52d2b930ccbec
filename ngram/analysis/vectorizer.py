"""A scikit-learn transformer from documents to counts of their n-grams."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator
from sklearn.utils import TransformerTags
from sklearn.utils.validation import check_array, check_is_fitted

from ngram.analysis.features._columns import count_rows, find_features, number_features
from ngram.analysis.features.documents import DocumentError
from ngram.analysis.features.reader import FIRST_TERM, TermReader
from ngram.analysis.features.tags import tag_options
from ngram.analysis.features.terms import stop_word_set
from ngram.errors import OptionError
from ngram.markers import BOS
from ngram.store._records import look_up, sort_records
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.text.wordlists import text_settings

MAX_LENGTH = 16


@dataclass(kw_only=True, eq=False, repr=False)  # scikit-learn hashes and shows estimators itself
class NgramVectorizer(BaseEstimator):  # type: ignore[misc]
    """Count the n-grams of words in each document, as `CountVectorizer` does, with our tokeniser.

    `ngram_range`, `min_df`, `max_df`, `max_features`, `stop_words` and `binary` are those of
    `CountVectorizer`. `stem` counts Snowball stems, and `lemmas` dictionary forms. `tags` adds
    the part of speech, as in `mice_NOUN`, and `keep_tags` leaves out words that have another.
    The rest are options of `ngram.build`.

    >>> NgramVectorizer(ngram_range=(1, 2)).fit(["We'll go. Now!"]).get_feature_names_out().tolist()
    ['go', 'now', "we'll", "we'll go"]
    """

    ngram_range: tuple[int, int] = (1, 1)
    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None
    stop_words: str | Collection[str] | None = None
    stem: bool = False
    lemmas: bool = False
    tags: bool = False
    keep_tags: Collection[str] | None = None
    binary: bool = False
    language: str = "en"
    paragraphs: bool = False
    block: Sequence[str] = ()
    allow: Sequence[str] = ()
    keep_profanity: bool = False

    def fit(self, raw_documents: Iterable[str], y: object = None) -> Self:
        """Learn the features."""
        self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[str], y: object = None) -> csr_matrix:
        """Learn the features and count them, reading the documents once."""
        self._check_parameters()
        settings = text_settings(
            language=self.language,
            block=self.block,
            allow=self.allow,
            keep_profanity=self.keep_profanity,
        )
        scanner = Scanner(settings)
        stop_words = stop_word_set(self.stop_words, scanner.alphabet)
        tags = tag_options(self.tags, self.keep_tags)
        reader = TermReader(scanner, stop_words, self.lemmas, self.stem, tags, self.paragraphs)
        shortest, longest = map(int, self.ngram_range)
        terms, records, ends = reader.learn(raw_documents, shortest, longest)
        rows = sort_records(records, longest, 0, len(terms), len(terms))
        columns, features = number_features(records, rows, shortest)
        del records, rows
        allowed = np.flatnonzero(~reader.spell_blocked(terms, features))
        if not len(allowed):
            raise DocumentError(
                "empty vocabulary: the documents hold no n-grams of words "
                "that are neither stop words nor masked"
            )
        counts = self._matrix(columns, ends, len(features))
        kept = self._chosen(counts, allowed)
        if len(kept) < len(features):
            counts = counts[:, kept]
            terms, features = _without_unused_terms(terms, features[kept])
        self._reader, self._shortest = reader, shortest
        self._terms, self._features = terms, features
        self.__dict__.pop("vocabulary_", None)
        return counts

    def transform(self, raw_documents: Iterable[str]) -> csr_matrix:
        """Return a matrix with a row for each document and a column for each feature."""
        check_is_fitted(self)
        count, longest = self._features.shape
        records, ends = self._reader.read(raw_documents, self._terms, self._shortest, longest)
        rows = sort_records(records, longest, 0, len(self._terms), len(self._terms))
        columns = find_features(records, rows, self._features, self._shortest)
        return self._matrix(columns, ends, count)

    def inverse_transform(self, X: Any) -> list[NDArray[np.object_]]:
        """List the n-grams whose entries are not 0, for each row of a sparse or dense matrix."""
        check_is_fitted(self)
        try:
            matrix = check_array(X, accept_sparse="csr", ensure_min_samples=0)
        except (TypeError, ValueError) as error:
            cause = str(error).partition("\n")[0].rstrip(":.")
            raise DocumentError(f"X must be a matrix as transform gives: {cause:.100}") from None
        if matrix.shape[1] != len(self._features):
            raise DocumentError(
                f"X has {matrix.shape[1]:,} columns, but there are {len(self._features):,} "
                "features; pass a matrix from this vectorizer"
            )
        found = csr_matrix(matrix, copy=True)
        found.sum_duplicates()
        found.eliminate_zeros()
        columns, places = np.unique(found.indices, return_inverse=True)
        names = self._names(self._features[columns])[places]
        return [names[start:stop] for start, stop in pairwise(found.indptr.tolist())]

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the n-gram of each column, in sorted order."""
        check_is_fitted(self)
        return self._names(self._features)

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """Return the column of each n-gram. It is made on first use, being slower than the fit."""
        return {name: column for column, name in enumerate(self.get_feature_names_out())}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_features")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags

    def _check_parameters(self) -> None:
        def require(name: str, holds: bool, wanted: str) -> None:
            if not holds:
                raise OptionError(f"{name}={getattr(self, name)!r}: must be {wanted}")

        lengths: Any = self.ngram_range
        is_pair = isinstance(lengths, tuple | list) and len(lengths) == 2
        require(
            "ngram_range",
            is_pair and all(map(_is_count, lengths)) and lengths[0] <= lengths[1] <= MAX_LENGTH,
            f"(shortest, longest), from 1 to {MAX_LENGTH}",
        )
        for name in ("min_df", "max_df"):
            limit = getattr(self, name)
            is_share = isinstance(limit, Real) and 0 <= float(limit) <= 1
            require(name, _is_count(limit) or is_share, "a number of documents, or a share of them")
        most = self.max_features
        require("max_features", most is None or _is_count(most), "at least 1, or None")
        for name in ("stem", "lemmas", "binary", "paragraphs", "keep_profanity"):
            require(name, isinstance(getattr(self, name), bool | np.bool_), "True or False")
        require("language", isinstance(self.language, str), "a code such as 'en'")
        for name in ("block", "allow"):
            words = getattr(self, name)
            is_words = isinstance(words, Collection) and all(isinstance(w, str) for w in words)
            require(name, is_words, "a list of words")

    def _names(self, features: NDArray[np.uint32]) -> NDArray[np.object_]:
        terms = np.array(self._terms.strings(), object)
        names: NDArray[np.object_] = terms[features[:, 0]]
        spaced = " " + terms
        for field in features.T[1:]:
            longer = field != BOS
            names[longer] += spaced[field[longer]]
        return names

    def _matrix(
        self, columns: NDArray[np.int32], ends: NDArray[np.int64], width: int
    ) -> csr_matrix:
        arrays = count_rows(columns.ravel(), ends * columns.shape[1])
        counts = csr_matrix(arrays, shape=(len(ends), width))
        if self.binary:
            counts.data.fill(1)
        return counts

    def _chosen(self, counts: csr_matrix, kept: NDArray[np.intp]) -> NDArray[np.intp]:
        """Choose the `kept` columns within the limits. Ties go to the first in sorted order."""
        documents, width = counts.shape
        least, most = (
            limit if isinstance(limit, Integral) else limit * documents
            for limit in (self.min_df, self.max_df)
        )
        if least > 1 or most < documents:
            holding = np.bincount(counts.indices, minlength=width)[kept]
            kept = kept[(least <= holding) & (holding <= most)]
        if not len(kept):
            raise DocumentError(
                f"no n-gram is in at least {least:g} and at most {most:g} of the {documents:,} "
                "documents; lower min_df or raise max_df"
            )
        if self.max_features is not None and self.max_features < len(kept):
            totals = np.bincount(counts.indices, counts.data, width)[kept]
            kept = np.sort(kept[np.argsort(-totals, kind="stable")[: self.max_features]])
        return kept


def _without_unused_terms(
    terms: StringTable, features: NDArray[np.uint32]
) -> tuple[StringTable, NDArray[np.uint32]]:
    used = np.arange(len(terms)) < FIRST_TERM
    used[features] = True
    renumbered = look_up(np.cumsum(used, dtype=np.uint32) - np.uint32(1), features.ravel())
    return terms.take(np.flatnonzero(used)), renumbered.reshape(features.shape)


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1

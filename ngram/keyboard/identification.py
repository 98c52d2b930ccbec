"""Tell which of a model's sources a text resembles."""

import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ngram.errors import InputError, OptionError
from ngram.keyboard.confusion import Identification
from ngram.keyboard.evidence import Evidence
from ngram.keyboard.items import item_scores
from ngram.keyboard.telling import telling_ngrams
from ngram.scoring.engine import Engine
from ngram.suggestion import amount
from ngram.text.files import find_files
from ngram.text.labels import labelled_files
from ngram.text.pieces import Piece
from ngram.text.reading import file_pieces, text_pieces

if TYPE_CHECKING:
    from ngram.text.files import Columns, Paths
    from ngram.text.labels import Labelled


class Identifier:
    """Every source is equally likely beforehand. Safe to share between threads."""

    def __init__(self, engine: Engine) -> None:
        if not engine.sources:
            raise OptionError(
                "this model has no sources to tell apart; "
                "build it with --by-source, or from a dict of labels and files"
            )
        self._engine = engine
        self._labels = engine.sources
        self._paragraphs = engine.settings.paragraphs
        self._evidence = Evidence(engine)

    def identify(self, text: str) -> dict[str, float]:
        """The probability of each source, likeliest first."""
        return self._posterior(text_pieces(text, self._paragraphs))

    def identify_files(
        self,
        paths: "Paths",
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        include: Sequence[str] = (),
        column: "Columns" = (),
    ) -> dict[str, float]:
        """As `identify`, for the files taken as one text. They are streamed."""
        files = find_files(paths, include, column)
        return self._posterior(file_pieces(files, self._paragraphs, encoding, errors))

    def telling(self, top: int = 10) -> dict[str, list[str]]:
        """The n-grams of the training text that set each source apart, best first."""
        tries = [scorer.trie for scorer in self._evidence.scorers]
        found = telling_ngrams(tries, self._engine.vocabulary, amount("top", top))
        return dict(zip(self._labels, found, strict=True))

    def evaluate(
        self,
        paths: "Labelled[Paths] | Paths",
        *,
        passage_words: int | None = None,
        top: int = 10,
        encoding: str = "utf-8",
        errors: str = "strict",
        include: Sequence[str] = (),
        column: "Columns" = (),
    ) -> Identification:
        """Identify each line, row, paragraph or passage of files labelled as for a build."""
        top = amount("top", top)
        if passage_words is not None:
            if operator.index(passage_words) < 1:
                raise OptionError(f"passage_words is {passage_words}; it must be 1 or more")
            passage_words = amount("passage_words", passage_words)
        files = labelled_files(paths, include, column)
        for label, file in files:
            if label not in self._labels:
                raise OptionError(
                    f"{file.name}: this model has no source {label!r}; "
                    f"write LABEL=FILE with one of {', '.join(self._labels)}"
                )
        matrix = np.zeros((len(self._labels), len(self._labels)), np.int64)
        for label, file in files:
            row = matrix[self._labels.index(label)]
            pieces = file_pieces([file], self._paragraphs, encoding, errors)
            paragraphs = self._paragraphs and not file.is_table
            for scores in item_scores(self._evidence, pieces, paragraphs, passage_words):
                row += np.bincount(scores.argmax(axis=0), minlength=len(row))
        for label, file in files:
            if not matrix[self._labels.index(label)].any():
                problem = "no words to identify; give some text"
                if passage_words:
                    problem = f"no passage of {passage_words:,} words; lower --passage-words"
                raise InputError(f"{file.name}: {problem}")
        return Identification.of_matrix(self._labels, matrix, self.telling(top))

    def _posterior(self, pieces: Iterable[Piece]) -> dict[str, float]:
        scores = np.zeros(len(self._labels))
        for piece in pieces:
            for _, logs in self._evidence.weigh(piece):
                scores += logs.sum(axis=1)
        odds = np.exp(scores - scores.max())
        shares = (odds / odds.sum()).tolist()
        # By score, which still ranks the sources whose probabilities round to 0.
        return {self._labels[n]: shares[n] for n in np.argsort(-scores, kind="stable").tolist()}

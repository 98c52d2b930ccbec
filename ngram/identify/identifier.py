"""Tell which of a model's sources a text resembles."""

import operator
from collections.abc import Iterable
from typing import Unpack

import numpy as np

from ngram.errors import InputError, OptionError, checked_amount
from ngram.identify.confusion import Identification
from ngram.identify.distinctive import distinctive_ngrams
from ngram.identify.evidence import Evidence
from ngram.identify.items import item_scores
from ngram.inputs.corpus import Corpus, Paths, ReadOptions
from ngram.inputs.labels import Labelled
from ngram.inputs.strings import text_pieces
from ngram.scoring.predictor import TextScorer
from ngram.store.file import ModelFile
from ngram.text.pieces import Piece


class Identifier:
    """Tells a model's sources apart, with an equal prior for each. Threads may share it."""

    def __init__(self, file: ModelFile, scorer: TextScorer) -> None:
        if not file.metadata.sources:
            raise OptionError(
                "this model has no sources to tell apart; "
                "build it with --by-source, or from a dict of labels and files"
            )
        self._vocabulary = scorer.vocabulary
        self._labels = file.metadata.sources
        self._settings = file.metadata.text
        self._evidence = Evidence(file, scorer)

    def identify(self, text: str) -> dict[str, float]:
        """Return the probability of each source, likeliest first."""
        return self._posterior(text_pieces(text, self._settings.paragraphs))

    def identify_files(self, paths: Paths, **reading: Unpack[ReadOptions]) -> dict[str, float]:
        """Return the probability of each source for the files, streamed as one text."""
        return self._posterior(Corpus(paths, **reading).pieces(self._settings))

    def telling(self, top: int = 10) -> dict[str, list[str]]:
        """Return the n-grams of the training text that set each source apart, best first."""
        tries = [scorer.trie for scorer in self._evidence.scorers]
        found = distinctive_ngrams(tries, self._vocabulary, checked_amount("top", top))
        return dict(zip(self._labels, found, strict=True))

    def evaluate(
        self,
        paths: Labelled[Paths] | Paths,
        *,
        passage_words: int | None = None,
        top: int = 10,
        **reading: Unpack[ReadOptions],
    ) -> Identification:
        """Identify each line, row, paragraph or passage of files labelled as for a build."""
        top = checked_amount("top", top)
        if passage_words is not None:
            if operator.index(passage_words) < 1:
                raise OptionError(f"passage_words is {passage_words}; it must be 1 or more")
            passage_words = checked_amount("passage_words", passage_words)
        files = Corpus(paths, **reading).labelled(self._settings)
        for label, file in files:
            if label not in self._labels:
                raise OptionError(
                    f"{file.name}: this model has no source {label!r}; "
                    f"write LABEL=FILE with one of {', '.join(self._labels)}"
                )
        matrix = np.zeros((len(self._labels), len(self._labels)), np.int64)
        for label, file in files:
            row = matrix[self._labels.index(label)]
            paragraphs = self._settings.paragraphs and not file.is_table
            for scores in item_scores(
                self._evidence, file.pieces(paragraphs), paragraphs, passage_words
            ):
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
        # Sort by score, which still ranks the sources whose probabilities round to 0.
        return {self._labels[n]: shares[n] for n in np.argsort(-scores, kind="stable").tolist()}

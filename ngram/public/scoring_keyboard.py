"""What models, mixes and `Neural` share: scoring and filtering lines and files."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar, Unpack

import numpy as np

from ngram.keyboard.keyboard import Keyboard
from ngram.markers import EOS, MARKERS
from ngram.scoring.line_scores import LineScores
from ngram.scoring.predictor import TextScorer
from ngram.text.settings import TextSettings

if TYPE_CHECKING:
    from ngram.inputs.corpus import Corpus, Paths, ReadOptions
    from ngram.inputs.strings import Text
    from ngram.scoring.evaluation import Perplexity
    from ngram.text.pieces import Piece

Line = TypeVar("Line")


class ScoringKeyboard(Keyboard, ABC):
    """A keyboard that also scores whole texts."""

    _settings: TextSettings

    @property
    @abstractmethod
    def _texts(self) -> TextScorer:
        """Scores the tokens of a piece of text."""

    def _total(self, text: str, eos: bool = True) -> float:
        """Sum the log10 probabilities of a text's tokens. No words make one empty sentence."""
        from ngram.scoring.evaluation import score_pieces

        total, end = 0.0, None
        for scored in score_pieces(self._pieces(text), self._texts):
            if len(scored.log10):
                total, end = total + float(scored.log10.sum()), float(scored.log10[-1])
        if end is None:
            total = end = math.log10(self.probability(MARKERS[EOS]))
        return total if eos else total - end

    def score_lines(self, lines: Iterable[str | None]) -> LineScores:
        """Score each line on its own. A missing value is an empty line."""
        from ngram.inputs.strings import line_pieces, present
        from ngram.scoring.lines import line_sums

        sums = line_sums(line_pieces(present(lines), self._settings.paragraphs), self._texts)
        return LineScores.of_sums(np.concatenate([np.empty((4, 0)), *sums], axis=1))

    def score_files(self, paths: "Paths", **reading: "Unpack[ReadOptions]") -> Iterator[LineScores]:
        """Score each line of the files, in batches. A file that is given twice is scored twice."""
        from ngram.scoring.lines import file_lines, line_sums

        paragraphs = self._settings.paragraphs
        return (
            LineScores.of_sums(sums)
            for file in open_corpus(paths, reading).files(self._settings, repeats=True)
            for sums in line_sums(file_lines(file.read(stray_cr=True), paragraphs), self._texts)
        )

    def filter(
        self,
        lines: Iterable[Line],
        max_perplexity: float = math.inf,
        *,
        min_perplexity: float = 0,
        key: Callable[[Line], str] | None = None,
    ) -> Iterator[Line]:
        """Yield the lines that have words and a perplexity within the limits.

        `key` gives the text of a record.
        """
        from ngram.scoring.filtering import passing

        return passing(lines, key, min_perplexity, max_perplexity, self._texts)

    def perplexity(self, paths: "Paths", **reading: "Unpack[ReadOptions]") -> "Perplexity":
        """Measure the perplexity of the text in the files, which are streamed."""
        return self._perplexity(open_corpus(paths, reading).files(self._settings))

    def perplexity_lines(self, lines: Iterable[str | None]) -> "Perplexity":
        """Measure the perplexity of lines of text. A missing value is an empty line."""
        from ngram.inputs.strings import Lines

        return self._perplexity([Lines(lines)])

    def _perplexity(self, texts: "Sequence[Text]") -> "Perplexity":
        from ngram.inputs.strings import no_words
        from ngram.scoring.evaluation import perplexity

        pieces = (piece for text in texts for piece in text.pieces(self._settings.paragraphs))
        if result := perplexity(pieces, self._texts):
            return result
        raise no_words(texts)

    def _pieces(self, text: str) -> "Iterator[Piece]":
        from ngram.inputs.strings import text_pieces

        return text_pieces(text, self._settings.paragraphs)


def open_corpus(paths: "Paths", reading: "ReadOptions") -> "Corpus":
    """Open the files. The readers are imported only now, since a prediction does not need them."""
    from ngram.inputs.corpus import Corpus

    return Corpus(paths, **reading)

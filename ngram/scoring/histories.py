"""Score text with a predictor that must see it as it was written, as a pretrained network must."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, MARKERS, MASKED, UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.scoring.unknown import WordScorer
from ngram.text._scanner import Scanner
from ngram.text.paragraphs import line_ends
from ngram.text.scan import Tokens


class HistoryScorer(WordScorer):
    """Scores each token by the forecast after the text that precedes it in its line."""

    def __init__(self, predictor: Predictor, share: float) -> None:
        super().__init__(predictor, share)
        self._predictor, self.reads_lines = predictor, True

    def as_written(
        self, scanner: Scanner, text: bytes, tokens: Tokens, places: NDArray[np.intp]
    ) -> NDArray[np.float64]:
        """Give the probabilities of the tokens at `places`, which `scanner` found in the text."""
        forecasts = self._predictor.forecasts(_histories(scanner, text, tokens, places))
        unknown = (UNKNOWN,) if scanner.settings.tokenized else (UNKNOWN, MASKED)
        found = []
        for word, forecast in zip(tokens.words.strings(tokens.ids[places]), forecasts, strict=True):
            id_ = forecast.vocabulary.id(word)  # a typist's words may change between forecasts
            id_, share = (UNKNOWN, self._share) if id_ in unknown else (id_, 1)
            found.append(forecast.probability(id_) * share)
        return np.array(found)


def _histories(
    scanner: Scanner, text: bytes, tokens: Tokens, places: NDArray[np.intp]
) -> Iterator[str]:
    starts = [0, *line_ends(scanner.settings.paragraphs, text), len(text)]
    offsets = [*tokens.offsets.tolist(), len(text)]
    for at in places.tolist():
        line = bisect_right(starts, offsets[at], hi=len(starts) - 1)
        history = text[starts[line - 1] : offsets[at]].decode(errors="replace")
        if tokens.ids[at] == EOS:  # which has the offset of the token before it
            rest = text[offsets[at] : min(offsets[at + 1], starts[line])]
            history = _unfinished(scanner, history, rest.decode(errors="replace"))
        yield history


def _unfinished(scanner: Scanner, history: str, ending: str) -> str:
    """Add a sentence's ending to the history, up to the punctuation that would finish it."""
    ending = ending.rstrip()
    while ending and scanner.history(history + ending, 1)[0] == [MARKERS[BOS]]:
        ending = ending[:-1].rstrip()
    return history + ending

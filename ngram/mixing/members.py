"""One model of a mix, made to read the mix's text and to answer in the mix's word ids."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, MASKED, UNKNOWN
from ngram.mixing.loading import BlendModel, open_blend
from ngram.scoring._forecast import Forecast
from ngram.scoring._interpolation import Renumbering
from ngram.scoring._states import Stepper
from ngram.scoring.predictor import Predictor
from ngram.scoring.tries import TrieModel
from ngram.store._vocabulary import Vocabulary
from ngram.store.file import ModelFile
from ngram.text._scanner import Scanner

Ids = NDArray[np.uint32]

_BLEND_REACH = 1024  # tokens: no blend looks further back
_WINDOW_TOKENS = 1 << 20  # scored in one call


class Member(NamedTuple):
    """One predictor of a mix, with its model file if it has one."""

    file: ModelFile | None
    predictor: Predictor

    @property
    def size(self) -> int:
        return self.file.size if self.file else 0

    @property
    def order(self) -> int:
        return self.file.metadata.order if self.file else self.predictor.reach + 1


class _FoldedVocabulary(Vocabulary):
    """A tokenised model's ids, where a folded word finds its commonest spelling."""

    def __init__(self, own: Vocabulary, whole: Vocabulary, ids: Ids) -> None:
        super().__init__(own.hidden, own.masked, own.cased, own.alphabet)
        self._whole_ids = ids
        self._whole, self._own_ids = whole, _context_ids(Renumbering(own, whole, ids)).data

    def id(self, word: str) -> int:
        return self._own_ids[self._whole.id(word)]

    def word(self, id_: int) -> str:
        return self._whole.word(self._whole_ids[id_])


def _context_ids(renumbering: Renumbering) -> Ids:
    """Map each of the mix's word ids to the id that the member reads it as in a context."""
    ids = np.where(renumbering.first, renumbering.first, np.uint32(UNKNOWN))
    ids[BOS] = BOS
    return ids


class AdaptedMember:
    """Adapts a member to the words of its mix.

    `ids` gives each of its words' id in the mix's vocabulary.
    """

    def __init__(self, member: Member, scanner: Scanner, whole: Vocabulary, ids: Ids) -> None:
        file, predictor = member
        self.sources = file.metadata.sources if file else ()
        self._order, self._is_raw = member.order, not scanner.settings.tokenized
        vocabulary = predictor.vocabulary
        if whole.cased and not vocabulary.cased:
            vocabulary = _FoldedVocabulary(vocabulary, whole, ids)
        # A predictor without a file cannot be opened again, so it keeps its own scanner.
        own = predictor.scanner
        if file is None or (type(own), own.settings) == (type(scanner), scanner.settings):
            self.predictor = predictor
        elif isinstance(predictor, TrieModel):
            self.predictor = TrieModel(scanner, vocabulary, predictor.scorer)
        else:
            self.predictor = BlendModel(scanner, vocabulary, open_blend(file), self.sources)
        self._original, self._ids, self._size = predictor, ids, whole.size
        self.renumbering = Renumbering(vocabulary, whole, ids)
        self._context_ids = _context_ids(self.renumbering)
        self.stepper = Stepper(self.predictor)

    def frequencies(self) -> NDArray[np.float64]:
        """Give the member's frequency of each of the mix's words."""
        return np.bincount(self._ids, self._original.frequencies(), self._size).astype(np.float64)

    def forecast_after(self, context: Sequence[int]) -> Forecast:
        """Forecast the member's own words after some of the mix's."""
        return self.predictor.forecast_after(self._context_ids[list(context)].tolist())

    def steps(self, context: list[int], word: int) -> Iterator[tuple[float, int]]:
        """Score each spelling that the member has of the mix's word."""
        own_context, own = self._context_ids[context].tolist(), self.renumbering.first[word]
        while own != BOS:
            yield self.stepper.step(own_context, own)
            own = self.renumbering.next[own]

    def probabilities(self, tokens: Ids, lines: NDArray[np.int64] | None) -> NDArray[np.float64]:
        """Give the probability of each of the mix's tokens. A word that the member lacks gets 0."""
        own = self._context_ids[tokens]
        found = self.predictor.probabilities(own, lines)
        if self._is_raw:
            tokens = np.where(tokens == MASKED, np.uint32(UNKNOWN), tokens)
        words = self.renumbering.first[tokens]
        found[(words == BOS) & (tokens != BOS)] = 0
        places = np.arange(len(tokens))
        while (words := self.renumbering.next[words]).any():  # the words' other spellings
            places, words = places[words != BOS], words[words != BOS]
            found[places] += self._instead(own, lines, places, words)
        return found

    def _instead(
        self, tokens: Ids, lines: NDArray[np.int64] | None, places: NDArray[np.intp], words: Ids
    ) -> NDArray[np.float64]:
        """Give each word's probability in its place, by scoring it after that place's history."""
        if lines is not None and self.predictor.reads_lines:
            starts, reach = lines, _BLEND_REACH
        else:
            starts, reach = np.flatnonzero(tokens == BOS), self._order - 1
        history = np.minimum(places - starts[np.searchsorted(starts, places, "right") - 1], reach)
        found, step = np.empty(len(places)), _WINDOW_TOKENS // (reach + 2)
        for batch in (slice(at, at + step) for at in range(0, len(places), step)):
            lengths = history[batch] + 2
            stops = np.cumsum(lengths, dtype=np.int64)
            windows = tokens[np.arange(stops[-1]) + np.repeat(places[batch] + 2 - stops, lengths)]
            windows[stops - 2], windows[stops - 1] = words[batch], EOS
            found[batch] = self.predictor.probabilities(windows, np.append(0, stops))[stops - 2]
        return found

"""What a keyboard works out once about its model's words, and keeps for every later call."""

from functools import cached_property
from typing import TYPE_CHECKING

from ngram.keyboard._prefixes import best_matches
from ngram.keyboard.channel import Channel
from ngram.keyboard.gate import Gate
from ngram.keyboard.proofreading.passage import raw_scanner
from ngram.markers import UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.store._vocabulary import Vocabulary
from ngram.text.units import require_words

if TYPE_CHECKING:
    from ngram.keyboard.lexicon import Lexicon

SHORT = 2
"""Dictionaries list nearly every string of up to this many letters, as a symbol or short form."""

# The least frequency of a short word, against that of the commonest word which starts with it.
# A single letter, or a short form that the model writes with capitals, needs the larger share.
_SHARE_OF_WORD, _SHARE_OF_SHORT_FORM = 0.01, 0.3


class Indexes:
    """The indexes of one model, each built at its first use. The model's wrappers share them."""

    def __init__(self, model: Predictor) -> None:
        self.model, self.gate = model, Gate(model.scanner)

    def __reduce__(self) -> tuple[type["Indexes"], tuple[Predictor]]:
        return Indexes, (self.model,)

    @cached_property
    def channel(self) -> Channel:
        require_words(self.model.scanner.settings, "suggesting or correcting")
        return Channel(self.model)

    @cached_property
    def lexicon(self) -> "Lexicon":
        from ngram.keyboard.lexicon import Lexicon  # a prediction does not need it

        return Lexicon(self.channel, self.model)

    @cached_property
    def short_words(self) -> dict[str, bool]:
        return _ShortWords(self)

    @cached_property
    def raw_gate(self) -> Gate:
        """The gate for proofreading, which masks raw text even for a model of tokenised text."""
        return Gate(raw_scanner(self.model.scanner))

    def build(self, vocabulary: Vocabulary) -> None:
        """Build now what completion needs for the model's words, or for a wrapper's."""
        self.channel.corrector.prepare(vocabulary)
        self.lexicon.dictionary.load()
        raw_scanner(self.model.scanner)  # remembered for the gate


class _ShortWords(dict[str, bool]):
    """Tells the model's short words that people mean, such as `ox`, from strings such as `th`."""

    def __init__(self, indexes: Indexes) -> None:
        self._dictionary, self._model = indexes.lexicon.dictionary, indexes.model
        self._frequencies = indexes.channel.frequencies

    def __missing__(self, word: str) -> bool:
        dictionary, frequencies = self._dictionary, self._frequencies
        vocabulary = self._model.vocabulary
        id_ = vocabulary.id(word)
        is_plain = len(word) > 1 and vocabulary.spell(id_, UNKNOWN, False) == word
        share = _SHARE_OF_WORD if is_plain else _SHARE_OF_SHORT_FORM
        commonest = best_matches(self._model.forecast_after(), word, 1)
        is_used = all(frequencies[id_] >= share * frequencies[each.word] for each in commonest)
        self[word] = word.lower() in dictionary.frequencies or (
            is_used and (not dictionary or word in dictionary)
        )
        return self[word]

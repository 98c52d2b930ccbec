"""What a keyboard works out once about its model's words, and keeps for every later call."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from ngram.keyboard._prefixes import best_matches
from ngram.keyboard.channel import Channel
from ngram.keyboard.gate import Gate
from ngram.keyboard.matching import Spellings
from ngram.markers import UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.store._vocabulary import Vocabulary
from ngram.text._scanner import alphabet_of
from ngram.text.raw import raw_scanner
from ngram.text.units import require_words

if TYPE_CHECKING:
    from ngram.keyboard.dictionary import Dictionary
    from ngram.keyboard.lexicon import Lexicon

SHORT = 2
"""Dictionaries list nearly every string of up to this many letters, as a symbol or short form."""

# The least frequency of a short word, against that of the commonest word which starts with it.
# A single letter, or a short form that the model writes with capitals, needs the larger share.
_SHARE_OF_WORD, _SHARE_OF_SHORT_FORM = 0.01, 0.3
_LANGUAGE_RULES = ("language", "equivalents", "elisions", "variants", "foldings", "capitals")


class _Shared:
    """What the members of a mix have in common, so that one language is indexed only once."""

    def __init__(self, model: Predictor) -> None:
        self.gate = Gate(model.scanner)
        self.channels: dict[str, Channel] = {}
        self.dictionaries: dict[Predictor, Dictionary] = {}
        self.lexicons: dict[tuple[Channel, Dictionary], Lexicon] = {}


class Indexes:
    """The indexes of one model, each built at its first use. The model's wrappers share them.

    They are for the language of one of its members. `after` gives those that suit a text.
    """

    def __init__(self, model: Predictor, leader: tuple[Predictor, _Shared] | None = None) -> None:
        members = model.members
        self._member, self._shared = leader or (members[model.leader("")], _Shared(model))
        self.model, self.gate = model, self._shared.gate
        self._by_member = [
            Indexes(model, (each, self._shared))
            for each in members
            if not (leader or each is model)
        ]
        common, own = model.scanner.settings, self._member.scanner.settings
        self.settings = replace(common, **{name: getattr(own, name) for name in _LANGUAGE_RULES})
        """The model's settings, with the rules of this language."""
        fold, rules = alphabet_of(own).fold, (common.foldings, common.variants)
        letters = [rule[0] for each in (*rules, own.foldings, own.variants) for rule in each]
        self.foldings = {
            ord(letter): fold(letter)
            for letter in letters
            if model.vocabulary.cased and fold(letter) != model.vocabulary.folded(letter)
        }
        """A table for `str.translate`, of the letters that this language reads in its own way."""

    def __reduce__(self) -> tuple[type["Indexes"], tuple[Predictor]]:
        return Indexes, (self.model,)

    @property
    def languages(self) -> list["Indexes"]:
        """The indexes for each member of the model."""
        return self._by_member or [self]

    def after(self, history: str) -> "Indexes":
        """Give the indexes for the member that leads after a text."""
        return self._by_member[self.model.leader(history)] if self._by_member else self

    def spelling(self, vocabulary: Vocabulary, id_: int) -> str:
        """Spell a word out of context in this language, unless a typist has respelled it."""
        usual = vocabulary.spell(id_, UNKNOWN, False)
        common, own = self.model.vocabulary, self._member.vocabulary
        if own is common or not own.cased or id_ >= common.size:
            return usual
        own_id = own.id(common.word(id_))
        is_kept = own_id == UNKNOWN or usual != common.spell(id_, UNKNOWN, False)
        return usual if is_kept else own.spell(own_id, UNKNOWN, False)

    @cached_property
    def channel(self) -> Channel:
        require_words(self.model.scanner.settings, "suggesting or correcting")
        channels, language = self._shared.channels, self.settings.language
        return channels.get(language) or channels.setdefault(
            language, Channel(self.model, language)
        )

    @cached_property
    def lexicon(self) -> "Lexicon":
        from ngram.keyboard.lexicon import Lexicon, fitting_dictionary  # predictions need neither

        channel, shared = self.channel, self._shared
        if not shared.dictionaries:
            shared.dictionaries = {each: fitting_dictionary(each) for each in self.model.members}
        dictionary = shared.dictionaries[self._member]
        # The members of one language share a lexicon, which must not depend on which asks first.
        alike = [each for each, own in shared.dictionaries.items() if own is dictionary]
        largest = max(alike, key=lambda each: each.vocabulary.size)
        lexicon = Lexicon(channel, self.model, largest, shared.dictionaries)
        return shared.lexicons.setdefault((channel, dictionary), lexicon)

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.settings.equivalents)

    @cached_property
    def short_words(self) -> dict[str, bool]:
        return _ShortWords(self)

    @cached_property
    def raw_gate(self) -> Gate:
        """The gate for proofreading, which masks raw text even for a model of tokenised text."""
        return Gate(raw_scanner(self.model.scanner))

    def build(self, vocabulary: Vocabulary) -> None:
        """Build now what completion needs for the model's words, or for a wrapper's."""
        for each in self.languages:
            each.channel.corrector.prepare(vocabulary)
            each.lexicon.dictionary.load()
            _ = each.channel.doubted_from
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

"""The facts from which the confidence of a finding is estimated. Logarithms are natural."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from math import log
from operator import eq
from typing import NamedTuple, TypeAlias

from ngram.keyboard.indexes import Indexes
from ngram.keyboard.lexicon import OWN_WORD, UNSEEN
from ngram.keyboard.proofreading.derivation import PREFIX, is_derived
from ngram.keyboard.proofreading.readings import Reading
from ngram.keyboard.proofreading.surroundings import SurroundingFacts
from ngram.markers import MASKED, UNKNOWN
from ngram.scoring.predictor import Predictor

_CAPITALISES_NOUNS = ("de", "lb")
_FUNCTION_WORD = 3e-4  # a frequency above which a word seldom starts or ends a compound
_SHORTEST_STEM, _LONGEST_ENDING = 3, 3
_SUFFIX = re.compile(
    "(?:able|ably|ability|al|ee|ers?|ors?|ful|ify|ings?|i[sz](?:e[ds]?|ing|ation)|ish|isms?|ists?"
    "|less|like|ly|ness|ship|wise|y)$"
)
_INFLECTION = re.compile("(?:e?[sd]|ing)$")
_REPEATED_LETTER = re.compile(r"(.)(?=\1)")
_VOWELS = re.compile("[aeiouy]")
_REMEMBERED = 1 << 16  # words


class WordFacts(NamedTuple):
    """Facts about the typed word, and about the model that reads it."""

    is_real: float
    log_frequency: float
    log_listed_frequency: float
    """This figure comes from the dictionary's counts."""
    log_length: float
    spelling_score: float
    is_name: float
    has_prefix: float
    """Whether the word is a prefix plus a real word, as `unslipped` is.

    The next three are alike.
    """
    has_suffix: float
    has_inflection: float
    is_compound: float
    is_derived: float
    """Whether its prefix or suffix is added by the rules of English spelling."""
    halves_length: float
    """The letters of the shorter half, where the word is most evenly cut into two listed words."""
    halves_frequency: float
    """How far the log frequency of the rarer half lies above that of an unseen word."""
    lacks_vowel: float
    has_apostrophe: float
    has_dictionary: float
    capitalises_nouns: float
    log_model_size: float
    is_normalised: float


class ReadingFacts(NamedTuple):
    """Facts about one reading, and about how it differs from the typed word."""

    is_unlisted: float = 0
    """Marks the row that stands for all the words which are not among the readings."""
    cost: float = 0
    cost_per_letter: float = 0
    meant_is_real: float = 0
    meant_is_name: float = 0
    meant_is_counted: float = 0
    meant_log_frequency: float = 0
    meant_log_listed_frequency: float = 0
    added_words: float = 0
    joins: float = 0
    removes_repeat: float = 0
    added_letters: float = 0
    changes_start: float = 0
    changes_last_letter: float = 0
    changes_only_ending: float = 0
    changes_only_start: float = 0
    only_reorders: float = 0
    only_adds_apostrophe: float = 0
    only_adds_spaces: float = 0
    frees_function_word: float = 0
    """Whether a split gives a very common word, as that of `alot` does."""
    opens_compound: float = 0
    """Whether it only cuts a compound such as `whitespace` in two, which is mere style."""
    replaces_letter: float = 0
    only_doubles: float = 0
    only_changes_vowels: float = 0
    adds_possessive: float = 0
    only_inflects: float = 0


class PlaceFacts(NamedTuple):
    """Facts about where the word stands."""

    opens_with_capital: float
    """Whether the word has a capital at the start of a sentence."""
    has_inner_capital: float
    """Whether the word has a capital anywhere but at the start of a sentence."""
    is_in_capitals: float
    capitalised_neighbours: float
    is_hyphenated: float
    is_quoted: float
    has_left: float
    has_right: float
    could_be_joined: float

    @property
    def is_lower(self) -> bool:
        return not (self.opens_with_capital or self.has_inner_capital or self.is_in_capitals)


class DocumentFacts(NamedTuple):
    """Facts about the rest of a long document, for a word that no dictionary has."""

    is_in_long_document: float = 0
    log_document_length: float = 0
    log_slip_rate: float = 0
    """How many other words look misspelt. A careful document has few."""
    log_rarity_rate: float = 0
    """How many other unlisted words there are, such as jargon and old spellings."""
    log_symbol_rate: float = 0
    """How many signs of code there are."""
    log_uses: float = 0
    has_kin: float = 0
    """Whether the document has another unlisted form of the word, as `doated` for `doating`."""
    is_in_quotation: float = 0
    """A careful writer may spell oddly on purpose there, as in dialect."""


class ContextFacts(NamedTuple):
    """What the words on both sides say. A lift is ln P(words | context) less ln P(words)."""

    typed_lift: float
    best_lift_gain: float
    lift_gain: float
    gain: float
    """The log odds of the reading against the typed word, by the noisy channel."""
    best_gain: float
    behind_best: float
    familiarity: float
    """How much the document uses the reading elsewhere."""
    adds_capital: float
    """Whether a word in lower case would become a name."""


_GROUPS = WordFacts, ReadingFacts, PlaceFacts, SurroundingFacts, DocumentFacts, ContextFacts
FEATURES = tuple(name for group in _GROUPS for name in group._fields)


# A plain tuple, since the garbage collector never stops visiting named ones, and there are many.
_Shape: TypeAlias = tuple[str, str, str, str]


def _shape(word: str) -> _Shape:
    """Give what is left of a word without its order, double letters, vowels and inflection."""
    undoubled, stem = _REPEATED_LETTER.sub("", word), _INFLECTION.sub("", word)
    return "".join(sorted(word)), undoubled, _VOWELS.sub("", word), stem


class Evidence:
    """Works out the facts that do not depend on a word's place."""

    def __init__(
        self, predictor: Predictor, indexes: Indexes, own_words: Container[str] = ()
    ) -> None:
        self._own_words = own_words
        self._lexicon, self._vocabulary = indexes.lexicon, predictor.vocabulary
        self._dictionary = self._lexicon.dictionary
        self._least = indexes.channel.least
        self.capitalises_nouns = any(
            each in _CAPITALISES_NOUNS for each in indexes.settings.languages
        )
        """Whether the language gives every noun a capital."""
        self._spelling, self._listed = indexes.spelling, self._dictionary.frequencies
        self._of_meant = lru_cache(_REMEMBERED)(self._describe_meant)

    def of_word(self, word: str, id_: int, is_real: bool) -> WordFacts:
        stem, lexicon, listed = word.removesuffix("'s"), self._lexicon, self._listed
        prefix, suffix = PREFIX.match(stem), _SUFFIX.search(stem)
        endings = range(max(len(stem) - _LONGEST_ENDING, _SHORTEST_STEM), len(stem))
        cuts = range(_SHORTEST_STEM, len(stem) - _SHORTEST_STEM + 1)
        halves = [
            (min(at, len(stem) - at, 5), log(min(listed[stem[:at]], listed[stem[at:]]) / UNSEEN))
            for at in cuts
            if stem[:at] in listed and stem[at:] in listed
        ]
        halves_length, halves_frequency = max(halves, default=(0, 0))
        return WordFacts(
            is_real,
            log(lexicon.frequency(id_)),
            log(listed.get(stem, UNSEEN)),
            log(len(word)),
            lexicon.spelling_score(word) / (len(word) + 1),
            self._is_name(word, id_),
            prefix is not None and self._is_stem(stem[prefix.end() :]),
            suffix is not None
            and any(self._is_stem(stem[: suffix.start()] + end) for end in ("", "e")),
            stem.endswith(("s", "d", "n", "e")) and any(self._is_stem(stem[:at]) for at in endings),
            any(self._is_stem(stem[:at]) and self._is_stem(stem[at:]) for at in cuts),
            not is_real and is_derived(stem, listed),
            halves_length,
            halves_frequency,
            stem.isascii() and not _VOWELS.search(stem),
            "'" in word,
            bool(self._dictionary),
            self.capitalises_nouns,
            lexicon.log_size,
            lexicon.is_normalised,
        )

    def of_readings(
        self, typed: str, facts: WordFacts, readings: list[Reading]
    ) -> Iterator[ReadingFacts]:
        """Compare each reading with what was typed, which is one word or two."""
        own = _shape(typed)
        for words, ids, cost in readings:
            meant = " ".join(words)
            about_meant, shape = self._of_meant(words, ids)
            same_letters, same_undoubled, same_consonants, same_stem = map(eq, own, shape)
            is_possessive, is_split = meant == f"{typed[:-1]}'s", typed == "".join(words)
            yield ReadingFacts(
                False,
                cost,
                cost / len(typed),
                *about_meant,
                len(words) - 1,
                meant == typed.replace(" ", ""),
                typed == f"{meant} {meant}",
                max(min(len(meant) - len(typed), 3), -3),
                typed[0] != meant[0],
                typed[-1] != meant[-1],
                typed.startswith(meant) or meant.startswith(typed),
                typed.endswith(meant) or meant.endswith(typed),
                same_letters,
                typed == meant.replace("'", "") and not is_possessive,
                is_split,
                len(ids) > 1 and max(map(self._lexicon.frequency, ids)) > 10 * _FUNCTION_WORD,
                is_split and len(words) == 2 and facts.is_compound,
                len(typed) == len(meant) and sum(map(str.__ne__, typed, meant)) == 1,
                same_undoubled,
                same_consonants,
                is_possessive,
                same_stem,
            )

    def _describe_meant(
        self, words: tuple[str, ...], ids: tuple[int, ...]
    ) -> tuple[tuple[float, float, float, float, float], _Shape]:
        """Give the `ReadingFacts` that start with `meant`, which no typed word changes."""
        meant = " ".join(words)
        is_own = meant in self._own_words or all(map(self._vocabulary.is_added, ids))
        listed = min(self._listed_frequency(word.removesuffix("'s")) for word in words)
        facts = (
            is_own or all(map(self._lexicon.is_real, words)),
            any(map(self._is_name, words, ids)),
            UNKNOWN not in ids,
            min(map(self.log_frequency, words, ids)),
            log(OWN_WORD if is_own and listed == UNSEEN else listed),
        )
        return facts, _shape(meant)

    def log_frequency(self, word: str, id_: int) -> float:
        """Give the model's figure. For a word that it lacks, the dictionary's is a guide."""
        if id_ != UNKNOWN:
            return log(self._lexicon.frequency(id_))
        if word in self._own_words:
            return log(OWN_WORD)
        return log(min(self._listed_frequency(word), self._least))

    def _listed_frequency(self, word: str) -> float:
        unlisted = OWN_WORD if word in self._own_words else UNSEEN
        return self._listed.get(word, unlisted)

    def _is_stem(self, letters: str) -> bool:
        """Test for a word that carries meaning. Hunspell is too slow to ask so often."""
        if len(letters) < _SHORTEST_STEM or (self._listed and letters not in self._listed):
            return False
        id_ = self._vocabulary.id(letters)
        return self._lexicon.frequency(id_) <= _FUNCTION_WORD and bool(self._listed or id_ > MASKED)

    def _is_name(self, word: str, id_: int) -> bool:
        if self.capitalises_nouns:
            return False
        spelling = word if id_ == UNKNOWN else self._spelling(self._vocabulary, id_)
        stem = spelling.partition("'")[0]
        is_capitalised = not stem.islower() or self._dictionary.may_be_name(stem)
        return self._vocabulary.cased and len(stem) > 1 and is_capitalised

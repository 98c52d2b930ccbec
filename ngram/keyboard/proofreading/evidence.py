"""The facts from which the confidence of a finding is estimated. Logarithms are natural."""

import re
from collections.abc import Container
from math import log
from typing import NamedTuple

from ngram.keyboard.indexes import Indexes
from ngram.keyboard.lexicon import OWN_WORD, UNSEEN
from ngram.keyboard.proofreading.derivation import PREFIX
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
_REPEATED_LETTER = re.compile(r"(.)\1+")
_VOWELS = re.compile("[aeiouy]")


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
    meant_spelling_score: float = 0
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


class ContextFacts(NamedTuple):
    """What the words on both sides say. A lift is ln P(words | context) less ln P(words)."""

    typed_lift: float
    best_lift_gain: float
    lift_gain: float
    gain: float
    """The log odds of the reading against the typed word, by the noisy channel."""
    best_gain: float
    behind_best: float


_GROUPS = WordFacts, ReadingFacts, PlaceFacts, SurroundingFacts, ContextFacts
FEATURES = tuple(name for group in _GROUPS for name in group._fields)


class Evidence:
    """Works out the facts that do not depend on a word's place."""

    def __init__(
        self, predictor: Predictor, indexes: Indexes, own_words: Container[str] = ()
    ) -> None:
        self._own_words = own_words
        self._lexicon, self._vocabulary = indexes.lexicon, predictor.vocabulary
        self._dictionary = self._lexicon.dictionary
        self._least = indexes.channel.least
        self._nouns = any(each in _CAPITALISES_NOUNS for each in indexes.settings.languages)
        self._spelling = indexes.spelling

    def of_word(self, word: str, id_: int, is_real: bool) -> WordFacts:
        stem, lexicon = word.removesuffix("'s"), self._lexicon
        prefix, suffix = PREFIX.match(stem), _SUFFIX.search(stem)
        endings = range(max(len(stem) - _LONGEST_ENDING, _SHORTEST_STEM), len(stem))
        cuts = range(_SHORTEST_STEM, len(stem) - _SHORTEST_STEM + 1)
        return WordFacts(
            is_real,
            log(lexicon.frequency(id_)),
            log(self._dictionary.frequencies.get(stem, UNSEEN)),
            log(len(word)),
            lexicon.spelling_score(word) / (len(word) + 1),
            self._is_name(word, id_),
            prefix is not None and self._is_stem(stem[prefix.end() :]),
            suffix is not None
            and any(self._is_stem(stem[: suffix.start()] + end) for end in ("", "e")),
            stem.endswith(("s", "d", "n", "e")) and any(self._is_stem(stem[:at]) for at in endings),
            any(self._is_stem(stem[:at]) and self._is_stem(stem[at:]) for at in cuts),
            "'" in word,
            bool(self._dictionary),
            self._nouns,
            lexicon.log_size,
            lexicon.is_normalised,
        )

    def of_reading(self, typed: str, reading: Reading) -> ReadingFacts:
        """Compare a reading with what was typed, which is one word or two."""
        words, ids, cost = reading
        meant = " ".join(words)
        is_possessive = meant == f"{typed[:-1]}'s"
        return ReadingFacts(
            False,
            cost,
            cost / len(typed),
            meant in self._own_words or all(map(self._lexicon.is_real, words)),
            any(map(self._is_name, words, ids)),
            UNKNOWN not in ids,
            min(map(self.log_frequency, words, ids)),
            log(min(self._listed_frequency(word.removesuffix("'s")) for word in words)),
            self._lexicon.spelling_score(words[-1]) / (len(words[-1]) + 1),
            len(words) - 1,
            meant == typed.replace(" ", ""),
            typed == f"{meant} {meant}",
            max(min(len(meant) - len(typed), 3), -3),
            typed[0] != meant[0],
            typed[-1] != meant[-1],
            typed.startswith(meant) or meant.startswith(typed),
            typed.endswith(meant) or meant.endswith(typed),
            sorted(typed) == sorted(meant),
            typed == meant.replace("'", "") and not is_possessive,
            typed == meant.replace(" ", ""),
            len(ids) > 1 and max(map(self._lexicon.frequency, ids)) > 10 * _FUNCTION_WORD,
            _REPEATED_LETTER.sub(r"\1", typed) == _REPEATED_LETTER.sub(r"\1", meant),
            _VOWELS.sub("", typed) == _VOWELS.sub("", meant),
            is_possessive,
            _INFLECTION.sub("", typed) == _INFLECTION.sub("", meant),
        )

    def log_frequency(self, word: str, id_: int) -> float:
        """Give the model's figure. For a word that it lacks, the dictionary's is a guide."""
        if id_ != UNKNOWN:
            return log(self._lexicon.frequency(id_))
        if word in self._own_words:
            return log(OWN_WORD)
        return log(min(self._listed_frequency(word), self._least))

    def _listed_frequency(self, word: str) -> float:
        unlisted = OWN_WORD if word in self._own_words else UNSEEN
        return self._dictionary.frequencies.get(word, unlisted)

    def _is_stem(self, letters: str) -> bool:
        """Test for a word that carries meaning. Hunspell is too slow to ask so often."""
        id_ = self._vocabulary.id(letters)
        if len(letters) < _SHORTEST_STEM or self._lexicon.frequency(id_) > _FUNCTION_WORD:
            return False
        listed = self._dictionary.frequencies
        return letters in listed if listed else id_ > MASKED

    def _is_name(self, word: str, id_: int) -> bool:
        if self._nouns:
            return False
        spelling = word if id_ == UNKNOWN else self._spelling(self._vocabulary, id_)
        stem = spelling.partition("'")[0]
        is_capitalised = not stem.islower() or self._dictionary.may_be_name(stem)
        return self._vocabulary.cased and len(stem) > 1 and is_capitalised

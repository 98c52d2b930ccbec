"""Find the words of a text that may be wrong, with their readings and the facts about them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.keyboard.channel import JOIN
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.proofreading.accepted import AcceptedWords
from ngram.keyboard.proofreading.evidence import Evidence, PlaceFacts, ReadingFacts, WordFacts
from ngram.keyboard.proofreading.passage import Passage
from ngram.keyboard.proofreading.readings import Reading, Speller
from ngram.keyboard.proofreading.surroundings import SurroundingFacts, Surroundings
from ngram.markers import BOS, EOS, MASKED, UNKNOWN
from ngram.scoring.predictor import Predictor

# A real word is not examined if its own lift and the next word's add up to this, in nats.
_FITS = 2.0
_LIKELY_SLIP = 1.0  # the log odds of a reading, out of context, at which a word looks misspelt
_COMMON = 3e-4  # a frequency that makes a word real where there is no dictionary
_SHORTEST_PART, _LONGEST_ACRONYM = 4, 6  # letters
_FOREIGN = 0.35  # the share of unknown neighbours that shows a passage in another language
_SYMBOLS = 16  # characters of a shortcut that may come before its last word
_REMEMBERED = 1 << 16  # words
_PART = re.compile("[^-]+")
_QUOTES = frozenset("\"'“”‘’„«»*_")


class Options(NamedTuple):
    """The readings of some typed letters, with the facts that hold wherever those stand."""

    readings: list[Reading]
    facts: NDArray[np.float64]
    """A row for each reading, and a last one for any other word."""
    priors: list[float]
    """The log odds of each reading against the typed word, out of context."""


@dataclass(slots=True)
class Suspect:
    """A word, a part of a hyphenated word, or two words, as text[start:end] of a passage."""

    at: int
    """The number of its first token."""
    start: int
    end: int
    words: tuple[str, ...]
    ids: tuple[int, ...]
    is_real: bool
    options: Options
    place: PlaceFacts
    lead: tuple[int, ...] = ()
    """The parts of its hyphenated word that come before it. `trail` has those after."""
    trail: tuple[int, ...] = ()
    surroundings: SurroundingFacts = field(init=False)
    shares: list[float] = field(default_factory=list)
    """The latest probability of each row of its options."""

    @property
    def wrong(self) -> float:
        """The probability that it is wrong. Two words are wrong only if they should be one."""
        return sum(self.shares if len(self.words) == 1 else self.shares[:-1])

    @property
    def confidence(self) -> float:
        """The probability of the `likeliest` reading, or 0 if there is none."""
        return max(self.shares[:-1], default=0.0)

    @property
    def likeliest(self) -> Reading:
        return self.options.readings[self.shares.index(self.confidence)]

    @property
    def is_repeat(self) -> bool:
        return self.words[:1] == self.words[1:]

    @property
    def facts(self) -> WordFacts:
        return WordFacts._make(self.options.facts[0, : len(WordFacts._fields)].tolist())

    @property
    def splits_compound(self) -> bool:
        """Whether its fix only opens a compound such as `whitespace`, which is mere style."""
        words = self.likeliest.words if self.options.readings else ()
        return len(words) == 2 and ("".join(words),) == self.words and bool(self.facts.is_compound)

    @property
    def is_unexplained(self) -> bool:
        """Whether it is a word in lower case that nothing vouches for, not even its stem."""
        word, place = self.facts, self.place
        return (
            bool(word.has_dictionary)
            and self.ids == (UNKNOWN,)
            and not (word.has_prefix or word.has_suffix or word.has_inflection or word.is_compound)
            and not (place.opens_with_capital or place.has_inner_capital or place.is_in_capitals)
            and self.surroundings.foreign_share < _FOREIGN
        )


class Finder:
    """Remembers each distinct word's readings, so it serves one document."""

    def __init__(self, predictor: Predictor, indexes: Indexes, accepted: AcceptedWords) -> None:
        self._vocabulary, self._model = predictor.vocabulary, predictor.model
        self._lexicon, self._is_accepted = indexes.lexicon, accepted.__contains__
        self._speller = Speller(predictor, indexes, accepted.fixes)
        self._evidence = Evidence(predictor, indexes, accepted.fixes)
        self._options = lru_cache(_REMEMBERED)(self._find_options)
        self.is_real = lru_cache(_REMEMBERED)(self._look_up)

    def suspects(self, passage: Passage, real_words: bool, length: int = 0) -> list[Suspect]:
        """List the words that no dictionary has and, with `real_words`, those that fit badly.

        `length` is the number of words in the whole document.
        """
        ids, words = passage.ids, passage.words
        real = np.fromiter(map(self.is_real, words), bool, len(words)) | passage.masked
        if not len(ids) or (real.all() and not real_words):
            return []
        misspelt = np.zeros(len(ids), bool)
        for at in np.flatnonzero(~real).tolist():
            misspelt[at] = self._looks_misspelt(passage, at)
        surroundings, doubted = Surroundings(self._model, passage, real, misspelt), ~real
        if real_words:
            fit = surroundings.lifts + np.roll(surroundings.lifts, -1)
            doubted |= (ids > MASKED) & (fit < _FITS) & ~passage.masked
        is_paired = doubted[:-1] | doubted[1:] | real_words & (ids[:-1] == ids[1:])
        found: list[Suspect] = []
        for at in np.flatnonzero(doubted).tolist():
            found += self._singles(passage, at)
        for at in np.flatnonzero(is_paired).tolist():
            found += self._pair(passage, at, real_words)
        rows = surroundings.facts(np.array([each.at for each in found], np.int64), length).tolist()
        for suspect, row in zip(found, rows, strict=True):
            suspect.surroundings = SurroundingFacts._make(row)
        return found

    def _look_up(self, word: str) -> bool:
        if len(word) < 2 or not word[0].isalpha():  # a marker, a mark or a number
            return True
        if not self._lexicon.dictionary and self._lexicon.frequency(self._id(word)) > _COMMON:
            return True
        return self._lexicon.is_real(word)

    def _looks_misspelt(self, passage: Passage, at: int) -> bool:
        word = passage.words[at]
        if "-" in word or not passage.text.startswith(word, passage.starts[at]):
            return False
        return max(self._options(word, passage.ids.item(at)).priors, default=0) > _LIKELY_SLIP

    def _singles(self, passage: Passage, at: int) -> Iterator[Suspect]:
        """Yield the word, or else the parts of a hyphenated one, which no dictionary can list."""
        word, start = passage.words[at], passage.starts[at]
        if self.is_real(word) and not self._options(word, passage.ids.item(at)).readings:
            return  # the commonest case, so it comes first
        if not (typed := passage.plain_word(at)) or self._is_own(passage, at):
            return
        parts, spans = word.split("-"), [each.span() for each in _PART.finditer(typed)]
        if len(parts) != len(spans):
            return
        ids = tuple(map(self._id, parts)) if len(parts) > 1 else (passage.ids.item(at),)
        for number, (part, (first, last)) in enumerate(zip(parts, spans, strict=True)):
            is_real = self.is_real(part)
            if len(parts) > 1 and (is_real or len(part) < _SHORTEST_PART):
                continue
            place = self._place(passage, at, typed[first:last], number, len(parts))
            is_name = place and is_real and (place.has_inner_capital or place.is_in_capitals)
            if place and not is_name and not self._is_accepted(part):
                yield Suspect(
                    *(at, start + first, start + last, (part,), ids[number : number + 1], is_real),
                    *(self._options(part, ids[number]), place, ids[:number], ids[number + 1 :]),
                )

    def _pair(self, passage: Passage, at: int, real_words: bool) -> Iterator[Suspect]:
        """Yield two words that may be one, either with a stray space or typed twice."""
        first, second = words = passage.words[at], passage.words[at + 1]
        is_repeat = first == second
        meant = first if is_repeat else first + second
        id_ = self._id(meant)
        if not is_repeat and (id_ <= MASKED or self._vocabulary.hidden[id_]):
            return
        is_real = is_repeat or (self.is_real(first) and self.is_real(second))
        if (is_real and not real_words) or not (end := passage.pair_end(at, is_repeat)):
            return
        if not is_repeat and any(self._is_own(passage, each) for each in (at, at + 1)):
            return
        if place := self._place(passage, at, passage.plain_word(at), 0, 1):
            ids = passage.ids.item(at), passage.ids.item(at + 1)
            # The rarer of the two is the one that says whether they can stand apart.
            rarer = min(0, 1, key=lambda each: self._lexicon.frequency(ids[each]))
            facts = self._evidence.of_word(words[rarer], ids[rarer], is_real)
            options = self._tabulated(words, ids, facts, [Reading((meant,), (id_,), -log(JOIN))])
            yield Suspect(at, passage.starts[at], end, words, ids, is_real, options, place)

    def _id(self, word: str) -> int:
        return self._vocabulary.id(self._vocabulary.folded(word))

    def _is_own(self, passage: Passage, at: int) -> bool:
        """Test whether the writer has accepted the word, uses it habitually, or has a shortcut."""
        start, word, vocabulary = passage.starts[at], passage.words[at], self._vocabulary
        id_ = passage.ids.item(at)
        return (
            vocabulary.is_added(id_)
            or (not self.is_real(word) and vocabulary.is_habitual(id_))
            or self._is_accepted(word)
            or vocabulary.shortcut(passage.text[max(start - _SYMBOLS, 0) : start + len(word)])
            is not None
        )

    def _find_options(self, word: str, id_: int) -> Options:
        is_real = self.is_real(word)
        readings = self._speller.readings(word, id_, is_real) if word[0].isalpha() else []
        if is_real and not readings:
            return _NO_OPTIONS
        facts = self._evidence.of_word(word, id_, is_real)
        return self._tabulated((word,), (id_,), facts, readings)

    def _tabulated(
        self,
        words: tuple[str, ...],
        ids: tuple[int, ...],
        facts: tuple[float, ...],
        readings: list[Reading],
    ) -> Options:
        evidence, typed = self._evidence, " ".join(words)
        rows = [facts + evidence.of_reading(typed, each) for each in readings]
        rows.append(facts + ReadingFacts(is_unlisted=True))
        own = sum(map(evidence.log_frequency, words, ids))
        priors = [
            sum(map(evidence.log_frequency, each.words, each.ids)) - each.cost - own
            for each in readings
        ]
        return Options(readings, np.array(rows, float), priors)

    def _place(
        self, passage: Passage, at: int, typed: str, part: int, parts: int
    ) -> PlaceFacts | None:
        """Describe a word's place, unless its capitals show an acronym or a name like `eBay`."""
        around = passage.initial(at - 1), passage.initial(at + 1)
        is_upper = len(typed) > 1 and typed.isupper()
        if is_upper and len(typed) <= _LONGEST_ACRONYM:
            if not any(len(each) > 1 and each.isalpha() and each.isupper() for each in around):
                return None
        elif not is_upper and typed[1:] != typed[1:].lower():
            return None
        is_titled = typed[0].isupper() and not is_upper
        is_first = is_titled and not part and passage.is_first(at)
        start, words = passage.starts[at], passage.words
        return PlaceFacts(
            is_first,
            is_titled and not is_first,
            is_upper,
            (around[0][:1].isupper() and not passage.is_first(at - 1)) + around[1][:1].isupper(),
            parts > 1,
            passage.text[max(start - 1, 0) : start] in _QUOTES,
            passage.ids[at - 1] != BOS,
            passage.ids[at + 1] != EOS,
            any(self._id(words[each] + words[each + 1]) > MASKED for each in (at - 1, at)),
        )


_NO_OPTIONS = Options([], np.empty(0), [])

"""Find the words of a text that may be wrong, with their readings and the facts about them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ngram.keyboard.dictionary import TERM_USES
from ngram.keyboard.proofreading.document import Document
from ngram.keyboard.proofreading.evidence import DocumentFacts, PlaceFacts
from ngram.keyboard.proofreading.examiner import Examiner, Options
from ngram.keyboard.proofreading.passage import Passage
from ngram.keyboard.proofreading.readings import Reading
from ngram.keyboard.proofreading.surroundings import SurroundingFacts, Surroundings
from ngram.keyboard.runs import token_lifts
from ngram.markers import BOS, EOS, MASKED, UNKNOWN

# A real word is not examined if its own lift and the next word's add up to this, in nats.
_FITS = 2.0
_SHORTEST_PART, _LONGEST_ACRONYM = 4, 6  # letters
_SYMBOLS = 16  # characters of a shortcut that may come before its last word
_PART = re.compile("[^-]+")
_QUOTES = frozenset("\"'“”‘’„«»*_")
_NO_DOCUMENT = DocumentFacts()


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
    is_foreign: bool = False
    """Whether the words around it are in a language that the dictionary does not cover."""
    document: DocumentFacts = _NO_DOCUMENT
    familiarity: list[float] = field(default_factory=list)
    """How much the document uses each reading, if the word is not real."""
    is_term: bool = False
    """Whether the document keeps to this spelling, which makes it the document's word."""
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
    def may_be_real(self) -> bool:
        """Whether there is no dictionary to ask, and it is no slip that anyone might make."""
        options = self.options
        if self.is_foreign:  # where `futur` is no slip, however many make it in English
            return True
        return not (options.word.has_dictionary or options.usual_fix(self.words, self.ids))

    @property
    def is_unexplained(self) -> bool:
        """Whether it is a word in lower case that nothing vouches for, not even its stem."""
        word = self.options.word
        return (
            bool(word.has_dictionary)
            and self.ids == (UNKNOWN,)
            and not (word.has_prefix or word.has_suffix or word.has_inflection or word.is_compound)
            and self.place.is_lower
            and not self.is_foreign
        )


class Finder:
    """Finds the suspects of one language, in the passages of one document."""

    def __init__(self, examiner: Examiner, document: Document) -> None:
        self._examiner, self._document = examiner, document
        self._vocabulary, self._model = examiner.predictor.vocabulary, examiner.predictor.model
        self._is_real, self._options, self._id = examiner.is_real, examiner.options, examiner.id
        self._is_accepted = examiner.accepted.__contains__

    def suspects(self, passage: Passage, real_words: bool) -> list[Suspect]:
        """List the words that no dictionary has and, with `real_words`, those that fit badly."""
        ids, real = passage.ids, passage.where(self._is_real) | passage.masked
        if not len(ids) or (real.all() and not real_words):
            return []
        misspelt, doubted, lifts = np.zeros(len(ids), bool), ~real, np.zeros(len(ids))
        strange = misspelt.copy()
        for at in np.flatnonzero(~real).tolist():
            word = passage.words[at]
            if "-" not in word and passage.text.startswith(word, passage.starts[at]):
                options = self._options(word, ids.item(at), False)
                misspelt[at] = options.looks_misspelt
                strange[at] = (
                    word.replace("'", "").isalpha() and max(options.priors, default=0) <= 0
                )
        if real_words:
            lifts = np.where(ids > MASKED, token_lifts(self._model, ids), 0)
            doubted |= (ids > MASKED) & (lifts + np.roll(lifts, -1) < _FITS) & ~passage.masked
        is_paired = doubted[:-1] | doubted[1:] | real_words & (ids[:-1] == ids[1:])
        found: list[Suspect] = []
        for at in np.flatnonzero(doubted).tolist():
            found += self._singles(passage, at)
        for at in np.flatnonzero(is_paired).tolist():
            found += self._pair(passage, at, real_words)
        found = [each for each in found if self._stays_suspect(passage, each)]
        around = Surroundings(self._examiner.lexicon, passage, real, misspelt, strange, lifts)
        tokens = np.array([each.at for each in found], np.int64)
        are_real = np.array([each.is_real for each in found], bool)
        rows = around.facts(tokens, are_real, self._document.is_long).tolist()
        are_foreign = around.are_foreign(tokens) & bool(self._examiner.lexicon.dictionary)
        for suspect, row, is_foreign in zip(found, rows, are_foreign.tolist(), strict=True):
            suspect.surroundings, suspect.is_foreign = SurroundingFacts._make(row), is_foreign
        return found

    def _stays_suspect(self, passage: Passage, suspect: Suspect) -> bool:
        """Note what the document says of a word, and test whether a doubt remains.

        A word that it keeps using is cleared, unless that is a slip which anyone might repeat.
        """
        document, options = self._document, suspect.options
        if suspect.is_real:
            return len(suspect.words) > 1 or not self._is_subject_word(suspect)
        word = next(each for each in suspect.words if not self._is_real(each))
        if document.uses(word) >= TERM_USES:
            if not (meant := options.usual_fix(suspect.words, suspect.ids)):
                return False
            suspect.is_term = not document.prefers(meant, word)
        suspect.document = document.facts(word, passage.is_in_quotation(suspect.start))
        suspect.familiarity = document.familiarity(options.readings)
        return True

    def _is_subject_word(self, suspect: Suspect) -> bool:
        """Test whether the document keeps using a rare real word, and prefers no reading of it."""
        document, word, readings = self._document, suspect.words[0], suspect.options.readings
        return (
            document.uses(word) >= TERM_USES
            and self._examiner.lexicon.is_rare(suspect.ids[0])
            and not any(document.prefers(" ".join(each.words), word) for each in readings)
        )

    def _singles(self, passage: Passage, at: int) -> Iterator[Suspect]:
        """Yield the word, or else the parts of a hyphenated one, which no dictionary can list."""
        word, start = passage.words[at], passage.starts[at]
        if self._is_real(word) and not self._options(word, passage.ids.item(at), False).readings:
            return  # the commonest case, so it comes first
        if not (typed := passage.plain_word(at)) or self._is_own(passage, at):
            return
        parts, spans = word.split("-"), [each.span() for each in _PART.finditer(typed)]
        if len(parts) != len(spans):
            return
        ids = tuple(map(self._id, parts)) if len(parts) > 1 else (passage.ids.item(at),)
        for number, (part, (first, last)) in enumerate(zip(parts, spans, strict=True)):
            is_real = self._is_real(part)
            if len(parts) > 1 and (is_real or len(part) < _SHORTEST_PART):
                continue
            place = self._place(passage, at, typed[first:last], number, len(parts))
            is_name = place and is_real and (place.has_inner_capital or place.is_in_capitals)
            if place and not is_name and not self._is_accepted(part):
                options = self._options(part, ids[number], bool(place.has_inner_capital))
                yield Suspect(
                    *(at, start + first, start + last, (part,), ids[number : number + 1], is_real),
                    *(options, place, ids[:number], ids[number + 1 :]),
                )

    def _pair(self, passage: Passage, at: int, real_words: bool) -> Iterator[Suspect]:
        """Yield two words that may be one, either with a stray space or typed twice."""
        first, second = words = passage.words[at], passage.words[at + 1]
        is_repeat = first == second
        meant = first if is_repeat else first + second
        id_ = self._id(meant)
        if not is_repeat and (id_ <= MASKED or self._vocabulary.hidden[id_]):
            return
        is_real = is_repeat or (self._is_real(first) and self._is_real(second))
        if (is_real and not real_words) or not (end := passage.pair_end(at, is_repeat)):
            return
        if not is_repeat and any(self._is_own(passage, each) for each in (at, at + 1)):
            return
        if place := self._place(passage, at, passage.plain_word(at), 0, 1):
            ids = passage.ids.item(at), passage.ids.item(at + 1)
            options = self._examiner.pair_options(words, ids, meant, is_real)
            yield Suspect(at, passage.starts[at], end, words, ids, is_real, options, place)

    def _is_own(self, passage: Passage, at: int) -> bool:
        """Test whether the writer has accepted the word, uses it habitually, or has a shortcut."""
        start, word, vocabulary = passage.starts[at], passage.words[at], self._vocabulary
        id_ = passage.ids.item(at)
        return (
            vocabulary.is_added(id_)
            or (not self._is_real(word) and vocabulary.is_habitual(id_))
            or self._is_accepted(word)
            or vocabulary.shortcut(passage.text[max(start - _SYMBOLS, 0) : start + len(word)])
            is not None
        )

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

"""Check everything that a keyboard offers, and refuse what would be masked where it goes.

A scan of the place decides. Few offers need one, since masked text runs from one word into the
next only if the first opens a kind of run that the second closes.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import TypeVar
from weakref import WeakKeyDictionary

from ngram.keyboard.proofreading.findings import Finding
from ngram.keyboard.suggestion import Suggestion
from ngram.scoring._forecast import Forecast
from ngram.store._vocabulary import Vocabulary
from ngram.store.vocabulary import Layer
from ngram.text._scanner import Scanner
from ngram.text.raw import raw_scanner
from ngram.text.spacing import joined

Offered = TypeVar("Offered")

# The kinds of run. A word that is masked by itself closes one that every place opens.
_ALONE, _PHRASE, _SPELLED, _NUMBER, _ROOT = (1 << bit for bit in range(5))
_ANY = _ALONE | _PHRASE | _SPELLED | _NUMBER | _ROOT
_NEARBY = 300  # characters on each side: more than the longest listed phrase
_LAST_WORD = 80  # characters: more than the longest word
_IBAN_GROUP = 4  # characters
_FIRST_UNSPACED = "\u0e00"
_REMEMBERED = 1 << 16  # words
# `xD` is an emoticon.
_PLAIN_WORD = re.compile(r"(?i)[\"“]?(?!x)[^\W\d_]+(?:['’-][^\W\d_]+)*[,.!?]*[\"”]?")


class _Closing:
    """Holds the words of a layer that can complete a run of masked text."""

    def __init__(self, layer: Layer, closed: Callable[[str], int]) -> None:
        found = [(word, id_, kinds) for word, id_ in layer.suggestible() if (kinds := closed(word))]
        self.alone = [id_ for _, id_, kinds in found if kinds & _ALONE]
        self._others = sorted(each for each in found if not each[2] & _ALONE)
        self._by_opened: dict[int, list[tuple[str, int, int]]] = {}

    def starting(self, letters: str, opened: int) -> list[tuple[str, int, int]]:
        """List the (word, id, kinds) that start so and close an open run, less those `alone`."""
        if (words := self._by_opened.get(opened)) is None:
            words = self._by_opened[opened] = [each for each in self._others if each[2] & opened]
        return words[bisect_left(words, (letters,)) : bisect_left(words, (letters + "\U0010ffff",))]


class Gate:
    """Bars the offers that would be masked. A model of tokenised text masks nothing."""

    def __init__(self, scanner: Scanner) -> None:
        self._given, self._is_open = scanner, scanner.settings.tokenized
        self.plain: set[str] = set()
        """Words that are known to pass after any finished word."""
        self._opened_by: dict[str, int] = {}
        self._closed_by: dict[str, int] = {}
        self._closing: WeakKeyDictionary[Layer, _Closing] = WeakKeyDictionary()

    def next_words(self, forecast: Forecast, text: str, k: int) -> list[tuple[int, float, int]]:
        """List the k best words of a forecast that may follow its text."""
        return refilled(forecast.top, lambda each: self.passes(forecast, text, each[0]), k)[:k]

    def passes(self, forecast: Forecast, text: str, word: int) -> bool:
        """Test whether a word of a forecast may follow its text."""
        return not self.bars_next(text, forecast.spell(word)) or forecast.vocabulary.is_added(word)

    def bars_next(self, text: str, word: str) -> bool:
        """Test whether a word would be masked after a text whose last word is finished."""
        if word in self.plain:
            return False
        closed = self._closed_by.get(word) or self._remembered(self._closed_by, self._closed, word)
        if not closed:
            self.plain.add(word)
            return False
        if closed & _ALONE:
            return True
        return bool(closed & self._opened(text)) and self.bars(text + joined(text, word), word)

    def bars(self, before: str, words: str, after: str = "") -> bool:
        """Test whether any of the words would be masked, written right between two texts."""
        return not self._is_open and self._scanner.masks(before[-_NEARBY:], words, after[:_NEARBY])

    def bars_fix(self, text: str, start: int, end: int, words: str) -> bool:
        """Test whether any of the words would be masked in the place of text[start:end]."""
        return self.bars(text[max(start - _NEARBY, 0) : start], words, text[end : end + _NEARBY])

    def compatible(self, text: str, findings: list[Finding]) -> list[Finding]:
        """Leave out each finding whose best fix would be masked once those before it are made."""
        kept, fixed, done = [], "", 0
        for each in findings:
            if each.words:
                before = fixed + text[max(done, each.start - _NEARBY) : each.start]
                if fixed and self.bars(before, each.words[0], text[each.end : each.end + _NEARBY]):
                    continue
                fixed, done = before[-_NEARBY:] + each.words[0], each.end
            kept.append(each)
        return kept

    def admits(self, vocabulary: Vocabulary, text: str, offer: Suggestion, after: str = "") -> bool:
        """Test whether a suggestion may be made. What a typist has asked for always may."""
        word, _, _, start, kind = offer
        before = text[max(start - _NEARBY, 0) : start]
        if not after and (start == len(text) or not before[-1:].strip()):
            barred = self.bars_next(before, word)
        else:
            lead = joined(before, word) if start == len(text) else ""
            trail = joined(word, after[0]) if after[:1].isalnum() else ""
            barred = self.bars(before + lead, word, trail + after)
        return (
            not barred
            or kind == "shortcut"
            or vocabulary.is_added(vocabulary.id(vocabulary.folded(word)))
        )

    def barred_ids(self, vocabulary: Vocabulary, text: str, typed: str) -> list[int]:
        """List the words that are masked by themselves, or begin as typed and would be here."""
        text = text[-_NEARBY:]
        # Thousands of words could go on with a number, and their first digit gives nothing away.
        opened, found = self._opened(text) & (_ANY if typed else ~_NUMBER), []
        if self._is_open:
            return []
        if opened & _PHRASE and not typed and not self._awaits_phrase_end(text):
            opened &= ~_PHRASE
        for layer in vocabulary.layers:
            if (closing := self._closing.get(layer)) is None:
                closing = self._closing[layer] = _Closing(layer, self._closed)
            found += closing.alone
            if words := closing.starting(layer.folded(typed), opened):
                found += self._masked_after(text, words)
        return [id_ for id_ in found if not vocabulary.is_added(id_)]

    def _awaits_phrase_end(self, text: str) -> bool:
        """Test whether one more word could complete a listed phrase.

        The phrases' own last words tell that, and are far fewer than their compounds.
        """
        last, ends = "".join(text.split()[-1:]), self._phrase_ends
        words = ends.get(self._scanner.alphabet.fold(last) if last.isalpha() else "", ends[""])
        return bool(words and self._masked_after(text, [(word, 0, _PHRASE) for word in words]))

    def _masked_after(self, text: str, words: list[tuple[str, int, int]]) -> list[int]:
        """List the ids of the words that would be masked after a text.

        Thousands of words may follow a number, so each is scanned after only a few characters.
        """
        tail, masks = self._scanner.settled_tail(text), self._scanner.masks
        usual = tail + joined(text, "a")  # words from a to z are all spaced alike
        return [
            id_
            for word, id_, _ in words
            if masks(usual if "a" <= word < "{" else tail + joined(text, word), word, "")
        ]

    @cached_property
    def _phrase_ends(self) -> dict[str, set[str]]:
        """The words that end a listed phrase, by the word before them. The key "" has all."""
        settings = self._scanner.settings
        unlisted = Scanner(replace(settings, blocked=(), roots=()))
        ends: dict[str, set[str]] = {"": set()}
        for entry in settings.blocked:
            tokens = [*chain(*unlisted.sentences(entry))]
            for token in tokens[:-1]:
                ends.setdefault(token, set())
            if len(tokens) > 1 and not self._closed(tokens[-1]) & _ALONE:
                ends[tokens[-2]].add(tokens[-1])
                ends[""].add(tokens[-1])
        return ends

    @cached_property
    def _scanner(self) -> Scanner:
        return raw_scanner(self._given)

    @cached_property
    def _root_letters(self) -> frozenset[str]:
        """The letters of masked roots in scripts without spaces, where a root spans tokens."""
        roots = self._given.settings.roots
        return frozenset(each for root in roots for each in root if each >= _FIRST_UNSPACED)

    def _opened(self, text: str) -> int:
        """Give the kinds of run that may go on after a text."""
        last = text[-_LAST_WORD:].rsplit(None, 1)
        if not last:
            return _ANY if len(text) > _LAST_WORD else _ALONE
        word = last[-1]
        return self._opened_by.get(word) or self._remembered(self._opened_by, self._opens, word)

    def _remembered(self, known: dict[str, int], runs: Callable[[str], int], word: str) -> int:
        if len(known) >= _REMEMBERED:
            known.clear()
            self.plain.clear()
        kinds = known[word] = 0 if self._is_open else runs(word)
        return kinds

    def _opens(self, word: str) -> int:
        """Give the kinds of run that a word may open."""
        masked, in_phrase, _, spelled_dot, _ = self._scanner.roles(word)
        # A run goes on over symbols, emoticons and tags, whatever letters they hold.
        if masked or not _PLAIN_WORD.fullmatch(self._scanner.alphabet.fold(word)):
            return _ANY
        return _ALONE | self._continued(word) | _PHRASE * in_phrase | _SPELLED * spelled_dot

    def _closed(self, word: str) -> int:
        """Give the kinds of run that a word may close."""
        masked, _, ends_phrase, _, ends_spelled = self._scanner.roles(word)
        is_plain = word.isascii() and word.isalpha() and not word.isupper()
        kinds = 0 if is_plain else self._continued(word)
        if masked or ends_phrase or ends_spelled:
            kinds |= _ALONE * masked | _PHRASE * ends_phrase | _SPELLED * ends_spelled
        return kinds

    def _continued(self, word: str) -> int:
        """Give the kinds of run that a word may both open and close."""
        is_group = 1 < len(word) <= _IBAN_GROUP and word.isupper()
        is_number = is_group or (not word.isalpha() and any(map(str.isdigit, word)))
        is_root = not word.isascii() and not self._root_letters.isdisjoint(word)
        return _NUMBER * is_number | _ROOT * is_root


def refilled(
    offer: Callable[[int], list[Offered]], passes: Callable[[Offered], bool], k: int
) -> list[Offered]:
    """Ask for more and more of the best, until k or more pass or there are no others."""
    asked = k
    while True:
        found = offer(asked)
        kept = list(filter(passes, found))
        if len(kept) >= k or len(found) < asked:
            return kept
        asked = 2 * asked + 2

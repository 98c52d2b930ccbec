"""Count a whole document's words, and say from the counts how careful and technical it is."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from math import log, log1p

import numpy as np

from ngram.keyboard.dictionary import TERM_USES
from ngram.keyboard.proofreading.evidence import DocumentFacts
from ngram.keyboard.proofreading.examiner import Examiner
from ngram.keyboard.proofreading.readings import Reading
from ngram.prose.visible import MASK
from ngram.text.raw import raw_scanner

# Besides terms, the counts have keys that start with a space, which no word does.
_WORDS, _SYMBOLS = " words", " symbols"
_SLIP, _RARITY = " slip ", " rarity "  # before an unlisted word in lower case

_SHORT, _LONGEST = 60, 30_000  # words. A short text says no more than a word's own paragraph does
_SHORTEST_SLIP = 5  # letters. Nearly every shorter term is a slip away from some word
_MOST_USES, _MOST_MEANT_USES = 4, 20
_OUTNUMBERED = 3  # uses of the right spelling for each use of a slip, which show that it is one
_REMEMBERED = 1 << 16  # words
_SIGNS_OF_CODE = (*"_/=<>{}[]|\\", "()", " -", MASK)
_ENDING, _ENDINGS = re.compile("(?:e?[sd]|e|ing|ers?)$"), ("", "e", "ed", "ing", "er")


class Document:
    """The counts of one document. A term is a word, or a part of a hyphenated word."""

    def __init__(self, examiner: Examiner) -> None:
        self._examiner, self._scanner = examiner, raw_scanner(examiner.predictor.scanner)
        self._term = lru_cache(_REMEMBERED)(self._find_term)
        self.counts: Counter[str] = Counter()
        self._odd_words: Counter[str] = Counter()
        """How many distinct words count as a `_SLIP`, and how many as a `_RARITY`."""

    @property
    def is_long(self) -> bool:
        return self.counts[_WORDS] > _SHORT

    def read(self, prose: str) -> None:
        self.add(self.count(prose))

    def count(self, prose: str) -> dict[str, int]:
        """Count some prose. The counts of a text's parts add up to those of the whole."""
        tokens, is_real = self._scanner.tokens(prose), self._examiner.is_real
        as_typed = Counter(tokens.scan.spellings.strings(tokens.scan.tokens))
        ids, counts = np.unique(tokens.ids, return_counts=True)
        found = {_WORDS: 0, _SYMBOLS: sum(map(prose.count, _SIGNS_OF_CODE))}
        for word, count in zip(tokens.words.strings(ids), counts.tolist(), strict=True):
            found[_WORDS] += count * word[0].isalpha()
            for term in map(self._term, word.split("-")):
                found[term] = found.get(term, 0) + count
            if not is_real(word) and word.isalpha() and word in as_typed:
                found[self._oddness(word) + word] = as_typed[word]
        return found

    def add(self, changes: Mapping[str, int]) -> None:
        """Add the counts of some prose, or take them away if they are negative."""
        counts = self.counts
        for key, change in changes.items():
            before = counts.pop(key, 0)
            if before + change > 0:
                counts[key] = before + change
            if key.startswith((_SLIP, _RARITY)):
                self._odd_words[_tally_of(key, before)] -= 1
                self._odd_words[_tally_of(key, before + change)] += 1

    def uses(self, word: str) -> int:
        return self.counts[self._term(word)]

    def prefers(self, meant: str, word: str) -> bool:
        """Test whether the document uses one spelling so much more that the other is a slip."""
        return self.uses(meant) >= _OUTNUMBERED * self.uses(word)

    def facts(self, word: str = "", is_in_quotation: bool = False) -> DocumentFacts:
        """Describe the document, leaving out what an unlisted word itself adds to its counts."""
        if not self.is_long:
            return DocumentFacts()
        length, counts = self.counts[_WORDS], self.counts
        own = [_tally_of(each + word, counts[each + word]) for each in (_SLIP, _RARITY)]
        slips, rarities = (self._odd_words[each] - own.count(each) for each in (_SLIP, _RARITY))
        stem, term = _ENDING.sub("", word), self._term(word)
        kin = (stem + ending for ending in _ENDINGS if counts[stem + ending])
        return DocumentFacts(
            True,
            log(min(length, _LONGEST) / 100),
            log1p(5000 * slips / length),
            log1p(5000 * rarities / length),
            log1p(500 * counts[_SYMBOLS] / length),
            log(min(max(counts[term], 1), _MOST_USES)),
            any(each != term and not self._examiner.is_real(each) for each in kin),
            is_in_quotation,
        )

    def familiarity(self, readings: list[Reading]) -> list[float]:
        """Measure how much a long document uses the rarest word of each reading."""
        most = _MOST_MEANT_USES * self.is_long
        return [log1p(min(most, *map(self.uses, each.words))) for each in readings]

    def _oddness(self, word: str) -> str:
        """Tell a word that looks misspelt from one that is more likely to be rare or technical."""
        if len(word) < _SHORTEST_SLIP:
            return _RARITY
        options = self._examiner.options(word, self._examiner.id(word), False)
        facts = options.word
        is_explained = facts.is_derived or facts.is_compound
        return _SLIP if options.looks_misspelt and not is_explained else _RARITY

    def _find_term(self, word: str) -> str:
        """Count the plural and possessive of an unlisted word as uses of that word."""
        stem = word.removesuffix("'s").removesuffix("s")
        return word if stem == word or self._examiner.is_real(stem) else stem


def _tally_of(key: str, count: int) -> str:
    """Say what an odd word counts as, if anything. One that keeps being used is no slip."""
    if count <= 0:
        return ""
    return _SLIP if key.startswith(_SLIP) and count < TERM_USES else _RARITY

"""What some text teaches, gathered in bounded memory before the personal file is locked."""

from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, MARKERS, MASKED
from ngram.personal.emoji import MAX_PAIRS
from ngram.personal.ngrams import (
    NO_WORD,
    Integers,
    Ngrams,
    by_worth,
    context_keys,
    fade,
    groups,
    joined,
)
from ngram.text._scanner import Scanner, emoji_pairs
from ngram.text.emoji import as_emoji
from ngram.text.pieces import Piece
from ngram.text.scan import ScannedEmoji, Tokens

# Above the file's limits, so that it is mostly the file that decides what is evicted.
_MOST_WORDS = 100_000
_MOST_NGRAMS = 500_000
_BATCH_TOKENS = 150_000
_LAST_VOTES = 16  # enough to settle a spelling, whatever came before


@dataclass(slots=True)
class WordUses:
    """Records how a lesson uses one word. The id and the clock are local to the lesson."""

    id: int
    spelling: str
    uses: int = 0
    weight: float = 0.0
    used: int = 0
    votes: list[str] = field(default_factory=list)
    """The latest spellings past a sentence's first word, where a capital means something."""
    around: tuple[list[str], list[str]] | None = None
    """The tokens before and after the only use of a new word."""


class Lesson:
    """The words and n-grams of a text that is being learned.

    No n-gram spans masked text or a blocked word. Words that are `stored` are not evicted.
    """

    def __init__(
        self, scanner: Scanner, stored: Container[str], blocked: Callable[[str, str], bool]
    ) -> None:
        self._scanner, self._stored, self._blocked = scanner, stored, blocked
        self.clock = self.last_id = self.evicted_words = self.evicted_ngrams = 0
        self.words: dict[str, WordUses] = {}
        self.tables: list[Ngrams] = []
        """Oldest first. The latest uses stay apart, since their weights depend on the file's."""
        self.emoji: Counter[str] = Counter()
        self.emoji_pairs: Counter[tuple[int, str]] = Counter()
        """How often an emoji followed the word with an id."""
        self._joined_at = 0
        self._last_two = np.full(2, NO_WORD, np.int64)
        self._inside = False

    def read(self, piece: Piece) -> None:
        if self.clock - self._joined_at >= _BATCH_TOKENS:
            self._shrink()
        scanned, table, owned, _, scan = _tokens(self._scanner, piece)
        folded, tokens = scanned[owned], scan.tokens[owned]
        spellings, words = np.array(scan.spellings.strings(), object), table.strings()
        inside = self._inside_sentences(folded, words)

        allowed = np.array([not self._blocked(word, word) for word in words])
        allowed[MASKED] = False
        counted = allowed[folded] & (folded != BOS)
        clocks = self.clock + counted.cumsum(dtype=np.int64)
        ids = np.full(len(words), NO_WORD, np.int64)
        ids[BOS] = self._uses_of(MARKERS[BOS], MARKERS[BOS]).id
        places = np.flatnonzero(counted)
        order, starts, stops = groups(folded[places])
        places = places[order]
        latest = clocks[places[stops - 1]]
        weights = np.add.reduceat(fade(np.repeat(latest, stops - starts) - clocks[places]), starts)
        votes = spellings[tokens[places[inside[places]]]].tolist()
        votes_before = np.concatenate([[0], inside[places].cumsum()])
        firsts = places[starts]
        columns = (
            firsts,
            folded[firsts],
            spellings[tokens[firsts]],
            stops - starts,
            weights,
            latest,
        )
        for place, word, spelling, uses, weight, used, start, stop in zip(
            *(each.tolist() for each in (*columns, votes_before[starts], votes_before[stops])),
            strict=True,
        ):
            seen = self._uses_of(words[word], spelling)
            seen.weight = seen.weight * fade(used - seen.used) + weight
            seen.uses, seen.used = seen.uses + uses, used
            seen.votes = (seen.votes + votes[start:stop])[-_LAST_VOTES:]
            is_first = seen.uses == 1 and words[word] not in self._stored
            seen.around = _around(folded, place, words) if is_first else None
            ids[word] = seen.id
        self._follow(ids[folded], ids[BOS], clocks)
        self.clock += len(places)
        if scan.emoji:
            self._count_emoji(scan.emoji, scanned, ids)

    def _count_emoji(self, found: ScannedEmoji, tokens: NDArray[np.uint32], ids: Integers) -> None:
        sequences, id_of = [*map(as_emoji, found.sequences)], ids.tolist()
        for number, token in emoji_pairs(found.uses, tokens).tolist():
            if not (emoji := sequences[number]):
                continue
            if token == EOS:
                self.emoji[emoji] += 1
            elif id_of[token] != NO_WORD:
                self.emoji_pairs[id_of[token], emoji] += 1
        if len(self.emoji_pairs) > 2 * MAX_PAIRS:
            self.emoji_pairs = Counter(dict(self.emoji_pairs.most_common(MAX_PAIRS)))

    def doubt(self, is_typo: Callable[[list[str], str, list[str]], bool]) -> None:
        """Take the weight from the first use of a likely slip. A capital marks a name."""
        for word, seen in self.words.items():
            if seen.uses == 1 and seen.around and not any(map(str.istitle, seen.votes)):
                seen.weight *= not is_typo(seen.around[0], word, seen.around[1])

    def _uses_of(self, word: str, spelling: str) -> WordUses:
        if word not in self.words:
            self.last_id += 1
            self.words[word] = WordUses(self.last_id, spelling)
        return self.words[word]

    def _inside_sentences(self, tokens: NDArray[np.uint32], words: list[str]) -> NDArray[np.bool_]:
        """Mark the tokens that come after a word of their sentence."""
        is_word = np.array([any(map(str.isalnum, word)) for word in words])
        decides = np.concatenate([[True], is_word[tokens]])
        is_word[[BOS, EOS]] = False
        latest = np.maximum.accumulate(np.arange(len(decides)) * decides)
        inside: NDArray[np.bool_] = np.concatenate([[self._inside], is_word[tokens]])[latest]
        self._inside = bool(inside[-1])
        return inside[:-1]

    def _follow(self, ids: Integers, start: int, clocks: Integers) -> None:
        stream = np.concatenate([self._last_two, ids])
        self._last_two, last = stream[-2:], stream[1:-1]
        earlier = np.where((last == NO_WORD) | (last == start), NO_WORD, stream[:-2])
        counted = (ids != NO_WORD) & (ids != start)
        for keys, known in (
            (context_keys(last, earlier), earlier),
            (context_keys(last, NO_WORD), last),
            (earlier, earlier),
        ):
            kept = counted & (known != NO_WORD)
            self.tables.append(Ngrams.of_uses(keys[kept], ids[kept], clocks[kept]))

    def _shrink(self) -> None:
        table = joined(self.tables)
        self.tables.clear()
        size = len(table.followers)
        table = table.without(self._evict_words()).capped().best(_MOST_NGRAMS, self.clock)
        self.evicted_ngrams += size - len(table.followers)
        self.tables, self._joined_at = [table], self.clock

    def _evict_words(self) -> list[int]:
        if len(self.words) <= _MOST_WORDS:
            return []
        spared = {self.words[MARKERS[BOS]].id, *self._last_two.tolist()}
        new = [
            (word, seen)
            for word, seen in self.words.items()
            if word not in self._stored and seen.id not in spared
        ]
        uses = np.array([seen.uses for _, seen in new])
        weights = np.array([seen.weight * fade(self.clock - seen.used) for _, seen in new])
        worst = by_worth(uses, weights)[: len(self.words) - _MOST_WORDS].tolist()
        self.evicted_words += len(worst)
        return [self.words.pop(new[place][0]).id for place in worst]


@lru_cache(8)
def _by_paragraph(scanner: Scanner) -> Scanner:
    return Scanner(replace(scanner.settings, paragraphs=True))


def _tokens(scanner: Scanner, piece: Piece) -> Tokens:
    """Scan a piece. People wrap their lines, so mask also what would be masked on one line."""
    if scanner.settings.paragraphs or len(piece.text.splitlines()) < 2:
        return scanner.tokens(piece, emoji=True)
    tokens = scanner.tokens(piece, True, emoji=True)
    wrapped = _by_paragraph(scanner).scan([piece], True)
    written = wrapped.tokens > EOS
    is_masked = np.append(False, wrapped.tokens[written] == MASKED)
    within = is_masked[wrapped.offsets[written].searchsorted(tokens.offsets, "right")]
    tokens.ids[within & (tokens.ids > EOS)] = MASKED
    return tokens


def _around(
    tokens: NDArray[np.uint32], place: int, words: list[str]
) -> tuple[list[str], list[str]]:
    """List up to two tokens before a place and one after it, within the sentence.

    The sentence's end may be only the caret.
    """
    before = takewhile(BOS.__ne__, tokens[max(place - 2, 0) : place][::-1].tolist())
    after = takewhile(EOS.__ne__, tokens[place + 1 : place + 2].tolist())
    return [words[each] for each in before][::-1], [words[each] for each in after]

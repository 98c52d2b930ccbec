"""A typist's emoji: how often each was used, after which words, and which were added or blocked.

They have tables of their own, so that they never bear on the words that are suggested.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ngram.personal.file import allow_emoji, has_emoji
from ngram.personal.ngrams import fade
from ngram.text.emoji import untoned

MAX_PAIRS = 100_000

_KEPT = 0.9  # of the limit, after an eviction
_USED_SHARE, _HALF_TRUSTED_USES = 0.6, 10
_ADDED_SHARE = 0.3  # of all added emoji together
_DOUBT = 2  # further uses of a word that are taken to have had no emoji
_FADING = 0.9  # for each token between a word and the emoji

_COUNT_PAIRS = """INSERT INTO emoji_pairs
SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]'), ?
FROM json_each(?) WHERE true
ON CONFLICT (word, emoji) DO UPDATE SET uses = uses + excluded.uses, used = excluded.used"""
_EVICT_PAIRS = """DELETE FROM emoji_pairs WHERE (word, emoji) IN
(SELECT word, emoji FROM emoji_pairs ORDER BY uses > 1, used, uses LIMIT ?)"""
_CUES = """SELECT emoji, words.word, pairs.uses, words.uses
FROM words JOIN emoji_pairs pairs ON pairs.word = words.id
WHERE words.word IN (SELECT value FROM json_each(?))"""


class EmojiRow(NamedTuple):
    """A row of the table `emoji`."""

    emoji: str
    uses: int = 0
    weight: float = 0.0
    used: int = 0
    added: bool = False
    blocked: bool = False

    def weight_at(self, clock: int) -> float:
        return float(self.weight * fade(clock - self.used))


class TypedEmoji:
    """Reads and changes a personal file's emoji, within one transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        (self._clock,) = db.execute("SELECT clock FROM state").fetchone()
        rows = db.execute("SELECT * FROM emoji") if has_emoji(db) else ()
        self.rows = {row[0]: EmojiRow(*row) for row in rows}
        for row in self.rows.values():
            if list(map(type, row[:4])) != [str, int, float, int] or row.used > self._clock:
                raise sqlite3.OperationalError("impossible values")  # is reported as damage

    def choices(self) -> dict[str, bool]:
        """Give True for each added emoji, and False for each blocked one."""
        return {
            each: not row.blocked for each, row in self.rows.items() if row.added or row.blocked
        }

    def in_use(self) -> list[str]:
        """List the learned and added emoji that are not blocked, most used of late first."""
        rows = sorted(self.rows.values(), key=lambda row: -row.weight_at(self._clock))
        return [row.emoji for row in rows if not self._is_blocked(row.emoji)]

    def shares(self) -> dict[str, float]:
        """Score each emoji by its recent use, and by having been added, whatever the text."""
        weights = {each: row.weight_at(self._clock) for each, row in self.rows.items()}
        unit = _USED_SHARE / (sum(weights.values()) + _HALF_TRUSTED_USES)
        added = [each for each, is_added in self.choices().items() if is_added]
        shares = {each: unit * weight for each, weight in weights.items()}
        return shares | {each: shares[each] + _ADDED_SHARE / len(added) for each in added}

    def cues(self, words: list[str]) -> dict[str, float]:
        """Give each emoji the greatest share of a word's uses that it has followed."""
        cues: dict[str, float] = {}
        rows = self._db.execute(_CUES, [json.dumps(words, ensure_ascii=False)]) if self.rows else ()
        for emoji, word, together, uses in rows:
            share = together / (max(uses, together) + _DOUBT) * _FADING ** words.index(word)
            cues[emoji] = max(cues.get(emoji, 0), share)
        return cues

    def learn(self, uses: Counter[str], pairs: Mapping[tuple[int, str], int], clock: int) -> None:
        """Count more uses, and more pairs of a word's id and an emoji."""
        wanted = {emoji for emoji in uses if not self._is_blocked(emoji)}
        if not wanted:
            return
        for emoji in wanted:
            row = self.rows.get(emoji, EmojiRow(emoji))
            weight = row.weight_at(clock) + uses[emoji]
            self._save(row._replace(uses=row.uses + uses[emoji], weight=weight, used=clock))
        rows = [(*pair, count) for pair, count in pairs.items() if pair[1] in wanted]
        self._db.execute(_COUNT_PAIRS, (clock, json.dumps(rows, ensure_ascii=False)))
        (stored,) = self._db.execute("SELECT count(*) FROM emoji_pairs").fetchone()
        if stored > MAX_PAIRS:
            self._db.execute(_EVICT_PAIRS, [stored - int(_KEPT * MAX_PAIRS)])

    def choose(self, emoji: str, blocked: bool, adds: bool) -> None:
        """Block or unblock an emoji, and perhaps add it."""
        row = self.rows.get(emoji, EmojiRow(emoji))
        self._save(row._replace(added=adds or row.added, blocked=blocked))

    def forms(self, emoji: str) -> list[str]:
        """List the learned or added forms of an emoji. One without a skin tone has every tone."""
        known = (each for each, row in self.rows.items() if row.uses or row.added)
        return [each for each in known if emoji in (each, untoned(each))]

    def erase(self, forms: Collection[str]) -> None:
        """Erase all but the blocks of these emoji."""
        for emoji in forms:
            self._db.execute("DELETE FROM emoji_pairs WHERE emoji = ?", [emoji])
            self._save(EmojiRow(emoji, blocked=self.rows[emoji].blocked))

    def _is_blocked(self, emoji: str) -> bool:
        own, plain = (self.rows.get(each, EmojiRow(each)) for each in (emoji, untoned(emoji)))
        return bool(own.blocked or (plain.blocked and not own.added))

    def _save(self, row: EmojiRow) -> None:
        if row.uses or row.added or row.blocked:
            allow_emoji(self._db)
            self._db.execute("REPLACE INTO emoji VALUES (?, ?, ?, ?, ?, ?)", row)
        elif row.emoji in self.rows:
            self._db.execute("DELETE FROM emoji WHERE emoji = ?", [row.emoji])

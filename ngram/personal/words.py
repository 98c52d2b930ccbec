"""The typist's words in memory, kept in step with the file and tied to one base predictor."""

import sqlite3
from itertools import starmap

from ngram.markers import MARKERS, MASKED, UNKNOWN
from ngram.personal._habits import Tokens, Weights
from ngram.personal.forms import Blocks
from ngram.personal.ngrams import HALF_LIFE
from ngram.personal.rows import FileState, Shortcut, Word, read_shortcuts
from ngram.personal.vocabulary import Entries, PersonalVocabulary
from ngram.scoring.predictor import Predictor
from ngram.text._strings import StringTable

_USES_OF_A_NEW_WORD = 2  # before it is offered: the first may be a slip
_FAINTEST_USE = 2**-10  # or a much used name would in time rank below every slip
_FEW_BLOCKS = 8  # beyond so many changes, it is quicker to look at every word again


class Words:
    """Holds the file's words. A word's id is its number in the file, and its token in a vocabulary.

    Use this object only during a turn at the file, which keeps other threads out. Its vocabulary
    and weights may be used afterwards.
    """

    def __init__(self, base: Predictor, state: FileState, trusts_after: float) -> None:
        self._trusts_after = trusts_after
        self._scanner, self._base = base.scanner, base.vocabulary
        self._origin, self._removals = _origin(state), state.removals
        self.version, self.clock = -1, state.clock
        self.rows: dict[int, Word] = {}
        self.ids: dict[str, int] = {}
        self.trusted: dict[str, int] = {}
        """The ids of all but doubted words."""
        self.unlisted: set[int] = set()
        """Neither markers, context marks nor words on the base model's list."""
        self.added: set[int] = set()
        self.blocks = Blocks(self._base)
        self.shortcuts: dict[str, Shortcut] = {}
        self._counted = Tokens()
        self.weights = self.added_weights = Weights(self._counted)
        self._entries = Entries(self._base)
        self.vocabulary = PersonalVocabulary(self._entries, self.shortcuts)

    def follow(self, db: sqlite3.Connection, state: FileState) -> bool:
        """Take the rows that have changed. False if those do not tell all that has happened."""
        if (_origin(state), state.removals) != (self._origin, self._removals):
            return False
        if state.version <= self.version:
            return state.version == self.version
        rows = db.execute("SELECT * FROM words WHERE version > ?", (self.version,))
        changed = list(starmap(Word, rows))
        table = StringTable(MARKERS)
        places = [table.add(word.word) for word in changed]
        hidden = set(self._scanner.unsuggestible(table).tolist())
        for word, place in zip(changed, places, strict=True):
            self.rows[word.id], self.ids[word.word] = word, word.id
            if place not in hidden:
                self.unlisted.add(word.id)
        changed += self._take_blocks(changed)
        weights: dict[int, float] = {}
        added: dict[int, float] = {}
        for word in changed:
            if word.is_doubted and word.word not in self._entries.tokens:
                continue
            if (token := self._entries.enter(word)) is None:
                return False
            weights[token], is_added = self.weight(word), self._offer(word, token)
            if is_added != (word.id in self.added):
                (self.added.add if is_added else self.added.remove)(word.id)
                added[token] = float(is_added)
        self.weights = self.weights.updated(weights)
        if added:
            self.added_weights = self.added_weights.updated(added)
        if shortcuts := read_shortcuts(db, self.version):
            self.shortcuts = self.shortcuts | {row.shortcut: row for row in shortcuts}
        self.vocabulary = PersonalVocabulary(self._entries, self.shortcuts)
        self.version, self.clock = state.version, state.clock
        return True

    def weight(self, word: Word) -> float:
        return max(word.weight_at(self._origin), word.uses * _FAINTEST_USE)

    def in_use(self) -> list[Word]:
        """List the learned and added words that are not blocked, heaviest first."""
        return [
            word
            for word in sorted(self.rows.values(), key=self.weight, reverse=True)
            if (word.added or (word.uses and word.id in self.unlisted))
            and not self.is_blocked(word.word, word.spelling)
        ]

    def is_own(self, word: Word) -> bool:
        """Test whether a word was added, is new to the base, or is a name.

        A name has a capital inside a sentence, in the typist's text or the base's. `I'm` is not a
        name.
        """
        if word.added or (token := self._base.id(word.word)) == UNKNOWN:
            return True
        if not (word.spelling[0].isupper() and word.spelling[1:2].isalpha()):
            return False
        return bool(word.votes) or self._base.spell(token, UNKNOWN, False)[0].isupper()

    def is_blocked(self, word: str, spelling: str) -> bool:
        """Test whether a word is blocked, or is a form of a blocked word.

        An added word is blocked only by its own name.
        """
        if not self.blocks.hide(word, spelling):
            return False
        row = self.rows.get(self.ids.get(word, -1))
        return row is None or bool(row.blocked or not row.added)

    def _take_blocks(self, changed: list[Word]) -> list[Word]:
        """Hide or show the base's forms, and return the earlier rows that may be forms too."""
        blocks = self.blocks
        names = [row.word for row in changed if bool(row.blocked) != (row.word in blocks.names)]
        for name in names:
            blocks.put(name, name not in blocks.names)
        for name in names:
            for word, token in blocks.near(name):
                self._entries.hidden[token] = self._base.hidden[token] or blocks.hide(word, word)
        rows = [row for row in self.rows.values() if row.version <= self.version] if names else []
        if len(names) > _FEW_BLOCKS:
            return rows
        return [row for name in names for row in rows if name in row.word] + [
            self._entries.rows[token]
            for name in names
            for _, token in blocks.near(name)
            if token in self._entries.rows
        ]

    def _offer(self, word: Word, token: int) -> bool:
        """Hide or show a word, and tell whether it is an added one that is not blocked."""
        known = token < self._base.size
        blocked = bool(self.blocks.names) and self.is_blocked(word.word, word.spelling)
        is_added = bool(word.added and not blocked)
        confirmed = known or word.uses >= _USES_OF_A_NEW_WORD or word.used > self._trusts_after
        offered = is_added or (not blocked and confirmed and word.id in self.unlisted)
        self.trusted[word.word] = word.id
        self._counted.put(word.id, token, offered)
        by_base = known and not self._base.hidden[token]
        self._entries.hidden[token] = blocked or not (offered or by_base)
        if offered and not (by_base and self._base.cased):
            self._entries.own(word.word, token)
        if word.added or self._entries.symbolic:
            whole = (word.word, MARKERS[MASKED])
            is_cut = is_added and self._scanner.context(word.word, 1)[0][0] not in whole
            self._entries.mark_symbolic(word.word, is_cut)
        return is_added


def _origin(state: FileState) -> int:
    """Give the time as of which words are weighed, which is the same in every process."""
    return state.clock - state.clock % HALF_LIFE

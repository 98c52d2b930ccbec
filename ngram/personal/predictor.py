"""A typist's habits, interpolated with another predictor."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ngram.markers import MARKERS, MASKED
from ngram.personal._habits import Habits
from ngram.personal.file import PersonalFile
from ngram.personal.ngrams import NO_WORD
from ngram.personal.reliance import fitted_reliance, trigram_trust, trusts
from ngram.personal.rows import FOLLOWER_BYTES, FileState
from ngram.personal.words import Words
from ngram.scoring._forecast import Forecast
from ngram.scoring._interpolation import Interpolation
from ngram.scoring.predictor import Predictor
from ngram.store._vocabulary import Vocabulary
from ngram.text.settings import RULES

# One statement, so that the version and the contexts are of the same moment.
_CONTEXTS = """SELECT version, long.uses, long.followers, short.uses, short.followers,
gapped.uses, gapped.followers FROM state
LEFT JOIN contexts long ON long.last = nullif(?1, 0) AND long.earlier = nullif(?2, 0)
LEFT JOIN contexts short ON short.last = ?1 AND short.earlier = 0
LEFT JOIN contexts gapped ON gapped.last = 0 AND gapped.earlier = ?2"""
# The bytes of an id may also match by chance.
_FOLLOWED_BY = """SELECT json_group_array(last) FROM contexts
WHERE last IN (SELECT value FROM json_each(?)) AND earlier = 0 AND instr(followers, ?)"""

_ECHO_CHARACTERS = 1500  # learned words in this much of the latest text get a lift
# The reliance is fitted again after so much growth, and after every change while that is cheap.
_REFIT_GROWTH, _REFIT_TOKENS, _FEW_TOKENS = 0.1, 10_000, 200

_ADDED_SHARE, _ALL_ADDED_SHARE = 5e-4, 0.1


class PersonalPredictor(Predictor):
    """Mixes what a personal file has learned into the forecasts of `base`."""

    base: Predictor

    def __init__(self, base: Predictor, file: PersonalFile) -> None:
        self.scanner = base.scanner
        # What a person types is raw text, even if the model's training text was not. It is masked
        # by today's rules, even if the model is older.
        settings = replace(base.scanner.settings, tokenized=False, rules=RULES)
        self.own_scanner = base.scanner.with_settings(settings)
        self.base, self._file = base, file
        self.reliance, self._fitted_at = 1.0, 0
        self._words = Words(base, FileState(0, 0, 0, 0), file.trusts_after)

    @property
    def vocabulary(self) -> Vocabulary:  # type: ignore[override]
        return self.words().vocabulary

    def words(self) -> Words:
        """Give the typist's words as they are in the file now."""
        with self._file.transaction(write=False) as db:
            self._catch_up(db)
            return self._words

    def blocks(self, word: str, spelling: str) -> bool:
        return self.words().is_blocked(word, spelling) or super().blocks(word, spelling)

    def learned_before(self, words: Iterable[str], token: str) -> list[str]:
        with self._file.transaction(write=False) as db:
            self._catch_up(db)
            ids = self._words.trusted
            given = {ids[word]: word for word in words if word in ids}
            if token not in ids:
                return []
            rows = db.execute(
                _FOLLOWED_BY, (json.dumps([*given]), ids[token].to_bytes(4, "little"))
            )
            return [given[id_] for id_ in json.loads(rows.fetchone()[0])]

    def forecast(self, history: str, source: str | None = None) -> Forecast:
        base = self.base.forecast(history, source)
        tokens, _ = self.own_scanner.context(history, 2)
        typed, _ = self.own_scanner.history(history[-_ECHO_CHARACTERS:], _ECHO_CHARACTERS)
        with self._file.turn() as db:
            row = self._contexts(db, tokens)
            if row[0] != self._words.version:
                with self._file.transaction(write=False):
                    self._catch_up(db)
                    row = self._contexts(db, tokens)
            words, trust = self._words, trusts(self.reliance)
            if not (words.rows or words.shortcuts):
                return base
            vocabulary, terms, added = words.vocabulary, [], 0.0
            if words.added:
                added = min(_ADDED_SHARE * len(words.added), _ALL_ADDED_SHARE)
                chosen = Habits(vocabulary, words.added_weights, added)
                chosen.finish(1)
                terms.append((added, chosen))
            habits = Habits(vocabulary, words.weights, 1 - added)
            if words.clock:
                if tokens[-1] in words.trusted:
                    habits.add_echoes(trust.echoed_bigram, typed, words.trusted, tokens[-1])
                habits.add_echoes(trust.echoed_word, typed, words.trusted, None)
            if row[1]:
                firm = trigram_trust(self.reliance, row[1], len(row[2]) // FOLLOWER_BYTES)
                habits.add_context(firm, row[1], row[2])
            for each, place in (trust.bigram, 3), (trust.gapped, 5):
                if row[place]:
                    habits.add_context(each, row[place], row[place + 1])
            habits.finish(trust.unigram.share(words.clock))
        if share := habits.mass():
            terms.append((share, habits))
        return Interpolation(vocabulary, [(habits.left, base), *terms])

    def _catch_up(self, db: sqlite3.Connection) -> None:
        try:
            state = FileState(*db.execute("SELECT * FROM state").fetchone())
            if not self._words.follow(db, state):
                self._words = Words(self.base, state, self._file.trusts_after)
                self._words.follow(db, state)
                self.reliance, self._fitted_at = 1.0, 0
            enough = min(_REFIT_GROWTH * self._fitted_at, _REFIT_TOKENS)
            if state.clock - self._fitted_at > (enough if state.clock > _FEW_TOKENS else 0):
                self.reliance = fitted_reliance(db, self._words, self.model)
                self._fitted_at = state.clock
        except (TypeError, OverflowError):
            raise self._file.damaged("it holds impossible values") from None

    def _contexts(self, db: sqlite3.Connection, tokens: list[str]) -> tuple[Any, ...]:
        """Read the file's version, then the uses and followers of each context."""
        ids, last = self._words.trusted, tokens[-1]
        spans = len(tokens) > 1 and last != MARKERS[MASKED]
        earlier = ids.get(tokens[0], NO_WORD) if spans else NO_WORD
        rows: list[tuple[Any, ...]] = db.execute(
            _CONTEXTS, (ids.get(last, NO_WORD), earlier)
        ).fetchall()
        if len(rows) != 1:
            raise self._file.damaged("it holds impossible values")
        return rows[0]

"""A model that learns from one typist."""

import re
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Self

from ngram.errors import OptionError
from ngram.keyboard.accuracy import Accuracy, measure_accuracy
from ngram.keyboard.personal_file import PersonalFile
from ngram.keyboard.personal_mixing import BIGRAM, GAPPED, TRIGRAM, Blend, Context, echoes
from ngram.keyboard.personal_store import NO_WORD, State, Use, Word, changing, unpack_followers
from ngram.keyboard.personal_words import Words
from ngram.keyboard.typed import follow_capitals, typed_start
from ngram.markers import BOS, EOS, MARKERS, MASKED
from ngram.model import Model
from ngram.store.atomic import FilePath
from ngram.suggestion import Suggestion, amount
from ngram.text._scanner import Scanner, fold_word
from ngram.text.files import Columns, Paths, find_files
from ngram.text.pieces import Piece
from ngram.text.reading import file_pieces, text_pieces

MAX_TOKENS = 500_000  # of one call; earlier ones would have faded to a thousandth

# One statement, so that the version and the contexts are of the same moment.
_CONTEXTS = """SELECT version, long.uses, long.followers, short.uses, short.followers,
gapped.uses, gapped.followers FROM state
LEFT JOIN contexts long ON long.last = nullif(:last, 0) AND long.earlier = nullif(:earlier, 0)
LEFT JOIN contexts short ON short.last = :last AND short.earlier = 0
LEFT JOIN contexts gapped ON gapped.last = 0 AND gapped.earlier = :earlier"""

_followers = lru_cache(256)(unpack_followers)  # keyed by the bytes, so never stale


class Personal:
    """A base model and a typist's own file. Threads may share it, and processes the file."""

    def __init__(self, model: Model, path: FilePath) -> None:
        self.model = model
        # What a person types is raw text, even if the model's training text was not.
        settings = replace(model.engine.settings, tokenized=False)
        self._scanner = Scanner(settings)
        self._without_list = Scanner(replace(settings, blocked=()))
        self._file = PersonalFile(path)
        self._words = Words(model.engine, State(0, 0, 0, 0))
        try:
            self._refresh()
            self._file.make_private()
        except BaseException:
            self.close()
            raise

    def __repr__(self) -> str:
        return f"<ngram.Personal: {self._file.name!r}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Every change is already on disk."""
        self._file.close()

    def predict(self, text: str, k: int = 3, *, source: str | None = None) -> list[str]:
        """The k likeliest next words, best first. The last word of `text` counts as finished."""
        return [each.word for each in self.rank(text, k, source=source)]

    def rank(self, text: str, k: int = 3, *, source: str | None = None) -> list[Suggestion]:
        """As `predict`, with scores."""
        with self._blend(text, source) as blend:
            if blend:
                return self._suggestions(blend, "", len(text), amount("k", k), False)
        return self.model.rank(text, k, source=source)

    def complete(
        self, text: str, k: int = 3, *, source: str | None = None, correct: bool = True
    ) -> list[str]:
        """Whole words for the word being typed, slips forgiven. After a space, the next word."""
        return [each.word for each in self.suggest(text, k, source=source, correct=correct)]

    def suggest(
        self, text: str, k: int = 3, *, source: str | None = None, correct: bool = True
    ) -> list[Suggestion]:
        """As `complete`, with scores and the characters that each word replaces."""
        start = typed_start(text, self.model.engine.scanner)
        with self._blend(text[:start], source) as blend:
            if blend:
                return self._suggestions(blend, text[start:], start, amount("k", k), correct)
        return self.model.suggest(text, k, source=source, correct=correct)

    def probability(self, word: str, context: str = "", *, source: str | None = None) -> float:
        """The probability that `word` follows `context`. It sums to 1 over `vocabulary`."""
        with self._blend(context, source) as blend:
            if blend:
                return blend.probability(word)
        return self.model.probability(word, context, source=source)

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """The model's, then the tokens that only the personal file has."""
        with self._file.turn():
            words = self._refresh()
            new = [word for word, id_ in words.ids.items() if id_ not in words.to_base]
        return (*self.model.vocabulary, *new)

    def accuracy(
        self,
        paths: Paths,
        words: int | None = None,
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        include: Sequence[str] = (),
        column: Columns = (),
    ) -> Accuracy:
        """As `Model.accuracy`. Nothing is learned from the files."""
        words = None if words is None else amount("words", words)
        return measure_accuracy(self, find_files(paths, include, column), words, encoding, errors)

    def learn(self, text: str) -> None:
        """Learn from finished text, at once."""
        self._learn(text_pieces(text, self._scanner.settings.paragraphs))

    def learn_files(
        self,
        paths: Paths,
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        include: Sequence[str] = (),
        column: Columns = (),
    ) -> None:
        """Learn from all of the files or, if one cannot be read, from none."""
        paragraphs = self._scanner.settings.paragraphs
        self._learn(file_pieces(find_files(paths, include, column), paragraphs, encoding, errors))

    def words(self) -> list[str]:
        """The learned and added words that are not blocked, most used of late first."""
        with self._file.turn():
            words = self._refresh()
            rows = ((id_, words.rows[id_]) for id_ in words.commonest())
            return [
                word.spelling
                for id_, word in rows
                if not word.blocked and (word.added or (word.uses and id_ in words.unlisted))
            ]

    def added(self) -> list[str]:
        """The words given to `add`, in alphabetical order."""
        with self._file.turn():
            words = self._refresh()
            return sorted((words.rows[id_].spelling for id_ in words.added), key=fold_word)

    def blocked(self) -> list[str]:
        """The words given to `block`, in lower case and alphabetical order."""
        with self._file.turn():
            return sorted(self._refresh().blocked)

    def add(self, word: str) -> None:
        """Offer the word from now on, spelled so, even if it is listed or was blocked."""
        use = self._one_word(word)
        with changing(self._file) as change:
            row = change.find(use.word, use.spelling)
            change.save(replace(row, spelling=use.spelling, added=True, blocked=False))
            change.check_chosen(self._file.name)

    def block(self, word: str) -> None:
        """Never offer the word, in any letter case, and learn no more of it."""
        use = self._one_word(word)
        with changing(self._file) as change:
            change.save(replace(change.find(use.word, use.word), blocked=True))
            change.check_chosen(self._file.name)

    def unblock(self, word: str) -> None:
        """Undo `block`."""
        name = self._stored_name(word)
        with changing(self._file) as change:
            row = change.find(name, name)
            if row.uses or row.added:
                change.save(replace(row, blocked=False))
            elif row.blocked:
                change.remove([row])
        self._scrub()

    def forget(self, word: str) -> None:
        """Erase the word, its possessive, hashtag and compounds, and their n-grams.

        A block stays, and the base model may still know the word.
        """
        name = self._stored_name(word)
        form = re.compile(rf"(?:^#?|-){re.escape(name)}(?:'s)?(?:-|$)")
        with changing(self._file) as change:
            rows = [row for row in change.containing(name) if form.search(row.word)]
            rows = [row for row in rows if row.word == name or not row.added]
            change.remove(rows)
            for row in rows:
                if row.blocked:
                    change.save(Word(None, row.word, row.word, blocked=True))
        self._scrub()

    def _scrub(self) -> None:
        """Deleted rows are zeroed, but a page that was once split may hold a stale copy of one."""
        with self._file.turn() as db:
            db.execute("VACUUM")

    def _learn(self, pieces: Iterable[Piece]) -> None:
        uses = deque(_uses(pieces, self._scanner), MAX_TOKENS)
        if uses:
            with changing(self._file) as change:
                change.learn(uses)

    def _tokens(self, text: str) -> list[Use | None]:
        uses = _uses(text_pieces(text, False), self._without_list)
        return [use for use in uses if use is None or use.word not in MARKERS]

    def _one_word(self, text: str) -> Use:
        tokens = self._tokens(text)
        if None in tokens:
            raise OptionError(
                "addresses, handles, long numbers and words of over 64 characters are never "
                "stored; give an ordinary word"
            )
        words = [use for use in tokens if use and any(map(str.isalnum, use.word))]
        if len(words) != 1:
            raise OptionError(f"{text[:70]!r} reads as {len(words)} words; give one at a time")
        return words[0]

    def _stored_name(self, text: str) -> str:
        """A stored word is taken as it stands, since another model may have cut it otherwise."""
        folded = fold_word(text).strip()
        with self._file.turn():
            if folded in self._refresh().ids:
                return folded
        return MARKERS[MASKED] if self._tokens(text) == [None] else self._one_word(text).word

    def _refresh(self) -> Words:
        with self._file.transaction(write=False) as db:
            self._catch_up(db)
            return self._words

    def _catch_up(self, db: sqlite3.Connection) -> None:
        try:
            state = State(*db.execute("SELECT * FROM state").fetchone())
            if not self._words.can_follow(state):
                self._words = Words(self.model.engine, state)
            if state.version != self._words.version:
                self._words.update(db, state)
        except (TypeError, OverflowError):
            raise self._file.damaged("it holds impossible values") from None

    def _read_contexts(self, db: sqlite3.Connection, tokens: list[str]) -> list[Context] | None:
        """None if the file has changed since the words were read."""
        earlier, last = [NO_WORD, *(self._words.ids.get(each, NO_WORD) for each in tokens)][-2:]
        if tokens[-1] == MARKERS[MASKED]:
            earlier = NO_WORD
        ((version, *row),) = db.execute(_CONTEXTS, {"last": last, "earlier": earlier})
        if version != self._words.version:
            return None
        found = zip((TRIGRAM, BIGRAM, GAPPED), row[::2], row[1::2], strict=True)
        return [Context(trust, uses, _followers(data)) for trust, uses, data in found if uses]

    @contextmanager
    def _blend(self, text: str, source: str | None) -> Iterator[Blend | None]:
        """None while the file is empty."""
        tokens, _ = self._scanner.context(text, 2)
        with self._file.turn() as db:
            contexts = self._read_contexts(db, tokens)
            if contexts is None:
                with self._file.transaction(write=False):
                    self._catch_up(db)
                    contexts = self._read_contexts(db, tokens) or []
            if self._words.rows:
                forecast = self.model.engine.forecast(text, source)
                typed = echoes(text, self._scanner, self._words) if self._words.clock else []
                yield Blend(self.model, forecast, self._words, typed + contexts)
            else:
                yield None

    def _suggestions(
        self, blend: Blend, typed: str, start: int, k: int, correct: bool
    ) -> list[Suggestion]:
        found: dict[str, Suggestion] = {}
        for key, score, order, kind in blend.choices(typed, k, correct):
            spelling = blend.spell(key)
            if typed and (key < 0 or self.model.engine.vocabulary.cased):
                spelling = follow_capitals(spelling, typed)
            found.setdefault(spelling, Suggestion(spelling, score, order, start, kind))
        return list(found.values())


def _uses(pieces: Iterable[Piece], scanner: Scanner) -> Iterator[Use | None]:
    """Each token, `<s>` and `</s>` among them. Masked text is None."""
    inside = False
    for piece in pieces:
        scan = scanner.scan([piece])
        table, word_of = scanner.fold(scan.spellings)
        spellings, words = scan.spellings.strings(), table.strings(word_of)
        for token in scan.tokens[slice(*scan.owned[0])].tolist():
            yield None if token == MASKED else Use(words[token], spellings[token], inside)
            inside = token not in (BOS, EOS) and (inside or any(map(str.isalnum, words[token])))

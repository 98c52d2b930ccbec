"""The public face of personal learning."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Literal, Self, Unpack

from ngram.errors import PersonalFileError
from ngram.inputs.corpus import Corpus, Paths, ReadOptions
from ngram.inputs.strings import text_pieces
from ngram.keyboard.keyboard import Keyboard
from ngram.keyboard.typos import is_typo
from ngram.personal.editing import Editor, Forgotten
from ngram.personal.emoji import TypedEmoji
from ngram.personal.file import PersonalFile
from ngram.personal.learning import Learned, store_lesson
from ngram.personal.lesson import Lesson
from ngram.personal.predictor import PersonalPredictor
from ngram.store.atomic import FilePath
from ngram.text._scanner import fold_word
from ngram.text.pieces import Piece

if TYPE_CHECKING:
    from ngram.keyboard.emoji import EmojiScores
from ngram.text.units import require_words


class Personal(Keyboard):
    """Predicts from a base model and from what a typist's own file has learned.

    Threads may share this object, and processes may share the file.
    """

    def __init__(self, model: Keyboard, path: FilePath) -> None:
        require_words(model.predictor.scanner.settings, "a personal file")
        self._open(model, PersonalFile(path))

    def _open(self, model: Keyboard, file: PersonalFile) -> None:
        self.model, self._file = model, file
        try:
            self._habits = PersonalPredictor(model.predictor, file)
            self._habits.words()
            self._file.make_private()
        except BaseException:
            self.close()
            raise
        self._settings = self._habits.own_scanner.settings
        self._editor = Editor(self._file, self._habits.own_scanner)
        super().__init__(self._habits, model)

    def __repr__(self) -> str:
        return f"<ngram.Personal: {self._file.name!r}>"

    def _summary(self) -> dict[str, str]:
        rows = {"file": self._file.name, "model": repr(self.model)}
        try:
            for each in (self.words, self.added, self.blocked, self.shortcuts):
                rows[each.__name__] = f"{len(each()):,}"
        except PersonalFileError as error:  # as when it is closed
            rows["error"] = str(error)
        return rows

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file, after the calls that other threads have begun.

        Every change is then on disk.
        """
        self._file.close()

    def learn(self, text: str) -> Learned:
        """Learn from finished text, at once."""
        return self._learn(text_pieces(text, self._settings.paragraphs))

    def learn_files(self, paths: Paths, **reading: Unpack[ReadOptions]) -> Learned:
        """Learn from all of the files or, if one cannot be read, from none."""
        return self._learn(Corpus(paths, **reading).pieces(self._settings))

    def words(self) -> list[str]:
        """List the learned and added words that are not blocked, most used of late first.

        Emoji come after the words, here and in the other lists.
        """
        with self._file.turn():
            return [
                word.spelling for word in self._habits.words().in_use()
            ] + self._emoji().in_use()

    def own_words(self) -> list[str]:
        """List those of `words` that were added, that the model lacks, or that are names."""
        with self._file.turn():
            words = self._habits.words()
            return [
                word.spelling for word in words.in_use() if words.is_own(word)
            ] + self._emoji().in_use()

    def added(self) -> list[str]:
        """List the words given to `add`, in alphabetical order."""
        with self._file.turn():
            words = self._habits.words()
            added = sorted((words.rows[id_].spelling for id_ in words.added), key=fold_word)
            return added + [each for each, chosen in self._emoji().choices().items() if chosen]

    def blocked(self) -> list[str]:
        """List the words given to `block`, in lower case and alphabetical order."""
        with self._file.turn():
            emoji = [each for each, chosen in self._emoji().choices().items() if not chosen]
            return sorted(self._habits.words().blocks.names) + emoji

    def shortcuts(self) -> dict[str, str]:
        """Give each shortcut's phrase, in alphabetical order."""
        rows = sorted(self._habits.words().shortcuts.values())
        return {row.spelling: row.phrase for row in rows}

    def add(self, word: str, *, shortcut: str | None = None) -> None:
        """Offer the word from now on, spelled so, even if it is listed or was blocked.

        With a `shortcut` it may be any phrase, and is offered first when that is typed.
        """
        with self._change():
            if shortcut is None:
                self._editor.add(word)
            else:
                self._editor.add_shortcut(shortcut, word)

    def block(self, word: str) -> None:
        """Never offer the word or its forms, in any letter case, and learn no more of it."""
        with self._change():
            self._editor.block(word)

    def unblock(self, word: str) -> None:
        """Undo `block`."""
        with self._change():
            self._editor.unblock(word)

    def forget(
        self, word: str, *, only: Literal["word", "shortcut"] | None = None, dry_run: bool = False
    ) -> Forgotten:
        """Erase the word with its stored forms and n-grams, and the shortcut that it names.

        Other shortcuts and a block stay, and the base model may still know the word.
        With `dry_run`, it only says what would go.
        """
        with self._change():
            return self._editor.forget(word, only, dry_run)

    def _emoji(self) -> TypedEmoji:
        with self._file.transaction(write=False) as db:
            return TypedEmoji(db)

    def _emoji_scores(self, text: str) -> "EmojiScores":
        scores = super()._emoji_scores(text)
        with self._file.transaction(write=False) as db:
            typed = TypedEmoji(db)
            cues = typed.cues(scores.words)
        scores.add(cues, cues)
        scores.add(typed.shares(), {})
        scores.prefer(typed.in_use())
        scores.chosen |= typed.choices()
        scores.unstyled -= typed.rows.keys()
        return scores

    @contextmanager
    def _change(self) -> Iterator[None]:
        with self._file.call():
            yield
            self._habits.words()  # now, so that the next keystroke does not wait for it

    def _learn(self, pieces: Iterable[Piece]) -> Learned:
        with self._change():
            words = self._habits.words()
            lesson = Lesson(self._habits.own_scanner, words.ids, words.is_blocked)
            for piece in pieces:
                lesson.read(piece)
            lesson.doubt(partial(is_typo, self.indexes))
            return store_lesson(lesson, self._file)

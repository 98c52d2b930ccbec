"""The text behind the paths that a user gives."""

import os
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypedDict, TypeVar

from ngram.errors import InputError, InputWarning
from ngram.inputs import formats, readers
from ngram.inputs.columns import Columns, column_names
from ngram.inputs.coverage import Ledger
from ngram.inputs.decoding import decode
from ngram.inputs.files import Content, TextFile
from ngram.inputs.labels import Labelled, check_labels, labelled_paths
from ngram.inputs.listing import Paths as Paths
from ngram.inputs.listing import expand, path_names
from ngram.inputs.spooling import Spool
from ngram.inputs.stored import StoredFile, standard_input
from ngram.inputs.wraps import WrapCheck
from ngram.text.pieces import Piece
from ngram.text.settings import TextSettings

Item = TypeVar("Item")


class Reading(TypedDict, total=False):
    """The keywords that every public call with paths takes, and passes to `Corpus`."""

    encoding: str
    errors: str
    include: Sequence[str]
    column: Columns
    format: str | None


class SkippedWarning(InputWarning):
    """An output of ngram lay among the text. A summary that lists these can filter them."""


class Found(list[Item]):
    """Files to read. `skipped` gives the kind of each output of ngram among them, by name."""

    def __init__(self, items: Iterable[Item], skipped: dict[str, str]) -> None:
        super().__init__(items)
        self.skipped = skipped


@dataclass(frozen=True)
class Corpus:
    """A folder or archive stands for its members, or for those that match a glob in `include`.

    With `column`, every file is a table, and its text is in those columns. The methods take the
    settings that the text is to be scanned by, and check at once all that is quick to check.
    """

    paths: Labelled[Paths] | Paths
    encoding: str = "utf-8"
    errors: str = "strict"
    include: Sequence[str] = ()
    column: Columns = ()
    format: str | None = None
    temp_dir: str | os.PathLike[str] | None = None

    def files(self, settings: TextSettings | None, repeats: bool = False) -> Found[TextFile]:
        """Each file once, in a fixed order; with `repeats`, once for each path that leads to it.

        Without settings the files are ARPA, which is given as it is written.
        """
        return self._files(_Finder(self, settings), repeats)

    def count_tables(self) -> Found[TextFile]:
        """As `files`, for tables of counts."""
        return self._files(_Finder(self, None, "counts"), repeats=False)

    def _files(self, finder: "_Finder", repeats: bool) -> Found[TextFile]:
        paths = path_names(self.paths)
        found = finder.once(
            (str(number) if repeats else "", file)
            for number, path in enumerate(paths)
            for file in finder.find(path)
        )
        return Found((file for _, file in found), found.skipped)

    def labelled(self, settings: TextSettings) -> Found[tuple[str, TextFile]]:
        """A file without a label gets its stem.

        It counts for each label that the user gives it, but a second name is no second label.
        """
        finder = _Finder(self, settings)
        stems: dict[Hashable, str] = {}
        files = finder.once(
            (stems.setdefault(file.identity, file.stem) if label is None else label, file)
            for label, group in labelled_paths(self.paths)
            for file in finder.find(group)
        )
        check_labels({label for label, _ in files})
        return files

    def pieces(self, settings: TextSettings) -> Iterator[Piece]:
        return (each for file in self.files(settings) for each in file.pieces(settings.paragraphs))


class _Finder:
    """Finds the files of one command, which may come in several groups."""

    def __init__(
        self, corpus: Corpus, settings: TextSettings | None, content: Content = "arpa"
    ) -> None:
        """`content` says what the files hold if there are no settings."""
        if settings:
            content = "tokens" if settings.tokenized else "prose"
        wraps = WrapCheck(settings is None or settings.tokenized or settings.paragraphs)
        self._include = corpus.include
        columns, format = column_names(corpus.column), corpus.format if settings else None
        readers.check_format(format, columns)
        ledger = Ledger.current.get(Ledger())
        self._reading = content, corpus.encoding, corpus.errors, columns, format, wraps, ledger
        self._spool = Spool(corpus.temp_dir)
        self._skipped: dict[Hashable, tuple[str, str]] = {}

    def find(self, paths: Paths) -> list[TextFile]:
        """Checks all that is quick to check. A file that two paths lead to is listed twice."""
        listings = [(path, expand(path, self._include, self._spool)) for path in path_names(paths)]
        return [file for path, listing in listings for file in self._texts(path, listing)]

    def _texts(self, path: str, listing: list[StoredFile]) -> list[TextFile]:
        files = []
        for stored in listing:
            file = TextFile(stored, *self._reading)
            try:
                file.check()
                files.append(file)
            except formats.NotInputError as error:
                if file.name == path:
                    raise
                self._skipped.setdefault(file.identity, (file.name, error.kind))
        if not files:
            name, kind = self._skipped[listing[0].identity]
            raise InputError(f"{path}: holds no text ({name} is {kind}); give text files")
        return files

    def once(self, labelled: Iterable[tuple[str, TextFile]]) -> Found[tuple[str, TextFile]]:
        """Each file once for each of its labels. Warns of all that is left out."""
        firsts: dict[Hashable, tuple[str, TextFile]] = {}
        repeats = []
        for label, file in labelled:
            if firsts.setdefault((label, file.identity), (label, file))[1] is not file:
                repeats.append(file.name)
        skipped = dict(self._skipped.values())
        for name, kind in skipped.items():
            warnings.warn(f"{name}: skipped, since it is {kind}", SkippedWarning, stacklevel=2)
        if repeats:
            others = f", as are {len(repeats) - 1:,} more" if repeats[1:] else ""
            note = f"{repeats[0]}: is given again but read only once{others}"
            warnings.warn(note, InputWarning, stacklevel=2)
        return Found(firsts.values(), skipped)


def standard_input_lines(corpus: Corpus, settings: TextSettings | None = None) -> Iterator[str]:
    """Each line of standard input as soon as it ends, for a dialogue with another program.

    With `settings` it may be an export or a table, whose rows then come in batches.
    """
    name, stream = "standard input", iter(standard_input().read1, b"")
    blocks = decode(name, stream, corpus.encoding, corpus.errors)
    if settings and (corpus.column or corpus.format not in (None, "text")):
        blocks = corpus.files(settings)[0].read()
    elif settings and not corpus.format:
        blocks = readers.prose(name, blocks)
    unfinished = bytearray()
    for block in blocks:
        *lines, rest = block.split(b"\n")
        for line in lines:
            yield (unfinished + line).decode()
            unfinished.clear()
        unfinished += rest
    if unfinished:
        yield unfinished.decode()

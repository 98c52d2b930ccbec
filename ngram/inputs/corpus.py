"""Find and check the text files behind the paths that a user gives."""

import os
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypedDict, TypeVar

from ngram.errors import InputError, InputWarning
from ngram.inputs import formats, readers
from ngram.inputs.columns import Columns, column_names
from ngram.inputs.coverage import Coverage, Ledger
from ngram.inputs.decoding import decode
from ngram.inputs.files import TextFile
from ngram.inputs.labels import Labelled, check_labels, labelled_paths
from ngram.inputs.listing import Paths as Paths
from ngram.inputs.listing import expand, path_names
from ngram.inputs.rows import Opened, split_lines
from ngram.inputs.stored import Spool, standard_input
from ngram.inputs.wraps import WrapCheck
from ngram.text.pieces import Piece
from ngram.text.settings import TextSettings

Item = TypeVar("Item")


class ReadOptions(TypedDict, total=False):
    """The keywords that every public call with paths takes, and passes to `Corpus`."""

    encoding: str
    errors: str
    include: Sequence[str]
    column: Columns
    format: str | None


class SkippedWarning(InputWarning):
    """A file that ngram wrote was found among the text, and was skipped."""


class Found(list[Item]):
    """The files to read. `skipped` maps the name of each skipped output of ngram to its kind."""

    def __init__(self, items: Iterable[Item], skipped: dict[str, str]) -> None:
        super().__init__(items)
        self.skipped = skipped


@dataclass(frozen=True)
class Corpus:
    """Paths to read. A folder or archive stands for its members that match `include`, or for all.

    With `column`, every file is a table, and its text is in those columns. The methods take the
    tokeniser's settings, and raise at once for any fault that is quick to find.
    """

    paths: Labelled[Paths] | Paths
    encoding: str = "utf-8"
    errors: str = "strict"
    include: Sequence[str] = ()
    column: Columns = ()
    format: str | None = None
    temp_dir: str | os.PathLike[str] | None = None

    def files(self, settings: TextSettings | None, repeats: bool = False) -> Found[TextFile]:
        """List each file once in a fixed order or, with `repeats`, once for each path to it.

        Without settings, the files are read as ARPA, exactly as they are written.
        """
        names = enumerate(path_names(self.paths))
        found = self._find([(str(at) if repeats else "", path) for at, path in names], settings)
        return Found((file for _, file in found), found.skipped)

    def count_tables(self) -> Found[TextFile]:
        """List each file once, to be read as a table of counts."""
        found = self._find([("", self.paths)], None, "counts")
        return Found((file for _, file in found), found.skipped)

    def labelled(self, settings: TextSettings) -> Found[tuple[str, TextFile]]:
        """List each file with its label. A file that was given none is labelled with its stem.

        A file counts for each label that the user gives it, but a link to it adds no label.
        """
        files = self._find(labelled_paths(self.paths), settings)
        check_labels({label for label, _ in files})
        return files

    def pieces(self, settings: TextSettings) -> Iterator[Piece]:
        return (each for file in self.files(settings) for each in file.pieces(settings.paragraphs))

    def _find(
        self,
        groups: Iterable[tuple[str | None, Paths]],
        settings: TextSettings | None,
        content: formats.Content = "arpa",
    ) -> Found[tuple[str, TextFile]]:
        """List and check the files of each label. Without settings, they hold `content`."""
        if settings:
            content = "tokens" if settings.tokenized else "prose"
        wraps = WrapCheck(settings is None or settings.tokenized or settings.paragraphs)
        columns, format = column_names(self.column), self.format if settings else None
        readers.check_format(format, columns)
        ledger, spool = Ledger.current.get(Ledger()), Spool(self.temp_dir)
        reading = content, self.encoding, self.errors, columns, format, wraps, ledger
        listings = [
            (label, path, expand(path, self.include, spool))
            for label, paths in groups
            for path in path_names(paths)
        ]
        found, stems, skipped = [], dict[Hashable, str](), dict[Hashable, tuple[str, str]]()
        for label, path, listing in listings:
            for stored in listing:
                file = TextFile(*reading, **vars(stored))
                try:
                    file.check()
                    given = stems.setdefault(file.identity, file.stem) if label is None else label
                    found.append((given, file))
                except formats.NotInputError as error:
                    if file.name == path:
                        raise
                    skipped.setdefault(file.identity, (file.name, error.kind))
            if all(each.identity in skipped for each in listing):
                name, kind = skipped[listing[0].identity]
                raise InputError(f"{path}: holds no text ({name} is {kind}); give text files")
        return _once(found, dict(skipped.values()))


def _once(
    labelled: list[tuple[str, TextFile]], skipped: dict[str, str]
) -> Found[tuple[str, TextFile]]:
    """Keep each file once for each of its labels, and warn of all that is left out."""
    firsts: dict[Hashable, tuple[str, TextFile]] = {}
    repeats = []
    for label, file in labelled:
        if firsts.setdefault((label, file.identity), (label, file))[1] is not file:
            repeats.append(file.name)
    for name, kind in skipped.items():
        warnings.warn(f"{name}: skipped, since it is {kind}", SkippedWarning, stacklevel=2)
    if repeats:
        others = f", as are {len(repeats) - 1:,} more" if repeats[1:] else ""
        note = f"{repeats[0]}: is given again but read only once{others}"
        warnings.warn(note, InputWarning, stacklevel=2)
    return Found(firsts.values(), skipped)


def standard_input_lines(corpus: Corpus, settings: TextSettings | None = None) -> Iterator[str]:
    """Yield each line of standard input as soon as it ends, for a dialogue with another program.

    With `settings`, the input may be an export or a table, whose rows then come in batches.
    """
    name, stream = "standard input", iter(standard_input().read1, b"")
    blocks = decode(name, stream, corpus.encoding, corpus.errors)
    if settings and (corpus.column or corpus.format not in (None, "text")):
        blocks = corpus.files(settings)[0].read()
    elif settings and not corpus.format:
        file = Opened(name, blocks, coverage=Coverage(files=1))
        format = readers.evident_format(file)
        blocks = readers.READERS[format](file)
        Ledger.current.get(Ledger())[name] = format, file.coverage
    yield from (line.removesuffix("\n") for line in split_lines(blocks))

"""Find the files that `check` and `correct` are given, and proofread each as one document."""

import re
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from ngram.cli.rereading import Rereader
from ngram.errors import InputError, InputWarning
from ngram.inputs.listing import expand, path_names
from ngram.inputs.stored import StoredFile
from ngram.inputs.verbatim import VerbatimFile
from ngram.keyboard.proofreading.findings import Correction, Finding
from ngram.keyboard.proofreading.proofreader import Proofreader
from ngram.prose import Section, format_of, sections
from ngram.prose.formats import is_source_code

_LINE_END = re.compile(r"\r\n?|\n")

Mark = TypeVar("Mark", bound=Finding | Correction)
Proof = Iterator[tuple[str, list[Mark]]]
"""A file's text in sections, each with its marks, whose places count from its start."""


class Located(NamedTuple):
    """The place of a finding in its file. `line` and `column` count from 1, the others from 0."""

    file: str
    line: int
    column: int
    start: int
    end: int
    typed: str


class Draft:
    """A file to proofread. `format` names its markup, which is otherwise detected."""

    def __init__(self, stored: StoredFile, encoding: str, errors: str, format: str | None) -> None:
        self._bytes, self._format = Rereader(stored), format
        self.file = VerbatimFile(stored.name, self._bytes.blocks, encoding, errors)

    def proof(self, reader: Proofreader, k: int, paragraphs: bool) -> Proof[Finding]:
        """Count the file's words and then check it. A stream's are counted as they arrive."""
        reader.start_document()
        if is_whole := self._bytes.prepare():
            for section in _sections(self.file, self._format, paragraphs):
                reader.document.read(section.text)
        for section in _sections(self.file, self._format, paragraphs):
            if not is_whole:
                reader.document.read(section.text)
            yield section.source, reader.section_findings(section, k)


def _sections(file: VerbatimFile, format: str | None, paragraphs: bool) -> Iterator[Section]:
    """Read a file's prose. Refuse at once a file of a kind that holds none."""
    # A named format overrules the guess that this is a table, but decodes no mail.
    blocks = file.text(only_prose=format in (None, "mail"))
    start = next(blocks, "")
    if format is None and is_source_code(file.name, start):
        raise InputError(
            f"{file.name}: is source code, whose names could be taken for misspellings; "
            "give --format text to read it all the same"
        )
    return sections(chain([start], blocks), format or format_of(file.name, start), paragraphs)


def prose_files(
    paths: Iterable[str], include: Sequence[str], encoding: str, *, folders: bool
) -> list[StoredFile]:
    """List the files. A folder or zip stands for those of its members that hold prose.

    With `folders`, each result will name its file, so a folder may hold many files, and each is
    listed once.
    """
    found = []
    for path in path_names(paths):
        listing = expand(path, include)
        if len(listing) > 1 and not folders:
            raise InputError(
                f"{path}: holds {len(listing):,} files, whose texts would run together; "
                "give one at a time, or list their corrections with --diff or --json"
            )
        if len(listing) > 1:
            listing = [each for each in listing if _is_prose(each, encoding)]
        if not listing:
            raise InputError(f"{path}: holds no prose; give text files")
        found += listing
    if not folders:
        return found
    firsts: dict[Hashable, StoredFile] = {}
    for each in found:
        firsts.setdefault(each.identity, each)
    return list(firsts.values())


def _is_prose(stored: StoredFile, encoding: str) -> bool:
    # A text with invalid bytes passes here, so that reading it fails and no check is skipped.
    try:
        file = VerbatimFile(stored.name, stored.arriving, encoding, "replace")
        _sections(file, None, False)
    except InputError as error:
        warnings.warn(f"skipped {error}", InputWarning, stacklevel=1)
        return False
    return True


def located(name: str, proof: Proof[Mark]) -> Iterator[list[tuple[Located, Mark]]]:
    """Yield the marks of each section with their places in the whole file."""
    offset, line, line_start, after_cr = 0, 1, 0, False
    for text, marks in proof:
        # Neither a byte order mark nor the second half of a CRLF takes a column.
        counted = int(text.startswith("\n") and after_cr if offset else text.startswith("\ufeff"))
        line_start += counted
        places = []
        for start, end in [*((each.start, each.end) for each in marks), (len(text), len(text))]:
            for line_end in _LINE_END.finditer(text, counted, start):
                line, line_start = line + 1, offset + line_end.end()
            column, counted = offset + start - line_start + 1, start
            places.append(
                Located(name, line, column, offset + start, offset + end, text[start:end])
            )
        yield list(zip(places, marks, strict=False))
        offset, after_cr = offset + len(text), text.endswith("\r")

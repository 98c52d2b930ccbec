"""Find the text files behind the paths that a user gives, and stream them."""

import io
import os
import re
import stat
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain
from typing import IO, TYPE_CHECKING, TypeAlias, cast

from ngram.errors import InputError, OptionError
from ngram.text import formats, tables
from ngram.text.columns import Columns, TableError, column_names
from ngram.text.decoding import BLOCK_BYTES, decode, read_lines

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

__all__ = ["Columns", "Paths", "TextFile", "find_files", "read_lines", "standard_input_lines"]

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_STANDARD_INPUT = "-"
_PROBE_BYTES = 4096
_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini"}
_SUFFIXES = re.compile(
    r"(?i)(?<=.)(\.(txt|text|md|csv|tsv|tab|jsonl|ndjson))?(\.(gz|bz2|xz|zst))?$"
)
_LOCALE = re.compile(r"[a-z]{2}_[A-Z]{2}")
_OFFICE_MEMBERS = {"[Content_Types].xml", "META-INF/manifest.xml", "META-INF/container.xml"}


@dataclass(frozen=True, eq=False)
class _Member:
    """A file in a zip. Members found together share `listing`, and through it one open zip."""

    entry: "ZipInfo"
    listing: object


@dataclass(frozen=True)
class TextFile:
    """One file of text: on disk, in a zip, or arriving through a pipe."""

    name: str
    size: int | None
    """Bytes before any gz, bz2 or xz is unpacked; None for a pipe."""
    _path: str
    _member: _Member | None = None
    _columns: tuple[str, ...] = ()

    @property
    def is_table(self) -> bool:
        """Whether each line that `read` gives is a row."""
        return bool(self._columns) or tables.has_table_suffix(self.name)

    @property
    def stem(self) -> str:
        """The name without its folder, and without text and compression suffixes."""
        if self._path == _STANDARD_INPUT:
            return "stdin"
        return _SUFFIXES.sub("", os.path.basename(self.name), count=1)

    def read(
        self,
        encoding: str = "utf-8",
        errors: str = "strict",
        advance: Callable[[int], None] | None = None,
        stray_cr: bool = False,
    ) -> Iterator[bytes]:
        """Stream the text as blocks of valid UTF-8, with LF line ends and no byte order mark.

        `advance` is given the stored bytes consumed since its last call. They add up to `size`.
        With `stray_cr`, a CR ends no line in a file that has LFs.

        A table gives one line for each data row, empty if its chosen cells are. CRs follow each
        cell, so that it ends a sentence even where only a blank line would.
        """
        consumed: list[int] = []
        with closing(self._stored(BLOCK_BYTES, consumed)) as stored:
            content = formats.unpack(self.name, stored, BLOCK_BYTES)
            decoded = decode(self.name, content, encoding, errors, stray_cr and not self.is_table)
            if self.is_table:
                text = tables.table_text(self.name, decoded, self._columns)
            else:
                text = tables.prose(self.name, decoded)
            for block in text:
                _report(consumed, advance)
                yield block
        _report(consumed, advance)

    def _check(self) -> None:
        """Fail now on what the first bytes show. A pipe can be read only once, so it waits."""
        if self.size is None:
            return
        with closing(self._stored(_PROBE_BYTES, [])) as stored:
            content = formats.unpack(self.name, stored, _PROBE_BYTES)
            content = chain([next(content)], content)
            if self.is_table and all(map(str.isascii, self._columns)):
                try:
                    text = decode(self.name, content, "utf-8", "strict")
                    tables.table_text(self.name, text, self._columns)
                except TableError:
                    raise
                except InputError:
                    pass  # only `read` is told the encoding, so the header waits for it

    def _stored(self, size: int, consumed: list[int]) -> Generator[bytes, None, None]:
        try:
            with self._open() as stream:
                while block := stream.read(size):
                    consumed.append(len(block))
                    yield block
        except (InputError, MemoryError):
            raise
        except Exception as error:  # zipfile lets each decompressor's own error through
            if self._member:
                raise formats.damaged(self.name, "zip", error) from None
            if isinstance(error, OSError):
                raise _unreadable(self.name, error) from None
            raise

    def _open(self) -> AbstractContextManager[IO[bytes]]:
        if self._member:
            try:
                return _open_zip(self._path, self._member.listing).open(self._member.entry)
            except RuntimeError:  # NotImplementedError is one too
                raise InputError(
                    f"{self.name}: the zip needs a password or an unsupported compression method; "
                    "unpack it and give the folder"
                ) from None
        if self._path != _STANDARD_INPUT:
            return open(self._path, "rb")
        return nullcontext(_standard_input())


def find_files(paths: Paths, include: Sequence[str] = (), column: Columns = ()) -> list[TextFile]:
    """List the files behind `paths` in a fixed order, checking all that is quick to check.

    A folder or zip stands for its members, or for those that match a glob in `include`.
    With `column`, every file is a table, and its text is in those columns.
    """
    names = _path_names(paths)
    globs = [include] if isinstance(include, str) else list(include)
    columns = column_names(column)
    files = [replace(file, _columns=columns) for name in names for file in _expand(name, globs)]
    for file in files:
        file._check()
    return files


def standard_input_lines(
    encoding: str = "utf-8", errors: str = "strict", column: Columns | None = None
) -> Iterator[str]:
    """Each line of standard input as soon as it ends, for a dialogue with another program.

    A command that has --column passes it, even if empty. A table then gives its rows, in batches.
    """
    blocks = decode("standard input", iter(_standard_input().read1, b""), encoding, errors)
    if column:
        blocks = find_files(_STANDARD_INPUT, column=column)[0].read(encoding, errors)
    elif column is not None:
        blocks = tables.prose("standard input", blocks)
    unfinished = bytearray()
    for block in blocks:
        *lines, rest = block.split(b"\n")
        for line in lines:
            yield (unfinished + line).decode()
            unfinished.clear()
        unfinished += rest
    if unfinished:
        yield unfinished.decode()


def _standard_input() -> io.BufferedReader:
    if sys.stdin is None:
        raise InputError("standard input: is closed; pipe text in or name a file")
    return cast(io.BufferedReader, sys.stdin.buffer)


def _path_names(paths: Paths) -> list[str]:
    given: Iterable[object] = [paths]
    if isinstance(paths, Iterable) and not isinstance(paths, str | bytes):
        given = paths
    names = []
    for path in given:
        if not isinstance(path, str | os.PathLike):
            raise InputError(
                f"a path must be str or PathLike, not {type(path).__name__}; "
                "ngram.build_from_lines takes text itself"
            )
        name = os.fsdecode(path)
        if not name or "\0" in name or ("\n" in name and not os.path.exists(name)):
            raise InputError(f"{name[:60]!r} is not a file name; give the path of a text file")
        names.append(name)
    if not names:
        raise InputError("no files were given; name at least one text file")
    if names.count(_STANDARD_INPUT) > 1:
        raise OptionError("standard input can be read only once; give - one time")
    return names


def _expand(path: str, globs: list[str]) -> list[TextFile]:
    if path == _STANDARD_INPUT:
        return [TextFile("standard input", None, path)]
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            members = dict(_folder_members(path, "", globs, frozenset()))
        elif not stat.S_ISREG(status.st_mode):
            return [TextFile(path, None, path)]
        elif _is_zip(path):
            members = dict(_zip_members(path, ""))
        else:
            return [TextFile(path, status.st_size, path)]
    except OSError as error:
        raise _unreadable(error.filename or path, error) from None
    return _choose(path, members, globs)


def _choose(path: str, members: dict[str, TextFile], globs: list[str]) -> list[TextFile]:
    names = sorted(name for name, file in members.items() if file.size)
    if not names:
        raise InputError(f"{path}: holds no files, or only hidden and empty ones; give text files")
    if not globs:
        _refuse_mixed_languages(path, names)
        return [members[name] for name in names]
    chosen = [members[name] for name in names if _matches(name, globs)]
    if not chosen:
        raise InputError(
            f"{path}: nothing in it matches --include {' or '.join(map(repr, globs))}; "
            f"its files have names like {names[0]}"
        )
    return chosen


def _matches(name: str, globs: list[str]) -> bool:
    """Whether a glob matches the path, its file name, or any run of its folders."""
    parts = name.split("/")
    return any(
        fnmatchcase("/".join(parts[start:stop]), glob.removeprefix("./").rstrip("/"))
        for glob in globs
        for start in range(len(parts))
        for stop in range(start + 1, len(parts) + 1)
    )


def _refuse_mixed_languages(path: str, names: list[str]) -> None:
    folders = sorted({os.path.dirname(name) for name in names})
    locales = {
        folder: match[0]
        for folder in folders
        if (match := _LOCALE.fullmatch(os.path.basename(folder)))
    }
    if len({locale[:2] for locale in locales.values()}) > 1:
        example = min(locales, key=lambda folder: not locales[folder].startswith("en"))
        raise InputError(
            f"{path}: holds several languages ({', '.join(locales)}); "
            f"pick one, as in --include '{example}/*'"
        )


def _folder_members(
    folder: str, prefix: str, globs: list[str], parents: frozenset[str]
) -> Iterator[tuple[str, TextFile]]:
    real = os.path.realpath(folder)
    if real in parents:  # a link back to a folder above
        return
    with os.scandir(folder) as listing:
        entries = [entry for entry in listing if not _is_hidden(entry.name)]
    for entry in entries:
        name = prefix + entry.name
        if entry.is_dir():
            yield from _folder_members(entry.path, name + "/", globs, parents | {real})
        elif entry.is_file() and name.lower().endswith(".zip") and _is_zip(entry.path):
            yield from _zip_members(entry.path, name + "/")
        elif entry.is_file():
            yield name, TextFile(entry.path, entry.stat().st_size, entry.path)
        elif not globs or _matches(name, globs):
            entry.stat()  # a broken link raises; sockets and devices are passed over


def _zip_members(path: str, prefix: str) -> Iterator[tuple[str, TextFile]]:
    listing = object()
    entries = _open_zip(path, listing).infolist()
    formats.refuse_spreadsheet(path)
    if any(entry.filename in _OFFICE_MEMBERS for entry in entries):
        raise InputError(
            f"{path}: is an office document or e-book, not text; save it as plain text first"
        )
    for entry in entries:
        parts = [part for part in re.split(r"[/\\]", entry.filename) if part not in (".", "..")]
        name = "/".join(parts)
        if not name.endswith("/") and not any(map(_is_hidden, parts)):
            member = _Member(entry, listing)
            yield prefix + name, TextFile(f"{path}/{name}", entry.file_size, path, member)


@lru_cache(maxsize=1)
def _open_zip(path: str, listing: object) -> "ZipFile":
    """Cached, because parsing the directory anew for each member would take quadratic time."""
    import zipfile

    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise formats.damaged(path, "zip", error) from None


def _is_zip(path: str) -> bool:
    with open(path, "rb") as stream:
        return formats.ZIP.match(stream.read(4)) is not None


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FILES


def _report(consumed: list[int], advance: Callable[[int], None] | None) -> None:
    if advance and consumed:
        advance(sum(consumed))
    consumed.clear()


def _unreadable(name: str, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{name}: no such file or folder; check the path")
    return InputError(
        f"{name}: cannot be read ({error.strerror or error}); check the path and its permissions"
    )

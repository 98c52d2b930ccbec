"""List the files that a path stands for: itself, or the members of a folder or archive."""

import heapq
import os
import re
import stat
from collections.abc import Hashable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple, TypeAlias

from ngram.errors import InputError, OptionError
from ngram.inputs.archives import members_of
from ngram.inputs.columns import one_or_many
from ngram.inputs.stored import (
    STANDARD_INPUT,
    Spool,
    StoredFile,
    from_standard_input,
    identity_of,
    on_disk,
    unreadable,
)
from ngram.system.permissions import PUBLIC, limit_of
from ngram.system.portable import expand_wildcards

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini"}
_ARCHIVE_SUFFIX = re.compile(r"(?i)\.(zip|tar(\.\w+)?|t(gz|bz2?|xz|zst))$")
_LOCALE = re.compile(r"[a-z]{2}_[A-Z]{2}")


class _Entry(NamedTuple):
    name: str
    """The path within the folder or archive."""
    file: StoredFile
    links: int = 0
    """How many symbolic links that path goes through."""


def path_names(paths: Paths) -> list[str]:
    names = []
    for path in one_or_many(paths):
        if not isinstance(path, str | os.PathLike):
            raise InputError(
                f"a path must be str or PathLike, not {type(path).__name__}; "
                "ngram.build_from_lines takes text itself"
            )
        name = os.fsdecode(path)
        if not name or "\0" in name or ("\n" in name and not os.path.exists(name)):
            raise InputError(f"{name[:60]!r} is not a file name; give the path of a text file")
        names += [name] if name == STANDARD_INPUT else expand_wildcards(name)
    if not names:
        raise InputError("no files were given; name at least one text file")
    if names.count(STANDARD_INPUT) > 1:
        raise OptionError("standard input can be read only once; give - one time")
    return names


def expand(path: str, include: Sequence[str], spool: Spool | None = None) -> list[StoredFile]:
    """List a file, or the members of a folder or archive, keeping those that match `include`."""
    if path == STANDARD_INPUT:
        return [from_standard_input()]
    globs = list(one_or_many(include))
    spool = spool or Spool()
    try:
        status = os.stat(path)
        file = on_disk(path, status)
        entries: list[_Entry] | None
        if stat.S_ISDIR(status.st_mode):
            entries = list(_folder_entries(path, globs, spool))
        elif (entries := _archive_entries(_Entry("", file), globs, spool)) is None:
            return [file]
    except OSError as error:
        raise unreadable(error.filename or path, error) from None
    return _choose(path, entries, globs)


def _choose(path: str, entries: list[_Entry], globs: list[str]) -> list[StoredFile]:
    """Choose each file once, under the matching name that goes through the fewest links."""
    entries = [entry for entry in entries if entry.file.size]
    if not entries:
        raise InputError(f"{path}: holds no files, or only hidden and empty ones; give text files")
    entries.sort(key=lambda entry: (entry.links, entry.name))
    chosen: dict[Hashable, _Entry] = {}
    for entry in entries:
        if not globs or _matches(entry.name, globs):
            chosen.setdefault(entry.file.identity, entry)
    if not chosen:
        raise InputError(
            f"{path}: nothing in it matches --include {' or '.join(map(repr, globs))}; "
            f"its files have names like {entries[0].name}"
        )
    if not globs:
        _refuse_mixed_languages(path, [entry.name for entry in entries])
    return [entry.file for entry in sorted(chosen.values(), key=lambda entry: entry.name)]


def _matches(name: str, globs: list[str]) -> bool:
    """Tell whether a glob matches the path, its file name, or any run of its folders."""
    return any(fnmatchcase(f"/{name}/", f"*/{_bare(glob)}/*") for glob in globs)


def _bare(glob: str) -> str:
    return glob.replace(os.sep, "/").removeprefix("./").rstrip("/")


def _progress(prefix: str, globs: list[str]) -> Hashable:
    """Return how far each glob has matched. Folders equal in this match the same names."""
    return _matches(prefix.rstrip("/"), globs) or tuple(
        fnmatchcase(f"/{prefix}", f"*/{glob[:stop]}")
        for glob in map(_bare, globs)
        for stop in range(1, len(glob) + 1)
    )


def _refuse_mixed_languages(path: str, names: list[str]) -> None:
    folders = sorted({os.path.dirname(name) for name in names})
    locales = [folder for folder in folders if _LOCALE.fullmatch(os.path.basename(folder))]
    if len({locale[-5:-3] for locale in locales}) > 1:
        example = min(locales, key=lambda folder: folder[-5:-3] != "en")
        raise InputError(
            f"{path}: holds several languages ({', '.join(locales)}); "
            f"pick one, as in --include '{example}/*'"
        )


def _folder_entries(top: str, globs: list[str], spool: Spool) -> Iterator[_Entry]:
    """Walk a folder. One that links reach again is listed again only if the globs can tell."""
    waiting: list[tuple[int, str, str, frozenset[Hashable], int]]
    waiting = [(0, "", top, frozenset(), PUBLIC)]
    listed = set()
    while waiting:
        above, prefix, folder, parents, limit = heapq.heappop(waiting)
        status = os.stat(folder)
        identity, limit = identity_of(folder, status), limit & limit_of(status)
        visit = identity, _progress(prefix, globs)
        if identity in parents or visit in listed:
            continue
        listed.add(visit)
        parents |= {identity}
        with os.scandir(folder) as listing:
            items = [item for item in listing if not _is_hidden(item.name)]
        for item in items:
            name, links = prefix + item.name, above + item.is_symlink()
            if item.is_dir():
                heapq.heappush(waiting, (links, name + "/", item.path, parents, limit))
            elif item.is_file():
                # On Windows, item.stat() does not tell which file it is.
                file = on_disk(item.path, os.stat(item.path), limit)
                entry, members = _Entry(name, file, links), None
                if _ARCHIVE_SUFFIX.search(name):
                    members = _archive_entries(entry, globs, spool)
                yield from [entry] if members is None else members
            elif not globs or _matches(name, globs):
                item.stat()  # a broken link raises; sockets and devices are passed over


def _archive_entries(archive: _Entry, globs: list[str], spool: Spool) -> list[_Entry] | None:
    """List the members of a zip or tar. Any other file gives None."""
    file, prefix = archive.file, archive.name and archive.name + "/"

    def is_shown(name: str) -> bool:
        return not any(map(_is_hidden, name.split("/")))

    def is_wanted(name: str) -> bool:
        return is_shown(name) and (not globs or _matches(prefix + name, globs))

    if not (file.size and (members := members_of(file, is_wanted, spool))):
        return None
    return [_Entry(prefix + name, each, archive.links) for name, each in members if is_shown(name)]


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FILES

"""Read documents from files, and write a file for each topic."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from ngram.errors import OutputError
from ngram.inputs.files import TextFile
from ngram.store.atomic import check_unprotected, replacing
from ngram.text.paragraphs import passages

_INNER_BREAK = re.compile(r"[\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_FINISHED = re.compile(r"""[.!?…。！？]["'’”)]*$""")


def read_documents(files: Iterable[TextFile], paragraphs: bool) -> list[str]:
    """Read each line or row as a document, even if blank, or else each paragraph."""
    documents: list[str] = []
    for file in files:
        text = b"".join(file.read(stray_cr=not paragraphs))
        if paragraphs and not file.is_table:
            joined = (
                " ".join(map(str.strip, each.decode().split("\n"))) for each in passages(text)
            )
            documents += filter(None, map(str.strip, joined))
        elif text:
            documents += text.decode().removesuffix("\n").split("\n")
    return documents


def check_folder(folder: str) -> None:
    """Refuse a folder with other files, which would be lost or be taken for topics."""
    try:
        if os.path.lexists(folder):
            if any(not name.startswith(".") for name in os.listdir(folder)):
                raise OutputError(f"{folder}: is not empty; name a new folder or remove it")
            check_unprotected(folder)
        elif not folder or not Path(folder).absolute().parent.is_dir():
            raise OutputError(
                f"{folder or repr(folder)}: its folder does not exist; "
                "create it or choose another path"
            )
    except OSError as error:
        raise _unwritable(folder, error) from None


def write_topics(
    folder: str, documents: Sequence[str], assignments: Sequence[int], limit: int
) -> list[Path]:
    """Write all the files or none. A topic without documents gets no file."""
    members = defaultdict(list)
    for document, topic in zip(documents, assignments, strict=True):
        if topic >= 0:
            members[topic].append(document)
    digits = len(str(max(members)))
    written: list[Path] = []
    try:
        Path(folder).mkdir(limit, exist_ok=True)
        for topic in sorted(members):
            path = Path(folder, f"topic-{topic:0{digits}}.txt")
            with replacing(path, limit) as stream:
                stream.writelines(f"{_one_line(each)}\n".encode() for each in members[topic])
            written.append(path)
    except BaseException as error:
        for path in written:
            with suppress(OSError):
                path.unlink()
        if isinstance(error, OSError):
            raise _unwritable(folder, error) from None
        raise
    return written


def _one_line(document: str) -> str:
    """Put a document on one line, with a full stop for each break between cells."""
    if not _INNER_BREAK.search(document):
        return document
    *parts, last = filter(None, map(str.strip, document.split("\r")))
    ended = [part if _FINISHED.search(part) else part + "." for part in parts]
    return _INNER_BREAK.sub(" ", " ".join([*ended, last]))


def _unwritable(folder: str, error: OSError) -> OutputError:
    return OutputError(
        f"{folder}: cannot be written to ({error.strerror or error}); choose another folder"
    )

"""Tell a file's format from its first bytes: unpack what is compressed, refuse what is not text."""

import codecs
import re
from collections.abc import Iterator
from typing import Literal, TypeAlias

from ngram.errors import InputError
from ngram.inputs.compression import compression_of, decompress
from ngram.inputs.decoding import peek
from ngram.inputs.room import Room

Content: TypeAlias = Literal["prose", "tokens", "arpa", "counts"]
"""What a file is read for. ARPA and counts are only decoded, while prose may be an export."""

ZIP = re.compile(rb"PK(\x03\x04|\x05\x06)")
TAR = re.compile(rb"(?s).{257}ustar(\x0000|  \x00)|.{99}\x00.{48}[0-7 ]{6}\x00 ")  # POSIX, GNU, V7
PARQUET = re.compile(rb"PAR1\x15")
KENLM = re.compile(rb"mmap lm http://kheafield\.com/code")
HEAD_BYTES = 4096
TABLES = ("csv", "tsv", "json", "jsonl", "parquet")
OFFICE_REMEDY = "save it as plain text first or, for a spreadsheet, save it as CSV UTF-8"
ARPA_FILE = "an ARPA file"
ARPA_COMMENT = b"# ngram-predict"
"""The start of each comment in which our ARPA files record their text rules."""
PLOT_MARK = "ngram-predict plot"
"""The creator that our plots name in their metadata."""

_ARPA_HEADER = rb"[ \t]*\\data\\\s+ngram\s+1\s*="
_OUTPUTS = (  # a pattern for the name, one for the first bytes, and the kind
    ("", rb'(?s).{8}\{"__metadata__":\{"ngram-predict"', "a model file"),
    ("", rb"(?:\xef\xbb\xbf)?(?:[ \t\r]*\n|#.*\n|[iq]ARPA\r?\n)*+" + _ARPA_HEADER, ARPA_FILE),
    ("", rb"(?:\xef\xbb\xbf)?\s*" + ARPA_COMMENT + rb' \{"text":', ARPA_FILE),
    # Any text may come before the header. The name is needed, as an article may quote a header too.
    (r"(?i)\.(arpa|lm)(\.\w+)?$", rb"(?s).*\n" + _ARPA_HEADER, ARPA_FILE),
    ("", rb'(?is)\s*<!doctype.{,256}<meta name="generator" content="ngram report">', "a report"),
    ("", rb"(?s)(\x89PNG|<\?xml).{,1000}" + PLOT_MARK.encode(), "a plot"),
    ("", rb"(?s)SQLite format 3\x00.{52}NgPe", "a personal file"),
    # SQLite leaves zeros in place of the mark until the journal is on the disk.
    ("-journal$", rb"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7|\x00{8}", "a database's journal"),
)
_SAVE_AS_TEXT = "save it as plain text first"
_SUFFIX = re.compile(r"(?i)\.(\w+?)(?:\.(?:gz|bz2|xz|zst))?$")
_UNPACK = "unpack it and give the folder"
_ON_ITS_OWN = "give it as a file of its own"
_DECOMPRESS = "decompress it first, or pipe its text in"
_NOT_TEXT = (
    (rb'(?s).{4}\x00{4}\{"', "a model file", "give the text files instead"),
    (KENLM.pattern, "a KenLM binary file", "as a model, give it as a plain file"),
    (rb"%PDF-\d", "a PDF document", _SAVE_AS_TEXT),
    (rb"\{\\rtf1", "an RTF document", _SAVE_AS_TEXT),
    (rb"\xd0\xcf\x11\xe0", "an office document", OFFICE_REMEDY),
    (PARQUET.pattern, "a Parquet table", "save it as CSV or JSON Lines for this command"),
    (rb"SQLite format 3\x00", "an SQLite database", "save a table as CSV, and give --column"),
    (rb"\x89PNG|\xff\xd8\xff", "an image", "give the text files instead"),
    (rb"7z\xbc\xaf|Rar!\x1a\x07", "a 7z or RAR archive", _UNPACK),
    (rb"(?s)PK.{28}(\[Content_|_rels|docProps|xl/|mimetype)", "an office document", OFFICE_REMEDY),
    (ZIP.pattern, "a zip inside a pipe or another archive", _ON_ITS_OWN),
    (TAR.pattern, "a tar archive inside a pipe or another archive, or misnamed", _ON_ITS_OWN),
    (rb"\x04\x22\x4d\x18|\x02\x21\x4c\x18", "lz4 data", _DECOMPRESS),
    (rb"\x1f\x9d", "compress (.Z) data", _DECOMPRESS),
    (rb"(?s)\x5d\x00\x00..(\xff{8}|.{5}\x00{3})\x00", "lzma data", _DECOMPRESS),
    (rb"LZIP[\x00\x01]", "lzip data", _DECOMPRESS),
    (rb"\x89LZO\x00", "lzop data", _DECOMPRESS),
    (rb"\xff\x06\x00\x00sNaPpY", "Snappy data", _DECOMPRESS),
    (rb"\x78[\x01\x9c]", "zlib data", _DECOMPRESS),
)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


class NotInputError(InputError):
    """A file of a kind that ngram writes, which a folder may well hold beside its text."""

    def __init__(self, name: str, kind: str) -> None:
        super().__init__(name, kind)
        self.name, self.kind = name, kind

    def __str__(self) -> str:
        remedy = "give the text files instead"
        if self.kind == ARPA_FILE:
            remedy += ", or make a model of it with ngram import"
        return f"{self.name}: is {self.kind}, not text to read; {remedy}"


def suffix(name: str) -> str:
    """Return a name's last suffix before any for compression, in lower case and without its dot."""
    return match[1].lower() if (match := _SUFFIX.search(name)) else ""


def has_table_suffix(name: str) -> bool:
    return suffix(name) in (*TABLES, "tab", "ndjson")


def unpack(
    name: str, stored: Iterator[bytes], size: int, room: Room, content: Content | None = None
) -> Iterator[bytes]:
    """Yield the uncompressed content of a text file in blocks of `size` bytes, or refuse the file.

    ARPA is let through only as the `content` "arpa", and Parquet only as prose or tokens.
    """
    packed, stored = peek(stored)
    first, blocks = peek(decompress(name, stored, size, room))
    if not first:
        raise InputError(f"{name}: is empty; give a file that holds text")
    head = first[:HEAD_BYTES]
    for names, signature, kind in _OUTPUTS:
        if re.match(signature, head) and re.search(names, name):
            if not (content == "arpa" and kind == ARPA_FILE):
                raise NotInputError(name, kind)
            break
    if not (content in ("prose", "tokens") and PARQUET.match(head)):
        _refuse_other_formats(name, head, bool(compression_of(packed)))
    yield from blocks


def _refuse_other_formats(name: str, head: bytes, was_compressed: bool) -> None:
    if compression_of(head):
        raise InputError(f"{name}: is compressed twice; {_DECOMPRESS}")
    for signature, kind, remedy in _NOT_TEXT:
        if re.match(signature, head):
            raise InputError(f"{name}: is {kind}, not text; {remedy}")
    # Brotli has no signature, and text in Breton or from Brazil has the same suffix.
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if name.lower().endswith(".br") and not (was_compressed or is_wide) and _CONTROL.search(head):
        raise InputError(f"{name}: is Brotli data, not text; {_DECOMPRESS}")

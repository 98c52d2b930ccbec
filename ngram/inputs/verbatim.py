"""Read a file's text so that encoding it again gives the same bytes."""

import codecs
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from itertools import chain

from ngram.errors import InputError
from ngram.inputs import formats, mail, readers
from ngram.inputs.decoding import BLOCK_BYTES, check_decoding, decode, peek, tapped
from ngram.inputs.room import Room
from ngram.inputs.rows import START_BYTES, Opened

ReadBytes = Callable[[], Generator[bytes, None, None]]

# Such a document may open with tags or a table, and is still prose.
_MARKUP_SUFFIXES = ("md", "markdown", "mdx", "rmd", "qmd", "rst", "tex")


class VerbatimFile:
    """A file whose text keeps its line ends and byte order mark. A compressed file is unpacked."""

    def __init__(self, name: str, read: ReadBytes, encoding: str, errors: str) -> None:
        self.name, self._read, self._errors = name, read, errors
        self._encoding = check_decoding(encoding, errors)

    def text(self, only_prose: bool = False) -> Iterator[str]:
        """Yield the text in blocks, and set `encode`, which turns its parts back into bytes.

        With `only_prose`, refuse tables and encoded mail, which a correction would damage.
        """
        with closing(self._read()) as stored:
            first, blocks = peek(stored)
            if first:
                first, blocks = peek(formats.unpack(self.name, blocks, BLOCK_BYTES, Room()))
            codec = self._encoding
            if codec in ("utf-16", "utf-32"):
                codec += "-be" if first.startswith("\ufeff".encode(f"{codec}-be")) else "-le"
            wide = codec.startswith(("utf-16", "utf-32"))
            self._codec = codec, "surrogatepass" if wide else "surrogateescape"
            self.encode = codecs.getincrementalencoder(codec)(self._codec[1]).encode
            if first:
                if only_prose:
                    self._refuse_structure(first)
                yield from self._reversible(self._checked(blocks))

    def can_hold(self, text: str) -> bool:
        try:
            text.encode(*self._codec)
        except UnicodeEncodeError:
            return False
        return True

    def _refuse_structure(self, first: bytes) -> None:
        """Refuse a file with keys, headers or encoded bodies, which must not be taken for words."""
        start = first[: START_BYTES + 1].decode(self._codec[0], "replace")
        start = start.removeprefix("\ufeff").replace("\r\n", "\n")
        if mail.is_mail(start):
            _refuse_encoded_mail(self.name, start)
        elif formats.suffix(self.name) not in _MARKUP_SUFFIXES:
            with suppress(InputError):  # which is how a table or XML is refused
                readers.evident_format(Opened(self.name, iter([start.encode()])))
                if not formats.has_table_suffix(self.name):
                    return
            raise InputError(
                f"{self.name}: is a table, JSON or XML, whose keys and headers could be taken "
                "for misspellings; save its prose as plain text first, or give --format text"
            )

    def _checked(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """Yield the same blocks, after each has passed the usual checks of decoding."""
        taken: list[bytes] = []
        blocks = tapped(blocks, taken.append)
        for _ in chain(decode(self.name, blocks, self._encoding, self._errors), [b""]):
            yield from taken
            taken.clear()

    def _reversible(self, blocks: Iterator[bytes]) -> Iterator[str]:
        codec, errors = self._codec
        decoder = codecs.getincrementaldecoder(codec)(errors)
        encoder, unmatched = codecs.getincrementalencoder(codec)(errors), b""
        for block in chain(blocks, [b""]):
            try:
                text = decoder.decode(block, not block)
                unmatched, again = unmatched + block, encoder.encode(text, not block)
                same = unmatched.startswith(again)
            except UnicodeError:
                same = False
            if not same:
                raise InputError(
                    f"{self.name}: has bytes that {codec} would not write back as they are; "
                    "save it as UTF-8 first"
                )
            unmatched = unmatched[len(again) :]
            yield text


def _refuse_encoded_mail(name: str, start: str) -> None:
    """Refuse mail with an encoded body, which would go unread and so seem to have no mistakes."""
    from email.parser import HeaderParser

    header = HeaderParser().parsestr(start.lstrip())
    transfer = str(header.get("Content-Transfer-Encoding", "7bit")).strip().lower()
    is_plain = header.get_content_type() == "text/plain" and transfer in ("7bit", "8bit", "binary")
    if not (is_plain or header.get_unixfrom()):  # an mbox may have plain messages too
        raise InputError(
            f"{name}: is mail whose body is encoded, is HTML or has MIME parts; "
            "save its prose as plain text first"
        )

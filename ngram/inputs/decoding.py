"""Turn bytes or strings into the blocks that the scanner reads: valid UTF-8 with LF line ends."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import TypeVar

import numpy as np

from ngram.errors import InputError, OptionError
from ngram.inputs.coverage import Coverage

Item = TypeVar("Item")

BLOCK_BYTES = 1 << 18
ERROR_POLICIES = ("strict", "replace", "ignore")

_CR, _LF = b"\r\n"
_HEAD_BYTES = 4096
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
# Python's codecs with these names know fewer characters than a browser's.
_WIDER = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext", "utf-16le": "utf-16"}
_LABEL = re.compile(rb"""(?i)<(?:meta|\?xml)\s[^<>]*(?:charset|encoding)\s*=[\s"']*([\w-]+)""")


class _UndecodableError(UnicodeError):
    """The place of the first bad byte. A decoder raises it after yielding all the text before."""


def check_decoding(encoding: str, errors: str) -> str:
    """Refuse an unknown encoding or error policy, and return the encoding's canonical name."""
    if errors not in ERROR_POLICIES:
        raise OptionError(f"--errors must be one of {', '.join(ERROR_POLICIES)}, not {errors!r}")
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)  # unlike lookup, refuses codecs such as base64
        name = codecs.lookup(encoding).name
    except (LookupError, TypeError, ValueError):
        raise OptionError(
            f"--encoding {encoding!r} is not a known encoding; common ones are utf-8, cp1252, "
            "latin-1 and utf-16"
        ) from None
    return "utf-8" if name == "utf-8-sig" else name


def decode(
    name: str,
    blocks: Iterator[bytes],
    encoding: str,
    errors: str,
    stray_cr: bool = False,
    offset: int = 0,
    line: int = 1,
) -> Iterator[bytes]:
    """Decode the file called `name`, given as blocks of its uncompressed bytes.

    The blocks begin at the byte `offset`, which is the start of the line numbered `line`.
    """
    encoding = check_decoding(encoding, errors)
    first, blocks = peek(blocks)
    if not offset:
        refuse_misreading(name, first, encoding)
    decoded = _transcode(blocks, encoding, errors, offset)
    try:
        for block in _tidy(decoded, stray_cr, b"" if offset else codecs.BOM_UTF8):
            line += count_line_ends(block)
            yield block
    except UnicodeError as error:
        place = f", {error}" if isinstance(error, _UndecodableError) else f" ({error})"
        raise InputError(
            f"{name}: line {line}{place} is not valid {encoding}; name the file's encoding with "
            "--encoding (often cp1252 or latin-1), or read on with --errors replace"
        ) from None


def peek(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Return the first block, and all the blocks again."""
    first = next(blocks, b"")
    return first, chain([first] if first else [], blocks)


def tapped(items: Iterable[Item], notice: Callable[[Item], None]) -> Iterator[Item]:
    """Pass the items on, and call `notice` with each as it goes by."""
    for item in items:
        notice(item)
        yield item


def count_line_ends(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == _LF))


def counted_lines(blocks: Iterable[bytes], coverage: Coverage) -> Iterator[bytes]:
    """Pass the blocks on, and count the lines that are not empty as read."""
    at_start = True
    for block in filter(None, blocks):
        ends = np.frombuffer(block, np.uint8) == _LF
        coverage.read += int(np.count_nonzero(ends[:-1] > ends[1:]) + (at_start and not ends[0]))
        at_start = block[-1] == _LF
        yield block


def read_lines(lines: Iterable[str], stray_cr: bool = False) -> Iterator[bytes]:
    """Turn lines, each with or without its line end, into blocks, as if they were a file."""
    check_lines(lines)
    return _tidy(encode_lines(lines), stray_cr)


def check_lines(lines: object) -> None:
    if isinstance(lines, str | bytes) or not isinstance(lines, Iterable):
        raise InputError(
            f"lines must be an iterable of str, not one {type(lines).__name__}; "
            "pass a list such as text.splitlines()"
        )


def encode_lines(lines: Iterable[object]) -> Iterator[bytes]:
    """Join lines into blocks. Each line gets an LF if it has none, and keeps its CRs."""
    batch: list[str] = []
    size = 0
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            raise InputError(
                f"line {number} is {type(line).__name__}, not str; decode it or leave it out"
            )
        batch.append(line if line.endswith("\n") else line + "\n")
        size += len(line) + 1
        if size >= BLOCK_BYTES:
            yield from _as_blocks("".join(batch))
            batch, size = [], 0
    yield from _as_blocks("".join(batch))


def _as_blocks(text: str) -> Iterator[bytes]:
    return (_encode(text[at : at + BLOCK_BYTES]) for at in range(0, len(text), BLOCK_BYTES))


def _encode(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        # A lone surrogate becomes U+FFFD. The encoder's own substitute, "?", would end a sentence.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def _transcode(blocks: Iterable[bytes], encoding: str, errors: str, offset: int) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    only_checks = (encoding, errors) == ("utf-8", "strict")
    for block in chain(blocks, [b""]):
        offset += len(block)
        state = decoder.getstate()
        try:
            text = decoder.decode(block, not block)
        except UnicodeDecodeError as error:
            decoder.setstate(state)
            yield _encode(decoder.decode(block[: error.start - len(error.object)]))
            place = offset - len(error.object) + error.start + 1
            raise _UndecodableError(f"byte {place} (0x{error.object[error.start]:02X})") from None
        if only_checks:  # pass the bytes on, without the start of a character that is held back
            yield (state[0] + block)[: -len(decoder.getstate()[0]) or None]
        else:
            yield _encode(text)


def _tidy(
    blocks: Iterable[bytes], stray_cr: bool, skip: bytes = codecs.BOM_UTF8
) -> Iterator[bytes]:
    """Drop a leading `skip`, and turn CRLF and CR into LF.

    With `stray_cr`, a text that has LFs keeps its CRs, so that its lines stay those of `wc -l`.
    """
    keep_cr = False
    for block in filter(None, blocks):
        text = block.removeprefix(skip)
        keep_cr = keep_cr or (stray_cr and _LF in text)
        skip = b"\n" if block[-1] == _CR and not keep_cr else b""
        if _CR in text and not keep_cr:
            text = _replace_carriage_returns(text)
        if text:
            yield text


def _replace_carriage_returns(text: bytes) -> bytes:
    codes = np.frombuffer(text, np.uint8)
    if text[-1] != _CR and not np.any((codes[:-1] == _CR) & (codes[1:] != _LF)):
        return text.replace(b"\r", b"")  # several times as fast as replacing two bytes
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def refuse_misreading(name: str, first: bytes, encoding: str) -> None:
    """Refuse a file that might decode without an error and yet give nonsense."""
    head = first[:_HEAD_BYTES]
    evident = _evident_encoding(head)
    if evident and not encoding.startswith(evident):
        raise InputError(
            f"{name}: line 1, byte 1: the file looks like {evident}, not {encoding}; "
            f"read it with --encoding {evident}"
        )
    if not evident and not encoding.startswith(("utf-16", "utf-32")) and _looks_binary(head):
        raise InputError(
            f"{name}: holds binary data, not {encoding} text; give a plain text file, "
            "or name its encoding with --encoding"
        )


def _evident_encoding(head: bytes) -> str | None:
    # UTF-32's little-endian byte order mark starts with UTF-16's, so it comes first.
    for encoding in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        if head.startswith("\ufeff".encode(encoding)):
            return encoding[:6]
    if len(head) < 8 or 0 not in head:
        return None
    # Alphabets lie below U+0900, so their wide forms have tiny bytes at fixed places.
    tiny = np.frombuffer(head, np.uint8, len(head) // 4 * 4).reshape(-1, 4) < 9
    return {
        (False, True, False, True): "utf-16-le",
        (True, False, True, False): "utf-16-be",
        (False, True, True, True): "utf-32-le",
        (True, True, True, False): "utf-32-be",
    }.get(tuple(tiny.mean(axis=0) > 0.7))


def _looks_binary(head: bytes) -> bool:
    # A tenth of random bytes are controls. Text may have some too, but then it decodes.
    many_controls = len(_CONTROL.findall(head)) > 8 + len(head) // 25
    return many_controls and head.decode(errors="replace").count("\ufffd") > 1


def declared_encoding(content: bytes, label: str | None = None) -> str | None:
    """Return Python's name for the charset in `label` or else in a page's markup, if it is known.

    Text that was saved anew as UTF-8 often keeps its old label, so valid UTF-8 overrules that.
    """
    from webencodings import lookup

    with suppress(UnicodeError):
        if not codecs.getincrementaldecoder("utf-8")().decode(content).isascii():
            return "utf-8"
    if not label:
        label = match[1].decode() if (match := _LABEL.search(content, 0, 4096)) else ""
    found = lookup(label) if label.isascii() else None
    if found and found.name not in ("replacement", "x-user-defined"):
        label = _WIDER.get(found.name, found.codec_info.name)
    with suppress(OptionError):
        return check_decoding(label, "strict")
    return None

"""Read what the senders of mail wrote, from an mbox, single messages or a saved page."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, cast

from ngram.errors import InputError, InputWarning
from ngram.inputs.charsets import declared_encoding
from ngram.inputs.compression import as_file
from ngram.inputs.pages import page_passages
from ngram.inputs.rows import Opened
from ngram.inputs.wraps import unwrapped
from ngram.text.replies import ENVELOPE, FORWARDED, SIGNATURE_OR_ORIGINAL, own_lines
from ngram.text.wraps import rejoined

if TYPE_CHECKING:
    from email.message import Message

_HEADER_LINE = re.compile(r"[A-Za-z][\w.-]*+:|[ \t]+\S")
_OPENING = re.compile(rf"{ENVELOPE}|[\w.-]++:")
_FIRST_FIELD = re.compile(rf"{ENVELOPE}|(?i:from|to|cc|date|subject|received|\w++-[\w-]++):")
# A file without a last line end runs into the first field of the next.
_JOINT = re.compile(
    r"(?:(?<=[^\s>*\x22(-])|(?<=--|l>))(?=(?:From|Return-Path|Delivered-To|Received): )"
)
_HEADER = re.compile(
    rf"(?m)\s*+(?:\d+ *\n)?({ENVELOPE}\n)?((?:[A-Za-z][\w.-]*:.*\n(?:[ \t]+\S.*\n)*+)++)"
)
_TRANSPORT = "received|message-id|mime-version|content-type|return-path|x-mozilla-status"
_KNOWN_FIELD = re.compile(rf"(?im)^(from|to|cc|date|subject|newsgroups|{_TRANSPORT}):")
_AS_SENT = re.compile(rf"(?im)^(?:{_TRANSPORT}):|^Date:.*:\d\d (?:[+-]\d{{4}}|GMT)")
_AS_SHOWN = re.compile(r"(?im)^(?:Date|Sent):|\A(?!(?:.*\n)*From:.*@)")  # as above a quoted message
_QUOTING = re.compile(f"(?i){FORWARDED}|(?!-- +$)(?:{SIGNATURE_OR_ORIGINAL})")
_PADDED_SOFT_BREAK = re.compile(r"=[ \t]+(?=\n)")
_APPLE_TRAILER = re.compile(r"<\?xml[^<>]*>\s*<!DOCTYPE plist")


def is_mail(start: str) -> bool:
    """Tell whether a text opens with the header of a message. A memo has no address."""
    match = _HEADER.match(start)
    known = {name.lower() for name in _KNOWN_FIELD.findall(match[2])} if match else set()
    if not (match and known):
        return False
    return bool(match[1] or (len(known) > 1 and ("@" in match[2] or _AS_SENT.search(match[2]))))


def mail_passages(file: Opened) -> Iterator[str]:
    """Yield each paragraph of the messages' bodies. The file's blocks may be in mixed charsets."""
    from email import message_from_bytes

    name, coverage, fault = file.name, file.coverage, ""
    coverage.unit = "messages"
    for number, stored in enumerate(_stored_messages(file.blocks), 1):
        passages: list[str] = []
        try:
            message = message_from_bytes(_PADDED_SOFT_BREAK.sub("=", stored).encode("latin-1"))
            for part in _bodies(message):
                passages += _own_passages(message, part, _decoded(part, file.errors))
        except RecursionError:
            fault = fault or f"{name}: message {number} is nested too deeply"
        except UnicodeError:
            fault = fault or (
                f"{name}: message {number} is not valid utf-8, and names no other known charset; "
                "name the file's encoding with --encoding, or read it with --errors replace"
            )
        coverage.count(passages)
        yield from passages
    if fault and not coverage.read:
        raise InputError(fault)
    if fault:
        warnings.warn(f"{fault}. Such messages are left out", InputWarning, stacklevel=2)


def _stored_messages(blocks: Iterable[bytes]) -> Iterator[str]:
    """Yield each message as Latin-1 text. The mailbox module cannot read from a stream."""
    lines = io.TextIOWrapper(as_file(iter(blocks)), "latin-1")
    parted = (_JOINT.split(line) if ": " in line else [line] for line in lines)
    held: list[str] = []
    start, boundary, is_apple = None, "", False
    for line in chain(chain.from_iterable(parted), ["\n"]):
        line = line.removeprefix("\xef\xbb\xbf")
        if start is not None and line.startswith(">") and re.match(ENVELOPE, line[1:]):
            continue  # the envelope line of a mailbox that the message was in before
        if start is not None and not _HEADER_LINE.match(line):
            header = "".join(held[start:])
            before = "".join(held[max(0, start - 2) : start]).strip().rpartition("\n")[2]
            # Without an envelope line, a header may be that of an attached or quoted message.
            is_part = boundary and boundary in map(str.rstrip, held[max(0, start - 12) : start])
            is_sent = _AS_SENT.search(header) or not _AS_SHOWN.search(header)
            is_new = is_sent and not is_part and not _QUOTING.match(before)
            if (is_new or re.match(r"From\s", header) or not start) and is_mail(header):
                if (stored := "".join(held[:start]).strip("\n")).strip().isdigit():
                    is_apple = True  # an .emlx file opens with its length
                elif stored:
                    yield _APPLE_TRAILER.split(stored)[0] if is_apple else stored + "\n"
                del held[:start]
                held[0] = re.sub(r"^From\s.*\n?", "", held[0])
                named = re.search(r'(?i)\bboundary="?([^";\n]+)', header)
                boundary = f"--{named[1].strip()}" if named else ""
            start = None
        if start is None and (_FIRST_FIELD if held else _OPENING).match(line):
            start = len(held)
        boundary = "" if line.startswith(f"{boundary}--") else boundary
        held.append(line)
    if stored := "".join(held).lstrip():
        yield _APPLE_TRAILER.split(stored)[0] if is_apple else stored


def _bodies(part: "Message") -> list["Message"]:
    """Return the text parts that are not attachments, taking one from each set of alternatives."""
    if part.get_content_disposition() == "attachment" or part.get_filename():
        return []
    if not part.is_multipart():
        is_text = part.get_content_type() in ("text/plain", "text/html")
        # A multipart body whose boundary never comes is plain text.
        is_text |= part.get_content_maintype() == "multipart"
        return [part] if is_text and str(part.get_payload()).strip() else []
    if part.get_content_maintype() != "multipart":
        return []
    inner = cast("list[Message]", part.get_payload())
    found = [bodies for bodies in map(_bodies, inner) if bodies]
    if part.get_content_subtype() in ("alternative", "related"):
        found = found[:1]
    return [body for bodies in found for body in bodies]


def _decoded(part: "Message", errors: str) -> str:
    if transfer := part["Content-Transfer-Encoding"]:  # padded, it would not be decoded
        part.replace_header("Content-Transfer-Encoding", str(transfer).strip())
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    if encoding := declared_encoding(content, part.get_content_charset()):
        return content.decode(encoding, "replace")
    return content.decode(errors=errors)


def _own_passages(message: "Message", part: "Message", text: str) -> Iterable[str]:
    text = text.replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        if "Content-Location" in part and "@" not in str(message["From"]):  # a saved page
            return page_passages([text])
        text = re.sub(r"(?m)^--$", "-- ", "\n".join(page_passages([text], is_mail=True)))
        return filter(None, rejoined(own_lines(text)))
    if str(part.get_param("format")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)^(?!>|-- $)(.+) \n(?=[^>\n])", rf"\1{joint}", text)
    return unwrapped(own_lines(re.sub(r"(?m)^>(?=From )", "", text)))

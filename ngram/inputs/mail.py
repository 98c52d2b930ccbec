"""Read what the senders of mail wrote, from an mbox, single messages or a saved page."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, cast

from ngram.errors import InputError, InputWarning
from ngram.inputs.compression import as_file
from ngram.inputs.decoding import declared_encoding
from ngram.inputs.pages import page_passages
from ngram.inputs.rows import Opened
from ngram.inputs.wraps import unwrapped
from ngram.text.replies import ENVELOPE, FORWARDED, SIGNATURE_OR_ORIGINAL, own_lines
from ngram.text.wraps import rejoined

if TYPE_CHECKING:
    from email.message import Message

_LINE = r"(?:[A-Za-z][\w.-]*+:|[ \t]+\S|>From ).*\n"
# A server may leave a broken line among the fields that it adds.
_FIELDS = rf"(?=[A-Za-z])(?:Received:.*\n(?:{_LINE}|[^\r\n].*\n{_LINE})*+|{_LINE})++"
_FIRST_HEADER = re.compile(rf"(?m)\s*+(?:\d+ *\n)?({ENVELOPE}\n)?({_FIELDS})")
_TRANSPORT = "received|message-id|mime-version|content-type|return-path|x-mozilla-status"
_HEADER = re.compile(
    rf"(?m)(?:^(?:\xef\xbb\xbf)?(?:({ENVELOPE}\n)|(?=(?i:from|to|cc|date|subject|received|path):|"
    r"(?:[A-Z]++|[A-Z]?[a-z]++)-[\w-]++:))"
    # A file without a last line end runs into the first field of the next.
    rf"|(?=[CDFMRX])(?=(?i:from|delivered-to|{_TRANSPORT}): )(?:(?<=[^\s>*\x22(-])|(?<=--|l>)))"
    rf"({_FIELDS})"
)
_KNOWN_FIELD = re.compile(rf"(?im)^(from|to|cc|date|subject|newsgroups|{_TRANSPORT}):")
_AS_SENT = re.compile(rf"(?im)^(?:{_TRANSPORT}):|^Date:.*:\d\d (?:[+-]\d{{4}}|GMT)")
_AS_SHOWN = re.compile(r"(?im)^(?:Date|Sent):|\A(?!(?:.*\n)*From:.*@)")  # as above a quoted message
_QUOTING = re.compile(f"(?i){FORWARDED}|(?!-- +$)(?:{SIGNATURE_OR_ORIGINAL})")
_PART_START = re.compile(rf"(?m)^--(\S.*)\n(?:{_LINE})*+\n?\Z")
_PADDED_SOFT_BREAK = re.compile(r"=[ \t]+(?=\n)")
# The length above an .emlx file's message, the property list below it, and fields above a header.
_NO_MESSAGE = re.compile(
    rf"\A(?:\s*+\d++\s*+|{_FIELDS})\Z|<\?xml(?s:(?!<\?xml|</plist>).)*+</plist>[\s\d]*+\Z"
)


def is_mail(start: str) -> bool:
    """Tell whether a text opens with the header of a message. A memo has no address."""
    match = _FIRST_HEADER.match(start)
    known = {name.lower() for name in _KNOWN_FIELD.findall(match[2])} if match else set()
    if not (match and known):
        return False
    return bool(match[1] or (len(known) > 1 and ("@" in match[2] or _AS_SENT.search(match[2]))))


def mail_passages(file: Opened) -> Iterator[str]:
    """Yield each paragraph of the messages' bodies. The file's blocks may be in mixed charsets."""
    from email import message_from_bytes

    name, coverage, fault = file.name, file.coverage, ""
    coverage.unit = "messages"
    messages = (_NO_MESSAGE.sub("", each).lstrip() for each in _stored_messages(file.blocks))
    for number, stored in enumerate(filter(None, messages), 1):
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
    """Cut the text, read as Latin-1, before each header that begins a message.

    `mailbox.mbox` would cut at a sentence that opens with "From ", and not between joined files.
    """
    held, in_parts = "", False
    for _, lines in groupby(io.TextIOWrapper(as_file(iter(blocks)), "latin-1"), "\n".__eq__):
        paragraph, end = "".join(lines), 0
        for header in _HEADER.finditer(paragraph) if ":" in paragraph else ():
            held += paragraph[end : header.start()]
            end = header.start()
            if is_mail((header[1] or "") + header[2]) and _begins_message(header, held, in_parts):
                yield held
                held, end = re.sub(r"(?m)^(?![\w.-]+:|[ \t]).*\n", "", header[2]), header.end()
                in_parts = bool(header[1] and "boundary=" in held.lower())
        held += paragraph[end:]
    yield held


def _begins_message(header: re.Match[str], before: str, in_parts: bool) -> bool:
    """Tell a message's own header from that of an attached or quoted one.

    `in_parts` says that the message before has MIME parts and came with an envelope line.
    """
    above = before[-1000:]
    part = _PART_START.search(above)
    is_attached = part and (not header[1] or "message/" in part[0].lower())
    if part and is_attached and re.search(f'(?i)boundary="?{re.escape(part[1].strip())}', before):
        return False
    if header[1] or "\n\n" not in before:
        return True
    if in_parts and not re.search(r"(?m)^--\S.*--$", above):
        return False
    is_sent = _AS_SENT.search(header[2]) or not _AS_SHOWN.search(header[2])
    return bool(is_sent) and not _QUOTING.match(above.strip().rpartition("\n")[2])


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

"""Mark the prose in mail and commit messages."""

import re

from ngram.prose.lines import LineReading, LineState, Role, code, indentation
from ngram.prose.plain import message, plain
from ngram.text.replies import ENVELOPE, FORWARDED, FROM, SIGNATURE_OR_ORIGINAL, WROTE

_ENVELOPE = re.compile(ENVELOPE)
_FIELD = re.compile(r"[\w-]++:|\s*$")
_KNOWN_FIELD = re.compile(r"(?i)(?:from|to|b?cc|date|subject|received|newsgroups|\w++-[\w-]++):")
_ENCODED = re.compile(
    r"(?i)content-type:(?!\s*+text/plain)|content-transfer-encoding:(?!\s*+(?:[78]bit|binary))"
)
_END_OF_HEADER = ("", "--text follows this line--")  # the second is Emacs's
# A signature, or what the sender did not write or may not change.
_END_OF_MAIL = re.compile(
    rf"(?i)--$|{SIGNATURE_OR_ORIGINAL}|{FORWARDED}|{FROM}\*? |"
    r"diff --git |-----BEGIN |begin [0-7]{3} |content-[\w-]++: "
)
_QUOTED = re.compile(rf"\s*+>|On .*(?:<[^\s<@]++@|<$)|<#|(?=.*:\s*+$).*(?:{WROTE})")
_END_OF_COMMIT = re.compile(r"\S+ -+ >8 -+$|diff --(?:git|cc) ")
_NOT_MESSAGE = re.compile(
    r"#|JJ:|>|\(cherry picked from |"
    r"(?:[A-Z]\w*+(?:-\w++)++|Fixes|Closes|Resolves|Refs?|Cc|Link|Bug|See): "
)
_COMMIT_PREFIX = re.compile(r"(?:(?:fixup|squash|amend)! )*+(?:[\w./()!-]++: )?")


def mail(line: str, state: LineState) -> LineReading:
    """Read a message or an mbox. A body that is encoded or has MIME parts holds no prose."""
    block = state.block
    if _ENVELOPE.match(line) or (block == "start" and _KNOWN_FIELD.match(line)):
        block = "header"
    if block in ("header", "encoded header"):
        if line.strip() in _END_OF_HEADER:
            return code(line, LineState("" if block == "header" else "end"))
        return code(line, LineState("encoded header" if _ENCODED.match(line) else block))
    if block == "end" or (block != "fence" and _END_OF_MAIL.match(line)):
        return code(line, LineState("end"))
    if block != "fence" and _QUOTED.match(line):
        return code(line, LineState())
    reading = plain(line, state)
    # A header may yet follow a field that could also be the start of a sentence.
    return reading._replace(state=state) if block == "start" and _FIELD.match(line) else reading


def commit(line: str, state: LineState) -> LineReading:
    if state.block == "end" or _END_OF_COMMIT.match(line):
        return code(line, LineState("end"))
    if state.block == "start" and not line.startswith(("#", "JJ:")):
        prefix = _COMMIT_PREFIX.match(line)
        assert prefix is not None
        return LineReading(message(line, prefix.end()), Role.ALONE, LineState())
    is_indented = indentation(line) >= 4 and not state.in_paragraph
    if state.block != "fence" and (is_indented or _NOT_MESSAGE.match(line)):
        return code(line, LineState())
    return plain(line, state)

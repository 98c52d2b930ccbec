"""Mail and commit messages."""

import re

from ngram.prose.lines import LineReading, LineState, Role, code, indentation
from ngram.prose.plain import message, plain

_FIRST_FIELD = re.compile(
    r"(?i)From \S+ .*\d\d:\d\d|(?:from|to|b?cc|date|subject|received|return-path|delivered-to|"
    r"message-id|mime-version|reply-to|in-reply-to|newsgroups|(?:content|x)-[\w-]+):"
)
_SUBJECT = re.compile(r"(?i)subject:(?: *+(?:re:|fwd?:|\[[^\]]*+\]))*+")
_END_OF_HEADER = ("", "--text follows this line--")  # the second is Emacs's
_END_OF_MAIL = re.compile(
    r"(?i)-- ?$|diff --git |\s*+-{2,}+ ?(?:original|forwarded) message|begin forwarded message:"
)
_QUOTED = re.compile(
    r"\s*+>|On .*<\S+@|(?=.*:\s*$).*\b(?:wrote|writes|schrieb|écrit|escribió|schreef|skrev)\b"
)
_END_OF_COMMIT = re.compile(r"\S+ -+ >8 -+$|diff --(?:git|cc) ")
_NOT_MESSAGE = re.compile(
    r"#|JJ:|>|\(cherry picked from |"
    r"(?:[A-Z]\w*+(?:-\w++)++|Fixes|Closes|Resolves|Refs?|Cc|Link|Bug|See): "
)
_COMMIT_PREFIX = re.compile(r"(?:(?:fixup|squash|amend)! )*+(?:[\w./()!-]++: )?")


def mail(line: str, state: LineState) -> LineReading:
    if state.block == "header" or (state.block == "start" and _FIRST_FIELD.match(line)):
        if subject := _SUBJECT.match(line):
            return LineReading(message(line, subject.end()), Role.ALONE, LineState("header"))
        return code(line, LineState() if line.strip() in _END_OF_HEADER else LineState("header"))
    if state.block == "end" or (state.block != "fence" and _END_OF_MAIL.match(line)):
        return code(line, LineState("end"))
    if state.block != "fence" and _QUOTED.match(line):
        return code(line, LineState())
    return plain(line, state)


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

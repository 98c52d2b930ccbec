"""Mark the prose in chats and subtitles. Times and speakers are found as in training."""

import re

from ngram.inputs import chats
from ngram.inputs import subtitles as cues
from ngram.prose.inline import ENTITY, spans
from ngram.prose.lines import LineReading, LineState, Role, code
from ngram.prose.plain import from_column

_AS_SPACES = dict.fromkeys([*map(ord, chats.DIRECTION_MARKS), 0xA0], " ")
_SENDER = re.compile(chats.SENDER)
_CUE_MARKUP = re.compile(
    rf"(?P<space>\\[Nnh]|\||<br ?/?>)|</?[a-zA-Z\d][^<>]*+>|\{{[^{{}}]*+\}}|{ENTITY}"
)


def chat(line: str, state: LineState) -> LineReading:
    probe = line.translate(_AS_SPACES).rstrip()
    indent = len(probe) - len(probe.lstrip())
    shape, sender, start = chats.opening(probe[indent:])
    start += indent
    if shape is not None:
        state = LineState()
        if start == len(probe) or (sender and line.startswith(chats.LEFT_TO_RIGHT, start)):
            return code(line, state)
    elif not state.closer and (name := _SENDER.match(probe)) and len(name[0].split()) <= 6:
        start = name.end()
    stop = start + len(chats.written(probe[start:]))
    if stop == start < len(probe):
        return code(line, state)
    stop = len(line) if stop == len(probe) else stop
    prose, role, state = from_column(line[:stop], start, state)
    return LineReading(prose.ljust(len(line)), role if role is Role.CODE else Role.ALONE, state)


def subtitles(line: str, state: LineState) -> LineReading:
    if cues.TIMING.match(line):
        return code(line, LineState("cue"))
    start, role = 0, Role.CONTINUES
    if state.block != "cue":
        prefix = cues.CUE_LINE.match(line)
        if not prefix or re.search(r"\\p[1-9]", line):  # a drawing
            return code(line, LineState())
        start, role, state = prefix.end(), Role.ALONE, LineState()
    elif not line.strip():
        return code(line, LineState())
    if dash := cues.DASH.match(line, start):
        start, role = dash.end(), Role.ALONE if role is Role.ALONE else Role.OPENS
    if name := cues.SPEAKER.match(line, start):
        start = name.end()
    return LineReading(spans(_CUE_MARKUP, line, start, "")[0], role, state)

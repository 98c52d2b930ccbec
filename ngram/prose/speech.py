"""Chats and subtitles. Their stamps and speakers are told as they are for training."""

import re

from ngram.inputs import chats
from ngram.inputs import subtitles as cues
from ngram.prose.inline import ENTITY, spans
from ngram.prose.lines import LineReading, LineState, Role, code
from ngram.prose.plain import from_column

_AS_SPACES = dict.fromkeys([*chats._MARKS, 0xA0], " ")
_SPACE = re.compile(r"\s*+")
_CUE_MARKUP = re.compile(
    rf"(?P<space>\\[Nnh]|\||<br ?/?>)|</?[a-zA-Z\d][^<>]*+>|\{{[^{{}}]*+\}}|{ENTITY}"
)


def chat(line: str, state: LineState) -> LineReading:
    patterns, probe = chats._patterns(), line.translate(_AS_SPACES).rstrip()
    start = _after_space(probe, 0)
    if patterns.heading.match(probe, start):
        return code(line, LineState())
    if stamp := patterns.stamp.match(probe, start):
        state = LineState()
        sender = patterns.sender.match(probe, _after_space(probe, stamp.end()))
        # WhatsApp on iOS puts this mark before its own words.
        if not sender or line.startswith(chats._LEFT_TO_RIGHT, sender.end()):
            return code(line, state)
        start = sender.end()
    elif not state.closer and (sender := patterns.sender.match(probe, start)):
        start = sender.end()
    edited = patterns.edited.search(probe, start)
    stop = edited.start() if edited else len(line)
    if patterns.not_written.fullmatch(probe[start:stop].strip()):
        return code(line, state)
    prose, role, state = from_column(line[:stop], start, state)
    return LineReading(prose.ljust(len(line)), role if role is Role.CODE else Role.ALONE, state)


def subtitles(line: str, state: LineState) -> LineReading:
    if cues._TIMING.match(line):
        return code(line, LineState("cue"))
    start, role = 0, Role.CONTINUES
    if state.block != "cue":
        prefix = cues._CUE_LINE.match(line)
        if not prefix or "\\p1" in line:  # a drawing
            return code(line, LineState())
        start, role, state = prefix.end(), Role.ALONE, LineState()
    elif not line.strip():
        return code(line, LineState())
    if dash := cues._DASH.match(line, start):
        start, role = dash.end(), Role.ALONE if role is Role.ALONE else Role.OPENS
    if name := cues._NAME.match(line, start):
        start = name.end()
    return LineReading(spans(_CUE_MARKUP, line, start, "")[0], role, state)


def _after_space(line: str, start: int) -> int:
    space = _SPACE.match(line, start)
    return space.end() if space else start

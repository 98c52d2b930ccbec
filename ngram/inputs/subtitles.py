"""Read what is said in subtitles: SubRip, WebVTT, SBV, SubStation Alpha, MicroDVD and LRC."""

import html
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from ngram.inputs.rows import Opened, split_lines
from ngram.inputs.wraps import ENDS_SENTENCE
from ngram.text.markup import literal

if TYPE_CHECKING:
    from pysubs2 import SSAEvent

_TIME = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,](\d{1,3}))?"
_TIMING = rf"[^\S\n]*+{_TIME}(?:[^\S\n]*--?>[^\S\n]*|,(?=\d+:\d\d:)){_TIME}(?:[^\S\n].*)?$"
_STYLING = r"(?:[^,\n]*,){2}(?:[ \d-]*,){3}[^,\n]*,"
_CUE = (
    rf"Dialogue:[^,\n]*(?:, *-?{_TIME}){{2}},(?:{_STYLING})?|\{{\d+\}}\{{\d*\}}"
    rf"|\[{_TIME} --> {_TIME}\]|(?:\[\d\d:\d\d\.\d{{2,3}}\])+"
)
TIMING, CUE_LINE = re.compile(_TIMING), re.compile(_CUE)
DASH = re.compile(r"(?:[-‐–—](?![-\d])|>>+)\s*")
SPEAKER = re.compile(r"([^\W\d][\w.'’-]*(?: [\w.'’#-]+){0,2}):(?:\s+|$)")
_PHRASE = re.compile(r"[^\d.# ]+(?: [^\d.# ]+)+")  # unlike `ANN`, `MAN 2` or `DR. LEE`
_VOICE = re.compile(r"<v[ .][^<>]*>")
_MARKUP = re.compile(rf"<rt>[^<>]*|</?[a-zA-Z][^<>]*>|<{_TIME}>|\{{(?:\\|\w:)[^{{}}]*\}}")
_SOUND = r"(?m)\[[^\[\]]*\]|\([A-Z ,'-]+\)|[♪♫]+|^[- ]*(?:\([^()]*\):?|\* [^*]+ \*|\*[^*]+\*$)"
_ELLIPSIS = re.compile(r"^(?:\.\.\.|…)\s*|\s*(?:\.\.\.|…)$")
# A pause of _PAUSE_MS between cues ends a sentence, unless the text shows that it goes on. A cue
# shorter than _FLASH_MS that only repeats the last line is part of a caption that rolls up.
_PAUSE_MS, _FLASH_MS = 3000, 100
_PORTION_LINES = 1000  # pysubs2 holds all that it is given
# A cue without a time, in each format.
_SRT, _ASS, _SUB = "0:0:0,0 --> 0:0:0,0\n", "Dialogue: 0,0:0:0.0,0:0:0.0,,,0,0,0,,", "{0}{0} "
_FULL_CUE = "Dialogue: 0,{Start},{End},,,0,0,0,,{Text}".format_map  # pysubs2 assumes these fields
_SRT_TIMES = "0{}:{}:{},{}0 --> 0{}:{}:{},{}0".format
_CORRECTIONS: list[tuple[str, str, Any]] = [  # the format, a pattern, and what pysubs2 gets for it
    # It would read WebVTT's header, notes, styles and names of cues as speech.
    ("vtt", rf"(?:^WEBVTT|(?<=\n\n)(?:NOTE|STYLE|REGION))(?!\S).*(?:\n(?!{_TIMING}).+)*+", ""),
    ("vtt", rf"(?<=\n\n)(?!{_TIMING}).+\n(?={_TIMING})", ""),
    # It would take a last line of digits for a cue's number, and any two times for a cue's start.
    ("srt vtt", rf"<{_TIME}>|(?<=\n\n)\n+", ""),
    ("srt vtt", rf"(?:\n\n\d+ *\n|\n *\d+ *|\n)\n(?={_TIMING})", "\n\n0\n"),
    ("srt vtt", rf"^{_TIMING}|:(?=\d)", lambda m: _SRT_TIMES(*m.groups("")) if m[2] else "&#58;"),
    # It would drop any line that is no whole cue, and the speech beside a drawing.
    ("ass", r"^\[(?:Script Info|V4|Fonts|Graphics|Aegisub).*(?:\n(?!\[Events|Dialogue:).*)*+", ""),
    ("ass", r"^(?:\[Events\]|Format:.*,|Comment:.*,\d+:\d\d:|;).*", ""),
    ("ass", rf"^(?! *$|Dialogue:[^,\n]*(?:,\d:\d\d:\d\d\.\d+){{2}},{_STYLING})(?:{_CUE})?", _ASS),
    ("ass", r"\{(?=[^{}\n]*\\p[1-9]).*?(?=\{[^{}\n]*\\p0|$)|\{[^{}\n]*\}", ""),
    ("microdvd", rf"^\{{1\}}\{{1\}}[\d.]+$|^(?! *$|(?:\{{\d{{1,9}}\}}){{2}})(?:{_CUE})?", _SUB),
]


def is_subtitles(start: str, head: list[str]) -> bool:
    first = [line for line in head[:12] if not line.isspace()]
    # A timetable has such lines too, but without fractions of a second.
    timed = re.search(r":\d\d[.,]\d|:\d\d:\d\d\s-->", next(filter(TIMING.match, first[:4]), ""))
    signed = re.match(r"\s*(?:\[Script Info\]\s|WEBVTT(?:\r?\n|\s(?s:.*)-->))", start)
    return bool(timed or signed) or 2 * sum(bool(CUE_LINE.match(row)) for row in first) > len(first)


def subtitle_passages(file: Opened) -> Iterator[str]:
    """Yield the speech of each cue, or of each run of cues that one sentence spans."""
    head, coverage = file.head, file.coverage
    coverage.unit = "cues"
    first = [lines for cue in _cues(file.start, head) if (lines := _spoken_lines(cue.text))]
    labels = [name[1] for lines in first if (name := SPEAKER.match(lines[0]))]
    has_names = 2 * len(labels) > max(2, len(first))
    in_capitals = "".join(chain.from_iterable(first)).isupper()
    has_stops = 4 * sum(bool(ENDS_SENTENCE.search(each[-1])) for each in first) >= (len(first) or 1)
    has_case = has_stops or any(lines[0][0].isupper() for lines in first)
    # Speech recognition times each word, and cuts cues wherever the screen is full.
    is_recognised = bool(re.search(f"<{_TIME}>", "".join(head)))
    held: list[str] = []
    speaker, voices, shown, shown_until = "", list[str](), "", 0
    for cue in _cues(file.start, split_lines(file.blocks)):
        start, end, text = cue.start, cue.end, cue.text
        voices = voices[-1:] + _VOICE.findall(text)
        lines = _spoken_lines(_VOICE.sub("- " if len(set(voices)) > 1 else "", text))
        coverage.count(lines)
        pause = start - shown_until
        # Captions that roll up show each line again above the next.
        rolls = lines[:1] == [shown] and pause <= 0 and (lines[1:] or 0 < end - start < _FLASH_MS)
        shown, shown_until = (lines[-1], end) if lines else (shown, shown_until)
        for place, line in enumerate(lines[bool(rolls) :]):
            line, is_turn = line[dash.end() :] if (dash := DASH.match(line)) else line, bool(dash)
            name = SPEAKER.match(line)
            # Where all is in capitals, plain words before a colon are speech unless they recur.
            if name and in_capitals and _PHRASE.fullmatch(name[1]) and labels.count(name[1]) < 2:
                name = None
            if name and (name[1].isupper() or (has_names and not place)):
                is_turn, speaker, line = is_turn or name[1] != speaker, name[1], line[name.end() :]
            if held and not (is_turn or place):
                last, is_near = held[-1], abs(pause) < _PAUSE_MS
                if _ELLIPSIS.search(last[-3:]) and _ELLIPSIS.sub("", line)[:1].islower():
                    held[-1], line = _ELLIPSIS.sub("", last), _ELLIPSIS.sub("", line)
                elif is_recognised or not (last[-1] == "," or (has_case and line[:1].islower())):
                    is_turn = not (is_near and (has_stops or is_recognised))
                is_turn |= bool(ENDS_SENTENCE.search(held[-1]))
            if is_turn and held:
                yield literal(" ".join(held))
                held = []
            held += filter(None, [line])
    if held:
        yield literal(" ".join(held))


def _spoken_lines(text: str) -> list[str]:
    text = html.unescape(_MARKUP.sub("", re.sub(r"\\[Nn]|\||<br ?/?>", "\n", text)))
    lines = re.sub(_SOUND, " ", text.replace("\\h", " ")).split("\n")
    return [" ".join(line.split()) for line in lines if line.strip()]


def _cues(start: str, lines: Iterable[str]) -> Iterator["SSAEvent"]:
    """Parse lines in the format that the file's `start` shows. LRC is given as MicroDVD."""
    from pysubs2 import SSAFile

    if re.search(r"(?m)^\[Script Info\]|^Dialogue:.*,\d:\d\d:", start):
        format, untimed, opening = "ass", _ASS, "Dialogue:"
    elif re.search(rf"(?m)^WEBVTT|^{_TIMING}", start):
        format, untimed, opening = "vtt" if "WEBVTT" in start else "srt", _SRT, _TIMING
    else:
        format, untimed, opening = "microdvd", _SUB, ""
    held, fields = list[str](), list[str]()
    for line in chain((each.strip("\ufeff\r\n") for each in lines), ["", None]):
        if line is None or (len(held) > _PORTION_LINES and re.match(opening, line)):
            # The first cue takes any text above the others, and the last takes the next's number.
            text, held = "\n".join([untimed, *held, untimed]), []
            for formats, pattern, replacement in _CORRECTIONS:
                if format in formats:
                    text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
            with warnings.catch_warnings(action="ignore"):
                cues = SSAFile.from_string(
                    text, format.replace("vtt", "srt"), fps=25, keep_html_tags=True
                )
            yield from (cue for cue in cues if cue.end or cue.text)
        if line and re.match(r"Format:(?=.*\bStart,)(?=.*\bEnd,).*\bText *$", line):
            fields = re.findall(r"\w+", line)[1:]
        elif line and line.startswith("Dialogue:") and 0 < len(fields) <= _ASS.count(","):
            values = line.removeprefix("Dialogue:").lstrip().split(",", len(fields) - 1)
            if len(values) == len(fields):
                line = _FULL_CUE(dict(zip(fields, values, strict=True)))
        held.append(line or "")

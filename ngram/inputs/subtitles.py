"""Read what is said in subtitles: SubRip, WebVTT, SBV, SubStation Alpha, MicroDVD and LRC."""

import html
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise

from ngram.inputs.rows import Opened, split_lines
from ngram.inputs.wraps import ENDS_SENTENCE
from ngram.text.markup import literal

_TIME = r"(?:\d{1,3}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,3})?"
TIMING = re.compile(rf"\s*{_TIME}(?:\s*--?>\s*|,(?=\d+:\d\d:)){_TIME}(?:\s.*)?$")
CUE_LINE = re.compile(
    rf"Dialogue:[^,]*(?:, *{_TIME}){{2}},(?P<ssa>(?:[^,]*,){{2}}(?:[ \d-]*,){{3}}[^,]*,)?"
    rf"|(?P<microdvd>\{{\d+\}}\{{\d*\}})|\[{_TIME} --> {_TIME}\]|(?:\[\d\d:\d\d\.\d{{2,3}}\])+"
)
DASH = re.compile(r"(?:[-‐–—](?![-\d])|>>+)\s*")
SPEAKER = re.compile(r"([^\W\d][\w.'’-]*(?: [\w.'’#-]+){0,2}):(?:\s+|$)")
_PHRASE = re.compile(r"[^\d.# ]+(?: [^\d.# ]+)+")  # unlike `ANN`, `MAN 2` or `DR. LEE`
_SECTION = r"\[(?:Script Info|V4\+? Styles|Fonts|Graphics|Aegisub .*)\]"
_HEADER = re.compile(rf"{_SECTION}|(?:WEBVTT|(?P<note>NOTE|STYLE|REGION))(?:\s|$)")
_SETTING = re.compile(r"\[Events\]|Format:.*,|Comment:.*,\d+:\d\d:|\{1\}\{1\}[\d.]+$")
# Drawings, tags and comments. pysubs2 takes quadratic time to remove them.
_OVERRIDE = re.compile(r"\{(?=[^{}]*\\p[1-9]).*?(?=\{[^{}]*\\p0|$)|\{[^{}]*\}")
_VOICE = re.compile(r"<v[ .][^<>]*>")
_MARKUP = re.compile(rf"<rt>[^<>]*|</?[a-zA-Z][^<>]*>|<{_TIME}>|\{{(?:\\|\w:)[^{{}}]*\}}")
_SOUND = r"(?m)\[[^\[\]]*\]|\([A-Z ,'-]+\)|[♪♫]+|^[- ]*(?:\([^()]*\):?|\* [^*]+ \*|\*[^*]+\*$)"
_ELLIPSIS = re.compile(r"^(?:\.\.\.|…)\s*|\s*(?:\.\.\.|…)$")
# A pause of _PAUSE_MS between cues ends a sentence, unless the text shows that it goes on. A cue
# shorter than _FLASH_MS that only repeats the last line is part of a caption that rolls up.
_PAUSE_MS, _FLASH_MS = 3000, 100
_Cue = tuple[int, int, str]  # the start and the end in milliseconds, and the text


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
    first = [lines for _, _, text in _cues(head) if (lines := _spoken_lines(text))]
    labels = [name[1] for lines in first if (name := SPEAKER.match(lines[0]))]
    has_names = 2 * len(labels) > max(2, len(first))
    in_capitals = "".join(chain.from_iterable(first)).isupper()
    has_stops = 4 * sum(bool(ENDS_SENTENCE.search(each[-1])) for each in first) >= (len(first) or 1)
    has_case = has_stops or any(lines[0][0].isupper() for lines in first)
    # Speech recognition times each word, and cuts cues wherever the screen is full.
    is_recognised = bool(re.search(f"<{_TIME}>", "".join(head)))
    held: list[str] = []
    speaker, voices, shown, shown_until = "", list[str](), "", 0
    for start, end, text in _cues(split_lines(file.blocks)):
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


def _cues(lines: Iterable[str]) -> Iterator[_Cue]:
    """Yield the cues, parsed singly. Given a whole file, pysubs2 would read notes as speech."""
    held: list[str] = []
    is_web, skipped_until = False, None
    for line, after in pairwise(chain((each.strip("\ufeff\r\n") for each in lines), [""] * 2)):
        if held and (TIMING.match(line) or not (line or (after and not is_web))):
            yield _parsed(held)
            held = []
        if TIMING.match(line):
            held, skipped_until = [line], None
        elif not held and (header := _HEADER.match(line)) and (is_web or not header["note"]):
            is_web, skipped_until = (False, "[Events]") if line[0] == "[" else (True, "")
        elif line.strip() == skipped_until or CUE_LINE.match(line):
            skipped_until = None
        is_label = TIMING.match(after) and (line.strip().isdigit() or (is_web and not held))
        is_text = skipped_until is None and line.strip() and not (is_label or TIMING.match(line))
        if is_text and held:
            held.append(line)
        elif is_text and not _SETTING.match(line):
            yield _parsed([line])


def _parsed(lines: list[str]) -> _Cue:
    """Read a cue with pysubs2. Where it cannot, the text is kept and the times are not."""
    from pysubs2 import SSAFile

    form, source, text, start, end = None, lines[0], lines[0], 0, 0
    if prefix := CUE_LINE.match(source):
        form, text = prefix.lastgroup, source[prefix.end() :]
    elif TIMING.match(source):
        form, text = "srt" if re.search(r"\d,\d", source) else "vtt", "\n".join(lines[1:])
        # pysubs2 would take a word's time for a new cue, and a last number for the next cue's.
        source += re.sub(f"<{_TIME}>", "", f"\n{text}\n\n0")
    if form:
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            (cue,) = SSAFile.from_string(source, form, fps=25, keep_html_tags=True)
            start, end, text = cue.start, cue.end, cue.text
    return start, end, _OVERRIDE.sub("", text) if source.startswith("Dialogue:") else text

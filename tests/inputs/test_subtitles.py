import pytest
from reading import prose

from ngram.inputs import subtitles
from ngram.inputs.coverage import Coverage
from ngram.inputs.rows import Opened
from ngram.inputs.subtitles import subtitle_passages

FORMAT = "[Script Info]\nTitle: a film\n\n[Events]\nFormat: {}, Text\n".format
SCRIPT = FORMAT("Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect")
TIMES = "0:00:01.00,0:00:02.00"
EVENT = "Dialogue: 0,0:00:01.00,0:00:02.00,Main,,0,0,0,,"
CUE = "1\n00:00:01,000 --> 00:00:02,000\n"
WEB = "WEBVTT\n\n00:01.000 --> 00:02.000\n"
CASES = {
    "comment": (SCRIPT + EVENT + "Hello.{a comment}", ["Hello."]),
    "comment line": (f"{SCRIPT}; check the timing\n{EVENT}Hello.", ["Hello."]),
    "drawing": (SCRIPT + EVENT + r"{\p4}m 0 0 l 9 9{\p0}Hello.", ["Hello."]),
    "padded": (SCRIPT.replace("\n", " \n") + EVENT + "Hello. ", ["Hello."]),
    "no margins": (SCRIPT + EVENT.replace("0,0,0,", ",,,") + "Hello.", ["Hello."]),
    "few fields": (f"{SCRIPT}Dialogue: 0,{TIMES},Oh, hi.", ["Oh, hi."]),
    "many commas": (f"{SCRIPT}Dialogue: 0,{TIMES},Oh, a, b, c, d, e, f", ["Oh, a, b, c, d, e, f"]),
    "short formats": (
        FORMAT("Layer, Start, End, Style")
        + f"Dialogue: 0,{TIMES},Main,Ready, 1, 2, 3, go, now.\n"
        + FORMAT("Start, End")
        + f"Dialogue: {TIMES},Oh, hi.",
        ["Ready, 1, 2, 3, go, now.", "Oh, hi."],
    ),
    "stray event": (f"{SCRIPT}{EVENT}Hello.\nBye.\n[Fonts]\nM0AB", ["Hello.", "Bye."]),
    "sound": (f"{CUE}* door slams *\n\n{CUE}I *do* mind.", ["I *do* mind."]),
    "braces": (CUE + "Take {a, b}.", ["Take {a, b}."]),
    "last number": (CUE + "It is\n42", ["It is 42"]),
    "times in speech": (CUE + "0:01:02.5 beats 0:01:03.5.", ["0:01:02.5 beats 0:01:03.5."]),
    "no fractions": ("1\n00:00:01 --> 00:00:02\nHello.", ["Hello."]),
    "before the first cue": (f"Hello.\n\n{CUE}Bye.", ["Hello.", "Bye."]),
    "blank line in a cue": (f"{CUE}\nHello.\n\nBye.\n\n{CUE}No.", ["Hello. Bye.", "No."]),
    "no section": (CUE + "[Graphics]\nHello.", ["Hello."]),
    "settings file": ("[Fonts]\nbig", ["[Fonts]", "big"]),
    "about the format": ("WEBVTT is a format.\nUse it.", ["WEBVTT is a format.", "Use it."]),
    "tabs": ("WEBVTT\n\n00:01.000\t-->\t00:02.000\nHello.", ["Hello."]),
    "no-break spaces": (CUE.replace(" ", "\xa0") + "Hello.", ["Hello."]),
    "stray text": (WEB + "Hello.\n\nBye.\n\nNOTE a\nb", ["Hello. Bye."]),
    "named cues": (f"{WEB}It is\n42\n\nend\n00:03.000 --> 00:04.000\nBye.", ["It is 42 Bye."]),
    "no numbers": (f"{CUE[2:]}It is\n42\n\n{CUE[2:]}now.", ["It is 42 now."]),
    "double spaced": (f"{CUE}Hello.\n\n{CUE}Bye.".replace("\n", "\n\n"), ["Hello.", "Bye."]),
    "early event": (SCRIPT + EVENT.replace(",0:", ",-0:", 1) + "Hello.", ["Hello."]),
    "ruby": (WEB + "<ruby>漢<rt>kan</rt></ruby>字", ["漢字"]),
    "frame rate": ("{1}{1}23.976\n{5}{50}{y:i}Hello.\n{60}{}Bye.", ["Hello.", "Bye."]),
    "lyrics": ("[ar:Ann]\n[00:01.00]We rest\n[00:02.00][00:09.00]We go", ["We rest", "We go"]),
    "whisper": ("[00:00.000 --> 00:02.000]  We\n[00:02.000 --> 00:03.000]  rest.", ["We rest."]),
}


def rows(blocks):
    return [line.strip() for line in b"".join(blocks).decode().split("\n") if line.strip()]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_all_the_speech_and_nothing_else(case, ending):
    content, expected = CASES[case]
    assert rows(prose("t", iter([content.replace("\n", ending).encode()]))) == expected


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("size", [0, 1, 2])
def test_a_long_file_may_be_parsed_in_portions_of_any_size(case, size, monkeypatch):
    monkeypatch.setattr(subtitles, "_PORTION_LINES", size)
    content, expected = CASES[case]
    assert rows(prose("t", iter([content.encode()]))) == expected


def test_cues_without_speech_are_counted():
    coverage = Coverage()
    content = f"{CUE}[music]\n\n{CUE}Hi.\n\n{CUE}Bye.".encode()
    file = Opened("t", iter([content]), coverage=coverage)
    assert list(subtitle_passages(file)) == [
        "Hi.",
        "Bye.",
    ]
    assert coverage == Coverage(read=2, left_out=1, unit="cues")


def test_speech_in_capitals_is_not_taken_for_a_name():
    speech = ["REMEMBER THIS: NEVER RUN.", "I TOLD HIM: GO HOME."]
    named = [f"{name}: YES." for name in ("ANN", "MAN 2", "DR. LEE", "OLD MAN", "OLD MAN")]
    cues = [f"00:00:0{at},000 --> 00:00:0{at},900\n{s}\n\n" for at, s in enumerate(speech + named)]
    text = b"".join(prose("film.srt", iter(["".join(cues).encode()]))).decode()
    assert [line.strip() for line in text.split("\n")[:-1]] == speech + ["YES."] * 5

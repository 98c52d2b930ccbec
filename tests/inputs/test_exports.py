import base64
import gzip
import textwrap
import warnings
import zipfile

import pytest
from reading import find_files, prose

import ngram
from ngram.errors import InputError, InputWarning
from ngram.inputs.corpus import Corpus
from ngram.text.wordlists import text_settings

PAGE = """<!DOCTYPE html>
<html lang="en"><head><title>Tab title</title>
<style>p { color: red }</style><script>if (a < b) write("<p>code</p>")</script>
<body><!-- a note --><![if IE]><![ odd]>
<h1 class="big">Fish &amp; chips</h1>
<p>It&#39;s <b>l</b>ate, and the
   shop is <a href="x.html" title="a > b">shut</a>.<br>Go home
<ul><li>one<li>two</ul><svg><svg></svg><text>icon</text></svg>
<table><tr><td>left<td><ruby>漢<rt>kan</ruby>字</table>
<pre>first line
second line</pre>
"""
PAGE_TEXT = [
    *("Fish & chips", "It's late, and the shop is shut.", "Go home", "one", "two"),
    *("left", "漢字", "first line", "second line"),
]
SUBRIP = """1
00:00:01,000 --> 00:00:02,000
<i>I went to</i>
the station to see

2
00:00:02,100 --> 00:00:04,000 X1:10 X2:20
{\\an8}John.

3
00:00:05,000 --> 00:00:06,000
- Did he come?
- ANN: [sighs] No, I think...

4
00:00:07,000 --> 00:00:08,000
...he forgot.

5
00:00:09,000 --> 00:00:10,000
42
"""
WEBVTT = """WEBVTT - a film
Kind: captions

STYLE
::cue { color: red }

opening
00:01.000 --> 00:02.000 align:start position:10%
<v Bob>I went to <c.loud>the station</c> to see

NOTE check this
with the editor

00:02.100 --> 00:04.000
John.

00:05.000 --> 00:06.000
<v Cy>Did he come?
<v Ann>No, I think he&nbsp;forgot.

00:09.000 --> 00:10.000
42
"""
SUBSTATION = """[Script Info]
Title: a film

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:02.00,Main,Bob,0,0,0,,{\\i1}I went to\\Nthe station to see John.
Dialogue: 0,0:00:05.00,0:00:06.00,Main,,0,0,0,,Did he come?
Comment: 0,0:00:05.00,0:00:06.00,Main,,0,0,0,,check this
Dialogue: 0,0:00:07.00,0:00:08.00,Main,,0,0,0,,No, I think he forgot.
Dialogue: 0,0:00:09.00,0:00:10.00,Main,,0,0,0,,42
"""
SPOKEN = ["I went to the station to see John.", "Did he come?", "No, I think he forgot.", "42"]
ROLLING = """WEBVTT

00:00:00.000 --> 00:00:02.000
\x20
so<00:00:00.500><c> today</c><00:00:01.000><c> we</c>

00:00:02.000 --> 00:00:02.010
so today we
\x20

00:00:02.010 --> 00:00:04.000
so today we
bake<00:00:03.000><c> bread</c>
"""
HEADER = "From: Ann <ann@example.org>\nTo: bob@example.org\nSubject: Lunch\n plans\n"
ENVELOPE = "From ann@example.org Wed Mar  4 09:15:00 2026\n"
MBOX = f"""{ENVELOPE}{HEADER}Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

Shall we meet at the caf=E9 by the station, where we had that very good
cake last sum=
mer?

>From there we can walk.
--=20
Ann Lee, Director

{ENVELOPE}{HEADER}Content-Type: multipart/mixed; boundary=a

This is a message in MIME format.
--a
Content-Type: multipart/alternative; boundary=b

--b
Content-Type: text/plain; charset=koi8-r
Content-Transfer-Encoding: base64

{base64.b64encode("Да".encode("koi8-r")).decode()}
--b
Content-Type: text/html

<p>the same again</p>
--b--
--a
Content-Type: text/plain
Content-Disposition: attachment; filename=menu.txt

soup
--a--

{ENVELOPE}{HEADER}
Très bien.

On Wed, 4 Mar 2026 at 09:15, Ann Lee <ann@example.org>
wrote:
> Shall we meet

From me too.

-----Original Message-----
From: Ann
Shall we meet

{ENVELOPE}{HEADER}Content-Type: text/html

<div>See you</div><div>Ann wrote:</div><blockquote><p>Shall we meet</p></blockquote>
<p><b>From:</b> Ann<br><b>Sent:</b> Monday</p><p>Shall we meet</p>
"""
WRITTEN = [
    "Shall we meet at the café by the station, where we had that very good cake last summer?",
    *("From there we can walk.", "Да", "Très bien.", "From me too.", "See you"),
]
IOS = """[3/4/26, 9:14:00\u202fAM] Club: \u200eMessages and calls are end-to-end encrypted.
[3/4/26, 9:15:00\u202fAM] Ann: hi
\u200e[3/4/26, 9:15:30\u202fAM] Ann: \u200eimage omitted
[3/4/26, 9:16:00\u202fAM] \u202a+1 555 0100\u202c: bring: tea \u200e<This message was edited>
and cake
"""
ANDROID = """04/03/2026, 09:14 - Ann created group "Plan: tea"
04/03/2026, 09:15 - Ann: hi
04/03/2026, 09:15 - Ann: <Media omitted>
04/03/2026, 09:15 - Ann: This message was deleted
04/03/2026, 09:16 - Bob van Dam: bring: tea
and cake
"""
IRC = """--- Log opened Wed Mar 04 09:00:00 2026
09:14 -!- ann [~ann@example.org] has joined #tea
09:15 <@ann> hi
09:15  * bob waves
09:16 < bob> bring: tea
and cake
"""
CHATTED = ["hi", "bring: tea", "and cake"]
EXPORTS = {
    "page": (PAGE, PAGE_TEXT),
    "xhtml": ('<?xml version="1.0"?>\n<html><body><p>a b</p></body></html>', ["a b"]),
    "fragment": ("<h2>Tea</h2>\n<p>Hot and\nstrong</p>\n", ["Tea", "Hot and strong"]),
    "subrip": (SUBRIP, SPOKEN),
    "webvtt": (WEBVTT, SPOKEN),
    "substation": (SUBSTATION, SPOKEN),
    "sbv": ("0:00:01.000,0:00:02.000\nWe\n\n0:00:02.000,0:00:03.000\nrest.\n", ["We rest."]),
    "microdvd": ("{1}{50}We need|to rest.\n{60}{90}Yes.\n", ["We need to rest.", "Yes."]),
    "rolling": (ROLLING, ["so today we bake bread"]),
    "no stops": ("1\n00:00:01,000 --> 00:00:02,000\nwe rest\n\n" * 2, ["we rest"] * 2),
    "mbox": (MBOX, WRITTEN),
    "padded": (MBOX.replace("printable\n", "printable \n").replace("sum=", "sum= "), WRITTEN),
    "eml": (HEADER + "\nHello Bob\n", ["Hello Bob"]),
    "flowed": (HEADER + "Content-Type: text/plain; format=flowed\n\na \nb\nc\n", ["a b", "c"]),
    "forwarded": (
        f"{HEADER}\nLook\n\n--- Forwarded message ---\n{HEADER}\nNews\n",
        ["Look", "News"],
    ),
    "ios": (IOS, CHATTED),
    "android": (ANDROID, CHATTED),
    "no-break spaces": (IOS.replace(" ", "\xa0"), CHATTED),
    "irc": (IRC, CHATTED),
    "one message": ("[3/4/26, 9:15] Ann: hi", ["hi"]),
    "wikiextractor": ('<doc id="1" title="Tea">\nTea is hot.\n</doc>\n', ["Tea is hot."]),
}


def read(path, content, stray_cr=False, **how):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return b"".join(find_files(path, **how)[0].read(stray_cr=stray_cr)).decode()


def passages(text):
    return [line.strip() for line in text.split("\n") if line.strip()]


@pytest.mark.parametrize("kind", EXPORTS)
def test_an_export_gives_only_its_text_however_it_is_stored(tmp_path, kind):
    content, expected = EXPORTS[kind]
    windows = "\ufeff" + content.replace("\n", "\r\n")
    assert passages(read(tmp_path / "a.txt", content)) == expected
    assert passages(read(tmp_path / "b.txt", windows, stray_cr=True)) == expected
    assert passages(read(tmp_path / "c", gzip.compress(windows.encode()))) == expected
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        archive.writestr("d", content)
    assert passages(b"".join(find_files(tmp_path / "d.zip")[0].read()).decode()) == expected


@pytest.mark.parametrize("kind", ["page", "subrip", "webvtt", "mbox", "ios"])
def test_blocks_may_end_anywhere(kind):
    content, expected = EXPORTS[kind]
    blocks = [content.encode(), *(character.encode() for character in "\n" + content)]
    assert passages(b"".join(prose("t", iter(blocks))).decode()) == expected * 2


@pytest.mark.parametrize(
    "form",
    [
        "[3/4/26, 9:15] {}: ",
        "[04.03.26, 09:15:00] {}: ",
        "[9:15 pm, 04/03/2026] {}: ",
        "[2026/3/4 下午9:15:00] {}: ",
        "3/4/26, 9:15\u202fPM - {}: ",
        "4/3/26, 9:15 p.\xa0m. - {}: ",
        "04.03.26, 9:15 nachm. - {}: ",
        "4.3.2026 klo 9.15 - {}: ",
        "04-03-2026 09:15 - {}: ",
        "2026. 3. 4. 오후 9:15, {} : ",
        "\u200f٤\u200f/٣\u200f/٢٠٢٦، ٩:١٥ م - {}: ",
        "Mar 4, 2026, 9:15 AM - {}: ",
        "2026-03-04 09:15:00\t{}\t",
        "[09:15] <{}> ",
        "(9:15:00 AM) {}: ",
        "<{}> ",
        "{}, [04.03.26 09:15]\n",
    ],
)
def test_the_forms_of_a_chat_line(tmp_path, form):
    log = f"{form.format('Ann')}hi\n{form.format('Bob')}at 9:15: tea\n"
    assert passages(read(tmp_path / "t.txt", log)) == ["hi", "at 9:15: tea"]


def test_a_chat_keeps_its_lines_and_waits_for_no_more():
    blocks = iter([ANDROID.encode(), b"unread"])
    assert next(prose("t", blocks)).count(b"\n") == ANDROID.count("\n")
    assert list(blocks) == [b"unread"]


def test_a_page_is_known_by_name_and_decoded_once(tmp_path):
    text = read(tmp_path / "t.HTM", "Write &amp;lt;b&amp;gt; or &lt;b&gt; at AT&amp;T; <i>now</i>")
    assert passages(text) == ["Write & lt;b& gt; or < b> at AT&T; now"]


def test_each_message_has_its_own_charset(tmp_path):
    def message(text, charset):
        kind = f"Content-Type: text/plain; charset={charset}\n"
        return f"{ENVELOPE}{HEADER}{kind}\n{text}\n\n".replace("\n", "\r\n").encode(charset)

    texts = {"latin1": "café", "koi8-r": "чай", "utf-8": "thé", "iso-2022-jp": "お茶"}
    mbox = b"".join(message(text, charset) for charset, text in texts.items())
    assert passages(read(tmp_path / "t", mbox)) == list(texts.values())
    unnamed = f"{HEADER}\nчай".encode("koi8-r")
    with pytest.raises(InputError, match=r"message 1 is not valid utf-8.*--encoding"):
        read(tmp_path / "t", unnamed)
    assert passages(read(tmp_path / "t", unnamed, encoding="koi8-r")) == ["чай"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_a_page_names_its_charset_though_not_always_rightly(tmp_path, encoding):
    page = '<html><meta content="text/html; charset=ISO-8859-1"><p>café “noir”</p>'
    assert passages(read(tmp_path / "t", page.encode(encoding))) == ["café “noir”"]


@pytest.mark.parametrize("flags", [{}, {"paragraphs": True}])
def test_no_ngram_spans_two_messages(tmp_path, flags):
    (tmp_path / "t.txt").write_text("[3/4/26, 9:15] Ann: red fox\n[3/4/26, 9:16] Bob: old cat\n")
    model = ngram.build(tmp_path / "t.txt", **flags)
    assert [model.count(words) for words in ("red fox", "fox old", "ann")] == [1, 0, 0]


@pytest.mark.parametrize("name", ["t.txt", "t.csv"])
@pytest.mark.parametrize(
    "content",
    [
        "the\t5000\nof\t3000\n",
        "the 5000\nof 3000\nand 2000\n",
        "word,count\nand,20\nof,30\nthe,50\n",
        "5000 the\n3000 of\n2000 and\n",
        "      3 i want to go\n     12 we need to rest\n",
        "<s> i want\t3\ni want to\t3\nwant to go\t1\n",
        "".join(f"of the{'e' * n} {90 - 3 * n}\n" for n in range(20)),
    ],
    ids=lambda value: value[:12],
)
def test_a_count_list_is_named(tmp_path, name, content):
    with pytest.raises(InputError, match="list of words or n-grams with counts"):
        read(tmp_path / name, content)


@pytest.mark.parametrize(
    "content", ['<?xml version="1.0"?>\n<a>b</a>', "<rss>\n <item>b</item></rss>", '<a1><b c="d"/>']
)
def test_xml_is_named(tmp_path, content):
    with pytest.raises(InputError, match="is an XML document"):
        read(tmp_path / "t.txt", content)


@pytest.mark.parametrize(
    "content",
    [
        "<s> <unk> said so </s>\n<s> we rest </s>\n",
        "<unk> said so\n<unk> did too\n",
        "<br />A fine film.<br /><br />See it.\n",
        "<b><i>Hello</i></b> there\n",
        "<p>One post</p>\n" + "and a plain one\n" * 20,
        "<3 you all\n<3 me too\n",
        "From here we walk, at 9:15 sharp.\nNote: bring tea\n",
        "From: the editor\nTo: our readers\n\nThank you.\n",
        "Subject: verbs\nObject: nouns\n",
        "1:10 And he said: go\n1:11 And he said: stay\n",
        "9:00 - 10:00 Breakfast\n10:00 -> 11:00 Walk\n",
        "3/4/26 9:15 - went to the shop\n3/5/26 9:15 - stayed at home\n",
        "[3/4/26, 9:15] Ann: hi\n" + "is how a line of it looks\n" * 20,
        "".join(f"Chapter {n}\n" for n in range(1, 30)),
        "".join(f"{n} In the year {'x' * n}\n" for n in range(1, 30)),
        "I am 42\nShe was born in 1984\nWe won by 3\n",
        "1\n2\n3\n",
    ],
    ids=lambda value: value[:14],
)
def test_prose_is_not_taken_for_an_export(tmp_path, content):
    assert read(tmp_path / "t.txt", content) == content


STORY = "We walked to the old mill by the river, and nobody spoke of what had happened there. " * 9


def notes(folder, content, paragraphs=False):
    for name in "abc":
        (folder / f"{name}.txt").write_text(content)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InputWarning)
        list(Corpus(folder).pieces(text_settings(paragraphs=paragraphs)))
    return [str(each.message) for each in caught]


@pytest.mark.parametrize("width", [60, 72, 100])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_wrapped_text_is_noted_once(tmp_path, width, gap):
    book = gap.join([textwrap.fill(STORY, width)] * 3)
    (note,) = notes(tmp_path, book)
    assert "a.txt" in note and "--paragraphs" in note
    assert not notes(tmp_path, book, paragraphs=True)


@pytest.mark.parametrize(
    "content",
    [
        STORY.replace(". ", ".\n"),
        STORY.lower().replace(". ", "\n"),
        STORY.lower().replace(". ", " .\n"),
        f"{STORY}\n" * 9,
        f"<html><p>{textwrap.fill(STORY, 72)}",
    ],
    ids=range(5),
)
def test_other_text_is_not_noted(tmp_path, content):
    assert not notes(tmp_path, content)

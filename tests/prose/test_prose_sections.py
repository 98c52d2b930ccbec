"""Sections of each format. In what is expected, `_` is a mask and `/` parts paragraphs."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ngram.errors import InputError, OptionError
from ngram.inputs.listing import expand
from ngram.inputs.verbatim import VerbatimFile
from ngram.prose import FORMATS, cutting, format_of, sections
from ngram.prose.visible import MASK

HEADER = "From: x@example.com\nSubject: x\n"
CUE = "1\n00:00:01,000 --> 00:00:02,000\n"
CASES = {
    "text": [
        ("a `x` b\n```x\nx\n\nx\n```\nc\n~~~\nx\n~~~\nd", "a _ b / c / d"),
        ("a ```\nx\nx``` b", "a _ / b"),
        ('a <b title="x > x"\nid=x>b</b> <code>x\n\nx</code> <!-- x --> c', "a b _ / _ c"),
        ("a<br>b <own> c < d &amp; e", "a b <own> c < d & e"),
        ("a govern-\nment b govern-\n\n  ment c -\nd", "a _ _ b _ / _ c - d"),
    ],
    "markdown": [
        ("\ufeff---\nx: x\n---\na\n\n    x\n\nb $$ x $$ [[x x]] c", "a / b _ _ c"),
        ("[a](x) [b][x] [x x] [x][] ![c](x)\n\n[x x]: x 'x'", "a b _ _ c"),
        (
            "**re**cieve *un*done __init__ *args coef_ _own a * b",
            "recieve undone _ _ coef_ _own a * b",
        ),
        ("un`x`ed `x`'s caf&eacute; don&rsquo;t \\(x\\) **govern**-\nment", "_ _ _ don’t _ _ _"),
        ("import x from 'x'\n\n!!! x\n\na\n> b", "a b"),
    ],
    "latex": [
        ("a\n\\begin{lstlisting}[x]\nx\n\nx\n\\end{lstlisting}\nb", "a / b"),
        ("\\begin{minted}{x}\nx\n\\end{minted}\n\\begin{pythoncode}\nx\n\\end{pythoncode}\na", "a"),
        ("a\\label{x} b\\cite{x} \\ref {x} \\mintinline{x}|x| {\\tt x {x} x} c", "a _ b _ _ _ _ c"),
        ("\\newcommand{\\x}\n{x}\n\\def\\x#1{x}\na\n\\end{document}\nx", "a"),
        ("a caf\\'e Stra\\ss enbahn govern%\nment govern\\-ment b % x\nc", "a _ _ _ _ _ b c"),
    ],
    "rst": [
        ("===\na\n===\n\nb\nc\n\n.. code:: x\n   :x: x\n\n   x\n\n   x\n\nd", "a / b c / d"),
        (".. note:: a\n   b\n\n   c::\n\n      x\n\n   d\n\n.. own::\n\n   x", "a b / c: / d"),
        (".. warning::\n   :class: x\n\n   a\n\n.. x\n   x\n\n.. _x x: x\n__ x", "a"),
        (".. function:: x(x)\n   x(x, x)\n\n   a\n\n   :param x: b\n   :type x: x", "a / b"),
        ("- a::\n\n      x\n    x\n\n  b\n\n::\n\n  x\n\nc::\n\n> x\n\nd", "a: / b / c: / d"),
        ("a ``x`` :py:x:`x\nx` `x <x>`_ x_ |x| *b* **c** [x]_ d", "a _ _ _ _ _ _ b c d"),
        (">>> x\nx\n\na\n\n.. [1] b\n\n.. versionadded:: x\n   c", "a / b / c"),
        ("== ==\nx  x\n\nx  x\n== ==\n\na\n\n+--+\n|x |\n+--+\n\nx : x\n    b", "a / b"),
    ],
    "asciidoc": [
        (
            "= a\n:x: x\n\nb\nc\n\n[source,x]\n----\nx\n\nx\n----\nd\n// x\n\n  x\nx\n\ne",
            "a / b c / d / e",
        ),
        (
            "a title\n-------\nb\n....\nx\n....\n\n[source]\nx\n\n* c\n  d\n. e",
            "a title / b / c d / e",
        ),
        (
            "a `x\nx` link:x[x] {x} +x+ <<x,x>> *b*\n\nimage::x[]\n\n====\nc\n====",
            "a _ _ _ _ _ _ b / c",
        ),
    ],
    "org": [
        ("#+title: x\n* a\n:ID: x\nb\n  #+BEGIN_SRC x\nx\n\nx\n  #+END_SRC\nc\n: x", "a / b / c"),
        (
            "- a =x x= ~x~ [[x][x]] *b*\n#+begin_quote\nc = d = e\n#+end_quote",
            "a _ _ _ b / c = d = e",
        ),
    ],
    "pod": [
        ("=head1 a\n\nb C<x> C<< x->x >>\n c\n\n  x\nx\n\n=item x\n\nd", "a / b _ _ c / d"),
        ("=begin x\n\nx\n\n=end x\n\na\n\n=cut\n\nx\n\n=pod\n\nb", "a / b"),
    ],
    "html": [
        (
            "<!doctype x><style>x</style><p\nid='x>x'>a\nb</p><p>c<br>d<pre>x</pre>e",
            "a b / c d / e",
        ),
        ("<b>re</b>cieve caf&eacute; <i>govern</i\n>ment a&nbsp;b {{ x }}", "recieve _ _ _ a b _"),
    ],
    "mail": [
        (HEADER + " x\n\na\nb\n\nOn x, x <\nx@x> wrote:\n> x\n\nc\n-- \nx", "a b / c"),
        (HEADER + "Content-Transfer-Encoding: quoted-printable\n\nx x=\nx", ""),
        (HEADER + "Content-Type: multipart/mixed; boundary=x\n\n--x\n\nx\n--x--", ""),
        (HEADER + "\na\n\nFrom: x\nSent: x\n\nx", "a"),
        (HEADER + "\n-----BEGIN PGP SIGNED MESSAGE-----\n\nx", ""),
        (f"From x Mon Jan  4 10:00:00 2021\n{HEADER}\na\n-- \nx\n\n" * 2, "a / a"),
    ],
    "chat": [
        ("1/2/21, 10:00 - x x: a\nb\n1/2/21, 10:01 - x left\n1/2/21, 10:02 - x: <X x>", "a / b"),
        ("[1/2/21, 10:00:00] \u202ax\u202c: a `x`\n[1/2/21, 10:00:01] x: \u200ex", "a _"),
        ("10:00 <x> a\n10:01 -!- x x\n<@x> b\nx: c", "a / b / c"),
    ],
    "subtitles": [
        (f"\ufeff{CUE}<i>a</i>\nb\n\n{CUE}- c\n- X: d", "a b / c / d"),
        ("WEBVTT x\n\nNOTE x\n\nx\n00:01.000 --> 00:02.000 x:x\n<v x x>a", "a"),
        ("Title: x\nDialogue: 0,0:00:01.00,0:00:02.00,x,x,0,0,0,,{\\x}a\\Nb", "a b"),
    ],
    "roff": [
        ('.\\" x\n.TH x 1\n.ftr x x\na\nb \\" x\n.B x\nc', "a b / c"),
        ("a \\fBx x\\fR b \\-\\-x c x\\(aqx \\f[I]x\\f[] d", "a _ b _ c _ _ d"),
        (".nf\nx\n.B x\nx\n.fi\na\n.de x\nx\n..\nb", "a / b"),
    ],
    "commit": [("x: a\n\nb\nc\n# x", "a / b c")],
}


def text_of(blocks, format, paragraphs=False):
    return "".join(each.text for each in sections(blocks, format, paragraphs))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("format", "source", "expected"), [(name, *case) for name in FORMATS for case in CASES[name]]
)
def test_prose(format, source, expected, ending):
    text = text_of([source.replace("\n", ending)], format).replace(MASK, " _")
    paragraphs = [" ".join(each.split()) for each in re.sub("\r\n?", "\n", text).split("\n\n")]
    assert " / ".join(filter(None, paragraphs)) == expected


def test_only_plain_text_keeps_its_line_breaks():
    source = "a\r\n  b\r\n\r\nc\n"
    assert text_of([source], "text") == source
    assert text_of([source], "markdown") == "a b\n\nc\n\n"


def test_a_span_never_crosses_markup():
    (section,) = sections(["# **re**cieve `x` teh mail\n"], "markdown")

    def span(words):
        start = section.text.index(words)
        return section.span(start, start + len(words))

    assert span("teh mail") == (18, 26)
    assert span("recieve") is span(MASK.strip()) is span("mail\n\n") is None


@pytest.mark.parametrize(
    ("format", "lines"), [("text", ["a\n"]), ("chat", ["<x> a\n"]), ("markdown", ["a\n", "\n"])]
)
def test_a_section_does_not_wait_for_later_lines(format, lines):
    blocks = iter([*lines, "later"])
    assert next(sections(blocks, format)).source == "".join(lines)
    assert next(blocks) == "later"


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("part", ["This is a word. ", "word\n", "`x` "])
def test_a_long_text_is_cut_between_words(format, part):
    source = CUE * (format == "subtitles") + part * (150_000 // len(part))
    found = list(sections([source], format))
    assert max(len(each.source) for each in found) <= cutting.SECTION_CHARACTERS
    assert "".join(each.source for each in found) == source
    assert sum(each.text.count("word") for each in found) == source.count("word")


PARTS = [*"\n\n\n\r  `*_[](){}<>$%#\\|~-&'\":é\f\0\1\ufeff", "word", "word ", "govern-\n", "\r\n"]
PARTS += ["```", "<!--", "-->", "<pre>", "</pre>", "<p>", "<b", "&amp;", "&eacute;", "    ", "::"]
PARTS += ["\\emph", "\\x", "\\begin{math}", "\\end{math}", ".. note:: ", ".. x", ">>> ", "== =="]
PARTS += ["To: ", "-- ", "http://", "10:00 <x> ", CUE]
sources = st.lists(st.sampled_from(PARTS), max_size=40).map("".join)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.sampled_from(FORMATS), sources, st.integers(1, 9), st.booleans())
@example("mail", "a\n\n-\nb", 1, False)
@example("text", "a-\nb-\nc", 1, False)
def test_blocks_never_show(format, source, size, paragraphs):
    blocks = [source[at : at + size] for at in range(0, len(source), size)]
    assert "".join(each.source for each in sections(blocks, format, paragraphs)) == source
    assert text_of(blocks, format, paragraphs) == text_of([source], format, paragraphs)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.sampled_from(FORMATS), sources)
def test_every_letter_leads_back_to_a_place_of_its_own(format, source):
    for section in sections([source], format):
        letters = [at for at, each in enumerate(section.text) if each.isalpha()]
        spans = [section.span(at, at + 1) for at in letters]
        assert [section.source[slice(*each)] for each in spans] == [
            section.text[at] for at in letters
        ]
        assert spans == sorted(set(spans))


@pytest.mark.parametrize(
    ("name", "start", "language", "format"),
    [
        ("a.md", "", "restructuredtext", "rst"),
        ("docs/a.RST.gz", "", "", "rst"),
        ("file:///a%2Etex", "", "plaintext", "latex"),
        ("C:\\a\\COMMIT_EDITMSG", "", "", "commit"),
        ("a.md", HEADER, "", "markdown"),
        ("a.txt", "\ufeff" + HEADER.replace("\n", "\r\n"), "", "mail"),
        ("a.adoc", "", "", "asciidoc"),
        ("a.org", "", "", "org"),
        ("a.pod", "", "", "pod"),
        ("-", CUE + "a\n", "", "subtitles"),
        ("-", "<!DOCTYPE html>", "", "html"),
        ("-", "% x\n\\documentclass{x}", "", "latex"),
        ("a.txt", "1/2/21, 10:00 - Ann: a\n1/2/21, 10:01 - Bob: b\n", "", "chat"),
        ("find.1.gz", "'\\\" t\n", "", "roff"),
        ("-", ".nh\n.TH FIND 1\n", "", "roff"),
        ("notes.1", "... and so on.\n", "", "text"),
        ("a.txt", "Note: we meet at 10:00.\n", "", "text"),
    ],
)
def test_formats_are_told(name, start, language, format):
    assert format_of(name, start, language) == format


def test_a_wrong_format_is_refused_at_once():
    with pytest.raises(OptionError, match="text, markdown, latex"):
        sections([], "word")


def read(path, text):
    path.write_bytes(text.encode())
    (stored,) = expand(str(path), [])
    file = VerbatimFile(stored.name, stored.arriving, "utf-8", "strict")
    return "".join(file.text(only_prose=True))


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.eml", HEADER + "\na\n"), ("a.md", '<div>\n<img src="a"/>\n</div>\n\na\n')],
)
def test_a_draft_is_read(tmp_path, name, text):
    assert read(tmp_path / name, text) == text


@pytest.mark.parametrize("field", ["Content-Transfer-Encoding: base64", "Content-Type: text/html"])
def test_mail_with_no_readable_body_is_refused(tmp_path, field):
    with pytest.raises(InputError, match="body is encoded"):
        read(tmp_path / "a.eml", f"{HEADER}{field}\n\nYQ==\n")

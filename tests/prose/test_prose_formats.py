"""What each kind of document leaves to be read as prose. `_` is something in a word's place."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ngram.lsp.document import Document
from ngram.lsp.excerpts import Excerpt
from ngram.lsp.lessons import all_prose
from ngram.lsp.positions import Units
from ngram.prose.formats import format_of, syntax_of
from ngram.prose.latex import latex
from ngram.prose.lines import OPAQUE, SILENT
from ngram.prose.markdown import markdown
from ngram.prose.messages import commit, mail
from ngram.prose.plain import plain
from ngram.prose.visible import MASK


def paragraphs(syntax, text):
    prose = all_prose(Document(text, syntax, Units())).replace(MASK, " _")
    return " / ".join(" ".join(each.split()) for each in prose.split("\n\n") if each)


@pytest.mark.parametrize(
    ("syntax", "text", "expected"),
    [
        (plain, "a\n    b\n\n- c\n  d\n- e\n~~~~~\nf\n```\nx\n```\ng", "a b / c d / e ~~~~~ f / g"),
        (markdown, "---\nx: y\n---\n# a\nb\nc\n***\nd\n===", "a / b c / d"),
        (markdown, "a\n\n---\nb", "a / b"),
        (markdown, "a\n````x\n```\n\nx\n````\nb\n~~~\nx\n~~~", "a / b"),
        (markdown, "a\n    b\n\n    x\n\n\tx\nc", "a b / c"),
        (
            markdown,
            "- a\n\n    b\n\n      x\n  ```\n  x\n  ```\n1. [x] c\n\nd\n\n    x",
            "a / b / c / d",
        ),
        (markdown, "> a\n> b\n>\n> ```\n> x\n> ```", "a b"),
        (markdown, "a `x` b ``x ` x`` c `x\nx` d `x\n\ne", "a _ b _ c _ _ d _ / e"),
        (markdown, "**a**, _b_ c_d ~~e~~ \\#f", "a, b c_d e #f"),
        (
            markdown,
            '[a](x(x) "x") ![b](x) [c][x] d[^x] <http://x> www.x.y\n\n[x]: x',
            "a b c d _ _",
        ),
        (markdown, 'a <b x="x"\nx>b</b> <code>x</code> <!-- x\n\nx --> c', "a b _ / c"),
        (markdown, "<pre>\nx\n\nx\n</pre>\na < b", "a < b"),
        (markdown, "a $x$ for $5 or $6\n$$\nx\n$$\nb", "a _ for $5 or $6 / b"),
        (markdown, "| a | b |\n|---|:-:|\n| c | d |", "a | b | / c | d |"),
        (latex, "\\documentclass{x}\n\\title{x}\n\\begin{document}\na\n\\end{document}", "a"),
        (latex, "\\section*{a}\nb \\emph{c}, d~\\cite[x]{x}\n5\\% e % x\nf", "a / b c, d _ 5% e f"),
        (latex, "a $x \\$ x$ b \\(x\nx\\) c $$x$$ d $x\n\ne", "a _ b _ _ c _ d _ / e"),
        (latex, "a\n\\begin{verbatim}\nx\n\nx\n\\end{verbatim}\nb \\verb|x%| c", "a / b _ c"),
        (latex, "\\begin{align*}x\\\\\nx\\end{align*} a", "_ a"),
        (latex, "\\begin{itemize}[x]\n\\item a\nb\n\\item[x] c\n\\end{itemize}", "a b / c"),
        (latex, "a \\own{x{x}\nx}{x} b \\href{x%x}{c} \\LaTeX{} d\\\\[x]", "a _ _ b c _ d"),
        (latex, "a caf\\'e na\\\"{i}ve Stra\\ss e ``b'' \\label{x} c", 'a _ _ _ "b" _ c'),
        (latex, "a\n% x\nb", "a / b"),
        (mail, "To: x\n x\nSubject: x\n\nb\nOn x, x wrote:\n> x\nc\n-- \nx\n\nx", "b / c"),
        (mail, "To: x\n--text follows this line--\na\n-----Original Message-----\nx", "a"),
        (plain, "a `x` ``b'' ``c''", "a _ ``b'' ``c''"),
        (mail, "Note: a\nb", "Note: a b"),
        (commit, "x(x): a\nb\n# x\n\n    x\n\nc\n\nSigned-off-by: x\nFixes: x", "a / b / c"),
        (commit, "a\n# ------------------------ >8 ------------------------\nx", "a"),
        (commit, "\n# x\ndiff --git x\n x", ""),
    ],
)
def test_prose(syntax, text, expected):
    assert paragraphs(syntax, text) == paragraphs(syntax, text.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize(
    ("language", "name", "syntax"),
    [
        ("text", "a.txt", plain),
        ("plaintext", "a", plain),
        ("text", "COMMIT_EDITMSG", commit),
        ("git-commit", "a", commit),
        ("", "a.MD", markdown),
        ("LaTeX", "a", latex),
        ("plaintex", "a", latex),
        ("message", "a", mail),
        ("text", "mutt-host-1", mail),
    ],
)
def test_kinds(language, name, syntax):
    assert syntax_of(format_of(f"file:///notes.md/{name}", "", language)) is syntax


PARTS = [*"\n\n\n  `*_[](){}<>$%#\\|~-&'é", "```", "word", "<!--", "-->", "<pre", "\\emph", "\\x"]
PARTS += ["\\begin{math}", "\\end{math}", "\\verb", "    ", "To:", "-- ", "http://"]


@settings(max_examples=400)
@given(st.sampled_from([plain, markdown, latex, mail, commit]), st.lists(st.sampled_from(PARTS)))
def test_every_letter_of_prose_leads_back_to_its_place(syntax, parts):
    document = Document("".join(parts), syntax, Units())
    document.read(len(document.lines))
    for line in document.lines:
        for read, written in zip(line.reading.prose, line.text, strict=True):
            assert read in (written, OPAQUE, SILENT, " ", "-", "\f", '"', "'")
    excerpt = Excerpt(document.lines)
    for at, character in enumerate(excerpt.text):
        number, column = excerpt.position(at)
        assert not character.isalpha() or document.lines[number].text[column] == character

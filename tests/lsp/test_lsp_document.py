"""Positions, incremental edits, and what is checked and learned after them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ngram.keyboard.proofreading.proofreader import Proofreader
from ngram.lsp import checking
from ngram.lsp.document import Document, Position
from ngram.lsp.lessons import take_written
from ngram.lsp.origins import OPENED
from ngram.lsp.positions import Units
from ngram.lsp.reviewing import Reviewer, chunks
from ngram.prose.latex import latex
from ngram.prose.markdown import markdown
from ngram.prose.plain import plain
from ngram.public.starter import default_model

WIDTHS = {
    "utf-8": lambda code: 1 + (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF),
    "utf-16": lambda code: 1 + (code > 0xFFFF),
    "utf-32": lambda code: 1,
}


def texts(*parts):
    return st.lists(st.sampled_from(parts), max_size=25).map("".join)


def text_of(document):
    return "".join(line.text + line.ending for line in document.lines)


def place(text, offset):
    *before, last = re.split(r"\r\n|\r|\n", text[:offset])
    return Position(len(before), len(last))


def edit(document, start, end, new):
    text = text_of(document)
    document.replace(place(text, start), place(text, end), new)


def swap(document, old, new):
    start = text_of(document).index(old)
    edit(document, start, start + len(old), new)


def reviewer_of(keyboard):
    return Reviewer(keyboard.predictor, lambda: Proofreader(keyboard.predictor, keyboard.indexes))


def check(document, reviewer):
    """Returns how many characters were proofread."""
    document.read(len(document.lines))
    reviewer.follow([line.reading.prose for line in document.lines])
    for words in iter(reviewer.count, None):
        checking.recheck_uses(document, words)
    size = 0
    while batch := checking.next_batch(document, max(document.caret.line - 1, 0)):
        reviews = [(at, reviewer.review(each)) for at, each in chunks(batch.excerpt.text)]
        checking.record(batch, reviews)
        size += len(batch.excerpt.text)
    return size


@given(st.sampled_from(list(WIDTHS)), texts("a", "é", "€", "😀", "\ud83d"), st.integers(0, 80))
def test_units(encoding, line, beyond):
    if encoding == "utf-8":  # which has no lone surrogates
        line = line.replace("\ud83d", "")
    units, starts = Units(encoding), [0]
    for each in line:
        starts.append(starts[-1] + WIDTHS[encoding](ord(each)))
    assert [units.count(line, column) for column in range(len(starts))] == starts
    assert units.column(line, beyond) == sum(start <= beyond for start in starts) - 1


MARKUP = texts("\n", "\n", "\r", "\r\n", "\n" * 40, "a ", "😀", "\f", "```", "$", "    ", "- ")


@settings(max_examples=300)
@given(st.sampled_from([markdown, latex]), MARKUP, st.data())
def test_edits_leave_what_opening_the_result_would(syntax, text, data):
    document = Document(text, syntax, Units())
    for _ in range(4):
        document.read(data.draw(st.sampled_from([0, 2, 1000])))
        places = [at for at in range(len(text) + 1) if text[max(at - 1, 0) : at + 1] != "\r\n"]
        start, end = sorted(data.draw(st.sampled_from(places or [0])) for _ in range(2))
        edit(document, start, end, new := data.draw(MARKUP))
        text = text[:start] + new + text[end:]
        assert text_of(document) == text
    fresh = Document(text, syntax, Units())
    for each in document, fresh:
        each.read(len(each.lines))
    assert len(document.unchecked) == len(fresh.lines)
    for ours, theirs in zip(document.lines, fresh.lines, strict=True):
        assert (ours.text, ours.reading) == (theirs.text, theirs.reading)
        assert len(ours.origins) == len(theirs.origins)


@settings(max_examples=200)
@given(texts("o", "O", " ", ". ", "\n"), st.data())
def test_a_character_keeps_its_origin(text, data):
    document = Document(text, plain, Units())
    for _ in range(5):
        text = text_of(document)
        start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
        new = data.draw(texts("n", " ", "\n"))
        if data.draw(st.booleans()):  # as from an editor that sends the whole text
            start, end, new = 0, len(text), text[:start] + new + text[start:]
        edit(document, start, end, new)
    for line in document.lines:
        for character, origin in zip(line.text, line.origins, strict=False):
            assert character == " " or (origin == OPENED[0]) == (character != "n")


def test_a_block_of_code_changes_no_confidence():
    model, code = default_model(), "```\n" + "x = 1\n" * 50 + "```\n"
    text = "I want to receive the mail.\n\n" * 20 + code + "\nI want to receive the mael.\n"
    document = Document(text, markdown, Units())
    check(document, reviewer_of(model))
    found = [each[2:] for line in document.lines for each in line.findings]
    assert found == [each[2:] for each in model.check(text, format="markdown")] != []


@given(st.data())
def test_checking_after_edits_agrees_with_checking_anew(mail_model, data):
    lines = texts("I want to recieve the mail.\n", "Thanks for the qwzxkjh.\n", "```\n", "\n")
    document, reviewer = Document(data.draw(lines), markdown, Units()), reviewer_of(mail_model)
    for _ in range(3):
        check(document, reviewer)
        start, end = (Position(data.draw(st.integers(0, document.end.line)), 0) for _ in range(2))
        document.replace(start, end, data.draw(lines))
    fresh, found = Document(text_of(document), markdown, Units()), []
    for each, its_reviewer in (document, reviewer), (fresh, reviewer_of(mail_model)):
        check(each, its_reviewer)
        found.append([[fix[:2] for fix in line.findings] for line in each.lines])
    assert found[0] == found[1]


def test_a_key_has_only_its_neighbourhood_read_and_checked(mail_model):
    read = []

    def counting(line, state):
        read.append(line)
        return markdown(line, state)

    document = Document("I want to receive the mail.\n" * 3000, counting, Units())
    reviewer = reviewer_of(mail_model)
    assert check(document, reviewer) > 80_000
    read.clear()
    document.replace(Position(1500, 13), Position(1500, 15), "ie")
    assert check(document, reviewer) < 1000 and read == ["I want to recieve the mail."]
    assert [n for n, line in enumerate(document.lines) if line.findings] == [1500]
    document.replace(Position(0, 0), Position(0, 0), "```\n")
    assert len(read) < 50


def test_a_long_line_is_checked_in_chunks_that_an_edit_leaves_alone(sample_files):
    text = " ".join(sample_files[0].read_text(encoding="utf-8").split())
    before, after = ([each for _, each in chunks(x)] for x in (text, "So. " + text))
    assert "".join(before) == text and len(before) > 20
    assert len(set(after) - set(before)) <= 2


OLD = "The old sentence was here from the very start. It is short.\n\n"


@pytest.fixture
def draft():
    return Document(OLD, markdown, Units())


@pytest.fixture
def saved(draft, mail_model):
    return lambda: [" ".join(each.split()) for each in take_written(draft, mail_model.predictor)]


def append(document, text):
    for key in text:
        document.replace(document.end, document.end, key)


def test_a_sentence_is_learned_when_finished_and_once(draft, saved):
    append(draft, 'We met Mr. Hill. "Did\nwe *really*')
    assert saved() == ["We met Mr. Hill."]
    append(draft, '?" Yes.')
    assert " ".join(saved()) == '"Did we really?" Yes.'
    swap(draft, "met", "saw")
    append(draft, "\n\nDear Ann")
    assert saved() == []
    append(draft, "\n\n```\nNo code.\n```\n")
    assert saved() == ["Dear Ann"]
    text = text_of(draft)
    edit(draft, 0, len(text), "")
    append(draft, text.replace("saw", "met"))
    assert saved() == []


def test_old_text_is_not_learned(draft, saved):
    swap(draft, "short", "long")
    swap(draft, first := "The old sentence was here from the very start.", "")
    edit(draft, len(text_of(draft)), len(text_of(draft)), first.replace(" from", "\nfrom"))
    swap(draft, "very", "first")
    append(draft, " It is short.")
    assert saved() == []


def test_a_long_paste_is_not_learned(draft, saved):
    draft.replace(draft.end, draft.end, "".join(f"They wrote {n} lines. " for n in range(99)))
    append(draft, "I wrote one.")
    assert saved() == ["I wrote one."]


@pytest.mark.parametrize("pasted", ["Bob is ill.", "他们昨天写了很多" * 4 + "。"])
def test_a_short_paste_is_not_learned_but_a_suggested_phrase_is(draft, saved, pasted):
    draft.replace(draft.end, draft.end, f"{pasted}\n\n")
    append(draft, "Thanks f")
    draft.known.offered.append("for the kind words")
    draft.replace(draft.end, draft.end, "or the kind words")
    append(draft, ".")
    assert saved() == ["Thanks for the kind words."]


def test_wrapping_anew_keeps_origins(draft, saved):
    sentences = [f"I wrote {n} lines." for n in range(99)]
    append(draft, " ".join(sentences))
    edit(
        draft,
        0,
        len(text_of(draft)),
        text_of(draft).replace(" wrote", "\nwrote").replace(" is", "\nis"),
    )
    assert saved() == sentences


def test_a_sentence_before_one_that_starts_alike(draft, saved):
    edit(draft, 0, len(OLD), "The end. " + OLD)
    assert saved() == ["The end."]

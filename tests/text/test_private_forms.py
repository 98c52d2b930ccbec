"""Private text is masked when it is wrapped, in full-width forms, or a bare domain."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scanning import read, scan, scanner, scanner_without_rules, tokens

import ngram

WORDS = ["Call", "555", "867", "5309", "(555)", "867-", "4111", "DE89", "é", "12", "now.", "&amp;"]
WRAPS = [" ", "\n", "\r\n", "\r", " \n", "\n\t  "]


def full_width(text):
    return "".join(each if each == " " else chr(ord(each) + 0xFEE0) for each in text)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(WRAPS)), max_size=8))
def test_a_wrapped_paragraph_is_masked_as_on_one_line(parts):
    wrapped, line = "".join(map("".join, parts)), " ".join(word for word, _ in parts)
    assert tokens(wrapped, paragraphs=True) == tokens(line)
    starts = scan(wrapped, paragraphs=True).offsets, scan(line).offsets
    assert [wrapped.encode()[at] for at in starts[0]] == [line.encode()[at] for at in starts[1]]


@pytest.mark.parametrize("gap", ["\n\n", "\r\n \r\n", "\n\xa0\n", "\r\r"])
def test_a_number_ends_with_its_paragraph(gap):
    assert read(f"Call 555 867{gap}5309 now", paragraphs=True) == "call 555 867 | 5309 now"


def test_lines_that_are_read_apart_stay_apart():
    assert read("Call 555 867\n5309 now") == "call 555 867 | 5309 now"


@pytest.mark.parametrize(
    "private", ["zorvath@example.org", "http://example.com/a", "555.867.5309", "@zorvath", "shit"]
)
def test_full_width_forms_are_masked(private):
    assert read(f"see {full_width(private)} now") == "see _UNK_ now"


def test_a_full_width_word_is_the_plain_word():
    model = ngram.build_from_lines([f"we {full_width('find')} it"])
    assert model.complete(f"we {full_width('fi')}") == model.complete("we fi") == ["find"]


@pytest.mark.parametrize(
    ("rule", "text", "before"),
    [
        ("wrapped-lines", "555 867\n5309", "555 867 5309"),
        ("full-width", "zorvath\uff20example.org", "zorvath _UNK_"),
        ("bare-domains", "example.it", "example | it"),
    ],
)
def test_a_model_without_the_rule_reads_as_it_did(rule, text, before):
    assert read(text, by=scanner(paragraphs=True)) == "_UNK_"
    assert read(text, by=scanner_without_rules(rule, paragraphs=True)) == before

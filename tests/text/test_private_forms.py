"""Private text is masked when it is wrapped, in full-width forms, or written loosely."""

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


@pytest.mark.parametrize(
    "private", ["zorvath\ufe6bexample\ufe52org", "\U0001d42c\U0001d421\U0001d422\U0001d42d"]
)
def test_small_and_bold_forms_are_masked(private):
    assert read(f"see {private} now") == "see _UNK_ now"


def test_a_full_width_word_is_the_plain_word():
    model = ngram.build_from_lines([f"we {full_width('find')} it"])
    assert model.complete(f"we {full_width('fi')}") == model.complete("we fi") == ["find"]


DOTTED_NUMBERS = """
    555. 867. 5309; 555 . 867 . 5309; 555 .867 .5309; 555. 867.5309; 555.867. 5309; 555. 867-5309;
    (555) 867. 5309; (555). 867. 5309; 1 555. 867. 5309; +44. 20. 7946. 0958; 06. 12. 34. 56. 78;
    612. 345. 678; 555. 867. 2012; 555.\xa0867.\xa05309
"""
SHORT_ADDRESSES = """
    jane.doe@gmail; jane@gmail; jane_doe+x@gmail's; root@localhost; o'neil@mail; ebay.it; eBay.it;
    m.ebay.it; vg.no; kino.to; about.me
"""


@pytest.mark.parametrize("private", f"{DOTTED_NUMBERS};{SHORT_ADDRESSES}".split(";"))
def test_a_loosely_written_number_or_address_is_one_mask(private):
    private = private.strip()
    assert read(f"see {private} now") == "see _UNK_ now"
    assert read(f"{private}, or {private}. Next") == "_UNK_ , or _UNK_ | next"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Route 66. 555-867-5309", "route 66 | _UNK_"),
        ("on 4/29/2012 555. 867. 5309", "on 4/29/2012 _UNK_"),
        ("on 4/29/2012. 3500 came", "on 4/29/2012 | 3500 came"),
        ("pages 123-145. 2009", "pages 123-145 | 2009"),
        ("12. 03. 2012. 10:30", "12 | 03 | 2012 | 10:30"),
        ("19.99. 24.99. 29.99", "19.99 | 24.99 | 29.99"),
        ("101. 102. 103", "101 | 102 | 103"),
        ("#tbt@bo", "#tbt _UNK_"),
        ("at last.@bo", "at last | _UNK_"),
        ("Fridays@7pm", "fridays 7pm"),
        ("rain today.it was wet", "rain today | it was wet"),
        ("I couldn't.so I left", "i couldn't | so i left"),
        ("sehr gut.so ist es", "sehr gut | so ist es"),
    ],
)
def test_sentences_that_look_like_a_number_or_address_stay(text, expected):
    assert read(text) == expected


def test_no_keyboard_finishes_a_dotted_number():
    model = ngram.build_from_lines(["5309 is odd", "5310 is even"])
    assert "5309" in model.complete("room 867. 53")
    assert "5309" not in model.complete("call 555. 867. 53")


@pytest.mark.parametrize(
    ("rules", "text", "before"),
    [
        ("wrapped-lines", "555 867\n5309", "555 867 5309"),
        ("full-width", "zorvath\uff20example.org", "zorvath _UNK_"),
        ("bare-domains short-addresses", "example.it", "example | it"),
        ("short-addresses", "ebay.it", "ebay | it"),
        ("short-addresses", "jane.doe@gmail", "jane | doe _UNK_"),
        ("spaced-dots", "555. 867. 5309", "555 | 867 | 5309"),
    ],
)
def test_a_model_without_the_rule_reads_as_it_did(rules, text, before):
    assert read(text, by=scanner(paragraphs=True)) == "_UNK_"
    assert read(text, by=scanner_without_rules(*rules.split(), paragraphs=True)) == before


def test_an_innocent_word_may_begin_before_its_root():
    assert read("ぱちんこ", language="ja") == "ぱ ち ん こ"
    assert read("のちんこ", language="ja") == "の _UNK_"
    assert read("ぱちんこ", by=scanner_without_rules("inner-roots", language="ja")) == "ぱ _UNK_"


def keycaps(text, style="\ufe0f"):
    return "".join(f"{each}{style}\u20e3" if each.isdigit() else each for each in text)


@pytest.mark.parametrize("style", ["", "\ufe0f"])
@pytest.mark.parametrize(
    "number",
    ["5558675309", "555 867 5309", "(555) 867-5309", "1-800-867-5309", "+33 6 12 34 56 78"],
)
def test_a_number_in_keycap_emoji_is_masked(number, style):
    text = f"call {keycaps(number, style)} now"
    assert read(text) == "call _UNK_ now"
    assert scanner().context(text, 3)[0] == ["call", "_UNK_", "now"]
    assert scanner().tokens(text, emoji=True).scan.emoji is None


def test_keycaps_that_are_no_private_number_stay():
    assert read(f"{keycaps('1')} 251234 fans {keycaps('2026')}") == "1 251234 fans 2 0 2 6"

"""Emoji are read whole, beside tokens that stay as they were."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scanning import scanner

from ngram.text._scanner import emoji_pairs
from ngram.text.emoji import as_emoji, bare, catalogue, words_before

SCANNER = scanner(block=("big secret",))
FAMILY = "👨\u200d👩\u200d👧"
# These are read as a sentence's end, a dash and a letter.
PUNCTUATION_AND_LETTERS = {"‼", "⁉", "〰", "〽", "ℹ"}
PARTS = ["🎂", "👍", "🏽", "\u200d", "\ufe0f", "\u20e3", "🇩", "🇪", "1", "#", "big", "secret", "go"]
TEXTS = st.lists(st.sampled_from([*PARTS, *'   .("\n', "&amp;", "a@b.org"]), max_size=30).map(
    "".join
)


def uses(text, start=0, stop=None):
    """Each use of an emoji, with the words that it follows."""
    text = text.encode()
    tokens = SCANNER.tokens((text, start, len(text) if stop is None else stop), emoji=True)
    if (found := tokens.scan.emoji) is None:
        return []
    pairs = (emoji_pairs(use[None], tokens.ids) for use in found.uses)
    return [
        (bare(found.sequences[each[0, 0]]), " ".join(tokens.words.strings(each[:-1, 1].copy())))
        for each in pairs
    ]


@pytest.mark.parametrize("row", [[0, 2, 1], [0, 0, 4], [0, 0]])
def test_a_use_outside_the_tokens_is_refused(row):
    with pytest.raises(IndexError):
        emoji_pairs(np.array([row], np.uint32), np.zeros(3, np.uint32))


def test_every_emoji_is_read_whole():
    every = [each for each in catalogue().values() if not SCANNER.roles(each).masked]
    read = {emoji for emoji, _ in uses("\n".join(f"go {each} on" for each in every))}
    assert read <= catalogue().keys()
    assert set(map(bare, every)) - read <= PUNCTUATION_AND_LETTERS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Happy birthday! 🎂", [("🎂", "happy birthday")]),
        ("tea\n🎂", [("🎂", "")]),
        ("so good😂😂😂", [("😂", "so good")]),
        ("pizza 🍕 and beer 🍺 🎉", [("🍕", "pizza"), ("🍺", "and beer"), ("🎉", "and beer")]),
        ("match 🇩🇪🇫🇷", [("🇩🇪", "match"), ("🇫🇷", "match")]),
        (f"us {FAMILY}👍🏽", [(FAMILY, "us"), ("👍🏽", "us")]),
        ("mail bo@example.org now 📧", [("📧", "mail now")]),
        ("my big 🤫 secret", [("🤫", "my")]),
        ("cake &#x1F382;", [("🎂", "cake")]),
        ("Acme© 5° ±", []),
    ],
)
def test_an_emoji_follows_the_unmasked_words_of_its_line(text, expected):
    assert uses(text) == expected


@settings(derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_tokens_stay_and_lines_are_read_apart(one, other):
    plain, noted = (SCANNER.tokens(one, emoji=emoji) for emoji in (False, True))
    assert plain.ids.tolist() == noted.ids.tolist()
    assert uses(f"{one}\n{other}") == uses(one) + uses(other)


@settings(derandomize=True, deadline=None)
@given(TEXTS, st.integers(1, 100))
def test_each_use_belongs_to_one_of_two_overlapping_pieces(text, cut):
    assert Counter(uses(text, 0, cut) + uses(text, cut)) == Counter(uses(text))


@given(st.binary(max_size=12), st.integers(0, 18))
@settings(derandomize=True, deadline=None)
def test_broken_bytes_do_not_hide_the_next_line(noise, length):
    text = FAMILY.encode()[:length] + noise + "\n\n🎂".encode() + FAMILY.encode()[:length]
    assert "🎂" in SCANNER.scan([(text, 0, len(text))], emoji=True).emoji.sequences


def test_a_query_has_the_words_that_a_build_counts():
    assert words_before(SCANNER, "old\ntea ☕ Happy birthday 🎂 ") == ["birthday", "happy"]
    assert (as_emoji("❤"), as_emoji("★"), as_emoji("🎂🎂")) == ("❤\ufe0f", None, None)

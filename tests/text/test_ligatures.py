"""Ligatures read as their letters."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scanning import read, scan, scanner, scanner_without_rules, tokens

import ngram
from ngram.text.raw import raw_scanner

LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "st": "ﬆ", "ij": "ĳ"}
PARTS = [*LIGATURES, *"aé.:/@ \n", "example", "<b>", "&amp;", "1.2", "ff:" * 5, "e\u0301"]


def typeset(text):
    return re.sub("|".join(LIGATURES), lambda letters: LIGATURES[letters[0]], text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We ﬁnd the oﬃce ﬂoor ﬅill", "we find the office floor still"),
        ("&filig;nd &#64257;nd", "find find"),
        ("Ĳssel ǆep ﬓ", "ijssel džep մն"),
        ("\ufeb3\ufefc\ufee1", "سلام"),
        ("æ œ ß և ½", "æ œ ß և ½"),
        ("ﬁ\u0301n", "fín"),
        ("see example.ﬁ or ﬀ:ﬀ:ﬀ:ﬀ:ﬀ:ﬀ", "see _UNK_ or _UNK_"),
        ("a ﬂorp and ﬁne ﬂump", "a _UNK_ and _UNK_"),
        ("a sniffle", "a _UNK_"),
    ],
)
def test_tokens(text, expected):
    assert read(text, block=("florp", "fine flump", "sniﬄe")) == expected


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join))
def test_typeset_text_has_the_tokens_and_places_of_the_plain_text(text):
    ligated = typeset(text)
    assert tokens(ligated) == tokens(text)
    assert scanner().context(ligated, 3) == scanner().context(text, 3)
    before = [typeset(text.encode()[:offset].decode()) for offset in scan(text).offsets.tolist()]
    assert scan(ligated).offsets.tolist() == [len(each.encode()) for each in before]


def test_a_word_is_counted_and_suggested_without_them():
    model = ngram.build_from_lines(["we ﬁnd it", "we ﬁnd it", "we find it"])
    assert model.complete("we f") == model.complete("we ﬁ") == ["find"]


def test_a_listed_word_is_hidden_in_tokenised_text():
    model = ngram.build_from_lines(["a ﬂorp ﬂoor"], tokenized=True, block=["florp"])
    assert model.complete("a ﬂ") == ["ﬂoor"]


def test_a_model_without_the_rule_reads_as_it_did_but_is_corrected_with_it():
    old = scanner_without_rules("ligatures")
    assert (read("ﬁnd", by=old), old.alphabet.fold("ﬁnd")) == ("ﬁnd", "ﬁnd")
    assert read("ﬁnd", by=raw_scanner(old)) == "find"

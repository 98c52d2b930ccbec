"""Entries that are parsed on demand give the answers of a dictionary that is parsed whole."""

from itertools import product

import pytest
from spylls.hunspell import Dictionary

from ngram.keyboard.hunspell import HunspellFile

AFFIXES = "SET {}\nFORBIDDENWORD !\nCOMPOUNDFLAG C\nSFX S Y 1\nSFX S 0 s .\n"
STEMS = ["cat/SC", "dog/C", "dogs/!", "Oak/S", "oak", "McDuff/S", "NASA", "straße", "42", "ice tea"]
ODD = [" padded/S", "and\\/or/S", "noted po:noun", "tabbed\tnote", "", "ılık/S", "İzmir", "a·b"]
WORDS = "cat catdog dog oak McDuff nasa straße 42 padded and/or noted tabbed ılık izmir ab zib 18"


@pytest.mark.parametrize(
    ("encoding", "more"), [("UTF-8", ""), ("UTF-8", "LANG tr\nIGNORE ·\n"), ("ISO8859-9", "")]
)
def test_the_answers_are_those_of_spylls(tmp_path, encoding, more):
    (tmp_path / "xx.aff").write_text(AFFIXES.format(encoding) + more, encoding)
    (tmp_path / "xx.dic").write_bytes("\r\n".join(["18", *STEMS, *ODD]).encode(encoding))
    whole = Dictionary.from_files(str(tmp_path / "xx"))
    lookup = HunspellFile(tmp_path / "xx.dic").lookup
    words = [
        case(word + ending)
        for word, ending in product([*WORDS.split(), "ice tea", "İzmir"], ["", "s"])
        for case in (str, str.capitalize, str.upper)
    ]
    assert list(filter(lookup, words)) == list(filter(whole.lookup, words))
    assert lookup("Cats")
    assert not lookup("dogs")

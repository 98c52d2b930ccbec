"""Phrases that are typed by a shortcut."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import ngram
from ngram.cli.personal import personal
from ngram.personal import editing

STORED = Path(__file__).parents[1] / "stored"


def format_of(path):
    return int.from_bytes(path.read_bytes()[60:64])


@pytest.mark.parametrize("correct", [True, False])
@pytest.mark.parametrize("before", ["", "i am ", "i am\n", "ok (", "ok,", "ok—"])
@pytest.mark.parametrize(
    ("typed", "phrase"), [("omw", "on my way"), ("Omw", "On my way"), ("OMW", "ON MY WAY")]
)
def test_the_phrase_comes_first(me, before, typed, phrase, correct):
    me.add("on my way", shortcut="omw")
    first = me.suggest(before + typed, correct=correct)[0]
    assert (first.word, first.start, first.kind) == (phrase, len(before), "shortcut")


def test_only_the_whole_shortcut_is_expanded(me, want_model):
    me.add("good evening", shortcut="e")
    assert me.complete("i want to e", 2) == ["good evening", "eat"]
    assert me.complete("i want to e", 0) == []
    for text in ("we", "e ", "ea", "they'e", "x-e", "a.e", "bo@e", "i want to "):
        assert me.complete(text) == want_model.complete(text)


def test_a_shortcut_is_not_corrected_and_keeps_its_place(me):
    text = "i want to slep"
    assert me.correct(text) == "i want to sleep"
    me.add("see you later, everyone", shortcut="slep")
    assert me.correct(text) == text
    assert me.complete(text, 1, after=" now", repeat=False) == ["see you later, everyone"]


def test_an_address_and_a_shortcuts_own_capitals_are_kept(me):
    me.add("bo@example.org", shortcut="@@")
    me.add("see https://example.org/aB", shortcut=";url")
    me.add("New York City", shortcut="NYC")
    assert me.suggest("write to @@")[0][::3] == ("bo@example.org", 9)
    assert me.complete(";Url", 1) == ["See https://example.org/aB"]
    assert me.complete(";URL", 1) == ["SEE https://example.org/aB"]
    assert me.complete("in NYC", 1) == me.complete("in nyc", 1) == ["New York City"]


def test_another_opening_sees_a_shortcut_come_change_and_go(me, want_model, path):
    with ngram.Personal(want_model, path) as other:
        assert other.shortcuts() == {}
        me.add("on my way", shortcut="omw")
        assert other.complete("omw", 1) == ["on my way"]
        me.add("oh my word", shortcut="OMW")
        assert other.shortcuts() == {"OMW": "oh my word"}
        me.forget("omw")
        assert "oh my word" not in other.complete("omw")


def test_forgetting_names_the_shortcuts_that_hold_the_word_and_keeps_them(me):
    others = {"addr2": "2 Elm Road", "omw": "on my way", "to": "addr", "work-addr": "3 Oak Road"}
    for shortcut, phrase in (others | {"addr": "1 Ash Road"}).items():
        me.add(phrase, shortcut=shortcut)
    me.learn("my addr")
    assert me.forget("my") == (["my"], {}, {"omw": "on my way"})
    assert me.forget("addr", only="shortcut") == ([], {"addr": "1 Ash Road"}, {})
    assert (me.words(), me.shortcuts()) == (["addr"], others)
    assert me.forget("addr", only="word").words == ["addr"]
    assert me.shortcuts() == others
    assert me.forget("addr2").shortcuts == {"addr2": "2 Elm Road"}
    with pytest.raises(ngram.OptionError, match="only"):
        me.forget("omw", only="phrase")


def test_a_dry_run_names_all_that_would_go(me, path):
    me.learn("see Quux and Quuxes")
    me.add("Quux Road", shortcut="quux")
    before = path.read_bytes()
    named = me.forget("quux", dry_run=True)
    assert (sorted(named.words), named.shortcuts) == (["Quux", "Quuxes"], {"quux": "Quux Road"})
    assert path.read_bytes() == before
    assert me.forget("quux") == named


@pytest.mark.parametrize("given", ["hq", "HQ", "12 Quux Road, bo@example.org"])
def test_forgetting_either_side_erases_both(me, path, given):
    me.add("12 Quux Road, bo@example.org", shortcut="hq")
    me.add("on my way", shortcut="omw")
    me.forget(given)
    assert me.shortcuts() == {"omw": "on my way"}
    assert not [each for each in (b"Quux", b"hq", b"example") if each in path.read_bytes()]


@pytest.mark.parametrize(
    ("phrase", "shortcut"),
    [
        ("a", ""),
        ("a", "o w"),
        ("a", "x" * 65),
        ("a", "\ud800"),
        (" ", "x"),
        ("a\0", "x"),
        ("\ud800", "x"),
    ],
)
def test_what_cannot_be_typed_is_refused(me, path, phrase, shortcut):
    with pytest.raises(ngram.OptionError):
        me.add(phrase, shortcut=shortcut)
    assert format_of(path) == 1


def test_limits(me, monkeypatch):
    monkeypatch.setattr(editing, "MAX_SHORTCUTS", 1)
    me.add("Yours,\nBo", shortcut="sig")
    for phrase, shortcut in (("a", "b"), ("a" * 2001, "sig")):
        with pytest.raises(ngram.LimitError):
            me.add(phrase, shortcut=shortcut)
    assert me.shortcuts() == {"sig": "Yours,\nBo"}


def test_a_file_keeps_format_1_until_its_first_shortcut(want_model, path):
    shutil.copyfile(STORED / "personal-1.db", path)
    with ngram.Personal(want_model, path) as me:
        me.learn("i want to go")
        me.forget("zorp")
        before = me.words(), me.blocked(), me.rank("i want to")
        assert format_of(path) == 1
        me.add("on my way", shortcut="omw")
    assert format_of(path) == 2
    with ngram.Personal(want_model, path) as me:
        assert (me.words(), me.blocked(), me.rank("i want to")) == before


def test_a_stored_file_of_format_2_opens_whole(want_model, path):
    shutil.copyfile(STORED / "personal-2.db", path)
    with ngram.Personal(want_model, path) as me:
        assert me.shortcuts() == {"@@": "bo@example.org", "omw": "on my way"}
        assert (me.added(), me.blocked()) == (["Kellynch"], ["go"])
        assert me.predict("we met in", 1) == ["Uppercross"]


def test_the_commands(want_model, path):
    want_model.save(model := path.with_name("en.ngram"))

    def run(command, *arguments):
        return CliRunner().invoke(personal, [command, "-m", str(model), str(path), *arguments])

    assert run("add", "--shortcut", "omw", "on", "my", "way").exit_code == 0
    assert run("shortcuts").output == "omw\ton my way\n"
    assert json.loads(run("shortcuts", "--json").output) == {"shortcuts": {"omw": "on my way"}}
    assert run("complete", "-k", "1", "omw").output == "on my way\n"
    assert "'omw' holds 'my', and stays" in run("forget", "my").output
    assert "Would erase the shortcut 'omw'" in run("forget", "--dry-run", "omw").output
    assert "Erasing the shortcut 'omw'" in run("forget", "on my way").output
    assert run("shortcuts").output == ""

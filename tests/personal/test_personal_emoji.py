"""A typist's own emoji."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import ngram
from ngram.errors import PersonalFileError
from ngram.keyboard.lessons import typed_sentences
from ngram.personal import emoji

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(scope="module")
def base():
    return ngram.build_from_lines(["that is silly 😂", "so sweet 😍", "all right 👍", "hi 👋"] * 9)


@pytest.fixture
def me(base, path):
    with ngram.Personal(base, path) as personal:
        yield personal


def query(path, statement):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(statement).fetchall()


def pairs(path):
    rows = query(path, "SELECT w.word, emoji FROM emoji_pairs p LEFT JOIN words w ON id = p.word")
    return set(rows)


def test_learned_emoji_follow_their_words(me, base, path):
    for _ in range(20):
        me.learn("Happy birthday 🎂")
    me.learn("Off to the club 🏊🏽\u200d♀\ufe0f\n" * 3)
    with ngram.Personal(base, path) as again:
        assert again.emoji("Happy birthday", 1) == ["🎂"]
        assert again.emoji("at the club", 1) == ["🏊🏽\u200d♀\ufe0f"]
        assert again.emoji("that is silly", 1) == ["😂"]
        assert again.words()[-2:] == ["🎂", "🏊🏽\u200d♀\ufe0f"]


def test_an_added_emoji_is_offered_until_it_is_forgotten(me, path):
    me.add(" 🦔 ")
    assert "🦔" in me.emoji("that is silly")
    assert me.added() == me.words() == me.own_words() == ["🦔"]
    assert me.forget("🦔", dry_run=True).words == me.forget("🦔").words == ["🦔"]
    assert "🦔" not in me.emoji("that is silly", 99)
    assert "🦔".encode() not in path.read_bytes()


def test_a_block_covers_every_source_and_skin_tone(me, path):
    me.learn("all right 👍🏽")
    me.block("👍")
    me.learn("fine 👍🏿")
    assert not {"👍", "👍🏽", "👍🏿"} & set(me.emoji("all right thumbs up", 99))
    assert (me.blocked(), me.forget("👍").words, pairs(path)) == (["👍"], ["👍🏽"], set())
    me.unblock("👍")
    assert (me.blocked(), me.emoji("all right", 1)) == ([], ["👍"])


def test_masked_blocked_and_forgotten_words_leave_no_pair(me, path):
    me.block("Zorp")
    me.learn("Quux Zorp bo@example.org call 555 867\n5309 soon 🎂")
    me.learn("dear Quux 🎂")
    me.forget("Quux")
    assert pairs(path) == {("soon", "🎂"), ("dear", "🎂")}


def test_emoji_do_not_change_the_words(me, base, tmp_path):
    me.learn("that is sweet 😍 and so silly 🎂")
    me.add("🦔")
    with ngram.Personal(base, tmp_path / "plain.db") as plain:
        plain.learn("that is sweet and so silly")
        assert me.rank("that is", 20) == plain.rank("that is", 20)
    assert query(tmp_path / "plain.db", "PRAGMA user_version") == [(1,)]


def test_an_emoji_typed_after_a_finished_sentence_is_learned(me):
    assert typed_sentences(me.predictor.scanner, "Hi! 🦔\n", [(4, 6)]) == [(4, 5)]
    me.learn("🦔")
    assert me.words() == ["🦔"]


def test_the_oldest_rare_pairs_are_evicted(me, path, monkeypatch):
    monkeypatch.setattr(emoji, "MAX_PAIRS", 3)
    for text in ("often 🎂\noften 🎂", "old 🎂", "older 🎂", "new 🎂"):
        me.learn(text)
    assert pairs(path) == {("often", "🎂"), ("new", "🎂")}


def test_impossible_values_are_reported_as_damage(me, path):
    me.learn("so nice 🎂")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE emoji SET weight = 'much'")
    with pytest.raises(PersonalFileError, match="damaged"):
        me.emoji("so nice")


@pytest.mark.parametrize("number", [1, 2, 3])
def test_stored_files_keep_their_words_and_take_emoji(base, path, number):
    shutil.copy(STORED / f"personal-{number}.db", path)
    with ngram.Personal(base, path) as me:
        words = me.words()
        if number == 3:
            assert (me.emoji("the club", 1), me.added(), me.blocked()) == (["🎾"], ["🦔"], ["👍"])
        me.add("🦉")
        me.add("on my way", shortcut="omw")
    with ngram.Personal(base, path) as me:
        assert set(me.words()) == {*words, "🦉"}
    assert query(path, "PRAGMA user_version") == [(3,)]

"""What a personal file holds, and what it withstands."""

import os
import shutil
import sqlite3
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import product
from pathlib import Path

import pytest

import ngram
from ngram.personal import editing, file, learning, rows

STORED = Path(__file__).parents[1] / "stored" / "personal-1.db"
NAMES = ["q" + "".join(letters) + "z" for letters in product("bcdghjlmnp", repeat=3)]
PRIVATE = ["bo@example.org", "https://example.org/x", "@bobby", "555-010-9999", "4111111111111111"]
LEARNER = """
import sys, ngram
with ngram.Personal(ngram.build_from_lines(["a b"]), sys.argv[1]) as me:
    for number in range(int(sys.argv[2])):
        me.learn("alpha beta")
        print(number + 1, flush=True)
"""


def all_bytes(path):
    return b"".join(file.read_bytes() for file in path.parent.glob("me.db*")).lower()


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def learner(path, times):
    command = [sys.executable, "-c", LEARNER, path, str(times)]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


@pytest.mark.parametrize("exists", [False, True])
def test_only_the_owner_can_read_the_file_and_its_journal(want_model, path, exists):
    before = os.umask(0)
    try:
        if exists:
            path.touch(0o666)
        with ngram.Personal(want_model, path) as me, rows.changing(me._file) as change:
            change.save(change.find({"word": "word"}))
            modes = {file.name: file.stat().st_mode & 0o777 for file in path.parent.iterdir()}
    finally:
        os.umask(before)
    assert modes == {"me.db": 0o600, "me.db-journal": 0o600}


def test_a_forgotten_word_leaves_no_trace(me, path):
    for start in range(0, 1000, 100):
        me.learn("i want to Zorblax now, Zorblax's #zorblax ex-zorblax")
        me.learn(" ".join(NAMES[start : start + 100]))
    assert b"zorblax" in all_bytes(path)
    me.forget("ZORBLAX")
    assert b"zorblax" not in all_bytes(path)
    assert "zorblax" not in " ".join(me.words() + me.predict("want to", 9999)).lower()
    assert {"now", *NAMES} <= set(me.words())
    ids = {0, *(id_ for (id_,) in sql(path, "SELECT id FROM words"))}
    for *context, packed in sql(path, "SELECT last, earlier, followers FROM contexts"):
        assert {*context, *struct.unpack_from(f"<{len(packed) // 8}I", packed)} <= ids


@pytest.mark.parametrize("kind", ["default", "tokenized", "keep_profanity", "imported"])
def test_masked_text_is_never_stored_or_bridged(want_lines, path, kind):
    options = {kind: True} if kind in ("tokenized", "keep_profanity") else {}
    model, masked = ngram.build_from_lines(want_lines, block=["blorp"], **options), ["blorp"]
    if kind == "imported":
        model.export_arpa(path.with_name("f.arpa"))
        model, masked = ngram.import_arpa(path.with_name("f.arpa")), ["fucked"]
    with ngram.Personal(model, path) as me:
        for text in PRIVATE + masked:
            me.learn(f"before {text} after")
        for text, change in product([*PRIVATE, "x" * 65], (me.add, me.block)):
            with pytest.raises(ngram.OptionError, match="never stored"):
                change(text)
        assert sorted(me.words()) == ["after", "before"]
        assert {each.order for each in me.rank("before", 99)} == {1}
    for part in ("example", "bobby", "9999", "4111", *masked):
        assert part.encode() not in all_bytes(path)


def test_old_text_is_evicted_and_chosen_words_are_not(me, path, monkeypatch):
    monkeypatch.setattr(learning, "MAX_WORDS", 200)
    monkeypatch.setattr(learning, "MAX_NGRAMS", 300)
    monkeypatch.setattr(editing, "MAX_CHOSEN", 2)
    me.add("Kellynch")
    me.block("go")
    for start in range(0, 1000, 50):
        me.learn((" ".join(NAMES[start : start + 50]) + "\n") * 2)
        assert len(me.words()) <= 201
        assert sql(path, "SELECT sum(length(followers)) / 8 FROM contexts")[0][0] <= 300
    assert NAMES[0] not in me.words()
    assert me.predict(NAMES[-2], 1) == [NAMES[-1]]
    with pytest.raises(ngram.LimitError, match="at most 2"):
        me.add("Lyme")
    assert (me.added(), me.blocked()) == (["Kellynch"], ["go"])


def test_a_context_that_is_full_still_takes_a_newcomer(me, path):
    me.learn("".join(f"dear {name}\n" * 2 for name in NAMES))
    assert sql(path, "SELECT max(length(followers)) / 8 FROM contexts") == [(256,)]
    for _ in range(8):
        me.learn("dear Anne")
    shown = [word for word in me.predict("dear", 20) if word in ("Anne", *NAMES)]
    assert shown[:2] == ["Anne", NAMES[-1]]


def test_an_unreadable_file_teaches_nothing(me, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"good words\n")
    (tmp_path / "b.txt").write_bytes(b"caf\xe9 au lait\n")
    with pytest.raises(ngram.InputError):
        me.learn_files([tmp_path / "a.txt", tmp_path / "b.txt"])
    assert me.words() == []


def test_two_users_of_a_file_see_each_change_at_once(me, want_model, path):
    with ngram.Personal(want_model, path) as other:
        for change, shown in [("add", 1), ("block", 0), ("unblock", 1), ("forget", 0), ("add", 1)]:
            getattr(other, change)("Lyme")
            assert me.complete("to lym") == ["Lyme"] * shown


def test_processes_that_create_and_write_together_lose_nothing(want_model, path):
    with learner(path, 20) as one, learner(path, 20) as two, ngram.Personal(want_model, path) as me:
        while one.poll() is None or two.poll() is None:
            assert len(me.predict("alpha")) == 3
        assert (one.returncode, two.returncode) == (0, 0)
        assert me.predict("alpha", 1) == ["beta"]
    assert sql(path, "SELECT uses FROM words WHERE word = 'beta'") == [(40,)]


def test_threads_share_one_personal(me, path):
    def type_(name):
        me.learn(f"dear {name}. dear {name}.")
        return me.complete(f"dear {name}", 1)[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(type_, NAMES[:40])) == NAMES[:40]
    assert sql(path, "SELECT uses FROM words WHERE word = 'dear'") == [(80,)]


def test_a_kill_loses_nothing_committed(want_model, path):
    with learner(path, 10**6) as process:
        for _ in range(10):
            process.stdout.readline()
        process.kill()
        committed = 10 + len(process.stdout.readlines())
    with ngram.Personal(want_model, path) as me:
        assert me.predict("alpha", 1) == ["beta"]
    alpha, beta = sql(path, "SELECT uses FROM words WHERE word IN ('alpha', 'beta')")
    assert alpha == beta >= (committed,)


def overwrite(path, start, data):
    whole = path.read_bytes()
    path.write_bytes(whole[:start] + data + whole[start + len(data) :])


def other_database(path, journal):
    path.unlink()
    sql(path, f"PRAGMA journal_mode = {journal}")
    sql(path, "CREATE TABLE notes (text)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: other_database(path, "DELETE"), "another program's"),
        (lambda path: other_database(path, "WAL"), "another program's"),
        (lambda path: path.write_text("x"), "not a personal file"),
        (lambda path: ngram.build_from_lines(["a"]).save(path.unlink() or path), "not a personal"),
        (lambda path: sql(path, "PRAGMA user_version = 4"), "newer"),
        (lambda path: sql(path, "DROP TABLE contexts"), "damaged"),
        (lambda path: sql(path, "DELETE FROM state"), "damaged"),
        (lambda path: os.truncate(path, 40), "damaged"),
        (lambda path: os.truncate(path, 8192), "damaged"),
        (lambda path: overwrite(path, 3 * 4096, b"\xff" * 4096), "damaged"),
    ],
)
def test_a_file_that_is_not_ours_is_refused_untouched(want_model, path, spoil, message):
    shutil.copyfile(STORED, path)
    spoil(path)
    path.chmod(0o644)
    before = path.read_bytes()
    with pytest.raises(ngram.PersonalFileError, match=f"me.db: .*{message}"):
        ngram.Personal(want_model, path)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (before, 0o644)
    assert list(path.parent.iterdir()) == [path]


def test_unusable_paths_and_a_closed_file(me, want_model, tmp_path):
    for path in (tmp_path, tmp_path / "missing" / "me.db", ""):
        with pytest.raises(ngram.PersonalFileError):
            ngram.Personal(want_model, path)
    me.close()
    with pytest.raises(ngram.PersonalFileError, match="closed"):
        me.predict("i")


def test_a_stored_file_of_format_1_opens_whole(want_model, sample_files, path):
    shutil.copyfile(STORED, path)
    with (
        ngram.Personal(want_model, path) as stored,
        ngram.Personal(want_model, path.with_name("new.db")) as new,
    ):
        lines = sample_files[1].read_text("utf-8").splitlines()[:8]
        new.learn("\n".join(lines))
        new.add("Kellynch")
        new.block("go")
        assert (stored.added(), stored.blocked()) == (["Kellynch"], ["go"])
        assert stored.words() == new.words()
        for line in lines:
            for end in range(len(line)):
                expected = [pytest.approx(tuple(each)) for each in new.suggest(line[:end])]
                assert list(map(tuple, stored.suggest(line[:end]))) == expected
    assert path.stat().st_mode & 0o777 == 0o600


def test_an_older_model_masks_by_todays_rules(path):
    with ngram.Personal(ngram.load(STORED.with_name("plain-1.ngram")), path) as me:
        me.learn("before 10.0.0.1 4111_1111_1111_1111 after")
        assert sorted(me.words()) == ["after", "before"]
        with pytest.raises(ngram.OptionError, match="never stored"):
            me.add("10.0.0.1")


@pytest.mark.skipif(os.name == "nt", reason="these would be real network paths")
@pytest.mark.parametrize("name", [r"\\server\share\me.db", r"\\?\C:\a b#%41é.db", "/{}/me.db"])
def test_sqlite_is_given_the_very_path(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    name = name.format(tmp_path)
    sqlite3.connect(file.file_uri(name), uri=True).close()
    assert os.listdir() == [os.path.basename(name)]


def test_a_failure_to_open_is_not_called_damage(me, want_model, path, monkeypatch):
    monkeypatch.setattr(file, "file_uri", lambda _: f"file:{path}?vfs=missing&")
    with pytest.raises(ngram.PersonalFileError, match="cannot use it") as refusal:
        ngram.Personal(want_model, path)
    assert "remove" not in str(refusal.value)

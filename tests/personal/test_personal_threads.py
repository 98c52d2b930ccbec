"""Queries, closing and forks while another thread is in the middle of a call."""

import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import pytest

import ngram
from ngram.personal import learning, lesson, predictor
from ngram.public import personal as typist

PATIENCE = 60
READING = (lesson.Lesson, "read")
STORING = (learning, "_store_ngrams")


@contextmanager
def paused(call, owner, name):
    """Runs `call` in a thread, which stops at its first use of the named function."""
    reached, resume, original = threading.Event(), threading.Event(), getattr(owner, name)

    def stop(*arguments):
        if not reached.is_set():
            reached.set()
            assert resume.wait(PATIENCE)
        return original(*arguments)

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as pool:
        patch.setattr(owner, name, stop)
        running = pool.submit(call)
        assert reached.wait(PATIENCE)
        try:
            yield resume
        finally:
            resume.set()
        running.result()


@pytest.mark.parametrize("stage", [READING, STORING])
def test_queries_are_answered_during_learning(me, stage):
    with paused(lambda: me.learn("to Lyme. to Lyme."), *stage):
        assert (me.predict("i want to", 1), me.words()) == (["go"], [])
    assert me.complete("to ly", 1) == ["Lyme"]


def test_a_word_blocked_during_learning_is_not_learned(me):
    with paused(lambda: me.learn("to Lyme. to Lyme."), typist, "store_lesson"):
        me.block("Lyme")
    me.unblock("Lyme")
    assert me.words() == ["to"]


@pytest.mark.parametrize("stage", [READING, STORING])
def test_closing_waits_for_learning(me, want_model, tmp_path, stage):
    with ThreadPoolExecutor(1) as pool, paused(lambda: me.learn("Lyme"), *stage):
        assert not wait([pool.submit(me.close)], 0.1).done
    with pytest.raises(ngram.PersonalFileError, match="closed"):
        me.learn("Bath")
    with ngram.Personal(want_model, tmp_path / "me.db") as again:
        assert again.words() == ["Lyme"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("stage", [(predictor, "Habits"), READING, STORING])
def test_a_child_uses_the_file_after_a_fork_in_mid_call(me, want_model, tmp_path, stage):
    def child():
        with ngram.Personal(want_model, tmp_path / "me.db") as own:
            own.add("Bath")
        assert "Bath" in me.complete("to bat", 2)
        me.add("Kellynch")
        me.close()

    me.learn("to go")
    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    with paused(lambda: (me.predict("to"), me.learn("to Lyme")), *stage) as resume:
        threading.Timer(0.2, resume.set).start()
        process.start()
    process.join(PATIENCE)
    process.kill()
    assert process.exitcode == 0
    assert set(me.words()) == {"to", "go", "Lyme", "Bath", "Kellynch"}

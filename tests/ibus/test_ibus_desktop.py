"""`ngram ibus` with a real ibus-daemon, typed into GTK's text fields under Xvfb."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec
from xml.etree import ElementTree

import pytest
from desktop import PROGRAMS, Desktop, eventually

import ngram

pytestmark = pytest.mark.skipif(
    not (find_spec("gi") and all(map(shutil.which, PROGRAMS))) and not os.environ.get("CI"),
    reason="no ibus extra, IBus or Xvfb",
)
IBUS = (sys.executable, "-m", "ngram", "ibus")


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    with Desktop(tmp_path_factory.mktemp("home")) as desktop:
        desktop.log_in()
        yield desktop


@pytest.fixture(scope="module")
def model_path(tmp_path_factory, want_model):
    path = tmp_path_factory.mktemp("models") / "Tom's <small> & model.ngram"
    want_model.save(path)
    return path


@pytest.fixture
def engine(desktop, model_path, tmp_path):
    options = ("-m", model_path, "--personal", tmp_path / "me.db")
    process = desktop.start(*IBUS, *options, stderr=subprocess.PIPE)
    try:
        assert process.stderr.readline().startswith("Ready")
        desktop.ask("switch", "ngram")
        desktop.focus("plain")
        yield process
    finally:
        process.terminate()
    assert process.communicate()[1] == ""


@pytest.fixture
def learned(engine, want_model, tmp_path):
    def stop_and_list():
        engine.terminate()
        assert engine.wait() == 0
        with ngram.Personal(want_model, tmp_path / "me.db") as me:
            return {word.lower() for word in me.words()}

    return stop_and_list


@pytest.mark.parametrize("field", ["plain", "lines"])
def test_taking_suggestions(desktop, engine, field):
    desktop.focus(field)
    desktop.type("i wa")
    desktop.press("Tab", "Tab")
    desktop.expect("words", ["go", "eat", "sleep"])
    desktop.press("alt+2")
    desktop.type(", to slx")
    desktop.press("BackSpace")
    desktop.type("epe")
    desktop.press("Tab")
    desktop.type("we need to ")
    eventually(lambda: desktop.ask()["words"][:1], ["rest"])
    desktop.ask("click", 0)
    desktop.expect(field, "i want to eat, to sleep we need to rest")


def test_keys_that_come_faster_than_the_program(desktop, engine):
    desktop.focus("plain", "i want to")
    desktop.type(" ")
    desktop.expect("words", ["go", "eat", "sleep"])
    desktop.window.send_signal(signal.SIGSTOP)
    desktop.run("xdotool", "type", "slep\tnow")
    desktop.window.send_signal(signal.SIGCONT)
    desktop.expect("plain", "i want to sleep now")


def test_other_keys_reach_the_program(desktop, engine):
    desktop.type("i wa1")
    desktop.press("Left", "Delete", "alt+9", "Home", "shift+Right", "ctrl+x", "End", "ctrl+v")
    desktop.expect("plain", " wai")
    desktop.type(" ")
    desktop.press("Escape", "Tab")
    desktop.type("x")
    desktop.expect("other", "x")
    desktop.expect("plain", " wai ")


def test_only_typed_sentences_are_learned(desktop, learned):
    desktop.focus("lines", "Pasted. ")
    desktop.type("A cafx")
    desktop.press("BackSpace", "dead_acute", "e", "Return")
    desktop.type("Half")
    desktop.expect("lines", "Pasted. A café\nHalf")
    desktop.focus("plain")
    desktop.type("Stop.")
    assert learned() == {"a", "café", "stop"}


def test_secret_fields_get_nothing_and_teach_nothing(desktop, learned):
    lists = desktop.ask()["lists"]
    for field in ("password", "masked", "terminal"):
        desktop.focus(field)
        desktop.type("i wa")
        desktop.press("alt+1")
        desktop.type(". ")
        desktop.press("Return")
        desktop.expect(field, "i wa. ")
    assert desktop.ask()["lists"] == lists
    desktop.focus("plain")
    desktop.type("Open. ")
    assert desktop.ask()["lists"] > lists
    assert learned() == {"open"}


def test_programs_that_report_no_text(desktop, learned):
    prose, password, pin, private, hidden, tab = 0, 8, 9, 1 << 11, 1 << 12, 0xFF09
    ordinary = ("app", prose, 0)
    secret = [
        ("app", password, 0),
        ("app", pin, 0),
        ("app", prose, private),
        ("app", prose, hidden),
    ]
    desktop.ask("leave")
    for client in [*secret, ("xim", prose, 0), ordinary]:
        desktop.expect("focused", False)
        desktop.ask("bare", *client)
        desktop.expect("focused", True)
        assert not any(desktop.ask("key", ord(key))["used"] for key in "Secret. I wa")
        assert desktop.ask("key", tab)["used"] == (client == ordinary), client
        desktop.ask("close")
    desktop.expect("committed", "nt")
    assert learned() == set()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_stopping_loses_no_text(desktop, engine, stop):
    desktop.type("i wa")
    desktop.press("Tab")
    desktop.type("t")
    engine.send_signal(stop)
    engine.wait()
    desktop.run("xdotool", "type", "o go")
    desktop.expect("plain", "i want to go")


def test_a_second_one_is_refused(desktop, engine, model_path):
    assert "already running" in desktop.run(*IBUS, "-m", model_path).stderr


def test_without_a_daemon(tmp_path, model_path):
    done = Desktop(tmp_path).run(*IBUS, "-m", model_path)
    assert done.returncode == 1 and "IBus is not running" in done.stderr


def test_a_bad_model_is_not_installed(tmp_path):
    done = Desktop(tmp_path).run(*IBUS, "-m", "missing.ngram", "--install")
    assert done.returncode == 1 and not list(tmp_path.rglob("*.xml"))


def test_installing_again_keeps_each_option(tmp_path, model_path):
    desktop, model = Desktop(tmp_path), ("-m", str(model_path))
    desktop.run(*IBUS, *model, "--install", check=True)
    options = [*model, *model, "--weights", "0.75,0.25", "--fixed-weights"]
    own = ("--personal", "me.db", "--no-repeat")
    desktop.run(*IBUS, *options, *own, "--install", cwd=tmp_path, check=True)
    [component] = tmp_path.rglob("*.xml")
    command = shlex.split(ElementTree.parse(component).findtext("exec"))
    assert command[5:] == [*options, "--personal", str(tmp_path / "me.db"), "--no-repeat"]


def test_the_daemon_starts_what_was_installed(tmp_path, model_path):
    with Desktop(tmp_path) as desktop:
        desktop.run("ibus", "write-cache", check=True)  # as an earlier session leaves it
        options = ("-m", model_path.name, "--install")
        desktop.run(*IBUS, *options, cwd=model_path.parent, check=True)
        settings = tmp_path / ".config" / "environment.d" / "ngram-ibus.conf"
        desktop.environment.update(each.split("=") for each in shlex.split(settings.read_text()))
        desktop.log_in()
        listed = desktop.run("ibus", "list-engine", "--name-only").stdout.split()
        assert {"ngram", "xkb:us::eng"} <= set(listed)
        desktop.ask("switch", "ngram")
        desktop.focus("plain")
        desktop.type("we ne")
        desktop.press("Tab")
        desktop.expect("plain", "we need")

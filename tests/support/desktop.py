"""A private desktop: Xvfb, a D-Bus session, ibus-daemon, and a GTK window with text fields.

Run as a script, this file is the window. It also stands in for IBus's panel, and answers each line
on its standard input with the texts of its fields and the list of words on show.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack

PROGRAMS = ("Xvfb", "dbus-daemon", "ibus", "ibus-daemon", "xdotool")
PATIENCE = 60  # seconds


def eventually(look, wanted):
    end = time.monotonic() + PATIENCE
    while (seen := look()) != wanted and time.monotonic() < end:
        time.sleep(0.05)
    assert seen == wanted, f"{seen!r} is not {wanted!r}"


def private_environment(home):
    """Name no display, bus or folder of the person who runs the tests."""
    kept = ("PATH", "NGRAM_CACHE", "PYTHONPATH", "LD_PRELOAD", "ASAN_OPTIONS")
    return {name: os.environ[name] for name in kept if name in os.environ} | {
        "HOME": str(home),
        "XDG_RUNTIME_DIR": str(home),
        "LANG": "C.UTF-8",
        "GTK_IM_MODULE": "ibus",
        "GSETTINGS_BACKEND": "memory",
        "GIO_USE_VFS": "local",
        "NO_AT_BRIDGE": "1",
    }


class Desktop(ExitStack):
    def __init__(self, home):
        super().__init__()
        self.environment = private_environment(home)

    def log_in(self):
        display = self.start("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp")
        self.environment["DISPLAY"] = ":" + display.stdout.readline().strip()
        session = self.start("dbus-daemon", "--session", "--nofork", "--print-address")
        self.environment["DBUS_SESSION_BUS_ADDRESS"] = session.stdout.readline().strip()
        self.daemon = self.start("ibus-daemon", "--single", "--panel=disable", "--config=disable")
        eventually(lambda: self.run("ibus", "list-engine").returncode, 0)
        self.window = self.start(sys.executable, __file__)

    def start(self, *command, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        process = self.enter_context(
            subprocess.Popen(command, env=self.environment, **pipes, **options)
        )
        self.callback(process.terminate)
        return process

    def run(self, *command, **options):
        return subprocess.run(
            command, env=self.environment, capture_output=True, encoding="utf-8", **options
        )

    def ask(self, *request):
        print(json.dumps(request), file=self.window.stdin, flush=True)
        return json.loads(self.window.stdout.readline())

    def expect(self, name, wanted):
        eventually(lambda: self.ask()[name], wanted)

    def focus(self, name, text=""):
        """Put the caret at the end of a field, and wait until IBus knows of it."""
        self.ask("leave")
        self.expect("focused", False)
        self.ask("focus", name, text)
        if name not in ("password", "masked"):  # which GTK 3 keeps from IBus
            self.expect("focused", True)

    def press(self, *keys):
        """Press each key as a person would: after the window has handled the one before."""
        for key in keys:
            released = self.ask()["released"]
            self.run("xdotool", "key", key, check=True)
            eventually(lambda: self.ask()["released"] > released, True)  # noqa: B023

    def type(self, text):
        self.press(*(f"0x{ord(character):x}" for character in text))


def show_window():
    import gi

    gi.require_versions({"Gtk": "3.0", "Gdk": "3.0", "IBus": "1.0"})
    from gi.repository import GLib, Gtk, IBus

    bus = IBus.Bus()  # before GTK makes one that is not yet connected
    fields = {
        "plain": Gtk.Entry(),
        "other": Gtk.Entry(),
        "lines": Gtk.TextView(),
        "password": Gtk.Entry(input_purpose=Gtk.InputPurpose.PASSWORD),
        "masked": Gtk.Entry(visibility=False),
        "terminal": Gtk.Entry(input_purpose=Gtk.InputPurpose.TERMINAL),
    }
    state, bare = {"words": [], "lists": 0, "released": 0, "committed": ""}, []
    window, box, button = Gtk.Window(), Gtk.VBox(), Gtk.Button()
    for widget in (button, *fields.values()):
        box.add(widget)
    window.add(box)
    window.show_all()
    window.get_window().focus(0)

    def count_release(_window, event):
        state["released"] += not event.is_modifier

    def show_words(_panel, table, is_visible):
        count = table.get_number_of_candidates() if is_visible else 0
        state["words"] = [table.get_candidate(at).get_text() for at in range(count)]
        state["lists"] += bool(count)

    window.connect("key-release-event", count_release)
    panel = IBus.PanelService(connection=bus.get_connection(), object_path=IBus.PATH_PANEL)
    panel.connect("update-lookup-table", show_words)
    panel.connect("hide-lookup-table", lambda _: state.update(words=[]))
    panel.connect("focus-in", lambda _, path: state.update(context=path))
    bus.request_name(IBus.SERVICE_PANEL, 0)

    def focus(name, text):
        fields[name].get_buffer().props.text = text
        fields[name].grab_focus()
        if name != "lines":
            fields[name].set_position(-1)

    def connect_bare(name, purpose, hints):
        """Be a program that reports no text. GTK 3 is none, and has no private fields either."""
        bare[:] = [bus.create_input_context(name)]
        bare[0].set_capabilities(IBus.Capabilite.FOCUS)
        bare[0].set_content_type(purpose, hints)
        bare[0].connect("commit-text", lambda _, text: state.update(committed=text.get_text()))
        bare[0].focus_in()

    actions = {
        "bare": connect_bare,
        "close": lambda: bare.pop().focus_out(),
        "key": lambda key: state.update(used=bare[0].process_key_event(key, 0, 0)),
        "leave": button.grab_focus,
        "focus": focus,
        "click": lambda index: panel.candidate_clicked(index, 1, 0),
        "switch": bus.set_global_engine,
    }

    def answer(*_):
        if request := json.loads(sys.stdin.readline() or "[]"):
            actions[request[0]](*request[1:])
        texts = {name: field.get_buffer().props.text for name, field in fields.items()}
        # With no field in focus, the daemon gives the focus to its own first context.
        focused = not state.get("context", "_1").endswith("_1")
        print(json.dumps(state | texts | {"focused": focused}), flush=True)
        return True

    GLib.io_add_watch(sys.stdin, GLib.PRIORITY_LOW, GLib.IO_IN, answer)
    Gtk.main()


if __name__ == "__main__":
    show_window()

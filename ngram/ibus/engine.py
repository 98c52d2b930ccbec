"""Connect a `Typist` to IBus: keys and reports come in, and text and a list of words go out."""

import signal
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from typing import Any

import gi

from ngram.errors import NgramError
from ngram.ibus.component import BUS_NAME, ENGINE
from ngram.ibus.field import Change
from ngram.ibus.typist import WORDS, Typist
from ngram.keyboard.edits import Edit
from ngram.keyboard.keyboard import Keyboard, warm
from ngram.public.personal import Personal

try:
    gi.require_version("IBus", "1.0")
except ValueError:
    raise NgramError(
        "IBus's bindings are missing; install gir1.2-ibus-1.0, or ibus-libs on Fedora"
    ) from None
from gi.repository import GLib, IBus

if (IBus.MAJOR_VERSION, IBus.MINOR_VERSION, IBus.MICRO_VERSION) < (1, 5, 27):
    raise NgramError("IBus is too old to tell its clients apart; install 1.5.27 or later")

_PROSE = (IBus.InputPurpose.FREE_FORM, IBus.InputPurpose.ALPHA)
_SECRET = 1 << 11 | 1 << 12  # the hints PRIVATE and HIDDEN_TEXT, which older bindings lack
_ALT, _SHIFT = int(IBus.ModifierType.MOD1_MASK), int(IBus.ModifierType.SHIFT_MASK)
_RELEASE = int(IBus.ModifierType.RELEASE_MASK)
_REPORTS = int(IBus.Capabilite.SURROUNDING_TEXT)
_COMMAND = _ALT | int(
    IBus.ModifierType.CONTROL_MASK | IBus.ModifierType.MOD4_MASK | IBus.ModifierType.SUPER_MASK
)
_MODIFIER_KEYS = {
    *range(IBus.KEY_Shift_L, IBus.KEY_Hyper_R + 1),
    *range(IBus.KEY_ISO_Lock, IBus.KEY_ISO_Level5_Lock + 1),
    IBus.KEY_Num_Lock,
}
_FIRST_DIGIT = 2  # the code of the key, which on a French keyboard types no digit without Shift


class Engine(IBus.EngineSimple):  # type: ignore[misc]
    """The input method. Its base class handles dead keys and the Compose key."""

    def __init__(self, make_typist: Callable[..., Typist], **place: Any) -> None:
        super().__init__(engine_name=ENGINE["name"], has_focus_id=True, **place)
        self._typist = make_typist(send=self._send)
        self._is_prose, self._client, self._capabilities = True, "", 0
        self._shown: list[Edit] = []
        self._redrawing = 0

    def do_process_key_event(self, key: int, code: int, state: int) -> bool:
        is_composed: bool = IBus.EngineSimple.do_process_key_event(self, key, code, state)
        if state & _RELEASE or key in _MODIFIER_KEYS or self._is_xim() or not self._is_prose:
            return is_composed
        self._redraw_soon()
        if is_composed:
            self._typist.compose()
        return is_composed or self._press(key, code, state & (_COMMAND | _SHIFT))

    def do_candidate_clicked(self, index: int, _button: int, _state: int) -> None:
        if index < len(self._shown):
            self._typist.take(self._shown[index])
            self._redraw_soon()

    def do_set_surrounding_text(self, text: Any, caret: int, anchor: int) -> None:
        if self._is_prose:
            start, end = sorted((caret, anchor))
            self._typist.report(text.get_text()[:start], text.get_text()[end:])
            if start < end:
                self._typist.interrupt()
            self._redraw_soon()

    def do_set_capabilities(self, capabilities: int) -> None:
        self._capabilities, self._typist.gets_reports = capabilities, bool(capabilities & _REPORTS)

    def do_set_content_type(self, purpose: int, hints: int) -> None:
        self._is_prose = purpose in _PROSE and not hints & _SECRET
        if not self._is_prose:
            self.do_disable()

    def do_enable(self) -> None:
        self.get_surrounding_text()  # asks the program for reports

    def do_disable(self) -> None:
        self._typist.leave()
        self._redraw_soon()

    def do_focus_in(self) -> None:
        self.do_focus_in_id("", "")

    def do_focus_in_id(self, _context: str, client: str) -> None:
        self._client = client
        self.do_enable()

    def do_focus_out(self) -> None:
        IBus.EngineSimple.do_reset(self)
        self.do_disable()

    def do_focus_out_id(self, _context: str) -> None:
        self.do_focus_out()

    def do_reset(self) -> None:
        IBus.EngineSimple.do_reset(self)
        self._typist.reset()
        self._redraw_soon()

    def _is_xim(self) -> bool:
        """Test for the old X protocol, which cannot say that a field is a terminal or a password.

        IBus names no client at an engine's first focus. Toolkits can then be told by what they do.
        """
        is_toolkit = self._capabilities & (_REPORTS | int(IBus.Capabilite.PREEDIT_TEXT))
        return self._client == "xim" if self._client else not is_toolkit

    def _press(self, key: int, code: int, held: int) -> bool:
        """Follow a key, and tell whether it was used, so that the program must not get it."""
        typist, character = self._typist, IBus.keyval_to_unicode(key)
        place = _place(key, code, held)
        if place is not None and (offers := self._offers()[place : place + 1]):
            typist.take(offers[0])
            return True
        if key == IBus.KEY_Escape and not held and self._offers():
            typist.dismiss()
            return True
        if key in (IBus.KEY_Return, IBus.KEY_KP_Enter):
            typist.leave(by_enter=True)
        elif held & _COMMAND:
            typist.interrupt()
        elif key == IBus.KEY_BackSpace:
            typist.backspace()
        elif character >= " " and key != IBus.KEY_Delete:
            typist.type(character)
        else:
            typist.interrupt()
        return False

    def _offers(self) -> list[Edit]:
        try:
            return self._typist.offers()
        except NgramError as error:
            warnings.warn(f"no suggestions: {error}", stacklevel=1)
            return []

    def _send(self, change: Change) -> None:
        if change.by_keys:
            keys = [IBus.KEY_BackSpace] * change.back + [IBus.KEY_Delete] * change.ahead
            for key in [*keys, *map(IBus.unicode_to_keyval, change.text)]:
                self.forward_key_event(key, 0, 0)
                self.forward_key_event(key, 0, _RELEASE)
            return
        if change.back or change.ahead:
            self.delete_surrounding_text(-change.back, change.back + change.ahead)
        self.commit_text(IBus.Text.new_from_string(change.text))

    def _redraw_soon(self) -> None:
        """Work out the list once waiting keys have been answered."""
        self._shown = []  # a click must not make an edit of an earlier text
        self._redrawing = self._redrawing or GLib.idle_add(self._redraw)

    def _redraw(self) -> None:
        self._redrawing, self._shown = 0, self._offers()
        table = IBus.LookupTable.new(WORDS + 1, 0, True, False)
        table.set_orientation(IBus.Orientation.HORIZONTAL)
        for edit in self._shown:
            table.append_candidate(IBus.Text.new_from_string(edit.word))
        self.update_lookup_table(table, bool(self._shown))


def _place(key: int, code: int, held: int) -> int | None:
    """Find which suggestion a key asks for, if any."""
    if key == IBus.KEY_Tab and not held:
        return 0
    place = key - IBus.KEY_1 if IBus.KEY_1 <= key <= IBus.KEY_9 else code - _FIRST_DIGIT
    return place if held == _ALT and 0 <= place <= WORDS else None


def _learn(keyboard: Keyboard, text: str) -> None:
    try:
        if isinstance(keyboard, Personal):
            keyboard.learn(text)
            warm(keyboard)
    except NgramError as error:
        warnings.warn(f"a sentence was not learned: {error}", stacklevel=1)


def run(keyboard: Keyboard, repeat: bool, on_ready: Callable[[], None]) -> None:
    """Serve IBus until it or a signal says to stop. Finished sentences are learned first."""
    IBus.init()
    bus = IBus.Bus()
    if not bus.is_connected():
        raise NgramError("IBus is not running; start it, as with `ibus-daemon -d`")
    warm(keyboard)
    loop, numbers, engines = GLib.MainLoop(), count(), set[Engine]()
    # Storing a sentence waits for the disk, and no key must wait with it.
    with ThreadPoolExecutor(1, "learning") as learning:
        make_typist = partial(
            Typist,
            keyboard,
            learn=lambda text: learning.submit(_learn, keyboard, text),
            repeat=repeat,
        )

        def create(_factory: object, _name: str) -> Engine:
            path = f"/org/freedesktop/IBus/Engine/Ngram/{next(numbers)}"
            engine = Engine(make_typist, connection=bus.get_connection(), object_path=path)
            engines.add(engine)
            engine.connect("destroy", engines.discard)
            return engine

        factory = IBus.Factory.new(bus.get_connection())
        factory.connect("create-engine", create)
        _register(bus)
        bus.connect("disconnected", lambda _: loop.quit())
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, number, loop.quit)
        on_ready()
        loop.run()
        for engine in engines:
            engine.do_disable()


def _register(bus: Any) -> None:
    """Take the installed input method's name or, if none is installed, add one for this run."""
    if bus.name_has_owner(BUS_NAME):
        raise NgramError("ngram ibus is already running; stop it first, as with `ibus restart`")
    if all(each.get_name() != ENGINE["name"] for each in bus.list_engines()):
        component = IBus.Component.new(BUS_NAME, *[""] * 7)  # no author, command and so on
        component.add_engine(IBus.EngineDesc(**ENGINE))
        bus.register_component(component)
    bus.request_name(BUS_NAME, 0)

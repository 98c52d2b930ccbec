"""The input method's typing, against a field that is only a string."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngram
from ngram.ibus.field import Change, Field
from ngram.ibus.typist import Typist

TAKE, BACK, LEFT, RIGHT, WAIT = "\t", "\b", "←", "→", "…"


class Program:
    """A field that reports its text after each key or, if `is_slow`, only at WAIT."""

    def __init__(self, keyboard, text="|", reports=True, is_slow=False, shown=str, **options):
        self.before, self.after = text.split("|")
        self.is_slow, self.shown, self.learned, self.sent = is_slow, shown, [], []
        self.typist = Typist(keyboard, self.change, self.learned.append, **options)
        self.typist.gets_reports = reports
        self.report()

    @property
    def text(self):
        return f"{self.before}|{self.after}"

    def words(self):
        return [edit.word for edit in self.typist.offers()]

    def change(self, change):
        assert change.back <= len(self.before) and change.ahead <= len(self.after)
        self.sent.append(change)
        self.before = self.before[: len(self.before) - change.back] + change.text
        self.after = self.after[change.ahead :]

    def report(self):
        if self.typist.gets_reports:
            self.typist.report(self.shown(self.before), self.shown(self.after))

    def paste(self, text):
        self.typist.interrupt()
        self.before += text
        self.report()
        return self

    def press(self, keys):
        for key in keys:
            if key == TAKE:
                for edit in self.typist.offers()[:1]:
                    self.typist.take(edit)
            elif key == BACK:
                self.typist.backspace()
                self.before = self.before[:-1]
                self.typist.reset()
            elif key in (LEFT, RIGHT):
                self.typist.interrupt()
                text = self.before + self.after
                caret = max(len(self.before) + (1 if key == RIGHT else -1), 0)
                self.before, self.after = text[:caret], text[caret:]
            elif key == "\n":
                self.typist.leave(by_enter=True)
                self.before += key
            elif key != WAIT:
                self.typist.type(key)
                self.before += key
            if key == WAIT or not self.is_slow:
                self.report()
        return self


@pytest.mark.parametrize(
    ("text", "keys", "result"),
    [
        ("|", "i wa\t", "i want|"),
        ("|", "i wa\t\t\t", "i want to go|"),
        ("|", "i wa\tit", "i want it|"),
        ("|", "i wa\t it", "i want it|"),
        ("|", "i wa\t, (to\t)", "i want, (to)|"),
        ("|", 'i wa\t"to\t"', 'i want "to"|'),
        ("|", "i wa\t\bted", "i wanted|"),
        ("|", "i wa\t\nto", "i want\nto|"),
        ("|", "i wnat\t", "i want|"),
        ("|", "i WA\t", "i WANT|"),
        ("i |.", "wa\tto", "i want to|."),
        ("i | to go", "wa\t", "i want| to go"),
        ("i w|nt to go", "a\t", "i want| to go"),
        ("i |to go", "wa\t", "i want |to go"),
        ("i wa|", "\t", "i wa|"),
    ],
)
def test_what_keys_make(want_model, text, keys, result):
    assert Program(want_model, text).press(keys).text == result


def test_a_change_after_the_caret_counts_once():
    field = Field()
    field.report("i want", "x to go")
    field.expect(Change("", ahead=1))
    assert field.report("i want", " to go") and field.after == " to go"


def test_a_script_without_spaces_gets_none():
    model = ngram.build_from_lines(["我想吃饭"] * 3)
    assert Program(model).press("我\t\t饭").text == "我想吃饭|"


def test_a_shortcut_and_a_learned_word(want_model, tmp_path):
    with ngram.Personal(want_model, tmp_path / "me.db") as me:
        me.add("on my way", shortcut="omw")
        me.learn("".join(Program(me).press("To Kellynch. At Kellynch. ").learned))
        assert Program(me).press("So omw\tto Kel\t").text == "So on my way to Kellynch|"


def test_without_repeats(want_model):
    assert Program(want_model).press("i want to e").words()[0] == "eat"
    assert "eat" not in Program(want_model, repeat=False).press("i want to e").words()
    assert Program(want_model, repeat=False).press("i want to eat").words()[0] == "eat"
    assert Program(want_model, repeat=False).press("W").words()[0] == "We"


def test_a_click_closes_the_list_and_owes_no_space(want_model):
    program = Program(want_model).press("i wa\t")
    assert program.words()
    program.typist.reset()
    assert not program.words()
    assert program.press("s").text == "i wants|"


@pytest.mark.parametrize(
    ("text", "keys", "learned"),
    [
        ("|", "One two. Three", ["One two."]),
        ("|", "One. Two.", ["One.", "Two."]),
        ("|", "no stop\n", ["no stop"]),
        ("|", "I wa\t\t\t. ", ["I want to go."]),
        ("|", "Teh\b\bhe end. ", ["The end."]),
        ("|", "Te end←←←←←h→→→→→. ", ["The end."]),
        ("|", "Once. \b\b! \n", ["Once."]),
        ("Old |", "and new. Mine. ", ["Mine."]),
        ("Old. |", "\b\b and new. ", []),
        ("|old words", "New →→→→→→→→→. ", []),
    ],
)
def test_what_is_learned(want_model, text, keys, learned):
    program = Program(want_model, text).press(keys)
    program.typist.leave()
    assert program.learned == learned


def test_a_sentence_with_pasted_text_is_not_learned(want_model):
    assert Program(want_model).press("It is ").paste("hunter").press(". Ok. ").learned == ["Ok."]


@pytest.mark.parametrize("shown", [lambda text: "•" * len(text), lambda text: ""])
@pytest.mark.parametrize("is_slow", [False, True])
def test_a_field_that_hides_its_text(want_model, shown, is_slow):
    program = Program(want_model, is_slow=is_slow, shown=shown)
    assert not any(program.press(key).words() for key in "i w…a\bant to… go. " * 6 + "\n")
    assert program.learned == []


def test_a_program_that_reports_nothing(want_model):
    program = Program(want_model, reports=False).press("i wa\tto slep\t. \n")
    assert (program.text, program.learned) == ("i want to slep. \n|", [])


def test_text_never_overtakes_keys(want_model):
    program = Program(want_model, is_slow=True).press("i…  wa\t…\t")
    assert [(each.text, each.by_keys) for each in program.sent] == [("nt", True), (" to", False)]


class LaggingProgram(Program):
    """A field that reports after every key, forwarded ones too, but whose reports wait for WAIT."""

    def __init__(self, keyboard, text):
        self.late = []
        super().__init__(keyboard, text, is_slow=True)

    def change(self, change):
        keys = [Change("", back=1)] * change.back + list(map(Change, change.text))
        for each in keys if change.by_keys else [change]:
            super().change(each)
            self.late.append(self.before)

    def report(self):
        for before in self.late or [self.before]:
            self.typist.report(before, self.after)
        self.late.clear()

    def press(self, keys):
        for key in keys:
            super().press(key)
            if key not in (TAKE, WAIT):
                self.late.append(self.before)
        return self


@pytest.mark.parametrize("keys", [" wa\t…\t", " wnat\t…\t", " wx\bant …\t"])
def test_a_lagging_program_is_followed_key_by_key(want_model, keys):
    program = LaggingProgram(want_model, "|").press(f"I…{keys}. ")
    assert (program.text, program.learned) == ("I want to. |", ["I want to."])


@given(st.text("iwanto .,\t\b…", max_size=30))
def test_late_reports_change_nothing(want_model, keys):
    quick = Program(want_model, "Old. |").press("I…" + keys)
    for slow in Program(want_model, "Old. |", is_slow=True), LaggingProgram(want_model, "Old. |"):
        slow.press("I…" + keys)
        assert (slow.text, slow.learned) == (quick.text, quick.learned)


@given(st.text("iwanto .'\n\t\b←→", max_size=30))
def test_no_old_text_is_learned(want_model, keys):
    program = Program(want_model, "Zzzzzzzz|zzzzzzzz.").press(keys)
    program.typist.leave()
    assert "z" not in "".join(program.learned).lower()

"""Typing on the page, in headless Chromium."""

import re
import signal

import pytest
from browsing import (
    MARKUP,
    PHONE,
    box,
    compose,
    first,
    keys,
    load,
    needs_chromium,
    put,
    replies_held,
    save_model,
    second_tab,
    shows,
)
from playwright.sync_api import expect
from serving import eventually, serving

import ngram

pytestmark = needs_chromium


def test_typing_taking_and_undoing(page):
    keys(page, "i want to ")
    expect(page.locator(".word")).to_have_text(["go", "eat", "sleep"])
    eventually(lambda: page.locator(".suggestion").last.get_attribute("title"))
    widths = page.locator(".bar span").evaluate_all(
        "all => all.map(b => parseFloat(b.style.width))"
    )
    assert widths == pytest.approx([100, 200 / 3, 100 / 3], abs=0.1)
    expect(page.locator("#spoken")).to_have_text("Suggestions: go, eat, sleep")
    for script, text, saved in [
        ("{Alt+3}", "i want to sleep |", "5"),
        ("{Mod+z}", "i want to |", "0"),
        ("{Mod+Shift+z}", "i want to sleep |", "5"),
        ("{Mod+z}{Alt+3}.", "i want to sleep.|", "5"),
        ("{Tab}", "i want to sleep. I |", "7"),
        ("xy{Mod+z}", "i want to sleep. I |", "7"),
        ("{Mod+a}Hello", "Hello|", "0"),
        ("{Mod+z}", "i want to sleep. I |", "7"),
        ("{Mod+a}I thnk{Tab}", "I think |", "1"),
        ("{Mod+z}s", "I thnks|", "0"),
    ]:
        keys(page, script)
        shows(page, text)
        expect(page.locator("#saved")).to_have_text(saved)


def test_a_suggestion_lands_at_the_caret(page):
    long = "we need to rest. " * 1000
    for before, after in [
        ("i want to e|", "i want to eat |"),
        ("i want to leep|", "i want to sleep |"),
        ("i want to SL|", "i want to SLEEP |"),
        ("i want to sl|op now", "i want to sleep |now"),
        ("i want to sl|, now", "i want to sleep|, now"),
        ("i |to go", "i want |to go"),
        ("see you |", "see you at |"),
        ("see you | the morning", "see you in |the morning"),
        ("see you |on| the morning", "see you in |the morning"),
        ("We rest.|", "We rest. I |"),
        ("i want to sl|eep now", "i want to sleep |now"),
        ("i want to sle|pe now", "i want to sleep |now"),
        ("the l|ovely evening", "the lovely |evening"),
        ("see you |on|—the morning", "see you at|—the morning"),
        ("i want to *|run|*", "i want to *go|*"),
        ("😀" * 2500 + " i want to sl|", "😀" * 2500 + " i want to sleep |"),
        ("i want to (sl|)", "i want to (sleep|)"),
        ("😀😀 i want to sl|", "😀😀 i want to sleep |"),
        (f"{long}😀 i want to sl|\nend", f"{long}😀 i want to sleep |\nend"),
    ]:
        put(page, before)
        keys(page, "{Tab}")
        shows(page, after)


SPACING = [
    ("meet on |Monday| at six", "Fr{Tab}ev{Tab}", "meet on Friday evening |at six"),
    ("meet on Friday |at six", "ev{Tab}", "meet on Friday evening |at six"),
    ("meet on |Monday |at six", "Fr{Tab}", "meet on Friday |at six"),
    ("i want |to", "t{Tab}", "i want to |to"),
    ("|i want to go|", "{Tab}{ArrowRight}!", "i want to go!|"),
    ('"i want to sl|', '{Tab}" ok', '"i want to sleep" ok|'),
    ('"so" i want to sl|', '{Tab}"ok', '"so" i want to sleep "ok|'),
    ("meet on Fr| at six", "{Tab},", "meet on Friday,| at six"),
    ("meet on Fr| at six", "{Tab}, ", "meet on Friday, |at six"),
    ("meet on Fr| at six", "{Tab}, or so", "meet on Friday, or so| at six"),
    ("They saw Ann|", "{Tab}'s dog", "They saw Anne's dog|"),
    ("They saw Ann| there", "{Tab}'s dog", "They saw Anne's dog| there"),
    ("a |long|-term plan", "lov{Tab}", "a lovely|-term plan"),
    ("i want to sl|", "{Tab}-walk", "i want to sleep-walk|"),
    ("i want to sl| now", "{Tab}-walk", "i want to sleep-walk| now"),
    ("i want to sl|", "{Tab}—now", "i want to sleep—now|"),
    ("i want to sl|", "{Tab} - now", "i want to sleep - now|"),
    ("i want to *sl|", "{Tab}* now", "i want to *sleep* now|"),
    ("i want to sl|", "{Tab}*now*", "i want to sleep *now*|"),
    ("i want to sl|.", "{Tab}now", "i want to sleep now|."),
    ("i want to sl|.", "{Tab} now", "i want to sleep now|."),
    ("i want to sl|.", "{Tab}, now", "i want to sleep, now|."),
    ("i want to (sl|)", "{Tab}x{Mod+z}now", "i want to (sleep now|)"),
    ("i w|", "{Tab}{Tab}{Mod+z}.", "i want.|"),
    ("i w|", "{Tab}{Mod+z}{Mod+Shift+z}.", "i want.|"),
    ("qqqzzzxx|", "{Tab}and", "qqqzzzxx and|"),
    ("i want to sl|", "{Tab} now", "i want to sleep now|"),
    ("i want to sl|", "{Tab} 'now'", "i want to sleep 'now'|"),
    ("i want to sl|", "{Tab}{Enter}a", "i want to sleep\na|"),
    ("i want to sl|", "{Tab}{Backspace}y", "i want to sleepy|"),
    ("i want to sl|", "{Tab}😀{Backspace}{ArrowLeft}s", "i want to sleeps| "),
    ("i want to sl|", "{Tab}{Home}so {End}{Mod+z}", "|i want to sleep "),
    ("i |", "w{Tab}{Tab}{Alt+2}now", "i want to eat now|"),
    ("i |", "w{Tab}to s{Tab}.{Mod+z}{Mod+z}", "i want to s|"),
    ("i |", "w{Tab}{Mod+a}we", "we|"),
    ("i |", "w{Tab}tooo{Shift+ArrowLeft}{Shift+ArrowLeft}!", "i want to!|"),
]


def test_keys_act_in_the_order_typed_however_late_the_replies(page):
    for before, script, after in SPACING:
        with replies_held(page):
            put(page, before)
            keys(page, script)
        shows(page, after)


def test_spaces_fall_alike_when_no_key_waits(page):
    for before, script, after in SPACING[:-6]:
        put(page, before)
        for part in script.replace("{Tab}", "{Tab}\0").split("\0"):
            keys(page, part)
            expect(page.locator("#suggestions")).to_have_attribute("aria-busy", "false")
        shows(page, after)


def test_a_word_that_is_composed_while_a_take_waits_follows_it(page):
    with replies_held(page):
        keys(page, "i w{Tab}")
        compose(page, "t")
        compose(page, "to")
    expect(first(page)).to_have_text("want")
    page.keyboard.insert_text("to")
    shows(page, "i want to|")


def test_a_composed_word_gets_the_space_that_a_suggestion_did_not_bring(page):
    put(page, "i want to sl|.")
    keys(page, "{Tab}")
    shows(page, "i want to sleep|.")
    compose(page, "no")
    page.keyboard.insert_text("now")
    shows(page, "i want to sleep now|.")


def test_a_composed_word_is_one_step_to_undo(page):
    put(page, "i want |this|")
    for text in ("k", "ky", "きょ"):
        compose(page, text)
    page.keyboard.insert_text("今日")
    shows(page, "i want 今日|")
    keys(page, "{Mod+z}")
    shows(page, "i want this|")


def test_a_click_takes_the_word_that_was_on_show(page):
    keys(page, "i want to ")
    expect(first(page)).to_have_text("go")
    with replies_held(page):
        keys(page, "sl")
        first(page).dblclick()
    shows(page, "i want to go |")


def test_a_phrase_is_taken_by_key_or_click(page):
    keys(page, "thanks for ")
    page.get_by_role("button", name="the lovely evening, phrase").click()
    shows(page, "thanks for the lovely evening |")
    keys(page, "{Mod+a}thanks f{Alt+4}.")
    shows(page, "thanks for the lovely evening.|")


def test_a_likely_emoji_is_shown_and_taken_by_key_or_click(page):
    expect(page.locator("#emoji")).to_be_hidden()
    keys(page, "i want pizza")
    page.get_by_role("button", name="🍕, emoji").click()
    shows(page, "i want pizza 🍕 |")
    expect(page.locator("#emoji")).to_be_hidden()
    keys(page, "happy birthday {Alt+5}")
    shows(page, "i want pizza 🍕 happy birthday 🎂 |")


def test_a_phrase_does_not_repeat_the_text_to_its_right(page):
    put(page, "thanks f| lovely evening")
    keys(page, "{Alt+4}!")
    expect(box(page)).to_have_value(re.compile("^thanks (f|for the)! lovely evening$"))


def test_tab_stays_in_the_box_but_the_keyboard_is_not_trapped(page):
    keys(page, "qqqzzzxx")
    expect(first(page)).to_be_empty()
    keys(page, "{Tab}!")
    shows(page, "qqqzzzxx!|")
    keys(page, "{Mod+a}i want to ")
    expect(first(page)).to_have_text("go")
    keys(page, "{Escape}{Tab}{Shift+Tab}{Tab}{Tab}")
    expect(page.get_by_role("button", name="eat, next word")).to_be_focused()
    keys(page, "{Enter}")
    shows(page, "i want to eat |")
    expect(box(page)).to_be_focused()


def test_the_text_outlives_a_reload_a_visit_elsewhere_and_its_tab(page, page_server):
    keys(page, "i want to sl{Tab}{ArrowLeft}")
    shows(page, "i want to sleep| ")
    page.reload()
    shows(page, "i want to sleep| ")
    expect(page.locator("#saved")).to_have_text("3")
    page.goto(f"{page_server.url}/health")
    page.go_back()
    shows(page, "i want to sleep ")
    other = second_tab(page)
    keys(other, "we need")
    other.reload()
    shows(other, "we need")
    page.reload()
    shows(page, "i want to sleep ")
    page.close(run_before_unload=True)
    other.wait_for_function("() => JSON.stringify(localStorage).includes(':true')")
    later = second_tab(other)
    shows(later, "i want to sleep ")
    for tab in (later, other):
        box(tab).clear()
        tab.reload()
    assert later.evaluate("localStorage.length") == 0


def test_a_browser_that_keeps_nothing_says_so(page):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    load(page, page.url)
    keys(page, "i w{Tab}")
    shows(page, "i want |")
    expect(page.get_by_role("alert")).to_contain_text("cannot keep this text")


def test_a_server_that_hangs_or_restarts(visit, tmp_path):
    flags = "-m", save_model(tmp_path)
    with serving(tmp_path, *flags) as server:
        page = visit(server, patient=False)
        alert = page.get_by_role("alert")
        server.process.send_signal(signal.SIGSTOP)
        try:
            keys(page, "i{Tab}{Tab}{Tab}want")
            expect(alert).to_contain_text("does not answer")
            shows(page, "i want|")
            keys(page, "{Tab} ")
            shows(page, "i want |")
        finally:
            server.process.send_signal(signal.SIGCONT)
        expect(first(page)).to_have_text("to")
        expect(alert).to_be_hidden()
        shows(page, "i want |")
    keys(page, "to{Tab}s")
    expect(alert).to_contain_text("does not answer")
    with serving(tmp_path, *flags, "--port", server.port):
        expect(alert).to_contain_text("open the address that it printed")
        page.reload()
        expect(first(page)).to_have_text("sleep")
        expect(alert).to_be_hidden()
        shows(page, "i want to s|")


@pytest.mark.parametrize("size", [(320, 568), (390, 664), (390, 340), (568, 320), (844, 200)])
def test_on_a_phone_the_caret_and_the_suggestions_stay_in_view(visit, page_server, size):
    page = visit(page_server, viewport={"width": size[0], "height": size[1]}, **PHONE)
    put(page, "we need to rest\n" * 5 + "|")
    for _ in range(3):
        keys(page, "\n" * 3 + "i want to sl")
        expect(first(page)).to_have_text("sleep")
        box(page).evaluate("b => b.scrollTop = 0")
        first(page).tap()
        assert box(page).evaluate("b => b.scrollHeight - b.scrollTop - b.clientHeight") < 10
    for part in ("#text", "#suggestions", "#tools"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]


def test_long_suggestions_are_shown_whole_on_a_small_screen(visit, tmp_path):
    words = ["internationalisation", "internationalization", "internationalisations"]
    ngram.build_from_lines(words * 9).save(tmp_path / "m.ngram")
    with serving(tmp_path, "-m", tmp_path / "m.ngram") as server:
        for width in (390, 320):
            page = visit(server, viewport={"width": width, "height": 380}, **PHONE)
            keys(page, "so internat")
            expect(page.locator(".word")).to_have_text([re.compile("^internat")] * 3)
            for word in page.locator(".word").all():
                expect(word).to_be_in_viewport(ratio=0.99)
                assert word.evaluate("w => w.scrollHeight - w.clientHeight") < 5
                assert word.evaluate("w => w.scrollWidth <= w.clientWidth")


def test_a_phone_takes_undoes_and_redoes_by_tap(visit, page_server):
    page = visit(page_server, viewport={"width": 320, "height": 600}, color_scheme="dark", **PHONE)
    keys(page, "i want to ")
    compose(page, "sl")
    expect(first(page)).to_have_text("sleep")
    assert box(page).evaluate(
        "b => b.dispatchEvent(new KeyboardEvent('keydown', "
        "{key: 'Tab', isComposing: true, cancelable: true}))"
    )
    first(page).tap()
    shows(page, "i want to sleep |")
    for name, text in [
        ("Undo", "i want to sl|"),
        ("Undo", "i want to |"),
        ("Redo", "i want to sl|"),
    ]:
        page.get_by_role("button", name=name).tap()
        shows(page, text)
        expect(box(page)).to_be_focused()
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 21)")
    expect(page.locator("#sources")).to_be_hidden()
    expect(page.locator("#personal")).to_be_hidden()


def test_the_copy_takes_the_whole_text(visit, page_server):
    page = visit(page_server, permissions=["clipboard-read", "clipboard-write"])
    put(page, "😀 i |want| to go\nnow")
    page.get_by_role("button", name="Copy").click()
    expect(page.locator("#copied")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == "😀 i want to go\nnow"


def test_an_apostrophe_keeps_its_shape(visit, tmp_path):
    ngram.build_from_lines(["I don't know"] * 9).save(tmp_path / "m.ngram")
    with serving(tmp_path, "-m", tmp_path / "m.ngram") as server:
        page = visit(server)
        for apostrophe in "'’":
            put(page, f"I don{apostrophe}|")
            keys(page, "{Tab}")
            shows(page, f"I don{apostrophe}t |")


def test_words_stay_text(visit, tmp_path):
    ngram.build_from_lines([MARKUP], tokenized=True).save(tmp_path / "m.ngram")
    with serving(tmp_path, "-m", tmp_path / "m.ngram") as server:
        page = visit(server)
        expect(first(page)).to_have_text(MARKUP)
        expect(page.locator("img")).to_have_count(0)


def test_after_choosing_a_source_the_keys_go_to_the_text(visit, tmp_path):
    lines = {"cats": ["we like fish"] * 9, "dogs": ["we like bones"] * 9}
    ngram.build_from_lines(lines).save(tmp_path / "m.ngram")
    with serving(tmp_path, "-m", tmp_path / "m.ngram") as server:
        page = visit(server)
        picker = page.get_by_label("Write like")
        picker.focus()
        picker.select_option("cats")
        keys(page, "we like {Tab}")
        shows(page, "we like fish |")
        picker.focus()
        keys(page, "{ArrowDown}")
        expect(picker).to_be_focused()
        keys(page, "c, we like {Tab}")
        shows(page, "we like fish c, we like bones |")

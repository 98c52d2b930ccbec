"""The page's check, in headless Chromium."""

import re

import pytest
from browsing import MARKUP, PHONE, box, compose, keys, needs_chromium, put, replies_held, shows
from playwright.sync_api import expect

WRONG = "😀 see you in teh morning. thanks for the lovley evening. i want to qwzxkjh"
RIGHT = WRONG.replace("teh", "the").replace("lovley", "lovely")
# The fixes, kind and sureness that `give_findings` reports for each of these.
GIVEN = {
    "wnt": (["want", "went"], "misspelling", True),
    "slep": (["sleep", "slap"], "misspelling", False),
    "their": (["there"], "confusion", False),
    "to to": (["to"], "repeat", True),
    "zorvath": ([], "unknown", False),
    "students": (["students'"], "confusion", True),
    "bold": ([MARKUP], "misspelling", False),
}

pytestmark = needs_chromium


def give_findings(page):
    """Answer the page's checks from `GIVEN`, so that a test can choose what is sure."""

    def answer(route):
        findings = [
            {"start": match.start(), "end": match.end()}
            | dict(zip(("words", "kind", "sure"), GIVEN[match[0]], strict=True))
            for match in re.finditer("|".join(GIVEN), route.request.post_data_json["text"])
        ]
        route.fulfill(json={"findings": findings})

    page.route("**/check", answer)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


def check(page, text):
    put(page, text)
    button(page, "Check").click()


def marks(page, *words):
    expect(page.locator("mark")).to_have_text(list(words))


def says(page, verdict):
    expect(page.locator("#verdict")).to_have_text(verdict)


def test_findings_follow_typing_a_fix_and_its_undo(page):
    put(page, f"|{WRONG}")
    with replies_held(page):
        button(page, "Check").click()
        keys(page, "So ")
    marks(page, "teh", "lovley", "qwzxkjh")
    button(page, "Change teh to the").click()
    marks(page, "lovley", "qwzxkjh")
    keys(page, "{Mod+z}")
    marks(page, "teh", "lovley", "qwzxkjh")
    button(page, "Fix all").click()
    says(page, "Made 2 sure changes. 1 place left to look at.")
    keys(page, "ok ")
    shows(page, f"So ok |{RIGHT}")
    keys(page, "{Mod+z}{Mod+z}")
    shows(page, f"So |{WRONG}")
    marks(page, "teh", "lovley", "qwzxkjh")
    keys(page, "{Mod+Shift+z}")
    shows(page, f"So |{RIGHT}")
    marks(page, "qwzxkjh")


def test_fix_all_makes_only_the_sure_changes(page):
    give_findings(page)
    check(page, "i wnt to to slep| their, zorvath, with the students")
    expect(page.locator(".reason")).to_have_text(
        [
            "Misspelling, sure",
            "Repeated word, sure",
            "Misspelling, not sure",
            "Wrong word, not sure",
            "Unknown word, no fix",
            "Wrong word, sure",
        ]
    )
    says(page, "6 places to look at. Fix all makes 3 sure changes.")
    button(page, "Fix all").click()
    shows(page, "i want to slep| their, zorvath, with the students'")
    says(page, "Made 3 sure changes. 3 places left to look at.")
    marks(page, "slep", "their", "zorvath")
    expect(page.locator("#fix-all")).to_be_hidden()
    button(page, "Change slep to slap").click()
    keys(page, " it")
    button(page, "Edit zorvath").click()
    keys(page, "Anne")
    shows(page, "i want to slap it their, Anne|, with the students'")


def test_a_finding_goes_while_its_word_is_part_of_another(page):
    give_findings(page)
    check(page, "i wnt|")
    marks(page, "wnt")
    for script, found in [("s", []), ("{Backspace}", ["wnt"]), (".", ["wnt"]), ("org", [])]:
        keys(page, script)
        marks(page, *found)
    keys(page, " ")
    expect(page.locator("#checked")).to_be_hidden()


def test_an_ignored_word_is_sent_with_each_check_until_it_is_taken_back(page):
    check(page, "i want to qwzxkjh. we need to qwzxkjh in teh morning|")
    button(page, "Ignore qwzxkjh everywhere").click()
    marks(page, "teh")
    page.reload()
    with page.expect_response("**/check") as answer:
        button(page, "Check").click()
    assert answer.value.request.post_data_json["ignore"] == ["qwzxkjh"]
    marks(page, "teh")
    button(page, "Stop ignoring").click()
    marks(page, "qwzxkjh", "qwzxkjh", "teh")


def test_a_kept_place_stays_out_of_later_checks(page):
    give_findings(page)
    check(page, "i wnt, we wnt|")
    button(page, "Keep wnt here").click()
    button(page, "Check").click()
    button(page, "Fix all").click()
    shows(page, "i wnt, we want|")


def test_the_keyboard_goes_from_one_finding_to_the_next(page):
    give_findings(page)
    put(page, "i wnt to slep their|")
    button(page, "Check").press("Enter")
    button(page, "Change slep to sleep").press("Enter")
    expect(button(page, "Change their to there")).to_be_focused()
    keys(page, "{Enter}")
    expect(button(page, "Change wnt to want")).to_be_focused()
    keys(page, ", ok")
    shows(page, "i wnt to sleep there, ok|")


def test_fix_all_is_one_edit_however_long_the_text(page):
    give_findings(page)
    line = "We wnt that one, and we shall have it by Friday.\n"
    box(page).evaluate(
        "(b, text) => { b.value = text; b.dispatchEvent(new InputEvent('input')); }", line * 1800
    )
    button(page, "Check").click()
    says(page, "1,800 places to look at. Fix all makes 1,800 sure changes. The first 50 are shown.")
    box(page).evaluate(
        """b => {
          const write = b.setRangeText.bind(b);
          window.edits = 0;
          b.setRangeText = (...given) => { window.edits++; write(...given); };
        }"""
    )
    button(page, "Fix all").click()
    shows(page, line.replace("wnt", "want") * 1800)
    keys(page, "{Mod+z}")
    shows(page, line * 1800)
    assert page.evaluate("window.edits") == 2


def test_a_click_in_the_text_keeps_its_place_behind_a_waiting_fix_all(page):
    give_findings(page)
    check(page, "i wnt it, we wnt to sl|")
    marks(page, "wnt", "wnt")
    with replies_held(page):
        keys(page, "e{Tab}")
        button(page, "Fix all").click()
        box(page).evaluate("b => b.setSelectionRange(8, 8)")
        keys(page, "!")
    expect(box(page)).to_have_value(re.compile("^i want it!, we want to "))


def test_findings_stay_text(page):
    give_findings(page)
    check(page, "<img src=x>bold|")
    expect(page.locator(".quote")).to_have_text("<img src=x>bold")
    expect(page.locator(".fixes")).to_have_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_a_refusal_and_a_clean_text_are_told_apart(page):
    check(page, "see you " * 12_501 + "|")
    says(page, re.compile("over 100,000 characters"))
    check(page, "see you at noon|")
    says(page, "Nothing was found.")


@pytest.mark.parametrize("width", [320, 568])
def test_a_phone_checks_and_fixes_a_word_that_is_still_being_composed(visit, page_server, width):
    page = visit(page_server, viewport={"width": width, "height": 568}, **PHONE)
    give_findings(page)
    keys(page, "bold zorvath i ")
    compose(page, "wnt")
    button(page, "Check").tap()
    button(page, "Change wnt to want").tap()
    shows(page, "bold zorvath i want|")
    assert page.evaluate("document.documentElement.scrollWidth") == width

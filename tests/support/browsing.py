"""What the page's tests share: a model, a tab, and the text box with `|` for its caret."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from serving import eventually

import ngram

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
LINES = (
    ["i want to go"] * 3
    + ["i want to eat"] * 2
    + ["i want to sleep", "we need to rest", "I think so", "They saw Anne there"]
    + ["meet on Friday evening at six", "thanks for the lovely evening"]
    + ["see you at noon", "see you at noon", "see you in the morning"]
) * 20
MARKUP = "<img/src=x/onerror=alert(1)>"
PHONE = {"has_touch": True, "is_mobile": True}
WITH_CARET = "b => b.value.slice(0, b.selectionEnd) + '|' + b.value.slice(b.selectionEnd)"

needs_chromium = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="no Chromium")
expect.set_options(timeout=30_000)


def save_model(folder):
    ngram.build_from_lines(LINES).save(folder / "page.ngram")
    return folder / "page.ngram"


def box(page):
    return page.get_by_role("textbox", name="Your text")


def first(page):
    return page.locator(".word").first


def load(page, address):
    page.goto(address)
    expect(first(page)).not_to_be_empty()
    page.focus("#text")
    return page


def second_tab(page):
    return load(page.context.new_page(), page.url)


def keys(page, script):
    """Types it. `{Tab}` is a key or a chord, in which `Mod` is Ctrl or a Mac's Command."""
    for place, part in enumerate(script.replace("}", "{").split("{")):
        if place % 2:
            page.keyboard.press(part.replace("Mod", "ControlOrMeta"))
        elif part:
            page.keyboard.type(part)


def compose(page, text):
    fields = {"text": text, "selectionStart": len(text), "selectionEnd": len(text)}
    page.context.new_cdp_session(page).send("Input.imeSetComposition", fields)


def put(page, text):
    """Replaces the text, as a paste does. `|` is the caret, and two of them a selection."""
    parts = text.split("|")
    box(page).fill("".join(parts))
    start, end = (len("".join(each).encode("utf-16-le")) // 2 for each in (parts[:1], parts[:-1]))
    box(page).evaluate("(b, range) => b.setSelectionRange(...range)", [start, end])


def shows(page, text):
    expect(box(page)).to_have_value(text.replace("|", ""))
    if "|" in text:
        eventually(lambda: box(page).evaluate(WITH_CARET) == text)


@contextmanager
def replies_held(page):
    """The page's requests go out only afterwards, the latest first."""
    page.evaluate(
        """() => {
          const fetch = window.fetch, held = [];
          window.fetch = async (...request) => {
            await new Promise((resolve) => held.unshift(resolve));
            return fetch(...request);
          };
          window.release = () => { window.fetch = fetch; held.forEach((resolve) => resolve()); };
        }"""
    )
    yield
    page.evaluate("() => window.release()")

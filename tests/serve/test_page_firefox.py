"""The core of the page in headless Firefox, which Playwright drives only in its own build."""

import os
import shutil
import subprocess

import pytest
from browsing import WITH_CARET
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from serving import eventually

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
SELECT_ALL, UNDO, CUT, PASTE = (f"\0{Keys.CONTROL}{key}\0" for key in "azxv")

pytestmark = pytest.mark.skipif(not FIREFOX and not os.environ.get("CI"), reason="no Firefox")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    assert FIREFOX, "Firefox is not on PATH"
    profile = tmp_path_factory.mktemp("firefox")
    # With port 0 it picks a free one, and writes it in the profile.
    (profile / "user.js").write_text('user_pref("marionette.port", 0);\n')
    process = subprocess.Popen(
        [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "HOME": str(profile)},
    )
    try:
        chosen = profile / "MarionetteActivePort"
        port = eventually(lambda: chosen.exists() and chosen.read_text())
        driver = Marionette("127.0.0.1", port=int(port))
        driver.start_session()
        yield driver
        driver.delete_session()
    finally:
        process.terminate()
        process.wait(60)


def open_empty(firefox, server):
    firefox.navigate(server.address)
    type_in(firefox, SELECT_ALL + Keys.DELETE)
    eventually(firefox.find_element("id", "personal").is_displayed)


def type_in(firefox, keys):
    for part in filter(None, keys.split("\0")):  # Ctrl stays down until the end of a call
        firefox.find_element("id", "text").send_keys(part)


def shows(firefox, text):
    script = f"return ({WITH_CARET})(document.getElementById('text'))"
    eventually(lambda: firefox.execute_script(script) == text)


def test_taking_undoing_and_reloading(firefox, own_server):
    open_empty(firefox, own_server)
    for keys, text in [
        (f"i w{Keys.TAB}to sl{Keys.TAB},", "i want to sleep,|"),
        (f"{SELECT_ALL}i w{Keys.TAB}{Keys.TAB}{UNDO}.", "i want.|"),
        (f"{SELECT_ALL}i want to sl.{Keys.LEFT}{Keys.TAB}now", "i want to sleep now|."),
        (f"{SELECT_ALL}I thnk{Keys.TAB}{UNDO}s", "I thnks|"),
        (
            f"{SELECT_ALL}meet on  at six{Keys.LEFT * 7}Fr{Keys.TAB}ev{Keys.TAB}",
            "meet on Friday evening |at six",
        ),
    ]:
        type_in(firefox, keys)
        shows(firefox, text)
    firefox.refresh()
    shows(firefox, "meet on Friday evening |at six")


def test_fixing_undoing_and_fixing_all(firefox, own_server):
    open_empty(firefox, own_server)
    type_in(firefox, "see you in the mornnig and thanks for the lovley")
    firefox.find_element("id", "check").click()
    eventually(lambda: firefox.find_elements("css selector", ".fixes button"))[0].click()
    shows(firefox, "see you in the morning and thanks for the lovley|")
    assert firefox.execute_script("return document.activeElement.id") == "text"
    type_in(firefox, UNDO)
    shows(firefox, "see you in the mornnig and thanks for the lovley|")
    firefox.find_element("id", "fix-all").click()
    shows(firefox, "see you in the morning and thanks for the lovely|")


def test_only_typed_sentences_are_learned(firefox, own_server):
    open_empty(firefox, own_server)
    switch = firefox.find_element("id", "pause")
    switch.click()
    type_in(firefox, "Secret. ")
    switch.click()
    type_in(firefox, f"{SELECT_ALL}x{UNDO}{SELECT_ALL}{CUT}{PASTE}Lyme. Bath.")
    shows(firefox, "Secret. Lyme. Bath.|")
    firefox.refresh()
    eventually(lambda: "Bath" in own_server.get("/words").text)
    assert sorted(own_server.get("/words").json()["words"]) == ["Bath", "Lyme"]

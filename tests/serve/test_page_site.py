"""Typing into the page that `ngram site` writes, from a plain static host."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from bench.hosting import hosting
from browsing import box, first, keys, needs_chromium, save_model, shows
from playwright.sync_api import expect
from serving import NGRAM, eventually
from sites import ask, needs_runtime, open_model

import ngram
from ngram.serve.site.folder import write_site

pytestmark = [needs_chromium, needs_runtime]

SLOW = 180_000  # milliseconds, to start on a busy machine


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    subprocess.run([*NGRAM, "site", "-m", save_model(folder), "-o", folder / "demo"], check=True)
    return folder / "demo"


@pytest.fixture
def site(written, tmp_path):
    return shutil.copytree(written, tmp_path / "demo")


@pytest.fixture
def context(browser):
    faults = []
    with browser.new_context() as context:
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        yield context
    assert not faults


def ready(page):
    expect(first(page)).not_to_be_empty(timeout=SLOW)
    page.focus("#text")
    return page


def test_the_download_is_at_most_12_mb(written):
    files = [path for path in written.iterdir() if not path.name.startswith("model")]
    assert sum(path.stat().st_size for path in files) <= 12e6


def test_typing_while_it_loads_then_learning_then_offline(site, context):
    sent = []
    context.on("request", lambda request: sent.append((request.method, request.url)))
    with hosting(site.parent) as host:
        address = f"{host.url}demo/"
        host.open.clear()
        page = context.new_page()
        page.goto(address)
        bar = page.get_by_role("progressbar")
        eventually(lambda: 0.5 < bar.evaluate("bar => bar.value") < 1)
        keys(page, "We saw{Tab}Zorblat today. ")
        shows(page, "We saw Zorblat today. |")
        expect(page.locator("#problem")).to_be_empty()

        host.open.set()
        ready(page)
        expect(bar).to_have_count(0)
        keys(page, "We like Zorblat. i w{Tab}to sl{Tab}, becuase ")
        shows(page, "We saw Zorblat today. We like Zorblat. i want to sleep, becuase |")
        expect(page.locator("#words")).to_contain_text("Zorblat")
        page.click("#check")
        expect(page.locator("#findings")).to_contain_text("because")
        box(page).fill("")
        page.evaluate("navigator.serviceWorker.ready.then(() => {})")

    assert sent and all(method == "GET" and url.startswith(address) for method, url in sent)
    assert {path.removeprefix("/demo/") for path in host.asked} <= {"", *os.listdir(site)}
    assert sum(path.endswith(".bin") for path in host.asked) == 4

    context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.close()
    page = context.new_page()
    page.goto(f"{address}?from=elsewhere")  # the host has stopped
    keys(ready(page), "We like Zor{Tab}")
    shows(page, "We like Zorblat |")


def test_a_damaged_file_is_named_and_a_new_model_replaces_the_old(site, context):
    (model,) = site.glob("model*")
    model.write_bytes(model.read_bytes()[:-20])
    with hosting(site) as host:
        page = context.new_page()
        page.goto(host.url)
        expect(page.locator("#problem")).to_contain_text(f"{model.name} is damaged", timeout=SLOW)
        keys(page, "still{Tab}typing")
        shows(page, "still typing|")
        box(page).fill("")

        write_site([ngram.build_from_lines(["bananas are yellow"])], site)
        page.reload()
        expect(first(ready(page))).to_have_text(re.compile("bananas", re.I))


def test_a_new_model_that_did_not_arrive_leaves_the_old_one_offline(site, context):
    with hosting(site) as host:
        page = context.new_page()
        page.goto(host.url)
        ready(page).evaluate("navigator.serviceWorker.ready.then(() => {})")
        write_site([ngram.build_from_lines(["bananas are yellow"])], site)
        next(site.glob("model*")).unlink()
        page.reload()
        expect(page.locator("#problem")).to_contain_text("cannot be fetched", timeout=SLOW)
        is_renewed = (
            "async () => !(await (await navigator.serviceWorker.ready).update()).installing"
        )
        eventually(lambda: page.evaluate(is_renewed))

    context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.reload()
    keys(ready(page), "i w{Tab}")
    shows(page, "i want |")


def test_tabs_share_their_words_and_a_lesson_counts_once(site, context):
    with hosting(site) as host:
        one, other = (open_model(context.new_page(), host.url) for _ in range(2))
        adding = (
            "(x) => { window.done = Promise.all([...'abcde'].map((y) => "
            "model.ask('add', { word: x + y }))); }"
        )
        one.evaluate(adding, "one")
        other.evaluate(adding, "other")
        for page in one, other:
            page.evaluate("done")
        lesson = ("learn", {"text": "We met Zorblat.", "id": "7"})
        assert ask(one, [lesson]) == ask(other, [lesson]) == [{"learned": True}]
        for page in one, other:
            assert len(ask(page, [("words", {})])[0]["added"]) == 10
        # A new word is offered from its second use.
        assert "Zorblat" not in one.evaluate("model.complete('We met Zor')")
        assert other.evaluate("model.learn('We met Zorblat.')")
        eventually(lambda: "Zorblat" in one.evaluate("model.complete('We met Zor')"))

        closing = "(model.close(), model.predict('i').catch((error) => error.message))"
        assert one.evaluate(closing) == "the model is closed"


def test_the_manuals_example(site, context):
    manual = (Path(__file__).parents[2] / "docs/site.md").read_text(encoding="utf-8")
    example = re.search(r"```js\n(.*?)```", manual, re.DOTALL)[1]
    claims = re.compile(r"(?m)^(await .*); // (.*)$")
    script = claims.sub(r"results.push([\1, \2]);", example)
    site = site.rename(site.parent / "site")
    (site.parent / "index.html").write_text(
        f'<script type="module">const results = []; {script} window.results = results;</script>',
        encoding="utf-8-sig",
    )
    with hosting(site.parent) as host:
        page = context.new_page()
        page.goto(host.url)
        results = page.wait_for_function("window.results", timeout=SLOW).json_value()
    assert len(results) == len(claims.findall(example)) > 0
    assert [got for got, _ in results] == [shown for _, shown in results]

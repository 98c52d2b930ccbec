"""The size of the page with no server, and its speed in Chromium beside native code."""

import json
import shutil
from collections.abc import Iterator
from statistics import median
from time import perf_counter

import ngram
from bench.figures import MB, Figure
from bench.hosting import hosting
from bench.process import NotGivenError
from bench.workspace import Workspace
from ngram.serve.actions import answer
from ngram.serve.site.folder import write_site
from ngram.serve.site.runtime import BUILT

KEYS, LEARNED, ROUNDS = 1500, 20_000, 5
MODELS = {"default model": (), "accurate preset": ("--preset", "accurate", "--by-source")}

OPEN = """async () => {
  const start = performance.now();
  window.model = await (await import(new URL("ngram.js", location).href)).open({ personal: true });
  return (performance.now() - start) / 1000;
}"""
TYPE = """async (keys) => {
  const start = performance.now();
  for (const fields of keys) await model.ask("edits", fields);
  return (performance.now() - start) / keys.length;
}"""


def native_milliseconds(keyboard: ngram.Personal, keys: list[dict[str, object]]) -> float:
    start = perf_counter()
    for body in map(json.dumps, keys):
        json.dumps(answer(keyboard, "/edits", json.loads(body)))
    return (perf_counter() - start) * 1000 / len(keys)


def figures(work: Workspace) -> Iterator[Figure]:
    if not (BUILT.exists() and (chromium := shutil.which("chromium"))):
        raise NotGivenError("`make web` and Chromium")
    from playwright.sync_api import sync_playwright

    text = work.options.dev[0].read_text(encoding="utf-8")
    learned, text = text[:LEARNED], text[LEARNED:]
    ends = range(KEYS * (ROUNDS + 1))
    keys = [{"text": text[:end].rpartition("\n")[2]} for end in ends]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for number, (name, flags) in enumerate(MODELS.items()):
            model, folder = ngram.load(work.raw_model(*flags).path), work.folder / f"site{number}"
            sizes = write_site([model], folder)
            if not number:
                yield Figure("Download without the model, English", "MB", sizes.page / MB)
            with hosting(folder) as host, ngram.Personal(model, f"{folder}.db") as personal:
                page = browser.new_page()
                page.goto(f"{host.url}NOTICE.txt")
                yield Figure(f"First start, {name}", "s", page.evaluate(OPEN))
                page.evaluate("(text) => model.learn(text)", learned)
                personal.learn(learned)
                rounds = [
                    (page.evaluate(TYPE, part), native_milliseconds(personal, part))
                    for part in (keys[at : at + KEYS] for at in ends[::KEYS])
                ]
                yield Figure(f"A key, {name}", "ms", *map(median, zip(*rounds[1:], strict=True)))
                page.close()

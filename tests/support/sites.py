"""What the tests of the page with no server share."""

import os

import pytest

from ngram.serve.site.runtime import BUILT

needs_runtime = pytest.mark.skipif(
    not BUILT.exists() and not os.environ.get("CI"), reason="`make web` has not been run"
)


def open_model(page, address, personal=True):
    """Open the site at this address through its module, from a page of another kind."""
    page.goto(f"{address}NOTICE.txt")
    script = """async (personal) => {
      window.model = await (await import(new URL("ngram.js", location).href)).open({ personal });
    }"""
    page.evaluate(script, personal)
    return page


def ask(page, requests):
    script = """(requests) => Promise.all(
      requests.map((each) => model.ask(...each).catch(({ message }) => ({ error: message })))
    )"""
    return page.evaluate(script, requests)

"""A page that is left open sends nothing to the next program on its server's port."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browsing import first, keys, needs_chromium, save_model, shows
from playwright.sync_api import expect
from serving import NGRAM, eventually, serving

pytestmark = needs_chromium


@contextmanager
def successor(port, proof):
    """A mock that takes the port as soon as it is free. Yields the requests that it is sent."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            received.append(f"{self.requestline}\n{self.headers}{body}")
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"proof": proof, "edits": []}).encode())

        do_POST = do_GET

    def bound():
        try:
            return ThreadingHTTPServer(("127.0.0.1", port), Handler)
        except OSError:
            return None

    with eventually(bound) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        try:
            yield received
        finally:
            mock.shutdown()


@pytest.mark.parametrize("personal", [False, True])
def test_the_next_program_on_the_port_gets_no_text_and_no_token(visit, tmp_path, personal):
    flags = ["--personal", tmp_path / "me.db"] * personal
    with serving(tmp_path, "-m", save_model(tmp_path), *flags) as server:
        page = visit(server)
        keys(page, "i want to ")
        expect(first(page)).to_have_text("go")
        copied = server.get("/proof?another-challenge").json()["proof"] if personal else None
        server.process.terminate()
        with successor(server.port, copied) as received:
            keys(page, "Zanzibar. More.")
            page.get_by_role("button", name="Check").click()
            expect(page.get_by_role("alert")).to_contain_text("your text is not sent to it")
            shows(page, "i want to Zanzibar. More.")
            page.close(run_before_unload=True)
    assert received
    assert all(each.startswith("GET /proof?") for each in received)
    assert not (personal and server.token in "".join(received))


def test_a_page_works_with_an_app_that_gives_no_proof(visit, tmp_path):
    uvicorn = [NGRAM[0], "-m", "uvicorn", "--factory", "ngram.serve:create_app"]
    with serving(tmp_path, command=uvicorn, NGRAM_MODEL=str(save_model(tmp_path))) as server:
        assert server.get("/proof?challenge").json() == {"proof": None}
        page = visit(server)
        keys(page, "i want to ")
        expect(first(page)).to_have_text("go")

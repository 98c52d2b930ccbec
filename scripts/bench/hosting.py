"""A plain static host on a loopback port, for the figures and the tests of `ngram site`."""

import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def hosting(folder):
    """Serve a folder. `asked` lists the paths, and a model is held back while `open` is clear."""
    host = SimpleNamespace(asked=[], open=threading.Event())

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            host.asked.append(self.path)
            if "/model" in self.path:
                host.open.wait()
            super().do_GET()

        def log_message(self, *_):
            pass

    host.open.set()
    with ThreadingHTTPServer(("127.0.0.1", 0), lambda *x: Handler(*x, directory=folder)) as server:
        host.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.open.set()
            server.shutdown()

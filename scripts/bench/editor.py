"""A small client of the Language Server Protocol, for the benchmark and the tests."""

import json
import os
import select
import subprocess
from itertools import count

PATIENCE_SECONDS = 120
URI = "file:///draft"


def position(line: int, character: int) -> dict[str, int]:
    return {"line": line, "character": character}


class Editor:
    """Anything but the protocol on the server's standard output is an error."""

    def __init__(self, command, capabilities=None, initialize=True, **options) -> None:
        self.process = subprocess.Popen(
            list(map(str, command)), 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        self.inbox: list[dict] = []
        self.versions: dict[str, int] = {}
        self._ids, self._held = count(1), b""
        if initialize:
            self.initialize(capabilities)

    def initialize(self, capabilities=None) -> None:
        reply = self.request("initialize", processId=None, capabilities=capabilities or {})
        self.capabilities = reply["capabilities"]
        self.notify("initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_) -> None:
        with self.process:
            self.process.kill()

    def send(self, **message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def notify(self, method: str, **params) -> None:
        self.send(method=method, params=params)

    def ask(self, method: str, **params) -> int:
        number = next(self._ids)
        self.send(id=number, method=method, **{"params": params} if params else {})
        return number

    def reply(self, number: int) -> dict:
        return self.wait(lambda message: message.get("id") == number)

    def request(self, method: str, **params):
        reply = self.reply(self.ask(method, **params))
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["result"]

    def wait(self, wanted) -> dict:
        """Take the first such message from the inbox, as soon as it is there."""
        found = next(filter(wanted, self.inbox), None)
        if found is not None:
            self.inbox.remove(found)
            return found
        while not wanted(found := self._receive()):
            self.inbox.append(found)
        return found

    def open(self, text: str, language: str = "plaintext", uri: str = URI) -> None:
        self.versions[uri] = self.versions.get(uri, 0) + 1
        item = {"uri": uri, "languageId": language, "version": self.versions[uri], "text": text}
        self.notify("textDocument/didOpen", textDocument=item)

    def change(self, text: str, start=None, end=None, uri: str = URI) -> None:
        """Without a start, the text is the whole document."""
        self.versions[uri] += 1
        change = {"text": text}
        if start:
            change["range"] = {"start": position(*start), "end": position(*(end or start))}
        document = {"uri": uri, "version": self.versions[uri]}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[change])

    def complete(self, line: int, character: int, uri: str = URI) -> list[dict]:
        place = {"textDocument": {"uri": uri}, "position": position(line, character)}
        return self.request("textDocument/completion", **place)["items"]

    def diagnostics(self, uri: str = URI) -> list[dict]:
        """The next report on the document as it is now."""

        def is_current(message: dict) -> bool:
            params = message.get("params", {})
            return (params.get("uri"), params.get("version")) == (uri, self.versions[uri])

        return self.wait(is_current)["params"]["diagnostics"]

    def quit(self) -> int:
        self.request("shutdown")
        self.send(method="exit")
        return self.process.wait(PATIENCE_SECONDS)

    def _receive(self) -> dict:
        while b"\r\n\r\n" not in self._held:
            self._read()
        head, _, self._held = self._held.partition(b"\r\n\r\n")
        length = int(head.split(b"\r\n")[0].removeprefix(b"Content-Length: "))
        while len(self._held) < length:
            self._read()
        body, self._held = self._held[:length], self._held[length:]
        return json.loads(body)

    def _read(self) -> None:
        if not select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]:
            raise TimeoutError("the server does not answer")
        if not (data := os.read(self.process.stdout.fileno(), 1 << 16)):
            raise EOFError("the server has ended")
        self._held += data

"""Compare `ngram serve` with an empty handler, and swap its model during a long run."""

import asyncio
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import psutil

import ngram
from bench.figures import MB, Figure
from bench.process import HERE, CommandError, NotGivenError, run
from bench.workspace import NGRAM, Workspace

CONNECTIONS = 50
REQUESTS = 100_000
CONTEXTS = 20_000
TURNS = 15
TURN_SECONDS = 1

WRK_SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
"""


class Server(NamedTuple):
    process: psutil.Process
    port: int
    query: str


@contextmanager
def started(*command: object) -> Iterator[Server]:
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            port = re.search(r"http://127\.0\.0\.1:(\d+)/?(\?\S+)?", line)
            if not port:
                raise CommandError(f"the server did not start: {line}")
            yield Server(psutil.Process(process.pid), int(port[1]), port[2] or "")
        finally:
            process.terminate()


def contexts(files: list[Path]) -> list[str]:
    """Return the beginnings of held-out lines, cut after each of their words."""
    found = []
    for file in files:
        with open(file, encoding="utf-8", errors="replace") as stream:
            lines = map(str.split, stream)
            cuts = (" ".join(words[: n + 1]) for words in lines for n in range(len(words)))
            found += islice(cuts, CONTEXTS // len(files))
    return found


def rate(server: Server, script: Path, bodies: Path) -> float:
    flags = ("-t1", f"-c{CONNECTIONS}", f"-d{TURN_SECONDS}s", "-s", script)
    url = f"http://127.0.0.1:{server.port}/predict"
    output = run(shutil.which("wrk"), *flags, url, "--", bodies).output
    if "Non-2xx" in output or "Socket errors" in output:
        raise CommandError(f"requests failed: {output}")
    return float(re.search(r"Requests/sec: *(\S+)", output)[1])


def speed(folder: Path, model: Path, texts: list[str]) -> Iterator[Figure]:
    if not shutil.which("wrk"):
        raise NotGivenError("wrk on PATH")
    script, bodies = folder / "load.lua", folder / "bodies.jsonl"
    script.write_text(WRK_SCRIPT)
    bodies.write_text("".join(json.dumps({"text": text, "k": 3}) + "\n" for text in texts))
    with (
        started(NGRAM, "serve", "-m", model, "--port", 0) as ours,
        started(sys.executable, HERE / "empty_server.py") as empty,
    ):
        # The servers take turns, so that a busy spell slows both.
        turns = [[rate(each, script, bodies) for each in (ours, empty)] for _ in range(TURNS)]
    rates = map(statistics.median, zip(*turns, strict=True))
    yield Figure("`POST /predict`; the peer is an empty starlette handler", "requests/s", *rates)
    share = statistics.median(100 * ours / empty for ours, empty in turns)
    yield Figure("The same, as a share of the empty handler's", "%", share)


class LongRun:
    """Sends requests during a model swap, and counts the answers that match either model."""

    def __init__(self, server: Server, served: Path, new: Path, texts: list[str]) -> None:
        self.server, self.served, self.new = server, served, new
        models = [ngram.load(served), ngram.load(new)]
        # Predictions alternate with completions of the last word without its last letter.
        self.cases = [
            ("complete", text[:-1], *(model.complete(text[:-1]) for model in models))
            if number % 2
            else ("predict", text, *(model.predict(text) for model in models))
            for number, text in enumerate(texts)
        ]
        self.numbers = iter(range(REQUESTS))
        self.right = self.from_new = 0
        self.memory: list[int] = []

    async def run(self) -> None:
        async with asyncio.timeout(600):
            await asyncio.gather(*(self.connection() for _ in range(CONNECTIONS)))

    async def connection(self) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.server.port)
        for number in self.numbers:
            if number == REQUESTS // 2:
                os.replace(self.new, self.served)
            if number % (REQUESTS // 1000) == 0:
                self.memory.append(self.server.process.memory_info().rss)
            route, text, old, new = self.cases[number % len(self.cases)]
            body = json.dumps({"text": text})
            head = f"POST /{route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
            writer.write(f"{head}\r\n\r\n{body}".encode())
            try:
                reply = await reader.readuntil(b"\r\n\r\n")
                length = int(re.search(rb"content-length: (\d+)", reply)[1])
                answer = await reader.readexactly(length)
            except (OSError, asyncio.IncompleteReadError):
                break
            if reply.startswith(b"HTTP/1.1 200"):
                words = [each["word"] for each in json.loads(answer)["suggestions"]]
                self.right += words in (old, new)
                self.from_new += words == new != old
        writer.close()


def endurance(folder: Path, model: Path, other: Path, texts: list[str]) -> Iterator[Figure]:
    served, new = folder / "served.ngram", folder / "replacement.ngram"
    shutil.copy(model, served)
    shutil.copy(other, new)
    with started(NGRAM, "serve", "-m", served, "--port", 0) as server:
        load = LongRun(server, served, new, texts)
        asyncio.run(load.run())
    if not load.from_new:
        raise CommandError("the server never answered from the new model")
    name = f"Failures in {REQUESTS:,} requests over {CONNECTIONS} connections, with a model swap"
    yield Figure(name, "", REQUESTS - load.right)
    yield Figure("The server's peak memory in that run", "MB", max(load.memory) / MB)
    samples = len(load.memory)
    growth = (load.memory[-1] - load.memory[samples // 5]) / MB
    name = "Its growth over the last four fifths, the swap included"
    yield Figure(name, "MB", growth)


def figures(work: Workspace) -> Iterator[Figure]:
    model, texts = work.raw_model().path, contexts(work.options.dev)
    other = work.raw_model("--sample", 0.98).path
    yield from endurance(work.folder, model, other, texts)
    yield from speed(work.folder, model, texts)

"""A real `ngram serve` process on a free loopback port, for the server's and the page's tests."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace

import httpx

NGRAM = [sys.executable, "-m", "ngram"]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


@contextmanager
def serving(folder, *flags, command=(*NGRAM, "serve"), **environment):
    log = folder / "server.log"
    flags = flags if "--port" in flags else ("--port", 0, *flags)
    with log.open("w") as stream:
        process = subprocess.Popen(
            [*command, *map(str, flags)],
            stdout=stream,
            stderr=stream,
            env={**os.environ, **environment},
        )

    def announced():
        assert process.poll() is None, log.read_text()
        return re.search(r"http://[\d.]+:(\d+)/?(?:\?token=(\S+))?(?= )", log.read_text())

    try:
        printed = eventually(announced)
        port, token = int(printed[1]), printed[2]
        headers = {"authorization": f"token {token}"} if token else {}
        url = f"http://127.0.0.1:{port}"
        with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as client:
            yield SimpleNamespace(
                process=process,
                port=port,
                url=url,
                address=printed[0],
                token=token,
                log=log,
                get=client.get,
                post=client.post,
            )
    finally:
        process.terminate()
        process.wait(60)

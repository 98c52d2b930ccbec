"""Run a pygls server on the process's standard streams."""

import asyncio
import logging
import os
import sys
import threading
from contextlib import suppress
from typing import BinaryIO

from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer


def take_stdout() -> BinaryIO:
    """Reserve standard output for the protocol. All other output goes to standard error."""
    sys.stdout.flush()
    stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return stream


class _Reader(asyncio.StreamReader):
    async def readexactly(self, n: int) -> bytes:
        # A request's task starts before the next message is read, so it sees its own text.
        await asyncio.sleep(0)
        return await super().readexactly(n)


def run(server: LanguageServer, stdout: BinaryIO) -> None:
    """Serve until `exit` or the end of the input. pygls's own loop would hang after a signal."""
    logging.getLogger("pygls").setLevel(logging.ERROR)  # it warns of each late cancellation
    server.protocol.set_writer(StdoutWriter(stdout))
    asyncio.run(_serve(server))


async def _serve(server: LanguageServer) -> None:
    loop, reader = asyncio.get_running_loop(), _Reader()

    def feed() -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError):
                while data := os.read(0, 1 << 16):
                    loop.call_soon_threadsafe(reader.feed_data, data)
            loop.call_soon_threadsafe(reader.feed_eof)

    threading.Thread(target=feed, name="standard input", daemon=True).start()
    with suppress(asyncio.IncompleteReadError):
        await run_async(
            threading.Event(), reader, server.protocol, error_handler=server.report_server_error
        )

"""One packet for each answer.

uvicorn writes a response's head and its body apart, and a write costs more than a prediction.
"""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class JoinedWrites:
    """A transport whose writes wait for the end of the event loop's turn, and leave as one."""

    def __init__(self, transport: asyncio.Transport, waiting: list["JoinedWrites"]) -> None:
        self._transport = transport
        self._waiting = waiting
        self._data = b""
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._data:
            if not self._waiting:
                asyncio.get_running_loop().call_soon(_flush_all, self._waiting)
            self._waiting.append(self)
        self._data += data

    def flush(self) -> None:
        data, self._data = self._data, b""
        if data and not self.is_closing():
            self._transport.write(data)

    def close(self) -> None:
        self.flush()
        self._transport.close()


def _flush_all(waiting: list[JoinedWrites]) -> None:
    transports = waiting.copy()
    waiting.clear()
    for transport in transports:
        transport.flush()


def joining_protocol() -> type[asyncio.Protocol]:
    """uvicorn's HTTP protocol over such transports, for one event loop."""
    waiting: list[JoinedWrites] = []

    class Protocol(HttpToolsProtocol):
        def connection_made(self, transport: Any) -> None:
            super().connection_made(cast(asyncio.Transport, JoinedWrites(transport, waiting)))

    return Protocol

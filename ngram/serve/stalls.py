"""Disconnect clients that stall, since uvicorn waits for the rest of a request for ever."""

import asyncio
import math
from collections.abc import Callable
from typing import cast

import h11
from uvicorn.protocols.http.flow_control import FlowControl
from uvicorn.protocols.http.h11_impl import H11Protocol

from ngram.system.portable import POSIX

MAX_CONNECTIONS = 4096
TIMEOUT_SECONDS = 10

_BYTES_PER_TIMEOUT = 10_000  # a client that sends less than this in one timeout has stalled
_SPARE_DESCRIPTORS = 64  # for files, the event loop, and sockets that are about to close


def _capacity() -> int:
    """Return how many connections may be open without using up the file descriptors."""
    if POSIX:
        import resource

        descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        if descriptors != resource.RLIM_INFINITY:
            return min(MAX_CONNECTIONS, descriptors - min(_SPARE_DESCRIPTORS, descriptors // 2))
    return MAX_CONNECTIONS


class TimedConnection(H11Protocol):
    """A uvicorn connection that closes when its client has made no progress for too long.

    When there are too many connections, the one that is nearest its timeout closes early.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.flow = _Backpressure(transport, self._is_answering)
        self._restart_timeout(bytes_due=0)
        self._check_timeout()
        if len(self.connections) > _capacity():
            connections = cast(set[TimedConnection], self.connections)
            min(connections, key=TimedConnection._seconds_left)._abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._bytes_due -= len(data)
        if self._bytes_due <= 0:
            self._restart_timeout(bytes_due=_BYTES_PER_TIMEOUT)
        try:
            super().data_received(data)
        except h11.LocalProtocolError:
            # A body went wrong after its request was answered. Logging this would quote the body.
            self.transport.close()

    def eof_received(self) -> bool:  # type: ignore[override]
        """Stay open for the last answer, since a client that stops sending may still read."""
        self.shutdown()
        return self._is_answering()

    def on_response_complete(self) -> None:
        self._restart_timeout(bytes_due=0)
        super().on_response_complete()

    def _is_answering(self) -> bool:
        """Tell whether a whole request has arrived and is still unanswered."""
        return bool(self.cycle) and not (self.cycle.more_body or self.cycle.response_complete)

    def _restart_timeout(self, bytes_due: int) -> None:
        """Give the client a whole timeout, which restarts when it has sent `bytes_due` more."""
        self._closes_at = self.loop.time() + TIMEOUT_SECONDS
        self._bytes_due = bytes_due

    def _seconds_left(self) -> float:
        if self._is_answering() and not self.flow.write_paused:
            return math.inf  # the client is waiting for the server
        return self._closes_at - self.loop.time()

    def _check_timeout(self) -> None:
        if (seconds := self._seconds_left()) > 0:
            self._timer = self.loop.call_later(min(seconds, TIMEOUT_SECONDS), self._check_timeout)
        else:
            self._abort()

    def _abort(self) -> None:
        self.connections.discard(self)
        self.transport.abort()


class _Backpressure(FlowControl):
    """Leaves pipelined requests in the socket during an answer, so they cannot fill the memory."""

    def __init__(self, transport: asyncio.Transport, is_answering: Callable[[], bool]) -> None:
        super().__init__(transport)
        self._is_answering = is_answering

    def resume_reading(self) -> None:
        if self.read_paused and not self._is_answering():
            super().resume_reading()

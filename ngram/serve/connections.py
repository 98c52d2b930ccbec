"""Connections take turns, and none may hold time, memory or a descriptor that others need."""

import asyncio
import math
from email.utils import formatdate
from operator import attrgetter
from typing import cast

from starlette.types import ASGIApp, Message

from ngram.serve.fields import RefusedError
from ngram.serve.messages import CONTINUE, Request, RequestReader, answer, encode, refused
from ngram.system.portable import POSIX

MAX_CONNECTIONS = 4096
MAX_UNFINISHED_BYTES = 64_000_000
PATIENCE_SECONDS = 10
MIN_BYTES_PER_SECOND = 1000

_SPARE_DESCRIPTORS = 64  # for files, the event loop, and sockets that are about to close
_READ_BYTES = 8192  # bounds the pipelined requests that are held parsed
_SWEEP_SECONDS = 0.1
_deadline = attrgetter("deadline")


def _capacity() -> int:
    if POSIX:
        import resource

        descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        if descriptors != resource.RLIM_INFINITY:
            return min(MAX_CONNECTIONS, descriptors - min(_SPARE_DESCRIPTORS, descriptors // 2))
    return MAX_CONNECTIONS


class Connections:
    """Those of one server. When room runs out, the one that is nearest its deadline goes."""

    def __init__(self, app: ASGIApp) -> None:
        self._capacity = _capacity()
        self._unfinished_bytes = 0
        self.app = app
        self.open: dict[Connection, None] = {}  # a set, oldest first
        self.stopping = False
        self.now = 0.0  # counted in sweeps, so that a delay of the server's is no client's fault
        self.date = formatdate(usegmt=True).encode()
        self.buffer = memoryview(bytearray(_READ_BYTES))  # shared: each read is parsed at once

    def admit(self, connection: "Connection") -> None:
        self.open[connection] = None
        if len(self.open) > self._capacity:
            min(self.open, key=_deadline).drop()

    def hold(self, connection: "Connection", unfinished_bytes: int) -> None:
        growth = unfinished_bytes - connection.unfinished_bytes
        connection.unfinished_bytes = unfinished_bytes
        self._unfinished_bytes += growth
        while growth > 0 and self._unfinished_bytes > MAX_UNFINISHED_BYTES:
            min((each for each in self.open if each.unfinished_bytes), key=_deadline).drop()

    def remove(self, connection: "Connection") -> None:
        self.hold(connection, 0)
        self.open.pop(connection, None)

    async def sweep(self) -> None:
        """Returns once the server is stopping and the last connection has closed."""
        while self.open or not self.stopping:
            await asyncio.sleep(_SWEEP_SECONDS)
            self.now += _SWEEP_SECONDS
            self.date = formatdate(usegmt=True).encode()
            for connection in list(self.open):
                if connection.deadline < self.now:
                    connection.time_out()
                elif self.stopping:
                    connection.close_if_idle()


class Connection(asyncio.BufferedProtocol):
    """Answers one request at a time, and reads no further while one waits."""

    deadline: float

    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self.unfinished_bytes = 0
        self._answering: asyncio.Task[None] | None = None
        self._refusal: RefusedError | None = None  # follows the answers to earlier requests
        self._client_lags = self._input_ended = self._output_ended = False
        self._wait_for_client()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        address = transport.get_extra_info("peername")
        self._reader = RequestReader(address and address[:2])
        self._connections.admit(self)

    def connection_lost(self, _: Exception | None) -> None:
        self._connections.remove(self)
        self._reader.discard()

    def get_buffer(self, _: int) -> memoryview:
        buffer = self._connections.buffer
        return buffer[: self._reader.room] if 0 < self._reader.room < _READ_BYTES else buffer

    def buffer_updated(self, size: int) -> None:
        if self._output_ended:
            return
        reader = self._reader
        was_partway, had = reader.is_partway, len(reader.body)
        try:
            reader.feed(self._connections.buffer[:size])
        except RefusedError as error:
            self._refusal = error
        if self._answering or self._client_lags:
            self._transport.pause_reading()
        elif reader.is_partway and not was_partway:
            self._wait_for_client()
        elif reader.body and not reader.finished:
            earned = self.deadline + (len(reader.body) - had) / MIN_BYTES_PER_SECOND
            self.deadline = min(earned, self._connections.now + PATIENCE_SECONDS)
        self._proceed()
        if had or reader.body:
            self._connections.hold(self, len(reader.body))

    def eof_received(self) -> bool:
        """A client that has stopped sending may still wait for its answers."""
        self._input_ended = True
        self._proceed()
        return True

    def pause_writing(self) -> None:
        self._client_lags = True

    def resume_writing(self) -> None:
        self._client_lags = False
        self._proceed()

    def time_out(self) -> None:
        if self._output_ended or self._transport.get_write_buffer_size():
            self.drop()
        elif self._reader.is_partway:
            self._refusal = RefusedError(408, "the request came too slowly; send it all at once")
            self._proceed()
        else:
            self._transport.close()

    def close_if_idle(self) -> None:
        if self._output_ended or not (self._answering or self._reader.is_partway):
            self._transport.close()

    def drop(self) -> None:
        self._connections.remove(self)
        self._transport.abort()

    def _wait_for_client(self) -> None:
        self.deadline = self._connections.now + PATIENCE_SECONDS

    def _proceed(self) -> None:
        if self._answering or self._client_lags or self._transport.is_closing():
            return
        if self._reader.finished:
            self.deadline = math.inf
            self._answering = asyncio.create_task(self._answer(self._reader.finished.popleft()))
            if self._refusal or self._reader.finished:
                self._transport.pause_reading()
        elif self._refusal:
            self._send(*refused(self._refusal), is_last=True)
        elif self._input_ended:
            self._transport.close()
        else:
            self._transport.resume_reading()
            if self._reader.awaits_continue:
                self._reader.awaits_continue = False
                self._transport.write(CONTINUE)

    async def _answer(self, request: Request) -> None:
        try:
            start, body = await answer(self._connections.app, request)
        except BaseException:
            self.drop()
            raise
        finally:
            self._answering = None
        self._send(start, body, is_last=self._connections.stopping or not request.keeps_alive)

    def _send(self, start: Message, body: bytes, *, is_last: bool) -> None:
        if self._transport.is_closing():
            return
        self._transport.write(encode(start, body, self._connections.date, is_last))
        self._wait_for_client()
        if is_last and not self._transport.is_closing():
            # What follows is read and ignored: closing on unread bytes would lose the answer.
            self._transport.write_eof()
            self._output_ended, self._refusal = True, None
            self._reader.discard()
            self._connections.hold(self, 0)
        self._proceed()

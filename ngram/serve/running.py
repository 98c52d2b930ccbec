"""Listen, and run the app until a signal stops it."""

import asyncio
import errno
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

from starlette.types import ASGIApp

from ngram.errors import NgramError
from ngram.serve.connections import MAX_CONNECTIONS, Connection, Connections
from ngram.system.portable import STOP_SIGNALS

try:
    from uvloop import run as run_loop
except ImportError:  # it has no build for Windows
    from asyncio import run as run_loop  # type: ignore[assignment]

# On Windows, SO_REUSEADDR would let two programs listen on one port.
_ADDRESS_OPTION = getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR)
_GRACE_SECONDS = 8  # container runtimes kill a process 10 s after SIGTERM


def listen(host: str, port: int) -> socket.socket:
    """Connections queue from here on, so none is refused while the model loads."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, kind, protocol, _, address = min(found, key=lambda each: each[0])  # IPv4 first
        listener = socket.socket(family, kind, protocol)
        try:
            listener.setsockopt(socket.SOL_SOCKET, _ADDRESS_OPTION, 1)
            listener.bind(address)
            listener.listen(MAX_CONNECTIONS)
        except OSError:
            listener.close()
            raise
    except UnicodeError:
        raise NgramError(f"{host!r} is not a host name; choose another --host") from None
    except OSError as error:
        flag = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--host"
        raise NgramError(
            f"cannot listen on {host} port {port} ({error.strerror}); choose another {flag}"
        ) from None
    return listener


def run(app: ASGIApp, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """Return once the requests that were under way at the signal are answered."""
    run_loop(_serve(app, listener, announce))


async def _serve(app: ASGIApp, listener: socket.socket, announce: Callable[[str], None]) -> None:
    loop = asyncio.get_running_loop()
    signalled = asyncio.Event()

    def on_signal(*_: object) -> None:
        if not signalled.is_set():  # else the loop may have closed
            loop.call_soon_threadsafe(signalled.set)

    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            try:
                loop.add_signal_handler(number, signalled.set)
            except NotImplementedError:  # on Windows
                signal.signal(number, on_signal)
    host, port = listener.getsockname()[:2]
    connections = Connections(app)
    server = await loop.create_server(
        lambda: Connection(connections), sock=listener, backlog=MAX_CONNECTIONS
    )
    sweeping = asyncio.create_task(connections.sweep())
    announce(f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/")
    await signalled.wait()
    server.close()
    connections.stopping = True
    with suppress(TimeoutError):
        await asyncio.wait_for(sweeping, _GRACE_SECONDS)
    for connection in list(connections.open):
        connection.drop()

"""Open the server's socket, and run the app under uvicorn until a signal stops it."""

import errno
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from ngram.errors import NgramError
from ngram.serve import stalls
from ngram.serve.proof import Prover
from ngram.system.portable import STOP_SIGNALS

# On Windows, SO_REUSEADDR would let two programs listen on one port.
_ADDRESS_OPTION = getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR)
_GRACE_SECONDS = 8  # container runtimes kill a process 10 s after SIGTERM
_MAX_HEAD_BYTES = 32_768


def listen(host: str, port: int) -> socket.socket:
    """Open the socket. Clients can then queue, so none is refused while the model loads."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, kind, protocol, _, address = min(found, key=lambda each: each[0])  # IPv4 first
        listener = socket.socket(family, kind, protocol)
        try:
            listener.setsockopt(socket.SOL_SOCKET, _ADDRESS_OPTION, 1)
            listener.bind(address)
            listener.listen(stalls.MAX_CONNECTIONS)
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


def run(
    app: ASGIApp,
    listener: socket.socket,
    announce: Callable[[str], None],
    prover: Prover | None = None,
) -> None:
    """Serve until a signal comes and the requests under way are answered.

    `announce` is called with the server's address.
    """
    config = uvicorn.Config(
        app,
        http=stalls.TimedConnection,  # built on h11; httptools loses the body of an h2c request
        ws="none",
        lifespan="off",
        proxy_headers=False,  # a header must not change which client the app sees
        server_header=False,
        log_config=None,
        log_level="critical",  # uvicorn's messages may quote typed text
        access_log=False,
        backlog=stalls.MAX_CONNECTIONS,
        h11_max_incomplete_event_size=_MAX_HEAD_BYTES,
        timeout_keep_alive=stalls.TIMEOUT_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"

    class Server(uvicorn.Server):
        @contextmanager
        def capture_signals(self) -> Iterator[None]:
            """Stop normally on a signal, where uvicorn would raise it again and so exit with it."""
            for number in STOP_SIGNALS:
                if signal.getsignal(number) != signal.SIG_IGN:  # nohup leaves one ignored
                    signal.signal(number, lambda *_: setattr(self, "should_exit", True))
            announce(url)
            yield

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            if prover:
                await prover.retire()
            await super().shutdown(sockets)

    Server(config).run([listener])

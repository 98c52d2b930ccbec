"""Listen, and run the app on uvicorn until a signal stops it."""

import errno
import signal
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from ngram.errors import NgramError
from ngram.serve.writing import joining_protocol

_GRACE_SECONDS = 8  # container runtimes kill a process 10 s after SIGTERM


def listen(host: str, port: int) -> socket.socket:
    """Connections queue from here on, so none is refused while the model loads."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, kind, protocol, _, address = min(found, key=lambda each: each[0])  # IPv4 first
        listener = socket.socket(family, kind, protocol)
        try:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(address)
            listener.listen()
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
    config = uvicorn.Config(
        app,
        http=joining_protocol(),
        access_log=False,  # an address may hold typed text
        log_level="warning",
        lifespan="on",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again after stopping. With its own handler, that changes nothing.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, server.handle_exit)
    host, port = listener.getsockname()[:2]
    announce(f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/")
    server.run([listener])

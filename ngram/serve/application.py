"""The ASGI app: checks each request, answers the API, and leaves the rest to starlette."""

import os
import traceback
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

import orjson
from anyio import CapacityLimiter, to_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from ngram.errors import LimitError, OptionError, PersonalFileError
from ngram.keyboard.keyboard import Keyboard
from ngram.public import starter
from ngram.public.api import mix
from ngram.serve.access import check_host, check_owner
from ngram.serve.actions import ACTIONS, CHANGES, QUERIES, answer, description
from ngram.serve.bodies import BodyReader, UnreadBodyError, discard_body
from ngram.serve.fields import Fields, RefusedError, parse_fields
from ngram.serve.proof import Prover
from ngram.serve.secret import TOKEN_NEEDED, has_token, owners_token
from ngram.serve.served import Combine, Served, log
from ngram.store.atomic import FilePath

_STATIC = Path(__file__).parent / "static"
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_PAGE_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
    "referrer-policy": "no-referrer",
}
_LOCKED_PAGE = Response((_STATIC / "locked.html").read_bytes(), 403, _PAGE_HEADERS, "text/html")
_JSON_HEADERS = [(b"content-type", b"application/json")]
_PRIVATE_HEADERS = [
    *_JSON_HEADERS,
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_THREADS = 4
_MAX_UNDER_WAY = 100
_SHORT_CHARACTERS, _FEW_SUGGESTIONS = 500, 10


def _one_or_mixed(models: list[Any]) -> Keyboard:
    return models[0] if len(models) == 1 else mix(models)


def create_app(
    model: Keyboard | FilePath | Sequence[Keyboard | FilePath] | None = None,
    *,
    combine: Combine = _one_or_mixed,
    personal: FilePath | None = None,
    hosts: Collection[str] | None = None,
) -> "App":
    """Make an ASGI app that serves a keyboard, a model file, or else the default model.

    The app watches a model file, and loads it again when it changes. Several models are mixed
    equally, unless you give `combine`, a function that makes the keyboard from the list of them.
    That function is called again whenever a file changes.

    With `hosts`, the app answers only to those names and to loopback ones. With a `personal` file,
    it answers only its own machine, and only requests that carry the app's `token`.
    """
    if personal is not None:
        if hosts:
            raise OptionError("a personal server answers only to localhost; allow no other host")
        hosts = ()
    if model is None:
        model = starter.default_model() if starter.uses_starter() else os.environ["NGRAM_MODEL"]
    given = [model] if isinstance(model, Keyboard | str | os.PathLike) else model
    token = None if personal is None else owners_token()
    return App(Served(given, combine, personal), hosts, token)


class _ThreadPool:
    """Runs actions on a few threads. The queue is bounded, since waiting requests hold memory."""

    def __init__(self, threads: int = _THREADS) -> None:
        self._threads = CapacityLimiter(threads)
        self._under_way = 0

    async def run(self, action: Callable[[], Fields]) -> Fields:
        if self._under_way >= _MAX_UNDER_WAY:
            raise RefusedError(503, "too many requests wait for their turn; try again")
        self._under_way += 1
        try:
            return await to_thread.run_sync(action, limiter=self._threads)
        finally:
            self._under_way -= 1


class App:
    """The ASGI app. API requests skip starlette's routing, which costs more than a prediction."""

    def __init__(self, served: Served, hosts: Collection[str] | None, token: str | None) -> None:
        self.served, self.token = served, token
        self.prover: Prover | None = None
        """Only `ngram serve` sets this, since each of an app's workers would have its own key."""
        self._hosts = None if hosts is None else frozenset(map(str.lower, hosts))
        self._headers = _PRIVATE_HEADERS if token else _JSON_HEADERS
        self._bodies = BodyReader()
        # Changes to the personal file may take seconds, so queries do not share their threads.
        self._changes, self._queries = _ThreadPool(), _ThreadPool()
        self._lengthy = _ThreadPool(1)  # more threads would only slow the short queries
        routes = [_file_route(file) for file in _STATIC.iterdir() if file.suffix in _MEDIA_TYPES]
        self._site = Starlette(
            routes=[Route("/health", self._health), Route("/proof", self._proof), *routes],
            exception_handlers={HTTPException: _http_error},
            lifespan=self.lifespan,
        )

    @asynccontextmanager
    async def lifespan(self, _: object) -> AsyncIterator[None]:
        """Watch the model files. An app that mounts this one must run this as its lifespan."""
        with self.served.watching():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._site(scope, receive, send)
        status, reply_headers, is_unread = 200, self._headers, False
        try:
            headers = dict(scope["headers"])
            if b"transfer-encoding" in headers and b"content-length" in headers:
                # A proxy might disagree about where this body ends (RFC 9112, section 6.1).
                reply_headers = [*reply_headers, (b"connection", b"close")]
                raise RefusedError(400, "send Content-Length or Transfer-Encoding, not both")
            if self._hosts is not None:
                check_host(headers.get(b"host", b""), self._hosts)
            path = scope["path"].removeprefix(scope.get("root_path", ""))
            if self.token:
                check_owner(scope, headers)
                if (path in ACTIONS or path == "/") and not has_token(self.token, scope, headers):
                    if path == "/":
                        return await _LOCKED_PAGE(scope, receive, send)
                    raise RefusedError(403, TOKEN_NEEDED)
            if path not in ACTIONS:
                return await self._site(scope, receive, send)
            if not (self.token or path in QUERIES):
                raise RefusedError(404, f"{path} needs a server that was started with --personal")
            method = "GET" if path == "/words" else "POST"
            if scope["method"] != method:
                reply_headers = [*reply_headers, (b"allow", method.encode())]
                raise RefusedError(405, f"{path} takes {method}")
            sent = await self._bodies.read(headers, receive) if method == "POST" else b"{}"
            fields, model = parse_fields(sent), self.served.model
            if not (self.token or model.predictor.is_slow) and _is_instant(path, fields):
                reply = answer(model, path, fields)  # quicker than handing it to a thread
            else:
                reply = await self._pool(path, fields).run(partial(self._answer, path, fields))
            body = orjson.dumps(reply)
        except ClientDisconnect:
            return None
        except Exception as error:
            status, reason = _explain(error)
            # A file's name may hold bytes that are not UTF-8.
            body = orjson.dumps({"error": reason.encode(errors="replace").decode()})
            is_unread = isinstance(error, UnreadBodyError)
        reply_headers = [*reply_headers, (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": status, "headers": reply_headers})
        await send({"type": "http.response.body", "body": body, "more_body": is_unread})
        if is_unread:
            await discard_body(receive)
            await send({"type": "http.response.body"})

    def _pool(self, path: str, fields: Fields) -> _ThreadPool:
        if path in CHANGES:
            return self._changes
        return self._lengthy if _is_lengthy(path, fields) else self._queries

    def _answer(self, path: str, fields: Fields) -> Fields:
        with self.served.lent() as keyboard:
            return answer(keyboard, path, fields)

    async def _proof(self, request: Request) -> Response:
        if self.prover and self.prover.is_retired:
            raise HTTPException(503, "the server is stopping")
        proof = self.prover and self.prover.prove(request.scope["query_string"])
        return JSONResponse({"proof": proof}, headers={"cache-control": "no-store"})

    async def _health(self, _: Request) -> Response:
        health = {
            "status": "ok",
            **description(self.served.model),
            "personal": bool(self.token),
            "loads": self.served.loads,
            "problem": self.served.problem,
        }
        return JSONResponse(health, headers={"cache-control": "no-store"})


def _is_instant(path: str, fields: Fields) -> bool:
    """Test whether a request takes only one search of an n-gram model."""
    is_plain = not fields.get("after") and fields.get("repeat", True) is True
    return is_plain and path in ("/predict", "/complete")


def _is_lengthy(path: str, fields: Fields) -> bool:
    """Test whether a request may take far longer than a keystroke does."""
    if path in ("/check", "/correct", "/choose"):
        names = ["candidates"] if path == "/choose" else ["text", "ignore"]
        return any(len(str(fields.get(name))) > _SHORT_CHARACTERS for name in names)
    return fields.get("repeat") is False and fields.get("k", 1) not in range(_FEW_SUGGESTIONS + 1)


def _file_route(file: Path) -> Route:
    content = file.read_bytes()

    async def endpoint(_: Request) -> Response:
        return Response(content, headers=_PAGE_HEADERS, media_type=_MEDIA_TYPES[file.suffix])

    return Route("/" if file.name == "index.html" else f"/{file.name}", endpoint)


async def _http_error(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


def _explain(error: Exception) -> tuple[int, str]:
    """Return the status and the reason to send for an error."""
    if isinstance(error, RefusedError):
        return error.status, str(error)
    if isinstance(error, OptionError | LimitError):
        return 400, str(error)
    if isinstance(error, PersonalFileError):
        return 503, str(error)
    # The exception's message may quote typed text, so only its type and place are logged.
    place = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s while answering a request:\n%s", type(error).__name__, place)
    return 500, "an internal error; the server's log says where"

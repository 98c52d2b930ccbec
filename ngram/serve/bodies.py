"""Receive the bodies of requests, within limits on the memory that they take."""

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from ngram.serve.fields import RefusedError

MAX_BODY_BYTES = 1_000_000
MAX_UNFINISHED_BYTES = 64_000_000

_SMALL_BODY_BYTES = 32_768  # a keystroke's request is smaller, so it is never refused for room
_TOO_LARGE = "the body is over 1 MB; send less text at a time"


class UnreadBodyError(RefusedError):
    """A refusal that is made while the client may still be sending the body."""


class BodyReader:
    """Reads the bodies for one app, and counts the bytes of those that are still arriving."""

    def __init__(self) -> None:
        self._unfinished_bytes = 0

    async def read(self, headers: dict[bytes, bytes], receive: Receive) -> bytearray:
        if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            raise UnreadBodyError(413, _TOO_LARGE)
        body = bytearray()
        try:
            while True:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ClientDisconnect
                chunk, has_more = message.get("body", b""), message.get("more_body", False)
                body += chunk
                self._unfinished_bytes += len(chunk)
                if len(body) > MAX_BODY_BYTES:  # a chunked body declares no length
                    raise (UnreadBodyError if has_more else RefusedError)(413, _TOO_LARGE)
                if not has_more:
                    return body
                if len(body) > _SMALL_BODY_BYTES and self._unfinished_bytes > MAX_UNFINISHED_BYTES:
                    raise UnreadBodyError(503, "too many large requests are arriving; try again")
        finally:
            self._unfinished_bytes -= len(body)


async def discard_body(receive: Receive) -> None:
    """Skip the rest of a refused body. Closing on unread bytes would lose the refusal."""
    while (await receive()).get("more_body"):
        pass

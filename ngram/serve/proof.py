"""Let an open page tell its own server from another program that has taken the port since.

The page sends a secret challenge again and again, and only this process can repeat its answer.
The page sends text for two seconds after each right answer (see `static/api.js`).
"""

import asyncio
import hmac
import secrets
from time import monotonic

_KEEP_PORT_SECONDS = 2.5  # the page's two seconds, and time for its last request to arrive


class Prover:
    """Answers challenges, and keeps the server up for as long as a page relies on an answer."""

    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._relied_on_until = 0.0
        self.is_retired = False

    def prove(self, challenge: bytes) -> str:
        self._relied_on_until = monotonic() + _KEEP_PORT_SECONDS
        return hmac.digest(self._key, challenge, "sha256").hex()

    async def retire(self) -> None:
        """Give no more proofs, and wait until the last one has expired."""
        self.is_retired = True
        await asyncio.sleep(self._relied_on_until - monotonic())

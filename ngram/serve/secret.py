"""Make and check the token, a secret by which a personal server recognises its owner.

The token is not a cookie, since a browser sends a cookie to every port of localhost.
"""

import os
import re
import secrets
from hmac import compare_digest
from urllib.parse import parse_qs

from starlette.types import Scope

from ngram.errors import OptionError, OutputError
from ngram.store.cache import cache_folder
from ngram.system.permissions import is_private, private_opener

TOKEN_NEEDED = (
    "a personal server answers only its owner; open the whole address that `ngram serve` "
    "printed, or send its token as `Authorization: token ...`"
)
_TOKEN = re.compile(r"[\w.~-]{16,}", re.ASCII)  # needs no escaping in an address or a header


def owners_token() -> str:
    """Return NGRAM_TOKEN, or else a token that is stored so that an app's workers share it."""
    token = os.environ.get("NGRAM_TOKEN") or _stored_token()
    if not _TOKEN.fullmatch(token):
        raise OptionError("NGRAM_TOKEN needs 16 or more letters, digits or marks among _ . ~ -")
    return token


def retire_token() -> None:
    """Delete the stored token, which a reloaded page may have sent to another program."""
    if not os.environ.get("NGRAM_TOKEN"):
        path = cache_folder() / "token"
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise OutputError(f"{path}: cannot be renewed ({error.strerror}); remove it") from None


def _stored_token() -> str:
    path = cache_folder() / "token"
    remedy = "remove it, or set NGRAM_TOKEN to a secret of your own"
    try:
        with open(path, "a+", encoding="latin-1", opener=private_opener) as file:
            if not is_private(os.fstat(file.fileno())):
                raise OutputError(f"{path}: is not yours alone; {remedy}")
            if not file.tell():  # servers that start together all append, and the first line wins
                print(secrets.token_hex(24), file=file, flush=True)
            file.seek(0)
            token = file.readline().strip()
    except OSError as error:
        raise OutputError(f"{path}: cannot be written ({error.strerror}); {remedy}") from None
    if not _TOKEN.fullmatch(token):
        raise OutputError(f"{path}: holds no token; {remedy}")
    return token


def has_token(token: str, scope: Scope, headers: dict[bytes, bytes]) -> bool:
    scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
    if scheme.lower() not in (b"token", b"bearer"):
        given = parse_qs(scope["query_string"].decode("latin-1")).get("token", [""])[0].encode()
    return compare_digest(given.strip(), token.encode())

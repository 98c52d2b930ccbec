"""Decide who may use the server.

A browser lets any web site send requests to a local server, so a local client is not enough.
"""

import re
from functools import lru_cache
from ipaddress import IPv6Address, ip_address

from starlette.types import Scope

from ngram.serve.fields import RefusedError

_HOST = re.compile(r"(?:\[([0-9a-f:.]{2,45})\]|([\w.-]{1,253}))(?::\d{1,5})?", re.ASCII)
_PROXY_HEADERS = frozenset((b"forwarded", b"x-forwarded-for", b"x-forwarded-host", b"x-real-ip"))


@lru_cache(64)
def is_loopback(name: str) -> bool:
    try:
        address = ip_address(name)
    except ValueError:
        return name == "localhost"
    mapped = address.ipv4_mapped if isinstance(address, IPv6Address) else None
    return (mapped or address).is_loopback


@lru_cache(64)
def check_host(header: bytes, allowed: frozenset[str]) -> None:
    """Refuse a Host that is neither loopback nor allowed.

    This stops DNS rebinding: a site that points its own name at this machine still sends that name.
    """
    host = _HOST.fullmatch(header.decode("latin-1").lower())
    name = (host[1] or host[2]) if host else ""
    if not (is_loopback(name) or name in allowed):
        raise RefusedError(
            403, "this server does not answer to that Host; use localhost, or see --allow-host"
        )


def check_owner(scope: Scope, headers: dict[bytes, bytes]) -> None:
    """Refuse a request that comes from another machine, through a proxy or from another site."""
    client = scope.get("client")
    if not (client and is_loopback(client[0]) and _PROXY_HEADERS.isdisjoint(headers)):
        raise RefusedError(403, "a personal server answers only its own machine, with no proxy")
    own_origin = scope.get("scheme", "http").encode() + b"://" + headers.get(b"host", b"")
    foreign = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
    follows_link = scope["path"].endswith("/") and scope["method"] == "GET"
    if headers.get(b"origin", own_origin) != own_origin or (foreign and not follows_link):
        raise RefusedError(403, "a personal server answers no page of another Origin")

"""Serve predictions over HTTP, with a page to type in. This needs the `serve` extra."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ngram.serve.application import create_app

__all__ = ["create_app"]


def __getattr__(name: str) -> Any:
    """Import the app late, so that `actions` works without the extra."""
    if name != "create_app":
        raise AttributeError(name)
    from ngram.serve.application import create_app

    return create_app

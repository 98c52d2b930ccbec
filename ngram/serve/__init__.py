"""Serve predictions over HTTP, with a page to type in. This needs the `serve` extra."""

from ngram.serve.application import create_app

__all__ = ["create_app"]

"""Predictions over HTTP, and a page to type in. Needs the `serve` extra."""

from ngram.serve.application import create_app

__all__ = ["create_app"]

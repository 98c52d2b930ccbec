"""The packages that only analysis needs."""

from collections.abc import Iterator
from contextlib import contextmanager

from ngram.errors import NgramError


@contextmanager
def needs_analysis_extra() -> Iterator[None]:
    """Around imports: turn a missing package into an error that says how to install it."""
    try:
        yield
    except ImportError as error:
        raise NgramError(
            f"{error.name or 'a package'} cannot be imported; install the analysis extra, "
            "as with `pip install '.[analysis]'` in a clone"
        ) from error

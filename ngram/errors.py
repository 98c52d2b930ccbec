"""Errors that a user can cause. Each message is one line: the subject, the cause, the remedy."""

import operator


class NgramError(Exception):
    """The base of every error that a user can cause."""


class InputError(NgramError):
    """Text that cannot be found, opened or decoded, or that holds no words."""


class OptionError(NgramError, ValueError):
    """An option or argument outside what it accepts."""


class ModelFileError(NgramError):
    """A model file that is missing, damaged, too new or not a model."""


class OutputError(NgramError):
    """A file that cannot be written, or must not be replaced."""


class LimitError(NgramError):
    """A job that does not fit a stated limit, a size budget or a memory cap."""


class MergeError(NgramError):
    """Models that cannot be added together exactly."""


class ClusterError(NgramError):
    """A cluster that cannot be reached or used."""


class PersonalFileError(NgramError):
    """A personal file that is damaged, too new, out of reach or not a personal file."""


class InputWarning(UserWarning):
    """A file was skipped, or could be read in another way. The command prints it as a note."""


def checked_amount(name: str, value: int) -> int:
    """Check an amount that a caller asked for, and cap it to what native code can hold."""
    if operator.index(value) < 0:
        raise OptionError(f"{name} is {value}; it must be 0 or more")
    return min(value, 2**62)


class needs_extra:
    """Turn a failed import within the block into an error that says which extra to install."""

    def __init__(self, extra: str) -> None:
        self._extra = extra

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, ImportError):
            raise NgramError(
                f"{error.name or 'a package'} cannot be imported; install the {self._extra} extra, "
                f"as with `pip install '.[{self._extra}]'` in a clone"
            ) from error

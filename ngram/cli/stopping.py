"""Turn a signal into an exception, so that cleanup runs, and then into one line and a status."""

import os
import signal
import sys
from collections.abc import Callable

from ngram.system.portable import STOP_SIGNALS, ignore_stops, signal_later

_RETRY_SECONDS = 0.01


class Stopped(BaseException):
    """A signal stopped the command.

    Code that catches the exception may set `outcome`, to say what became of its work.
    """

    def __init__(self, number: int) -> None:
        self.signal = signal.Signals(number)
        self.outcome = ""

    def __str__(self) -> str:
        what = "Interrupted" if self.signal == signal.SIGINT else f"Stopped by {self.signal.name}"
        return f"{what}; {self.outcome}." if self.outcome else f"{what}."


def until_stopped(work: Callable[[], int]) -> int:
    """Run `work` and return its status, or 128 plus the signal that stopped it."""
    stops: list[Stopped] = []

    def stop(number: int, _: object) -> None:
        # Wrappers such as `timeout` send a signal twice, and the second must not cut cleanup short.
        ignore_stops()
        stops.append(Stopped(stops[0].signal if stops else number))
        raise stops[-1]

    def stop_again(unraisable: "sys.UnraisableHookArgs") -> None:
        """Stop again if a finaliser, which every import runs, swallowed the exception."""
        if isinstance(unraisable.exc_value, Stopped):
            signal_later(stop, _RETRY_SECONDS)
        else:
            sys.__unraisablehook__(unraisable)

    sys.unraisablehook = stop_again
    try:
        for number in STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # nohup asks to ignore some signals
                signal.signal(number, stop)
        status = work()
        ignore_stops()
        return status
    except BaseException:
        if not stops:  # after a signal any error counts, as imports turn ours into ImportError
            raise
    discard_output()
    print(stops[-1], file=sys.stderr)
    return 128 + stops[-1].signal


def discard_output() -> None:
    """Discard standard output, so that Python's flush at exit neither fails nor waits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

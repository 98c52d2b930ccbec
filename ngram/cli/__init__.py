"""The `ngram` command. This module imports next to nothing, so that Ctrl-C is caught early."""

import gc
import os
import sys


def main() -> None:
    """Run the command line and exit."""
    # numpy starts a BLAS thread for each core as it loads. They spin, and nothing here uses them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    try:
        from ngram.cli.stopping import until_stopped

        sys.exit(until_stopped(_run))
    except KeyboardInterrupt:  # before the handlers were set
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
    finally:
        gc.freeze()  # so that the interpreter does not visit every object as it exits


def _run() -> int:
    from ngram.cli.commands import commands
    from ngram.cli.process import run

    return run(commands)

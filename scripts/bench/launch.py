"""Run a command; write its wall time and peak resident memory to the file named first.

A child's ru_maxrss starts from its parent's memory, so the parent must be this small process
and not the benchmark, which may hold a model.
"""

import os
import sys
import time

report, *command = sys.argv[1:]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
seconds = time.perf_counter() - start
with open(report, "w", encoding="ascii") as file:
    print(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), file=file)
sys.exit(os.waitstatus_to_exitcode(status))

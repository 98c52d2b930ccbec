"""What depends on the machine: its limits, threads, file modes, and the ways of Windows."""

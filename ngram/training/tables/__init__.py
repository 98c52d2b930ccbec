"""Build from tables of counts, for `--counts`."""

"""Read and write ARPA files, the usual text format for n-gram models."""

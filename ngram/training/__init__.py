"""Make a model by building from text, merging other models or importing an ARPA file."""

"""The tokens that are not text. They hold the first ids of every table."""

BOS, EOS, UNKNOWN, MASKED = range(4)
MARKERS = ("<s>", "</s>", "<unk>", "_UNK_")

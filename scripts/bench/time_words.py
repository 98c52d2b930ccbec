"""Print the mean seconds for `predict` as each word of some held-out lines is typed.

python time_words.py MODEL FILE...
"""

import re
import sys
import time
from itertools import islice

import ngram

LINES = 150  # of each file


def main(model_path: str, *paths: str) -> None:
    model, contexts = ngram.load(model_path), []
    for path in paths:
        with open(path, encoding="utf-8") as lines:
            for line in islice(lines, LINES):
                contexts += [line[: word.start()] for word in re.finditer(r"\S+", line)]
    model.predict("warm")
    start = time.perf_counter()
    for context in contexts:
        model.predict(context)
    print((time.perf_counter() - start) / len(contexts))


if __name__ == "__main__":
    main(*sys.argv[1:])

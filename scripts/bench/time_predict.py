"""Print the mean and the 99th percentile, in seconds, of `predict(text, k=5)`.

Arguments: a model, and contexts, one a line. Each is asked once, with no warming up.
"""

import sys
from array import array
from time import perf_counter

import ngram


def main(model_file: str, contexts_file: str) -> None:
    model = ngram.load(model_file)
    seconds = array("d")
    with open(contexts_file, encoding="utf-8", newline="\n") as file:
        for line in file:
            text = line.removesuffix("\n")
            start = perf_counter()
            model.predict(text, k=5)
            seconds.append(perf_counter() - start)
    print(sum(seconds) / len(seconds), sorted(seconds)[len(seconds) * 99 // 100])


if __name__ == "__main__":
    main(*sys.argv[1:])

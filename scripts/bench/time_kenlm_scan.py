"""Print the mean seconds that KenLM takes to find a top five by scoring every word.

Arguments: a probing model, its ARPA file (for the vocabulary), and contexts, one a line.
"""

import heapq
import sys
import time
from itertools import dropwhile, islice, takewhile

import kenlm

CONTEXTS = 60


def read_vocabulary(arpa: str) -> list[str]:
    with open(arpa, "rb") as file:
        section = islice(dropwhile(lambda line: line != b"\\1-grams:\n", file), 1, None)
        words = b" ".join(line.split()[1] for line in takewhile(bytes.strip, section))
    return words.decode().split(" ")  # made in one go, the strings lie together in memory


def top_five(model: kenlm.Model, words: list[str], context: str) -> list[str]:
    state, after = kenlm.State(), kenlm.State()
    model.BeginSentenceWrite(state)
    for word in context.split(" "):
        model.BaseScore(state, word, after)
        state, after = after, state
    score = model.BaseScore
    scores = [score(state, word, after) for word in words]
    return [words[at] for at in heapq.nlargest(5, range(len(words)), key=scores.__getitem__)]


def main(binary: str, arpa: str, contexts_file: str) -> None:
    model, words = kenlm.Model(binary), read_vocabulary(arpa)
    with open(contexts_file, encoding="utf-8", newline="\n") as file:
        contexts = [line.removesuffix("\n") for line in islice(file, CONTEXTS)]
    start = time.perf_counter()
    for context in contexts:
        top_five(model, words, context)
    print((time.perf_counter() - start) / len(contexts))


if __name__ == "__main__":
    main(*sys.argv[1:])

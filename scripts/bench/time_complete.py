"""Print, as JSON, how well and how fast a model completes. Arguments: a model and held-out files.

A slip is a wrong, missing, extra or swapped letter; kind, place and letter are uniformly random.
"""

import json
import random
import re
import string
import sys
from time import perf_counter

import ngram

WORDS = 4000


def with_slip(word: str, rng: random.Random) -> str:
    while True:
        at, letter = rng.randrange(len(word)), rng.choice(string.ascii_lowercase)
        before, after = word[:at], word[at + 1 :]
        typed = rng.choice(
            [
                before + letter + after,
                before + after,
                before + letter + word[at:],
                before + after[:1] + word[at] + after[1:],
            ]
        )
        if typed.lower() != word.lower():
            return typed


def main(model_file: str, *files: str) -> None:
    model, rng, places = ngram.load(model_file), random.Random(0), []
    for name in files:
        with open(name, encoding="utf-8") as lines:
            pattern = r"(?<!\S)[A-Za-z]+(?=[.,;:!?]*\s)"
            places += [(line, word) for line in lines for word in re.finditer(pattern, line)]
    rng.shuffle(places)
    words = [(line[: word.start()], word[0]) for line, word in places]
    long_words = [(context, word) for context, word in words if len(word) >= 5][:WORDS]
    slipped = [context + with_slip(word, rng) for context, word in long_words]
    texts = {
        "one letter": [context + word[0] for context, word in words[:WORDS]],
        "any prefix": [
            context + word[: rng.randint(1, len(word))] for context, word in words[:WORDS]
        ],
        "a slip": slipped,
    }
    model.complete("a")  # the first call sorts the vocabulary
    seconds = {}
    for kind, typed in texts.items():
        start = perf_counter()
        shown = [model.complete(text, k=3) for text in typed]
        seconds[kind] = (perf_counter() - start) / len(typed)
    found = sum(
        word.lower() in map(str.lower, three)
        for (_, word), three in zip(long_words, shown, strict=True)
    )
    print(json.dumps({"seconds": seconds, "corrected": 100 * found / len(long_words)}))


if __name__ == "__main__":
    main(*sys.argv[1:])

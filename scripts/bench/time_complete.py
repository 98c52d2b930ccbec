"""Print, as JSON, how well and how fast a model completes. Arguments: a model and held-out files.

A slip is a wrong, missing, extra or swapped letter; kind, place and letter are uniformly random.
With --peer, symspellpy looks up the same words.
"""

import json
import random
import re
import string
import sys
from time import perf_counter

import ngram
from ngram.keyboard.keyboard import warm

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


def time_symspellpy(model: ngram.Model, typed: list[str]) -> dict[str, float]:
    """Seconds to index the model's words, and to look one up within two slips."""
    from symspellpy import SymSpell, Verbosity

    speller, start = SymSpell(), perf_counter()
    for word in model.vocabulary:
        speller.create_dictionary_entry(word, 1)  # counts only order the results
    indexed = perf_counter()
    for word in typed:
        speller.lookup(word, Verbosity.CLOSEST)
    return {"index": indexed - start, "lookup": (perf_counter() - indexed) / len(typed)}


def main(model_file: str, files: list[str], peer: bool) -> None:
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
    warm(model)
    start = perf_counter()
    for context, _ in words[:WORDS]:
        model.predict(context, k=3)
    predict, seconds = (perf_counter() - start) / len(words[:WORDS]), {}
    for kind, typed in texts.items():
        start = perf_counter()
        shown = [model.complete(text, k=3) for text in typed]
        seconds[kind] = (perf_counter() - start) / len(typed)
    found = sum(
        word.lower() in map(str.lower, three)
        for (_, word), three in zip(long_words, shown, strict=True)
    )
    result = {"seconds": seconds, "predict": predict, "corrected": 100 * found / len(long_words)}
    if peer:
        result["symspellpy"] = time_symspellpy(
            model, [text.split()[-1].lower() for text in slipped]
        )
    print(json.dumps(result))


if __name__ == "__main__":
    paths = [each for each in sys.argv[1:] if each != "--peer"]
    main(paths[0], paths[1:], "--peer" in sys.argv)

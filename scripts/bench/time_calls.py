"""Print, as JSON, the mean seconds of single scoring calls from Python.

Arguments: `ours`, `indexed`, `kenlm` or `ngram.kenlm`, a model, and tokenised sentences, one a
line. Each kind of call has its own third of the sentences, so nothing is scored twice. Words are
scored in turn, each from the state that the last one gave.
"""

import json
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

BATCH = 20
Calls = tuple[Callable[[str], object], Callable[[list[str]], object], Callable[[list[str]], None]]


def our_calls(toolkit: str, path: str) -> Calls:
    import ngram

    model = ngram.load(path, index=toolkit == "indexed")
    start, advance = model.start(), model.advance

    def step_through(words: list[str]) -> None:
        state = start
        for word in words:
            _, state = advance(state, word)

    return model.score, model.score_lines, step_through


def kenlm_calls(module: str, path: str) -> Calls:
    kenlm = import_module(module)
    model, states = kenlm.Model(path), (kenlm.State(), kenlm.State())
    begin, base_score = model.BeginSentenceWrite, model.BaseScore

    def step_through(words: list[str]) -> None:
        state, out = states
        begin(state)
        for word in words:
            base_score(state, word, out)
            state, out = out, state

    return model.score, lambda batch: list(map(model.score, batch)), step_through


def seconds(function: Callable[[Any], object], arguments: Sequence[object]) -> float:
    """Time the calls after the first, which may import modules."""
    first, *timed = arguments
    function(first)
    start = perf_counter()
    for argument in timed:
        function(argument)
    return perf_counter() - start


def main(toolkit: str, model: str, text: str) -> None:
    sentences = Path(text).read_text(encoding="utf-8").removesuffix("\n").split("\n")
    lines, listed, rest = (sentences[start::3] for start in range(3))
    batches = [listed[end - BATCH : end] for end in range(BATCH, len(listed) + 1, BATCH)]
    words = list(map(str.split, rest))
    score, score_list, step = (kenlm_calls if "kenlm" in toolkit else our_calls)(toolkit, model)
    means = {
        "`score(line)`": seconds(score, lines) / (len(lines) - 1),
        f"A list of {BATCH} lines": seconds(score_list, batches) / (len(batches) - 1),
        "One word after a context": seconds(step, words) / sum(map(len, words[1:])),
    }
    print(json.dumps(means))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The whole `ngram perplexity` process against KenLM's `query`, on unseen text at order 5."""

from collections.abc import Iterator
from pathlib import Path

from bench.figures import Figure, times_as_fast
from bench.process import typical
from bench.workspace import Workspace

TOKENS = 5_000_000


def copy_first_tokens(source: Path, target: Path) -> int:
    """Copy whole sentences, and return their number of tokens, with each `</s>`."""
    tokens = 0
    with source.open("rb") as lines, target.open("wb") as copy:
        for line in lines:
            copy.write(line)
            tokens += len(line.split()) + 1
            if tokens >= TOKENS:
                break
    return tokens


def figures(work: Workspace) -> Iterator[Figure]:
    text = work.folder / "unseen.txt"
    tokens = copy_first_tokens(work.tokenize(work.require("unseen"), "all-unseen.txt"), text)
    model, kenlm = work.tokenized_model(5), work.kenlm(5)
    ours = typical(lambda: model.evaluate(text)).seconds
    name = f"Perplexity of {tokens / 1e6:.2g}M tokens, Kneser-Ney 5, against KenLM's"
    trie = kenlm and kenlm.query(text).seconds
    yield Figure(f"{name} trie", "s", ours, trie, times_as_fast(1.5))
    if kenlm:
        yield Figure(f"{name} probing model", "s", ours, kenlm.query(text, "probing").seconds)

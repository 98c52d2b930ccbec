"""Kneser-Ney of order 12 on characters, against lmplz and KenLM's trie."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.figures import MB, Figure
from bench.process import typical
from bench.workspace import Workspace

ORDER = 12
TRAIN_BYTES, DEV_BYTES = 4_000_000, 1_000_000


def characters(source: Path, size: int, work: Workspace) -> Path:
    """Spell out evenly spaced lines that hold about `size` bytes, with `<sp>` for a space."""

    def write(path: Path) -> None:
        lines = source.read_text("utf-8").splitlines()
        chosen = lines[:: max(1, round(source.stat().st_size / size))]
        spelled = (" <sp> ".join(map(" ".join, line.split())) for line in chosen)
        path.write_text("".join(f"{line}\n" for line in spelled if line), "utf-8")

    return work.store.file("characters.txt", [source], write)


def figures(work: Workspace) -> Iterator[Figure]:
    train = characters(work.train_tokens, TRAIN_BYTES, work)
    dev = characters(work.dev_tokens, DEV_BYTES, work)
    build = partial(work.build, train, "--tokenized", "--smoothing", "kneser-ney", "--order")
    kenlm = work.kenlm(ORDER, "--discount_fallback", text=train)
    seconds = kenlm and kenlm.build.seconds
    size = kenlm and kenlm.binary("trie").stat().st_size / MB
    scoring = kenlm and typical(partial(kenlm.query, dev)).seconds
    for coding, model in {"plain": build(ORDER), "compact": build(ORDER, "--compact")}.items():
        yield Figure(f"Build time, {coding}", "s", model.build.seconds, seconds)
        yield Figure(f"File, {coding}", "MB", model.bytes / MB, size)
        ours = typical(partial(model.evaluate, dev)).seconds
        yield Figure(f"Scoring the held-out text, {coding}", "s", ours, scoring)
    peer = kenlm and kenlm.perplexity(dev)
    yield Figure("Perplexity", "", build(ORDER).perplexity(dev)["perplexity"], peer)
    for order in (6, ORDER):
        pruned = build(order, "--max-size", "1MB").perplexity(dev)["perplexity"]
        yield Figure(f"Perplexity in 1 MB, order {order}", "", pruned)

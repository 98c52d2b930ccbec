"""A model of characters made from raw text, against KenLM on text that is already split."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.figures import Figure
from bench.orders import DEV_BYTES, ORDER, TRAIN_BYTES
from bench.process import run, typical
from bench.workspace import NGRAM, Workspace


def _sample(sources: list[Path], size: int, work: Workspace) -> Path:
    """Pick evenly spaced lines that hold about `size` bytes."""

    def write(path: Path) -> None:
        lines = [line for source in sources for line in source.read_bytes().splitlines(True)]
        path.write_bytes(b"".join(lines[:: max(1, round(sum(map(len, lines)) / size))]))

    return work.store.file("sample.txt", sources, write)


def figures(work: Workspace) -> Iterator[Figure]:
    train = _sample(work.options.train, TRAIN_BYTES, work)
    dev = _sample(work.options.dev, DEV_BYTES, work)
    flags = ("--order", ORDER, "--smoothing", "kneser-ney")
    model = work.build(train, "--units", "characters", *flags)

    def split(text: Path) -> Path:
        tokenize = partial(run, NGRAM, "tokenize", "-m", model.path, text)
        return work.store.file("units.txt", [text], lambda path: tokenize(stdout=path))

    kenlm = work.kenlm(ORDER, "--discount_fallback", text=split(train))
    yield Figure("Build time", "s", model.build.seconds, kenlm and kenlm.build.seconds)
    if kenlm:
        alone = typical(partial(kenlm.estimate, work.folder / "units.arpa")).seconds
        yield Figure("Build time, against lmplz alone", "s", model.build.seconds, alone)
    peer = kenlm and typical(partial(kenlm.query, split(dev))).seconds
    ours = typical(partial(model.evaluate, dev)).seconds
    yield Figure("Scoring the held-out text", "s", ours, peer)

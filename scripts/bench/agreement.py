"""Our perplexities against KenLM's, and against the known values for the Penn Treebank."""

from collections.abc import Iterator
from pathlib import Path

from bench.figures import Figure, Target
from bench.workspace import Workspace

TOLERANCE = 0.0005
TREEBANK_TOKENS = 82_430
TREEBANK_STUPID_BACKOFF = 204.03  # from a direct sum over the vocabulary
TREEBANK_KNESER_NEY = [(3, (), 148.28), (5, (), 141.19), (5, ("0", "0", "1"), 147.40)]


def close_to(value: float) -> Target:
    return Target(
        f"{value:.2f} to {TOLERANCE:.2%}", lambda ours: abs(ours / value - 1) <= TOLERANCE
    )


def figures(work: Workspace) -> Iterator[Figure]:
    work.require("kenlm")
    for order in (3, 5):
        ours = work.tokenized_model(order).perplexity(work.dev_tokens)["perplexity"]
        peer = work.kenlm(order).perplexity(work.dev_tokens)
        yield Figure(f"Held-out perplexity, Kneser-Ney {order}", "", ours, peer, close_to(peer))


def with_unknown_renamed(source: Path, folder: Path) -> Path:
    """lmplz refuses a literal `<unk>`."""
    target = folder / source.name
    target.write_bytes(source.read_bytes().replace(b"<unk>", b"<rare>"))
    return target


def treebank_figures(work: Workspace) -> Iterator[Figure]:
    train, test = (work.require("ptb") / f"ptb.{part}.txt" for part in ("train", "test"))
    result = work.build(train, "--tokenized", "--order", 3).perplexity(test)
    target = Target(f"{TREEBANK_TOKENS:,}", lambda ours: ours == TREEBANK_TOKENS)
    yield Figure("Penn Treebank test tokens", "", result["tokens"], target=target)
    target = Target(
        str(TREEBANK_STUPID_BACKOFF), lambda ours: round(ours, 2) == TREEBANK_STUPID_BACKOFF
    )
    name = "Penn Treebank perplexity"
    yield Figure(f"{name}, stupid backoff 3", "", result["perplexity"], target=target)

    peer_train, peer_test = (with_unknown_renamed(part, work.folder) for part in (train, test))
    for order, thresholds, known in TREEBANK_KNESER_NEY:
        prune = ("--prune", ",".join(thresholds)) if thresholds else ()
        flags = ("--tokenized", "--smoothing", "kneser-ney", "--order", order, *prune)
        ours = work.build(train, *flags).perplexity(test)["perplexity"]
        kenlm = work.kenlm(order, *prune[:1], *thresholds, text=peer_train)
        peer = kenlm and kenlm.perplexity(peer_test)
        title = " ".join([f"{name}, Kneser-Ney {order}", *prune])
        yield Figure(title, "", ours, peer, close_to(known))

"""Read a mixture from a model file. docs/format.md lists its sections."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ngram.markers import MARKERS
from ngram.mixing._classes import Classes, ClassNetwork
from ngram.mixing._mixture import Mixture
from ngram.mixing._network import Network
from ngram.scoring._scorer import Scorer
from ngram.scoring.tries import KNESER_NEY, MAIN, class_trie, open_scorer, open_trie, source_trie
from ngram.store._packing import unpack
from ngram.store.file import ModelFile

Ids = NDArray[np.uint32]

_RAW_DISCOUNTS = [0.75, 1.1, 1.4]


def every_word(classes: Ids, words: int) -> Ids:
    """The words after those that were clustered share the last one's class."""
    return classes.take(np.arange(words), mode="clip")


def target_classes(classes: Ids, singled_out: int) -> Ids:
    """The first words, markers included, each get a class of their own."""
    ids = np.arange(len(classes))
    keys = np.where(ids < singled_out, ids, singled_out + classes)
    return np.unique(keys, return_inverse=True)[1].astype(np.uint32)


def class_network(
    network: Network, shape: dict[str, int], maps: Sequence[Ids], counts: NDArray[np.float64]
) -> ClassNetwork:
    targets = target_classes(maps[0], shape["singled_out"])
    coarse, fine, outputs = (Classes(each, counts) for each in (maps[0], maps[-1], targets))
    return ClassNetwork(network, shape["own_rows"], coarse, fine, outputs)


def _network(file: ModelFile, name: str) -> Network:
    shape = file.facts["mixture"][name]
    first, second = (
        np.frombuffer(file.section(f"mixture.{name}.{layer}"), np.float16).astype(np.float32)
        for layer in ("first", "second")
    )
    return Network(first.reshape(-1, shape["hidden"]), second.reshape(shape["hidden"], -1))


def _counts(file: ModelFile) -> NDArray[np.float64]:
    counts = unpack(file.section("mixture.counts"))
    counts[len(MARKERS) :] = np.cumsum(counts[len(MARKERS) :][::-1])[::-1]
    return np.maximum(counts, 1).astype(np.float64)


def open_mixture(file: ModelFile, main: Scorer) -> Mixture:
    facts, masked, counts = file.facts.get("mixture"), file.facts["masked"], _counts(file)
    if file.facts["tries"][MAIN]["smoothing"] != KNESER_NEY:
        # Stupid backoff's scores do not add up, so its raw counts are discounted instead.
        amounts, lost = [_RAW_DISCOUNTS] * main.trie.order, file.facts["tries"][MAIN]["lost"]
        main = Scorer(open_trie(file), KNESER_NEY, amounts, lost, masked)
    sources = [open_scorer(file, source_trie(n)) for n in range(len(file.facts.get("sources", ())))]
    if facts is None:
        return Mixture(main, sources, counts, masked)
    maps = [
        every_word(unpack(file.section(f"mixture.classes{n}")).astype(np.uint32), len(counts))
        for n in range(facts["classes"])
    ]
    classes = [
        (Classes(each, counts), open_scorer(file, class_trie(n))) for n, each in enumerate(maps)
    ]
    network = None
    if "network" in facts:
        network = class_network(_network(file, "network"), facts["network"], maps, counts)
    return Mixture(main, sources, counts, masked, classes, network, _network(file, "gate"))

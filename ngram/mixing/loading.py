"""Open a model file's predictor: one trie, or a blend. docs/format.md lists the sections."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ngram.markers import MARKERS
from ngram.mixing._blend import Blend
from ngram.mixing._classes import Classes, ClassNetwork
from ngram.mixing._network import Network
from ngram.mixing._ranking import BlendPredictor
from ngram.mixing._recurrent import Layer, Recurrent
from ngram.scoring.listed import ListedCounts
from ngram.scoring.predictor import Predictor
from ngram.scoring.tries import TrieModel, open_scorer, scorer_with
from ngram.store._packing import unpack
from ngram.store._vocabulary import StoredVocabulary
from ngram.store.file import ModelFile
from ngram.store.metadata import (
    KNESER_NEY,
    MAIN,
    NetworkShape,
    RecurrentShape,
    class_trie,
    recurrent_layers,
    require,
    source_trie,
)
from ngram.text.units import open_scanner

Ids = NDArray[np.uint32]

_ROW_STRIDE = 32  # native code takes a layer's rows in groups of this size
_RAW_DISCOUNTS = [0.75, 1.1, 1.4]


class BlendModel(BlendPredictor, Predictor):
    """The native predictor of a blend, with the defaults that it cannot inherit in Cython."""

    is_slow = False

    @cached_property
    def main_tries(self) -> list[TrieModel]:
        return [TrieModel(self.scanner, self.vocabulary, self.main)]


def every_word(classes: Ids, words: int) -> Ids:
    """Give every word a class. Words that were not clustered share the last clustered one's."""
    return classes.take(np.arange(words), mode="clip")


def target_classes(classes: Ids, singled_out: int) -> Ids:
    """Number the classes that a network predicts. The first words each get a class of their own."""
    ids = np.arange(len(classes))
    keys = np.where(ids < singled_out, ids, singled_out + classes)
    return np.unique(keys, return_inverse=True)[1].astype(np.uint32)


def class_network(
    network: Network, shape: NetworkShape, maps: Sequence[Ids], counts: NDArray[np.float64]
) -> ClassNetwork:
    targets = target_classes(maps[0], shape["singled_out"])
    coarse, fine, outputs = (Classes(each, counts) for each in (maps[0], maps[-1], targets))
    return ClassNetwork(network, shape["own_rows"], coarse, fine, outputs)


def _network(file: ModelFile, name: str, hidden: int) -> Network:
    first, second = (
        np.frombuffer(file.section(f"mixture.{name}.{layer}"), np.float16).astype(np.float32)
        for layer in ("first", "second")
    )
    require(np.isfinite(first).all() and np.isfinite(second).all(), f"a weight of the {name}")
    require(first.size % hidden == second.size % hidden == 0, f"the {name}'s shape")
    return Network(first.reshape(-1, hidden), second.reshape(hidden, -1))


def _layer(file: ModelFile, name: str, outputs: int, inputs: int) -> Layer:
    stored, size = file.section(f"mixture.recurrent.{name}"), outputs * inputs
    require(0 <= len(stored) - size - 4 * outputs < 8, "the size of a recurrent layer")
    numbers = np.frombuffer(stored[size:], np.float16, 2 * outputs).astype(np.float32)
    require(np.isfinite(numbers).all(), "a weight of the recurrent network")
    weights = np.frombuffer(stored[:size], np.int8).reshape(outputs, inputs)
    scales, biases = np.pad(numbers.reshape(2, outputs), [(0, 0), (0, -outputs % _ROW_STRIDE)])
    if len(scales) > outputs:
        weights = np.pad(weights, [(0, len(scales) - outputs), (0, 0)])
    return Layer(weights, scales, biases)


def open_recurrent(
    file: ModelFile, shape: RecurrentShape, counts: NDArray[np.float64]
) -> Recurrent:
    words, gates, projection = (
        _layer(file, name, *sizes) for name, sizes in recurrent_layers(shape).items()
    )
    return Recurrent(words, gates, projection, counts, file.metadata.masked, shape["shortlist"])


def _counts(file: ModelFile) -> NDArray[np.float64]:
    counts = unpack(file.section("mixture.counts"))
    counts[len(MARKERS) :] = np.cumsum(counts[len(MARKERS) :][::-1])[::-1]
    if not file.metadata.word_list:
        return np.maximum(counts, 1).astype(np.float64)
    # A blend's search needs counts that never rise with the id, and that bound the unigrams.
    listed = ListedCounts(file)
    counts[: len(MARKERS)] = np.maximum(counts[: len(MARKERS)], 1)
    units = np.maximum((counts + listed.gains) * listed.unit, 1)
    units[len(MARKERS) :] = np.maximum.accumulate(units[len(MARKERS) :][::-1])[::-1]
    return units


def open_blend(file: ModelFile) -> Blend:
    metadata, counts = file.metadata, _counts(file)
    masked, preset = metadata.masked, metadata.mixture
    if metadata.smoothing == KNESER_NEY:
        main = open_scorer(file)
    else:  # stupid backoff's scores do not add up, so its raw counts are discounted instead
        amounts = [_RAW_DISCOUNTS] * metadata.order
        main = scorer_with(file, MAIN, KNESER_NEY, amounts)
    sources = [open_scorer(file, source_trie(n)) for n in range(len(metadata.sources))]
    if preset is None:
        return Blend(main, sources, counts, masked)
    maps = [
        every_word(unpack(file.section(f"mixture.classes{n}")).astype(np.uint32), len(counts))
        for n in range(preset.classes)
    ]
    classes = [
        (Classes(each, counts), open_scorer(file, class_trie(n))) for n, each in enumerate(maps)
    ]
    network = None
    if shape := preset.network:
        network = class_network(_network(file, "network", shape["hidden"]), shape, maps, counts)
    gate = _network(file, "gate", preset.gate["hidden"])
    recurrent = open_recurrent(file, preset.recurrent, counts) if preset.recurrent else None
    return Blend(main, sources, counts, masked, classes, network, gate, recurrent)


def open_predictor(file: ModelFile) -> TrieModel | BlendModel:
    vocabulary = StoredVocabulary(file)
    with file.checking():
        scanner = open_scanner(file.metadata.text)
    if file.metadata.is_blend:
        with file.checking():  # the blend's parts check that they fit each other
            blend = open_blend(file)
        return BlendModel(scanner, vocabulary, blend, file.metadata.sources)
    return TrieModel(scanner, vocabulary, open_scorer(file))

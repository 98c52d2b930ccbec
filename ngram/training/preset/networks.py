"""Train the preset's two networks by stochastic gradient descent, each on one thread."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.mixing._blend import GATE_OUTPUTS, RECURRENT_OUTPUT, Blend, gate_inputs
from ngram.mixing._classes import network_inputs
from ngram.mixing._network import Network
from ngram.mixing._stream import examples, train_gate
from ngram.mixing.loading import Ids, class_network, open_blend, target_classes
from ngram.mixing.weights import fitted_weights
from ngram.store.file import SectionPart
from ngram.store.metadata import NetworkShape
from ngram.training.estimates import GATE_BATCH_TOKENS, GATE_HIDDEN, gate_memory
from ngram.training.runtime.scratch import Scratch, Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.contents import Contents, TuningLine

_OUTPUT_STRIDE = 32
_NETWORK_RATE = 0.018
_NETWORK_STEPS = 6_500_000
_NETWORK_EPOCHS = 3  # at most
_STEPS_AT_A_TIME = 100_000

_GATE_RATE = 0.015
_GATE_EPOCHS = 3
_LARGEST_ODDS = 9  # so that n-grams keep a share, since the network lacks the rarer words
_NAMED_EVERY = 5  # one line in five names its source, so that the gate learns `source=`


def _zeros(rows: int, width: int) -> NDArray[np.float32]:
    """Allocate rows that start on cache lines, so that no vector load straddles two lines."""
    room = np.zeros(rows * width + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + rows * width].reshape(rows, width)


class Layers(NamedTuple):
    first: NDArray[np.float32]
    second: NDArray[np.float32]

    @classmethod
    def untrained(cls, inputs: int, hidden: int, outputs: int, spread: float) -> "Layers":
        """Make random layers whose outputs are all equal at first."""
        first = _zeros(inputs, hidden)
        first[:] = np.random.default_rng(0).uniform(-spread, spread, first.shape)
        return cls(first, _zeros(hidden, outputs))

    def sections(self, name: str) -> dict[str, Sequence[SectionPart]]:
        return {
            f"mixture.{name}.{layer}": [weights.astype(np.float16).tobytes()]
            for layer, weights in self._asdict().items()
        }


def network_size(shape: NetworkShape, maps: Sequence[Ids]) -> tuple[int, int, int]:
    """Return the numbers of inputs, hidden units and outputs."""
    inputs = network_inputs(shape["own_rows"], int(maps[0].max()) + 1, int(maps[-1].max()) + 1)
    targets = int(target_classes(maps[0], shape["singled_out"]).max()) + 1
    return inputs, shape["hidden"], -(-targets // _OUTPUT_STRIDE) * _OUTPUT_STRIDE


def train_network(
    shape: NetworkShape,
    maps: Sequence[Ids],
    counts: NDArray[np.float64],
    tokens: Ids,
    source_stops: NDArray[np.int64],
    workspace: Workspace,
) -> Layers:
    layers = Layers.untrained(*network_size(shape, maps), spread=0.1)
    network = class_network(Network(*layers), shape, maps, counts)
    steps = min(_NETWORK_STEPS, _NETWORK_EPOCHS * len(tokens))
    for start in range(0, steps, _STEPS_AT_A_TIME):
        if workspace.closed:
            break
        stop = min(start + _STEPS_AT_A_TIME, steps)
        network.train(tokens, source_stops, start, stop, steps, _NETWORK_RATE)
    return layers


def untrained_gate(class_sizes: Sequence[int]) -> Layers:
    return Layers.untrained(gate_inputs(class_sizes), GATE_HIDDEN, GATE_OUTPUTS, spread=0.2)


def _examples(blend: Blend, scratch: Scratch, lines: Sequence[TuningLine]) -> Stored:
    bounds = np.cumsum([0, *(len(line.tokens) for line in lines)])
    sources = np.full(len(lines), -1)
    named = slice(_NAMED_EVERY - 1, None, _NAMED_EVERY)
    sources[named] = [line.source for line in lines[named]]
    tokens = np.concatenate([line.tokens for line in lines])
    return scratch.keep(examples(blend, tokens, bounds, sources))


def _recurrent_odds(batches: Sequence[Stored]) -> float:
    """Fit one factor for the recurrent network, which the gate then varies with the context."""
    pairs = []
    for batch in batches:  # an example starts with what each slot gave, and then its mass
        given, masses = np.split(batch.load()[:, : 2 * GATE_OUTPUTS].view(np.float32), 2, axis=1)
        given_by_others, mass_of_others = (
            np.delete(each, RECURRENT_OUTPUT, axis=1).sum(axis=1, dtype=float)
            for each in (given, masses)
        )
        pairs.append([given_by_others / mass_of_others, given[:, RECURRENT_OUTPUT], mass_of_others])
    others, recurrent, mass = np.hstack(pairs)
    rest, share = fitted_weights(np.stack([others, recurrent]) + 1e-30)
    return float(min(share / rest, _LARGEST_ODDS) * mass.mean())


def fit_gate(contents: Contents, workspace: Workspace) -> tuple[Contents, float]:
    """Train the gate to predict the tuning lines, using tries that have not seen them.

    Also return a score for those lines. It is their log probability less their words' log counts,
    so that a model gains nothing by calling more words `<unk>`.
    """
    if contents.tuning is None or not contents.tuning.lines:
        return contents, 0.0
    lines, trial = contents.tuning.lines, contents.on_trial()
    gate = untrained_gate(contents.tuning.class_sizes)
    count = -(-sum(len(line.tokens) for line in lines) // GATE_BATCH_TOKENS)
    # Measuring held-out text is all that may follow, and that holds the final model.
    workspace.memory.expect_at_most(contents.size + gate_memory())
    with workspace.memory.reserving(trial.size + gate_memory(), "fitting the preset's weights"):
        file = trial.open(workspace)
        task = partial(_examples, open_blend(file), workspace.scratch)
        # Each batch has lines from all over the text.
        batches = workspace.run("Weighing", task, (lines[n::count] for n in range(count)), count)
        del task, file
        if contents.metadata.mixture and contents.metadata.mixture.recurrent:
            gate.second[0, RECURRENT_OUTPUT] = np.log(_recurrent_odds(batches))  # the bias
        network, shuffler = Network(*gate), np.random.default_rng(0)
        done, steps = 0, _GATE_EPOCHS * sum(map(len, batches))
        scores = []
        for batch in batches * _GATE_EPOCHS:
            workspace.progress("Fitting", done, steps)
            order = np.argsort(shuffler.random(len(batch)), kind="stable")
            scores.append(train_gate(network, batch.load(), order, done, steps, _GATE_RATE))
            done += len(batch)
    counts = contents.tuning.counts[np.concatenate([line.tokens for line in lines])]
    score = sum(scores[-count:]) - float(np.log1p(counts).sum())
    return replace(contents.with_sections(gate.sections("gate")), tuning=None), score

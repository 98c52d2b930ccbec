"""Plan the recurrent network of `--preset best`, feed it the text, and store it at 8 bits."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ngram.errors import needs_extra
from ngram.markers import BOS, MARKERS, UNKNOWN
from ngram.store.file import SectionPart
from ngram.store.metadata import RecurrentShape, recurrent_layers
from ngram.training.estimates import SHUFFLED_TOKENS, recurrent_memory
from ngram.training.options import BuildOptions
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.contents import Contents
from ngram.training.stages.shuffle import TokenBlock

if TYPE_CHECKING:
    from ngram.training.preset.lstm import Batch, Floats

LEAST_TOKENS = 15_000
# The first shape is taken that has enough text to learn from, and that fits the size budget
# with at least half of its words.
_SHAPES: tuple[tuple[int, RecurrentShape], ...] = (
    (400_000, {"shortlist": 20_000, "width": 192, "hidden": 512}),
    (400_000, {"shortlist": 12_000, "width": 128, "hidden": 512}),
    (60_000, {"shortlist": 8_000, "width": 128, "hidden": 256}),
    (LEAST_TOKENS, {"shortlist": 4_000, "width": 64, "hidden": 128}),
)
_BUDGET_SHARE = 0.62  # the most of --max-size that the network may take
_LEAST_COUNT = 3  # of a word that has an embedding; the rarer ones teach the network `<unk>`

_STEP_LENGTH = 32  # tokens of each stream, through which a gradient flows back
_FEWEST_STREAMS, _MOST_STREAMS = 8, 64
_TOKENS_PER_STREAM = 30_000
_ONE_EPOCH = 56_000_000  # tokens; a text that is n times shorter is read sqrt(n) times
_MOST_EPOCHS = 12  # by default
_MOST_DROPOUT = 0.5


def check_training(options: BuildOptions) -> None:
    """Refuse before any text is read if PyTorch or the device is missing."""
    with needs_extra("train"):
        from ngram.training.preset.lstm import chosen_device
    chosen_device(options.device)


def recurrent_shape(
    counts: NDArray[np.uint64], tokens: int, budget: int | None
) -> RecurrentShape | None:
    """Choose the network for a text whose words have these counts, if any is worth having."""
    common = int(np.flatnonzero(counts >= _LEAST_COUNT).max(initial=0)) + 1
    for least_tokens, shape in _SHAPES:
        rows = wanted = min(shape["shortlist"], common)
        if budget is not None:
            sizes = _layer_bytes(shape)
            room = _BUDGET_SHARE * budget - sizes["gates"] - sizes["projection"]
            rows = min(wanted, int(room / sizes["words"] * shape["shortlist"]))
        if tokens >= least_tokens and rows >= wanted / 2 and rows > len(MARKERS):
            return shape | {"shortlist": rows}
    return None


def _layer_bytes(shape: RecurrentShape) -> dict[str, int]:
    """Count each layer's bytes. A row has a byte for each input, then a scale and a bias."""
    return {name: rows * (inputs + 4) for name, (rows, inputs) in recurrent_layers(shape).items()}


def _sections(layers: Mapping[str, "tuple[Floats, Floats]"]) -> dict[str, Sequence[SectionPart]]:
    """Round each row of weights to bytes, on a scale of its own."""
    sections: dict[str, Sequence[SectionPart]] = {}
    for name, (weights, biases) in layers.items():
        scales = np.maximum(np.abs(weights).max(axis=1) / 127, 1e-6).astype(np.float16)
        whole = np.rint(weights / scales[:, np.newaxis]).clip(-127, 127).astype(np.int8)
        arrays = whole, scales, biases.astype(np.float16)
        sections[f"mixture.recurrent.{name}"] = [each.tobytes() for each in arrays]
    return sections


def untrained_sections(shape: RecurrentShape) -> dict[str, Sequence[SectionPart]]:
    """Make sections of the network's size, which keep its place while the model is pruned."""
    sizes = _layer_bytes(shape)
    return {f"mixture.recurrent.{name}": [bytes(size)] for name, size in sizes.items()}


def _lines(block: TokenBlock, shortlist: int) -> tuple[NDArray[np.uint16], NDArray[np.int32]]:
    """Give a block's tokens as the network reads them, and each line's start and stop among them.

    Only a line's first sentence keeps `<s>`.
    """
    assert block.lines is not None
    tokens, bounds = block.tokens.load(), block.lines.load()
    is_read = tokens != BOS
    is_read[bounds[:, 0]] = True
    read = np.where(tokens < shortlist, tokens, UNKNOWN).astype(np.uint16)[is_read]
    return read, np.searchsorted(np.flatnonzero(is_read), bounds).astype(np.int32)


def _shuffled(
    blocks: Sequence[TokenBlock], shortlist: int, random: np.random.Generator
) -> NDArray[np.uint16]:
    """Join the blocks' lines in a random order, with no object for each line to take up memory."""
    texts, bounds = zip(*(_lines(block, shortlist) for block in blocks), strict=True)
    offsets = accumulate(map(len, texts), initial=0)
    lines = np.concatenate([each + offset for each, offset in zip(bounds, offsets, strict=False)])
    starts, stops = lines[random.permutation(len(lines))].T
    places = np.repeat(stops - np.cumsum(stops - starts, dtype=np.int32), stops - starts)
    places += np.arange(len(places), dtype=np.int32)
    tokens: NDArray[np.uint16] = np.concatenate(texts)[places]
    return tokens


def _batches(blocks: Sequence[TokenBlock], shortlist: int, streams: int) -> Iterator["Batch"]:
    """Read the text again and again, a few blocks at a time, with their lines shuffled.

    The network so learns that `<s>` starts afresh, as it does when a model predicts.
    """
    random = np.random.default_rng(0)
    groups = -(-sum(len(block.tokens) for block in blocks) // SHUFFLED_TOKENS)
    while True:
        for group in np.array_split(random.permutation(len(blocks)), min(groups, len(blocks))):
            tokens = _shuffled([blocks[number] for number in group], shortlist, random)
            is_predicted = tokens[1:] != BOS
            steps = np.count_nonzero(is_predicted) // (streams * _STEP_LENGTH)
            read, following = (
                each[is_predicted][: steps * streams * _STEP_LENGTH]
                .reshape(streams, steps, _STEP_LENGTH)
                .transpose(1, 2, 0)
                for each in (tokens[:-1], tokens[1:])
            )
            yield from zip(read, following, strict=True)


def _with_progress(
    batches: Iterator["Batch"], steps: int, workspace: Workspace
) -> Iterator["Batch"]:
    for done, batch in enumerate(islice(batches, steps)):
        workspace.progress("Training", done, steps)
        yield batch


def train_recurrent(contents: Contents, options: BuildOptions, workspace: Workspace) -> Contents:
    """Train the network that the model has a place for, on all but the tuning lines."""
    from ngram.training.preset import lstm

    preset, tuning = contents.metadata.mixture, contents.tuning
    assert preset and preset.recurrent and tuning
    shape = preset.recurrent
    shortlist = shape["shortlist"]
    counts = tuning.counts[:shortlist].astype(np.float64) + 1
    counts[UNKNOWN] += tuning.counts[shortlist:].sum()
    counts[BOS] = 1
    tokens = counts.sum()
    epochs = options.epochs or min(max(math.sqrt(_ONE_EPOCH / tokens), 1), _MOST_EPOCHS)
    streams = int(np.clip(tokens / _TOKENS_PER_STREAM, _FEWEST_STREAMS, _MOST_STREAMS))
    per_step = streams * _STEP_LENGTH
    steps = math.ceil(epochs * tokens / per_step)
    # Dropout helps only once the network sees the same text several times.
    dropout = float(np.clip(0.15 * math.log2(epochs / 2), 0, _MOST_DROPOUT))
    schedule = lstm.Schedule(steps, tokens / per_step, per_step, dropout)
    with workspace.memory.reserving(recurrent_memory(int(tokens)), "training the network"):
        batches = _with_progress(_batches(tuning.text, shortlist, streams), steps, workspace)
        device, threads = lstm.chosen_device(options.device), workspace.memory.threads
        network = lstm.train(shape, counts / tokens, batches, schedule, device, threads)
    trained = contents.with_sections(_sections(network.layers()))
    return replace(trained, tuning=tuning._replace(text=()))

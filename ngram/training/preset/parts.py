"""Train the parts that a preset adds to a model. See docs/accurate.md."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, MARKERS, UNKNOWN
from ngram.mixing.loading import Ids, every_word
from ngram.store._packing import pack
from ngram.store.metadata import MAIN, NetworkShape, PresetMetadata, class_trie, source_trie
from ngram.training.estimates import (
    GATE_HIDDEN,
    class_models,
    clustering_memory,
    finished_vocabulary,
    gate_memory,
    network_memory,
    recurrent_memory,
)
from ngram.training.options import BEST, BuildOptions
from ngram.training.preset.classes import cluster_words, count_classes
from ngram.training.preset.networks import network_size, train_network, untrained_gate
from ngram.training.preset.recurrent import LEAST_TOKENS, recurrent_shape, untrained_sections
from ngram.training.runtime.scratch import Scratch, Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.contents import Contents, Tuning, TuningLine
from ngram.training.stages.counting import CountedTrie, count_trie
from ngram.training.stages.scanning import TUNING_SHARE
from ngram.training.stages.segments import TriePlan
from ngram.training.stages.shuffle import TokenBlock

_NETWORKS: tuple[NetworkShape, ...] = (  # the first that fits is taken
    {"hidden": 64, "own_rows": 512, "singled_out": 144},
    {"hidden": 32, "own_rows": 0, "singled_out": 144},
)
_NETWORK_SHARE = 0.15  # the most of --max-size that the network may take
_WEIGHTS_PER_TOKEN = 2
_SAMPLE_TOKENS = 6_500_000
_SURE_OF_NETWORK = 1_000_000  # this many tokens are enough for any of the shapes
_TUNING_TOKENS = 300_000  # the gate is fitted to about this many set-aside tokens at most
# From this many tokens, the class and source tries drop their long n-grams that occur only once.
_LARGE_TEXT = 1_000_000
_LONG_NGRAM = 3  # a source's n-grams of this many words or more are thinned
_LONGEST_LINE = 4096  # tokens of a tuning line


def _known(tokens: Ids, kept: int) -> Ids:
    return np.where(tokens < kept, tokens, np.uint32(UNKNOWN))


def _counted_part(block: TokenBlock) -> TokenBlock:
    return TokenBlock(block.tokens, block.spans[~block.tuning], lines=block.lines)


def _within(spans: NDArray[np.int64], start: int, stop: int) -> NDArray[np.int64]:
    clipped = spans.clip(start, stop)
    return clipped[clipped[:, 0] < clipped[:, 1]]


def _with_sentences_aside(block: TokenBlock, scratch: Scratch) -> TokenBlock:
    """Set some of a block's last sentences aside, for a recurrent network's share to be fitted."""
    if block.lines is None:
        return block
    lines, size = block.lines.load(), len(block.tokens)
    starts = np.flatnonzero(block.tokens.load() == BOS)
    starts = starts[np.searchsorted(block.spans.ravel(), starts, side="right") % 2 == 1]
    if not len(starts):
        return block
    first, last = starts[int(len(starts) * (1 - TUNING_SHARE))], starts[-1]
    aside = _within(lines, first, last)
    before, after = _within(block.spans, 0, first), _within(block.spans, last, size)
    tuning = np.repeat([False, True, False], [len(before), len(aside), len(after)])
    others = scratch.keep(np.concatenate([_within(lines, 0, first), _within(lines, last, size)]))
    return TokenBlock(block.tokens, np.concatenate([before, aside, after]), tuning, others)


def _tuning_lines(sources: Sequence[Sequence[TokenBlock]], kept: int) -> list[TuningLine]:
    """Take an even sample of the lines that were set aside for tuning."""
    blocks = [(number, block) for number, each in enumerate(sources) for block in each]
    total = sum(int(np.diff(block.spans[block.tuning]).sum()) for _, block in blocks)
    lines, seen, taken = [], 0, 0
    for number, block in blocks:
        tokens = block.tokens.load()
        for start, stop in block.spans[block.tuning].tolist():
            seen += stop - start
            if start < stop and tokens[start] == BOS and taken * total < seen * _TUNING_TOKENS:
                line = _known(tokens[start:stop][:_LONGEST_LINE], kept)
                lines.append(TuningLine(line, number))
                taken += len(line)
    return lines


def _span_tokens(sources: Sequence[Sequence[TokenBlock]]) -> int:
    return sum(int(np.diff(block.spans).sum()) for blocks in sources for block in blocks)


def _sample(sources: Sequence[Sequence[TokenBlock]], kept: int) -> tuple[Ids, NDArray[np.int64]]:
    """Take the same share of each piece of text, and return where each source's tokens end."""
    total = _span_tokens(sources)
    sample = np.empty(min(total, _SAMPLE_TOKENS), np.uint32)
    size, stops = 0, []
    for blocks in sources:
        for block in blocks:
            tokens = block.tokens.load()
            for start, stop in block.spans.tolist():
                count = (stop - start) * len(sample) // total
                sample[size : size + count] = _known(tokens[start : start + count], kept)
                size += count
        stops.append(size)
    return sample[:size], np.array(stops, np.int64)


def _network_shape(maps: Sequence[Ids], tokens: int, budget: int | None) -> NetworkShape | None:
    for shape in _NETWORKS if maps else ():
        inputs, hidden, outputs = network_size(shape, maps)
        weights = (inputs + outputs) * hidden
        fits = budget is None or 2 * weights <= _NETWORK_SHARE * budget
        if fits and weights <= _WEIGHTS_PER_TOKEN * tokens:
            return shape
    return None


class Preset:
    """Trains the preset's parts on all but the tuning lines.

    The network learns in the background while the tries are counted.
    """

    def __init__(
        self,
        blocks: Sequence[Sequence[TokenBlock]],
        counts: NDArray[np.uint64],
        plan: TriePlan,
        options: BuildOptions,
        workspace: Workspace,
    ) -> None:
        """Start training. `blocks` has a list for each source, and `plan` is the main trie's."""
        self._workspace, self._counts, self._plan = workspace, counts, plan
        self._reserved, kept = workspace.memory.reserved, plan.kept_words
        self._lines = _tuning_lines(blocks, kept)
        if not self._lines and _span_tokens(blocks) >= LEAST_TOKENS:  # few lines, and long ones
            set_aside = partial(_with_sentences_aside, scratch=workspace.scratch)
            blocks = [list(map(set_aside, each)) for each in blocks]
            self._lines = _tuning_lines(blocks, kept)
        self._sources = [list(map(_counted_part, each)) for each in blocks]
        self._blocks = [block for each in self._sources for block in each]
        tokens = _span_tokens(self._sources)
        self._is_large, budget = tokens >= _LARGE_TEXT, options.max_bytes
        self._recurrent = None
        if options.preset == BEST and self._lines:  # its share is fitted to those lines
            self._recurrent = recurrent_shape(counts[:kept], tokens, budget)
        # Beside a recurrent network, word classes and their network add nothing worth their size.
        words = kept - len(MARKERS)
        self._models = [] if options.preset == BEST else class_models(tokens, words, plan.order)
        sizes = [size for size, _ in self._models]
        self._whole = budget is None  # a budget may prune the tries before the gate is fitted
        self._model_bytes = 0
        self._foresee(sizes, tokens)
        self._main = count_trie(self._blocks, plan, workspace)
        self._count_towards_model(self._main.segments)
        self._classes = cluster_words(self._main, kept, sizes, workspace) if sizes else []
        maps = [every_word(each, kept) for each in self._classes]
        self._shape = _network_shape(maps, tokens, budget)
        if self._shape:
            inputs, hidden, outputs = network_size(self._shape, maps)
            need = network_memory(min(tokens, _SAMPLE_TOKENS), (inputs + outputs) * hidden)
            workspace.memory.reserve(need, "training the preset's network")
            weights = np.maximum(counts[:kept], 1).astype(np.float64)
            train = partial(train_network, self._shape, maps, weights)
            self._network = workspace.begin(
                partial(train, *_sample(self._sources, kept), workspace)
            )

    def _foresee(self, sizes: Sequence[int], tokens: int) -> None:
        """Refuse before counting, if even the least that a later stage can need is too much."""
        self._count_towards_model([])
        require = self._workspace.memory.require
        if self._recurrent:
            need = finished_vocabulary(self._reserved) + recurrent_memory(tokens)
            require(need, "training the network")
        if not sizes:
            return
        require(self._reserved + clustering_memory(0, sizes), "finding word classes")
        if self._whole and tokens >= _SURE_OF_NETWORK:
            need = network_memory(min(tokens, _SAMPLE_TOKENS))
            require(self._reserved + need, "training the preset's network")

    def _count_towards_model(self, segments: Sequence[Stored]) -> None:
        """Refuse as soon as the tries so far leave no room to fit the gate."""
        self._model_bytes += sum(segment.nbytes for segment in segments)
        if self._whole and self._lines:
            need = finished_vocabulary(self._reserved) + self._model_bytes + gate_memory()
            self._workspace.memory.require(need, "fitting the preset's weights")

    def _thinned(self, thresholds: Sequence[int], shortest: int) -> tuple[int, ...]:
        """Raise a large text's thresholds, to drop n-grams of `shortest` words or more seen once.

        Those seen once take most of a trie, and say little that the main trie does not.
        """
        return tuple(
            max(threshold, int(self._is_large and length >= shortest))
            for length, threshold in enumerate(thresholds, 1)
        )

    def for_sources(self, plan: TriePlan) -> TriePlan:
        return replace(plan, thresholds=self._thinned(plan.thresholds, _LONG_NGRAM))

    def add_to(self, contents: Contents, source_plan: TriePlan | None) -> Contents:
        """Add every part to the model. The gate and the LSTM are trained after any pruning."""
        workspace, plan = self._workspace, self._plan
        trial: dict[str, CountedTrie] = {MAIN: self._main}
        for number, blocks in enumerate(self._sources):
            if source_plan:
                trial[source_trie(number)] = count_trie(blocks, source_plan, workspace)
                self._count_towards_model(trial[source_trie(number)].segments)
        sizes = [int(each.max()) + 1 for each in self._classes]
        sections = untrained_gate(sizes).sections("gate")
        for number, classes in enumerate(self._classes):
            of_word = every_word(classes, plan.words)
            of_word[plan.kept_words :] = UNKNOWN
            longer = range(1, self._models[number][1])
            thresholds = (0, *(plan.thresholds[min(n, plan.order - 1)] for n in longer))
            thresholds = self._thinned(thresholds, len(thresholds))
            trie = count_classes(self._blocks, of_word, self._counts, thresholds, workspace)
            self._count_towards_model(trie.segments)
            contents = contents.with_trie(trie, class_trie(number))
            sections[f"mixture.classes{number}"] = [pack(classes)]
        if self._shape:
            workspace.progress("Learning", 0, None)
            sections |= self._network().sections("network")
            del self._network
            workspace.memory.reserve(0, "training the preset's network")
        if self._recurrent:
            sections |= untrained_sections(self._recurrent)
        preset = PresetMetadata(len(sizes), {"hidden": GATE_HIDDEN}, self._shape, self._recurrent)
        text = self._blocks if self._recurrent else ()
        return replace(
            contents.with_metadata(mixture=preset),
            sections=contents.sections | sections,
            tuning=Tuning(self._lines, trial, sizes, text, self._counts),
        )

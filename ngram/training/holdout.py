"""Measure a new model on the text that its build kept back, within the memory cap."""

import numpy as np
from numpy.typing import NDArray

from ngram.markers import EOS
from ngram.mixing.loading import open_predictor
from ngram.scoring.evaluation import Perplexity, perplexity
from ngram.scoring.predictor import TextScorer
from ngram.scoring.unknown import WordScorer, unknown_share
from ngram.store.file import ModelFile
from ngram.training.runtime.memory import MemoryPlan
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.scanning import StoredPieces

_BYTES_PER_TOKEN = 300
_BYTES_PER_LOOKUP = 1 << 17  # Linux maps 64 kB at a time, for an index and then for a block


class _InWindows:
    """Scores text with one trie, taking as many tokens at a time as fit in memory."""

    reads_lines = False

    def __init__(self, scorer: TextScorer, file: ModelFile, memory: MemoryPlan) -> None:
        self.scanner, self.vocabulary = scorer.scanner, scorer.vocabulary
        self._scorer, self._file, self._order = scorer, file, file.metadata.order
        self._fits = file.size <= memory.waiting_bytes
        per_token = _BYTES_PER_TOKEN if self._fits else _BYTES_PER_LOOKUP * self._order
        self._step = memory.task_bytes // per_token

    def probabilities(self, tokens: NDArray[np.uint32], lines: object) -> NDArray[np.float64]:
        found = np.empty(len(tokens))
        for start in range(0, len(tokens), self._step):
            context, stop = min(start, self._order - 1), start + self._step
            window = np.append(tokens[start - context : stop], np.uint32(EOS))
            found[start:stop] = self._scorer.probabilities(window, None)[context:-1]
            if not self._fits:
                self._file.release()
        return found


def measure(file: ModelFile, held_out: StoredPieces, workspace: Workspace) -> Perplexity | None:
    workspace.progress("Measuring", 0, None)
    scorer, memory = open_predictor(file), workspace.memory
    share = unknown_share(scorer.scanner, [scorer])
    if file.metadata.is_blend:  # a blend reads from all over its tries
        with memory.reserving(file.size, "measuring the held-out text"):
            return perplexity(held_out.pieces(), WordScorer(scorer, share), memory.threads)
    windows = WordScorer(_InWindows(scorer, file, memory), share)
    return perplexity(held_out.pieces(), windows, memory.threads)

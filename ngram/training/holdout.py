"""Measure a new model on the text that its build kept back, within the memory cap."""

import numpy as np
from numpy.typing import NDArray

from ngram.markers import EOS
from ngram.scoring.engine import Engine
from ngram.scoring.evaluation import Perplexity, perplexity, score_pieces
from ngram.store.file import ModelFile
from ngram.training.scanning import HeldOut
from ngram.training.workspace import Workspace

_BYTES_PER_TOKEN = 300
_BYTES_PER_LOOKUP = 1 << 17  # Linux maps 64 kB around each page touched: an index, then a block


def measure(file: ModelFile, held_out: HeldOut, workspace: Workspace) -> Perplexity | None:
    workspace.progress("Measuring", 0, None)
    engine, memory = Engine(file), workspace.memory
    if engine.mixture is not None:  # it reads all over its tries
        with workspace.reserving(file.size, "measuring the held-out text"):
            return engine.perplexity(held_out.pieces(), memory.threads)
    fits = file.size <= memory.waiting_bytes
    step = memory.task_bytes // (_BYTES_PER_TOKEN if fits else _BYTES_PER_LOOKUP * engine.order)

    def probabilities(tokens: NDArray[np.uint32], *_: object) -> NDArray[np.float64]:
        found = np.empty(len(tokens))
        for start in range(0, len(tokens), step):
            context = min(start, engine.order - 1)
            window = np.append(tokens[start - context : start + step], np.uint32(EOS))
            found[start : start + step] = engine.probabilities(window)[context:-1]
            if not fits:
                file.release()
        return found

    scored = score_pieces(
        held_out.pieces(), engine.scanner, engine.vocabulary, probabilities, threads=memory.threads
    )
    return perplexity(scored, file.facts["vocabulary"])

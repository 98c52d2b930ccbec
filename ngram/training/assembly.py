"""From a tally of spellings, and the records behind it, to a model's contents."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.markers import MARKERS
from ngram.scoring.tries import KNESER_NEY, source_trie
from ngram.store._packing import pack
from ngram.text._scanner import Scanner
from ngram.training.contents import Contents
from ngram.training.counting import count_trie
from ngram.training.options import BuildOptions
from ngram.training.preset import Preset
from ngram.training.segments import TriePlan, cut_segments
from ngram.training.shuffle import RecordSource, TokenBlock
from ngram.training.spellings import Spellings
from ngram.training.tally import Tally, number_words
from ngram.training.workspace import Workspace


class Fed(NamedTuple):
    main: Sequence[RecordSource]
    pairs: Sequence[RecordSource]
    """Records of (variant, previous word)."""
    sources: Mapping[str, Sequence[RecordSource]]
    """The records of each label, for Kneser-Ney: a source must give every word a probability."""
    weighted: bool
    text: Sequence[Sequence[TokenBlock]] = ()
    """Each source's tokens in order, where the records come from text."""


def _packed_counts(counts: NDArray[np.uint64]) -> bytes:
    """The markers' counts, then how far each word's lies above the next one's."""
    falls = counts.copy()
    falls[len(MARKERS) : -1] -= counts[len(MARKERS) + 1 :]
    return pack(falls)


def assemble(
    tally: Tally,
    feed: Callable[[NDArray[np.uint32], NDArray[np.uint32] | None], Fed],
    scanner: Scanner,
    options: BuildOptions,
    workspace: Workspace,
) -> Contents:
    """`feed` gets each spelling's word id and, if pairs are wanted, its variant number."""
    workspace.memory.tidy()
    numbering = number_words(tally, scanner, options.vocab_size, options.min_count)
    workspace.memory.tidy()
    thresholds = options.thresholds
    words = len(numbering.words)
    kept = len(MARKERS) + int(np.count_nonzero(numbering.counts[len(MARKERS) :] > thresholds[0]))
    finish = workspace.begin(
        partial(Contents.of_vocabulary, numbering, kept, scanner, options.recorded())
    )
    spellings = None if scanner.settings.tokenized else Spellings(tally, numbering, kept, scanner)
    variant_of = spellings.variant_of_spelling if spellings and options.order > 1 else None
    records, pairs, sources, weighted, text = feed(numbering.id_of_spelling, variant_of)

    continuation = options.smoothing == KNESER_NEY
    plan = TriePlan(cut_segments(numbering.counts), words, thresholds, kept, continuation, weighted)
    preset = None
    if options.preset:
        preset = Preset(text, numbering.counts, plan, options.max_bytes, workspace)
    del text
    main = count_trie(records, plan, workspace)
    del records
    contents = finish()
    if sources or preset:
        contents.sections["mixture.counts"] = [_packed_counts(numbering.counts[:kept])]
    if sources:
        contents.facts["sources"] = list(sources)
        bounds = cut_segments(numbering.counts // np.uint64(len(sources)))
        plan = replace(plan, bounds=bounds, continuation=True)
    for number, label in enumerate(sources):
        contents = contents.with_trie(
            count_trie(sources[label], plan, workspace), source_trie(number)
        )
    source_plan = plan if sources else None
    del sources
    if spellings:
        variants = None
        if variant_of is not None:
            variants = spellings.count_variants(pairs, words, weighted, workspace)
        mergeable = not (numbering.limited or any(thresholds) or options.max_size or preset)
        contents.sections.update(spellings.sections(variants, main.segments, mergeable))
    contents = contents.with_trie(main)
    return preset.add_to(contents, source_plan) if preset else contents

"""From a scanned corpus to a model's contents."""

from functools import partial

import numpy as np

from ngram.markers import MARKERS
from ngram.scoring.tries import KNESER_NEY
from ngram.text._scanner import Scanner
from ngram.training.contents import Contents
from ngram.training.counting import count_trie
from ngram.training.options import BuildOptions
from ngram.training.renumbering import renumber
from ngram.training.scanning import ScannedBlock
from ngram.training.segments import TriePlan, cut_segments
from ngram.training.spellings import Spellings
from ngram.training.tally import Tally, number_words
from ngram.training.workspace import Workspace


def assemble(
    tally: Tally,
    blocks: list[ScannedBlock],
    scanner: Scanner,
    options: BuildOptions,
    workspace: Workspace,
) -> Contents:
    """Empties `blocks`."""
    numbering = number_words(tally, scanner, options.vocab_size, options.min_count)
    thresholds = options.thresholds
    words = len(numbering.words)
    kept = len(MARKERS) + int(np.count_nonzero(numbering.counts[len(MARKERS) :] > thresholds[0]))
    finish = workspace.begin(
        partial(Contents.of_vocabulary, numbering, kept, scanner, options.recorded())
    )
    spellings = None if scanner.settings.tokenized else Spellings(tally, numbering, kept, scanner)
    variant_of = spellings.variant_of_spelling if spellings and options.order > 1 else None
    tokens, pairs = renumber(blocks, numbering.id_of_spelling, variant_of, workspace)

    continuation = options.smoothing == KNESER_NEY
    plan = TriePlan(cut_segments(numbering.counts), words, thresholds, kept, continuation)
    main = count_trie(tokens, plan, workspace)
    del tokens
    contents = finish()
    if spellings:
        variants = spellings.count_variants(pairs, words, False, workspace) if pairs else None
        mergeable = not (numbering.limited or any(thresholds) or options.max_size)
        contents.sections.update(spellings.sections(variants, main.segments, mergeable))
    return contents.with_trie(main)

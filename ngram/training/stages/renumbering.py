"""Replace each block's own spelling ids with the model's word ids: the second pass."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS
from ngram.store._records import look_up
from ngram.training.runtime.scratch import Scratch, Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.emoji import emoji_numbers, ranked_uses
from ngram.training.stages.scanning import ScannedBlock
from ngram.training.stages.shuffle import EmojiRecords, RecordBlock, TokenBlock, TrainingRecords
from ngram.training.stages.spellings import NO_VARIANT


def _renumber(
    scratch: Scratch,
    ids: Stored,
    variant_of: Stored | None,
    numbers: dict[str, int],
    block: ScannedBlock,
) -> tuple[TokenBlock, RecordBlock | None, RecordBlock | None]:
    spellings, spans, places = block.tokens.load(), block.spans, block.tally_places()
    own_ids = ids.take(places)
    words = look_up(own_ids, spellings)
    tokens = TokenBlock(scratch.keep(words), spans, block.tuning, block.lines)
    emoji = RecordBlock(scratch.keep(block.emoji.records(numbers, words))) if block.emoji else None
    if variant_of is None:
        return tokens, None, emoji
    variants = look_up(variant_of.take(places), spellings)
    at = np.flatnonzero(variants != NO_VARIANT)
    owned = np.searchsorted(spans.ravel(), at, side="right") % 2 == 1
    at = at[owned & (words[at - 1] != BOS)]
    return tokens, RecordBlock(scratch.keep(np.column_stack([variants[at], words[at - 1]]))), emoji


def renumber(
    blocks: list[ScannedBlock],
    workspace: Workspace,
    id_of_spelling: NDArray[np.uint32],
    variant_of_spelling: NDArray[np.uint32] | None,
) -> TrainingRecords:
    """Turn the blocks into records to count. `blocks` is emptied, to free its memory early."""
    scratch = workspace.scratch
    variants = None if variant_of_spelling is None else scratch.share(variant_of_spelling)
    uses = ranked_uses(block.emoji.uses for block in blocks if block.emoji)
    task = partial(_renumber, scratch, scratch.share(id_of_spelling), variants, emoji_numbers(uses))
    count, labels = len(blocks), [block.source for block in reversed(blocks)]
    results = workspace.run("Numbering", task, (blocks.pop() for _ in range(count)), count)
    main, pairs = [each[0] for each in results], [each[1] for each in results if each[1]]
    emoji = EmojiRecords(uses, [each[2] for each in results if each[2]])
    sources: dict[str | None, list[TokenBlock]] = {}
    for label, tokens in reversed(list(zip(labels, main, strict=True))):
        sources.setdefault(label, []).append(tokens)
    labelled = {label: each for label, each in sources.items() if label is not None}
    return TrainingRecords(main, pairs, labelled, False, list(sources.values()), emoji)

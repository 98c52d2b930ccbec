"""Count which words each emoji follows, into a trie apart from the n-grams."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.store.emoji import SEQUENCES, TRIE
from ngram.store.file import SectionPart, with_directory
from ngram.text._scanner import emoji_pairs
from ngram.text.emoji import SELECTOR, bare
from ngram.text.scan import Scan
from ngram.training.runtime.scratch import Scratch, Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.counting import count_trie
from ngram.training.stages.segments import TriePlan, cut_segments
from ngram.training.stages.shuffle import EmojiRecords, Records

_RECORDS_PER_USE = 16  # about so many, which is enough to plan the segments


class EmojiBlock(NamedTuple):
    """The emoji of a batch of text."""

    uses: dict[str, int]
    spans: Stored
    """Rows of a place in `uses`, and the start and stop of the tokens that it follows."""

    def records(self, numbers: Mapping[str, int], words: NDArray[np.uint32]) -> Records:
        """Pair the model's emoji numbers with `words`, the batch's tokens as its word ids."""
        return emoji_pairs(renumbered(self.spans.load(), self.uses, numbers), words)


def emoji_block(scan: Scan, scratch: Scratch) -> EmojiBlock | None:
    if scan.emoji is None:
        return None
    sequences, uses = scan.emoji
    counts = np.bincount(uses[:, 0], minlength=len(sequences)).tolist()
    return EmojiBlock(dict(zip(sequences, counts, strict=True)), scratch.keep(uses))


def ranked_uses(parts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """Add up the uses of each emoji. The commonest comes first, and its place is its number."""
    uses: Counter[str] = Counter()
    styled: set[str] = set()
    for part in parts:
        uses.update({bare(emoji): count for emoji, count in part.items()})
        styled.update(bare(emoji) for emoji in part if SELECTOR in emoji)
    ranked = sorted(uses, key=lambda emoji: (-uses[emoji], emoji))
    return {emoji + SELECTOR * (emoji in styled): uses[emoji] for emoji in ranked}


def emoji_numbers(uses: Mapping[str, int]) -> dict[str, int]:
    return {bare(emoji): number for number, emoji in enumerate(uses)}


def renumbered(rows: Records, own: Iterable[str], numbers: Mapping[str, int]) -> Records:
    """Copy rows that begin with a place in `own`, and put the emoji's number there instead."""
    rows = rows.copy()
    rows[:, 0] = np.array([numbers[bare(each)] for each in own], np.uint32)[rows[:, 0]]
    return rows


def emoji_sections(
    records: EmojiRecords, words: int, threshold: int, workspace: Workspace
) -> dict[str, Sequence[SectionPart]]:
    """Count the emoji and pairs that occur more than `threshold` times. No id reaches `words`."""
    kept = [emoji for emoji, count in records.uses.items() if count > threshold]
    if not kept:
        return {}
    bounds = cut_segments(_RECORDS_PER_USE * np.array([*records.uses.values()], np.uint64))
    plan = TriePlan(bounds, words, (threshold, threshold), len(kept), weighted=records.weighted)
    trie = count_trie(records.pairs, plan, workspace)
    return {SEQUENCES: ["\n".join(kept).encode()], **with_directory(TRIE, trie.segments)}

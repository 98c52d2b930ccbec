"""Count which words each emoji follows, into a trie apart from the n-grams."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.markers import EOS, UNKNOWN
from ngram.store.emoji import SEQUENCES, TRIE
from ngram.store.file import SectionPart, with_directory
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
    pairs: Stored
    """Rows of a place in `uses` and one of the batch's spelling ids."""

    def records(self, numbers: Mapping[str, int], ids: NDArray[np.uint32]) -> Records:
        """Write the pairs with the model's emoji numbers and word ids."""
        return renumbered(self.pairs.load(), self.uses, numbers, ids)


def emoji_block(scan: Scan, scratch: Scratch) -> EmojiBlock | None:
    if scan.emoji is None:
        return None
    sequences, uses, followers, places = scan.emoji
    pairs = np.full((len(places) + len(uses), 2), EOS, np.uint32)
    pairs[:, 0], pairs[: len(places), 1] = np.append(uses[followers], uses), scan.tokens[places]
    counts = np.bincount(uses, minlength=len(sequences)).tolist()
    return EmojiBlock(dict(zip(sequences, counts, strict=True)), scratch.keep(pairs))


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


def renumbered(
    records: Records, own: Iterable[str], numbers: Mapping[str, int], ids: NDArray[np.uint32]
) -> Records:
    """Give records new numbers and ids. Words outside the vocabulary are left out."""
    records = records.copy()
    records[:, 0] = np.array([numbers[bare(each)] for each in own], np.uint32)[records[:, 0]]
    records[:, 1] = ids[records[:, 1]]
    known = records[:, 1] != UNKNOWN
    return records if known.all() else records.compress(known, axis=0)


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

"""Read a trie's tight levels bit by bit, as docs/format.md describes them."""

from collections import Counter

import numpy as np

EMPTY, SPARSE, FLAT, FULL = range(4)


class Bits:
    def __init__(self, data, at=0):
        self.bits, self.at = np.unpackbits(data, bitorder="little").tolist(), at

    def take(self, width):
        self.at += width
        return self.number(self.at - width, width)

    def number(self, at, width):
        return sum(bit << i for i, bit in enumerate(self.bits[at : at + width]))

    def mask(self, kind):
        if kind == FULL:
            return range(64)
        fours = self.take(16) if kind == SPARSE else 0xFFFF * (kind == FLAT)
        return [place for place in range(64) if fours >> place // 4 & 1 and self.take(1)]


def read_block(bits, anchor, values, seen):
    """Return the columns of values and then the ranks' gaps, and where the block starts."""
    bits.at = start = anchor
    rank_kind, rank_shift, shared = bits.take(2), bits.take(4), bits.take(2)
    columns = []  # each is (places, shift, least, common, whether the common value is skipped)
    if shared == 3:
        shapes = [[bits.take(width) for width in (2, 5, 2, 2)] for _ in range(values)]
        for kind, shift, least, common in shapes:
            has_base = kind == FULL and common
            seen["base" if has_base else f"own {kind}"] += 1
            base = bits.take(32) if has_base else least
            columns.append((bits.mask(kind), shift, base, common, kind != FULL))
    else:
        seen[f"shared {shared}"] += 1
        places, usual = bits.mask(shared), [(1, 1), (0, 1), (0, 0)][:values]
        columns += [(places, 0, least, common, values == 1) for least, common in usual]
    seen[f"ranks {rank_kind}"] += 1
    columns.append((bits.mask(rank_kind), rank_shift, 0, 0, rank_kind != FULL))
    found = []
    for places, shift, least, common, skips in columns:
        found.append([common] * 64)
        for each in places:
            class_ = bits.bits.index(1, bits.at) - bits.at
            bits.at, start = bits.at + class_ + 1, start - class_ - shift
            number = least + (2**class_ - 1 << shift) + bits.number(start, class_ + shift)
            found[-1][each] = number + (skips and number >= common)
    return found, start


def read_level(segment, depth, seen=None):
    """Return a level's counts, any numbers of followers and backoffs, and its ranks' gaps."""
    data = np.frombuffer(segment, np.uint8)
    nodes, header, wide, offset, size = data.view(np.uint32)[2 + 5 * depth :][:5].tolist()
    values = {35: 1, 41: 2, 43: 3}[header & 255]
    index, entries = Bits(data[8 * offset :][: nodes // 4 + 16]), []
    for block in range(-(-nodes // 64)):
        if block % 16 == 0:
            start, child = 8 * index.take(32), index.take(32 * (values > 1))
        entries.append((start + index.take(header >> 16 & 255), child + index.take(header >> 24)))
    bits = Bits(data[8 * offset + -(-index.at // 32) * 4 + 8 * wide :][:size])
    columns = [[] for _ in range(values + 1)]
    for anchor, first_child in entries:
        end_of_last = bits.at
        found, start = read_block(bits, anchor, values, Counter() if seen is None else seen)
        assert start == end_of_last
        assert first_child == (sum(columns[1]) if values > 1 else 0)
        for column, numbers in zip(columns, found, strict=True):
            column += numbers
    assert -(-bits.at // 8) == size
    return [column[:nodes] for column in columns]

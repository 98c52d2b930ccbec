"""Check a KenLM binary file, and work out where its tables lie."""

import mmap
import os
import struct
from collections.abc import Iterator
from typing import NoReturn

import numpy as np

from ngram.errors import ModelFileError
from ngram.store._kenlm import KENLM_ORDER_LIMIT, KenlmTables
from ngram.store.atomic import FilePath
from ngram.store.file import KENLM_MARK, opened_model

_VERSION = KENLM_MARK + b" format version 5\n"
# Numbers that show the byte order and alignment of the machine that wrote the file.
_PREAMBLE = struct.pack("<56s3f3IQ", _VERSION, 0, 1, -0.5, 1, 2**32 - 1, 0, 1)
_PROBING, _REST_PROBING, _TRIE = range(3)
_QUANTISED, _COMPRESSED = 1, 2  # added to _TRIE
_MOST_VALUE_BITS = 25
_STRIDE = 1 << 20
_ARPA_LINES = 1 << 13

Level = dict[str, int]
"""Where the n-grams of one length lie. `Level` in _kenlm.pxd describes the fields."""


def is_kenlm_binary(path: FilePath) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # a pipe can be read only once
        return False
    with open(path, "rb") as stream:
        return stream.read(len(KENLM_MARK)) == KENLM_MARK


class KenlmFile:
    """A binary file, whose `tables` score text."""

    def __init__(self, path: FilePath, preload: bool = False, copy: bool = False) -> None:
        """With `preload` every page is read now, and with `copy` into this process's own memory."""
        self.name, self._at = os.fspath(path), 0
        with opened_model(self.name) as (stream, _):
            mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
            self._data = stream.read() if copy else mapped
        self._check_version()
        order, multiplier, kind, self._has_words, version = self._read("<B3xfI?3xI")
        self._is_trie = kind >= _TRIE
        self._require(kind <= _TRIE + _QUANTISED + _COMPRESSED and version == self._is_trie)
        if order > KENLM_ORDER_LIMIT:
            self._refuse(f"has order {order}", f"orders up to {KENLM_ORDER_LIMIT} are supported")
        self._counts: tuple[int, ...] = self._read(f"<{order}Q4x")
        self._require(order >= 2 and 0 < self._counts[0] < 2**31 and max(self._counts) < 2**56)
        size, levels = self._trie(kind - _TRIE) if self._is_trie else self._hashes(kind, multiplier)
        self._require(0 < size <= self._counts[0] + (not self._is_trie))
        if self._has_words:
            self._check_words(size)
        self.tables = KenlmTables(self._data, self._is_trie, size, levels)
        if preload:
            np.frombuffer(self._data, np.uint8)[:: mmap.PAGESIZE].max()

    def _refuse(self, cause: str, remedy: str) -> NoReturn:
        raise ModelFileError(f"{self.name}: the KenLM binary file {cause}; {remedy}")

    def _require(self, condition: bool) -> None:
        if not condition:
            self._refuse("is damaged", "copy it again or rebuild it")

    def _take(self, size: int) -> int:
        """Pass over the next `size` bytes, and return where they start."""
        self._at += size
        if self._at > len(self._data):
            self._refuse(f"is cut short at {len(self._data):,} bytes", "copy it again")
        return self._at - size

    def _read(self, layout: str) -> tuple[int, ...]:
        return struct.unpack_from(layout, self._data, self._take(struct.calcsize(layout)))

    def _check_version(self) -> None:
        found = self._data[: len(_PREAMBLE)]
        if found.startswith(KENLM_MARK + b" incomplete"):
            self._refuse("was never finished", "run build_binary again")
        if not _PREAMBLE.startswith(found):
            self._refuse(
                "is damaged, or is not of format 5 for little-endian machines",
                "give the ARPA file that it was made from",
            )
        self._take(len(_PREAMBLE))

    def _check_words(self, size: int) -> None:
        starts = range(self._at, len(self._data), _STRIDE)
        ends = sum(self._data[start : start + _STRIDE].count(0) for start in starts)
        self._require(b"<unk>\0".startswith(self._data[self._at : self._at + 6]))
        if ends < size:
            self._take(len(self._data))

    def _hashes(self, kind: int, multiplier: float) -> tuple[int, list[Level]]:
        """Return the number of words, and the vocabulary's table followed by each level's."""
        self._require(1 <= multiplier < 2**32)

        def table(count: int, width: int) -> Level:
            buckets = max(count + 1, int(np.float32(multiplier) * np.float32(count)))
            return {"start": self._take(buckets * width), "count": buckets, "width": width}

        version, size = self._read("<II")
        self._require(version == 0)
        words, *middle, longest = self._counts
        values = 12 if kind == _REST_PROBING else 8  # rest costs play no part in these scores
        levels = [table(words, 12), {"start": self._take((words + 1) * values), "width": values}]
        return size, [*levels, *(table(each, 8 + values) for each in middle), table(longest, 12)]

    def _trie(self, features: int) -> tuple[int, list[Level]]:
        """Return the number of words, and the vocabulary's table followed by each level's."""
        words, order = self._counts[0], len(self._counts)
        (hashes,) = self._read("<Q")  # every word but <unk> has one
        levels = [{"start": self._take(8 * words), "width": 64}]
        values = self._value_fields(order, bool(features & _QUANTISED))
        unigrams = {"start": self._take(16 * (words + 2)), "count": hashes + 1, "width": 128}
        levels.append(unigrams | {"probability_bits": 32, "backoff_at": 32, "backoff_bits": 32})
        levels[-1]["pointer_bits"] = 64
        most_high_bits = 0
        if features & _COMPRESSED and order > 2:  # only the first level's copy of this is read
            version, most_high_bits = self._read("BB")
            self._require(version == 0)
            self._at -= 2
        for length, level in enumerate(values, 2):
            count, key_bits = self._counts[length - 1], words.bit_length()
            if length < order:
                following = self._counts[length]
                level["pointer_bits"] = following.bit_length()
                if features & _COMPRESSED:
                    level |= self._high_bits(count + 1, following, most_high_bits)
            width = key_bits + sum(bits for name, bits in level.items() if name.endswith("_bits"))
            start = self._take(((count + 1) * width + 7) // 8 + 8)
            levels.append(level | {"start": start, "count": count, "width": width})
            levels[-1]["key_bits"] = key_bits
        return hashes + 1, levels

    def _value_fields(self, order: int, is_quantised: bool) -> list[Level]:
        """Describe the probability and the backoff of each level from the bigrams on."""
        if not is_quantised:
            middle = {"probability_bits": 31, "backoff_at": 31, "backoff_bits": 32}
            return [*(dict(middle) for _ in range(order - 2)), {"probability_bits": 31}]
        version, bits, backoff_bits = self._read("3B5x")
        self._require(version == 2 and max(bits, backoff_bits) <= _MOST_VALUE_BITS)
        levels = []
        for length in range(2, order + 1):
            levels.append({"probability_bits": bits, "probabilities": self._take(4 << bits)})
            if length < order:
                levels[-1] |= {"backoffs": self._take(4 << backoff_bits)}
                levels[-1] |= {"backoff_bits": backoff_bits, "probability_at": backoff_bits}
        return levels

    def _high_bits(self, pointers: int, largest: int, most: int) -> Level:
        """Find the table that stands for the pointers' high bits, as many as save most space."""
        whole = largest.bit_length()
        choices = range(whole, max(whole - most, 0) - 1, -1)
        low = min(choices, key=lambda bits: 64 * (largest >> bits) + pointers * bits)
        count = (largest >> low) + 1
        start = self._take(8 + 8 * count + 7)
        return {"pointer_bits": low, "steps": -(-start // 8) * 8 + 8, "step_count": count}

    def arpa_text(self) -> Iterator[tuple[bytes, int]]:
        """Yield the model as blocks of ARPA, each with its share of the file's bytes."""
        if not (self._is_trie and self._has_words):
            lack = "its n-grams (the probing structure)" if self._has_words else "its words"
            self._refuse(
                f"holds only hashes of {lack}, so it can only score text",
                "give the ARPA file that it was made from, or a trie that has its words",
            )
        words = self._data[self._at :].split(b"\0", self.tables.size)[:-1]
        self._require(all(self.tables.is_word(word, id_) for id_, word in enumerate(words)))
        counts = [len(words), *self._counts[1:]]
        yield b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % each for each in enumerate(counts, 1)), 0
        done, size, total = 0, len(self._data), sum(counts)
        for length, count in enumerate(counts, 1):
            yield b"\\%d-grams:\n" % length, 0
            parents = np.zeros(length, np.uint64)
            for start in range(0, count, _ARPA_LINES):
                lines = min(count - start, _ARPA_LINES)
                text = self.tables.arpa_lines(words, parents, start, start + lines)
                self._require(bool(text))
                yield text, (done + lines) * size // total - done * size // total
                done += lines
                if hasattr(self._data, "madvise"):  # so that the pages do not count as ours
                    self._data.madvise(mmap.MADV_DONTNEED)
        yield b"\\end\\\n", 0

"""Store the id of each of the vocabulary's keys in a few bits, by what their orders share.

Keys follow the alphabet within each depth of the marisa-trie, and ids within each count. So each
order is a few *runs* of the alphabet, and each word's run in the other order pairs the two off.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ngram.store import strings
from ngram.store._packing import unpack
from ngram.store.metadata import require

if TYPE_CHECKING:
    from ngram.store.file import ModelFile

IDS, RUNS = "words.ids", "words.runs"


def ids_by_key(file: "ModelFile") -> NDArray[np.uint64]:
    if RUNS not in file:
        return unpack(file.section(IDS))
    # numpy sorts narrow numbers several times as fast.
    id_runs, key_runs = (
        half.astype(np.min_scalar_type(half.max()))
        for half in np.split(unpack(file.section(RUNS)), 2)
    )
    keys = np.argsort(id_runs, kind="stable")
    ids = np.empty(len(keys), np.uint64)
    ids[keys] = np.lexsort((key_runs, id_runs[keys][::-1]))
    return ids


def _runs(places: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Number the stretches in which `places` ascend."""
    falls = np.concatenate([[False], places[1:] < places[:-1]])
    return np.cumsum(falls, dtype=np.uint32)


def as_runs(file: "ModelFile") -> NDArray[np.uint32]:
    """Give the run of each key's id, counted from the last, and then the run of each id's key."""
    words, ids = strings.mapped(file.section("words")), ids_by_key(file)
    require(np.array_equal(np.sort(ids), np.arange(len(words))), f"a number in {IDS}")
    keys = np.fromiter((key for _, key in words.iteritems()), np.uint32, len(ids))
    place_of_key, place_of_id, key_runs = np.zeros((3, len(ids)), np.uint32)
    place_of_key[keys] = place_of_id[ids[keys]] = np.arange(len(ids), dtype=np.uint32)
    id_runs, key_runs[ids] = _runs(place_of_id), _runs(place_of_key)
    return np.concatenate([id_runs[-1] - id_runs[ids], key_runs])

"""Tight blocks hold what plain ones do, in the documented bits, and damaged ones are refused."""

import random
from collections import Counter
from contextlib import suppress
from itertools import product

import numpy as np
import pytest
from forging import STORED, Forgery
from hypothesis import given, settings
from hypothesis import strategies as st
from tight_twin import read_level

import ngram
from ngram.scoring.tries import open_trie
from ngram.store._trie import Trie
from ngram.store._walk import Walk
from ngram.store.file import ModelFile
from ngram.store.word_ids import ids_by_key

NODES, HEADER, WIDE, OFFSET, BLOCK_BYTES = range(5)
TIGHT = (STORED / "tight-3.ngram").read_bytes()


def both_codings(folder, seed, words, bits, kind):
    """Make a model from a random table whose counts have up to `bits` bits."""
    rng = random.Random(seed)
    repeated = rng.choice([0, 0.03, 0.3, 1])

    def row():
        tokens = [f"w{int(words ** rng.random())}" for _ in range(rng.randint(3, 4))]
        return f"{' '.join(tokens)}\t{1 + rng.getrandbits(bits) * (rng.random() < repeated)}\n"

    (folder / "table.tsv").write_text("".join(row() for _ in range(rng.choice([1, 60, 1500]))))
    options = {"counts": folder / "table.tsv", "order": 4, "tokenized": True, "threads": 1}
    if kind != "stupid-backoff":
        options |= {"smoothing": "kneser-ney", "prune": [0, 0, int(kind == "pruned")]}
    if kind != "imported":
        return [ngram.build(compact=on, **options).file for on in (False, True)]
    ngram.build(**options).export_arpa(folder / "model.arpa")
    return [ngram.import_arpa(folder / "model.arpa", compact=on).file for on in (False, True)]


def check_same(plain_file, tight_file, seen=None):
    assert (ids_by_key(tight_file) == ids_by_key(plain_file)).all()
    plain, tight = open_trie(plain_file), open_trie(tight_file)
    assert tight.is_tight
    for segment, length in product(range(len(plain.segments)), (3, 4)):
        counts, *_ = read_level(tight.segments[segment], length - 1, seen)
        batches = [list(Walk(trie, segment, length, 10**6)) for trie in (plain, tight)]
        for expected, found in zip(*batches, strict=True):
            assert all(map(np.array_equal, found, expected))
            assert counts == expected[1].tolist()
            asked = np.concatenate([expected[0], expected[0][:, ::-1]])
            for followers in (False, True):
                assert (tight.counts(asked, followers) == plain.counts(asked, followers)).all()


KINDS = ["stupid-backoff", "kneser-ney", "pruned", "imported"]


@settings(max_examples=25)
@given(st.integers(0), st.sampled_from([3, 30, 3000]), st.integers(0, 40), st.sampled_from(KINDS))
def test_a_tight_trie_has_the_plain_ones_numbers(tmp_path_factory, seed, words, bits, kind):
    check_same(*both_codings(tmp_path_factory.mktemp("tight"), seed, words, bits, kind))


def test_every_shape_of_block_is_written_as_documented(tmp_path):
    seen = Counter()
    for seed in range(24):
        check_same(*both_codings(tmp_path, seed, 3000, 1 + seed % 5, KINDS[seed % 4]), seen)
    text = {"paths": STORED.parents[1] / "data", "include": "*.txt", "order": 4, "vocab_size": 300}
    check_same(*(ngram.build(compact=on, **text).file for on in (False, True)), seen)
    kinds = {"ranks": 4, "own": 4, "shared": 3}
    assert set(seen) == {"base", *(f"{name} {i}" for name in kinds for i in range(kinds[name]))}


def refusal(forgery):
    with pytest.raises(ngram.ModelFileError, match="malformed") as caught:
        ModelFile(forgery.content(), "forged")
    return str(caught.value)


@pytest.mark.parametrize("depth", [2, 3])
@pytest.mark.parametrize(
    ("field", "change"),
    [
        *((field, change) for field in range(5) for change in (-1, 1, 2**31)),
        *((HEADER, sign << bit) for bit in (8, 16, 21, 24, 30) for sign in (-1, 1)),
    ],
)
def test_any_change_to_a_levels_fields_is_refused(depth, field, change):
    forgery = Forgery(TIGHT)
    fields = forgery.level("main", depth)[0]
    fields[field] = (int(fields[field]) + change) % 2**32
    assert "tries.main" in refusal(forgery)


@pytest.mark.parametrize("group", [1, -1])
@pytest.mark.parametrize("part", [0, 1])
@pytest.mark.parametrize("value", [0, 2**20, 2**32 - 1])
def test_an_index_that_leads_astray_is_refused(group, part, value):
    forgery = Forgery(TIGHT)
    forgery.level("main", 2)[1][group, part] = value
    assert "do not fit their index" in refusal(forgery)


@given(st.sampled_from([2, 3]), st.binary(min_size=1, max_size=60))
def test_checking_reads_any_last_block_safely(depth, ending):
    forgery = Forgery(TIGHT)
    fields, _, wide = forgery.level("main", depth)
    segment = forgery.sections["tries.main"]
    blocks = wide.ctypes.data - forgery.fields("tries.main").ctypes.data + wide.nbytes
    stop = blocks + int(fields[BLOCK_BYTES])
    segment[stop - len(ending) : stop] = ending
    with suppress(ValueError):
        Trie([bytes(segment)]).check_directories(0, 2**32 - 1)
    segment[stop - 2 : stop] = bytes(2)  # a block's last byte has the one of its last class
    assert "do not fit their index" in refusal(forgery)


def test_impossible_runs_of_words_are_refused():
    runs = Forgery(TIGHT).numbers("words.runs")
    for numbers, cause in ((runs[:-2], "the length of"), ([*runs[:-1], len(runs)], "a number in")):
        forgery = Forgery(TIGHT)
        forgery.store("words.runs", numbers)
        assert f"{cause} words.runs" in refusal(forgery)

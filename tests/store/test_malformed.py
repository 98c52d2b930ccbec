"""A file with a right checksum but impossible sizes, orders or offsets is refused."""

import pickle
import subprocess
import sys

import forging
import numpy as np
import pytest
from forging import STORED, Forgery, sealed

import ngram

NODES, HEADER, WIDE, OFFSET, BLOCK_BYTES = range(5)
FIELDS, INDEX, WIDE_CONTEXTS = range(3)


def stored(name):
    return Forgery((STORED / f"{name}-1.ngram").read_bytes())


def refusal(content, folder, open_=ngram.load):
    path = folder / "bad.ngram"
    path.write_bytes(content)
    with pytest.raises(ngram.ModelFileError) as caught:
        open_(path)
    message = str(caught.value)
    assert message.startswith(f"{path}: the model is malformed")
    assert message.isprintable()
    return message.removeprefix(str(path))


@pytest.mark.parametrize("name", ["plain", "pruned", "imported", "sources", "accurate"])
def test_an_unchanged_forgery_loads(name, tmp_path):
    (tmp_path / "same.ngram").write_bytes(stored(name).content())
    original = ngram.load(STORED / f"{name}-1.ngram")
    assert ngram.load(tmp_path / "same.ngram").complete("of ") == original.complete("of ")


@pytest.mark.parametrize(
    ("length", "cause"), [(0, "JSON"), (64, "JSON"), (65, "length"), (2**63, "length")]
)
def test_the_headers_length(length, cause, tmp_path):
    content = length.to_bytes(8, "little") + stored("plain").content()[8:]
    assert cause in refusal(sealed(content), tmp_path)


@pytest.mark.parametrize(
    "tensor",
    [
        {"data_offsets": [0, 1480]},
        {"data_offsets": [7004, 8484]},
        {"data_offsets": [7000, 2**40], "shape": [2**40 - 7000]},
        {"data_offsets": [7000, 6992], "shape": [-8]},
        {"data_offsets": None},
        {"shape": []},
        {"dtype": "F32"},
    ],
)
def test_a_sections_place(tensor, tmp_path):
    forgery = stored("plain")
    forgery.tensors["words.ids"] = tensor
    assert "impossible size or offset" in refusal(forgery.content(), tmp_path)


@pytest.mark.parametrize("name", ["plain", "accurate"])
def test_a_missing_or_emptied_section(name, tmp_path):
    for section in list(stored(name).sections)[:-1]:
        forgery = stored(name)
        forgery.sections[section] = b""
        refusal(forgery.content(), tmp_path)
        del forgery.sections[section]
        assert f"{section} is missing" in refusal(forgery.content(), tmp_path)


@pytest.mark.parametrize(
    ("name", "field", "value", "cause"),
    [
        ("plain", "format", 0, "format"),
        ("plain", "tries", {}, "set of tries"),
        ("plain", "tries.main.ngrams", [], "order"),
        ("plain", "tries.main.ngrams", [893] * 21, "order"),
        ("sources", "tries.main.ngrams", [893] * 7, "order of tries.main"),
        ("accurate", "tries.classes0.ngrams", [84] * 7, "order of tries.classes0"),
        ("plain", "tries.main.ngrams", [893, 2433], "ngrams"),
        ("plain", "tries.main.ngrams", [893, 2433, 2840], "ngrams"),
        ("plain", "tries.main.smoothing", "good-turing", "smoothing"),
        ("plain", "tries.main.smoothing", "kneser-ney", "spectra"),
        ("plain", "tries.main.lost", 2**64 - 1, "lost"),
        ("plain", "vocabulary", 2**40, "vocabulary"),
        ("plain", "vocabulary", "many", "vocabulary"),
        ("plain", "unseen_markers", 5, "unseen_markers"),
        ("plain", "options", {}, "options"),
        ("plain", "two\nlines", 1, "unknown"),
        ("plain", "text.rules", ["emoji"], "no rule emoji"),
        ("plain", "text.abbreviations", ["\ud800."], "word list"),
        ("pruned", "tries.main.spectra", [[1, 1, 1]] * 4, "spectra"),
        ("sources", "sources", ["blogs", "news"], "set of tries"),
        ("sources", "sources", ["news"] * 3, "sources"),
        ("sources", "tries.main.smoothing", "arpa", "smoothing"),
        ("accurate", "mixture.classes", 2**60, "set of tries"),
        ("accurate", "mixture.gate.hidden", 0, "shape"),
        ("accurate", "mixture.gate.hidden", 16, "shape"),
        ("accurate", "mixture.network.own_rows", 2**32, "shape"),
        ("accurate", "mixture.network.own_rows", 1, "network"),
        ("accurate", "mixture.network.singled_out", 404, "network"),
    ],
)
def test_the_metadata(name, field, value, cause, tmp_path):
    forgery = stored(name)
    *parents, key = field.split(".")
    holder = forgery.metadata
    for parent in parents:
        holder = holder[parent]
    holder[key] = value
    assert cause in refusal(forgery.content(), tmp_path)


@pytest.mark.parametrize("trie", ["main", "variants"])
@pytest.mark.parametrize(("field", "value"), [(0, 1), (0, 2**32 - 1), (1, 0), (1, 1), (1, 7)])
def test_a_segments_first_word_and_order(trie, field, value, tmp_path):
    forgery = stored("plain")
    forgery.fields(f"tries.{trie}")[field] = value
    assert f"tries.{trie}" in refusal(forgery.content(), tmp_path)


@pytest.mark.parametrize("stops", [[0], [9832], [9824, 8, 9824], [4, 9824], [9824, 9824]])
def test_a_segment_directory(stops, tmp_path):
    forgery = stored("plain")
    forgery.sections["tries.main.directory"] = np.array(stops, np.uint64).tobytes()
    assert "tries.main" in refusal(forgery.content(), tmp_path)


@pytest.mark.parametrize("field", [NODES, HEADER, WIDE, OFFSET, BLOCK_BYTES])
@pytest.mark.parametrize("change", [-1, 1, 2, 2**31])
def test_any_change_to_a_levels_fields(field, change, tmp_path):
    for depth in range(3):
        forgery = stored("plain")
        fields = forgery.level("main", depth)[FIELDS]
        fields[field] = (int(fields[field]) + change) % 2**32
        assert "tries.main" in refusal(forgery.content(), tmp_path)


@pytest.mark.parametrize(
    ("depth", "part", "place", "value"),
    [
        (0, INDEX, (1, 0), 65),
        (1, INDEX, (1, 0), 893),
        (1, INDEX, (0, 1), 1),
        (1, INDEX, (2, 1), 0),
        (2, INDEX, (-1, 1), 2**32 - 1),
        (1, WIDE_CONTEXTS, (-1, 0), 2400),
        (1, WIDE_CONTEXTS, (-1, 1), 2**20),
    ],
)
def test_a_levels_directories(depth, part, place, value, tmp_path):
    forgery = stored("plain")
    forgery.level("main", depth)[part][place] = value
    assert "tries.main" in refusal(forgery.content(), tmp_path)


@pytest.mark.parametrize(
    ("name", "section", "value"),
    [
        ("plain", "words.ids", 893),
        ("plain", "words.ids", 0),
        ("plain", "words.hidden", 256),
        ("plain", "styles", 1000),
        ("plain", "spellings.words", 893),
        ("plain", "spellings.styles", 2**32),
        ("accurate", "exceptions.words", 403),
        ("accurate", "exceptions.previous", 404),
        ("accurate", "exceptions.styles", 1000),
        ("accurate", "mixture.classes0", 80),
    ],
)
def test_an_arrays_numbers(name, section, value, tmp_path):
    forgery = stored(name)
    forgery.store(section, [*forgery.numbers(section)[:-1], value])
    assert f"a number in {section}" in refusal(forgery.content(), tmp_path)


@pytest.mark.parametrize(
    "section", ["words.ids", "words.hidden", "styles", "spellings.counts", "mixture.counts"]
)
def test_an_arrays_length(section, tmp_path):
    forgery = stored("sources")
    forgery.store(section, forgery.numbers(section)[:-1])
    assert section in refusal(forgery.content(), tmp_path)
    forgery.fields(section)[1] = 2**31
    assert "stated length" in refusal(forgery.content(), tmp_path)


def test_other_words(tmp_path):
    forgery = stored("plain")
    forgery.sections["words"] = stored("accurate").sections["words"]
    assert "number of words" in refusal(forgery.content(), tmp_path)


def test_a_weight_that_is_no_number(tmp_path):
    forgery = stored("accurate")
    np.frombuffer(forgery.sections["mixture.gate.second"], np.float16)[5] = np.nan
    assert "weight" in refusal(forgery.content(), tmp_path)


def test_every_way_to_open_a_file_checks_it(tmp_path):
    whole, forgery = stored("sources").content(), stored("sources")
    forgery.fields("tries.source1")[1] = 21
    path = tmp_path / "bad.ngram"
    path.write_bytes(whole)
    pickled = pickle.dumps(ngram.load(path)).replace(whole, forgery.content())
    for open_ in (
        lambda path: ngram.load(path, mmap=True),
        lambda path: ngram.merge([path, path]),
        lambda _: pickle.loads(pickled),
    ):
        assert "impossible order" in refusal(forgery.content(), tmp_path, open_)


def test_any_forgery_is_refused_or_answers(tmp_path):
    command = [sys.executable, forging.__file__, tmp_path, "300"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-40:] + result.stderr
    assert result.stdout.count("refused") > result.stdout.count("answered") > 0

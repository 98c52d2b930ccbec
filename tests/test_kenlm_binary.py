"""KenLM's binary files: scored in place, imported, and refused when they are cut or damaged."""

import copy
import gzip
import itertools
import json
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngram
import ngram.kenlm as ours
from ngram.public.language_model import LanguageModel
from ngram.scoring.kenlm_binary import BinaryScorer
from ngram.store.kenlm_file import KenlmFile

TRIES = ["words.trie", "words.quantised", "words.compressed", "words.both"]
TRIES += ["gaps.trie", "pairs.both"]
HASHED = ["words.probing", "words.rest", "words.probing-bare", "words.trie-bare"]
HASHED += ["gaps.probing", "pairs.probing"]
LETTERS = ["letters.probing", "letters.both"]  # of order 12, which KenLM's module cannot open

TWEETS = (Path(__file__).parents[1] / "data/twitter.txt").read_text("utf-8").lower().splitlines()
LINES = [*TWEETS[:60], "a café 😀 internationalisation", "zebra", " ".join(TWEETS[:90])]
ODD = ["", " \t", "i\x0bam\x0cso\r\nhappy", "<s> i am </s> <s> so", "<unk> <UNK> _UNK_", b"i \xff"]


def command(*arguments):
    line = [sys.executable, "-m", "ngram", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def real():
    return pytest.importorskip("kenlm")


def steps(module, model, line, start="BeginSentenceWrite"):
    state = module.State()
    getattr(model, start)(state)
    for word in [*line.split(), "</s>"]:
        full = model.BaseFullScore(state, word, module.State())
        earlier, state = state, module.State()
        assert model.BaseScore(earlier, word, state) == full.log_prob
        yield (full.log_prob, full.ngram_length, full.oov), state


@pytest.mark.parametrize("name", TRIES + HASHED)
def test_every_call_gives_kenlms_very_numbers(real, kenlm_files, name):
    found, wanted = (each.Model(str(kenlm_files / name)) for each in (ours, real))
    assert found.order == wanted.order
    for line, bos, eos in itertools.product(LINES + ODD, [True, False], [True, False]):
        assert found.score(line, bos, eos) == wanted.score(line, bos, eos), line
        assert list(found.full_scores(line, bos, eos)) == list(wanted.full_scores(line, bos, eos))
        assert found.perplexity(line) == wanted.perplexity(line)
    words = [*LINES[-1].split(), "<s>", "</s>", "<unk>", "", "café", "café".encode(), b"\xff"]
    assert [each in found for each in words] == [each in wanted for each in words]
    for start in ("BeginSentenceWrite", "NullContextWrite"):
        (scores, states), (their_scores, their_states) = (
            zip(*(step for line in LINES[30:50] for step in steps(*pair, line, start)), strict=True)
            for pair in ((ours, found), (real, wanted))
        )
        assert scores == their_scores
        assert list(map(states.index, states)) == list(map(their_states.index, their_states))


@pytest.mark.parametrize("name", TRIES)
def test_a_trie_imports_as_a_full_model_with_the_same_scores(kenlm_files, name):
    model, binary = ngram.import_arpa(kenlm_files / name), ours.Model(kenlm_files / name)
    for line in LINES:
        wanted = np.array(list(binary.full_scores(line)))
        assert np.array(model.full_scores(line)) == pytest.approx(wanted, abs=1e-4)
    assert "internationalisation" in model.vocabulary
    assert model.predict("a", 500) == binary.model.predict("a", 500) != []


def test_a_trie_imports_with_the_options_of_arpa(kenlm_files):
    found, wanted = (
        ngram.import_arpa(kenlm_files / name, raw_text=True, block=["café"], compact=True)
        for name in ("words.compressed", "words.arpa")
    )
    assert set(found.vocabulary) == set(wanted.vocabulary)
    assert found.score("A Café, I think.") == pytest.approx(wanted.score("A Café, I think."))


def test_order_twelve_scores_as_its_arpa_file(kenlm_files):
    line = " ".join(" ".join(TWEETS[:6]).replace(" ", "_"))
    wanted = np.array(ngram.import_arpa(kenlm_files / "letters.arpa").full_scores(line))
    probing, trie = (ours.Model(kenlm_files / name) for name in LETTERS)
    assert wanted[:, 1].max() == probing.order == 12
    assert np.array(list(probing.full_scores(line))) == pytest.approx(wanted, abs=1e-4)
    assert probing.score(line) == pytest.approx(wanted[:, 0].sum(), rel=1e-5)
    rounded = np.array(list(trie.full_scores(line)))
    assert rounded == pytest.approx(wanted, abs=0.1)
    assert np.array(trie.model.full_scores(line)) == pytest.approx(rounded, abs=1e-4)


@pytest.mark.parametrize("name", ["words.probing", "words.both"])
def test_states_and_models_are_copied(kenlm_files, name):
    model = ours.Model(kenlm_files / name, ours.Config(ours.LoadMethod.LAZY))
    other = pickle.loads(pickle.dumps(model))
    walked = list(steps(ours, model, LINES[0]))
    for (_, state), word, (wanted, after) in zip(
        walked, LINES[0].split()[1:], walked[1:], strict=False
    ):
        for each, copied in itertools.product((model, other), (copy.copy(state), state)):
            assert each.BaseScore(copied, word, out := ours.State()) == wanted[0] and out == after
        assert model.BaseScore(state, word, state) == wanted[0] and state == after
    with pytest.raises(ngram.OptionError, match="another model"):
        ours.Model(kenlm_files / "letters.probing").BaseScore(state, "a", ours.State())


@pytest.mark.parametrize("name", ["words.probing", "words.trie-bare"])
def test_the_scoring_commands_take_a_binary(kenlm_files, name, tmp_path, monkeypatch):
    path, text = kenlm_files / name, tmp_path / "text.txt"
    text.write_text("\n".join(LINES), "utf-8")
    binary, arpa = ours.Model(path), ngram.import_arpa(kenlm_files / "words.arpa")
    scores = list(map(float, command("score", "-m", path, text).stdout.split()))
    assert scores == pytest.approx(list(map(binary.score, LINES)), rel=1e-5)
    result = json.loads(command("perplexity", "-m", path, text, "--json", "--index").stdout)
    assert result == pytest.approx(vars(arpa.perplexity(text)), rel=1e-5)
    monkeypatch.setenv("NGRAM_MODEL", str(path))
    kept = command("filter", text, "--max-perplexity", 100).stdout.splitlines()
    assert kept == [line for line in LINES if binary.perplexity(line) <= 100]
    assert 0 < len(kept) < len(LINES)


def test_the_import_command_takes_a_trie(kenlm_files, tmp_path):
    assert command("import", kenlm_files / "words.both", "-o", tmp_path / "m").returncode == 0
    wanted = ours.Model(kenlm_files / "words.both").score(LINES[0])
    assert ngram.load(tmp_path / "m").score(LINES[0]) == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("name", HASHED)
def test_anything_else_asked_of_hashes_says_why(kenlm_files, name):
    for ask in (ngram.import_arpa, ngram.load, lambda path: ours.Model(path).model):
        with pytest.raises(ngram.ModelFileError, match="holds only hashes"):
            ask(kenlm_files / name)


def test_a_compressed_binary_is_named(kenlm_files, tmp_path):
    (tmp_path / "lm.gz").write_bytes(gzip.compress((kenlm_files / "words.trie").read_bytes()))
    with pytest.raises(ngram.InputError, match=r"KenLM binary.*plain file"):
        ngram.import_arpa(tmp_path / "lm.gz")


@pytest.mark.parametrize(
    ("at", "written", "cause"),
    [
        (34, b"incomplete\n", "never finished"),
        (49, b"4", "not of format 5"),
        (60, b"\x3f\x80\0\0", "little-endian"),
        (88, b"\x21", "has order 33"),
        (88, b"\x01", "damaged"),
        (96, b"\x06", "damaged"),
        (116, b"\0", "damaged"),
        (120, b"\x01", "cut short"),
    ],
)
def test_a_wrong_header_is_named(kenlm_files, tmp_path, at, written, cause):
    data = bytearray((kenlm_files / "words.probing").read_bytes())
    data[at : at + len(written)] = written
    (tmp_path / "lm.bin").write_bytes(data)
    with pytest.raises(OSError, match=cause):
        ours.Model(tmp_path / "lm.bin")


def test_a_trie_with_a_misspelt_word_is_not_imported(kenlm_files, tmp_path):
    data = (kenlm_files / "words.trie").read_bytes()
    (tmp_path / "lm.bin").write_bytes(data.replace(b"internationalis", b"internationaliz"))
    with pytest.raises(ngram.ModelFileError, match="damaged"):
        ngram.import_arpa(tmp_path / "lm.bin")


NAMES = st.sampled_from(TRIES + HASHED + LETTERS)
# Half of the places lie in the header, and the others anywhere.
PLACES = st.integers(88, 220) | st.integers(0, 2**16).map(lambda seed: seed * 40_503)


@settings(max_examples=200)
@given(name=NAMES, place=PLACES | st.integers(-20, 88))
def test_property_a_cut_file_is_refused(kenlm_files, tmp_path_factory, name, place):
    data, path = (kenlm_files / name).read_bytes(), tmp_path_factory.mktemp("cut") / "lm.bin"
    path.write_bytes(data[: 33 + place % (len(data) - 33)])
    for open_ in (ours.Model, ngram.import_arpa):
        with pytest.raises(ngram.ModelFileError, match="cut short"):
            open_(path)


@settings(max_examples=300)
@given(
    name=NAMES,
    damage=st.lists(
        st.tuples(PLACES, st.binary(min_size=1, max_size=4), st.sampled_from([1, 1, 1, 50, 5000])),
        min_size=1,
        max_size=3,
    ),
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_property_a_damaged_file_is_refused_or_read_within_bounds(
    kenlm_files, tmp_path_factory, name, damage
):
    data = bytearray((kenlm_files / name).read_bytes())
    for place, pattern, repeats in damage:
        at = place % len(data)
        written = (pattern * repeats)[: len(data) - at]
        data[at : at + len(written)] = written
    path = tmp_path_factory.mktemp("damaged") / "lm.bin"
    path.write_bytes(data)
    line = " ".join(TWEETS[0].replace(" ", "_")) if name in LETTERS else LINES[-1]
    with suppress(ngram.ModelFileError):
        # Copies lie on the heap, where the sanitizers see a read beyond their ends.
        model = ours.Model(path, ours.Config(ours.LoadMethod.READ))
        assert isinstance(model.score(line), float)
        assert all(1 <= each[1] <= model.order for each in model.full_scores(line))
        file = KenlmFile(path, copy=True)
        scores = LanguageModel(BinaryScorer(file)).score_lines([line])
        assert scores.tokens[0] == len(line.split()) + 1
        assert sum(size for _, size in file.arpa_text()) == len(data)
    with suppress(ngram.ModelFileError, ngram.InputError):
        assert len(ngram.import_arpa(path, threads=1).full_scores(line)) == len(line.split()) + 1

"""The recurrent network of `--preset best`, against PyTorch and as a part of a blend."""

import os
import random
import signal
import subprocess
import sys
from collections import Counter
from functools import partial
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngram
from ngram.markers import BOS, EOS, MARKERS, UNKNOWN
from ngram.mixing._recurrent import Layer, Recall, Recurrent
from ngram.store._packing import unpack
from ngram.training.preset import recurrent
from ngram.training.runtime.scratch import Stored
from ngram.training.stages.shuffle import TokenBlock

STORED = Path(__file__).parents[1] / "stored" / "best-3.ngram"
SHAPE = {"shortlist": 96, "width": 64, "hidden": 64}
TEXT = (Path(__file__).parents[2] / "data" / "blogs.txt").read_text(encoding="utf-8").split()


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def stored():
    return ngram.load(STORED)


def native(layers, words=200):
    """Load a trained network's layers as a model file would."""
    found = []
    for (weights, _), parts in zip(
        layers.values(), recurrent._sections(layers).values(), strict=True
    ):
        whole, *numbers = map(np.frombuffer, parts, (np.int8, np.float16, np.float16))
        found.append(Layer(whole.reshape(weights.shape), *(x.astype(np.float32) for x in numbers)))
    return Recurrent(*found, np.ones(words), True, found[0].outputs)


def test_native_code_gives_pytorchs_probabilities(torch):
    from ngram.training.preset.lstm import Lstm

    torch.manual_seed(1)
    network = Lstm(SHAPE, np.random.default_rng(0).dirichlet(np.ones(96)))
    with torch.no_grad():
        for each in network.parameters():
            each *= 3  # far from uniform, so that a wrong gate shows
        line = [BOS, 7, 150, 9, EOS, BOS, *np.random.default_rng(0).integers(4, 96, 60)]
        read = [BOS, 7, UNKNOWN, 9, EOS, *line[6:]]
        vectors, _ = network(network.embeddings[torch.tensor(read)][:, None])
        logits = vectors[:, 0] @ network.embeddings.T + network.biases
        logits[:, BOS] = -100
        expected = logits.softmax(1).numpy()
    expected[:, UNKNOWN] /= 1 + 200 - 96  # it is shared with the words beyond the shortlist
    recall = Recall(native(network.layers()))
    ends = [1, 2, 3, 4, *range(6, len(line) + 1)]
    found = np.array([recall.probabilities(np.array(line[:end], np.uint32)) for end in ends])
    assert np.abs(np.log(expected[1:, 1:] / expected[:-1, 1:])).mean() > 0.5
    np.testing.assert_allclose(found[:, 1:], expected[:, 1:], rtol=0.1, atol=1e-11)
    assert np.abs(np.log(found[:, 1:] / expected[:, 1:])).mean() < 0.015


@settings(max_examples=15)
@given(st.integers(0, len(TEXT) - 700), st.sampled_from([0, 1, 5, 40, 230, 600]))
def test_a_forecast_sums_to_one_and_its_top_words_are_exact(stored, start, length):
    forecast = stored.predictor.forecast(" ".join(TEXT[start : start + length]))
    vocabulary = forecast.vocabulary
    whole = forecast.distribution()
    assert whole.sum() == pytest.approx(1, abs=1e-4)
    each = forecast.probabilities(np.arange(vocabulary.size, dtype=np.uint32))
    np.testing.assert_allclose(whole, each, rtol=1e-5, atol=1e-12)
    visible = np.where(vocabulary.hidden, 0, each)
    for k, among in [(3, None), (200, None), (3, range(5, len(each), 3)), (5, range(300, 340))]:
        expected = np.sort(visible[slice(None) if among is None else list(among)])[::-1][:k]
        assert [score for _, score, _ in forecast.top(k, among)] == pytest.approx(expected.tolist())


def test_what_is_remembered_never_changes_an_answer(stored):
    texts = [" ".join(TEXT[:end]) for end in (*range(20), *range(240, 420, 3))]
    in_order = [stored.probability("the", text) for text in texts]
    other = ngram.load(STORED)
    assert [other.probability("the", text) for text in reversed(texts)] == in_order[::-1]


def test_scoring_a_long_line_agrees_with_predicting_each_word(stored):
    words = [word for word in map(str.lower, TEXT[:900]) if word in stored.vocabulary][:400]
    assert len(words) == 400
    expected = [stored.probability(word, " ".join(words[:at])) for at, word in enumerate(words)]
    found = [10**log10 for log10, _, _ in stored.full_scores(" ".join(words))]
    assert found[:-1] == pytest.approx(expected, rel=1e-4)
    total = stored.score_lines([" ".join(words)]).log10[0]
    assert total == pytest.approx(np.log10(found).sum(), rel=1e-5)


def test_drawn_words_follow_the_forecast(stored):
    forecast, draws = stored.predictor.forecast("I want to"), 20_000
    uniform = random.Random(0).random
    drawn = Counter(forecast.draw(uniform) for _ in range(draws))
    found = np.cumsum([drawn[word] / draws for word in range(forecast.vocabulary.size)])
    assert np.abs(found - np.cumsum(forecast.distribution())).max() < 0.015


def test_the_file_works_without_pytorch_and_with_other_features(stored, sample_model, tmp_path):
    script = "import sys, ngram; ngram.load(sys.argv[1]).complete('i w'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script, STORED], capture_output=True, text=True)
    assert "ngram.mixing._recurrent" in loaded.stdout.split()
    assert "torch" not in loaded.stdout.split()
    mixed = ngram.mix([stored, sample_model])
    assert mixed.predictor.forecast("I want").distribution().sum() == pytest.approx(1, abs=1e-3)
    assert stored.correct("I want to go to teh city.") == "I want to go to the city."
    with ngram.Personal(stored, tmp_path / "me.db") as personal:
        for _ in range(5):
            personal.learn("I want to juggle")
        assert "juggle" in personal.predict("I want to")


def test_each_line_is_read_whole_with_one_start():
    lines = [[BOS, 10 + n % 80, 99, EOS, BOS, 5, EOS] for n in range(400)]
    tokens = np.array(lines, np.uint32).ravel()
    bounds = np.column_stack([np.arange(400) * 7, np.arange(1, 401) * 7])
    kept = [Stored(each.shape, each.dtype, each) for each in (tokens, bounds)]
    block = TokenBlock(kept[0], np.array([[0, len(tokens)]]), lines=kept[1])
    batches = recurrent._batches([block], 96, streams=2)
    read, following = map(np.concatenate, zip(next(batches), next(batches), strict=True))
    firsts = following[:60:5, 0].tolist()
    assert firsts != sorted(firsts)
    assert read[:60, 0].reshape(-1, 5).tolist() == [[BOS, w, UNKNOWN, EOS, 5] for w in firsts]
    assert following[:60, 0].reshape(-1, 5).tolist() == [[w, UNKNOWN, EOS, 5, EOS] for w in firsts]


def distant_lines(count, seed):
    """The last word depends on the first, which is beyond the reach of the n-grams."""
    rng, filler = random.Random(seed), [a + b for a in "bdfgklmnprst" for b in ("ab", "eb", "ob")]
    for _ in range(count):
        first, last = rng.choice([("sun", "warm"), ("snow", "cold"), ("rain", "wet")])
        yield " ".join([first, *rng.choices(filler, k=3), "so", last])


def test_the_network_learns_what_ngrams_cannot(torch):
    before = torch.get_num_threads(), torch.get_rng_state()
    lines = list(distant_lines(3000, 0))
    best = ngram.build_from_lines(lines, preset="best", epochs=5, threads=1, max_size="400KB")
    assert torch.get_num_threads() == before[0]
    assert torch.equal(torch.get_rng_state(), before[1])
    assert best.file.size <= 400_000
    assert best.info()["format"] == 3

    def right(model):
        cases = [line.rsplit(" ", 1) for line in distant_lines(100, 1)]
        return sum(model.predict(start, k=1) == [last] for start, last in cases)

    assert right(best) > 90
    assert right(ngram.build_from_lines(lines, preset="accurate")) < 60


@pytest.mark.usefixtures("torch")
def test_the_network_knows_every_word_of_a_tiny_vocabulary():
    rng = random.Random(0)
    pairs = rng.choices(["sun warm", "snow cold"], k=3000)
    lines = [pair.replace(" ", f" {' '.join(rng.choices('bcd', k=4))} so ") for pair in pairs]
    best = ngram.build_from_lines([*lines, "so odd"] * 3, preset="best", epochs=2, threads=1)
    assert best.file.metadata.mixture.recurrent["shortlist"] == len(MARKERS) + 9
    assert best.predict("snow b c d b so", k=1) == ["cold"]
    assert best.probability("warm", "sun d d c b so") > 0.9
    assert best.distribution("sun b").sum() == pytest.approx(1, abs=1e-4)


def saved(model, folder):
    model.save(folder / "model.ngram")
    return (folder / "model.ngram").read_bytes()


@pytest.mark.usefixtures("torch")
def test_a_tiny_text_gets_the_accurate_preset(want_lines, tmp_path):
    with pytest.warns(ngram.InputWarning, match="needs more sentences"):
        best = ngram.build_from_lines(want_lines, preset="best")
    assert saved(best, tmp_path) == saved(
        ngram.build_from_lines(want_lines, preset="accurate"), tmp_path
    )


@pytest.mark.usefixtures("torch")
@pytest.mark.parametrize("options", [{}, {"max_size": "400KB"}])
def test_a_network_that_has_learned_too_little_gives_way(options, tmp_path):
    lines = [" ".join(TEXT[at : at + 40]) for at in range(0, min(len(TEXT), 30_000), 40)]
    with pytest.warns(ngram.InputWarning, match="did not improve"):
        best = ngram.build_from_lines(lines, preset="best", epochs=0.01, threads=1, **options)
    accurate = ngram.build_from_lines(lines, preset="accurate", **options)
    assert saved(best, tmp_path) == saved(accurate, tmp_path)


@pytest.mark.usefixtures("torch")
def test_a_text_of_one_line_gets_a_network_and_keeps_its_counts():
    text = [" ".join(f"{line.capitalize()}." for line in distant_lines(3000, 0))]
    best = ngram.build_from_lines(text, preset="best", epochs=5, threads=1)
    for first, last in [("Sun", "warm"), ("Snow", "cold"), ("Rain", "wet")]:
        assert best.predict(f"{first} bab deb fob so", k=1) == [last]
    assert list(best.ngrams(4)) == list(ngram.build_from_lines(text, preset="accurate").ngrams(4))


@pytest.mark.usefixtures("torch")
def test_pruned_words_leave_their_probability_to_unknown_words():
    once = ("".join(each) for each in product("bdfgklmnprst", "aeiou", repeat=2))
    lines = [f"{line} and z{next(once)}" for line in distant_lines(2500, 0)]
    best = ngram.build_from_lines(lines, preset="best", epochs=5, threads=1, prune="1,1,1,1")
    assert best.info()["preset"] == "best"
    # The words beyond the shortlist, which are about as many, have the rest.
    assert best.probability("<unk>", "sun bab deb fob so warm and") > 0.35
    assert unpack(best.file.section("mixture.counts"))[UNKNOWN] == len(lines)


def test_lines_of_several_blocks_are_shuffled_whole():
    lines = [[BOS, *[10 + n] * (1 + n % 4), EOS] for n in range(30)]
    blocks = []
    for part in (lines[:7], lines[7:]):
        tokens = np.concatenate(part).astype(np.uint32)
        bounds = np.array(list(pairwise(np.cumsum([0, *map(len, part)]))))[:-1]
        kept = [Stored(each.shape, each.dtype, each) for each in (tokens, bounds)]
        blocks.append(TokenBlock(kept[0], bounds, lines=kept[1]))
    tokens = recurrent._shuffled(blocks, 96, np.random.default_rng(0))
    found = [each.tolist() for each in np.split(tokens, np.flatnonzero(tokens == BOS)[1:])]
    assert found != sorted(found) == lines[:6] + lines[7:-1]


@pytest.mark.usefixtures("torch")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "best", "device": "abacus"}, "--device abacus: .* give cpu"),
        ({"preset": "best", "epochs": 0}, "--epochs 0"),
        ({"preset": "best", "epochs": float("nan")}, "--epochs nan"),
        ({"preset": "accurate", "epochs": 2}, "are for --preset best"),
    ],
)
def test_bad_options_are_refused_before_any_text_is_read(options, message):
    with pytest.raises(ngram.OptionError, match=message):
        ngram.build_from_lines(map(pytest.fail, ["read"]), **options)


def test_a_missing_pytorch_names_the_extra(monkeypatch, want_lines):
    monkeypatch.delitem(sys.modules, "ngram.training.preset.lstm", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ngram.NgramError, match="install the train extra"):
        ngram.build_from_lines(want_lines, preset="best")


@pytest.mark.usefixtures("torch")
def test_training_shows_the_time_left_and_an_interrupt_keeps_the_old_file(sample_files, tmp_path):
    pexpect = pytest.importorskip("pexpect")
    (path := tmp_path / "best.ngram").write_bytes(STORED.read_bytes())
    flags = ["--preset", "best", "--epochs", "1000", "--threads", "1", "-o", path]
    arguments = ["-m", "ngram", "build", *map(str, [*sample_files, *flags])]
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1"}
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    build = pexpect.spawn(sys.executable, arguments, 300, env=environment, preexec_fn=listen)
    build.expect(r"Training [^\r]*\d\d:\d\d")
    build.kill(signal.SIGINT)
    build.expect("is unchanged")
    build.expect(pexpect.EOF)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [STORED.read_bytes()]


@pytest.mark.usefixtures("torch")
def test_batches_have_few_sizes_so_that_pytorchs_memory_stays_bounded():
    from ngram.training.preset.lstm import _SampledSoftmax

    frequencies = 1 / np.arange(1, 20_001)
    frequencies /= frequencies.sum()
    softmax, rng, sizes = _SampledSoftmax(frequencies, 2048), np.random.default_rng(0), set()
    for _ in range(100):
        targets = rng.choice(20_000, 2048, p=frequencies).astype(np.uint16)
        words, places = softmax.choose(targets)
        assert np.array_equal(words[places], targets)
        sizes.add(len(words))
    assert len(sizes) <= 3

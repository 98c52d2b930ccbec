"""The runtime against its numpy twin, and against itself with nothing kept."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_network import START, TEXT, TwinNetwork, write_network

from ngram.neural.session import Session
from ngram.neural.transformer import open_transformer

LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8,
    "low_freq_factor": 1,
    "high_freq_factor": 4,
    "original_max_position_embeddings": 48,
}
FRAGMENTS = st.sampled_from(
    [*TEXT.split(), " ", " want to", "\n", START, "é", "語", "\ud800", "\0"]
)
TEXTS = st.lists(FRAGMENTS, max_size=60).map("".join)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_network(tmp_path_factory.mktemp("network"))


@pytest.fixture(scope="module")
def network(folder):
    return open_transformer(folder)


@pytest.fixture(scope="module")
def unrounded(tmp_path_factory):
    """The same network with float activations. At 8 bits, a last bit can tip a rounding."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ngram.neural.graph._ACCURACY_LEVEL", 1)
        return open_transformer(write_network(tmp_path_factory.mktemp("unrounded")))


@pytest.fixture
def passes(monkeypatch):
    """The number of subwords in each pass."""
    sizes, extend = [], Session._extend

    def counting(self, sequence, subwords, lengths):
        sizes.append(len(subwords))
        return extend(self, sequence, subwords, lengths)

    monkeypatch.setattr(Session, "_extend", counting)
    return sizes


def assert_close(logits, exact):
    assert logits.dtype == np.float32
    assert np.sqrt(np.mean((logits - exact) ** 2)) < 0.08 * exact.std()


def afresh(network, subwords):
    kept, network._session._sequences = network._session._sequences, []
    logits = network.logits(subwords)
    network._session._sequences = kept
    return logits


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"tie_word_embeddings": False, "dtype": "f16"},
        {"shards": 3, "dtype": "f32"},
        {"num_key_value_heads": 4, "bos_token_id": 7},
        {"hidden_size": 72, "head_dim": 32, "intermediate_size": 101},
        {"vocab_size": 5000},
        {"rope_scaling": {"type": "linear", "factor": 4}},
        {"rope_scaling": LLAMA3},
        {"rope_parameters": {"rope_type": "default", "rope_theta": 20}},
    ],
    ids=str,
)
def test_the_family_agrees_with_the_twin(tmp_path, settings):
    network, twin = open_transformer(write_network(tmp_path, **settings)), TwinNetwork(tmp_path)
    subwords = network.encode(TEXT * 5)[:1] + network.encode(TEXT)[1:] * 5
    for length in (1, 2, 3, 90, network.window, 20):
        assert_close(network.logits(subwords[:length]), twin.logits(subwords[:length]))
    assert_close(network.logits(subwords[1:9]), twin.logits(subwords[1:9]))


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 30), TEXTS), max_size=20))
def test_typists_who_edit_and_take_turns_get_answers_that_depend_on_their_text_alone(
    folder, network, unrounded, edits
):
    texts, twin = [TEXT] * 12, TwinNetwork(folder)
    for typist, erased, typed in edits:
        texts[typist] = texts[typist][: len(texts[typist]) - erased] + typed
        subwords = network.encode(texts[typist])
        assert_close(network.logits(subwords), twin.logits(subwords))
        logits = unrounded.logits(subwords)
        np.testing.assert_allclose(logits, afresh(unrounded, subwords), atol=1e-5)
    assert len(network._session._sequences) <= 8


def test_one_subword_at_a_time_gives_what_all_at_once_does(network):
    subwords = [0, *np.random.default_rng(0).integers(network.size, size=network.window)]
    for length in range(1, len(subwords)):
        start = subwords[:length]
        np.testing.assert_allclose(network.logits(start), afresh(network, start), atol=1e-5)


def test_threads_get_their_own_answers(network):
    texts = [network.encode(f"{n % 10} {TEXT[: n // 3]}") for n in range(200)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(network.logits, texts))
    np.testing.assert_allclose(together, [afresh(network, each) for each in texts], atol=1e-5)


def test_a_word_costs_its_own_subwords_while_others_type(network, passes):
    texts = [f"{name}: {TEXT}" for name in ("Ann", "Bob", "Cy")]
    for text in texts:
        network.logits(network.encode(text))
    passes.clear()
    for ending in (" We", " We want", " We want", " We see the"):
        for text in texts:
            network.logits(network.encode(text + ending))
    assert passes == [1] * 6 + [2] * 3


def test_past_the_window_most_words_still_cost_their_own_subwords(network, passes):
    words, cheap = np.random.default_rng(0).choice(TEXT.split(), 600), 0
    for count in range(len(words)):
        passes.clear()
        subwords = network.encode(" ".join(words[:count]))
        network.logits(subwords)
        assert min(count, network.window // 3) <= len(subwords) <= network.window
        cheap += sum(passes) <= 3
    assert cheap > 0.9 * len(words)


@given(TEXTS, st.sampled_from([1, 3, 1000]))
def test_any_text_is_encoded_as_plain_text_within_the_window(network, text, times):
    start, *subwords = network.encode(text * times)
    assert start == 0
    assert 0 not in subwords
    assert len(subwords) < network.window
    plain = (text * times).replace("\ud800", "?")
    assert plain.endswith(network.tokenizer.decode(subwords).lstrip("\ufffd"))
    assert bool(subwords) == bool(text)


def test_only_the_end_of_a_long_text_is_read(network):
    stride = 2 * network.window
    assert network.encode("x" * stride * 100_000 + TEXT) == network.encode("x" * stride * 5 + TEXT)


def test_the_start_token_is_not_quantised(folder, network):
    np.testing.assert_allclose(network.logits([0]), TwinNetwork(folder).logits([0]), atol=1e-4)


def test_the_caller_owns_the_logits(network):
    network.logits([0, 5])[:] = 0
    assert network.logits([0, 5]).any()


def test_threads_rest_between_calls(network):
    network.logits(network.encode("Rest. " + TEXT))
    before = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - before < 0.15

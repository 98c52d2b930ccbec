"""The default network itself. It needs a download, so only `make test-pretrained` runs this."""

import numpy as np
import pytest
from tiny_network import TwinNetwork

import ngram
from ngram.neural.hub import Repository
from ngram.neural.transformer import DEFAULT_NETWORK, REVISIONS, open_transformer


@pytest.mark.pretrained
def test_the_default_network_agrees_with_float32_and_suggests(sample_files, sample_model):
    network = open_transformer()
    config = Repository(DEFAULT_NETWORK, REVISIONS[DEFAULT_NETWORK], False).find(["config.json"])
    subwords = network.encode(sample_files[1].read_text(encoding="utf-8")[:900])
    exact = TwinNetwork(config.parent).all_logits(subwords)
    at_once = network.logits(subwords)
    network._session._sequences.clear()
    stepwise = np.array([network.logits(subwords[: end + 1]) for end in range(len(subwords))])

    assert np.mean(stepwise.argmax(axis=1) == exact.argmax(axis=1)) > 0.9
    np.testing.assert_allclose(stepwise[-1], at_once, atol=1e-4)
    assert ngram.Neural(sample_model).predict("She poured herself a cup of", 1) in (
        ["coffee"],
        ["tea"],
    )

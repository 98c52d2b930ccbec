"""Ties among the commonest words do not depend on the processor."""

import numpy as np
import pytest

from ngram.scoring.commonest import commonest_ids


@pytest.mark.parametrize("count", [0, 1, 100, 2500, 4999])
def test_a_tie_goes_to_the_lower_id(count):
    frequencies = np.random.default_rng(1).integers(0, 5, 5000).astype(float)
    expected = sorted(range(5000), key=lambda id_: -frequencies[id_])[:count]
    assert commonest_ids(frequencies, count).tolist() == expected

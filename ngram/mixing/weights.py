"""The weights of a mix: checked if they are given, or else fitted to a text."""

import math
from collections.abc import Iterable
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from ngram.errors import OptionError

_TOLERANCE = 1e-7
_MOST_ROUNDS = 2000
_LEAST_FITTED = 1e-6  # a model's own words stay possible, though the sample had none of them


def checked_weights(weights: Iterable[float] | None, models: int) -> tuple[float, ...]:
    """Check the weights and scale them to sum to 1. None stands for equal weights."""
    if weights is None:
        weights = [1] * models
    if isinstance(weights, str | bytes | dict) or not isinstance(weights, Iterable):
        raise OptionError(f"the weights are {weights!r}; give a list of numbers, as in [0.7, 0.3]")
    given = list(weights)
    if len(given) != models:
        raise OptionError(
            f"the number of weights is {len(given)}, and of models {models}; "
            "give one weight for each model"
        )
    for weight in given:
        if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
            raise OptionError(f"a weight is {weight!r}; each must be a finite number, 0 or more")
    if not any(given):
        raise OptionError("every weight is 0; give at least one model more")
    # Scaling by a power of two is exact, and keeps the sum finite.
    scaled = [math.ldexp(weight, -math.frexp(max(given))[1]) for weight in given]
    return tuple(weight / math.fsum(scaled) for weight in scaled)


def fitted_weights(
    probabilities: NDArray[np.float64], factors: NDArray[np.float64] | None = None
) -> tuple[float, ...]:
    """Fit the weights that make a text likeliest, by expectation maximisation.

    Row i has model i's probability of each token. Where the weights follow the text, `factors`
    has what each is multiplied by at each token, and so are the probabilities.
    """
    models, tokens = probabilities.shape
    weights = np.full(models, 1 / models)
    for _ in range(_MOST_ROUNDS):
        earlier = weights
        expected = tokens if factors is None else factors @ (1 / (weights @ factors))
        weights = weights * (probabilities @ (1 / (weights @ probabilities))) / expected
        weights = np.maximum(weights, _LEAST_FITTED)
        if np.abs(weights - earlier).max() < _TOLERANCE:
            break
    return checked_weights(weights.tolist(), models)

"""Weigh each suspect's readings by the words on both sides of it."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ngram.keyboard.proofreading.confidence import estimate
from ngram.keyboard.proofreading.evidence import FEATURES, ContextFacts
from ngram.keyboard.proofreading.passage import Passage
from ngram.keyboard.proofreading.suspects import Suspect
from ngram.keyboard.runs import run_scores, token_lifts
from ngram.scoring.predictor import Predictor

_MOST_GAIN = 25.0  # nats. Beyond this the fit has seen too few examples to say more
_MEANT_IS_NAME = FEATURES.index("meant_is_name")


def context_lifts(model: Predictor, passage: Passage, suspects: list[Suspect]) -> list[list[float]]:
    """Give each suspect the lift of its typed words, and then of each of its readings.

    A lift is ln P(words and the next few tokens | context) less each token's ln P alone.
    """
    runs = []
    for suspect in suspects:
        before = passage.before(suspect.at) + suspect.lead
        after = suspect.trail + passage.after(suspect.at + len(suspect.words) - 1)
        runs.append((before, suspect.ids + after))
        runs += [(before, each.ids + after) for each in suspect.options.readings]
    lifts = iter(run_scores(model, runs, token_lifts))
    return [list(islice(lifts, len(each.options.facts))) for each in suspects]


def tabulate(
    suspects: list[Suspect], lifts: Sequence[Sequence[float]]
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Give all the facts about each reading as a row, and the first row of each suspect."""
    sizes = np.array([len(each.options.facts) for each in suspects])
    starts = np.cumsum(sizes) - sizes
    # The row for unlisted words comes last, and is given the typed word's lift.
    own = np.repeat([each[0] for each in lifts], sizes)
    lift_gain = np.array([lift for each in lifts for lift in (*each[1:], each[0])]) - own
    priors = [prior for each in suspects for prior in (*each.options.priors, -_MOST_GAIN)]
    gain = np.clip(lift_gain + priors, -_MOST_GAIN, _MOST_GAIN)
    best = np.repeat(np.maximum.reduceat(gain, starts), sizes)
    is_listed = np.ones(len(gain))
    is_listed[starts + sizes - 1] = 0
    best_lift = np.repeat(np.maximum.reduceat(lift_gain, starts), sizes)
    words = np.concatenate([each.options.facts for each in suspects])
    places = np.array([each.place + each.surroundings + each.document for each in suspects], float)
    familiarity = np.zeros(len(gain))
    for start, each in zip(starts.tolist(), suspects, strict=True):
        if each.familiarity:
            familiarity[start : start + len(each.familiarity)] = each.familiarity
    is_lower = np.repeat([each.place.is_lower for each in suspects], sizes)
    context = own, best_lift, lift_gain, gain * is_listed, best, (best - gain) * is_listed
    columns = *context, familiarity, is_lower * words[:, _MEANT_IS_NAME]
    assert len(columns) == len(ContextFacts._fields)
    return np.column_stack([words, np.repeat(places, sizes, axis=0), *columns]), starts


def weigh(suspects: list[Suspect], lifts: Sequence[Sequence[float]]) -> None:
    """Set the suspects' `shares`."""
    if suspects:
        facts, starts = tabulate(suspects, lifts)
        shares = estimate(facts, starts).tolist()
        for suspect, start in zip(suspects, starts.tolist(), strict=True):
            suspect.shares = shares[start : start + len(suspect.options.facts)]

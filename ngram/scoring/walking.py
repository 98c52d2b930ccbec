"""Score a text token by token, for a predictor that has no `LineScorer`."""

from itertools import pairwise

from ngram.inputs.decoding import read_lines
from ngram.markers import EOS
from ngram.scoring._states import Stepper
from ngram.scoring.predictor import TextScorer
from ngram.text.paragraphs import line_bounds


def full_scores(
    scorer: TextScorer, stepper: Stepper, text: str, bos: bool, eos: bool
) -> list[tuple[float, int, bool]]:
    """Score each token as `LineScorer.full_scores` does. Each line starts afresh."""
    encoded, scanner = b"".join(read_lines([text])), scorer.scanner
    tokens = scanner.tokens((encoded, 0, len(encoded)), True)
    words = scorer.vocabulary.ids(tokens.words.strings())[tokens.ids].tolist()
    bounds = line_bounds(scanner.settings.paragraphs, encoded, tokens.offsets)
    lines = [words[start:stop] for start, stop in pairwise(bounds) if start < stop] or [[EOS]]
    found: list[tuple[float, int, bool]] = []
    for line in lines:
        found += stepper.scores(stepper.start(bos or bool(found)), line)
    return found if eos else found[:-1]

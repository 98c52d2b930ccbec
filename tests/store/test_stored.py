"""Files in a released format keep opening, whole. Never rebuild them: add new ones.

Each was made from the samples in data/. `answers.json` has what they said then.
"""

import json
import math
from pathlib import Path

import pytest

import ngram
from ngram.store import file as model_file

STORED = Path(__file__).parents[1] / "stored"
ANSWERS = json.loads((STORED / "answers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ANSWERS)
def test_a_stored_model_answers_as_it_did(name):
    if name.startswith("subwords"):
        pytest.importorskip("sentencepiece")
    model, answers = ngram.load(STORED / name), ANSWERS[name]
    assert model.info()["ngrams"] == answers["ngrams"]
    assert {text: model.complete(text) for text in answers["complete"]} == answers["complete"]
    # The scores on record give each unknown word the whole probability of `<unk>`.
    share = math.log10(model.probability("ж") / model.probability("<unk>"))
    for text, score in answers["score"].items():
        unknown = model.score_lines([text]).unknown[0]
        assert model.score(text) == pytest.approx(score + unknown * share, rel=1e-5)


def test_a_stored_model_still_has_all_its_counts():
    model = ngram.load(STORED / "plain-1.ngram")
    doubled = ngram.merge([model, model])
    for order, size in enumerate(model.info()["ngrams"], 1):
        assert len(model.ngrams(order)) == size
        assert doubled.ngrams(order) == [
            (ngram_, 2 * count) for ngram_, count in model.ngrams(order)
        ]


def test_the_current_format_has_a_stored_model():
    assert model_file.FORMAT in {model_file.ModelFile.open(STORED / x).format for x in ANSWERS}

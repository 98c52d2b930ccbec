"""The whole distribution at once is that of each word on its own."""

import numpy as np
import pytest

import ngram


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tokenized": True, "smoothing": "kneser-ney", "prune": "0,1"},
        {"by_source": True},
        {"preset": "accurate", "by_source": True},
    ],
    ids=str,
)
def test_a_distribution_is_its_words_probabilities(sample_files, tmp_path, options):
    model = ngram.build(sample_files, **options)
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.learn("We went to the Cobb. We went to the Cobb again.")
        for keyboard in (model, me):
            for text in ("", "the", "zzz of", "we went to the park, and went to the"):
                forecast = keyboard.predictor.forecast(text)
                ids = forecast.vocabulary.ids(list(keyboard.vocabulary))
                found = forecast.distribution()
                assert found.sum() == pytest.approx(1, rel=1e-5)
                np.testing.assert_allclose(found[ids], forecast.probabilities(ids), rtol=1e-5)


@pytest.mark.parametrize(
    "options", [{}, {"block": ["park"]}, {"tokenized": True}, {"by_source": True}], ids=str
)
@pytest.mark.parametrize("style", [str, str.upper])
def test_every_keyboard_gives_it_in_the_order_of_its_vocabulary(tmp_path, options, style):
    for name, text in {"a": "We went to the park", "b": "We went home"}.items():
        (tmp_path / f"{name}.txt").write_text(style(text))
    model = ngram.build(sorted(tmp_path.glob("*.txt")), **options)
    source = "b" if model.sources else None
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.learn("We went to the Cobb. We went to the Cobb again.")
        me.block("home")
        for keyboard in model, me, ngram.mix([model, ngram.build_from_lines(["they went out"])]):
            for text in "", "we went", "WE WENT":
                found = keyboard.distribution(text, source=source)
                wanted = [keyboard.probability(w, text, source=source) for w in keyboard.vocabulary]
                np.testing.assert_allclose(found, wanted, rtol=1e-5)
                assert found.sum() == pytest.approx(1, rel=1e-5)
                found[:] = 0  # the array is the caller's own
                assert keyboard.distribution(text).any()

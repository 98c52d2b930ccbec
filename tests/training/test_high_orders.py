"""Orders above 6 work wherever lower ones do, apart from blends, which refuse them."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from twin import make_twin

import ngram

DATA = Path(__file__).parents[2] / "data"
SMOOTHINGS = ["stupid-backoff", "kneser-ney"]


def spelled(name, lines):
    text = (DATA / name).read_text("utf-8").lower().split("\n")[:lines]
    return [" <sp> ".join(map(" ".join, line.split())) for line in text if line.strip()]


TRAIN = spelled("news.txt", 40)
TEST = TRAIN[:3] + spelled("blogs.txt", 3)

# Only the first word tells the last one, from as far back as a 20-gram reaches.
MIDDLE = "then we all walked over the old stone bridge and down to where our good friend had some"
FAR = [f"monday {MIDDLE} tea", f"friday {MIDDLE} cake", f"friday {MIDDLE} cake"]


def build(lines=TRAIN, **options):
    return ngram.build_from_lines(lines, tokenized=True, **options)


def content(model):
    return b"".join(model.file.strides())


def scores(model):
    return np.array([model.score(line) for line in TEST])


def stepped(model, line):
    state, total = model.start(), 0
    for word in [*line.split(), "</s>"]:
        log10, state = model.advance(state, word)
        total += log10
    return total


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@pytest.mark.parametrize("order", [7, 12, 20])
def test_every_way_to_score_gives_the_twins_scores(order, smoothing, compact, tmp_path):
    lines = TRAIN[:5]
    twin = make_twin(list(map(str.split, lines)), order=order, smoothing=smoothing, tokenized=True)
    wanted = pytest.approx([twin.log10([line.split()]) for line in TEST], abs=1e-4)
    model = build(lines, order=order, smoothing=smoothing, compact=compact)
    model.save(tmp_path / "m.ngram")
    model.export_arpa(tmp_path / "m.arpa")
    for each in (
        model,
        pickle.loads(pickle.dumps(model)),
        ngram.load(tmp_path / "m.ngram", index=True),
        ngram.import_arpa(tmp_path / "m.arpa", compact=compact),
        ngram.mix([model, model]),
    ):
        assert each.order == order
        assert scores(each) == wanted
        assert each.score_lines(iter(TEST)).log10 == wanted
        assert [stepped(each, line) for line in TEST] == wanted


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_whatever_wraps_a_model_passes_on_its_whole_context(smoothing, tmp_path):
    model = ngram.build_from_lines(FAR, order=20, smoothing=smoothing)
    blend = ngram.build_from_lines({"one": ["we had some"], "other": ["good friend"]})
    before = "It had rained for a week. " * 50
    with ngram.Personal(model, tmp_path / "me.db") as personal:
        personal.learn("a line about other things")
        for each in (model, personal, ngram.mix([model, blend], [0.9, 0.1])):
            assert each.predict(f"{before}Monday {MIDDLE}", 1) == ["tea"]
            assert each.predict(f"{before}Friday {MIDDLE}", 1) == ["cake"]
    assert model.rank(f"Monday {MIDDLE}", 1)[0].order == 20
    assert ngram.build_from_lines(FAR, order=19).predict(f"Monday {MIDDLE}", 1) == ["cake"]


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@pytest.mark.parametrize("more", [{}, {"prune": "0,0,1"}, {"max_size": "20KB"}], ids=str)
def test_merging_gives_the_bytes_of_one_build(smoothing, more):
    parts = [build(lines, order=20, smoothing=smoothing) for lines in (TRAIN[:25], TRAIN[25:])]
    whole = build(order=20, smoothing=smoothing, **more)
    assert content(ngram.merge(parts, **more)) == content(whole)


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_a_budget_is_filled_and_leaves_a_distribution(smoothing):
    model = build(order=20, smoothing=smoothing, max_size="20KB")
    assert 19_000 < model.file.size <= 20_000
    context = " ".join(TRAIN[0].split()[:30])
    assert sum(model.probability(word, context) for word in model.vocabulary) == pytest.approx(1)


@pytest.mark.parametrize(
    ("order", "from_lmplz"),
    [
        (12, [-59.664654, -60.534023, -67.53384, -255.04834, -180.65378, -202.32437]),
        (20, [-7.535886, -8.431983, -8.352434, -255.7078, -180.6467, -202.32083]),
    ],
)
def test_characters_score_as_with_lmplz(order, from_lmplz):
    assert scores(build(order=order, smoothing="kneser-ney")) == pytest.approx(from_lmplz, abs=1e-4)


def test_discounts_do_not_depend_on_which_lines_come_last():
    """lmplz gives this value when the repeated lines come first, and -1.379464 when last."""
    lines = (DATA / "news.txt").read_text("utf-8").lower().split("\n")[:20]
    once, twice = lines[:-4], lines[-4:] * 2
    for text in (twice + once, once + twice):
        model = build(text, order=4, smoothing="kneser-ney")
        assert np.log10(model.probability("cause", "the")) == pytest.approx(-1.33222, abs=1e-5)


def test_a_quantised_import_stays_close(tmp_path):
    model = build(order=12, smoothing="kneser-ney")
    model.export_arpa(tmp_path / "m.arpa")
    rounded = ngram.import_arpa(tmp_path / "m.arpa", bits=8)
    assert scores(rounded) == pytest.approx(scores(model), rel=0.01)


def test_only_an_order_above_six_needs_format_three():
    released = ngram.load(DATA.parent / "tests/stored/plain-2.ngram").file.metadata
    for order, format_ in ((6, 2), (7, 3)):
        assert replace(released, tries=build(order=order).file.metadata.tries).format == format_


def test_an_order_above_twenty_is_refused(tmp_path):
    with pytest.raises(ngram.OptionError, match=r"--order 21: .* from 1 to 20"):
        build(order=21)
    counts = "".join(f"ngram {order}=1\n" for order in range(1, 22))
    (tmp_path / "m.arpa").write_text(f"\\data\\\n{counts}\n\\1-grams:\n")
    with pytest.raises(ngram.InputError, match="has order 21, and the highest is 20"):
        ngram.import_arpa(tmp_path / "m.arpa")


@pytest.mark.parametrize(
    ("paths", "options", "cause"),
    [
        (DATA / "news.txt", {"preset": "accurate"}, "--preset"),
        (DATA / "news.txt", {"by_source": True}, "--by-source"),
        ({"news": DATA / "news.txt"}, {}, "sources"),
    ],
)
def test_a_blend_refuses_an_order_above_six(paths, options, cause):
    with pytest.raises(ngram.OptionError, match=f"--order 7: a model with {cause} has at most 6"):
        ngram.build(paths, order=7, **options)


def test_labelled_lines_refuse_an_order_above_six():
    with pytest.raises(ngram.OptionError, match="at most 6"):
        build({"news": TRAIN}, order=7)

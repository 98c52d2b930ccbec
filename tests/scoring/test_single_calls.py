"""One native call, with or without the index, scores as the twin and the batch path do."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_properties import cases
from twin import BOS, EOS, MASKED, UNKNOWN

import ngram
from ngram.scoring import evaluation
from ngram.text import pieces

ROUNDING = 2e-6  # of a token's log10, with the index
TEXT = ["The cat sat on the mat.", "The dog sat, and the cat ran!", "A cat ran to the mat."] * 2
AWKWARD = [
    *["the cat", "The", " ", " ", ". ", ", ", "(", "\n", "\r", "\r\n", "\n\n", "\ufeff", "\ud800"],
    *["é", "<s>", "</s>", "<unk>", "_UNK_", "bo@example.org", "Mr.", "\0", " sat on the mat" * 20],
]


def indexed(model):
    return ngram.Model(model.file, index=True)


def assert_same_lines(found, expected):
    for one, other in zip(found.values(), expected.values(), strict=True):
        assert one.dtype == other.dtype
        np.testing.assert_allclose(one, other, rtol=1e-5, atol=1e-5)


@given(cases(), st.booleans(), st.booleans())
def test_each_token_scores_as_in_the_twin(case, bos, eos):
    model, twin = case.model(), case.twin()
    for scorer, error in ((model, 1e-9), (indexed(model), ROUNDING)):
        for sentence in case.heldout + case.sentences[:3]:
            tokens = [BOS] * bos + [*map(twin.known, sentence)] + [EOS] * eos
            expected = []
            for at in range(bos, len(tokens)):
                context = tuple(tokens[max(0, at - twin.order + 1) : at])
                word = UNKNOWN if tokens[at] == MASKED and not twin.tokenized else tokens[at]
                log10 = pytest.approx(twin.word_log10(word, context), abs=error)
                expected.append((log10, twin.matched_order(word, context), word == UNKNOWN))
            found = scorer.full_scores(case.typed(sentence), bos, eos)
            assert found == expected
            total = sum(log10 for log10, _, _ in found)
            assert scorer.score(case.typed(sentence), bos, eos) == pytest.approx(total)


@given(cases(["kneser-ney"]))
def test_an_imported_model_scores_as_the_batch_path_does(tmp_path_factory, case):
    path = tmp_path_factory.getbasetemp() / "single-calls.arpa"
    case.model().export_arpa(path)
    model = ngram.import_arpa(path)
    lines = [" ".join(each) for each in case.heldout + case.sentences]
    expected = model.score_lines(iter(lines))
    assert_same_lines(model.score_lines(lines), expected)
    assert_same_lines(indexed(model).score_lines(lines), expected)
    assert_same_lines(indexed(model).score_lines(iter(lines)), expected)


def test_a_table_of_counts_may_lack_suffixes(tmp_path):
    (tmp_path / "counts.tsv").write_text("a b c d\t5\nb c\t2\nd a b\t3\n<s> c d\t1\n")
    model = ngram.build(counts=[tmp_path / "counts.tsv"], smoothing="kneser-ney", order=4)
    lines = list(map(" ".join, product("abcd", repeat=4)))
    for scorer in (model, indexed(model)):
        assert_same_lines(scorer.score_lines(lines), model.score_lines(iter(lines)))


@pytest.fixture(scope="module", params=[{}, {"tokenized": True}, {"paragraphs": True}], ids=str)
def models(request):
    model = ngram.build_from_lines(TEXT, order=4, **request.param)
    return model, indexed(model)


@given(lines=st.lists(st.lists(st.sampled_from(AWKWARD), max_size=8).map("".join), max_size=4))
def test_awkward_text_is_read_as_the_batch_path_reads_it(models, lines):
    expected = models[0].score_lines(iter(lines))
    batch = ngram.mix([models[0], models[0]])
    for model in models:
        assert_same_lines(model.score_lines(lines), expected)
        for line in lines:
            assert model.score(line) == pytest.approx(batch.score(line), rel=1e-5)


def test_only_the_outer_markers_are_left_out(models):
    for model in models:
        whole = model.full_scores("the cat\n\nthe cat")
        bare = model.full_scores("the cat\n\nthe cat", bos=False, eos=False)
        assert (len(bare), bare[0][1], bare[3:]) == (5, 1, whole[3:5])
        assert model.score("", eos=False) == 0
        assert model.score("\ufeff\ufeff") == model.score("")


def test_a_long_text_scores_as_its_lines_do(models):
    for model in models:
        text = "the cat sat on a mat\n\n" * 20_000
        assert model.score(text) == pytest.approx(20_000 * model.score(text[:20]))
        assert model.score(text, eos=False) > model.score(text)


def test_pieces_that_are_scored_together_keep_their_lines(models, monkeypatch):
    monkeypatch.setattr(evaluation, "usable_cores", lambda: 1)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 256)
    lines = [*TEXT, "", "a dog sat on bo@example.org", *[""] * 600] * 5
    for model in models:
        assert_same_lines(model.score_lines(iter(lines)), model.score_lines(lines))


def test_threads_do_not_share_scratch(models):
    batches = [[f"the cat w{n} sat" + " on the" * (n % 7)] * 20 for n in range(400)]
    for model in models:
        with ThreadPoolExecutor(4) as pool:
            found = [each.log10[-1] for each in pool.map(model.score_lines, batches)]
        assert found == [model.score(batch[0]) for batch in batches]


def test_the_index_is_loaded_and_pickled_but_never_saved(models, tmp_path):
    plain, fast = models
    fast.save(tmp_path / "m.ngram")
    assert (tmp_path / "m.ngram").stat().st_size == plain.file.size
    for model in (ngram.load(tmp_path / "m.ngram", index=True), pickle.loads(pickle.dumps(fast))):
        assert model.score(TEXT[1]) == fast.score(TEXT[1]) != plain.score(TEXT[1])


def test_a_line_that_is_no_str_is_named(models):
    with pytest.raises(ngram.InputError, match="line 2 is bytes"):
        models[0].score_lines(["the cat", b"sat"])


def test_an_imported_model_may_lack_contexts_and_suffixes(tmp_path):
    (tmp_path / "m.arpa").write_text(
        "\\data\\\nngram 1=6\nngram 2=1\nngram 3=1\n\n\\1-grams:\n-99\t<s>\t-0.5\n-1\t</s>\n"
        "-99\t<unk>\n-1\ta\t0.25\n-2\tb\t-99\n-3\tc\n\n\\2-grams:\n-0.1\t<s> c\t-0.3\n\n"
        "\\3-grams:\n-0.2\ta b c\n\n\\end\\\n"
    )
    model = ngram.import_arpa(tmp_path / "m.arpa")
    for scorer in (model, indexed(model)):
        log10, matched, _ = zip(*scorer.full_scores("a b c b z"), strict=True)
        assert log10 == pytest.approx((-1.5, -1.75, -0.2, -2, -198, -1), abs=ROUNDING)
        assert matched == (1, 1, 3, 1, 1, 1)
        assert scorer.score("b z " * 9) == pytest.approx(-0.5 - 9 * 200 - 1)

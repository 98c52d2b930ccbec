"""NgramVectorizer against a plain count, and within scikit-learn; Sentences within gensim."""

import os
import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import ngram
from ngram.analysis import NgramVectorizer, Sentences
from ngram.text.pieces import PIECE_BYTES

MARKS = set(',:;-&"(')
PARTS = ["a", "A", "b", "a-b", "ab", "é", "we’ll", "中", "the", "blorp", "x.com", "Dr.", "<s>", "3"]
PARTS += [",", ".", "!", '"', "(", "\n", "\n\n", "\r", "\r\n", "\u2028", "\0", "\ufeff"]
DOCUMENTS = st.lists(st.lists(st.sampled_from(PARTS), max_size=14).map(" ".join), max_size=6)
RANGES = st.tuples(st.integers(1, 4), st.integers(1, 4)).map(sorted).map(tuple)


@pytest.fixture(scope="module")
def model():
    return ngram.build_from_lines(["a"], block=["blorp"])


def plain_count(model, text, lengths, stop_words=()):
    counts = Counter()
    for tokens in model.tokenize(text):
        words = [token for token in tokens if token not in MARKS and token not in stop_words]
        for length in range(lengths[0], lengths[1] + 1):
            grams = (words[at : at + length] for at in range(len(words) - length + 1))
            counts.update(" ".join(gram) for gram in grams if "_UNK_" not in gram)
    return counts


def rows(vectorizer, matrix):
    names = vectorizer.get_feature_names_out()
    assert matrix.format == "csr" and matrix.has_canonical_format
    return [dict(zip(names[row.indices], row.data, strict=True)) for row in matrix]


def names(documents, **options):
    return NgramVectorizer(**options).fit(documents).get_feature_names_out().tolist()


@given(DOCUMENTS, DOCUMENTS, RANGES, st.sampled_from([(), ("the",)]), st.none() | st.integers(1, 6))
def test_counts_equal_a_plain_count(model, fitted, other, lengths, stop_words, most):
    fitted = [*fitted, "a b ab a"]
    vectorizer = NgramVectorizer(
        ngram_range=lengths, stop_words=stop_words, max_features=most, block=["blorp"]
    )
    matrix = vectorizer.fit_transform(fitted)
    expected = [plain_count(model, text, lengths, stop_words) for text in fitted + other]
    totals = sum(expected[: len(fitted)], Counter())
    kept = sorted(sorted(totals, key=lambda name: (-totals[name], name))[:most])
    expected = [{name: row[name] for name in kept if name in row} for row in expected]
    assert vectorizer.get_feature_names_out().tolist() == kept
    assert rows(vectorizer, matrix) == expected[: len(fitted)]
    assert rows(vectorizer, vectorizer.transform(fitted + other)) == expected


def test_paragraphs_join_wrapped_lines():
    documents = ["a\nb\n\nc\r\nd\n", "e", "f"]
    assert names(documents, ngram_range=(2, 2), paragraphs=True) == ["a b", "c d"]


@pytest.mark.parametrize(("paragraphs", "more"), [(False, []), (True, ["now please"])])
def test_a_number_over_two_lines_of_a_document_is_no_feature(paragraphs, more):
    vectorizer = NgramVectorizer(ngram_range=(1, 2), paragraphs=paragraphs)
    vectorizer.fit(["Call 555 867\r\n5309 now\nplease"])
    assert vectorizer.get_feature_names_out().tolist() == ["call", "now", *more, "please"]


def test_a_document_longer_than_a_piece_is_one_row():
    repeats = PIECE_BYTES // 2
    vectorizer = NgramVectorizer(ngram_range=(2, 2))
    matrix = vectorizer.fit_transform(["x y", "aa bb " * repeats, "", "x y"])
    long = {"aa bb": repeats, "bb aa": repeats - 1}
    assert rows(vectorizer, matrix) == [{"x y": 1}, long, {}, {"x y": 1}]


@pytest.mark.parametrize(
    "options",
    [
        {"min_df": 3},
        {"min_df": 0.05, "max_df": 0.5},
        {"max_df": 1},
        {"binary": True},
        {"ngram_range": (2, 9), "stop_words": ["wa", "wb"]},
    ],
)
def test_agrees_with_count_vectorizer_on_plain_words(options):
    random = np.random.default_rng(0)
    words = [["w" + "abcdefghijklmn"[i % 14] for i in random.zipf(1.5, 12)] for _ in range(80)]
    documents, options = list(map(" ".join, words)), {"ngram_range": (1, 3)} | options
    ours, theirs = NgramVectorizer(**options), CountVectorizer(**options)
    assert (ours.fit_transform(documents) != theirs.fit_transform(documents)).nnz == 0
    assert ours.vocabulary_ == theirs.vocabulary_


def test_stop_words_and_stems():
    text = ["She’s running, and I don't run. The runs!"]
    assert names(text, stop_words="english") == ["run", "running", "runs"]
    assert names(["The cat’s DOG"], stop_words={"THE", "Cat’s"}) == ["dog"]
    stemming = NgramVectorizer(stop_words="english", stem=True)
    assert stemming.fit_transform(text).toarray().tolist() == [[3]]
    assert stemming.fit(["runs"]).transform(["running"]).toarray().tolist() == [[1]]
    assert names(["Häuser Haus"], stem=True, language="de") == ["haus"]


def test_a_word_whose_stem_would_be_masked_stays_whole():
    vectorizer = NgramVectorizer(stem=True, block=["run"]).fit(["running run cats"])
    assert vectorizer.get_feature_names_out().tolist() == ["cat", "running"]
    assert vectorizer.transform(["run running"]).toarray().tolist() == [[0, 1]]
    assert names(["spices spicing"], stem=True, block=["spice"]) == ["spices", "spicing"]


def test_clones_and_pickles():
    stop_words = ["the"]
    vectorizer = NgramVectorizer(ngram_range=(1, 2), stem=True, stop_words=stop_words, min_df=2)
    documents = ["the cats sat", "a cat sat", "clandestine"]
    matrix = vectorizer.fit_transform(iter(documents))
    assert vectorizer.get_params()["stop_words"] is stop_words
    pickled = pickle.dumps(vectorizer)
    assert b"clandestin" not in pickled
    assert (pickle.loads(pickled).transform(np.array(documents)) != matrix).nnz == 0
    assert clone(vectorizer).get_params() == vectorizer.get_params()
    with pytest.raises(NotFittedError):
        clone(vectorizer).transform(documents)
    assert not hasattr(clone(vectorizer), "vocabulary_")


def test_a_new_fit_replaces_the_vocabulary():
    vectorizer = NgramVectorizer()
    assert vectorizer.fit(["b a"]).vocabulary_ == {"a": 0, "b": 1}
    assert vectorizer.fit(["c"]).vocabulary_ == {"c": 0}
    assert vectorizer.transform([]).shape == (0, 1)


def test_grid_search_finds_that_word_order_matters():
    documents, labels = ["dog bites man", "man bites dog"] * 4, [0, 1] * 4
    pipeline = make_pipeline(NgramVectorizer(), TfidfTransformer(), MultinomialNB())
    search = GridSearchCV(pipeline, {"ngramvectorizer__ngram_range": [(1, 1), (1, 2)]}, cv=2)
    assert search.fit(documents, labels).cv_results_["mean_test_score"].tolist() == [0.5, 1]
    assert "dog bites" in search.best_estimator_[:-1].get_feature_names_out()


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ("one text", "not this str"),
        (None, "not this NoneType"),
        (np.array([["a"], ["b"]]), "one column"),
        (["a", None], "index 1 is None"),
        (["a", float("nan")], "index 1 is nan"),
        ([b"a"], "bytes"),
        ([], "empty vocabulary"),
        (["", "?!"], "empty vocabulary"),
    ],
)
def test_bad_documents(documents, message):
    with pytest.raises(ValueError, match=message) as caught:
        NgramVectorizer().fit(documents)
    assert isinstance(caught.value, ngram.InputError)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("ngram_range", value) for value in (2, (2, 1), (0, 1), (1, 17), (1, 2.0))],
        *[("min_df", value) for value in (-1, 1.5, "2", 3)],
        ("max_features", 0),
        ("stop_words", "german"),
        ("stop_words", [1]),
        ("stem", "porter"),
        ("block", None),
    ],
)
def test_bad_parameters_fail_in_fit(name, value):
    vectorizer = NgramVectorizer(**{name: value})
    with pytest.raises(ValueError, match=name):
        vectorizer.fit(["a b"])


def test_sentences_restart(tmp_path, model):
    path = tmp_path / "text.txt"
    path.write_text("Hi, you. Blorp!\nSee x.com (now)\n", encoding="utf-8")
    sentences = Sentences(path, block=["blorp"])
    assert list(sentences) == list(sentences) == [["hi", "you"], ["see", "now"]]
    tagged = sentences.tagged()
    assert list(tagged) == list(tagged) == [(["hi", "you"], [0]), (["see", "now"], [1])]
    whole = Sentences(path, block=["blorp"], words_only=False)
    assert list(whole) == list(model.sentences(path))


def test_sentences_refuse_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ngram.InputError, match="only once"):
        Sentences(tmp_path / "pipe")


def test_sentences_do_not_load_scikit_learn():
    code = "import sys; from ngram.analysis import Sentences; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@given(st.lists(st.lists(st.sampled_from(["ab", "cd", "ef"])).map(" ".join), max_size=5), RANGES)
def test_inverse_transform_is_that_of_scikit_learn(documents, lengths):
    documents = [*documents, "ab cd ef ab"]
    ours, theirs = NgramVectorizer(ngram_range=lengths), CountVectorizer(ngram_range=lengths)
    counts = ours.fit_transform(documents)
    expected = [sorted(row) for row in theirs.inverse_transform(theirs.fit_transform(documents))]
    weights = TfidfTransformer().fit_transform(counts)
    for matrix in (counts, counts.tocsc(), weights, counts.toarray(), counts.toarray().tolist()):
        assert [row.tolist() for row in ours.inverse_transform(matrix)] == expected


def test_inverse_transform_passes_over_stored_zeros_and_leaves_them():
    vectorizer = NgramVectorizer()
    counts = vectorizer.fit_transform(["a b"])
    counts.data[0] = 0
    assert vectorizer.inverse_transform(counts)[0].tolist() == ["b"]
    assert counts.nnz == 2
    assert vectorizer.inverse_transform(vectorizer.transform([])) == []


@pytest.mark.parametrize("matrix", [[[1]], [[1, 0, 1]], [1, 0], [["a", "b"]], "a b", None])
def test_inverse_transform_refuses_other_matrices(matrix):
    with pytest.raises(NotFittedError):
        NgramVectorizer().inverse_transform(matrix)
    with pytest.raises(ValueError, match=r"^X (has|must be)") as caught:
        NgramVectorizer().fit(["a b"]).inverse_transform(matrix)
    assert isinstance(caught.value, ngram.NgramError)

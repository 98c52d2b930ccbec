"""On small random corpora, with any options, the model equals its plain-Python twin."""

from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from twin import MASKED, UNKNOWN, count_ngrams, make_twin
from twin_checks import (
    CLOSE,
    check_counts,
    check_distribution,
    check_perplexity,
    check_ranking,
    saved_bytes,
)

import ngram

# Prefixes of each other, and letters of one, two and three bytes, to exercise the word order.
WORDS = ["cat", "cats", "dog", "zoo", "ébène", "ant", "кот", "bee", "it's", "ḍal", "elk", "fox"]
STRANGERS = ["quux", "ca"]
BLOCKED = "blorp"
SMOOTHINGS = ["stupid-backoff", "kneser-ney"]


@dataclass
class Case:
    sentences: list
    heldout: list
    options: dict
    compact: bool = False

    def typed(self, tokens):
        if self.options["tokenized"]:
            return " ".join(tokens)
        return " ".join(tokens).replace(" ,", ",").replace(MASKED, BLOCKED)

    def lines(self, sentences):
        """Raw text has two sentences on a line."""
        typed = [self.typed(sentence) for sentence in sentences]
        if self.options["tokenized"]:
            return typed
        return ["! ".join(typed[at : at + 2]) for at in range(0, len(typed), 2)]

    def model(self, **more):
        block = [] if self.options["tokenized"] else [BLOCKED]
        return ngram.build_from_lines(
            self.lines(self.sentences), block=block, compact=self.compact, **self.options, **more
        )

    def twin(self):
        return make_twin(self.sentences, **self.options)

    def texts(self):
        """Every beginning of a sentence that the model has seen, and of one that it has not."""
        for sentence in (self.sentences[0], self.heldout[0]):
            for end in range(len(sentence) + 1):
                yield self.typed(sentence[:end]), sentence[:end]


@st.composite
def sentences_of(draw, words, tokenized):
    word = st.sampled_from(words)
    if tokenized:
        token = st.one_of(word, st.sampled_from([*words, UNKNOWN, MASKED]))
        return draw(st.lists(token, min_size=1, max_size=8))
    steps = st.lists(st.tuples(st.sampled_from([(), (), (), (",",), (MASKED,)]), word), max_size=6)
    return [draw(word), *(token for before, last in draw(steps) for token in (*before, last))]


@st.composite
def cases(draw, smoothings=SMOOTHINGS):
    order = draw(st.integers(1, 6) | st.sampled_from([2, 3, 4, 5, 7, 12, 19, 20]))
    tokenized = draw(st.booleans())
    options = {
        "order": order,
        "tokenized": tokenized,
        "smoothing": draw(st.sampled_from(smoothings)),
    }
    if draw(st.booleans()):
        thresholds = st.lists(st.sampled_from([0, 0, 1, 1, 2, 3]), min_size=1, max_size=order)
        options["prune"] = tuple(sorted(draw(thresholds)))
    if draw(st.integers(0, 3)) == 3:
        options["vocab_size"] = draw(st.integers(1, 8))
    if draw(st.integers(0, 3)) == 3:
        options["min_count"] = draw(st.integers(1, 4))
    words = WORDS[: draw(st.integers(1, len(WORDS)))]
    # Sentences share ends of one long phrase, so that even the longest contexts recur.
    phrase = draw(st.lists(st.sampled_from(words), min_size=order, max_size=order))
    openings = st.sampled_from(
        [phrase, phrase[1:], phrase[order // 2 :], []] if order > 6 else [[]]
    )

    def opened(words):
        return st.builds(list.__add__, openings, sentences_of(words, tokenized))

    distinct = draw(st.lists(opened(words), min_size=1, max_size=12))
    repeats = draw(st.lists(st.sampled_from(distinct), max_size=12))
    # Four of one word, so that no threshold empties the vocabulary.
    sentences = [*distinct, *repeats, [words[0]] * 4]
    heldout = draw(st.lists(opened(words + STRANGERS), min_size=1, max_size=4))
    return Case(sentences, heldout, options, draw(st.booleans()))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@given(cases(["stupid-backoff"]))
def test_tables_hold_exactly_the_counts(case):
    check_counts(case.model(), case.twin())


@given(cases(["stupid-backoff"]))
def test_count_finds_each_ngram_and_no_other(case):
    model, twin = case.model(), case.twin()
    for gram in count_ngrams(case.sentences + case.heldout, twin.order):
        assert model.count(" ".join(gram)) == twin.counts.get(gram, 0), gram


@given(cases(["stupid-backoff"]), st.integers(1, 20))
def test_top_of_a_table_is_its_beginning(case, top):
    model = case.model()
    for order in range(1, case.options["order"] + 1):
        assert list(model.ngrams(order, top=top)) == list(model.ngrams(order))[:top]


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@given(data=st.data())
def test_top_k_equals_ranking_the_whole_vocabulary(smoothing, data):
    case = data.draw(cases([smoothing]))
    model, twin = case.model(), case.twin()
    for typed, text in case.texts():
        check_ranking(model, twin, typed, text, ks=(1, 2, 3, 5, 8, 100))


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@given(data=st.data())
def test_probabilities_sum_to_one_and_equal_the_twins(smoothing, data):
    case = data.draw(cases([smoothing]))
    model, twin = case.model(), case.twin()
    for typed, text in case.texts():
        check_distribution(model, twin, typed, text)


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@given(data=st.data())
def test_score_and_perplexity_equal_the_twins(folder, smoothing, data):
    case = data.draw(cases([smoothing]))
    model, twin = case.model(), case.twin()
    sentences = case.heldout + case.sentences[:3]
    for sentence in sentences:
        assert model.score(case.typed(sentence)) == pytest.approx(twin.log10([sentence]), rel=CLOSE)
    text = "\n".join(case.lines(sentences))
    assert model.score(text) == pytest.approx(twin.log10(sentences), rel=CLOSE)
    (folder / "heldout.txt").write_text(text, encoding="utf-8")
    check_perplexity(model, twin, folder / "heldout.txt", sentences)


@given(cases())
def test_tokenize_gives_the_sentences_back(case):
    assert case.model().tokenize("\n".join(case.lines(case.sentences))) == case.sentences


@given(cases())
def test_a_loaded_model_answers_and_saves_like_the_built_one(folder, case):
    built = case.model()
    built.save(folder / "saved.ngram")
    loaded = ngram.load(folder / "saved.ngram")
    assert list(loaded.vocabulary) == list(built.vocabulary)
    for typed, _ in case.texts():
        assert loaded.rank(typed, k=20) == built.rank(typed, k=20)
        assert loaded.score(f"{typed} cat") == built.score(f"{typed} cat")
    assert saved_bytes(loaded, folder) == (folder / "saved.ngram").read_bytes()


@given(cases(), st.integers(2, 5))
def test_bytes_do_not_depend_on_threads(folder, case, threads):
    alone = saved_bytes(case.model(threads=1), folder)
    assert saved_bytes(case.model(threads=threads), folder) == alone

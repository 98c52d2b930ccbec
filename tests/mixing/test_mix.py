"""`ngram.mix`, against sums in plain Python of what each model says alone."""

import math
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngram

WORDS = ["a", "an", "and", "ant", "bat", "bath", "be", "bee", "cab", "can", "cat", "do"]
LINE = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(" ".join)
CASED_LINE = st.lists(
    st.tuples(st.sampled_from([str, str, str.title, str.upper]), st.sampled_from(WORDS)),
    min_size=1,
    max_size=6,
).map(lambda pairs: " ".join(case(word) for case, word in pairs))
OPTIONS = st.fixed_dictionaries(
    {
        "order": st.integers(1, 4),
        "smoothing": st.sampled_from(["stupid-backoff", "kneser-ney"]),
        "tokenized": st.booleans(),
        "compact": st.booleans(),
        "min_count": st.sampled_from([1, 1, 2]),
    }
)
PARTS = st.lists(
    st.tuples(st.lists(CASED_LINE, min_size=1, max_size=8), OPTIONS, st.floats(0.01, 5)),
    min_size=1,
    max_size=3,
)


def lines(*texts, **options):
    return ngram.build_from_lines(texts, **options)


def plain_mix(models, weights, context):
    """Where any model folds case, a tokenised one is given its commonest spellings."""
    folds, total = not all(each.info()["tokenized"] for each in models), Counter()
    for model, weight in zip(models, weights, strict=True):
        name = {w: w.lower() if folds and w != "_UNK_" else w for w in model.vocabulary}
        commonest = {name[word]: word for word in reversed(model.vocabulary)}
        own = " ".join(commonest.get(word, "zzz") for word in context.split())
        for word in model.vocabulary:
            total[name[word]] += weight / sum(weights) * model.probability(word, own)
    return total


def chained(model, sentences):
    """The log10 probability of one line, a token at a time."""
    total, context = 0.0, ""
    for sentence in sentences:
        for word in [*sentence.split(), "</s>"]:
            total += math.log10(model.probability(word, context))
            context += "! " if word == "</s>" else f"{word} "
    return total


def assert_best(found, scores, k):
    assert [each.score for each in found] == pytest.approx(sorted(scores.values())[::-1][:k])
    by_word = {word.lower(): score for word, score in scores.items()}
    if len(by_word) == len(scores):
        assert [each.score for each in found] == pytest.approx(
            [by_word[each.word.lower()] for each in found]
        )


@settings(max_examples=40)
@given(PARTS, LINE, st.sampled_from(["a", "b", "ca"]), st.integers(1, 5))
def test_against_plain_python(parts, context, typed, k):
    models = [lines(*texts, *texts[:1], **options) for texts, options, _ in parts]
    weights = [weight for _, _, weight in parts]
    both, expected = ngram.mix(models, weights, follow=False), plain_mix(models, weights, context)

    assert sorted(both.vocabulary) == sorted(expected)
    assert {word: both.probability(word, context) for word in expected} == pytest.approx(expected)
    assert sum(expected.values()) == pytest.approx(1)
    forecast = both.predictor.forecast(context)
    assert forecast.distribution() == pytest.approx(
        [expected[word] for word in forecast.vocabulary.words()]
    )
    offered = {word: score for word, score in expected.items() if word.isalpha()}
    assert_best(both.rank(context, k), offered, k)
    fitting = {word: score for word, score in offered.items() if word.startswith(typed)}
    assert_best(both.suggest(f"{context} {typed}", k, correct=False), fitting, k)
    assert both.score(context) == pytest.approx(chained(both, [context]))


@pytest.fixture(scope="module")
def kinds(sample_files, sample_model, tmp_path_factory):
    blogs, news, twitter = sample_files
    arpa = tmp_path_factory.mktemp("mix") / "news.arpa"
    ngram.build(news, tokenized=True, smoothing="kneser-ney").export_arpa(arpa)
    return {
        "plain": sample_model,
        "imported": ngram.import_arpa(arpa),
        "sources": ngram.build({"blogs": blogs, "news": news}, paragraphs=True),
        "tokenised sources": ngram.build({"news": news, "chat": twitter}, tokenized=True),
        "preset": ngram.build(twitter, preset="accurate", block=["world"]),
    }


@pytest.mark.parametrize(
    "names",
    [
        ("plain", "imported"),
        ("imported", "sources", "preset"),
        ("tokenised sources", "plain"),
        ("preset", "preset"),
    ],
    ids=", ".join,
)
def test_every_kind_of_model(kinds, names, tmp_path):
    both = ngram.mix([kinds[name] for name in names])
    for context in ["", "one of the", "Thanks. I love"]:
        scores = {word: both.probability(word, context) for word in both.vocabulary}
        assert sum(scores.values()) == pytest.approx(1, abs=1e-4)
        vocabulary = both.predictor.vocabulary
        offered = {
            w: score for w, score in scores.items() if not vocabulary.hidden[vocabulary.id(w)]
        }
        assert_best(both.rank(context, 20), offered, 20)
        fitting = {word: score for word, score in offered.items() if word.startswith("s")}
        assert_best(both.suggest(f"{context} s", 5, correct=False), fitting, 5)

    sentences = ["the city said it was the best", "I love zzyzx and the game"]
    text, expected = "! ".join(sentences), chained(both, sentences)
    (tmp_path / "text.txt").write_text(text + "\n")
    assert both.score(text) == pytest.approx(expected)
    assert both.score_lines(["", text]).log10[1] == pytest.approx(expected)
    assert next(both.score_files(tmp_path / "text.txt")).log10 == pytest.approx([expected])
    result = both.perplexity(tmp_path / "text.txt")
    assert result.tokens == sum(len(each) + 1 for each in both.tokenize(text)) == 15
    assert result.perplexity == pytest.approx(10 ** (-expected / 15))
    assert result.vocabulary == len(both.vocabulary)


def test_a_word_that_a_model_lacks_gets_nothing_from_it(want_model):
    law = lines("the court rules", smoothing="kneser-ney")
    both = ngram.mix([want_model, law], [0.7, 0.3], follow=False)
    assert both.probability("court", "the") == pytest.approx(0.3 * law.probability("court", "the"))
    assert both.probability("<unk>", "the") == pytest.approx(
        0.7 * want_model.probability("<unk>", "the") + 0.3 * law.probability("<unk>", "the")
    )


@pytest.mark.parametrize("weights", [(1, 1), (1, 0)])
@pytest.mark.parametrize("step", [1, -1])
def test_what_one_model_masks_is_never_suggested(weights, step, tmp_path):
    loose = lines("we eat pizza", "we eat Shit", "we eat rice", tokenized=True, keep_profanity=True)
    both = ngram.mix([loose, lines("we eat", block=["pizza"])][::step], weights[::step])
    with ngram.Personal(both, tmp_path / "me.db") as me:
        me.learn("We eat pizza. " * 5)
        for keyboard in (both, me):
            shown = [keyboard.complete(f"we eat {typed}", 9) for typed in ("", "p", "sh", "piza")]
            shown = {word.lower() for each in shown for word in each}
            shown |= set(keyboard.generate("we eat", 200, seed=1).lower().split())
            assert "rice" in shown
            assert not shown & {"pizza", "shit"}


def test_masked_text_scores_as_an_unknown_word(want_model):
    both = ngram.mix([want_model, lines("mail bo@example.org now", block=["eat"])])
    assert both.tokenize("I want to eat") == [["i", "want", "to", "_UNK_"]]
    assert both.score("we bo@example.org") == pytest.approx(chained(both, ["we bo@example.org"]))
    assert both.score_lines(["i want to eat"]).masked.tolist() == [1]


def test_an_allowed_word_stays_only_if_no_model_masks_it():
    allowing = lines("we read moby-dick", allow=["moby-dick"])
    assert ngram.mix([allowing, lines("we", keep_profanity=True)]).predict("we read", 1) == [
        "moby-dick"
    ]
    assert "moby-dick" not in ngram.mix([allowing, lines("we", block=["moby-dick"])]).predict("", 9)


def test_spellings_come_from_the_models():
    raw = lines("we saw Paris")
    cased, capitals = (lines(each, tokenized=True) for each in ("we saw Rome", "WE SAW BIRDS"))
    both = ngram.mix([capitals, cased, raw])
    assert set(both.predict("We saw")) == {"Paris", "Rome", "birds"}
    assert both.complete("bi", 1) == ["Birds"]


def test_mixes_of_mixes_and_repeats(want_model, sample_model, tmp_path):
    want_model.save(tmp_path / "want.ngram")
    inner = ngram.mix([tmp_path / "want.ngram", sample_model])
    nested = ngram.mix([inner, want_model, want_model], [2, 1, 1], follow=False)
    flat = ngram.mix([want_model, sample_model], [0.75, 0.25], follow=False)
    assert nested.weights == (0.5, 0.25, 0.25)
    assert nested.score("i want to be there") == pytest.approx(flat.score("i want to be there"))
    alone = ngram.mix([want_model, sample_model], [1, 0])
    assert alone.vocabulary == want_model.vocabulary
    assert alone.score("i want to be") == pytest.approx(want_model.score("i want to be"))


def test_a_source_goes_to_the_models_that_have_it(kinds):
    plain, sources = kinds["plain"], kinds["sources"]
    both = ngram.mix([plain, sources], follow=False)
    assert both.sources == ("blogs", "news")
    assert 2 * both.probability("said", "he", source="news") == pytest.approx(
        plain.probability("said", "he") + sources.probability("said", "he", source="news")
    )
    with pytest.raises(ngram.OptionError, match="choose from blogs, news"):
        both.predict("he", source="law")


@pytest.mark.parametrize("follow", [True, False])
def test_fitted_weights_give_the_lowest_perplexity(sample_files, tmp_path, follow):
    blogs, news, twitter = sample_files
    models = [ngram.build(blogs, smoothing="kneser-ney"), ngram.mix([ngram.build(news)])]
    tuned = ngram.mix(models, follow=follow, tune_on=twitter)
    best, (first, second) = tuned.perplexity(twitter).perplexity, tuned.weights
    assert first + second == pytest.approx(1)
    for step in (-0.01, 0.01):
        other = ngram.mix(models, [first + step, second - step], follow=follow)
        assert best < other.perplexity(twitter).perplexity
    assert pickle.loads(pickle.dumps(tuned)).perplexity(twitter).perplexity == pytest.approx(best)
    (tmp_path / "marks.txt").write_text("...")
    with pytest.raises(ngram.InputError, match="no words"):
        ngram.mix(models, tune_on=tmp_path / "marks.txt")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1]}, "one weight for each model"),
        ({"weights": [1, -0.5]}, "a weight is -0.5"),
        ({"weights": [1, math.nan]}, "a weight is nan"),
        ({"weights": [1, math.inf]}, "a weight is inf"),
        ({"weights": [1, "2"]}, "a weight is '2'"),
        ({"weights": [0, 0]}, "every weight is 0"),
        ({"weights": "0.7,0.3"}, "a list of numbers"),
        ({"weights": 0.7}, "a list of numbers"),
        ({"weights": [1, 1], "tune_on": "text.txt"}, "not both"),
        ({"follow": "no"}, "True or False"),
        ({"encoding": "cp1252"}, "without tune_on"),
    ],
)
def test_bad_weights_are_refused(want_model, options, message):
    with pytest.raises(ngram.OptionError, match=message):
        ngram.mix([want_model, want_model], **options)


def test_weights_are_scaled_to_sum_to_1(want_model):
    for weights in ([3, 1], np.float32([0.75, 0.25]), [1.5e308, 0.5e308]):
        assert ngram.mix([want_model] * 2, weights).weights == pytest.approx((0.75, 0.25))


def test_only_models_are_mixed(want_model, tmp_path):
    with pytest.raises(ngram.OptionError, match="no model"):
        ngram.mix([])
    refusal = pytest.raises(ngram.OptionError, match="on top of the mix")
    with ngram.Personal(want_model, tmp_path / "me.db") as me, refusal:
        ngram.mix([want_model, me])


def test_threads_share_a_mix(kinds, sample_files):
    both = ngram.mix(kinds.values())
    text = sample_files[0].read_text()
    texts = [text[at : at + 40] for at in range(0, 6000, 20)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(both.suggest, texts)) == list(map(both.suggest, texts))

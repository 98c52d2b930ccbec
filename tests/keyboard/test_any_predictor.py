"""A predictor in plain Python gets everything that a model does."""

import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

import ngram
from ngram.keyboard.keyboard import Keyboard, warm
from ngram.markers import BOS, UNKNOWN
from ngram.public.language_model import LanguageModel
from ngram.scoring._forecast import DenseForecast
from ngram.scoring.predictor import Predictor
from ngram.store.vocabulary import ListedVocabulary
from ngram.text._scanner import Scanner
from ngram.text.wordlists import text_settings


class AddOneBigrams(Predictor):
    def __init__(self, text):
        self.scanner = Scanner(text_settings())
        found = self.scanner.tokens(text)
        tokens = found.words.strings(found.ids)
        self.vocabulary = ListedVocabulary(tokens, self.scanner)
        self.pairs = Counter(pairwise(tokens))

    def forecast(self, history, source=None):
        (last,), first = self.scanner.context(history, 1)
        counts = np.array([self.pairs[last, word] + 1 for word in self.vocabulary.words()])
        counts[0] = 0  # <s> never follows
        return DenseForecast(self.vocabulary, counts / counts.sum(), first)


@pytest.fixture(scope="module")
def keyboard():
    return Keyboard(AddOneBigrams("I want to go. I want to go. I want to eat. We need to rest."))


def test_prediction(keyboard):
    assert keyboard.predict("we want to", k=2) == ["go", "eat"]
    assert keyboard.predict("", k=1) == ["I"]
    assert keyboard.probability("Go.", "to") == 3 / 15
    assert sum(keyboard.probability(word, "to") for word in keyboard.vocabulary) == pytest.approx(1)
    assert len(keyboard.generate("i", words=5, seed=1).split()) == 6


def test_completion_and_correction(keyboard):
    assert keyboard.complete("i want to E", correct=False) == ["Eat"]
    best = keyboard.suggest("i wnat")[0]
    assert (best.word, best.start, best.kind) == ("want", 2, "correction")


def test_personal_learning(keyboard, tmp_path):
    with ngram.Personal(keyboard, tmp_path / "me.db") as me:
        me.learn("We want to visit Quelmorra. " * 20)
        me.block("go")
        assert me.predict("want to", k=2) == ["visit", "eat"]
        assert me.complete("visit quel") == me.complete("visit qeulm") == ["Quelmorra"]
        assert sum(me.probability(word, "to") for word in me.vocabulary) == pytest.approx(1)


def test_accuracy(keyboard, tmp_path):
    (tmp_path / "typed.txt").write_text("I want to rest")
    # Each word is on show before its first letter, the last in third place.
    assert keyboard.accuracy(tmp_path / "typed.txt") == ngram.Accuracy(4, 75, 100, 73.33)


def test_the_best_among_some_words_leaves_hidden_ones_out(keyboard):
    forecast = keyboard.predictor.forecast("to")
    among = forecast.vocabulary.ids(["</s>", "we", "rest"]).tolist()
    assert [forecast.spell(word) for word, _, _ in forecast.top(5, among)] == ["rest", "we"]


def test_scoring(keyboard):
    model = LanguageModel(keyboard.predictor)
    # There are 11 outcomes. `<s>` was seen 4 times, `we` and `need` once, and `to` 4 times.
    assert len(model.vocabulary) == 11
    expected = [2 / 15, 2 / 12, 2 / 12, 3 / 15, 3 / 13]
    assert [10**each for each, _, _ in model.full_scores("We need to go.")] == pytest.approx(
        expected
    )
    assert model.score("We need to go.") == pytest.approx(math.log10(math.prod(expected)))
    found = model.perplexity_lines(["We need to go."])
    assert (found.perplexity, found.tokens) == (pytest.approx(math.prod(expected) ** -0.2), 5)
    assert model.advance(model.start(), "we")[0] == pytest.approx(math.log10(expected[0]))


@pytest.mark.parametrize(
    "text", ["We zork to go, I want. To eat", "mail a@b.org to go", "to " * 99]
)
def test_every_way_of_scoring_agrees(keyboard, text):
    counted = ngram.build_from_lines(["I want to sleep.", "They want tea."])
    for model in LanguageModel(keyboard.predictor), ngram.mix([keyboard.predictor, counted]):
        stepped = sum(each for each, _, _ in model.full_scores(text))
        assert model.score(text) == pytest.approx(stepped)
        assert model.score_lines([text]).log10 == pytest.approx([stepped])


@pytest.mark.parametrize("options", [{}, {"tokenized": True}, {"block": ["eat"]}])
def test_mixing(keyboard, options):
    counted = ngram.build_from_lines(["i want to sleep", "i want to go"], **options)
    mixed = ngram.mix([keyboard.predictor, counted], [0.25, 0.75], follow=False)
    expected = 0.25 * 3 / 15 + 0.75 * counted.probability("go", "want to")
    assert mixed.probability("go", "want to") == pytest.approx(expected)
    assert mixed.probability("rest", "want to") == pytest.approx(0.25 * 2 / 15)
    assert mixed.predict("i want to", 2) == ["go", "sleep"]
    assert mixed.predictor.is_slow
    assert not counted.predictor.is_slow


def test_tuning_and_comparing(keyboard, tmp_path):
    (tmp_path / "text.txt").write_text("We need to go.")
    models = {"python": keyboard.predictor, "other": ngram.build_from_lines(["to go"] * 9)}
    assert ngram.mix(models.values(), tune_on=tmp_path / "text.txt").weights[0] > 0.5
    python, other = ngram.compare(models, tmp_path / "text.txt")
    alone = LanguageModel(keyboard.predictor).perplexity(tmp_path / "text.txt")
    assert (python.perplexity, python.bytes, python.unknown) == (
        pytest.approx(alone.perplexity),
        0,
        0,
    )
    assert (python.top3, other.unknown) == (100, 2)


def test_an_unknown_context_is_unknown_whatever_the_vocabulary_holds():
    predictor = AddOneBigrams("unknownword go. unknownwordword go. zqxjv go. I eat.")
    go = predictor.vocabulary.id("go")
    assert len(set(predictor.frequencies()[1:3].tolist()) | {predictor.frequencies()[go]}) == 1
    assert predictor.step([BOS, UNKNOWN], go)[0] == pytest.approx(
        math.log10(predictor.frequencies()[go])
    )


def test_wrappers_lead_to_the_model_and_share_its_indexes(keyboard, tmp_path):
    with (
        ngram.Personal(keyboard, tmp_path / "family.db") as family,
        ngram.Personal(family, tmp_path / "me.db") as me,
    ):
        assert (me.innermost, me.predictor.model) == (keyboard, keyboard.predictor)
        assert me.indexes is keyboard.indexes
        family.block("rest")
        assert me.predictor.blocks("rest", "Rest")
        assert not me.predictor.blocks("go", "go")
        with pytest.raises(ngram.OptionError, match="cannot be mixed"):
            ngram.mix([me.predictor])


def test_warming_builds_the_indexes(keyboard):
    fresh, lazy = Keyboard(keyboard.predictor), {"channel", "lexicon"}
    fresh.predict("to")
    assert lazy.isdisjoint(vars(fresh.indexes))
    warm(fresh)
    assert lazy <= vars(fresh.indexes).keys()


def test_threads_share_no_working_memory(keyboard):
    texts = ["i want to g", "we n", "i wnat", "to re"] * 200
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(keyboard.suggest, texts)) == list(map(keyboard.suggest, texts))

"""A predictor in plain Python gets everything that a model does."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

import ngram
from ngram.keyboard.keyboard import Keyboard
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


def test_threads_share_no_working_memory(keyboard):
    texts = ["i want to g", "we n", "i wnat", "to re"] * 200
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(keyboard.suggest, texts)) == list(map(keyboard.suggest, texts))

"""On random text and with random weights, a blend equals its twin, and learns by its gradients."""

import random
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pytest
from blend_twin import (
    SOURCE_INPUTS,
    WINDOW,
    BlendTwin,
    Learned,
    gate_loss,
    network_loss,
    one_hot,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from twin import MARKERS, MASKED

import ngram
from ngram.mixing._network import Network
from ngram.mixing._stream import examples, train_gate
from ngram.mixing.loading import class_network, every_word, open_blend
from ngram.store._packing import unpack
from ngram.training import estimates
from ngram.training.preset import networks, parts
from ngram.training.stages import scanning

EXACT = 1e-9
CLOSE = 5e-4  # the networks use single precision, and a polynomial for exp
WORDS = [a + b + c for a in "bdkmst" for b in "aeiou" for c in ("b", "f", "g", "k", "p", "x", "z")]
BLOCKED = "blorp"
CLASS_MODELS = ((8, 5), (12, 4), (20, 3))
SHAPE = {"hidden": 32, "own_rows": 12, "singled_out": 9}


@dataclass
class Case:
    seed: int
    sources: int
    options: dict
    class_models: int | None = None  # None without the preset
    network: bool = False

    def sentence(self, rng, source):
        """Each source favours other words, and a word has a usual follower."""
        ranks = [int(len(WORDS) ** rng.random()) - 1 + source]
        for _ in range(rng.randrange(9)):
            usual = rng.random() < 0.4
            ranks.append(ranks[-1] // 2 if usual else int(len(WORDS) ** rng.random()) - 1 + source)
        words = [WORDS[rank % len(WORDS)] for rank in ranks]
        if self.seed % 2 and len(words) > 2 and rng.random() < 0.2:
            words[1] = MASKED
        return words

    @cached_property
    def text(self):
        rng, count = random.Random(self.seed), max(self.sources, 1)
        text = [[self.sentence(rng, n) for _ in range(120 // count + n)] for n in range(count)]
        text[0] += [WORDS[at : at + 7] for at in range(0, len(WORDS), 7)]
        return {f"s{n:02}" if self.sources else None: each for n, each in enumerate(text)}

    @cached_property
    def lines(self):
        """Seen and unseen sentences. The last line is longer than the caches."""
        rng = random.Random(-1 - self.seed)
        seen = [sentence for each in self.text.values() for sentence in each]
        fresh = [self.sentence(rng, rng.randrange(len(self.text))) for _ in range(4)]
        mixed = [fresh[0], [*fresh[1], "quux", WORDS[-1]], fresh[0], seen[-1], fresh[1]]
        lines = [[max(seen, key=len)], mixed, rng.choices([*seen, *fresh * 9], k=WINDOW // 5)]
        if self.options["tokenized"]:  # a line is one sentence
            lines[-1] *= 2
            return [[[word for each in line for word in each][: WINDOW + 30]] for line in lines]
        return lines

    def typed(self, tokens):
        text = " ".join(tokens).replace("<s>", "").replace(" </s>", "!").replace("<unk>", "quux")
        return text if self.options["tokenized"] else text.replace(MASKED, BLOCKED)

    @cached_property
    def model(self):
        text = {label: list(map(self.typed, each)) for label, each in self.text.items()}
        options = self.options | {"block": [] if self.options["tokenized"] else [BLOCKED]}
        options["compact"] = self.seed % 2 == 1
        if self.class_models is not None:
            options["preset"] = "accurate"
        rng = np.random.default_rng(self.seed)

        def random_layers(inputs, hidden, outputs, spread):
            shapes = [(inputs, hidden), (hidden, outputs)]
            return networks.Layers(*(rng.normal(0, 0.3, s).astype(np.float32) for s in shapes))

        # A small text gets every part, no line is held out, and the weights stay as drawn.
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(estimates, "CLASS_MODELS", CLASS_MODELS[: self.class_models])
            patch.setattr(parts, "_NETWORKS", [SHAPE] * self.network)
            patch.setattr(estimates, "_TOKENS_PER_CLASS", 1)
            patch.setattr(parts, "_WEIGHTS_PER_TOKEN", 1000)
            patch.setattr(scanning, "TUNING_SHARE", 0)
            patch.setattr(networks, "_NETWORK_EPOCHS", 0)
            patch.setattr(networks.Layers, "untrained", random_layers)
            return ngram.build_from_lines(text.get(None, text), threads=1, **options)

    def layers(self, name):
        first, second = (
            np.frombuffer(self.model.file.section(f"mixture.{name}.{layer}"), np.float16)
            for layer in ("first", "second")
        )
        hidden = SHAPE["hidden"] if name == "network" else networks.GATE_HIDDEN
        return first.astype(float).reshape(-1, hidden), second.astype(float).reshape(hidden, -1)

    @cached_property
    def twin(self):
        if self.class_models is None:
            return BlendTwin(self.text, **self.options)
        file, size = self.model.file, len({*self.model.vocabulary, *MARKERS})
        classes = [
            (order, every_word(unpack(file.section(f"mixture.classes{n}")).astype(np.uint32), size))
            for n, (_, order) in enumerate(CLASS_MODELS[: self.class_models])
        ]
        network = self.layers("network") if self.network else None
        learned = Learned(
            classes, self.layers("gate"), network, SHAPE["own_rows"], SHAPE["singled_out"]
        )
        return BlendTwin(self.text, learned, **self.options)

    @property
    def tolerance(self):
        return {"rel": EXACT if self.class_models is None else CLOSE, "abs": 0}

    def forecasts(self):
        """Yield what is typed, the source that is named, and the twin's distribution."""
        short, mixed, long = ([h for h, _ in self.twin.predicted(line)] for line in self.lines)
        for at, history in enumerate([*short, *mixed[::2], *long[-60::12]]):
            labels = list(self.twin.sources)
            source = labels[-at % len(labels)] if labels and at % 4 == 3 else None
            yield self.typed(history) + " ", source, self.twin.distribution(history, source)


@st.composite
def cases(draw, preset):
    options = {
        "order": draw(st.sampled_from([4, 1, 2, 3, 5, 6])),
        "tokenized": draw(st.booleans()),
        "smoothing": "kneser-ney" if preset or draw(st.booleans()) else "stupid-backoff",
        "vocab_size": draw(st.sampled_from([None, None, 180])),
    }
    options["prune"] = draw(st.sampled_from([(0,), (0,), (0, 1), (0, 0, 2)]))[: options["order"]]
    seed, sources = draw(st.integers(0, 999)), draw(st.sampled_from([3, 1, 2, 6, 18]))
    if not preset:
        return Case(seed, sources, options)
    class_models = draw(st.sampled_from([3, 3, 2, 1, 0])) if options["order"] > 1 else 0
    network = class_models > 0 and draw(st.sampled_from([True, True, False]))
    return Case(seed, draw(st.sampled_from([sources, sources, 0])), options, class_models, network)


def on_random_blends(count):
    def decorate(test):
        test = settings(max_examples=count)(given(data=st.data())(test))
        return pytest.mark.parametrize("preset", [False, True], ids=["sources", "preset"])(test)

    return decorate


def check_best(found, chances, typed, k, tolerance):
    """Sums of floats may round either way, so near ties are free."""
    fitting = {w: p for w, p in chances.items() if w.startswith(typed) and w not in MARKERS}
    assert len(set(found)) == len(found)
    best = sorted(fitting.values(), reverse=True)[:k]
    assert [fitting[word.lower()] for word in found] == pytest.approx(best, **tolerance)


@on_random_blends(20)
def test_probabilities_equal_the_twins(preset, data):
    case = data.draw(cases(preset))
    predictor = case.model.predictor
    for typed, source, chances in case.forecasts():
        ids = predictor.vocabulary.ids(list(chances))
        found = predictor.forecast(typed, source).probabilities(ids)
        np.testing.assert_allclose(found, list(chances.values()), case.tolerance["rel"])


@on_random_blends(10)
def test_top_k_and_completions_equal_ranking_the_twins_vocabulary(preset, data):
    case = data.draw(cases(preset))
    for typed, source, chances in case.forecasts():
        for k in (1, 3, 20):
            ranked = case.model.rank(typed, k, source=source)
            check_best([each.word for each in ranked], chances, "", k, case.tolerance)
            expected = [chances[each.word.lower()] for each in ranked]
            assert [each.score for each in ranked] == pytest.approx(expected, **case.tolerance)
        for start in ("b", "de", "t"):
            found = case.model.complete(typed + start, 3, source=source, correct=False)
            check_best(found, chances, start, 3, case.tolerance)


@on_random_blends(6)
def test_line_scores_equal_the_twins(preset, data):
    case = data.draw(cases(preset))
    typed = ["! ".join(map(case.typed, line)) for line in case.lines]
    expected = [case.twin.log10(line) for line in case.lines]
    found = case.model.score_lines(typed).log10
    assert found == pytest.approx(expected, rel=case.tolerance["rel"] / 20)


@pytest.fixture(scope="module")
def full():
    options = {"order": 4, "tokenized": False, "smoothing": "kneser-ney"}
    return Case(seed=1, sources=3, options=options, class_models=3, network=True)


def finite_differences(loss, layers, step=1e-6):
    gradients = [np.zeros_like(layer) for layer in layers]
    for layer, gradient in zip(layers, gradients, strict=True):
        for place, weight in np.ndenumerate(layer):
            for sign in (1, -1):
                layer[place] = weight + sign * step
                gradient[place] += sign * loss(layers) / (2 * step)
            layer[place] = weight
    return gradients


def check_steps(train, steps, layers, loss):
    """`train(network, start, stop, rate)` takes some of the steps, one for each example."""

    def trained(spans, rate):
        weights = [layer.astype(np.float32) for layer in layers]
        for start, stop in spans:
            train(Network(*weights), start, stop, rate)
        return weights

    taken = [np.zeros_like(layer) for layer in layers]
    for step in range(steps):  # each from the same weights, so that they add up to one gradient
        for total, before, after in zip(taken, layers, trained([(step, step + 1)], 2), strict=True):
            total += (before - after) / (2 * (1 - step / steps))
    for found, expected in zip(taken, finite_differences(loss, layers), strict=True):
        assert np.abs(expected).max() > 0.1
        np.testing.assert_allclose(found, expected, rtol=0, atol=CLOSE * np.abs(expected).max())
    in_turn = trained([(step, step + 1) for step in range(steps)], 0.01)
    for found, expected in zip(trained([(0, steps)], 0.01), in_turn, strict=True):
        np.testing.assert_array_equal(found, expected)


def token_ids(twin, lines):
    """The ids, and the bounds of the lines among them."""
    ids = [[twin.ids[token] for token in twin.tokens(line)] for line in lines]
    return np.concatenate(ids).astype(np.uint32), np.cumsum([0, *map(len, ids)])


def test_the_class_network_learns_by_the_gradient_of_its_loss(full):
    twin, lines = full.twin, full.lines[:2]
    tokens, bounds = token_ids(twin, lines)
    maps = [classes for _, classes in twin.learned.classes]
    inputs, targets = [], []
    for source, line in enumerate(lines):
        for history, token in twin.predicted(line):
            inputs.append(twin.network_inputs(history, one_hot(source, SOURCE_INPUTS)))
            targets.append(twin.targets[twin.ids[token]])
    inputs, targets = np.array(inputs), np.array(targets)

    def train(network, start, stop, rate):
        learner = class_network(network, SHAPE, maps, twin.counts.astype(float))
        learner.train(tokens, bounds[1:], start, stop, len(tokens), rate)

    layers = full.layers("network")
    check_steps(train, len(tokens), layers, lambda each: network_loss(each, inputs, targets))


def test_the_gate_learns_by_the_gradient_of_its_loss(full):
    twin, lines = full.twin, full.lines[:2]
    rows = examples(open_blend(full.model.file), *token_ids(twin, lines), np.array([2, -1]))
    seen = []
    for source, line in zip(["s02", None], lines, strict=True):
        for history, token in twin.predicted(line):
            slots, inputs = twin.weighing(history, source)
            seen.append((inputs, slots[:, twin.ids[token]], slots.sum(axis=1)))
    inputs, given, masses = map(np.array, zip(*seen, strict=True))
    order = np.random.default_rng(0).permutation(len(rows))

    def train(gate, start, stop, rate):
        train_gate(gate, rows, order[start:stop], start, len(rows), rate)

    layers = full.layers("gate")
    check_steps(train, len(rows), layers, lambda each: gate_loss(each, inputs, given, masses))

"""The blend's definitions in plain Python and numpy, to check the compiled one against.

Every part is a vector over the whole vocabulary, in double precision. The twin counts the text
itself, and takes only the word classes and the networks' weights as given. A `line` is a list of
sentences, and a `history` is a line's tokens so far, with `<s>` and `</s>`.
"""

import math
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from twin import BOS, EOS, MARKERS, MASKED, UNKNOWN, KneserNey, limit_vocabulary

# The gate has an output for each slot. A trie takes one for each length of context.
MAIN_SLOT, SOURCE_SLOT, CLASS_SLOT, NETWORK_SLOT, CACHE_SLOT, SLOTS = 0, 6, 12, 26, 27, 32
SOURCE_INPUTS = 16
# Before the gate, where the main trie has 1.
INFERRED_SHARE, NAMED_SHARE, CLASS_SHARE, NETWORK_SHARE, CACHE_SHARE = 1, 6, 0.1, 0.2, 0.03
WINDOW, EVIDENCE, SEEN_WORDS, BLENDED_SOURCES, COMMON_WORDS = 256, 32, 5, 4, 160
TEMPER, SHARED_FLOOR, LEAST_SHARE, RECENCY = 0.5, 0.1, 0.02, 0.95
RAW_DISCOUNTS = (0, 0.75, 1.1, 1.4)


class Learned(NamedTuple):
    """What the preset fits. A network is a pair of layers."""

    classes: list  # for each class trie, its order and each word's class, by id
    gate: tuple
    network: tuple | None
    own_rows: int
    singled_out: int


class Weighing(NamedTuple):
    parts: np.ndarray  # what each slot gives each word, before the gate
    inputs: np.ndarray | None  # the gate's


def softmax(layers, inputs):
    """One hidden layer of rectified units, of which the first is always 1."""
    hidden = np.maximum(inputs @ layers[0], 0)
    hidden[..., 0] = 1
    outputs = np.exp(hidden @ layers[1])
    return outputs / outputs.sum(axis=-1, keepdims=True)


def network_loss(layers, inputs, targets):
    return -np.log(softmax(layers, inputs)[np.arange(len(targets)), targets]).sum()


def gate_loss(layers, inputs, given, masses):
    """Each slot gave the word that came `given`, out of `masses` for all words."""
    scales = softmax(layers, inputs)
    return -np.log((scales * given).sum(axis=1) / (scales * masses).sum(axis=1)).sum()


def one_hot(place, size):
    """All 0 if the place is outside."""
    return (np.arange(size) == place).astype(float)


def current_sentence(history):
    return history[len(history) - 1 - history[::-1].index(BOS) :] if BOS in history else history


class RawDiscounting(KneserNey):
    """What a blend makes of a stupid-backoff trie: fixed discounts of the counts that it kept."""

    def __init__(self, sentences, **options):
        super().__init__(sentences, **options)
        self.adjusted = {gram: count for gram, count in self.counts.items() if gram != (BOS,)}
        self.discounts = dict.fromkeys(self.discounts, RAW_DISCOUNTS)
        self.total, self.released = Counter(), defaultdict(float)
        for gram, count in self.adjusted.items():
            self.total[gram[:-1]] += count
            self.released[gram[:-1]] += self.discount(gram)


class Trie:
    """A Kneser-Ney model as a sum of terms, one for each context, over the blend's symbols."""

    def __init__(self, model, symbols, impossible):
        model.vocabulary = set(symbols) - impossible
        self.model, self.symbols = model, symbols
        self.root = np.array([0 if s in impossible else model.probability(s, ()) for s in symbols])
        self.followers = defaultdict(list)
        for gram in model.counts:
            self.followers[gram[:-1]].append(gram)

    def terms(self, sentence):
        """Yield each seen context's length, term, total and backoff. The terms add up to P."""
        model, left = self.model, 1
        for length in range(min(len(sentence), model.order - 1), 0, -1):
            context = tuple(sentence[-length:])
            if grams := self.followers[context]:
                own = {gram[-1]: model.adjusted[gram] - model.discount(gram) for gram in grams}
                total = model.total[context]
                term = np.array([own.get(symbol, 0) for symbol in self.symbols]) / total
                backoff = model.released[context] / total
                yield length, left * term, total, backoff
                left *= backoff
        yield 0, left * self.root, None, None


class BlendTwin:
    """`text` has the sentences of each source, or all of them under the label None."""

    def __init__(
        self, text, learned=None, *, order, smoothing, tokenized, prune=(0,), vocab_size=None
    ):
        sentences = limit_vocabulary([s for each in text.values() for s in each], vocab_size, 1)
        counts = Counter(token for sentence in sentences for token in (BOS, *sentence, EOS))
        words = sorted(set(counts) - set(MARKERS), key=lambda word: (-counts[word], word.encode()))
        self.words, self.learned, self.tokenized = [*MARKERS, *words], learned, tokenized
        self.ids = {word: id_ for id_, word in enumerate(self.words)}
        self.counts = np.array([max(counts[word], 1) for word in self.words])
        self.impossible = {BOS, MASKED} if tokenized and not counts[MASKED] else {BOS}

        def trie(sentences, symbols=self.words, order=order, kind=KneserNey):
            return Trie(kind(sentences, order=order, prune=prune), symbols, self.impossible)

        self.main = trie(sentences, kind=KneserNey if smoothing == "kneser-ney" else RawDiscounting)
        self.sources = {
            label: trie([list(map(self.known, sentence)) for sentence in each])
            for label, each in text.items()
            if label is not None
        }
        self.class_tries = []
        for class_order, classes in learned.classes if learned else ():
            names = [*MARKERS, *map(str, range(len(MARKERS), classes.max() + 1))]
            name_of = {word: names[each] for word, each in zip(self.words, classes, strict=True)}
            renamed = [[name_of[token] for token in sentence] for sentence in sentences]
            self.class_tries.append((trie(renamed, names, class_order), name_of, classes))
        if learned and learned.network:
            keys = [
                ("class", each) if id_ >= learned.singled_out else ("alone", id_)
                for id_, each in enumerate(learned.classes[0][1])
            ]
            self.targets = np.array([*map(sorted(set(keys)).index, keys)])

    def known(self, token):
        return token if token in self.ids else UNKNOWN

    def tokens(self, line):
        return [self.known(token) for sentence in line for token in (BOS, *sentence, EOS)]

    def within(self, classes):
        """P(word | its class)"""
        return self.counts / np.bincount(classes, self.counts)[classes]

    def source_shares(self, history):
        """The tempered posterior of each source, from its bigrams over the last tokens."""
        logs = np.zeros(len(self.sources))
        for before, word in list(pairwise(history))[-EVIDENCE:]:
            if word not in (BOS, UNKNOWN):
                floor = SHARED_FLOOR * self.main.model.probability(word, ())
                chances = [
                    each.model.probability(word, (before,)) for each in self.sources.values()
                ]
                logs += np.log(np.array(chances) + floor)
        return np.exp(TEMPER * logs) / np.exp(TEMPER * logs).sum()

    def network_inputs(self, history, source_inputs):
        coarse, fine = self.learned.classes[0][1], self.learned.classes[-1][1]
        sizes = (coarse.max() + 1, fine.max() + 1, self.learned.own_rows)
        places = np.zeros((SEEN_WORDS, sum(sizes)))
        for place, word in zip(places, reversed(current_sentence(history)), strict=False):
            id_ = self.ids[word]
            place[:] = np.concatenate([*map(one_hot, (coarse[id_], fine[id_], id_), sizes)])
        return np.concatenate([source_inputs, places.ravel()])

    def caches(self, history, fit):
        """Yield each cache's count of every word, and the count that it holds back."""
        window = [self.ids[token] for token in history[-WINDOW:]]
        places = [at for at in range(1, len(window)) if window[at] >= len(MARKERS)][::-1]

        def count(places, weights=None):
            return np.bincount(np.array(window)[places], weights, len(self.words))

        common = np.arange(len(self.words)) < COMMON_WORDS
        yield fit * count(places) * common, 10
        yield fit * count(places) * ~common, 10
        yield fit * count(places, RECENCY ** np.arange(len(places))), 10
        for n in (1, 2):
            yield count([at for at in places if at >= n and window[at - n : at] == window[-n:]]), 1

    def weighing(self, history, source=None):
        parts, signs = np.zeros((SLOTS, len(self.words))), np.zeros((SLOTS, 3))
        sentence = current_sentence(history)

        def add_trie(trie, symbols, slot, weight, say=1, spread=lambda term: term):
            for length, term, total, backoff in trie.terms(symbols):
                parts[slot + length] += weight * spread(term)
                if length:
                    seen = [0.5, 0.2 * math.log(total), 0.4 * math.log(backoff)]
                    signs[slot + length] += say * np.array(seen)

        add_trie(self.main, sentence, MAIN_SLOT, 1)
        if source is None:
            shares, weight = self.source_shares(history), INFERRED_SHARE
        else:
            shares, weight = np.array([each == source for each in self.sources], float), NAMED_SHARE
        likeliest = sorted(zip(shares, self.sources.values(), strict=True), key=lambda x: -x[0])
        for share, trie in likeliest[:BLENDED_SOURCES]:
            if share >= LEAST_SHARE * shares.max():
                add_trie(trie, sentence, SOURCE_SLOT, weight * share, share)
        if self.learned is None:
            return Weighing(parts, None)

        slot, last_classes = CLASS_SLOT, []
        for trie, name_of, classes in self.class_tries:
            names = [name_of[token] for token in sentence]
            add_trie(
                trie, names, slot, CLASS_SHARE, 1, lambda term, c=classes: term[c] * self.within(c)
            )
            slot += trie.model.order
            last = [*(classes[self.ids[token]] for token in reversed(sentence)), -1][:2]
            last_classes += [one_hot(each, len(trie.symbols)) for each in last]

        source_inputs = np.bincount(np.arange(len(shares)) % SOURCE_INPUTS, shares, SOURCE_INPUTS)
        fit = 1  # how much likelier the network finds a word here than anywhere
        if self.learned.network:
            told = source_inputs if self.sources else one_hot(0, SOURCE_INPUTS)
            chances = softmax(self.learned.network, self.network_inputs(history, told))
            chances = chances[: self.targets.max() + 1]
            chances[[self.ids[marker] for marker in self.impossible]] = 0
            of_words = chances[self.targets] * self.within(self.targets)
            parts[NETWORK_SLOT] = NETWORK_SHARE * of_words
            signs[NETWORK_SLOT, 0] = 3 + math.log(np.linalg.norm(NETWORK_SHARE * chances))
            fit = of_words / (self.counts / self.counts.sum())

        for slot, (counts, held_back) in enumerate(self.caches(history, fit), CACHE_SLOT):
            if counts.any():
                parts[slot] = CACHE_SHARE * counts / (counts.sum() + held_back)
                signs[slot, :2] = 0.5, 0.4 * math.log(1 + counts.sum())

        length = 0.3 * math.log(min(len(history), WINDOW))
        of_line = [1, length, source is not None, shares.max(initial=0)]
        inputs = [signs.ravel(), of_line, source_inputs, *last_classes[:4]]
        return Weighing(parts, np.concatenate(inputs))

    def distribution(self, history, source=None):
        parts, inputs = self.weighing(history, source)
        scores = softmax(self.learned.gate, inputs) @ parts if self.learned else parts.sum(axis=0)
        chances = dict(zip(self.words, scores / scores.sum(), strict=True))
        return {word: chances[word] for word in self.words if word not in self.impossible}

    def predicted(self, line):
        """Yield each token that is predicted, after its history."""
        tokens = self.tokens(line)
        return ((tokens[:at], token) for at, token in enumerate(tokens) if token != BOS)

    def log10(self, line):
        scored_as = {} if self.tokenized else {MASKED: UNKNOWN}
        share = 1 if self.tokenized else min(1, 1e-7 / self.distribution([EOS])[UNKNOWN])
        return math.fsum(
            math.log10(self.distribution(history)[scored_as.get(token, token)])
            + math.log10(share) * (token in (UNKNOWN, MASKED))
            for history, token in self.predicted(line)
        )

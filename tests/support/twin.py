"""The model's definitions in plain Python, slow and direct, to check the compiled core against.

A twin takes sentences that are already lists of tokens. A `text` is the tokens of a sentence
so far, and a `context` is the tuple of them, `<s>` included, that the model's order can see.
"""

import math
from collections import Counter, defaultdict

BOS, EOS, UNKNOWN, MASKED = MARKERS = ("<s>", "</s>", "<unk>", "_UNK_")
FALLBACK_DISCOUNTS = (0, 0.5, 1, 1.5)


def make_twin(sentences, *, smoothing="stupid-backoff", **options):
    return {"stupid-backoff": StupidBackoff, "kneser-ney": KneserNey}[smoothing](
        sentences, **options
    )


def limit_vocabulary(sentences, vocab_size, min_count):
    """Put `<unk>` in place of each word that is too rare."""
    seen = Counter(token for sentence in sentences for token in sentence if token not in MARKERS)
    words = sorted(seen, key=lambda word: (-seen[word], word.encode()))
    kept = {word for word in words[:vocab_size] if seen[word] >= min_count}.union(MARKERS)
    return [[token if token in kept else UNKNOWN for token in sentence] for sentence in sentences]


def count_ngrams(sentences, order):
    counts = Counter()
    for sentence in sentences:
        tokens = (BOS, *sentence, EOS)
        for length in range(1, order + 1):
            counts.update(tokens[at : at + length] for at in range(len(tokens) - length + 1))
    return counts


class Twin:
    """Counts, pruning and evaluation. A smoothing adds `score` and `probability`."""

    def __init__(
        self, sentences, *, order=3, tokenized=False, prune=(0,), vocab_size=None, min_count=1
    ):
        self.order, self.tokenized = order, tokenized
        self.unpruned = count_ngrams(limit_vocabulary(sentences, vocab_size, min_count), order)
        self.counts = {
            gram: count
            for gram, count in self.unpruned.items()
            if count > prune[min(len(gram), len(prune)) - 1]
            or (len(gram) == 1 and gram[0] in MARKERS)
        }
        self.vocabulary = {gram[0] for gram in self.counts if len(gram) == 1} - {BOS}
        self.vocabulary |= {UNKNOWN} if tokenized else {UNKNOWN, MASKED}

    def ngrams(self, order):
        return {gram: count for gram, count in self.counts.items() if len(gram) == order}

    def known(self, token):
        return token if token in self.vocabulary else UNKNOWN

    def context(self, text):
        visible = self.order - 1
        return (BOS, *map(self.known, text[-visible:]))[-visible:] if visible else ()

    def matched_order(self, word, context):
        """The length of the longest n-gram that the model holds for `word` after `context`."""
        while context and (*context, word) not in self.counts:
            context = context[1:]
        return len(context) + 1

    def scored_tokens(self, sentences):
        """Yield each token, as the model knows it, with its log10 probability."""
        for sentence in sentences:
            for at, token in enumerate(map(self.known, [*sentence, EOS])):
                context = self.context(sentence[max(0, at - self.order) : at])
                token = UNKNOWN if token == MASKED and not self.tokenized else token
                yield token, self.word_log10(token, context)

    def word_log10(self, token, context):
        """In raw text an unknown word gets a share of `<unk>`."""
        share = 1
        if token == UNKNOWN and not self.tokenized:
            share = min(1, 1e-7 / self.probability(UNKNOWN, ()))
        return math.log10(share * self.probability(token, context))

    def log10(self, sentences):
        return math.fsum(log for _, log in self.scored_tokens(sentences))

    def perplexity(self, sentences):
        scored = list(self.scored_tokens(sentences))
        known = [log for token, log in scored if token != UNKNOWN]
        return {
            "perplexity": 10 ** -(math.fsum(log for _, log in scored) / len(scored)),
            "perplexity_known": 10 ** -(math.fsum(known) / len(known)),
            "tokens": len(scored),
            "unknown": len(scored) - len(known),
            "masked": 0 if self.tokenized else sum(each.count(MASKED) for each in sentences),
            "sentences": len(sentences),
            "vocabulary": len(self.vocabulary),
        }


class StupidBackoff(Twin):
    """Brants et al. (2007), with the factor 2/5, normalised by summing over the vocabulary."""

    def __init__(self, sentences, **options):
        super().__init__(sentences, **options)
        self.tokens = sum(len(sentence) + 1 for sentence in sentences)
        self.normalisers = {}

    def score(self, word, context):
        backoffs = len(context) + 1 - self.matched_order(word, context)
        matched = context[backoffs:]
        count = self.counts.get((*matched, word), 1)  # only an unseen marker is missing
        total = self.counts[matched] if matched else self.tokens
        return (count * 2**backoffs) / (total * 5**backoffs)  # one division keeps ties exact

    def probability(self, word, context):
        if context not in self.normalisers:
            scores = (self.score(other, context) for other in self.vocabulary)
            self.normalisers[context] = math.fsum(scores)
        return self.score(word, context) / self.normalisers[context]

    def ranking(self, words, context):
        """Best first. Ties go by each shorter context in turn, then frequency, then spelling."""

        def place(word):
            scores = [-self.score(word, context[drop:]) for drop in range(len(context) + 1)]
            return scores, word.encode()

        return sorted(words, key=place)


class KneserNey(Twin):
    """Interpolated modified Kneser-Ney (Chen and Goodman 1998), with lmplz's conventions."""

    def __init__(self, sentences, **options):
        super().__init__(sentences, **options)
        left_words = Counter(gram[1:] for gram in self.unpruned)
        self.adjusted = {
            gram: count if len(gram) == self.order or gram[0] == BOS else left_words[gram]
            for gram, count in self.unpruned.items()
            if gram != (BOS,)
        }
        self.discounts = {n: self.estimate_discounts(n) for n in range(1, self.order + 1)}
        self.total = Counter()
        self.released = defaultdict(float)
        for gram, adjusted in self.adjusted.items():
            self.total[gram[:-1]] += adjusted
            self.released[gram[:-1]] += self.discount(gram) if gram in self.counts else adjusted

    def estimate_discounts(self, order):
        t = Counter(adjusted for gram, adjusted in self.adjusted.items() if len(gram) == order)
        if not (t[1] and t[2] and t[3]):
            return FALLBACK_DISCOUNTS
        y = t[1] / (t[1] + 2 * t[2])
        discounts = (0, *(k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)))
        # A discount of 0 could leave a context with nothing for the words it has not seen.
        return discounts if all(0 < discounts[k] <= k for k in (1, 2, 3)) else FALLBACK_DISCOUNTS

    def discount(self, gram):
        return self.discounts[len(gram)][min(self.adjusted[gram], 3)]

    def probability(self, word, context):
        shorter = self.probability(word, context[1:]) if context else 1 / len(self.vocabulary)
        if context not in self.total:
            return shorter
        gram = (*context, word)
        own = self.adjusted[gram] - self.discount(gram) if gram in self.counts else 0
        return (own + self.released[context] * shorter) / self.total[context]

    score = probability

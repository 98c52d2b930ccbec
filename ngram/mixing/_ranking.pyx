"""The predictor of a blend, and its forecasts."""

cimport cython
from libc.math cimport log10
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

import numpy as np

from ngram.scoring._lines import LEAST_PROBABILITY
from ngram.scoring.predictor import source_number
from ngram.text.paragraphs import last_line

from ngram._types cimport BOS, EOS, MARKER_COUNT, u8, u32, u64
from ngram.mixing._classes cimport Classes
from ngram.mixing._blend cimport (
    CACHE_SLOT, CACHES, CLASS_MODELS, EVIDENCE, MOST_PARTS, NETWORK_SLOT, RECURRENT_SLOT, SLOTS,
    Blend, Part, Weighing, recurrent_score,
)
from ngram.mixing._network cimport MOST_OUTPUTS
from ngram.mixing._recurrent cimport WINDOW, Recall
from ngram.scoring._followers cimport Cursor, advance, has_passed, open_cursor
from ngram.scoring._forecast cimport Forecast, ScoredWord, Selection, weight_of
from ngram.scoring._pool cimport Pool
from ngram.scoring._scorer cimport Scorer, root_score
from ngram.scoring._selection cimport DECODES_PER_LOOKUP
from ngram.scoring._top cimport keep_best, sort_best
from ngram.store._bits cimport BLOCK
from ngram.store._level cimport (
    NARROW, Range, block_stop, follower_count, read_counts, read_words,
)
from ngram.store._vocabulary cimport Vocabulary

include "_drawing.pxi"
include "_ranker.pxi"


cdef class BlendForecast(Forecast):
    cdef BlendPredictor predictor
    cdef Weighing weighing
    cdef vector[float] shortlisted

    cdef double score(self, u32 word) noexcept:
        return self.predictor.blend.probability(&self.weighing, word)

    cdef int order(self, u32 word) noexcept:
        cdef double by_slot[SLOTS]
        return self.predictor.blend.split(&self.weighing, word, by_slot)

    def draw(self, random):
        return self.predictor.drawer.draw(&self.weighing, random)

    cdef int add_scores(self, double weight, double *out) except -1:
        cdef Ranker ranker = <Ranker>self.predictor.rankers.take()
        ranker.add_all(&self.weighing, weight, out)
        self.predictor.rankers.give_back(ranker)
        return 0

    cdef int best(self, size_t k, const Selection *selection, vector[ScoredWord] *out) except -1:
        cdef Ranker ranker = <Ranker>self.predictor.rankers.take()
        ranker.run(&self.weighing, k, selection)
        out.clear()
        for each in ranker.best:
            out.push_back(ScoredWord(each.word, self.order(each.word), each.score))
        self.predictor.rankers.give_back(ranker)
        return 0


def new_reader(blend):
    from ngram.mixing._stream import BlendReader  # only whole texts need this module

    return BlendReader(blend)


cdef class BlendPredictor:
    cdef readonly object scanner
    cdef readonly Vocabulary vocabulary
    cdef readonly Scorer main
    cdef Blend blend
    cdef Drawer drawer
    cdef Recall recall  # the GIL keeps it to one call at a time
    cdef tuple sources
    cdef Pool rankers, readers

    reads_lines = True

    def __cinit__(self, scanner, Vocabulary vocabulary not None, Blend blend not None, sources):
        if vocabulary.size != blend.counts.shape[0] or <size_t>len(sources) != blend.sources.size():
            raise ValueError("the blend is over another vocabulary, or other sources")
        self.scanner, self.vocabulary, self.blend = scanner, vocabulary, blend
        self.main, self.sources, self.drawer = blend.main, tuple(sources), Drawer(blend)
        self.recall = None if blend.recurrent is None else Recall(blend.recurrent)
        self.rankers, self.readers = Pool(Ranker, blend, vocabulary.hidden), Pool(new_reader, blend)
        self.rankers.give_back(self.rankers.take())  # so that the first search does not wait

    def probabilities(self, tokens, lines):
        reader = self.readers.take()
        found = reader.probabilities(tokens, lines, not self.scanner.settings.tokenized)
        self.readers.give_back(reader)
        return found

    def forecast(self, str history not None, source=None):
        cdef u32 line[WINDOW]
        cdef list tokens
        history = last_line(self.scanner.settings.paragraphs, history)
        tokens, first = self.scanner.history(history, self.reach)
        cdef size_t at, count = len(tokens)
        for at in range(count):
            line[at] = self.vocabulary.id(tokens[at])
        cdef BlendForecast forecast = self.forecast_after(line, count, source)
        forecast.first = first
        return forecast

    @property
    def reach(self):
        """The largest number of earlier tokens that affect a forecast."""
        return EVIDENCE + 1 if self.blend.gate is None else WINDOW

    def step(self, list context not None, u32 word):
        """Return a word's (log10, length of the n-gram matched) after a line's tokens so far."""
        if max(context + [word]) >= self.vocabulary.size:
            raise ValueError("a token is outside the vocabulary")
        if not context or context[0] != BOS:
            context = [EOS, *context]  # no n-gram goes on from it, so it stands for no context
        cdef vector[u32] line = context[max(0, len(context) - self.reach):]
        cdef BlendForecast forecast = self.forecast_after(line.data(), line.size(), None)
        return log10(max(forecast.probability(word), LEAST_PROBABILITY)), forecast.order(word)

    cdef BlendForecast forecast_after(self, const u32 *line, size_t count, source):
        cdef BlendForecast forecast = BlendForecast.__new__(BlendForecast)
        cdef vector[double] evidence, shares
        cdef size_t at
        shares.resize(self.blend.sources.size())
        if source is None:
            evidence.resize(EVIDENCE * shares.size())
            for at in range(count - min(count, <size_t>EVIDENCE), count):
                self.blend.observe(line, at, NULL, evidence.data())
            self.blend.infer(evidence.data(), count, shares.data())
        else:
            shares[source_number(self.sources, source)] = 1
        if self.recall is not None:
            forecast.shortlisted.resize(self.blend.recurrent.words.outputs)
            forecast.weighing.shortlisted = forecast.shortlisted.data()
        self.blend.open(
            line, count, NULL, shares.data(), source is not None, self.recall, &forecast.weighing
        )
        self.blend.weigh(&forecast.weighing)
        forecast.vocabulary, forecast.predictor = self.vocabulary, self
        forecast.previous = line[count - 1]
        return forecast

"""Score a word at a time, from a state that holds what the model needs of the words before."""

import numpy as np

from ngram.errors import OptionError
from ngram.markers import MARKERS
from ngram.scoring.predictor import candidate_id, word_tokens

cimport cython
from cpython.object cimport PyObject_RichCompare
from libc.math cimport log10
from libcpp.vector cimport vector

from ngram._types cimport BOS, EOS, MASKED, MAX_ORDER, UNKNOWN, u32, u64
from ngram.scoring._lines cimport LineScorer, Step, Suffix
from ngram.scoring._scorer cimport ARPA, CERTAIN, LOG_STEPS, decoded
from ngram.store._vocabulary cimport Vocabulary

# The score of a word as a program gives it, which may be several tokens.
cdef struct WordScore:
    double log10
    int matched
    bint unknown

cdef enum:
    MOST_SHORT = 1 << 18  # characters; more are scored in sorted batches, on all cores
SHORT_TEXT = MOST_SHORT

cdef u64 steppers_made = 0


cdef class State:
    """The tokens that bear on the next word. Equal states of one model score alike."""

    cdef vector[u32] words  # oldest first
    cdef u32 size  # the size of the ids' vocabulary, or 0 for a start, which fits any model
    cdef vector[Suffix] suffixes  # where the words lie in the model, to save finding them again
    cdef u64 found_by  # the `signature` of the stepper that wrote `suffixes`, or 0

    def __richcmp__(self, other, int operation):
        if not isinstance(other, State):
            return NotImplemented
        cdef State that = other
        order = (self.words > that.words) - (self.words < that.words)
        return PyObject_RichCompare(order, 0, operation)

    def __hash__(self):
        cdef u64 mixed = self.words.size()
        cdef u32 word
        for word in self.words:
            mixed = (mixed ^ mixed >> 29 ^ word) * 0x9E3779B97F4A7C15ULL
        return <Py_ssize_t>(mixed >> 1)

    def __reduce__(self):
        return restored_state, (type(self), self.words, self.size)

    cdef inline int begin(self, bint bos) except -1:
        self.words.assign(<size_t>bos, <u32>BOS)
        self.size = self.found_by = 0
        return 0


def restored_state(kind, vector[u32] words, u32 size):
    cdef State state = kind()
    if any([word >= max(size, BOS + 1) for word in words]):
        raise ValueError("the state has a word outside its vocabulary")
    state.words, state.size = words, size
    return state


@cython.final
cdef class Stepper:
    """Steps a single trie through its `lines`, and any other predictor through its `step`."""

    cdef object predictor, scanner
    cdef Vocabulary vocabulary
    cdef LineScorer lines
    cdef readonly size_t reach  # the most tokens that a state holds
    cdef readonly bint raw  # whether the model reads raw text
    cdef readonly bint splits  # whether the model splits words into units
    cdef bint reads_lines
    cdef u64 number  # differs for each stepper
    cdef double share_log10  # log10 of the share of `<unk>` that one unknown word gets

    def __cinit__(self, predictor, double unknown_share=1):
        global steppers_made
        steppers_made += 1
        self.number, self.share_log10 = steppers_made, log10(unknown_share)
        self.predictor, self.vocabulary = predictor, predictor.vocabulary
        self.scanner, self.reads_lines = predictor.scanner, predictor.reads_lines
        self.raw = not self.scanner.settings.tokenized
        self.splits = bool(self.scanner.settings.units)
        self.lines = predictor.lines
        self.reach = predictor.reach if self.lines is None else self.lines.order - 1

    cdef inline u32 token_id(self, str token) except? 0:
        return self.vocabulary.id(token) if self.lines is None else self.lines.token_id(token)

    cdef inline bint is_unknown(self, u32 word) noexcept:
        return word == UNKNOWN or (word == MASKED and self.raw)

    cdef inline u64 signature(self) noexcept:
        return 2 * self.number + self.lines.indexed

    cdef Step step_trie(self, State state, u32 word, State out) except *:
        cdef Suffix turns[2][MAX_ORDER]
        cdef u32 ngram[MAX_ORDER]
        cdef const Suffix *before = state.suffixes.data()
        cdef int i, length = min(state.words.size(), self.reach), count = state.suffixes.size()
        for i in range(length):
            ngram[i] = state.words[state.words.size() - length + i]
        ngram[length] = word
        if state.found_by != self.signature():
            count = 0
            for i in range(length):
                self.lines.step(before, count, ngram[i], turns[i & 1], &count)
                before = turns[i & 1]
        cdef Suffix *after = turns[length & 1]
        cdef Step step = self.lines.step(before, count, word, after, &count)
        out.found_by = 0  # until both vectors have been allocated
        out.words.assign(&ngram[0] + length + 1 - count, &ngram[0] + length + 1)
        out.suffixes.assign(after, after + count)
        out.found_by = self.signature()
        return step

    cdef int push(self, State state, u32 word, State out, WordScore *scored) except -1:
        """Add a token's score to `scored`, and write the next state. `out` may be `state`."""
        cdef size_t count = min(state.words.size(), self.reach)
        cdef Step step
        if state.size and state.size != self.vocabulary.size:
            raise OptionError("the state belongs to another model; start one with this model")
        if word == BOS:
            step = Step(self.bos_log10(state), 1)
            out.begin(self.reach > 0)
        elif self.lines is not None:
            step = self.step_trie(state, word, out)
        else:
            words = list(state.words)[state.words.size() - count:]
            step.log10, step.matched = self.predictor.step(
                words, UNKNOWN if self.is_unknown(word) else word
            )
            words.append(word)
            out.words, out.found_by = words[count == self.reach:], 0
        out.size = self.vocabulary.size
        scored.log10 += step.log10 + (self.share_log10 if self.is_unknown(word) else 0)
        scored.matched = step.matched
        scored.unknown |= self.is_unknown(word)
        return 0

    cdef double bos_log10(self, State state) except? 1:
        """Score `<s>` given as a word: its entry in the ARPA file, after the context's backoffs.

        An unknown word meets the same backoffs.
        """
        cdef WordScore after = WordScore(0, 0, False), alone = after
        self.push(state, UNKNOWN, State(), &after)
        self.push(State(), UNKNOWN, State(), &alone)
        cdef double entry = -99  # the format's name for a probability of 0
        if self.lines is not None and self.lines.lookup.scorer.smoothing == ARPA:
            stored = self.lines.lookup.scorer.trie.counts(np.full((1, 1), BOS, np.uint32))[0]
            stored = decoded(self.lines.lookup.scorer.probabilities, 1, stored)
            entry = (<double>stored - <double>CERTAIN) / <double>LOG_STEPS
        return entry + after.log10 - alone.log10

    cdef int read(self, State state, str word, State out, WordScore *scored) except -1:
        """Push the tokens of what stands between spaces. In raw text there may be any number."""
        cdef u32 id_ = self.token_id(word)
        if word in MARKERS if self.splits else id_ != UNKNOWN or not self.raw:
            return self.push(state, id_, out, scored)
        tokens = word_tokens(word, self.scanner)
        if self.splits:
            is_first = not state.size or not state.words.empty() and state.words.back() == BOS
            tokens = self.scanner.splitter().split_words(tokens, not is_first)
        out.words, out.size, out.found_by = state.words, state.size, 0
        for token in tokens:
            self.push(out, self.token_id(token), out, scored)
        return 0

    cdef u32 word_id(self, str word) except? 0:
        """Return a word's id as `probability` reads it, but MASKED for masked text."""
        cdef u32 id_ = self.token_id(word)
        if id_ != UNKNOWN or not (self.raw or self.splits or self.vocabulary.cased) and (
            word.isalnum()  # one token as it stands
        ):
            return id_
        return candidate_id(word, self.scanner, self.vocabulary, MASKED)

    def knows(self, str word not None):
        try:
            return not self.is_unknown(self.word_id(word))
        except OptionError:
            return False

    def start(self, bint bos=True):
        cdef State state = State.__new__(State)
        state.begin(bos and self.reach > 0)
        return state

    cdef State after(self, State state, u32 word, WordScore *scored):
        """Push a token and return the new state. After `</s>`, that opens the next sentence."""
        if word >= self.vocabulary.size:
            raise ValueError("the word is outside the vocabulary")
        if self.lines is not None and state.found_by == self.signature():
            self.lines.lookup.prefetch(state.suffixes.data(), state.suffixes.size(), word)
        cdef State out = State.__new__(State)
        out.words.reserve(state.words.size() + 1)  # here, since allocating fills the wait
        out.suffixes.reserve(state.suffixes.size() + 1)
        self.push(state, word, out, scored)
        if word == EOS and self.reads_lines:
            out.found_by = 0
            out.words.push_back(BOS)
            if out.words.size() > self.reach:
                out.words.erase(out.words.begin())
        elif word == EOS:
            out.begin(self.reach > 0)
        return out

    def advance(self, State state not None, str word not None):
        return self.advanced(state, word)

    cdef tuple advanced(self, State state, str word):
        cdef WordScore scored = WordScore(0, 0, False)
        state = self.after(state, self.word_id(word), &scored)
        if scored.unknown and word == "<unk>":  # the marker stands for all unknown words
            scored.log10 -= self.share_log10
        return scored.log10, state

    def scores(self, State state not None, words):
        """Return (log10, length of the n-gram matched, unknown) for each id other than `<s>`."""
        cdef WordScore scored
        cdef list found = []
        for word in words:
            if word != BOS:
                scored = WordScore(0, 0, False)
                state = self.after(state, word, &scored)
                found.append((scored.log10, scored.matched, scored.unknown))
        return found

    def advance_text(self, State state not None, str word not None):
        """Return (log10, unknown, next state) for any text that stands between two spaces."""
        cdef State out = State.__new__(State)
        cdef WordScore scored = WordScore(0, 0, False)
        self.read(state, word, out, &scored)
        return scored.log10, scored.unknown, out

    def step(self, list context not None, u32 word):
        """Return a word's (log10, length of the n-gram matched) after a line's tokens so far."""
        if self.lines is None:
            return self.predictor.step(context, word)
        cdef State state = State.__new__(State)
        for each in context[max(0, len(context) - <Py_ssize_t>self.reach):]:
            if each == BOS:
                state.words.clear()
            if each >= self.vocabulary.size:
                raise ValueError("a token is outside the vocabulary")
            state.words.push_back(each)
        return self.scores(state, [word])[0][:2]


cdef class ShortCalls:
    """The calls of a language model that are so short that a Python frame would slow them.

    A subclass defines `stepper`, `_lines` and `_score_long`.
    """

    cdef Stepper own_stepper
    cdef LineScorer own_lines

    def __getstate__(self):
        return self.__dict__

    def score(self, text, bint bos=True, bint eos=True):
        """score($self, text, bos=True, eos=True)\n--\n
        Give the log10 probability of the text, sentence ends included.

        A text without words is one empty sentence. Without `bos` the first sentence has no `<s>`,
        and without `eos` the last has no `</s>`.
        """
        if self.own_lines is None:
            self.own_lines = self._lines
        if self.own_lines is not None and isinstance(text, str) and (
            len(text) <= MOST_SHORT or not (bos and eos)
        ):
            return self.own_lines.score(as_text(text), bos, eos)
        return self._score_long(text, bos, eos)

    def advance(self, State state not None, str word not None):
        """advance($self, state, word)\n--\n
        Give the word's log10 probability, and the state after it. `</s>` ends a sentence.
        """
        if self.own_stepper is None:
            self.own_stepper = self.stepper
        return self.own_stepper.advanced(state, word)


include "_kenlm.pxi"

# The calls of KenLM's module that programs make in their inner loops. Its scores are floats.

from cpython.unicode cimport PyUnicode_AsUTF8AndSize

from ngram._types cimport u8
from ngram.store._kenlm cimport KenlmTables, Recent


cdef str as_text(data):
    if isinstance(data, str):
        return <str>data if type(data) is str else str.__str__(data)
    if isinstance(data, bytes):
        return (<bytes>data).decode("utf-8", "replace")
    raise TypeError(f"Cannot convert {type(data)} to string")


cdef list spaced_words(str text):
    """Split the text at ASCII white space only, as KenLM does."""
    return [word.decode() for word in text.encode().split()]


cdef bint is_read_otherwise(str text) except -1:
    """Tell whether the tokeniser may read this text differently from KenLM.

    The tokeniser drops a byte order mark, and has rules for markers and inner line breaks.
    """
    text = text.rstrip("\r\n")
    return "<" in text or "\n" in text or "\r" in text or "\ufeff" in text


cdef class KenlmState(State):
    """A state that a model's calls write into."""

    cdef Recent recent  # the words as the binary file `owner` holds them, to save looking them up
    cdef void *owner


include "_kenlm_binary.pxi"


cdef class FullScoreReturn:
    cdef readonly float log_prob
    cdef readonly int ngram_length
    cdef readonly bint oov

    def __cinit__(self, float log_prob, int ngram_length, bint oov):
        self.log_prob, self.ngram_length, self.oov = log_prob, ngram_length, oov

    def __repr__(self):
        return f"FullScoreReturn({self.log_prob!r}, {self.ngram_length}, {self.oov})"


cdef class KenlmCalls:
    cdef Stepper stepper
    cdef object model
    cdef KenlmTables tables  # of a binary file, in place of the other two

    def __init__(self, model):
        self.tables = model if isinstance(model, KenlmTables) else None
        if self.tables is None:
            self.stepper, self.model = model.stepper, model

    cdef inline Stepper opened(self):
        if self.stepper is None:
            raise TypeError("the model is not open; call Model.__init__ with a path")
        return self.stepper

    cdef inline WordScore advance(self, State state, str word, KenlmState out) except *:
        cdef WordScore scored = WordScore(0, 0, False)
        if self.tables is not None:
            return binary_step(self.tables, state, binary_id(self.tables, word), out)
        self.opened().read(state, word, out, &scored)
        return scored

    def BeginSentenceWrite(self, KenlmState state not None):
        state.begin(True)

    def NullContextWrite(self, KenlmState state not None):
        state.begin(False)

    def BaseScore(self, State in_state not None, str word not None, KenlmState out_state not None):
        """Return the word's log10 probability, and write the state after it to `out_state`."""
        return <float>self.advance(in_state, word, out_state).log10

    def BaseFullScore(
        self, State in_state not None, str word not None, KenlmState out_state not None
    ):
        cdef WordScore scored = self.advance(in_state, word, out_state)
        return FullScoreReturn(scored.log10, scored.matched, scored.unknown)

    def score(self, sentence, bint bos=True, bint eos=True):
        """Return the sentence's log10 probability."""
        if self.tables is not None:
            return binary_score(self.tables, sentence, bos, eos)
        cdef Stepper stepper = self.opened()
        cdef str text = as_text(sentence)
        if stepper.raw or stepper.splits:
            return <float><double>self.model.score(text, bos, eos)
        if stepper.lines is None or is_read_otherwise(text):
            return <float><double>sum([each[0] for each in self._word_scores(text, bos, eos)])
        return <float>stepper.lines.score(text, bos, eos)

    def _word_scores(self, sentence, bint bos, bint eos):
        """Return (log10, length of the n-gram matched, unknown) for each word, read on its own."""
        if self.tables is not None:
            return binary_word_scores(self.tables, sentence, bos, eos)
        cdef Stepper stepper = self.opened()
        cdef State state = stepper.start(bos)
        cdef WordScore scored
        cdef list found = []
        for word in spaced_words(as_text(sentence)) + ["</s>"] * eos:
            scored = WordScore(0, 0, False)
            stepper.read(state, word, state, &scored)
            found.append((<float>scored.log10, scored.matched, scored.unknown))
        return found

    def __contains__(self, word):
        if self.tables is not None:
            return self.tables.id(word if type(word) is bytes else as_text(word).encode()) != 0
        cdef Stepper stepper = self.opened()
        if stepper.splits:
            return not stepper.advance_text(stepper.start(), as_text(word))[1]
        if stepper.raw:
            return stepper.knows(as_text(word))
        return stepper.token_id(as_text(word)) != UNKNOWN

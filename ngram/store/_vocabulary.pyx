"""A model's words: from text to id, and from id to the spelling that suits the place."""

import numpy as np

from ngram.store import strings
from ngram.store._packing import unpack
from ngram.store.word_ids import ids_by_key
from ngram.text._scanner import Alphabet, alphabet_of

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libcpp.algorithm cimport lower_bound
from libcpp.atomic cimport atomic, memory_order

from ngram._types cimport MASKED, UNKNOWN, u64
from ngram.text._strings cimport StringTable, eight_bytes, strings_get

include "_finder.pxi"

# A style is one of these, or IRREGULAR plus the spelling's id among the irregular ones.
LOWER, CAPITALISED, UPPER, IRREGULAR = range(4)

cdef enum:
    COMMON_BITS = 15
    COMMON = 1 << COMMON_BITS  # words below this id are remembered once looked up


cdef tuple both_ways(const u64[::1] id_of_key, u32 size):
    """Return the id of each key and the key of each id. Raise ValueError unless they pair off."""
    if id_of_key.shape[0] != size:
        raise ValueError("the length of words.ids is impossible")
    tables = np.empty(size, np.uint32), np.full(size, size, np.uint32)
    cdef u32[::1] ids = tables[0], keys = tables[1]
    cdef u32 key
    for key in range(size):
        if id_of_key[key] >= size or keys[id_of_key[key]] != size:
            raise ValueError("a number in words.ids is impossible")
        ids[key], keys[id_of_key[key]] = id_of_key[key], key
    return tables


cdef class Vocabulary:
    """The markers and the words, by id. A subclass defines `id`, `word` and `spell`.

    `masked` says whether `_UNK_` can follow, and `cased` whether a word stands for all its
    spellings. A vocabulary never changes once it is made.
    """

    def __init__(self, hidden, bint masked, bint cased, alphabet=Alphabet()):
        self.hidden, self.is_hidden, self.size = hidden, hidden, len(hidden)
        self.masked, self.cased, self.alphabet = masked, cased, alphabet

    cpdef u32 id(self, str word) except? 0:
        """Return a folded word's id, or UNKNOWN."""
        raise NotImplementedError

    cpdef str word(self, u32 id_):
        raise NotImplementedError

    cpdef str spell(self, u32 id_, u32 previous, bint first):
        """Spell a word after the word `previous`, or as the `first` word of a sentence."""
        raise NotImplementedError

    cdef u32 find(self, const u8 *word, size_t length) except? 0 nogil:
        with gil:
            return self.id(PyUnicode_DecodeUTF8(<const char *>word, length, "replace"))

    def folded(self, str word):
        """Fold a word to the form in which it is counted."""
        return self.alphabet.fold(word) if self.cased else word

    def follows_capitals(self, u32 id_):
        """Tell whether the word may be spelled with a typist's capitals."""
        return self.cased

    def is_added(self, u32 id_):
        """Tell whether a typist has added the word."""
        return False

    def is_habitual(self, u32 id_):
        """Tell whether a typist has added or reused the word, so its rarity suggests no slip."""
        return False

    def word_start(self, str text, start):
        """Return where the word being typed starts: before `start` if the word has symbols."""
        return start

    def shortcut(self, str text):
        """Return (start, spelling, phrase) for a shortcut that the text ends with, or None."""
        return None

    def ids(self, list words):
        ids = np.empty(len(words), np.uint32)
        cdef u32[::1] out = ids
        cdef Py_ssize_t i
        for i in range(len(words)):
            out[i] = self.id(words[i])
        return ids

    def table_ids(self, StringTable words not None, size_t start=0):
        """Return the ids of a table's words, from the one at `start` on."""
        ids = np.empty(len(words) - start, np.uint32)
        cdef u32[::1] out = ids
        cdef size_t i, length = 0
        cdef const u8 *word
        for i in range(start, words.table.size):
            word = strings_get(&words.table, i, &length)
            out[i - start] = self.find(word, length)
        return ids

    def words(self):
        """Every word, by id."""
        return list(map(self.word, range(self.size)))

    @property
    def outcomes(self):
        """How many tokens can follow: all but `<s>`, and `_UNK_` only if it is `masked`."""
        return self.size - 2 + self.masked

    @property
    def layers(self):
        """The layers whose `suggestible` words together include all of this vocabulary's."""
        return (self,)

    def suggestible(self):
        """List (word, id) for the words that may be suggested, in order of code points."""
        return sorted([(self.word(id_), id_) for id_ in np.flatnonzero(self.hidden == 0).tolist()])


cdef class StoredVocabulary(Vocabulary):
    """A model file's words."""

    cdef readonly object file
    cdef readonly const u32[::1] id_of_key
    cdef object keys, irregular
    cdef const u32[::1] key_of_id, styles, exception_styles
    cdef const u64[::1] exceptions  # word << 32 | previous word, ascending
    cdef const u8[::1] has_exception
    cdef KeyFinder finder
    cdef bint is_subclass  # which may have an `id` of its own
    cdef u64[::1] short_ids  # used atomically
    cdef dict common_ids
    cdef list common_spellings
    cdef str last_rare  # a keyboard asks several times about the word being typed
    cdef u32 last_rare_id

    def __init__(self, file):
        hidden = unpack(file.section("words.hidden")).astype(np.uint8)
        alphabet = alphabet_of(file.metadata.text)
        super().__init__(hidden, file.metadata.masked, "styles" in file, alphabet)
        self.file = file  # owns the bytes that marisa-trie reads
        self.keys = strings.mapped(file.section("words"))
        with file.checking():  # here, since unpacking these twice would slow the start
            self.id_of_key, self.key_of_id = both_ways(ids_by_key(file), self.size)
            self.finder = KeyFinder(file.section("words"), self.id_of_key)
        self.is_subclass = type(self) is not StoredVocabulary
        self.short_ids = np.zeros(COMMON, np.uint64)
        self.common_ids, self.common_spellings = {}, [None] * (2 * COMMON)
        has_exception = np.zeros(self.size, np.uint8)
        self.has_exception = has_exception
        if self.cased:
            self.irregular = strings.mapped(file.section("styles.irregular"))
            self.styles = unpack(file.section("styles")).astype(np.uint32)
            words = np.cumsum(unpack(file.section("exceptions.words")))
            has_exception[words] = 1
            self.exceptions = words << np.uint64(32) | unpack(file.section("exceptions.previous"))
            self.exception_styles = unpack(file.section("exceptions.styles")).astype(np.uint32)

    cdef inline u32 stored_id(self, const u8 *word, size_t length) noexcept nogil:
        cdef u32 id_ = self.finder.find(word, length)
        return UNKNOWN if id_ == ABSENT or id_ == MASKED and not self.masked else id_

    cdef u32 find(self, const u8 *word, size_t length) except? 0 nogil:
        if self.is_subclass:
            return Vocabulary.find(self, word, length)
        if not 0 < length <= 8 or word[length - 1] == 0:
            return self.stored_id(word, length)
        # An odd factor loses no bit, so a slot's number and its high bits spell one word exactly.
        # Its low bits are COMMON - 1 less the word's id. The commonest word keeps a slot.
        cdef u64 mixed = eight_bytes(word, word + length) * 0x9E3779B97F4A7C15ULL
        cdef atomic[u64] *slot = <atomic[u64] *>&self.short_ids[mixed >> 64 - COMMON_BITS]
        cdef u64 entry = slot.load(memory_order.memory_order_relaxed)
        cdef u32 id_, held = COMMON - 1 - (entry & (COMMON - 1))
        if entry and (entry ^ mixed << COMMON_BITS) < COMMON:
            return held
        id_ = self.stored_id(word, length)
        if UNKNOWN < id_ < held:
            slot.store(mixed << COMMON_BITS | COMMON - 1 - id_, memory_order.memory_order_relaxed)
        return id_

    cpdef u32 id(self, str word) except? 0:
        if word is self.last_rare and word is not None:
            return self.last_rare_id
        known = self.common_ids.get(word)
        if known is not None:
            return known
        cdef bytes text
        try:
            text = str.encode(word)
        except UnicodeEncodeError:
            return UNKNOWN
        cdef u32 id_ = self.stored_id(text, len(text))
        if id_ < COMMON and id_ != UNKNOWN:
            self.common_ids[word] = id_
        else:
            self.last_rare, self.last_rare_id = word, id_
        return id_

    cpdef str word(self, u32 id_):
        if id_ >= self.size:
            raise IndexError("the word is outside the vocabulary")
        return self.keys.restore_key(self.key_of_id[id_])

    def words(self):
        cdef list words = [None] * self.size
        for word, key in self.keys.iteritems():
            words[self.id_of_key[<u32>key]] = word
        return words

    def suggestible(self):
        cdef u32 id_
        for word, key in self.keys.iteritems():
            id_ = self.id_of_key[<u32>key]
            if not self.is_hidden[id_]:
                yield word, id_

    cpdef str styled(self, u32 id_, u32 style):
        if style >= IRREGULAR:
            return self.irregular.restore_key(style - IRREGULAR)
        cdef str word = self.word(id_)
        if style == CAPITALISED:
            return self.alphabet.upper(word[:1]) + word[1:]
        return self.alphabet.upper(word) if style == UPPER else word

    cpdef str spell(self, u32 id_, u32 previous, bint first):
        if id_ >= self.size:
            raise IndexError("the word is outside the vocabulary")
        cdef u64 key = <u64>id_ << 32 | previous
        cdef u64 *start
        cdef Py_ssize_t place
        if self.has_exception[id_] and not first:
            start = <u64 *>&self.exceptions[0]
            place = lower_bound(start, start + self.exceptions.shape[0] - 1, key) - start
            if self.exceptions[place] == key:
                return self.styled(id_, self.exception_styles[place])
        spelling = self.common_spellings[2 * id_ + first] if id_ < COMMON else None
        if spelling is None:
            spelling = self.styled(id_, self.styles[id_] if self.cased else LOWER)
            if first and self.cased:
                spelling = self.alphabet.with_capital(spelling)
            if id_ < COMMON:
                self.common_spellings[2 * id_ + first] = spelling
        return spelling

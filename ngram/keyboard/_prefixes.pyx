"""Words in alphabetical order, where those that start alike, or nearly so, form ranges."""

from operator import itemgetter
from weakref import WeakKeyDictionary

from ngram.keyboard.suggestion import Choice
from ngram.store._vocabulary import StoredVocabulary

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libcpp.string cimport string
from libcpp.vector cimport vector

from ngram._types cimport u8, u32, u64
from ngram.scoring._forecast cimport Forecast, ScoredWord, Selection
from ngram.store._bits cimport load64, low_bits
from ngram.store._marisa cimport Bytes, list_keys
from ngram.store._vocabulary cimport Vocabulary

cdef enum:
    END = 0  # letters are code points plus 1, so that a word's end sorts before them
    APOSTROPHE = 40
    FIRST_BEYOND_ASCII = 129
    LAST_LATIN = 0x1F00
    USUAL_BYTES = 24  # the room reserved for each word; unused pages cost no memory

# The words at the places [start, stop) share their first `depth` bytes.
cdef struct Prefix:
    u32 start
    u32 stop
    u32 depth

cdef object indexes = WeakKeyDictionary()  # by vocabulary


@cython.final
cdef class PrefixIndex:
    """The suggestible words of one layer of a vocabulary, in order of code points."""

    cdef string text
    cdef vector[u64] starts
    cdef vector[u64] heads  # each word's first 8 bytes, which spare most visits to `text`
    cdef vector[u32] ids  # by place
    cdef vector[u32] places  # by id; beyond the last place for a word that is not here
    cdef u64 stop_id  # one past the largest

    def __cinit__(self, layer):
        cdef u64 place, length
        if isinstance(layer, StoredVocabulary):
            with layer.file.checking():
                self.read_stored(layer.file.section("words"), layer.id_of_key, layer.hidden)
        else:
            self.read_listed(layer.suggestible())
        self.text.append(<size_t>8, <char>0)  # for reads that pass the last word's end
        self.heads.resize(self.ids.size())
        for place in range(self.ids.size()):
            length = self.starts[place + 1] - self.starts[place]
            self.heads[place] = load64(<const u8 *>self.text.data() + self.starts[place]) & (
                low_bits(8 * length) if length < 8 else ~<u64>0
            )
            self.stop_id = max(self.stop_id, <u64>self.ids[place] + 1)

    cdef int read_stored(
        self, const u8[::1] keys, const u32[::1] id_of_key, const u8[::1] hidden
    ) except -1:
        cdef size_t count = id_of_key.shape[0]
        self.text.reserve(USUAL_BYTES * count)
        return list_keys(
            Bytes(&keys[0], keys.shape[0]), &id_of_key[0], &hidden[0], count,
            &self.text, &self.starts, &self.ids,
        )

    cdef int read_listed(self, entries) except -1:
        cdef Py_ssize_t length
        cdef const char *text
        cdef str word, previous = None
        self.starts.push_back(0)
        for word, id_ in entries:
            if word is None or previous is not None and word <= previous:
                raise ValueError("the words must be distinct, and in order of code points")
            previous = word
            text = PyUnicode_AsUTF8AndSize(word, &length)
            self.text.append(text, length)
            self.starts.push_back(self.text.size())
            self.ids.push_back(id_)
        return 0

    cdef int select(self, u32 start, u32 stop, Selection *selection) except -1:
        """Select the words at the places from `start` to `stop`."""
        cdef u32 place
        if self.places.empty():
            self.places.resize(self.stop_id, self.ids.size())
            for place in range(self.ids.size()):
                self.places[self.ids[place]] = place
        selection[0] = Selection(
            self.ids.data() + start, stop - start, self.stop_id, NULL,
            self.places.data(), start, stop - start, NULL,
        )
        return 0

    cdef inline u32 letter(self, u32 place, u32 depth) noexcept:
        cdef u8 byte = self.heads[place] >> 8 * depth if depth < 8 else 0
        if 0 < byte < 0x80:
            return byte + 1
        if self.starts[place] + depth >= self.starts[place + 1]:
            return END
        cdef const u8 *at = <const u8 *>self.text.data() + self.starts[place] + depth
        if at[0] < 0x80:
            return at[0] + 1
        cdef u32 i, length = 2 + (at[0] >= 0xE0) + (at[0] >= 0xF0), code = at[0] & 0x7F >> length
        for i in range(1, length):
            code = code << 6 | at[i] & 0x3F
        return code + 1

    cdef inline u32 first_from(self, Prefix prefix, u32 letter) noexcept:
        """Return the first place whose next letter is not below `letter`."""
        cdef u32 half, candidates = prefix.stop - prefix.start + 1
        while candidates > 1:
            half = candidates >> 1
            prefix.start += half * (self.letter(prefix.start + half - 1, prefix.depth) < letter)
            candidates -= half
        return prefix.start

    cdef inline Prefix first_branch(self, Prefix prefix, u32 letter) noexcept:
        """Extend the prefix by `letter`, which is the next letter of its first word.

        Few words share that letter, so the search starts from the first word.
        """
        cdef Prefix rest = Prefix(prefix.start + 1, prefix.start + 1, prefix.depth)
        while rest.stop < prefix.stop and self.letter(rest.stop, prefix.depth) == letter:
            rest.start, rest.stop = rest.stop + 1, min(
                prefix.start + 8 * <u64>(rest.stop - prefix.start), <u64>prefix.stop
            )
        prefix.stop = self.first_from(rest, letter + 1)
        prefix.depth += 1 + (letter > 0x80) + (letter > 0x800) + (letter > 0x10000)
        return prefix

    cdef Prefix extended(self, Prefix prefix, u32 letter) noexcept:
        prefix.start = self.first_from(prefix, letter)
        if prefix.start < prefix.stop and self.letter(prefix.start, prefix.depth) == letter:
            return self.first_branch(prefix, letter)
        prefix.stop = prefix.start
        return prefix

    cdef Prefix starting_with(self, str typed) noexcept:
        cdef Prefix prefix = Prefix(0, self.ids.size(), 0)
        cdef Py_UCS4 letter
        for letter in typed:
            prefix = self.extended(prefix, <u32>letter + 1)
        return prefix


include "_corrector.pxi"
include "_letters.pxi"


cdef PrefixIndex index_of(vocabulary):
    index = indexes.get(vocabulary)
    if index is None:
        index = indexes[vocabulary] = PrefixIndex(vocabulary)
    return index


def starts_a_word(Vocabulary vocabulary not None, str letters not None):
    cdef Prefix prefix
    for layer in vocabulary.layers:
        prefix = index_of(layer).starting_with(layer.folded(letters))
        if prefix.start < prefix.stop:
            return True
    return False


def best_matches(Forecast forecast not None, str typed not None, size_t k, str last=None):
    """Return a `Choice` for each of the k best words that start with `typed`.

    With `last`, a word may start with anything from `typed` to `last` in alphabetical order.
    """
    cdef Vocabulary vocabulary = forecast.vocabulary
    cdef vector[ScoredWord] best
    cdef Selection selection
    cdef PrefixIndex index
    cdef Prefix words
    cdef list found = []
    cdef size_t ranges = 0
    for layer in vocabulary.layers:
        index = index_of(layer)
        if index.stop_id > vocabulary.size:
            raise IndexError("a word is outside the vocabulary")
        words = index.starting_with(layer.folded(typed))
        if last is not None:
            words.stop = index.starting_with(layer.folded(last)).stop
        if words.start < words.stop:
            index.select(words.start, words.stop, &selection)
            if layer is not vocabulary:
                selection.hidden = &vocabulary.is_hidden[0]
            forecast.best(k, &selection, &best)
            for each in best:
                fields = each.word, each.score, each.order, "completion", ""
                found.append(tuple.__new__(Choice, fields))
            ranges += 1
    if ranges > 1:  # layers may share words
        return sorted(dict.fromkeys(found), key=itemgetter(1), reverse=True)[:k]
    return found

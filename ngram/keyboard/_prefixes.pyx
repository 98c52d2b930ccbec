"""Words in alphabetical order, where those that start alike, or nearly so, form ranges."""

from weakref import ref

from ngram.store._vocabulary import StoredVocabulary

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libcpp.string cimport string
from libcpp.vector cimport vector

from ngram._types cimport u8, u32, u64
from ngram.scoring._forecast cimport Forecast, ScoredWord, Selection, weight_of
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

cdef dict indexes = {}  # by a weak reference to the layer, which removes its own entry


@cython.final
@cython.no_gc
@cython.freelist(32)
cdef class Choice:
    """A suggestion before it is spelled. Choices sort best first.

    The id of `<unk>` stands for the letters as they were typed. The `prefix` is typed letters that
    stay before the word, such as an elided article.
    """

    def __init__(self, u32 word, double score, int order, str kind not None):
        self.word, self.score, self.order, self.kind, self.prefix = word, score, order, kind, ""

    def __lt__(self, Choice other not None):
        return self.score > other.score

    cpdef Choice times(self, double factor, str prefix=None):
        """Copy the choice with its score multiplied, and with a new prefix if one is given."""
        cdef Choice made = new_choice(self.word, self.score * factor, self.order, self.kind)
        made.prefix = self.prefix if prefix is None else prefix
        return made


@cython.final
cdef class PrefixIndex:
    """The suggestible words of one layer of a vocabulary, in order of code points."""

    cdef string text
    cdef vector[u64] starts
    cdef vector[u64] heads  # each word's first 8 bytes as a number, to spare visits to `text`
    cdef vector[u32] ids  # by place
    cdef vector[u32] places  # by id; beyond the last place for a word that is not here
    cdef u64 stop_id  # one past the largest
    cdef vector[u32] first_edges  # what `branches` gives for no letters
    cdef vector[u32] first_branches  # by id: which of those edges the word comes after
    cdef object table  # the numbers by id that `sums` is for
    cdef vector[double] sums  # by place: the total of the words before it

    def __cinit__(self, layer):
        cdef u64 place, at
        if isinstance(layer, StoredVocabulary):
            with layer.file.checking():
                self.read_stored(layer.file.section("words"), layer.id_of_key, layer.hidden)
        else:
            self.read_listed(layer.suggestible())
        self.text.append(<size_t>8, <char>0)  # for reads that pass the last word's end
        self.heads.resize(self.ids.size())
        for place in range(self.ids.size()):
            for at in range(min(self.starts[place + 1] - self.starts[place], <u64>8)):
                self.heads[place] |= <u64><u8>self.text[self.starts[place] + at] << 56 - 8 * at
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
        cdef u8 byte = self.heads[place] >> 56 - 8 * depth if depth < 8 else 0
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

    cdef vector[u32] branches(self, Prefix prefix) except *:
        """List the place where each next letter starts, and then where the last one stops."""
        cdef bint is_root = prefix.depth == 0 and prefix.start < prefix.stop
        if is_root and not self.first_edges.empty():
            return self.first_edges
        cdef vector[u32] edges = vector[u32](1, prefix.start)
        while prefix.start < prefix.stop:
            prefix.start = self.first_branch(prefix, self.letter(prefix.start, prefix.depth)).stop
            edges.push_back(prefix.start)
        if is_root:
            self.first_edges = edges
        return edges

    cdef Prefix extended(self, Prefix prefix, u32 letter) noexcept:
        prefix.start = self.first_from(prefix, letter)
        if prefix.start < prefix.stop and self.letter(prefix.start, prefix.depth) == letter:
            return self.first_branch(prefix, letter)
        prefix.stop = prefix.start
        return prefix

    cdef inline Prefix with_heads(self, u64 head, u32 depth) noexcept:
        """Find the words whose heads start with the first `depth` bytes of this one."""
        cdef u64 beyond = head + (<u64>1 << 64 - 8 * depth)
        cdef u32 half, start = 0, stop = 0, candidates = self.heads.size() + 1
        while candidates > 1:  # both ends at once, so that their cache misses overlap
            half = candidates >> 1
            start += half * (self.heads[start + half - 1] < head)
            stop += half * (self.heads[stop + half - 1] < beyond)
            candidates -= half
        return Prefix(start, stop, depth)

    cdef Prefix starting_with(self, str typed) noexcept:
        cdef Prefix prefix = Prefix(0, self.ids.size(), 0)
        cdef Py_ssize_t at, count = len(typed)
        cdef u64 head = 0
        # The heads alone settle the first letters, as long as each takes one byte.
        while prefix.depth < min(count, 8) and 0 < <u32><Py_UCS4>typed[prefix.depth] < 0x80:
            head |= <u64><Py_UCS4>typed[prefix.depth] << 56 - 8 * prefix.depth
            prefix.depth += 1
        if prefix.depth:
            prefix = self.with_heads(head, prefix.depth)
        for at in range(prefix.depth, count):
            prefix = self.extended(prefix, <u32><Py_UCS4>typed[at] + 1)
        return prefix


include "_corrector.pxi"
include "_letters.pxi"


cdef PrefixIndex index_of(layer):
    index = indexes.get(ref(layer))
    if index is None:
        index = indexes.setdefault(ref(layer, indexes.pop), PrefixIndex(layer))
    return index


def starts_a_word(Vocabulary vocabulary not None, str letters not None):
    cdef Prefix prefix
    for layer in vocabulary.layers:
        prefix = index_of(layer).starting_with(layer.folded(letters))
        if prefix.start < prefix.stop:
            return True
    return False


def word_lengths(Vocabulary vocabulary not None):
    """Count the letters of each word that may be suggested, up to 255. Other ids get 0."""
    lengths = bytearray(vocabulary.size)
    cdef u8[::1] by_id = lengths
    cdef PrefixIndex index
    cdef u64 place, at, count
    for layer in vocabulary.layers:
        index = index_of(layer)
        if index.stop_id > vocabulary.size:
            raise IndexError("a word is outside the vocabulary")
        for place in range(index.ids.size()):
            count = 0
            for at in range(index.starts[place], index.starts[place + 1]):
                count += index.text[at] & 0xC0 != 0x80
            by_id[index.ids[place]] = min(count, <u64>255)
    return lengths


def best_matches(
    Forecast forecast not None, str typed not None, size_t k, str last=None, list besides=None
):
    """Return a `Choice` for each of the k best words that start with `typed`.

    With `last`, a word may start with anything from `typed` to `last` in alphabetical order.
    One more word is returned for each of the choices `besides` that starts so.
    """
    cdef Vocabulary vocabulary = forecast.vocabulary
    cdef vector[ScoredWord] best
    cdef Selection selection
    cdef PrefixIndex index
    cdef Prefix words
    cdef list found = []
    cdef Choice other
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
            if besides:
                for other in besides:
                    k += weight_of(&selection, other.word) > 0
            forecast.best(k, &selection, &best)
            for each in best:
                found.append(new_choice(each.word, each.score, each.order, "completion"))
            ranges += 1
    if ranges > 1:  # layers may share words
        return sorted({other.word: other for other in found}.values())[:k]
    return found

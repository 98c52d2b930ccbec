"""The one tokeniser, for building, evaluating and predicting."""

cimport cython
from cpython.unicode cimport (
    PyUnicode_DATA, PyUnicode_DecodeUTF8, PyUnicode_KIND, PyUnicode_READ,
)
from libc.string cimport memchr, memcmp, memcpy, strchr, strstr
from libcpp.algorithm cimport lower_bound
from libcpp.string cimport npos, string
from libcpp.unordered_map cimport unordered_map
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from ngram._types cimport BOS, EOS, MARKER_COUNT, MASKED, UNKNOWN, i64, u8, u32, u64
from ngram.text._strings cimport (
    Key, Strings, StringTable, eight_bytes, key_from, key_of, prefetch_slot, strings_add,
    strings_append, strings_find, strings_get, strings_probe,
)

import unicodedata
from functools import lru_cache

import numpy as np

from ngram.errors import LimitError
from ngram.markers import MARKERS
from ngram.text.markup import markup_table
from ngram.text.scan import Roles, Scan, ScannedEmoji, Tokens
from ngram.text.spacing import UNSPACED_SCRIPTS

# One module, so that the compiler can inline across them. Each uses only those above it.
include "_rules.pxi"
include "_characters.pxi"
include "_rewriting.pxi"
include "_forms.pxi"
include "_wraps.pxi"
include "_alphabet.pxi"
include "_emoticons.pxi"
include "_emoji.pxi"
include "_addresses.pxi"
include "_identifiers.pxi"
include "_secrets.pxi"
include "_numbers.pxi"
include "_markup.pxi"
include "_patterns.pxi"
include "_lexicon.pxi"
include "_scripts.pxi"
include "_lexer.pxi"
include "_splitter.pxi"
include "_sentences.pxi"
include "_tails.pxi"
include "_lines.pxi"


cdef enum:
    BYTES_PER_SPELLING = 48  # of ordinary text, to size a table beforehand
    MOST_RESERVED = 131072  # spellings

cdef enum:
    AS_FOLDED
    WITH_CAPITAL
    IN_CAPITALS
    MIXED

cdef u64 MAX_PIECE = 0xFFFFFFFFULL

fold_word = Alphabet().fold  # for words of no particular language


cdef Lexicon compile_lists(settings):
    cdef Lexicon lexicon = Lexicon(settings)
    cdef u32 rules = rule_bits(settings.rules) & SCRIPTS
    cdef TailReader splitter = TailReader(SentenceReader(Lexicon(), False, False, rules))
    for entry in settings.allowed:
        lexicon.allow(lexicon.alphabet.fold(entry))
    for entry in map(lexicon.alphabet.fold, settings.blocked):
        splitter.read(entry, 0)
        words = [
            splitter.word(splitter.tokens[i])
            for i in range(splitter.reader.size)
            if splitter.tokens[i] >= MARKER_COUNT
        ]
        if splitter.reader.has_word and "".join(words) == entry.replace(" ", ""):
            lexicon.block(words)
        else:
            lexicon.block_literal(entry)
            if " " in entry and len(words) > 1:
                lexicon.block(words)
    return lexicon


cdef void count_owned(
    SentenceReader reader, size_t first, size_t last, u64* counts, u64* initial
) noexcept nogil:
    """Count the tokens in [first, last), and those of them that are a sentence's first word."""
    cdef const u32* tokens = reader.tokens
    cdef size_t i, word
    for i in range(last):
        counts[tokens[i]] += i >= first
        if tokens[i] == BOS:
            word = i + 1
            while not reader.tokenized and reader.traits[tokens[word]] & CONTEXT_MARK:
                word += 1
            initial[tokens[word]] += first <= word < last


cdef class Scanner:
    """A tokeniser that follows one TextSettings. Threads may share it."""

    def __cinit__(self, settings):
        self.settings = settings
        self.tokenized = settings.tokenized
        self.paragraphs = settings.paragraphs
        self.rules = 0 if self.tokenized else rule_bits(settings.rules)
        self.alphabet = alphabet_of(settings)
        self.lexicon = compile_lists(settings)

    def __reduce__(self):
        return Scanner, (self.settings,)

    def scan(self, pieces, bint offsets=False, bint emoji=False):
        """Scan each (UTF-8 text, start, stop) on its own. Each owns the tokens in [start, stop)."""
        cdef SentenceReader reader = new_reader(self)
        cdef bytes text
        cdef i64 start, stop
        cdef size_t length, capacity = 1, total = 0, longest = 0
        cdef bint is_cut = False
        reader.emoji = EmojiReader() if emoji else None
        pieces = list(pieces)
        for text, start, stop in pieces:
            length = len(text)
            if length > MAX_PIECE:
                raise LimitError(f"A piece of text has over {MAX_PIECE:,} bytes; cut it up.")
            total, longest = total + length, max(longest, length)
            capacity += most_tokens(length)
            is_cut |= start > 0 or stop < <i64>length
        # What no token reaches is never touched, and is given back below.
        tokens = np.empty(min(capacity, 1 + total // 4 + most_tokens(longest)), np.uint32)
        places = np.empty(capacity if offsets or is_cut else 0, np.uint32)
        owned = np.empty((len(pieces), 2), np.int64)
        cdef u32[::1] token_view = tokens, place_view = places
        cdef i64[:, ::1] ranges = owned
        cdef vector[size_t] starts
        cdef const u8* data
        cdef u32* found
        cdef size_t size_before, size = 0, piece = 0
        reader.spellings.reserve(min(total // BYTES_PER_SPELLING, <size_t>MOST_RESERVED))
        for text, start, stop in pieces:
            data, length = text, len(text)
            if size + most_tokens(length) >= <size_t>len(tokens):  # its tokens are unusually short
                written, tokens = tokens[:size], np.empty(capacity, np.uint32)
                tokens[:size] = written
                token_view, written = tokens, None
            found = &place_view[size] if offsets or is_cut else NULL
            with nogil:
                reader.read(data, length, &token_view[size], found)
                reader.end_sentence()
                ranges[piece, 0] = size + tokens_before(reader, start, length)
                ranges[piece, 1] = size + tokens_before(reader, max(start, stop), length)
                if emoji:  # each belongs to the piece that owns the token before it
                    reader.emoji.end_line(reader.size)
                    reader.emoji.end_text(
                        size,
                        ranges[piece, 0] - <i64>size - (start <= 0), ranges[piece, 1] - <i64>size,
                    )
            starts.push_back(size)
            size += reader.size
            piece += 1

        counts = np.zeros(len(reader.spellings), np.uint64)
        initial = np.zeros(len(reader.spellings), np.uint64)
        cdef u64[::1] count_view = counts, initial_view = initial
        with nogil:
            for piece in range(starts.size()):
                size_before = starts[piece]
                reader.tokens = &token_view[size_before]
                count_owned(
                    reader, ranges[piece, 0] - size_before, ranges[piece, 1] - size_before,
                    &count_view[0], &initial_view[0],
                )
        token_view = place_view = None
        tokens.resize(size, refcheck=False)
        places.resize(size if offsets else 0, refcheck=False)
        pictures = reader.emoji.result() if emoji else None
        return Scan(tokens, owned, reader.spellings, counts, initial, places, pictures)

    def with_settings(self, settings):
        """Make a scanner with other settings that respells words as this one does."""
        return Scanner(settings)

    def respelled(self, str text not None):
        """Write a text so that `alphabet` folds it rightly. Only a mix needs to change it."""
        return text

    def tokens(self, text, bint offsets=False, bint emoji=False):
        """Scan and fold a str or a piece. Half a surrogate pair is read as three odd bytes."""
        if isinstance(text, str):
            text = text.encode("utf-8", "surrogatepass")
            text = text, 0, len(text)
        scan = self.scan([text], offsets, emoji)
        words, word_of = self.fold(scan.spellings)
        ids = word_of.take(scan.tokens)
        return Tokens(ids, words, slice(*scan.owned[0].tolist()), scan.offsets, scan)

    def sentences(self, str text not None):
        """Return a short text's folded tokens, in a list per sentence, without `<s>` and `</s>`."""
        cdef TailReader tail = take_tail_reader(self)
        cdef list found = [], words = []
        cdef size_t i
        tail.read(text, 0)
        tail.reader.end_sentence()
        for i in range(tail.reader.size):
            if tail.tokens[i] == EOS:
                found.append(words)
                words = []
            elif tail.tokens[i] != BOS:
                words.append(tail.word(tail.tokens[i]))
        keep_tail_reader(self, tail, len(text))
        return found

    def masks(self, str before not None, str words not None, str after not None):
        """Test whether any of the words is masked, written right between two short texts."""
        cdef TailReader tail = take_tail_reader(self)
        cdef str whole = before + words + after
        cdef size_t start = byte_length(before, len(before))
        cdef Py_ssize_t symbols = 0
        cdef Py_UCS4 letter
        for letter in words:
            if letter.isalnum():
                break
            symbols += 1
        tail.read(whole, 0, True)
        tail.reader.end_sentence()
        cdef bint masked = not self.tokenized and tail.has_mask(
            start + byte_length(words, symbols if symbols < len(words) else 0),
            start + byte_length(words, len(words)),
        )
        if masked:  # an emoticon is no token, so it only seems to lie within the mask before it
            tail.read(words, 0)
            tail.reader.end_sentence()
            masked = tail.reader.size > 0
        keep_tail_reader(self, tail, len(whole))
        return masked

    def settled_tail(self, str text not None):
        """Return an end of a short text after which words are read as after the whole text."""
        cdef TailReader tail = take_tail_reader(self)
        cdef Py_ssize_t start = len(text)
        while start > 0:
            start = tail_start(text, len(text) - start + 1, 0, self.tokenized)
            tail.read(text, start)
            if tail.first_settled() + LOOK_AHEAD < tail.reader.size:
                break
        keep_tail_reader(self, tail, len(text))
        return text[start:]

    def roles(self, str text not None):
        """Say what part a short text's tokens can play in masked text."""
        cdef TailReader tail = take_tail_reader(self)
        cdef u32 traits = 0
        cdef bint masked = False
        cdef size_t i
        tail.read(text, 0)
        for i in range(0 if self.tokenized else tail.reader.size):
            masked |= tail.tokens[i] == MASKED
            traits |= tail.reader.traits[tail.tokens[i]]
        keep_tail_reader(self, tail, len(text))
        return tuple.__new__(Roles, (  # spares a Python call
            masked, traits & IN_PHRASE != 0, traits & ENDS_PHRASE != 0,
            traits & SPELLED_DOT != 0, traits & ENDS_SPELLED != 0,
        ))

    def fold(self, StringTable spellings not None):
        """Return the words that these are spellings of, and the word id of each spelling."""
        result = np.arange(len(spellings), dtype=np.uint32)
        if self.tokenized:
            return spellings, result
        cdef StringTable words = StringTable(MARKERS)
        cdef u32[::1] ids = result
        cdef Alphabet alphabet = self.alphabet
        cdef string word
        cdef size_t id_, length = 0
        cdef const u8* text
        with nogil:
            words.reserve(spellings.table.size)
            for id_ in range(MARKER_COUNT, spellings.table.size):
                text = strings_get(&spellings.table, id_, &length)
                alphabet.lower(text, text + length, word)
                ids[id_] = strings_add(&words.table, <const u8*>word.data(), word.size())
        return words, result

    def styles(self, StringTable spellings not None):
        """Give each spelling's style: 0 as its word, 1 with a capital, 2 in capitals, else 3."""
        result = np.zeros(len(spellings), np.uint8)
        cdef u8[::1] styles = result
        cdef Alphabet alphabet = self.alphabet
        cdef string word
        cdef size_t id_, length = 0
        cdef const u8* text
        if self.tokenized:
            return result
        for id_ in range(MARKER_COUNT, spellings.table.size):
            text = strings_get(&spellings.table, id_, &length)
            alphabet.lower(text, text + length, word)
            styles[id_] = style_of(text, length, word, alphabet)
        return result

    def unsuggestible(self, StringTable words not None):
        """Return the ids of the markers, the context marks and the listed words, ascending."""
        hidden = np.ones(len(words), np.uint8)
        cdef u8[::1] is_hidden = hidden
        cdef Lexicon lexicon = self.lexicon
        cdef string word
        cdef size_t id_, length = 0
        cdef const u8* text
        with nogil:
            for id_ in range(MARKER_COUNT, words.table.size):
                text = strings_get(&words.table, id_, &length)
                is_hidden[id_] = lexicon.traits(text, length, word) & (BLOCKED | CONTEXT_MARK)
        return np.flatnonzero(hidden).astype(np.uint32)

    cpdef tuple context(self, str text, int length):
        """Return the open sentence's last `length` tokens, and whether it has no word yet."""
        return last_tokens(self, text, length, False)

    def history(self, str text not None, int length):
        """Return the last tokens as `context` does, but reach back into earlier sentences."""
        return last_tokens(self, text, length, True)


cdef size_t tokens_before(SentenceReader reader, i64 offset, i64 length) noexcept nogil:
    if offset <= 0:
        return 0
    if offset >= length:
        return reader.size
    return lower_bound(reader.offsets, reader.offsets + reader.size, <u32>offset) - reader.offsets


cdef int style_of(const u8* text, size_t length, const string& word, Alphabet alphabet) except -1:
    cdef size_t i, capitals = 0, small = 0
    for i in range(length):
        if text[i] >= 0x80:
            spelling, folded = (<const char*>text)[:length].decode(errors="replace"), decoded(word)
            forms = [folded, alphabet.upper(folded[:1]) + folded[1:], alphabet.upper(folded)]
            return forms.index(spelling) if spelling in forms else MIXED
        capitals += c'A' <= text[i] <= c'Z'
        small += c'a' <= text[i] <= c'z'
    if capitals == 0:
        return AS_FOLDED
    if capitals == 1 and c'A' <= text[0] <= c'Z':
        return WITH_CAPITAL
    return MIXED if small else IN_CAPITALS

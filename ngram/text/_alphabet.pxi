"""A language's letters: which of them count as one, and which are each other's capitals."""

ctypedef vector[pair[string, string]] Replacements


cdef int replace_each(string& text, const Replacements& replacements) except -1 nogil:
    cdef size_t i, at
    for i in range(replacements.size()):
        at = text.find(replacements[i].first)
        while at != npos:
            text.replace(at, replacements[i].first.size(), replacements[i].second)
            at = text.find(replacements[i].first, at + replacements[i].second.size())
    return 0


@cython.final
cdef class Alphabet:
    """The casing rules of a TextSettings. Without any, Unicode's defaults apply."""

    cdef Replacements variants, foldings
    cdef bint folds_ascii, varies_ascii
    cdef u32 rules  # those by which letters are written out
    cdef dict capitals

    def __cinit__(self, variants=(), foldings=(), capitals=(), rules=()):
        self.rules = rule_bits(rules) & PLAIN_FORMS
        self.variants = [entry.encode().split(b"=") for entry in variants]
        self.foldings = [entry.encode().split(b"=") for entry in foldings]
        self.folds_ascii = any([entry[0].isascii() for entry in foldings if entry[1] == "="])
        self.varies_ascii = any([entry.split("=")[0].isascii() for entry in (*variants, *foldings)])
        self.capitals = dict([entry.split("=") for entry in capitals])

    cdef int spell(self, const u8* at, const u8* end, string& spelling) except -1 nogil:
        spell(at, end, spelling)
        return replace_each(spelling, self.variants)

    cdef int lower(self, const u8* at, const u8* end, string& word) except -1 nogil:
        """Write a spelling as it is counted."""
        cdef string replaced
        cdef Rewriting new
        if self.rules and not is_ascii(at, end):
            begin_rewriting(&new, at, end)
            write_plainly(&new, self.rules)
            if not new.replaced.empty():
                normalise(new.plain, False)  # an accent may follow one
                at = <const u8*>new.plain.data()
                end = at + new.plain.size()
        if self.foldings.empty() or not self.folds_ascii and is_ascii(at, end):
            return lower(at, end, word)
        replaced.assign(<const char*>at, <size_t>(end - at))
        replace_each(replaced, self.foldings)
        at = <const u8*>replaced.data()
        return lower(at, at + replaced.size(), word)

    def fold(self, str text not None):
        """Fold a raw word as it is counted: NFC, lower case, plain apostrophes, all visible."""
        if len(text) > MAX_WORD_BYTES:  # never counted, and NFC's time grows as the square
            return text.lower()
        if not self.varies_ascii and is_small_ascii(text):
            return text
        cdef bytes encoded = text.encode("utf-8", "replace")
        cdef const u8* start = encoded
        cdef string spelling, word
        self.spell(start, start + len(encoded), spelling)
        start = <const u8*>spelling.data()
        self.lower(start, start + spelling.size(), word)
        return word.decode("utf-8", "replace")

    cpdef str upper(self, str text):
        """Write each letter's capital. Stored models rely on this, so it must never change."""
        if self.capitals:
            text = "".join([self.capitals.get(letter, letter) for letter in text])
        return text.upper()

    cpdef str with_capital(self, str spelling):
        """Capitalise a word for the start of a sentence. `iPhone` keeps its shape."""
        for letter in spelling[1:]:
            if letter.isupper():
                return spelling
            if not letter.isalnum():
                break
        for small, capital in self.capitals.items():
            if spelling.startswith(small):
                return capital + spelling[len(small):]
        return spelling[:1].title() + spelling[1:]


cdef inline bint is_small_ascii(str text) noexcept:
    cdef Py_UCS4 letter
    for letter in text:
        if not c'a' <= <u32>letter <= c'z':
            return False
    return True


cdef inline bint is_ascii(const u8* at, const u8* end) noexcept nogil:
    cdef u8 seen = 0
    cdef Py_ssize_t i
    for i in range(end - at):
        seen |= at[i]
    return seen < 0x80


cdef object shared_alphabet = lru_cache(Alphabet)


def alphabet_of(settings):
    return shared_alphabet(settings.variants, settings.foldings, settings.capitals, settings.rules)

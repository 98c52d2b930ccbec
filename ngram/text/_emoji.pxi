"""Read whole emoji sequences (Unicode's UTS #51), and note which tokens each one follows.

No list of emoji is used, so a model's bytes do not depend on one. The few other symbols that are
read too, such as a star, are dropped when emoji are suggested.
"""

cdef enum:
    KEYCAP = 0x20E3
    EMOJI_STYLE = 0xFE0F
    BLACK_FLAG = 0x1F3F4  # with tags after it, the flag of a region such as Wales
    MAX_SEQUENCE = 48  # bytes
    MAX_RUN = 6  # different emoji in a row that are counted
    MAX_FOLLOWED = 40  # tokens before an emoji that count as its context


cdef struct EmojiUse:
    u32 emoji
    size_t first, stop  # the tokens that it follows


cdef inline bint is_pictograph(u32 code) noexcept nogil:
    return (
        0x1F000 <= code <= 0x1FAFF or 0x2600 <= code <= 0x27BF or 0x231A <= code <= 0x23FA
        or 0x2B05 <= code <= 0x2B55 or 0x25FD <= code <= 0x25FE
    )


cdef inline bint is_flag_letter(u32 code) noexcept nogil:
    return 0x1F1E6 <= code <= 0x1F1FF


cdef inline u32 code_at(const u8* at, const u8* end) noexcept nogil:
    cdef u32 code = 0
    if at < end:
        decode(at, end, &code)
    return code


cdef const u8* read_sequence(
    const u8* text, const u8* at, const u8* end, string& sequence
) except NULL nogil:
    """Write the emoji at `at` without variation selectors, if there is one, and return its end."""
    cdef u32 first = 0, code
    cdef const u8* after = decode(at, end, &first)
    sequence.clear()
    if first == KEYCAP:  # its digit has already been read, as a word
        if at - text > 3 and code_at(at - 3, end) == EMOJI_STYLE:
            at -= 3
        if at == text or not is_one_of((at - 1)[0], "#*0123456789"):
            return after
        sequence.push_back((at - 1)[0])
    elif not is_pictograph(first) and code_at(after, end) != EMOJI_STYLE:
        return after
    encode(first, sequence)
    while sequence.size() < MAX_SEQUENCE:
        code = code_at(after, end)
        if code == JOINER and properties(code_at(after + 3, end)) & KIND_BITS == SYMBOL:
            encode(JOINER, sequence)
            after = decode(after + 3, end, &code)
            encode(code, sequence)
        elif code == EMOJI_STYLE:
            after += 3
        elif (
            0x1F3FB <= code <= 0x1F3FF  # a skin tone
            or first == BLACK_FLAG and 0xE0020 <= code <= 0xE007F
            or is_flag_letter(first) and is_flag_letter(code) and sequence.size() == 4
        ):
            encode(code, sequence)
            after += 4
        else:
            break
    return after


@cython.final
cdef class EmojiReader:
    """Notes the emoji beside a SentenceReader's tokens.

    An emoji follows the tokens back to the line's start or to earlier emoji. Emoji in a row follow
    the same tokens, and one that is repeated there counts once.
    """

    cdef StringTable sequences
    cdef vector[u8] styled  # whether each was ever written with EMOJI_STYLE
    cdef string sequence
    cdef const u8* read_to
    cdef vector[EmojiUse] found  # in the current text
    cdef size_t line_token, line_use  # where the current line starts
    cdef vector[u32] uses  # as in `ScannedEmoji`

    def __cinit__(self):
        self.sequences = StringTable()

    cdef int note(self, const u8* text, const u8* at, const u8* end, size_t size) except -1 nogil:
        """Note the emoji at `at`, if there is one. It comes after `size` tokens."""
        cdef EmojiUse use = EmojiUse(0, self.line_token, size)
        cdef size_t i, count = self.found.size()
        if self.read_to and at < self.read_to:
            return 0
        self.read_to = read_sequence(text, at, end, self.sequence)
        if self.sequence.empty():
            return 0
        if count > self.line_use:
            use = self.found.back()
            if use.stop < size:
                use.first, use.stop = use.stop, size
        use.emoji = strings_add(
            &self.sequences.table, <const u8*>self.sequence.data(), self.sequence.size()
        )
        self.styled.resize(self.sequences.table.size)
        self.styled[use.emoji] |= <size_t>(self.read_to - at) > self.sequence.size() or (
            code_at(at, end) == KEYCAP
        )
        for i in range(count, self.line_use, -1):
            if self.found[i - 1].stop != use.stop:
                break
            if self.found[i - 1].emoji == use.emoji or count - i + 1 == MAX_RUN:
                return 0
        self.found.push_back(use)
        return 0

    cdef void end_line(self, size_t size) noexcept nogil:
        """End a line after `size` tokens. Masking may have taken some away since an emoji."""
        cdef size_t i
        for i in range(self.line_use, self.found.size()):
            self.found[i].stop = min(self.found[i].stop, size)
        self.line_token, self.line_use = size, self.found.size()

    cdef int end_text(self, size_t base, i64 after, i64 last) except -1 nogil:
        """Keep the emoji that come after more than `after` tokens, and at most `last`.

        The text's tokens lie `base` tokens into the scan.
        """
        cdef EmojiUse use
        cdef size_t count
        for use in self.found:
            if after < <i64>use.stop <= last:
                count = min(use.stop - min(use.first, use.stop), <size_t>MAX_FOLLOWED)
                self.uses.push_back(use.emoji)
                self.uses.push_back(base + use.stop - count)
                self.uses.push_back(base + use.stop)
        self.found.clear()
        self.read_to = NULL
        self.line_token = self.line_use = 0
        return 0

    cdef result(self):
        if self.uses.empty():
            return None
        uses = np.frombuffer((<char*>self.uses.data())[:self.uses.size() * sizeof(u32)], np.uint32)
        bare = self.sequences.strings()
        sequences = [bare[i] + chr(EMOJI_STYLE) * self.styled[i] for i in range(len(bare))]
        return ScannedEmoji(sequences, uses.reshape(-1, 3))


def emoji_pairs(const u32[:, ::1] uses not None, const u32[::1] tokens not None):
    """Give rows of an emoji and a token that it follows. `uses` is as in `ScannedEmoji`.

    Markers are left out, but each use ends with a row for `</s>`.
    """
    cdef Py_ssize_t use, at, size = uses.shape[0]
    for use in range(uses.shape[0]):
        if uses.shape[1] != 3 or not uses[use, 1] <= uses[use, 2] <= tokens.shape[0]:
            raise IndexError("an emoji follows tokens outside the text")
        size += uses[use, 2] - uses[use, 1]
    pairs = np.empty((size, 2), np.uint32)
    cdef u32[:, ::1] out = pairs
    size = 0
    with nogil:
        for use in range(uses.shape[0]):
            for at in range(uses[use, 1], uses[use, 2]):
                out[size, 0], out[size, 1] = uses[use, 0], tokens[at]
                size += tokens[at] >= MARKER_COUNT
            out[size, 0], out[size, 1] = uses[use, 0], EOS
            size += 1
    return pairs[:size]

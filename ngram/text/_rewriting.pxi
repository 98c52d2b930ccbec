"""Replace parts of a text before it is read, and trace each token back to its first place."""


# One replacement: where it lies in the rewritten text, and what it stands for in the original.
cdef struct Replaced:
    u32 start, stop
    u32 original_start, original_stop


# A text that needs no replacement is never copied.
cdef struct Rewriting:
    const u8* text
    const u8* end
    const u8* copied  # `plain` stands for the text up to here
    string plain
    vector[Replaced] replaced


cdef inline const u8* next_byte(const u8* at, const u8* end, u8 byte) noexcept nogil:
    cdef const u8* found = <const u8*>memchr(at, byte, end - at)
    return found if found else end


cdef inline void begin_rewriting(Rewriting* new, const u8* text, const u8* end) noexcept nogil:
    new.text, new.end, new.copied = text, end, text
    new.plain.clear()
    new.replaced.clear()


cdef inline int replace(
    Rewriting* new, const u8* at, const u8* stop, const string& text
) except -1 nogil:
    """Write `text` for the bytes in [at, stop), which follow all that were replaced before."""
    if new.replaced.empty():
        new.plain.reserve(new.end - new.text)
    new.plain.append(<const char*>new.copied, <size_t>(at - new.copied))
    cdef size_t start = new.plain.size()
    new.replaced.push_back(Replaced(start, start + text.size(), at - new.text, stop - new.text))
    if not text.empty():
        new.plain.append(text)
    new.copied = stop
    return 0


cdef inline int finish_rewriting(Rewriting* new) except -1 nogil:
    """Point `text` and `end` at the result."""
    if not new.replaced.empty():
        new.plain.append(<const char*>new.copied, <size_t>(new.end - new.copied))
        new.text = <const u8*>new.plain.data()
        new.end = new.text + new.plain.size()
    return 0


cdef inline void restore_offsets(const Rewriting* new, u32* offsets, size_t size) noexcept nogil:
    """Turn ascending offsets into the rewritten text into offsets into the original."""
    cdef Replaced last = Replaced(0, 0, 0, 0)
    cdef size_t i, passed = 0
    for i in range(0 if new.replaced.empty() else size):
        while passed < new.replaced.size() and new.replaced[passed].start <= offsets[i]:
            last = new.replaced[passed]
            passed += 1
        if offsets[i] < last.stop:
            offsets[i] = last.original_start
        else:
            offsets[i] += last.original_stop - last.stop

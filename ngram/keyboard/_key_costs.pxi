# Hold the costs of slips as tables by letter.

cdef struct ByClass:
    u8 of[ROW]

cdef struct Respelling:
    u32 typed[4]
    u32 meant[4]
    size_t typed_count, meant_count
    float cost


cdef vector[float] cost_table(dict costs, str without=None) except *:
    """Make a table of costs by letter. The first entry serves the letters beyond its end."""
    cdef vector[float] table
    costs = {letter: cost for letter, cost in costs.items() if letter != without}
    table.resize(ord(max(costs)) + 2, costs[""])
    for letter, cost in costs.items():
        if letter:
            table[ord(letter) + 1] = cost
    return table


cdef inline float cost_of(const vector[float] &table, u32 letter) noexcept:
    return table[letter if letter < table.size() else 0]


cdef ByClass least_steps(const vector[float] &table) noexcept:
    """Bound a table's costs from below for each class of letter, in steps."""
    cdef ByClass least
    cdef u32 letter
    memset(&least, NO_WORD, ROW)
    for letter in range(max(table.size(), <size_t>FIRST_BEYOND_ASCII) + 1):
        steps = <u8>min(max(cost_of(table, letter), 0) * STEPS_PER_NAT, RAREST)
        least.of[class_of(letter)] = min(least.of[class_of(letter)], steps)
    return least


cdef inline u8 steps_above(float steps) noexcept:
    """Give the least whole number above some steps, within one byte."""
    return <u8>min(max(steps + 1, 0), NO_WORD)


cdef inline u8 chance(u8 rarity, u8 other, u8 price, u8 room, u8 spare) noexcept:
    """Give 0 unless the greater of two rarities plus a price is below `room`.

    Then give 3 if the price is also below `spare`, and 1 if it is not.
    """
    cdef u8 fits = -<u8>(max(rarity, other) < <u8>(max(room, price) - price))
    return fits & (1 | 2 & -<u8>(price < spare))


cdef size_t write_letters(str text, u32 *out, size_t room) except? 0:
    cdef size_t i, count = len(text)
    if count > room:
        raise ValueError("there are too many letters")
    for i in range(count):
        out[i] = <u32><Py_UCS4>text[i] + 1
    return count


@cython.final
cdef class KeyCosts:
    """Holds the costs of a `Key` as tables.

    The key's own letter is left out of them, since the tables for an emoji would take 2 MB.
    """

    cdef vector[float] wrong, extra, swapped
    cdef ByClass least_wrong
    cdef vector[u8] is_accent
    cdef vector[Respelling] respellings
    cdef float doubled

    def __cinit__(self, str own, key):
        cdef Respelling each
        self.wrong, self.extra = cost_table(key.wrong, own), cost_table(key.extra, own)
        self.swapped, self.doubled = cost_table(key.swapped, own), key.extra[own]
        self.least_wrong = least_steps(self.wrong)
        self.is_accent.resize(self.wrong.size())
        for letter in key.accents:
            self.is_accent[ord(letter) + 1] = True
        for typed, meant, each.cost in key.respelled:
            each.typed_count = write_letters(typed, each.typed, 4)
            each.meant_count = write_letters(meant, each.meant, 4)
            self.respellings.push_back(each)

    cdef inline float extra_beside(self, u32 own, u32 beside) noexcept:
        return self.doubled if beside == own else cost_of(self.extra, beside)

"""Tell phone-like and card-like numbers from dates, times, years and amounts.

A number is a chain of digit groups, linked by hyphens, dots, slashes, spaces or brackets. Commas
and colons link nothing, so `1,200,000` and `10:30:45` never come near the length of a private one.
The rule NUMBER_GROUPS also looks across any other separator, for shapes that no amount or time has.
"""


cdef struct Verdict:
    const u8* end  # of the digits that it covers
    bint private


cdef enum:
    PRIVATE_DIGITS = 7
    SEPARATED_DIGITS = 9  # with commas, colons and the like, which lists of numbers have too
    CARD_DIGITS = 14
    MAX_SEPARATOR = 3  # characters
    MAX_SCORE = 150
    KEPT_GROUPS = 16  # a longer chain is judged by its beginning

cdef const char* CURRENCIES = " dollars euros euro pounds yen rupees usd eur gbp "


cdef struct Group:
    const u8* end
    u64 value  # of at most 18 digits
    size_t digits
    u32 link  # what joins it to the next group: '-', '.', '/', ' ', '(' or 0
    const u8* next


cdef struct Chain:
    Group groups[KEPT_GROUPS]
    int size
    size_t digits  # also of the groups that were not kept


cdef inline void add_group(Chain* chain, Group group) noexcept nogil:
    chain.digits += group.digits
    if chain.size < KEPT_GROUPS:
        chain.groups[chain.size] = group
        chain.size += 1


cdef bint keycap_follows(Character c, const u8* end) noexcept nogil:
    """Tell whether `c`, or else the character after it, is the digit of a keycap emoji."""
    if c.kind != DIGIT:
        c = character_at(c.next, end)
    return c.kind == DIGIT and character_at(c.next, end).code == KEYCAP


cdef Group group_at(const u8* at, const u8* end) noexcept nogil:
    cdef Group group = Group(at, 0, 0, 0, NULL)
    cdef Character c = character_at(at, end)
    cdef u32 code = 0
    cdef u32 link = 0
    cdef int _step
    while c.kind == DIGIT:
        if group.digits < 18:
            decode(group.end, end, &code)
            group.value = 10 * group.value + (properties(code) >> 8)
        group.digits += 1
        group.end = c.next
        c = character_at(c.next, end)
        if c.code == KEYCAP:
            group.end = c.next
            c = character_at(c.next, end)
            if group.digits == 1 and not keycap_follows(c, end):
                return group  # it numbers an item of a list
    if c.code == c'.' or c.code == c'/':
        if character_at(c.next, end).kind == DIGIT:
            group.link, group.next = c.code, c.next
        return group
    for _step in range(4):
        if c.code == c'(' or c.code == c')':
            link = c'('
        elif c.kind == HYPHEN or c.kind == DASH:
            link = link if link else c'-'
        elif c.kind == SPACE or link and c.code == c'/':
            link = c'(' if link == c'(' else c' '
        else:
            break
        at = c.next
        c = character_at(at, end)
        if c.kind == DIGIT:
            group.link, group.next = link, at
            break
    return group


cdef inline bint is_year(Group group) noexcept nogil:
    return group.digits == 4 and 1000 <= group.value < 2200


cdef inline bint is_day(Group group) noexcept nogil:
    return group.digits <= 2 and 1 <= group.value <= 31


cdef bint is_date(Chain* chain) noexcept nogil:
    cdef const Group* g = chain.groups
    if chain.size != 3 or not is_day(g[1]):
        return False
    return is_year(g[0]) and is_day(g[2]) or is_day(g[0]) and is_year(g[2])


cdef bint is_in_thousands(Chain* chain, u32 link, bint is_money) noexcept nogil:
    """Tell whether a number is grouped in thousands, as `1 200 000` or `1.200.000` is.

    Three full groups are also how some countries write phone numbers.
    """
    cdef const Group* g = chain.groups
    cdef int i
    for i in range(1, chain.size):
        if g[i].digits != 3 or g[i - 1].link != link:
            return False
    if g[0].digits == 3:
        return is_money or g[chain.size - 1].value == 0
    return g[0].digits < 3


cdef bint is_before_unit(const u8* at, const u8* end) noexcept nogil:
    cdef Character c = character_at(at, end)
    if c.kind == SPACE:
        at = c.next
        c = character_at(at, end)
    if c.kind == CURRENCY:
        return character_at(c.next, end).kind != DIGIT
    return c.code == c'%' or known_word_end(at, end, CURRENCIES) != NULL


cdef const u8* formatted_end(Group first, const u8* end) noexcept nogil:
    """Find the end of the date, decimal or dotted amount that this group begins, or NULL."""
    cdef Chain chain
    cdef Group last = first
    if not is_one_of(first.link, "-./"):
        return NULL
    chain.size = chain.digits = 0
    add_group(&chain, first)
    while last.link == first.link and chain.size < KEPT_GROUPS:
        last = group_at(last.next, end)
        add_group(&chain, last)
    if is_date(&chain):
        return last.end
    if first.link != c'.':
        return NULL
    if chain.size == 2:
        return last.end if first.digits < 3 or last.digits < 4 else NULL
    return last.end if is_in_thousands(&chain, c'.', is_before_unit(last.end, end)) else NULL


cdef bint is_round_or_dated(Group group) noexcept nogil:
    """Tell whether a number is round or a date, as `25000000` and `20120429` are."""
    cdef u64 value = group.value
    if group.digits == 8 and 1900 <= value // 10000 < 2100:
        if 1 <= value // 100 % 100 <= 12 and 1 <= value % 100 <= 31:
            return True
    while value and value % 10 == 0:
        value //= 10
    return 0 < value < 1000 and group.value >= 1000000


cdef bint is_harmless(Chain* chain, bint is_money) noexcept nogil:
    cdef const Group* g = chain.groups
    cdef int i, pairs = 0
    cdef bint all_round = True
    cdef bint all_small_or_years = True
    cdef bint counting = True
    if chain.size == 1:
        return is_money or is_round_or_dated(g[0])
    if is_in_thousands(chain, c' ', is_money):
        return True
    if chain.size == 2 and (is_money or is_year(g[0]) and g[0].link != c'-' and g[1].digits < 4):
        return True
    for i in range(chain.size):
        pairs += g[i].digits == 2
        all_round &= g[i].value > 0 and g[i].value % 50 == 0
        all_small_or_years &= g[i].digits <= 2 or is_year(g[i])
        counting &= i == 0 or 0 < g[i].value - g[i - 1].value <= 10
    if all_round or counting and chain.size > 2:
        return True
    return all_small_or_years and pairs < chain.size  # `06 12 34 56 78` is a phone


cdef bint starts_something_else(Group group, const u8* end) noexcept nogil:
    """Tell whether a group after a space is the start of `10:30`, `1,200` or `5th`."""
    cdef Character c = character_at(group.end, end)
    if is_one_of(c.code, ",:"):
        return group.digits <= 3 and character_at(c.next, end).kind == DIGIT
    return group.digits <= 2 and c.kind == LETTER


cdef bint is_scores(Chain* chain) noexcept nogil:
    """Tell whether the groups are the scores of a match, such as `21-15 18-21 21-19`."""
    cdef const Group* g = chain.groups
    cdef int i
    for i in range(chain.size):
        if g[i].value > MAX_SCORE or g[i].digits > <size_t>1 + (g[i].value > 9) + (g[i].value > 99):
            return False
        if i and (g[i - 1].link == c'-') != i % 2:
            return False
    return chain.size % 2 == 0


cdef bint has_check_digit(Chain* chain) noexcept nogil:
    """Apply Luhn's test, which every card number passes."""
    cdef u64 value, digit, total = 0, place = 0
    cdef size_t _digit
    cdef int i
    for i in reversed(range(chain.size)):
        value = chain.groups[i].value
        for _digit in range(chain.groups[i].digits):
            digit = value % 10 << place % 2
            total += digit // 10 + digit % 10
            value //= 10
            place += 1
    return total % 10 == 0


cdef const u8* card_end(Group group, const u8* end) noexcept nogil:
    """Find the end of groups of four to six digits that add up to a card's length."""
    cdef Chain chain
    cdef Character c
    cdef const u8* at
    cdef bint is_list = False, has_comma = False
    cdef int size
    chain.size = chain.digits = 0
    while 4 <= group.digits <= 6 and chain.size < KEPT_GROUPS:
        add_group(&chain, group)
        is_list |= has_comma
        at, size = group.end, 0
        c = character_at(at, end)
        has_comma = is_one_of(c.code, ",;.") and character_at(c.next, end).kind == SPACE
        while size < MAX_SEPARATOR and (c.kind == SPACE or c.kind > UNSPACED):
            if c.kind == CURRENCY or c.code == c'#':
                break
            at, size = c.next, size + 1
            c = character_at(at, end)
        group = group_at(at, end)
    if chain.digits < CARD_DIGITS or is_harmless(&chain, False):
        return NULL
    if is_list and not has_check_digit(&chain):
        return NULL
    return chain.groups[chain.size - 1].end


cdef const u8* separated_end(Group group, const u8* end) noexcept nogil:
    """Find the end of a private number with an unusual separator, as in `555·010·9999`."""
    cdef Chain chain
    cdef Character c = character_at(group.end, end)
    cdef u32 sign = c.code
    cdef bint has_long_group = False
    if group.link or c.kind <= UNSPACED:
        return NULL
    chain.size = chain.digits = 0
    while group.digits and chain.size < KEPT_GROUPS:
        has_long_group |= chain.size > 0 and group.digits > 3
        group.link = c' '
        add_group(&chain, group)
        c = character_at(group.end, end)
        if c.code != sign:
            break
        group = group_at(c.next, end)
    if sign == c'_':
        if chain.size < 2 or chain.digits < PRIVATE_DIGITS or is_date(&chain):
            return NULL
    elif chain.size < 3 or chain.digits < SEPARATED_DIGITS or not has_long_group:
        return NULL
    if is_harmless(&chain, False):
        return NULL
    return chain.groups[chain.size - 1].end


cdef const u8* spaced_dot_end(const u8* at, const u8* end) noexcept nogil:
    """Skip a dot with a space beside it, and any bracket that closes before it; or return NULL."""
    cdef Character c = character_at(at, end)
    if c.code == c')':
        c = character_at(c.next, end)
    cdef bint is_spaced = c.kind == SPACE
    if is_spaced:
        c = character_at(c.next, end)
    if c.code != c'.':
        return NULL
    at, c = c.next, character_at(c.next, end)
    if c.kind == SPACE:
        return c.next
    return at if is_spaced else NULL


cdef const u8* dotted_number_end(Group group, const u8* end) noexcept nogil:
    """Find the end of a phone number whose dots look like full stops: `555. 867. 5309`."""
    cdef Chain chain
    cdef Group following
    cdef const u8* after_dot
    cdef const u8* found = NULL
    cdef int dots = 0
    chain.size = chain.digits = 0
    add_group(&chain, group)
    while chain.size < KEPT_GROUPS and (dots or not is_year(group)):
        after_dot = spaced_dot_end(group.end, end)
        if not after_dot and not group.link:
            break
        following = group_at(after_dot if after_dot else group.next, end)
        dots += after_dot != NULL
        if dots and (following.digits < 2 or starts_something_else(following, end)):
            break
        # In `Route 66. 555-867-5309` the dot is a full stop. Three digits may be an area code.
        if after_dot and group.digits != 3:
            if judge_chain(after_dot, following, end, Character(0, SPACE, NULL), 0).private:
                break
        group = following
        add_group(&chain, group)
        if dots and chain.size > 2 and chain.digits >= SEPARATED_DIGITS:
            # With other links too, it may be prices or pages: `pp. 123-145. 2009`.
            if dots >= max(2, chain.size - 2) or group.digits >= 4 and not is_year(group):
                found = found if is_harmless(&chain, False) else group.end
    return found


cdef const u8* grouped_end(Group first, const u8* end) noexcept nogil:
    return max(card_end(first, end), separated_end(first, end))


cdef bint starts_private(Group before, Group group, const u8* end, u32 rules) noexcept nogil:
    """Tell whether a chain would take the head off something private, and leave its tail."""
    if before.link != c' ' or group.link == c' ':
        return False
    if rules & IDENTIFIERS and identifier_end(before.next, end):
        return True
    return rules & NUMBER_GROUPS and not group.link and grouped_end(group, end) != NULL


cdef Verdict judge_number(const u8* at, const u8* end, Character before, u32 rules) noexcept nogil:
    """Judge the number whose first digit is at `at`, just after the character `before`."""
    cdef Group first = group_at(at, end)
    cdef Verdict verdict = judge_chain(at, first, end, before, rules)
    cdef const u8* found = NULL
    if rules & NUMBER_GROUPS and before.kind != CURRENCY:
        found = grouped_end(first, end)
    if rules & SPACED_DOTS and before.kind != CURRENCY:
        found = max(found, dotted_number_end(first, end))
    if found and (found > verdict.end or not verdict.private):
        return Verdict(found, True)
    return verdict


cdef Verdict judge_chain(
    const u8* at, Group group, const u8* end, Character before, u32 rules
) noexcept nogil:
    cdef Chain chain
    cdef Group following
    cdef bint has_country_code = before.code == c'+'
    cdef const u8* formatted = formatted_end(group, end)
    if formatted and not (has_country_code and formatted - at > PRIVATE_DIGITS):
        return Verdict(formatted, False)
    # The tail of an amount or a time does not link up with a number after it.
    cdef bint stays_in_word = before.kind == CURRENCY or before.kind == DIGIT
    chain.size = chain.digits = 0
    add_group(&chain, group)
    while group.link and not (stays_in_word and not is_one_of(group.link, "-./")):
        following = group_at(group.next, end)
        if not has_country_code and following.link != group.link and formatted_end(following, end):
            break
        if group.link == c' ' and starts_something_else(following, end):
            break
        if starts_private(group, following, end, rules):
            break
        group = following
        add_group(&chain, group)
    if chain.digits < PRIVATE_DIGITS or before.kind == CURRENCY:
        return Verdict(group.end, False)
    if rules & NUMBER_GROUPS and not has_country_code and is_scores(&chain):
        return Verdict(group.end, False)
    return Verdict(
        group.end, has_country_code or not is_harmless(&chain, is_before_unit(group.end, end))
    )

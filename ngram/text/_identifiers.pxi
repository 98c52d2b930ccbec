"""Find where IP and MAC addresses, UUIDs and IBANs end. NULL means that there is none."""

cdef enum:
    IBAN_GROUP = 4
    SHORTEST_IBAN = 15
    LONGEST_IBAN = 34
    IBAN_DIGITS = 10  # at least
    UUID_DIGITS = 32


# A run of hexadecimal digits. Its size is 0 if other letters or digits go on from it.
cdef struct Field:
    const u8* end
    size_t size
    size_t letters
    u32 decimal  # its value, if it is short and has no letters
    Character after


cdef inline Field field_at(const u8* at, const u8* end) noexcept nogil:
    cdef Field field = Field(at, 0, 0, 0, character_at(at, end))
    while hex_value(field.after.code) < 16 and field.size < MAX_WORD:
        field.size += 1
        field.letters += field.after.kind == LETTER
        field.decimal = 10 * field.decimal + hex_value(field.after.code)
        field.end = field.after.next
        field.after = character_at(field.end, end)
    if is_alphanumeric(field.after):
        field.size = 0
    return field


cdef inline const u8* zone_end(const u8* at, const u8* end) noexcept nogil:
    """Take in the zone of an IPv6 address, such as `%eth0`."""
    cdef Character c = character_at(at, end)
    if c.code != c'%':
        return at
    c = character_at(c.next, end)
    while is_alphanumeric(c):
        at = c.next
        c = character_at(at, end)
    return at


cdef inline const u8* ipv4_end(Field field, const u8* end) noexcept nogil:
    cdef int i
    for i in range(4):
        if i:
            if field.after.code != c'.':
                return NULL
            field = field_at(field.after.next, end)
        if not 1 <= field.size <= 3 or field.letters or field.decimal > 255:
            return NULL
    if field.size == 3 and field.decimal == 0:  # the amount `1.200.000.000`
        return NULL
    if field.after.code == c'.' and character_at(field.after.next, end).kind == DIGIT:
        return NULL
    return field.end


cdef inline const u8* double_colon_end(const u8* at, const u8* end) noexcept nogil:
    cdef Character c = character_at(at, end)
    if c.code != c':':
        return NULL
    c = character_at(c.next, end)
    return c.next if c.code == c':' else NULL


cdef inline const u8* ipv6_end(const u8* at, const u8* end) noexcept nogil:
    cdef const u8* gap = double_colon_end(at, end)
    cdef const u8* found = gap
    cdef const u8* dotted
    cdef bint gap_first = gap != NULL
    cdef Field field = field_at(gap if gap else at, end)
    cdef size_t fields = 0, digits = 0, letters = 0, first_size = field.size
    while 1 <= field.size <= 4 and fields < 8:
        fields += 1
        letters += field.letters
        digits += field.size - field.letters
        dotted = ipv4_end(field, end)
        if dotted:
            return dotted if gap or fields == 7 else NULL
        found = field.end
        if field.after.code != c':':
            break
        at = field.after.next
        if not gap and double_colon_end(found, end):
            at = found = gap = double_colon_end(found, end)
        field = field_at(at, end)
    if not gap and fields < 8 or is_alphanumeric(character_at(found, end)):
        return NULL
    # `Face::add`, `10::30` and `2012::` are not addresses.
    if fields < 3 and not (digits and (gap_first or letters or fields == 2 and first_size == 4)):
        return NULL
    return zone_end(found, end)


cdef inline const u8* bracketed_ipv6_end(Character bracket, const u8* end) noexcept nogil:
    cdef const u8* found = ipv6_end(bracket.next, end)
    if not found:
        return NULL
    bracket = character_at(found, end)
    return bracket.next if bracket.code == c']' else NULL


cdef inline const u8* mac_end(Field field, const u8* end) noexcept nogil:
    """Find the end of `00:1a:2b:3c:4d:5e` or `001a.2b3c.4d5e`.

    Hyphens may link the groups too, and a key's fingerprint is longer.
    """
    cdef u32 link = field.after.code
    cdef size_t size = 4 if link == c'.' else 2
    cdef size_t digits = 0, letters = 0
    cdef const u8* found = NULL
    # Some systems print `0:1a:2b:3:4d:5e`.
    while field.size == size or field.size == 1 and link == c':':
        digits += size
        letters += field.letters
        found = field.end
        if field.after.code != link or digits >= 4 * UUID_DIGITS:
            break
        field = field_at(field.after.next, end)
    # Without letters, hyphens and dots make an ordinary number.
    return found if digits >= 12 and (letters or link == c':') else NULL


cdef inline const u8* uuid_end(Field field, const u8* end) noexcept nogil:
    cdef int i
    if field.size != 8:
        return field.end if field.size >= UUID_DIGITS and 0 < field.letters < field.size else NULL
    for i in range(4):
        if field.after.kind != HYPHEN and field.after.code != c'_':
            return NULL
        field = field_at(field.after.next, end)
        if field.size != (12 if i == 3 else 4):
            return NULL
    return field.end


cdef inline const u8* iban_end(const u8* at, const u8* end) noexcept nogil:
    """Find the end of an IBAN, such as `GB82 WEST 1234 5698 7654 32`.

    Small letters count only if both the country and the bank have them.
    """
    cdef Character c = character_at(at, end)
    cdef const u8* found = NULL
    cdef int size, total = 0, digits = 0, digits_before
    cdef int small_until = 2 * IBAN_GROUP if c.code >= c'a' else 2
    while total < LONGEST_IBAN:
        size, digits_before = 0, digits
        while is_alphanumeric(c):
            if c.code >= 0x80 or size == IBAN_GROUP or total >= small_until and c.code >= c'a':
                return found
            if total < IBAN_GROUP and (c.kind == DIGIT) != (total >= 2):
                return NULL
            size += 1
            total += 1
            digits += c.kind == DIGIT
            at = c.next
            c = character_at(at, end)
        if digits > digits_before and total >= SHORTEST_IBAN and digits >= IBAN_DIGITS:
            found = at
        if size < IBAN_GROUP:
            break
        if not (c.kind == SPACE or c.kind == HYPHEN or is_one_of(c.code, "._/")):
            break
        c = character_at(c.next, end)
    return found


cdef inline bint may_be_in_iban(const u8* word, size_t length, bint may_be_bank) noexcept nogil:
    """Tell whether a word might have been read otherwise, had an IBAN begun before it."""
    cdef size_t size = 0
    while size < length and is_name_character(word[size]):
        if word[size] >= c'a' and not may_be_bank:
            return False
        size += 1
    return size == IBAN_GROUP or 0 < size < IBAN_GROUP and word[0] < c'a'


cdef inline bint may_begin_identifier(const u8* at, const u8* end) noexcept nogil:
    """Rule out most words quickly: after a letter past f, only an IBAN's digit may come third."""
    if end - at < 3:
        return False
    if c'g' <= at[0] | 0x20 <= c'z' or c'g' <= at[1] | 0x20 <= c'z':
        return c'0' <= at[2] <= c'9' or not (stands_alone(at[1]) and stands_alone(at[2]))
    return True


cdef inline const u8* identifier_end(const u8* at, const u8* end) noexcept nogil:
    cdef Field field = field_at(at, end)
    cdef const u8* found = NULL
    if field.size and field.size < UUID_DIGITS and field.after.kind <= SPACE:
        return iban_end(at, end) if field.size == IBAN_GROUP else NULL
    if field.size:
        found = uuid_end(field, end)
        if not found and field.after.code == c':':
            found = ipv6_end(at, end)
        if is_one_of(field.after.code, ":-."):
            found = max(found, mac_end(field, end))
        if not found:
            found = ipv4_end(field, end)
    elif field.end == at and field.after.code == c':':
        return ipv6_end(at, end)
    elif field.end == at and field.after.code == c'[':
        return bracketed_ipv6_end(field.after, end)
    return found if found else iban_end(at, end)

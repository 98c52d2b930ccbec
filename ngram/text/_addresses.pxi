"""Find where URLs, bare domains, e-mail addresses and @handles end. NULL means there is none."""

# Traits of the words of `bo at example dot org`, above those that a Lexicon gives.
cdef enum:
    SPELLED_AT = 1 << 16
    SPELLED_DOT = 1 << 17
    ENDS_SPELLED = 1 << 18


# The places up to which searches have failed, so that a long run of dotted words is read once.
cdef struct Searched:
    const u8* for_email
    const u8* for_host


cdef const char* DOMAINS_IN_ANY_CASE = " com org net edu gov mil biz info co "
cdef const char* SPELLED_DOMAINS = (
    " com org net edu gov biz info co au ca de es eu fr io it me nl ru uk us "
)
# These top-level domains are also words, so they need more of an address than `so.it` has.
cdef const char* DOMAINS_THAT_ARE_WORDS = " am as at be by do im in is it me my no so to "
# Before such a domain, these more likely end a sentence than name a site. Models rely on this list.
cdef const char* EVERYDAY_WORDS = (
    " able after again ago ah all alone already also always am amazing an and anymore anything"
    " anyway are area around art as ask at away awesome aww baby back bad ball bar be bed been"
    " beer best better big bit blog body boo book both box boy bro busy but buy by bye call came"
    " can cant car care case cash cat city club cold come cool course cry cute dad date day days"
    " dead deal dear did die do does dog done dont door down dude easy eat else end enough etc"
    " even ever everyone everything eyes face fact fair fall family fan fans far fast feel find"
    " fine fire food for free friend friends from full fun game get girl give go god goes gone"
    " good got great guy guys ha had haha hair half hand happy hard has hate have he head hear"
    " heck hell help her here hey hi high him his hit hmm hold home hope hot hour hours house how"
    " hurt idea if im in is it ive job jr just keep kid kids kind know lady last late later left"
    " less let life like line list live lmao lol long look lose lost lot love luck mad made make"
    " man many me mean men mind mine miss mom money more morning most move much my name need new"
    " next nice night no none nope not nothing now of off oh ok okay old omg on once one only open"
    " or out over own pain park part past pay people place plan play please post put rain read"
    " real really rest ride right road room run sad safe said same say school sea see self set she"
    " shit show sick side sleep so some something son song soon sorry star stay stop sun sure take"
    " talk team test than thanks that the them then there they thing things this tho though time"
    " to today told tomorrow tonight too top town trip true try two ugh up us use very wait walk"
    " want war was way we week weekend well went were what when who why wife will win wind wish"
    " with wont word work wow yay yeah year years yep yes yesterday yet you"
    " aber auch auf aus bem bien das dat der doch ein eso goed gut hier hoy ich ist ja mal mas"
    " mehr mich mir nada nein nie niet noch ook que sei sein si sim sind todo und vez vida ya "
)
# These are not domains in `end.Next`.
cdef const char* DOMAINS_UNLESS_CAPITALISED = (
    " ac ad ae af ag ai al ao aq ar au aw ax az ba bb bd bf bg bh bi bj bm bn bo br bs bt bw bz ca"
    " cc cd cf cg ch ci ck cl cm cn cr cu cv cw cx cy cz de dj dk dm dz ec ee eg er es et eu fi fj"
    " fk fm fo fr ga gd ge gf gg gh gi gl gm gn gp gq gr gs gt gu gw gy hk hm hn hr ht hu id ie il"
    " io iq ir je jm jo jp ke kg kh ki km kn kp kr kw ky kz la lb lc li lk lr ls lt lu lv ly ma mc"
    " md mg mh mk ml mm mn mo mp mq mr ms mt mu mv mw mx mz na nc ne nf ng ni nl np nr nu nz om pa"
    " pe pf pg ph pk pl pm pn pr ps pt pw py qa re ro rs ru rw sa sb sc sd se sg sh si sk sl sm sn"
    " sr ss st su sv sx sy sz tc td tf tg th tj tk tl tm tn tr tt tv tw tz ua ug uk us uy uz va vc"
    " ve vg vi vn vu wf ws ye yt za zm zw"
    " aero agency app asia blog cloud club coop dev digital email example int jobs media mobi"
    " museum network news onion online page pro shop site space store studio tech tel travel"
    " website wiki xxx xyz "
)


cdef const u8* possessive_end(const u8* at, const u8* end) noexcept nogil:
    cdef Character c = character_at(at, end)
    cdef const u8* after = known_word_end(c.next, end, " s ") if c.kind == APOSTROPHE else NULL
    return after if after else at


cdef const u8* path_end(const u8* at, const u8* end) noexcept nogil:
    """Find the end of a URL's path, without the punctuation of the sentence around it."""
    cdef Character c = character_at(at, end)
    while not (is_blank(c) or c.kind == UNSPACED or is_one_of(c.code, '"<>')):
        if is_alphanumeric(c) or is_one_of(c.code, "/=_#"):
            at = c.next
        elif c.code >= 0x80 and c.kind != APOSTROPHE and c.kind != HYPHEN:
            break
        c = character_at(c.next, end)
    return at


cdef const u8* label_end(const u8* at, const u8* end) noexcept nogil:
    """Find the end of a label: letters, digits and underscores, joined by hyphens."""
    cdef Character c = character_at(at, end)
    while True:
        if is_alphanumeric(c) or c.code == c'_':
            at = c.next
        elif c.kind != HYPHEN:
            return at
        elif not is_alphanumeric(character_at(c.next, end)):
            return at
        c = character_at(c.next, end)


cdef const u8* next_label(const u8* at, const u8* end) noexcept nogil:
    """Return the start of the label after a dot at `at`."""
    cdef Character c = character_at(at, end)
    return c.next if c.code == c'.' and is_alphanumeric(character_at(c.next, end)) else NULL


cdef bint is_capitalised(const u8* at, const u8* end) noexcept nogil:
    cdef Character first = character_at(at, end)
    return c'A' <= first.code <= c'Z' and c'a' <= character_at(first.next, end).code <= c'z'


cdef bint is_top_level(const u8* label, const u8* end) noexcept nogil:
    if known_word_end(label, end, DOMAINS_IN_ANY_CASE):
        return True
    if is_capitalised(label, end):
        return False
    return known_word_end(label, end, DOMAINS_UNLESS_CAPITALISED) != NULL


cdef const u8* domain_end(const u8* at, const u8* end) noexcept nogil:
    """Take in the labels that follow a known part of a domain, but not a sentence after it."""
    cdef const u8* label = next_label(at, end)
    while label and (not is_capitalised(label, end) or is_top_level(label, end)):
        at = label_end(label, end)
        label = next_label(at, end)
    return at


cdef const u8* url_end(const u8* at, const u8* end) noexcept nogil:
    """Take in the port, path and query that follow a host."""
    cdef Character c = character_at(at, end)
    cdef Character after = character_at(c.next, end)
    if (
        c.code == c'/'
        or c.code == c':' and after.kind == DIGIT
        or is_one_of(c.code, "?#") and after.kind == LETTER and not is_capitalised(c.next, end)
    ):
        return path_end(at, end)
    return possessive_end(at, end)


cdef const u8* email_end(
    const u8* word, const u8* at, const u8* end, Searched* searched, u32 rules
) noexcept nogil:
    cdef Character c = character_at(at, end)
    cdef const u8* label
    cdef bint ends_in_name = True
    while is_alphanumeric(c) or c.kind == APOSTROPHE or is_one_of(c.code, "._+-%="):
        ends_in_name = is_alphanumeric(c) or c.code == c'_'
        if c.code == c'.' and character_at(c.next, end).code == c'.':
            break
        at = c.next
        c = character_at(at, end)
    if c.code == c'@' and is_alphanumeric(character_at(c.next, end)):
        label = next_label(label_end(c.next, end), end)
        if label:
            return possessive_end(domain_end(label_end(label, end), end), end)
        # `jane.doe@gmail` is an address, but `RT@bo` only lacks a space.
        if rules & SHORT_ADDRESSES and ends_in_name and not is_time_of_day(c.next, end):
            if known_word_end(word, end, " cc mt rt via ") != at:
                return handle_end(c.next, end)
    searched.for_email = at
    return NULL


cdef bint is_host_by_shape(
    const u8* word, const u8* name, const u8* label, const u8* end, u32 rules
) noexcept nogil:
    """Tell whether `name.it` or the like is a host, and not two words with a missing space."""
    cdef const u8* at = known_word_end(label, end, DOMAINS_THAT_ARE_WORDS)
    if not at or is_capitalised(label, end) or at != label_end(label, end) or next_label(at, end):
        return False
    cdef Character c = character_at(at, end)
    if c.code == c'/' or c.code == c':' and character_at(c.next, end).kind == DIGIT:
        return True
    if c.kind == APOSTROPHE:
        return False
    cdef int size = 0
    cdef bint has_letter = False, has_digit = False, has_apostrophe = False
    c = character_at(name, end)
    while c.next < label:
        has_digit |= has_letter and c.kind == DIGIT
        has_letter |= c.kind == LETTER
        has_apostrophe |= c.kind == APOSTROPHE
        size += 1
        c = character_at(c.next, end)
    if rules & SHORT_ADDRESSES and has_letter and not has_digit:
        at = known_word_end(name, end, EVERYDAY_WORDS)
        return size > 1 and not has_apostrophe and not (at and next_label(at, end) == label)
    # `shop24.it` and `example.it` are hosts, but `just.do.it` is not.
    return has_digit or has_letter and size > 4 and (name != word or rules & BARE_DOMAINS != 0)


cdef const u8* host_end(
    const u8* word, const u8* at, const u8* end, Searched* searched, u32 rules
) noexcept nogil:
    cdef const u8* previous = word
    cdef const u8* label
    cdef Character c
    at = label_end(at, end)
    label = next_label(at, end)
    while label:
        at = label_end(label, end)
        if is_top_level(label, end) or known_word_end(previous, end, " www "):
            return url_end(domain_end(at, end), end)
        if rules & MORE_ADDRESSES and is_host_by_shape(word, previous, label, end, rules):
            return url_end(at, end)
        c = character_at(at, end)
        if c.code == c'/' and is_alphanumeric(character_at(c.next, end)):
            c = character_at(label, end)
            if c'a' <= c.code <= c'z' and character_at(c.next, end).kind == LETTER:
                return path_end(at, end)
        previous = label
        label = next_label(at, end)
    searched.for_host = at
    return NULL


cdef const u8* address_end(
    const u8* word, const u8* at, const u8* end, Searched* searched, u32 rules
) noexcept nogil:
    """Return the end of the address that begins with the word in [word, at)."""
    cdef Character c = character_at(at, end)
    cdef Character second = character_at(c.next, end)
    cdef const u8* found = NULL
    if not is_one_of(c.code, ".@:_+-%=") or is_blank(second):
        return NULL
    if c.code == c':':
        if second.code == c'/' and character_at(second.next, end).code == c'/':
            return path_end(at, end)
        return NULL
    if at >= searched.for_email:
        found = email_end(word, at, end, searched, rules)
    if not found and at >= searched.for_host:
        found = host_end(word, at, end, searched, rules)
    return found


cdef int spelled_part(const u8* word, const u8* end) noexcept nogil:
    """Return the part that a word may play in an e-mail address that is spelled out."""
    if end - word > 4:
        return 0
    if known_word_end(word, end, " at ") == end:
        return SPELLED_AT
    if known_word_end(word, end, " dot ") == end:
        return SPELLED_DOT
    return ENDS_SPELLED if known_word_end(word, end, SPELLED_DOMAINS) == end else 0


cdef bint is_time_of_day(const u8* at, const u8* end) noexcept nogil:
    """Tell whether a handle such as `@7` or `@7pm` names an hour and not a person."""
    cdef Character c = character_at(at, end)
    cdef int digits = 0
    while c.kind == DIGIT and digits < 4:
        digits += 1
        at = c.next
        c = character_at(at, end)
    if digits and is_one_of(ascii_lower(c.code), "ap"):
        return known_word_end(at, end, " a p am pm ") != NULL
    return digits and not is_alphanumeric(c) and c.code != c'_'


cdef const u8* handle_end(const u8* at, const u8* end) noexcept nogil:
    """Return the end of the handle whose name begins at `at`, after an at sign."""
    cdef Character c = character_at(at, end)
    if not (is_alphanumeric(c) or c.code == c'_') or is_time_of_day(at, end):
        return NULL
    at = domain_end(label_end(at, end), end)
    c = character_at(at, end)
    if c.code == c'@' and next_label(label_end(c.next, end), end):
        at = domain_end(label_end(c.next, end), end)
    return possessive_end(at, end)

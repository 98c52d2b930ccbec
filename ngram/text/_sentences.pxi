"""Turn text into sentences of spelling ids, with listed words and phrases masked."""


# A token as it was before masking, and the index of the token that now stands for it.
cdef struct Recent:
    u32 spelling
    size_t index


cdef inline size_t most_tokens(size_t length) noexcept nogil:
    """Return the most tokens that `length` bytes can give: `a.` is `<s> a </s>`."""
    return 3 * length // 2 + 3


# In `worked at a dot com`, no address is spelled out.
cdef const char* DETERMINERS = " a another any her his my one our some that the their this your "


cdef inline void append(SentenceReader reader, u32 token, const u8* at) noexcept nogil:
    cdef size_t size = reader.size
    if reader.offsets:
        reader.offsets[size] = reader.offsets[size + 1] = at - reader.text
    # Without a branch: a new sentence's token lands after its <s>, any other on top of it.
    reader.tokens[size] = BOS
    size += size == reader.sentence
    reader.tokens[size] = token
    reader.size = size + 1


@cython.final
cdef class SentenceReader:
    """A reader of successive texts on one thread, which share one table of spellings."""

    cdef Lexicon lexicon
    cdef bint tokenized
    cdef bint paragraphs
    cdef u32 rules
    cdef MarkupTable markup
    cdef tuple markup_owners
    cdef Rewriting unmarked, plain, unwrapped  # each is made from the one before
    cdef StringTable spellings
    cdef vector[u32] traits  # of each spelling
    cdef string spelling
    cdef string word
    cdef EmojiReader emoji  # None unless they are wanted

    cdef const u8* text
    cdef u32* tokens
    cdef u32* offsets  # may be NULL
    cdef size_t size
    cdef size_t sentence  # the index of the open sentence's <s>, or `size` if none is open
    cdef bint has_word
    cdef Recent recent[MAX_PHRASE]  # a ring
    cdef size_t recent_count
    cdef bint at_was_bracketed  # the last `at` was `[at]`

    def __cinit__(self, Lexicon lexicon not None, bint tokenized, bint paragraphs, u32 rules):
        cdef StringTable names
        cdef const u32[::1] codes
        self.lexicon = lexicon
        self.tokenized = tokenized
        self.paragraphs = paragraphs
        self.rules = rules
        if rules & MARKUP:
            names, codes = self.markup_owners = markup_table()
            self.markup = MarkupTable(&names.table, &codes[0])
        self.spellings = StringTable(MARKERS)
        self.traits.resize(MARKER_COUNT)
        if rules & MORE_ADDRESSES:
            self.traits[MASKED] = ENDS_SPELLED

    cdef int read(self, const u8* text, size_t length, u32* tokens, u32* offsets) except -1 nogil:
        """Write `size` tokens, at most most_tokens(length), and leave the last sentence open."""
        self.text, self.tokens, self.offsets = text, tokens, offsets
        self.size = 0
        self.has_word = False
        self.sentence = 0
        self.end_sentence()
        if self.tokenized:
            return self.read_tokenized(text + length)
        begin_rewriting(&self.unmarked, text, text + length)
        if self.rules & MARKUP:
            write_out_markup(&self.unmarked, &self.markup)
        if self.rules & WRAPPED_LINES and not self.paragraphs:
            soften_breaks(&self.unmarked)
        begin_rewriting(&self.plain, self.unmarked.text, self.unmarked.end)
        if self.rules & PLAIN_FORMS:
            write_plainly(&self.plain, self.rules)
        begin_rewriting(&self.unwrapped, self.plain.text, self.plain.end)
        if self.paragraphs and self.rules & WRAPPED_LINES:
            unwrap_lines(&self.unwrapped)
        self.text = self.unwrapped.text
        self.read_raw(self.unwrapped.end)
        if offsets:
            restore_offsets(&self.unwrapped, offsets, self.size)
            restore_offsets(&self.plain, offsets, self.size)
            restore_offsets(&self.unmarked, offsets, self.size)
        return 0

    cdef void end_sentence(self) noexcept nogil:
        if self.has_word:
            while not self.tokenized and self.traits[self.tokens[self.size - 1]] & OPENING_MARK:
                self.size -= 1
            self.tokens[self.size] = EOS
            if self.offsets:
                self.offsets[self.size] = self.offsets[self.size - 1]
            self.sentence = self.size + 1
        self.size = self.sentence
        self.has_word = False
        self.recent_count += 1
        self.back(0).spelling = EOS

    cdef int fold(self, u32 spelling) except -1 nogil:
        """Write a spelling into `word`, as it is counted."""
        cdef size_t length = 0
        cdef const u8* text = strings_get(&self.spellings.table, spelling, &length)
        if self.tokenized or spelling < MARKER_COUNT:
            self.word.assign(<const char*>text, length)
            return 0
        return self.lexicon.alphabet.lower(text, text + length, self.word)

    cdef inline Recent* back(self, size_t steps) noexcept nogil:
        return &self.recent[(self.recent_count - steps) % MAX_PHRASE]

    cdef int mask_listed(self) except -1 nogil:
        """Mask the newest token if it is listed, with the longest listed phrase that it ends.

        Phrases that overlap share one mask, so no match depends on text far before it.
        """
        cdef size_t steps, words = 1 if self.traits[self.back(0).spelling] & BLOCKED else 0
        cdef i64 entry, first, step = -1
        for steps in range(MAX_PHRASE if self.traits[self.back(1).spelling] & IN_PHRASE else 0):
            if not self.traits[self.back(steps).spelling] & IN_PHRASE:
                break
            self.fold(self.back(steps).spelling)
            entry = self.lexicon.phrase_entry(self.word, WHOLE)
            if entry < 0 and steps:
                first = self.lexicon.phrase_entry(self.word, LAST_PART)
                step = self.lexicon.phrase_step(step, first)
                if step >= 0 and self.lexicon.completes_phrase[step]:
                    words = steps + 1
                break
            if entry < 0:
                entry = self.lexicon.phrase_entry(self.word, FIRST_PART)
            step = self.lexicon.phrase_step(step, entry)
            if step < 0:
                break
            if self.lexicon.completes_phrase[step]:
                words = steps + 1
        if words:
            self.mask_last(words)
        return 0

    cdef void mask_last(self, size_t words) noexcept nogil:
        cdef size_t steps
        self.size = self.back(words - 1).index + 1
        self.tokens[self.size - 1] = MASKED
        self.has_word = True
        for steps in range(words):
            self.back(steps).index = self.size - 1

    cdef size_t past_sign(self, size_t steps, u32 sign) noexcept nogil:
        """Count the steps back to what stands before `at` or `(at`, or 0 if it is not there."""
        if not self.traits[self.back(steps).spelling] & sign:
            return 0
        return steps + (2 if self.traits[self.back(steps + 1).spelling] & OPENING_MARK else 1)

    cdef void mask_spelled(self) noexcept nogil:
        """Mask `bo at example dot org` or `bo (at) example.org`, if the newest token ends one."""
        cdef size_t steps = 1, length = 0
        cdef const u8* host
        if self.back(0).spelling == MASKED:
            if not self.at_was_bracketed:
                return
        else:
            steps = self.past_sign(1, SPELLED_DOT)
            if not steps or self.back(steps).spelling == EOS:
                return
            host = strings_get(&self.spellings.table, self.back(steps).spelling, &length)
            if known_word_end(host, host + length, DETERMINERS):
                return
            steps += 1
        steps = self.past_sign(steps, SPELLED_AT)
        if steps and self.back(steps).spelling != EOS:
            self.mask_last(steps + 1)

    cdef bint is_abbreviation(self, const u8* after, const u8* end) noexcept nogil:
        """Tell whether the full stop before `after` belongs to the word before it."""
        cdef u32 traits = self.traits[self.back(0).spelling]
        cdef size_t length = 0
        cdef Character c
        if not traits & (ABBREVIATED | ABBREVIATED_BEFORE_NUMBER):
            return False
        c = character_at(after, end)
        if c.kind == SPACE or c.kind == LINE_END:
            c = character_at(c.next, end)
        if c.kind == LINE_END:  # the second half of CRLF
            c = character_at(c.next, end)
        if not traits & ABBREVIATED:
            return c.kind == DIGIT
        cdef const u8* word = strings_get(&self.spellings.table, self.back(0).spelling, &length)
        if length == 1 and word[0] == c'I':  # the pronoun, unless it is part of a name
            return self.traits[self.back(1).spelling] & CAPITALISED or (
                c.kind == LETTER and character_at(c.next, end).code == c'.'
            )
        return True

    cdef int add_traits(self, const u8* spelling, size_t length) except -1 nogil:
        cdef u32 traits = self.lexicon.traits(spelling, length, self.word)
        if self.rules & MORE_ADDRESSES:
            traits |= spelled_part(spelling, spelling + length)
        self.traits.push_back(traits)
        return 0

    cdef i64 intern_new(self, const Item* item) except -1 nogil:
        if not self.tokenized:
            self.add_traits(item.spelling, item.length)
        return strings_append(&self.spellings.table, item.spelling, item.length, item.key)

    cdef i64 intern_raw(self, const Item* item) except -1 nogil:
        """Normalise a word and return its id. A word that is too long is masked."""
        cdef size_t i, characters = 0
        if item.length > MAX_WORD_BYTES:
            return MASKED
        self.lexicon.alphabet.spell(item.at, item.at + item.length, self.spelling)
        cdef const u8* spelling = <const u8*>self.spelling.data()
        cdef size_t length = self.spelling.size()
        for i in range(length if length > MAX_WORD else 0):
            characters += spelling[i] & 0xC0 != 0x80
        if characters > MAX_WORD:
            return MASKED
        cdef size_t id_ = strings_add(&self.spellings.table, spelling, length)
        if id_ == self.traits.size():
            self.add_traits(spelling, length)
        return id_

    cdef inline bint is_needless(self, u8 mark, u32 spelling) noexcept nogil:
        """Tell whether a mark is repeated, or left over as the comma is in `"Why?", he said`."""
        if self.size == self.sentence:
            return is_one_of(mark, ",:;")
        return self.tokens[self.size - 1] == spelling

    cdef int read_raw(self, const u8* end) except -1 nogil:
        cdef const u8* line = self.text
        cdef u32 rules = self.rules | JOINED_BREAKS * self.paragraphs
        cdef Lexer lexer = new_lexer(self.text, end, rules)
        cdef const Strings* table = &self.spellings.table
        cdef Item items[BATCH]
        cdef const Item* item
        cdef size_t i
        cdef i64 spelling
        cdef Character after
        while lexer.at < end:
            for i in range(split_raw(&lexer, self.lexicon, table, items)):
                item = &items[i]
                if item.lexeme == WORD or item.lexeme == MARK:
                    spelling = strings_probe(table, item.spelling, item.length, item.key)
                    if spelling < 0:
                        spelling = self.intern_new(item)
                    if item.lexeme == MARK and self.is_needless(item.spelling[0], spelling):
                        continue
                elif item.lexeme == RAW_WORD:
                    spelling = self.intern_raw(item)
                elif item.lexeme == MASK:
                    spelling = MASKED
                elif item.lexeme == LINE_BREAK:
                    if not self.paragraphs or is_blank_line(line, item.at):
                        self.end_sentence()
                        if self.emoji is not None:
                            self.emoji.end_line(self.size)
                    line = item.at + item.length
                    continue
                elif item.lexeme == PICTURE:
                    if self.emoji is not None:
                        self.emoji.note(self.text, item.at, end, self.size)
                    continue
                else:
                    if self.has_word and (
                        item.lexeme != FULL_STOP
                        or not self.is_abbreviation(item.at + item.length, end)
                    ):
                        self.end_sentence()
                    continue
                append(self, spelling, item.at)
                self.has_word |= item.lexeme != MARK
                self.recent_count += 1
                self.back(0)[0] = Recent(spelling, self.size - 1)
                if self.traits[spelling] & (BLOCKED | ENDS_PHRASE):
                    self.mask_listed()
                if self.traits[spelling] & ENDS_SPELLED:
                    self.mask_spelled()
                elif self.traits[spelling] & SPELLED_AT:
                    after = character_at(item.at + item.length, end)
                    self.at_was_bracketed = is_one_of(after.code, ")]}")
        return 0

    cdef int read_tokenized(self, const u8* end) except -1 nogil:
        cdef Lexer lexer = new_lexer(self.text, end, 0)
        cdef const Strings* table = &self.spellings.table
        cdef Item items[2 * BATCH]
        cdef const Item* item
        cdef bint line_start = True
        cdef size_t i
        cdef i64 id_
        while lexer.at < end:
            for i in range(split_tokenized(&lexer, table, items)):
                item = &items[i]
                if item.lexeme == LINE_BREAK:
                    self.end_sentence()
                    line_start = True
                    continue
                id_ = strings_probe(table, item.spelling, item.length, item.key)
                if id_ > EOS and self.has_word and not self.offsets:  # the usual case
                    self.tokens[self.size] = id_
                    self.size += 1
                    continue
                if id_ < 0:
                    id_ = self.intern_new(item)
                if id_ == EOS and ends_line(item.at + item.length, end):
                    self.end_sentence()
                elif id_ != BOS or not line_start:
                    append(self, UNKNOWN if id_ <= EOS else id_, item.at)
                    self.has_word = True
                line_start = False
        return 0


cdef bint ends_line(const u8* at, const u8* end) noexcept nogil:
    while at < end and is_one_of(at[0], " \t\v\f"):
        at += 1
    return at == end or is_line_end(at[0])

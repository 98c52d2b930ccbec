"""Look up n-grams in a KenLM binary file. No content can lead a read outside its table."""

import numpy as np

cimport cython
from libc.math cimport fabsf, llround, signbit
from libc.string cimport memcpy
from libcpp.string cimport string, to_string

from ngram.store._bits cimport load64, prefetch

KENLM_ORDER_LIMIT = ORDER_LIMIT

cdef enum:
    WINDOW = 256  # words that are looked up side by side

cdef u64 MURMUR = 0xC6A4A7935BD1E995ULL


cdef inline u64 word_hash(const u8 *word, size_t size) noexcept nogil:
    """Compute Austin Appleby's MurmurHash64A, with the seed 0."""
    cdef u64 state = size * MURMUR, part
    cdef size_t i
    for i in range(size // 8):
        part = load64(word + 8 * i) * MURMUR
        state = (state ^ (part ^ part >> 47) * MURMUR) * MURMUR
    if size % 8:
        for i in range(size - size % 8, size):
            state ^= <u64>word[i] << 8 * (i % 8)
        state *= MURMUR
    state = (state ^ state >> 47) * MURMUR
    return state ^ state >> 47


cdef inline u64 longer_hash(u64 shorter, u32 word) noexcept nogil:
    return shorter * 8978948897894561157ULL ^ (<u64>word + 1) * 17894857484156487943ULL


cdef inline float float_at(const void *at) noexcept nogil:
    cdef float value
    memcpy(&value, at, 4)
    return value


cdef inline const u8 *home(const Level *level, u64 key) noexcept nogil:
    return level.start + key % level.count * level.width


cdef inline const u8 *probe(const Level *level, u64 key) noexcept nogil:
    """Return the bytes that follow a key in a hash table, or NULL. An empty bucket's key is 0."""
    cdef const u8 *first = home(level, key)
    cdef const u8 *bucket = first
    while load64(bucket) != key:
        if load64(bucket) == 0:
            return NULL
        bucket += level.width
        if bucket == level.start + level.count * level.width:
            bucket = level.start
        if bucket == first:
            return NULL
    return bucket + 8


cdef inline u64 field(const Level *level, u64 entry, u32 at, u64 mask) noexcept nogil:
    cdef u64 bit = entry * level.width + at
    return load64(level.start + bit // 8) >> bit % 8 & mask


cdef inline u64 guess(u64 start, u64 stop, u64 above_least, u64 span) noexcept nogil:
    """Guess where a key lies among sorted keys, which are spread evenly since ids follow hashes."""
    cdef float share = <float><i64>above_least / <float><i64>(span + 1)
    return min(start + <u64><i64>(share * <float><i64>(stop - start)), stop - 1)


cdef inline i64 search(const Level *level, u64 start, u64 stop, u64 key, u64 most) noexcept nogil:
    """Find a key of at most `most` among some of a trie's entries, or return -1."""
    cdef u64 least = 0, entry, found
    while start < stop:
        entry = guess(start, stop, key - least, most - least)
        found = field(level, entry, 0, level.key_mask)
        if found == key:
            return entry
        if found < key:
            start, least = entry + 1, found
        else:
            stop, most = entry, found
    return -1


cdef inline u64 rank(const Level *level, const u8 *numbers, u64 key) noexcept nogil:
    """Count the sorted numbers that are at most `key`, with the level's index of them."""
    cdef const i64 *bounds = level.index + (key >> level.index_shift)
    cdef i64 start = bounds[0], left = bounds[1] - start
    while left > 1:
        start += (load64(numbers + 8 * (start + left // 2 - 1)) <= key) * (left // 2)
        left -= left // 2
    return start + (left > 0 and load64(numbers + 8 * start) <= key)


cdef inline float decoded(const u8 *table, u32 code) noexcept nogil:
    return float_at(&code) if table == NULL else float_at(table + 4 * <size_t>code)


cdef inline void read_values(const Level *level, u64 entry, Match *match) noexcept nogil:
    cdef u32 code = field(level, entry, level.probability_at, level.probability_mask)
    match.log10 = decoded(level.probabilities, code)
    if level.probabilities == NULL:  # the sign is not stored
        match.log10 = -fabsf(match.log10)
    code = field(level, entry, level.backoff_at, level.backoff_mask)
    match.backoff = decoded(level.backoffs, code)


cdef inline void read_extensions(const Level *level, u64 entry, Match *match) noexcept nogil:
    """Find the entries of the next level that extend this one by a word on the left."""
    cdef u64 passed
    match.start = field(level, entry, level.pointer_at, level.pointer_mask)
    match.stop = field(level, entry + 1, level.pointer_at, level.pointer_mask)
    if level.steps != NULL:
        passed = rank(level, level.steps, entry)
        match.start |= (passed - 1) << level.pointer_bits
        if passed < level.step_count and load64(level.steps + 8 * passed) <= entry + 1:
            passed = rank(level, level.steps, entry + 1)
        match.stop |= (passed - 1) << level.pointer_bits
    match.stop = min(match.stop, level[1].count)


cdef inline void read_bucket(const u8 *values, bint is_longest, Match *match) noexcept nogil:
    """Read a hash table's values. A negative sign says that no n-gram extends this one."""
    match.log10 = -fabsf(float_at(values))
    match.backoff = 0 if is_longest else float_at(values + 4)
    match.stop = not signbit(float_at(values))


cdef inline bint is_space(u8 byte) noexcept nogil:
    return byte == c" " or c"\t" <= byte <= c"\r"


cdef inline void begin(KenlmTables tables, u32 word, Match *match) noexcept nogil:
    cdef const Level *level = &tables.levels[1]
    match.length = 1
    if tables.is_trie:
        read_values(level, word, match)
        read_extensions(level, word, match)
    else:
        read_bucket(level.start + word * level.width, False, match)
        match.start = word


cdef inline bint extend(KenlmTables tables, u32 word, Match *match, int most) noexcept nogil:
    """Put a word before a match, if the model has that n-gram. It will grow to `most` words."""
    cdef const Level *level = &tables.levels[match.length + 1]
    cdef const u8 *values
    cdef i64 entry
    if tables.is_trie:
        entry = search(level, match.start, match.stop, word, tables.size)
        if entry < 0:
            return False
        read_values(level, entry, match)
        if match.length + 1 < most:
            read_extensions(level, entry, match)
    else:
        values = probe(level, longer_hash(match.start, word)) if match.stop else NULL
        if values == NULL:
            return False
        match.start = longer_hash(match.start, word)
        read_bucket(values, match.length + 1 == tables.order, match)
    match.length += 1
    return True


cdef inline void fetch_ahead(KenlmTables tables, u32 word, const Match *match) noexcept nogil:
    """Start to load what `extend` will read first."""
    cdef const Level *level = &tables.levels[match.length + 1]
    if tables.is_trie and match.start < match.stop:
        prefetch(level.start + guess(match.start, match.stop, word, tables.size) * level.width // 8)
    elif not tables.is_trie and match.stop:
        prefetch(home(level, longer_hash(match.start, word)))


cdef void score_window(
    KenlmTables tables, const u32 *words, int count, Match *matches
) noexcept nogil:
    """Score each word, one level at a time for all of them, so that their cache misses overlap."""
    cdef int i, length = 1, most = tables.order
    cdef bint any_longer = True
    for i in range(count):
        prefetch(tables.levels[1].start + words[i] * (16 if tables.is_trie else 8))
    for i in range(count):
        begin(tables, words[i], &matches[i])
        if i:
            fetch_ahead(tables, words[i - 1], &matches[i])
    while any_longer and length < most:
        any_longer = False
        for i in range(count - 1, length - 1, -1):  # backwards, as each needs the last level's
            if matches[i - 1].length != length:
                continue
            if matches[i].length == length and extend(tables, words[i - length], &matches[i], most):
                any_longer = True
                if length < i and length + 1 < most:
                    fetch_ahead(tables, words[i - length - 1], &matches[i])
            else:
                matches[i].log10 += matches[i - 1].backoff
        length += 1


cdef int append_log10(string &text, double log10) except -1:
    text.append(to_string(llround(min(max(log10, -999), 999) * 1e7)))
    text.append(b"e-7")
    return 0


@cython.final
cdef class KenlmTables:
    """A file's tables, at places that `KenlmFile` has checked. Word 0 is `<unk>`."""

    def __cinit__(self, data, bint is_trie, u32 size, list levels):
        self.data, self.is_trie, self.size, self.order = data, is_trie, size, len(levels) - 1
        if not 2 <= self.order <= ORDER_LIMIT:
            raise ValueError("the order is impossible")
        cdef Level *level = self.levels
        self.indexes = []
        for fields in levels:
            get = fields.get
            level.start, level.width = self.place(get("start")), get("width")
            level.count, level.step_count = get("count", 0), get("step_count", 0)
            level.key_mask, level.probability_mask, level.backoff_mask, level.pointer_mask = [
                (1 << get(f"{name}_bits", 0)) - 1
                for name in ("key", "probability", "backoff", "pointer")
            ]
            level.probability_at = get("key_bits", 0) + get("probability_at", 0)
            level.backoff_at = get("key_bits", 0) + get("backoff_at", 0)
            level.pointer_bits = get("pointer_bits", 0)
            level.pointer_at = level.width - level.pointer_bits
            level.probabilities = self.place(get("probabilities"))
            level.backoffs, level.steps = self.place(get("backoffs")), self.place(get("steps"))
            if level.steps != NULL:
                self.add_index(level, get("steps"), level.step_count, level.count)
            elif is_trie and level == self.levels:
                self.add_index(level, get("start"), size - 1, <u64>-1)
            level += 1
        self.bos, self.eos = self.id(b"<s>"), self.id(b"</s>")

    cdef const u8 *place(self, offset) except? NULL:
        if offset is None:
            return NULL
        return &self.data[<size_t>offset]

    cdef int add_index(self, Level *level, u64 offset, u64 count, u64 most) except -1:
        """Index some sorted numbers of the file for `rank`, which will be asked up to `most`."""
        numbers = np.frombuffer(self.data, np.uint64, count, offset)
        level.index_shift = max((<object>most).bit_length() - (<object>(count | 1)).bit_length(), 0)
        starts = np.arange((most >> level.index_shift) + 1, dtype=np.uint64)
        starts <<= np.uint64(level.index_shift)
        cdef const i64[::1] index = np.append(np.searchsorted(numbers, starts), count).astype("i8")
        self.indexes.append(index)
        level.index = &index[0]
        return 0

    cdef u32 word_id(self, const u8 *word, size_t size) noexcept nogil:
        return self.hashed_id(word_hash(word, size))

    cdef u32 hashed_id(self, u64 key) noexcept nogil:
        cdef const Level *level = self.levels
        cdef u32 id_ = 0
        if self.is_trie:
            id_ = rank(level, level.start, key)
            return id_ if id_ and load64(level.start + 8 * <size_t>(id_ - 1)) == key else 0
        cdef const u8 *value = probe(level, key)
        if value != NULL:
            memcpy(&id_, value, 4)
        return id_ if id_ < self.size else 0

    cdef int read_words(self, const u8 *at, size_t size, vector[u32] &ids) except -1 nogil:
        """Append the id of each word between white space."""
        cdef const u8 *end = at + size
        cdef const u8 *word
        cdef u64 keys[WINDOW]
        cdef int i, count
        while at < end:
            count = 0
            while at < end and count < WINDOW:
                word = at
                while at < end and not is_space(at[0]):
                    at += 1
                if word < at:
                    keys[count] = word_hash(word, at - word)
                    if not self.is_trie:
                        prefetch(home(self.levels, keys[count]))
                    count += 1
                at += at < end
            for i in range(count):
                ids.push_back(self.hashed_id(keys[i]))
        return 0

    cdef int step(self, Recent *recent, u32 word, float *log10) noexcept nogil:
        """Score a word, add it to `recent`, and return the length of the n-gram matched."""
        cdef Match match
        cdef float backoffs[ORDER_LIMIT]
        cdef int i, kept = 0, most = min(recent.length + 1, self.order)
        cdef u64 key = word
        for i in range(0 if self.is_trie else min(most - 1, 4)):  # longer matches are rare
            key = longer_hash(key, recent.words[i])
            prefetch(home(&self.levels[i + 2], key))
        begin(self, word, &match)
        while True:
            backoffs[match.length - 1] = match.backoff
            # A backoff of -0 says that no word follows the n-gram, so it need not be remembered.
            if match.length < self.order and (match.backoff != 0 or not signbit(match.backoff)):
                kept = match.length
            if match.length == most:
                break
            if not extend(self, recent.words[match.length - 1], &match, most):
                break
        for i in range(match.length - 1, recent.length):
            match.log10 += recent.backoffs[i]
        for i in range(kept - 1, -1, -1):
            recent.words[i], recent.backoffs[i] = recent.words[i - 1] if i else word, backoffs[i]
        recent.length, log10[0] = kept, match.log10
        return match.length

    cdef void score_run(self, const u32 *words, size_t count, float *log10) noexcept nogil:
        """Score each of some words after those before it."""
        cdef Match matches[WINDOW]
        cdef size_t i, start, stop, done = 0
        while done < count:
            start = done - min(done, <size_t>self.order - 1)
            stop = min(start + <size_t>WINDOW, count)
            score_window(self, words + start, stop - start, matches)
            for i in range(done, stop):
                log10[i] = matches[i - start].log10
            done = stop

    def id(self, bytes word not None):
        return self.word_id(word, len(word))

    def is_word(self, bytes word not None, u32 id_):
        """Tell whether a spelling has the hash that the sorted vocabulary holds for this id."""
        if not 0 < id_ < self.size:
            return id_ == 0
        return word_hash(word, len(word)) == load64(self.levels[0].start + 8 * <size_t>(id_ - 1))

    def scores(self, const u32[::1] words, const i64[::1] bounds):
        """Score each word of the sentences, of which the i-th is words[bounds[i]:bounds[i + 1]]."""
        found = np.zeros(words.shape[0], np.float32)
        cdef float[::1] log10 = found
        cdef Py_ssize_t i
        if np.max(words, initial=0) >= self.size:
            raise ValueError("a word is outside the vocabulary")
        with nogil:
            for i in range(bounds.shape[0] - 1):
                if 0 <= bounds[i] < bounds[i + 1] <= words.shape[0]:
                    self.score_run(&words[bounds[i]], bounds[i + 1] - bounds[i], &log10[bounds[i]])
        return found

    def arpa_lines(self, list words not None, u64[::1] path, u64 start, u64 stop):
        """Write some of a trie's entries as lines of ARPA, or nothing if they are damaged.

        The level is the length of `path`, which holds the last line's entry in each level.
        """
        cdef int i, length = path.shape[0]
        cdef const Level *level = &self.levels[length]
        cdef Match match, parent
        cdef u64 entry, word
        cdef string text
        if not (self.is_trie and 0 < length <= self.order and stop <= level.count):
            raise ValueError("no such entries")
        for entry in range(start, stop):
            path[length - 1] = entry
            for i in range(length - 1, 0, -1):
                parent.start = parent.stop = 0
                while path[i - 1] < self.levels[i].count:
                    read_extensions(&self.levels[i], path[i - 1], &parent)
                    if path[i] < parent.stop:
                        break
                    path[i - 1] += 1
                if not parent.start <= path[i] < parent.stop:
                    return b""
            read_values(level, entry, &match)
            if match.log10 != match.log10 or match.backoff != match.backoff:
                return b""
            append_log10(text, min(match.log10, 0))
            for i in range(length, 0, -1):
                word = path[0]
                if i > 1:
                    word = field(&self.levels[i], path[i - 1], 0, self.levels[i].key_mask)
                if word >= <u64>len(words):
                    return b""
                text.push_back(c" ")
                text.append(<char *>words[word], len(<bytes>words[word]))
            text.push_back(c" ")
            append_log10(text, match.backoff)
            text.push_back(c"\n")
        return text

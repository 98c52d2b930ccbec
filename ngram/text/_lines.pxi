"""Read short texts into token ids, for native code in other modules."""


cdef class LineReader:
    """A reader for one thread at a time. A spelling keeps its id from one text to the next."""

    def __cinit__(self, Scanner scanner not None):
        self.reader = new_reader(scanner)

    cdef int read(self, const u8* text, size_t length, vector[u32]* tokens) except -1 nogil:
        cdef size_t size = tokens.size()
        tokens.resize(size + most_tokens(length))
        (<SentenceReader>self.reader).read(text, length, tokens.data() + size, NULL)
        (<SentenceReader>self.reader).end_sentence()
        tokens.resize(size + (<SentenceReader>self.reader).size)
        return 0

    cdef size_t spelling_count(self) noexcept nogil:
        return (<SentenceReader>self.reader).spellings.table.size

    cdef const u8* word(self, u32 spelling, size_t* length) except NULL nogil:
        (<SentenceReader>self.reader).fold(spelling)
        length[0] = (<SentenceReader>self.reader).word.size()
        return <const u8*>(<SentenceReader>self.reader).word.data()

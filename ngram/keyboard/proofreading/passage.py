"""A section of text as a predictor's word ids, each with its place among the characters."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, MASKED, UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.text.raw import raw_scanner

_BEFORE, _AFTER = 4, 3  # tokens of context
_STOPS = frozenset(".!?…。؟।")
_LONGEST_WORD = 100  # characters; the scanner masks shorter ones than that
_LONGEST_QUOTATION = 600  # characters
_MARKS = 8  # of punctuation before a word
_LETTER = r"(?:[^\W\d_][\u0300-\u036f\u0591-\u05c7\u064b-\u0652\u0900-\u0dff\u200c]*)"
_WORD = re.compile(
    rf"""({_LETTER}++(?:['’‘´`·-]{_LETTER}++)*+)
    (?=[.,;:!?…)\]"'”’“»«›*،؛؟।]*+(?:\s|\Z|--|[—–]|<[/a-zA-Z]|&(?:nbsp|quot|[lr][sd]quo);)
    |(?:[,;]|\.\.\.)[^\W\d_])""",
    re.VERBOSE,
)
_OPENING = re.compile(
    r"""(?:\A|[\s\ufeff—–…]|\w--|\.\.\.|[^\W\d_][,;]|[^-=]>|&(?:nbsp|quot|[lr][sd]quo);)
    [(\["'“‘`„«»‹¿¡*]*\Z""",
    re.VERBOSE,
)
_LINE_END, _PARAGRAPH_END = re.compile(r"[\n\r]"), re.compile(r"\n\r?\n|\r\r")
_BETWEEN_REPEATS = re.compile(r"[^\S\r\n]*(?:\r?\n[^\S\r\n]*)?")


class Passage:
    """A text as word ids.

    `cells` has the ids that now stand for each token: one, two if it was split, or none if it was
    joined to another.
    """

    def __init__(self, predictor: Predictor, text: str) -> None:
        self.text, self.scanner = text, raw_scanner(predictor.scanner)
        vocabulary, encoded = predictor.vocabulary, text.encode("utf-8", "surrogatepass")
        tokens = self.scanner.tokens((encoded, 0, len(encoded)), True)
        self.words = tokens.words.strings(tokens.ids)
        """Folded."""
        self._numbers = tokens.ids
        self._distinct = tokens.words.strings(np.arange(len(tokens.words), dtype=np.uint32))
        self.ids = vocabulary.ids(self._distinct)[tokens.ids]
        if not vocabulary.cased:
            exact = vocabulary.ids(tokens.scan.spellings.strings(tokens.scan.tokens))
            self.ids = np.where(exact == UNKNOWN, self.ids, exact)
        # A word that a typist has used too seldom to be offered may be a slip.
        own = self.ids >= predictor.model.vocabulary.size
        self.ids[own & (vocabulary.hidden[self.ids] != 0)] = UNKNOWN
        self.masked = tokens.ids == MASKED
        self.cells: list[tuple[int, ...]] = list(zip(self.ids.tolist()))
        offsets = tokens.offsets.astype(np.int64)
        if len(encoded) > len(text):
            continuing = np.flatnonzero(np.frombuffer(encoded, np.uint8) & 0xC0 == 0x80)
            offsets = offsets - np.searchsorted(continuing, offsets)
        self.starts: list[int] = offsets.tolist()

    def where(self, test: Callable[[str], bool]) -> NDArray[np.bool_]:
        """Give a test's answer for each token, though it is asked once for each distinct word."""
        return np.fromiter(map(test, self._distinct), bool, len(self._distinct))[self._numbers]

    def paragraph_edges(self) -> NDArray[np.int64]:
        """List the first token of each line or paragraph, and then the number of tokens."""
        ending = _PARAGRAPH_END if self.scanner.settings.paragraphs else _LINE_END
        ends = [0, *(each.end() for each in ending.finditer(self.text))]
        sentences = np.flatnonzero(self.ids == BOS)
        paragraphs = np.searchsorted(ends, np.take(self.starts, sentences + 1), "right")
        return np.append(sentences[np.diff(paragraphs, prepend=0) > 0], len(self.ids))

    def before(self, at: int) -> tuple[int, ...]:
        """Give the context of token `at`.

        A line that opens in lower case may be part of a sentence.
        """
        found: tuple[int, ...] = ()
        while len(found) < _BEFORE:
            at -= 1
            if self.cells[at] == (BOS,):
                return (UNKNOWN, *found) if self.text[self.starts[at + 1]].islower() else found
            found = self.cells[at] + found
        return found

    def after(self, at: int) -> tuple[int, ...]:
        """Give the ids that follow token `at`. Only a stop shows that a sentence has ended."""
        found: tuple[int, ...] = ()
        for place in range(at + 1, at + 1 + _AFTER):
            if self.cells[place] == (EOS,):
                end = self.starts[place - 1] + len(self.words[place - 1])
                stopped = not _STOPS.isdisjoint(self.text[end : end + 2])
                return (*found, EOS) if stopped else found
            found += self.cells[place]
        return found

    def is_first(self, at: int) -> bool:
        """Test whether a capital is to be expected: at the start of a sentence or a quotation."""
        return (
            self.cells[at - 1] == (BOS,)
            or self.words[at - 1] == '"'
            or (
                self.cells[at - 2] == (BOS,)
                and not self.words[at - 1][0].isalnum()
                and not self.masked[at - 1]
            )
        )

    def is_in_quotation(self, start: int) -> bool:
        """Test whether the last double quotation mark shortly before a place opens a quotation."""
        text, first = self.text, max(start - _LONGEST_QUOTATION, 0)
        at = max(text.rfind(mark, first, start) for mark in '"“”')
        return (
            at >= 0 and not text[at + 1].isspace() and not text[max(at - 1, 0) : at].strip("( \n")
        )

    def initial(self, at: int) -> str:
        """Give the first two characters of a word as it was typed, or '' for another token."""
        start = self.starts[at]
        return self.text[start : start + 2] if self.words[at][0].isalpha() else ""

    def folded(self, word: str) -> str:
        return self.scanner.context(word, 1)[0][0]

    def plain_word(self, at: int) -> str:
        """Give a token as typed, if only spaces and punctuation part it from its neighbours.

        It is '' for a part of something else, such as `teh_value`, `src/teh` or `--teh`.
        """
        text, start = self.text, self.starts[at]
        word = _WORD.match(text, start, start + _LONGEST_WORD)
        if word is None or self.masked[at]:
            return ""
        if start and text[start - 1] != " " and not _OPENING.search(text, start - _MARKS, start):
            return ""
        typed = word[1]
        return typed if typed == self.words[at] or self.folded(typed) == self.words[at] else ""

    def pair_end(self, at: int, is_repeat: bool) -> int:
        """Find where the next word ends, if the two could be one word. Otherwise give 0."""
        first, second, text = self.plain_word(at), self.plain_word(at + 1), self.text
        if not (first and second) or text.endswith(("'", "’"), 0, self.starts[at]):  # `bank 's`
            return 0
        between = text[self.starts[at] + len(first) : self.starts[at + 1]]
        is_beside = between == " " or (is_repeat and _BETWEEN_REPEATS.fullmatch(between))
        opens_name = second != second.lower() and not (first + second).isupper()
        return self.starts[at + 1] + len(second) if is_beside and not opens_name else 0

"""Write a model as an ARPA file."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ngram.arpa._entries import entries
from ngram.arpa.header import Header, own_comments
from ngram.arpa.unigrams import CAPITAL_UNKNOWN
from ngram.errors import InputError, OptionError
from ngram.inputs.corpus import Corpus
from ngram.scoring.tries import open_scorer
from ngram.store._vocabulary import StoredVocabulary
from ngram.store._walk import walk
from ngram.store.atomic import FilePath
from ngram.store.exports import write_export
from ngram.store.file import ModelFile
from ngram.system.machine import usable_cores
from ngram.system.parallel import thread_map
from ngram.text._strings import StringTable
from ngram.text.wordlists import text_settings

Section = tuple[NDArray[np.uint32], *tuple[NDArray[np.float64], ...]]
"""An order's n-grams, their probabilities and, below the highest order, their backoffs."""

_LINES = 1 << 15  # formatted at once
_ZERO = 1e-99  # ARPA's probability of 0


def _is_arpa(path: FilePath) -> bool:
    try:
        head = next(Corpus(path, errors="replace").files(None)[0].read(), b"")
    except InputError:
        return False
    return head.split(maxsplit=2)[:2] == [b"\\data\\", b"ngram"] or bool(own_comments(head[:100]))


def _text(
    header: Header, words: list[str], counts: list[int], sections: Iterable[Iterable[bytes]]
) -> Iterator[bytes]:
    if header.text != text_settings(tokenized=True) or CAPITAL_UNKNOWN in words:
        yield header.comments()  # tells an import how to read text
    # KenLM refuses a file without a bigram section, but takes an empty one.
    counts = [*counts, 0][: max(len(counts), 2)]
    yield b"\\data\\\n"
    yield from (b"ngram %d=%d\n" % pair for pair in enumerate(counts, 1))
    rest = iter(sections)
    for length in range(1, len(counts) + 1):
        yield b"\n\\%d-grams:\n" % length
        yield from next(rest, ())
    yield b"\n\\end\\\n"


def model_text(file: ModelFile) -> Iterator[bytes]:
    scorer = open_scorer(file)
    trie, masked = scorer.trie, file.metadata.masked
    counts = trie.sizes.sum(axis=0).tolist()
    counts[0] -= not masked
    vocabulary = StoredVocabulary(file)
    words = vocabulary.words()
    lines = partial(entries, scorer, StringTable(words), masked)
    sections = (
        thread_map(lines, (batch[0] for batch in walk(trie, length)), usable_cores())
        for length in range(1, trie.order + 1)
    )
    yield from _text(Header.of(vocabulary, words), words, counts, sections)


def table_text(
    header: Header, words: list[str], counts: list[int], sections: Iterable[Section]
) -> Iterator[bytes]:
    """Write a model that is given as arrays, with `counts` n-grams in its sections."""
    encoded = np.array([word.encode() for word in words], object)
    return _text(header, words, counts, (_lines(encoded, *each) for each in sections))


def _lines(
    words: NDArray[np.object_], ngrams: NDArray[np.uint32], *numbers: NDArray[np.float64]
) -> Iterator[bytes]:
    line = b"\t".join([b"%.8g", b" ".join([b"%b"] * ngrams.shape[1]), b"%.8g"][: len(numbers) + 1])
    for start in range(0, len(ngrams), _LINES):
        rows = slice(start, start + _LINES)
        logs = [np.log10(np.maximum(each[rows], _ZERO)).round(7) for each in numbers]
        cells = np.column_stack([logs[0], words[ngrams[rows]], *logs[1:]])
        yield (line + b"\n") * len(cells) % tuple(cells.ravel().tolist())


def export_arpa(
    text: Iterator[bytes], files: Iterable[ModelFile], path: FilePath, limit: int
) -> None:
    """Write the `text` of a model that is made of the files, once they are known to fit ARPA."""
    for file in files:
        if file.metadata.is_blend:
            raise OptionError(
                f"{file.name}: cannot be exported, since ARPA cannot hold weights that depend "
                "on the line so far; build without --preset and --by-source"
            )
    write_export(text, path, limit, "ARPA file", _is_arpa)

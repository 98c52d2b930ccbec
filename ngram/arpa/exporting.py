"""Write a model as an ARPA file."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Literal

from xopen import xopen

from ngram.arpa._entries import entries
from ngram.arpa.header import Header, own_comments
from ngram.arpa.unigrams import CAPITAL_UNKNOWN
from ngram.errors import InputError, OptionError
from ngram.inputs.corpus import Corpus
from ngram.scoring.tries import open_scorer
from ngram.store._vocabulary import StoredVocabulary
from ngram.store._walk import walk
from ngram.store.atomic import FilePath, check_output, replacing
from ngram.store.file import ModelFile
from ngram.system.machine import usable_cores
from ngram.system.parallel import thread_map
from ngram.text._strings import StringTable
from ngram.text.wordlists import text_settings

_COMPRESSIONS: dict[str, Literal["gz", "bz2", "xz", "zst"]] = {
    **dict.fromkeys([".gz", ".gzip"], "gz"),
    **dict.fromkeys([".bz2", ".bzip2"], "bz2"),
    **dict.fromkeys([".zst", ".zstd"], "zst"),
    ".xz": "xz",
}
_OTHER_ARCHIVES = {".7z", ".br", ".lz", ".lz4", ".lzma", ".rar", ".tar", ".tgz", ".z", ".zip"}


def _is_arpa(path: FilePath) -> bool:
    try:
        head = next(Corpus(path, errors="replace").files(None)[0].read(), b"")
    except InputError:
        return False
    return head.split(maxsplit=2)[:2] == [b"\\data\\", b"ngram"] or bool(own_comments(head[:100]))


def _text(file: ModelFile) -> Iterator[bytes]:
    scorer = open_scorer(file)
    trie, masked = scorer.trie, file.metadata.masked
    # KenLM refuses a file without a bigram section, but takes an empty one.
    counts = [*trie.sizes.sum(axis=0).tolist(), 0][: max(trie.order, 2)]
    counts[0] -= not masked
    vocabulary = StoredVocabulary(file)
    words = vocabulary.words()
    if file.metadata.text != text_settings(tokenized=True) or CAPITAL_UNKNOWN in words:
        yield Header.of(vocabulary, words).comments()  # tells an import how to read text
    yield b"\\data\\\n"
    yield from (b"ngram %d=%d\n" % pair for pair in enumerate(counts, 1))
    lines = partial(entries, scorer, StringTable(words), masked)
    for length, count in enumerate(counts, 1):
        yield b"\n\\%d-grams:\n" % length
        if count:
            yield from thread_map(lines, (batch[0] for batch in walk(trie, length)), usable_cores())
    yield b"\n\\end\\\n"


def export_arpa(file: ModelFile, path: FilePath) -> None:
    if file.metadata.is_blend:
        raise OptionError(
            f"{file.name}: cannot be exported, since ARPA cannot hold weights that depend "
            "on the line so far; build without --preset and --by-source"
        )
    suffix = os.path.splitext(path)[1].lower()
    if suffix in _OTHER_ARCHIVES:
        raise OptionError(f"{path}: {suffix} cannot be written; use .gz, .bz2, .xz or .zst")
    check_output(path, "ARPA file", _is_arpa)
    compression = _COMPRESSIONS.get(suffix)
    with replacing(path, file.permission_limit) as stream:
        if compression is None:
            stream.writelines(_text(file))
            return
        with xopen(stream, "wb", threads=0, format=compression) as packed:
            packed.writelines(_text(file))

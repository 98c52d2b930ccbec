"""Count a corpus for its report, with the scanner and the counter of a build."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ngram.analysis.features.lemmas import DICTIONARY_BYTES, Lemmas
from ngram.errors import InputError
from ngram.inputs.files import TextFile
from ngram.inputs.labels import check_labels
from ngram.inputs.room import Reserve
from ngram.markers import EOS, MARKERS, MASKED
from ngram.store._trie import Trie
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.text.spacing import UNSPACED_SCRIPTS
from ngram.training.estimates import vocabulary_memory
from ngram.training.options import BuildOptions
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.collecting import scan_corpus
from ngram.training.stages.counting import count_trie
from ngram.training.stages.renumbering import renumber
from ngram.training.stages.scanning import ScannedBlock, Text, scanner_for
from ngram.training.stages.segments import TriePlan, cut_segments
from ngram.training.stages.tally import Numbering, Tally, number_words

_NO_PRUNING = (0, 0, 0)


@dataclass
class SourceCounts:
    files: int = 0
    lines: int = 0
    characters: int = 0
    sentences: int = 0
    masked: int = 0
    ids: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    """The ids of the words in the source, in ascending order."""
    counts: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))


@dataclass(frozen=True)
class CorpusCounts:
    sources: dict[str, SourceCounts]
    total: SourceCounts
    tokens: StringTable
    is_word: NDArray[np.bool_]
    is_character: NDArray[np.bool_]
    """Which tokens are of a script that is read a character at a time."""
    trie: Trie
    """The counts, which may be mapped from the workspace's scratch space."""


def find_sources(paths: Sequence[str], options: BuildOptions) -> dict[str, list[TextFile]]:
    """Group the files into sources. Files share one only if the user gave them one label."""
    given = {path.partition("=")[0] for path in paths if "=" in path}
    files = options.corpus(paths).labelled(options.text_settings())
    uses = Counter(label for label, _ in files)
    clashes = {label for label in uses if uses[label] > 1} - given
    short = short_paths([file.name for label, file in files if label in clashes])
    sources = defaultdict(list)
    for label, file in files:
        sources[short[file.name] if label in clashes else label].append(file)
    check_labels(sources)
    return dict(sources)


def short_paths(names: Sequence[str]) -> dict[str, str]:
    """Return each file's path from the folder that holds them all, or else its whole path."""
    whole = {name: os.path.abspath(name) for name in names}
    try:
        folder = os.path.commonpath([os.path.dirname(path) for path in whole.values()])
    except ValueError:  # no files, or files on several of Windows's drives
        return whole
    return {name: os.path.relpath(path, folder) for name, path in whole.items()}


def count_corpus(
    files: dict[str, list[TextFile]], options: BuildOptions, workspace: Workspace, lemmas: bool
) -> CorpusCounts:
    sources = {label: SourceCounts(len(group)) for label, group in files.items()}
    texts = [
        Text(file.name, file.size, partial(_read, file, sources[label]), label)
        for label, group in files.items()
        for file in group
    ]
    settings = options.text_settings()
    workspace.memory.can_sample = False
    scanner = scanner_for(settings)
    lemma_of = Lemmas(scanner, low_memory=True) if lemmas else None
    corpus = scan_corpus(texts, settings, options, workspace)
    if lemma_of is None:
        numbering = number_words(corpus.tally(), scanner, None, 1)
    else:
        numbering = _number_lemmas(corpus.tally(), corpus.blocks, lemma_of, workspace)
    words = numbering.words()
    is_word, is_masked = _kinds(words, scanner)

    def enter(source: SourceCounts, counts: NDArray[np.int64]) -> SourceCounts:
        source.sentences, source.masked = int(counts[EOS]), int(counts[is_masked].sum())
        source.ids = np.flatnonzero(is_word & (counts > 0))
        source.counts = counts[source.ids]
        return source

    for label, source in sources.items():
        blocks = (block for block in corpus.blocks if block.source == label)
        if not len(enter(source, _token_counts(blocks, numbering)).ids):
            raise InputError(f"{files[label][0].name}: no words to report on; give some text")
    total = SourceCounts(
        files=len(texts),
        lines=sum(source.lines for source in sources.values()),
        characters=sum(source.characters for source in sources.values()),
    )
    enter(total, numbering.counts.astype(np.int64))

    size = len(words)
    records = renumber(corpus.blocks, workspace, numbering.id_of_spelling, None).main
    plan = TriePlan(cut_segments(numbering.counts), size, _NO_PRUNING, size)
    trie = Trie([segment.mapped() for segment in count_trie(records, plan, workspace).segments])
    is_character = np.zeros(size, np.bool_)
    if not settings.tokenized:
        is_character[:] = list(map(_is_unspaced, words.strings()))
    return CorpusCounts(sources, total, words, is_word, is_character, trie)


def _is_unspaced(token: str) -> bool:
    return not token.isascii() and unicodedata.name(token[0], "").startswith(UNSPACED_SCRIPTS)


def _read(
    file: TextFile, source: SourceCounts, advance: Callable[[int], None], reserve: Reserve
) -> Iterator[bytes]:
    """Yield a file's text, and add its lines and characters to `source`."""
    last = b"\n"
    for block in file.read(advance, reserve=reserve):
        line_ends = block.count(b"\n")
        source.lines += line_ends
        source.characters += len(block.decode()) - line_ends - block.count(b"\r")  # CRs end cells
        last = block[-1:] or last
        yield block
    source.lines += last != b"\n"


def _number_lemmas(
    tally: Tally, blocks: list[ScannedBlock], lemma_of: Lemmas, workspace: Workspace
) -> Numbering:
    """Give the forms of a word one id, and rewrite `blocks` with the new ids."""
    needed = DICTIONARY_BYTES + vocabulary_memory(tally.spellings)
    workspace.memory.reserve(needed, "the lemmas")
    workspace.progress("Finding lemmas", 0, None)
    choices, lemmas = lemma_of.of(tally.spellings), StringTable(MARKERS)
    ids = np.array([lemmas.add(form) for form in choices.forms], np.uint32)
    counts, keep = np.zeros(len(lemmas), np.int64), workspace.scratch.keep
    places = workspace.scratch.share(np.arange(len(lemmas), dtype=np.uint32))
    for index, block in enumerate(blocks):
        tokens = ids[choices.choose(block.tally_places()[block.tokens.load()])]
        counts += np.bincount(_owned(tokens, block), minlength=len(lemmas))
        blocks[index] = block._replace(tokens=keep(tokens), places=(places,))
    ranked = lemmas.by_falling_count(counts.view(np.uint64))
    id_of_lemma = np.argsort(ranked).astype(np.uint32)
    ranked = ranked[: len(MARKERS) + np.count_nonzero(counts[len(MARKERS) :])]
    id_of_lemma[id_of_lemma >= len(ranked)] = MASKED  # forms that were never chosen
    return Numbering(lemmas, ranked, counts.view(np.uint64)[ranked], id_of_lemma)


def _owned(tokens: NDArray[np.uint32], block: ScannedBlock) -> NDArray[np.uint32]:
    return np.concatenate([tokens[start:stop] for start, stop in block.spans])


def _kinds(tokens: StringTable, scanner: Scanner) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Tell which tokens are words and which are masked. Tokenised text has no masks yet."""
    is_word = np.ones(len(tokens), np.bool_)
    is_word[scanner.unsuggestible(tokens)] = False
    is_masked = ~is_word
    is_masked[Scanner(replace(scanner.settings, blocked=())).unsuggestible(tokens)] = False
    is_masked[MASKED] = True
    return is_word, is_masked


def _token_counts(blocks: Iterator[ScannedBlock], numbering: Numbering) -> NDArray[np.int64]:
    counts = np.zeros(len(numbering.counts), np.int64)
    for block in blocks:
        tokens, ids = block.tokens.load(), numbering.id_of_spelling[block.tally_places()]
        np.add.at(counts, ids, np.bincount(_owned(tokens, block), minlength=len(ids)))
    return counts

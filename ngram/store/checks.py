"""Check a model file's sections against its header and metadata, as docs/format.md lists.

Each check raises a ValueError that says what is wrong.
"""

from typing import TYPE_CHECKING, Any

from ngram.store import strings
from ngram.store._packing import survey
from ngram.store._trie import Trie
from ngram.store._vocabulary import IRREGULAR
from ngram.store.emoji import StoredEmoji
from ngram.store.metadata import ARPA, CLASS_TRIES, Metadata, class_trie, require
from ngram.store.word_ids import RUNS
from ngram.text.emoji import bare

if TYPE_CHECKING:
    from ngram.store.file import ModelFile


def section_ranges(tensors: dict[str, Any], start: int, stop: int) -> dict[str, slice]:
    """Return where the sections lie. They must fill the bytes from `start` to `stop`, in order."""
    ranges, offset = {}, 0
    for name, tensor in tensors.items():
        match tensor:
            case {"dtype": "U8", "shape": [int(size)], "data_offsets": offsets} if (
                size >= 0 and size % 8 == 0 and offsets == [offset, offset + size]
            ):
                ranges[name] = slice(start + offset, start + offset + size)
                offset += size
            case _:
                raise ValueError(f"section {name} has an impossible size or offset")
    require(start + offset == stop, "the sum of the sections")
    return ranges


def check_sections(file: "ModelFile") -> None:
    metadata = file.metadata
    words = metadata.word_ids
    for name, described in metadata.tries.items():
        trie = _checked_trie(file, name, described.ngrams[0])
        require(trie.sizes.sum(axis=0).tolist() == described.ngrams, f"tries.{name}.ngrams")
    require(_count_strings(file, "words") == words, "the number of words")
    _check_array(file, "words.hidden", words, below=2)
    if RUNS in file:
        _check_array(file, RUNS, 2 * words, below=words)
    if metadata.word_list:
        _check_array(file, "words.listed", words)
    if not metadata.text.tokenized or "styles" in file:
        _check_spellings(file, metadata)
    if emoji := StoredEmoji.of(file):
        count = len(emoji.sequences)
        trie = _checked_trie(file, "emoji", max(words, count))
        fits = trie.order == 2 and trie.stop_word == count == len(set(map(bare, emoji.sequences)))
        require(fits, "the size of tries.emoji")
    if metadata.is_blend:
        _check_array(file, "mixture.counts", words)
    for number in range(metadata.mixture.classes if metadata.mixture else 0):
        name, classes = f"mixture.{CLASS_TRIES}{number}", metadata.tries[class_trie(number)]
        length, _ = _check_array(file, name, below=classes.ngrams[0])
        require(classes.ngrams[0] <= length <= words, f"the length of {name}")


def _checked_trie(file: "ModelFile", name: str, words: int) -> Trie:
    segments = file.segments(f"tries.{name}")
    try:
        trie = Trie(segments)
        require(trie.bounds[0] == 0, "the first word")
        for segment in range(len(segments)):
            trie.check_directories(segment, words)
            file.release()
    except ValueError as error:
        raise ValueError(f"in tries.{name}, {error}") from None
    return trie


def _count_strings(file: "ModelFile", name: str) -> int:
    try:
        return len(strings.mapped(file.section(name)))
    except RuntimeError:
        raise ValueError(f"{name} is no whole marisa-trie") from None


def _check_array(
    file: "ModelFile", name: str, length: int | None = None, below: int = 2**64
) -> tuple[int, int]:
    """Check a packed array, and return its length and its sum."""
    packed = file.section(name)
    try:
        found, total, largest = survey(packed)
    except ValueError as error:
        raise ValueError(f"in {name}, {error}") from None
    require(length in (None, found), f"the length of {name}")
    require(largest < below, f"a number in {name}")
    return found, total


def _check_rows(file: "ModelFile", table: str, **limits: int) -> int:
    """Check a table's words and that each column is below its limit. Return the row count."""
    words = file.metadata.word_ids
    rows, last_word = _check_array(file, f"{table}.words", below=words)
    require(last_word < words, f"a number in {table}.words")
    for column, limit in limits.items():
        _check_array(file, f"{table}.{column}", rows, limit)
    return rows


def _check_spellings(file: "ModelFile", metadata: Metadata) -> None:
    words, styles = metadata.word_ids, IRREGULAR + _count_strings(file, "styles.irregular")
    _check_array(file, "styles", words, styles)
    _check_rows(file, "exceptions", previous=words, styles=styles)
    if metadata.is_pruned or metadata.limited or metadata.mixture or metadata.smoothing == ARPA:
        return  # such a model is never merged
    rows = _check_rows(file, "spellings", styles=styles, counts=2**64, initial=2**64)
    if "tries.variants" in file or "tries.variants.directory" in file:
        variants = _checked_trie(file, "variants", max(words, rows))
        require(variants.order == 2 and variants.stop_word <= rows, "the size of tries.variants")

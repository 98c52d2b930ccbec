"""Add models together, as if their texts had been counted in one build."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.errors import MergeError, OptionError
from ngram.markers import MARKERS
from ngram.scoring.tries import open_trie
from ngram.store._packing import unpack
from ngram.store._vocabulary import StoredVocabulary
from ngram.store._walk import walk
from ngram.store.emoji import StoredEmoji
from ngram.store.file import ModelFile
from ngram.store.metadata import ARPA, KNESER_NEY, source_trie
from ngram.system.permissions import strictest
from ngram.text._strings import StringTable
from ngram.training.assembly import Assembler
from ngram.training.budget import fit_budget
from ngram.training.options import BuildOptions
from ngram.training.pipeline import Job
from ngram.training.recounting import (
    emoji_records,
    occurrences,
    unigram_counts,
    variant_pairs,
    weighted_records,
)
from ngram.training.runtime.scratch import Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.contents import Contents
from ngram.training.stages.shuffle import RecordBlock, Records, TrainingRecords
from ngram.training.stages.tally import Tally

_OPTIONS = {
    *("smoothing", "prune", "max_size", "compact", "vocab_size", "min_count"),
    *("threads", "memory", "temp_dir", "cluster"),
}
_LIST_OPTIONS = ("block", "allow", "keep_profanity")
_INHERITED = (*_LIST_OPTIONS, "sample", "seed", "holdout")


class _Input(NamedTuple):
    """A model to merge, with the places of its spellings in the merged tally."""

    file: ModelFile
    usual: Stored
    """The place of each word's usual spelling."""
    variants: Stored


def _obstacle(file: ModelFile) -> str | None:
    metadata = file.metadata
    if metadata.smoothing == ARPA:
        return "it was imported from ARPA, which holds no counts"
    if metadata.mixture:
        return "it was built with --preset, whose classes and weights do not add up"
    if metadata.from_tables:
        return "it was built with --counts, whose n-grams need not make up whole sentences"
    if metadata.is_pruned:
        return "it was pruned by --prune or --max-size, so counts are missing"
    if metadata.limited:
        return "its vocabulary was limited by --vocab-size or --min-count, so words are missing"
    return None


def _agree(files: Sequence[ModelFile], option: str) -> bool:
    first, *others = (file.metadata.options.get(option) for file in files)
    return all(other == first for other in others)


def _text_difference(one: ModelFile, other: ModelFile) -> str | None:
    first, second = one.metadata.text, other.metadata.text
    if set(first.languages) != set(second.languages):
        both = ",".join(dict.fromkeys(first.languages + second.languages))
        return (
            f"their text settings differ (--language); build both with --language {both}, "
            "or mix them by repeating -m"
        )
    for name in ("tokenized", "paragraphs", "units"):
        if getattr(first, name) != getattr(second, name):
            return f"their text settings differ (--{name}); build both with the same ones"
    if first.sentencepiece != second.sentencepiece:
        return "their SentencePiece models differ; build both with the same --units"
    if rules := sorted(set(first.rules) ^ set(second.rules)):
        return (
            f"they were built by releases that read text by other rules ({', '.join(rules)}); "
            "build both from their text with this release"
        )
    if replace(first, rules=second.rules, language=second.language) == second:
        return None
    if first.language != second.language and first.capitals != second.capitals:
        return "their main languages have other capitals; build both with the same --language"
    if not all(_agree([one, other], name) for name in _LIST_OPTIONS):
        return (
            "their text settings differ (--block, --allow or --keep-profanity); "
            "build both with the same ones"
        )
    return (
        "their word lists differ, by --block-file or by the release that built them; "
        "build both with this release and the same --block-file"
    )


def _difference(one: ModelFile, other: ModelFile, smoothing_given: bool) -> str | None:
    orders = one.metadata.order, other.metadata.order
    if orders[0] != orders[1]:
        return f"their orders differ ({orders[0]} and {orders[1]}); build both with one --order"
    if reason := _text_difference(one, other):
        return reason
    if bool(one.metadata.sources) != bool(other.metadata.sources):
        return "only one of them has sources; build both with --by-source, or neither"
    if one.metadata.smoothing != other.metadata.smoothing and not smoothing_given:
        return "their smoothings differ; choose one with --smoothing"
    return None


def _add_to_tally(file: ModelFile, tally: Tally, workspace: Workspace) -> _Input:
    vocabulary, counts = StoredVocabulary(file), unigram_counts(file)
    words, styles = np.arange(vocabulary.size), np.zeros(vocabulary.size, np.uint64)
    usual, initial = styles, np.zeros_like(counts)
    if vocabulary.cased:
        usual = unpack(file.section("styles"))
        words, styles, counts, initial = (
            np.concatenate([markers[: len(MARKERS)].astype(np.uint64), rest])
            for markers, rest in (
                (words, np.cumsum(unpack(file.section("spellings.words")))),
                (styles, unpack(file.section("spellings.styles"))),
                (counts, unpack(file.section("spellings.counts"))),
                (initial, unpack(file.section("spellings.initial"))),
            )
        )
    spellings = StringTable(map(vocabulary.styled, map(int, words), map(int, styles)))
    places = tally.add(spellings, counts, initial)
    is_usual = styles == usual[words]
    # A word that only starts sentences may lack its usual spelling. Any other of its own serves.
    place_of_word = np.zeros(vocabulary.size, np.uint32)
    place_of_word[words] = places
    place_of_word[words[is_usual]] = places[is_usual]
    keep = workspace.scratch.keep
    return _Input(file, keep(place_of_word), keep(places[~is_usual]))


class _Models:
    """Training data that is read back from finished models."""

    def __init__(
        self, files: Sequence[ModelFile], options: BuildOptions, workspace: Workspace
    ) -> None:
        self._options, self._workspace = options, workspace
        self._inputs: list[_Input] = []
        tally = Tally()
        for file in files:
            # Reading a model's vocabulary takes about as much memory as building it did.
            workspace.memory.reserve_vocabulary(tally.spellings, file.metadata.vocabulary)
            self._inputs.append(_add_to_tally(file, tally, workspace))
        workspace.memory.reserve_vocabulary(tally.spellings)
        self.tally = workspace.scratch.handle(tally)

    def records(
        self, id_of_spelling: NDArray[np.uint32], variant_of_spelling: NDArray[np.uint32] | None
    ) -> TrainingRecords:
        """Turn each model's tries back into weighted records.

        An input's usual spelling may be a variant in the merged model. Its pairs are then all the
        word's bigrams, minus those that the input lists under other spellings. The subtraction
        uses weights that wrap around.
        """
        main: list[RecordBlock] = []
        pairs: list[RecordBlock] = []
        sources: dict[str, list[RecordBlock]] = {}
        order, continuation = self._options.order, self._options.smoothing == KNESER_NEY

        def keep(blocks: list[RecordBlock], records: Records) -> None:
            if len(records):
                blocks.append(RecordBlock(self._workspace.scratch.keep(records)))

        for done, (file, usual, variants) in enumerate(self._inputs):
            self._workspace.progress("Reading", done, len(self._inputs))
            usual_places = usual.load()
            ids = id_of_spelling[usual_places]
            unusual = None if variant_of_spelling is None else variant_of_spelling[usual_places]
            for previous, words, counts in occurrences(file, continuation):
                before = ids[previous] if continuation else None
                keep(main, weighted_records(ids.take(words), order, before, counts))
                if unusual is not None and words.shape[1] > 1:
                    keep(pairs, variant_pairs(unusual[words[:, 1]], ids[words[:, 0]], counts))
            for number, label in enumerate(file.metadata.sources):
                for previous, words, counts in occurrences(file, True, source_trie(number)):
                    records = weighted_records(ids.take(words), order, ids[previous], counts)
                    keep(sources.setdefault(label, []), records)
            if variant_of_spelling is None or unusual is None or "tries.variants" not in file:
                continue
            places = variants.load()
            words_of_variants = _words_of_variants(file)
            for rows, counts, _ in walk(open_trie(file, "variants"), 2):
                variant, previous = rows[:, 0], ids[rows[:, 1]]
                keep(pairs, variant_pairs(variant_of_spelling[places[variant]], previous, counts))
                keep(pairs, variant_pairs(unusual[words_of_variants[variant]], previous, -counts))
        with_emoji = [
            (stored, id_of_spelling[each.usual.load()])
            for each in self._inputs
            if (stored := StoredEmoji.of(each.file))
        ]
        emoji = emoji_records(with_emoji, self._workspace.scratch)
        return TrainingRecords(main, pairs, sources, weighted=True, emoji=emoji)


def _words_of_variants(file: ModelFile) -> NDArray[np.uint64]:
    words = np.cumsum(unpack(file.section("spellings.words")))
    usual = unpack(file.section("styles"))[words]
    return words.compress(unpack(file.section("spellings.styles")) != usual)


def _merge(files: Sequence[ModelFile], options: BuildOptions, workspace: Workspace) -> Contents:
    models = _Models(files, options, workspace)
    assembler = Assembler(models, files[0].metadata.text, options.word_lists, workspace)
    return fit_budget(assembler, options, workspace)


def merge_job(files: Sequence[ModelFile], flags: dict[str, Any]) -> Job:
    """Plan a merge. `flags` may smooth, prune or limit the result."""
    if not files:
        raise MergeError("no models were given; name at least one")
    for name in flags.keys() - _OPTIONS:
        raise OptionError(f"merging takes no option {name}; it takes {', '.join(sorted(_OPTIONS))}")
    first = files[0]
    for file in files:
        if reason := _obstacle(file):
            raise MergeError(f"{file.name}: cannot be merged, since {reason}; build from its text")
        if reason := _difference(first, file, "smoothing" in flags):
            raise MergeError(f"{first.name} and {file.name}: cannot be merged, since {reason}")
    shared: dict[str, Any] = {
        name: first.metadata.options.get(name) for name in _INHERITED if _agree(files, name)
    }
    shared["word_list"] = [file.metadata.word_list for file in files if file.metadata.word_list]
    options = BuildOptions(
        **{"smoothing": first.metadata.smoothing, **shared, **flags}, order=first.metadata.order
    )
    run = partial(_merge, files, options)
    return Job([file.name for file in files], options, run, {}, strictest(files))

"""Turn an ARPA file, or KenLM's trie, into a model."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngram.arpa._filler import Filler
from ngram.arpa._parser import MalformedLineError
from ngram.arpa.header import Header
from ngram.arpa.sections import Sections
from ngram.arpa.unigrams import Unigrams
from ngram.errors import InputError
from ngram.inputs.decoding import decode
from ngram.inputs.files import TextFile
from ngram.markers import MASKED
from ngram.store._trie import HIGHEST_ORDER
from ngram.store.atomic import FilePath
from ngram.store.kenlm_file import KenlmFile
from ngram.store.metadata import ARPA, TrieMetadata
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.text.settings import TextSettings
from ngram.text.units import UnitScanner, open_scanner, with_units
from ngram.training.estimates import import_memory
from ngram.training.options import BuildOptions, whole_number
from ngram.training.pipeline import Job
from ngram.training.quantising import LEAST_BITS, MOST_BITS, quantised
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.contents import Contents
from ngram.training.stages.counting import CountedTrie, map_segments
from ngram.training.stages.segments import TriePlan, cut_segments
from ngram.training.stages.shuffle import RecordBlock
from ngram.training.stages.spellings import always_capitalised, given_spellings
from ngram.training.stages.tally import Numbering


def _settings(options: BuildOptions, raw_text: bool | None, header: Header | None) -> TextSettings:
    """Return the text settings in the file's header, unless the options ask for others."""
    if header is None:
        return replace(options, tokenized=not raw_text).text_settings()
    carried = header.text
    tokenized = carried.tokenized if raw_text is None else not raw_text
    paragraphs = carried.paragraphs and not tokenized
    language = options.language or carried.language
    masks = options.block or options.block_file or options.allow or options.keep_profanity
    if masks or language != carried.language:
        chosen = replace(options, tokenized=tokenized, paragraphs=paragraphs, language=language)
        settings = chosen.text_settings()
    else:
        settings = replace(carried, tokenized=tokenized, paragraphs=paragraphs)
    if options.units is not None or raw_text is False:
        return with_units(settings, options.units)
    return replace(settings, units=carried.units, sentencepiece=carried.sentencepiece)


def _vocabulary(unigrams: Unigrams, scanner: Scanner, header: Header | None) -> Contents:
    words, size = unigrams.words, len(unigrams.words)
    if isinstance(scanner, UnitScanner) and not (header and header.text == scanner.settings):
        scanner.check_tokens(words.strings())
    present = np.ones(size, np.uint64)
    present[MASKED] = masked = unigrams.masked
    numbering = Numbering.of_sorted(words, present, unigrams.word_of)
    contents = Contents.of_vocabulary(numbering, size, scanner, {}).with_metadata(
        words=None, non_words=0, sentences=None, masked=masked, vocabulary=size - 2 + masked
    )
    if scanner.settings.tokenized:
        return contents
    if header and not header.text.tokenized:
        usual, exceptions = header.spellings, header.exceptions
    else:
        always = map(str.capitalize, always_capitalised(scanner.settings.languages, scanner))
        usual, exceptions = [*always, *unigrams.likeliest_spellings(scanner)], []
    return contents.with_sections(given_spellings(words, scanner, usual, exceptions))


def _filler(plan: TriePlan, spelled: bool, segment: int) -> Filler:
    return Filler(plan.order, plan.first_words(segment)[0], spelled)


def _read(
    sections: Sections, options: BuildOptions, raw_text: bool | None, workspace: Workspace
) -> tuple[Contents, CountedTrie]:
    counts, header = sections.counts, sections.header
    scanner = open_scanner(_settings(options, raw_text, header))
    is_own = header is not None and header.text == scanner.settings and raw_text is not False
    workspace.memory.economise(import_memory(sum(counts)))
    workspace.memory.reserve_vocabulary(StringTable(), counts[0])
    unigrams = Unigrams(sections, scanner, is_own)
    workspace.memory.reserve_vocabulary(unigrams.spellings)
    contents = _vocabulary(unigrams, scanner, header)
    workspace.memory.tidy()

    size, order = len(unigrams.words), len(counts)
    blocks = [RecordBlock(workspace.scratch.keep(unigrams.records))]
    starting: NDArray[np.uint64] = np.ones(size, np.uint64)
    for length in range(2, order + 1):
        found = 0
        parse = partial(unigrams.parse, length)
        for records, count in workspace.stream(parse, sections.entries(length)):
            found += count
            np.add.at(starting, records[:, 0], np.uint64(1))
            blocks.append(RecordBlock(workspace.scratch.keep(records)))
        sections.check_count(length, found)
    sections.finish()

    payload = unigrams.records.shape[1] - order
    plan = TriePlan(cut_segments(starting), size, (0,) * order, size, payload=payload)
    filler = partial(_filler, plan, unigrams.spelled)
    segments, ngrams, _ = map_segments(filler, blocks, plan, workspace)
    return contents, CountedTrie(segments, TrieMetadata(ARPA, ngrams, 0))


def _trie_as_arpa(file: TextFile, advance: Callable[[int], None]) -> Iterator[bytes]:
    for text, consumed in KenlmFile(file.path).arpa_text():
        advance(consumed)
        yield text


def _import(
    file: TextFile,
    options: BuildOptions,
    raw_text: bool | None,
    bits: int | None,
    workspace: Workspace,
) -> Contents:
    consumed, workspace.memory.can_sample = 0, False

    def advance(count: int) -> None:
        nonlocal consumed
        consumed += count
        workspace.progress("Reading", consumed, file.size)

    if is_binary := file.is_kenlm_binary():
        text = decode(file.name, _trie_as_arpa(file, advance), file.encoding, file.errors)
    else:
        text = file.read(advance, reserve=workspace.memory.reserve_for_reading)
    try:
        sections = Sections(text)
        if len(sections.counts) > HIGHEST_ORDER:
            raise InputError(
                f"{file.name}: has order {len(sections.counts)}, and the highest is "
                f"{HIGHEST_ORDER}; estimate the model again with a lower order"
            )
        contents, trie = _read(sections, options, raw_text, workspace)
    except MalformedLineError as error:
        line, cause = error.args
        fault = f"line {line}: {cause}; correct the file or export it again"
        if is_binary:
            fault = f"the KenLM binary file cannot be imported ({cause}); rebuild it"
        raise InputError(f"{file.name}: {fault}") from None
    return contents.with_trie(quantised(trie, bits, workspace) if bits else trie)


def import_job(path: FilePath, flags: dict[str, Any]) -> Job:
    """Plan an import. The flags are `raw_text`, `bits` and those of a build."""
    flags = dict(flags)
    raw_text, bits = flags.pop("raw_text", None), flags.pop("bits", None)
    if bits is not None:
        bits = whole_number("--bits", bits, LEAST_BITS, MOST_BITS)
    options = BuildOptions(**flags)
    file, *others = options.corpus(path).files(None)
    if others:
        raise InputError(f"{path}: holds several files; name one ARPA file")
    run = partial(_import, file, options, raw_text, bits)
    return Job([file.name], options, run, {}, file.permission_limit)

"""The stages of a build, from the user's text to a model's contents."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngram.errors import InputError, OptionError
from ngram.inputs.corpus import Found, Paths
from ngram.inputs.decoding import read_lines
from ngram.inputs.files import TextFile
from ngram.inputs.labels import Labelled, check_labels
from ngram.system.permissions import PUBLIC, strictest
from ngram.text.settings import TextSettings
from ngram.training.assembly import assemble
from ngram.training.budget import fit_budget
from ngram.training.options import BuildOptions
from ngram.training.pipeline import Job
from ngram.training.preset.networks import fit_gate
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.collecting import scan_corpus
from ngram.training.stages.contents import Contents
from ngram.training.stages.renumbering import renumber
from ngram.training.stages.scanning import Text, scanner_for
from ngram.training.stages.shuffle import TrainingRecords
from ngram.training.stages.word_list import WordList
from ngram.training.tables.records import CountTables
from ngram.training.word_lists import list_path


def files_job(paths: Labelled[Paths] | Paths | None, flags: dict[str, Any]) -> Job:
    options = BuildOptions(**flags)
    settings = options.text_settings()
    files: Sequence[tuple[str | None, TextFile]]
    skipped: dict[str, str]
    if paths is None:
        _check_without_text(options)
        files, skipped = [], {}
    elif isinstance(paths, Mapping) or options.by_source:
        files = labelled = options.corpus(paths).labelled(settings)
        skipped = labelled.skipped
    else:
        found = options.corpus(paths).files(settings)
        files, skipped = [(None, file) for file in found], found.skipped

    def run(tables: Sequence[TextFile], workspace: Workspace) -> Contents:
        read = partial(TextFile.read, reserve=workspace.reserve_for_reading)
        texts = [
            Text(file.name, file.size, partial(read, file), label, file) for label, file in files
        ]
        return _build(texts, options, settings, tables, workspace)

    if isinstance(paths, Mapping):
        _refuse_labels(options)
    limit = strictest(file for _, file in files)
    return _job([file.name for _, file in files], options, run, skipped, limit)


def _job(
    names: list[str],
    options: BuildOptions,
    run: Callable[[Sequence[TextFile], Workspace], Contents],
    skipped: dict[str, str],
    limit: int,
) -> Job:
    """The job for some text, and for any tables of counts."""
    tables = Found[TextFile]([], {})
    if options.counts is not None:
        tables = options.corpus(options.counts).count_tables()
    if options.word_list:
        list_path(options.word_list)  # fails before any text is read
    names = names + [file.name for file in tables]
    limit &= strictest(tables)
    return Job(names, options, partial(run, tables), skipped | tables.skipped, limit)


def _refuse_labels(options: BuildOptions) -> None:
    if options.counts is not None:
        raise OptionError("sources are learnt from running text alone; leave out counts")


def _check_without_text(options: BuildOptions) -> None:
    if not options.word_list and options.counts is None:
        raise OptionError("there is nothing to build from; give text, --counts or --word-list")
    needs_text = {
        "--preset": options.preset,
        "--by-source": options.by_source,
        "--holdout": options.holdout,
        "--sample": options.sample < 1,
    }
    for flag, given in needs_text.items():
        if given:
            raise OptionError(f"{flag} works on running text; give text files, or leave it out")


def lines_job(lines: Labelled[Iterable[str]] | Iterable[str], flags: dict[str, Any]) -> Job:
    options = BuildOptions(**flags)
    if isinstance(lines, Mapping):
        check_labels(lines)
        _refuse_labels(options)
        texts = [_lines_text(f"the lines of {label}", each, label) for label, each in lines.items()]
    elif options.by_source:
        raise OptionError("by_source needs labels; give a dict from each label to its lines")
    else:
        texts = [_lines_text("the lines given", lines, None)]
    run = partial(_build, texts, options, options.text_settings())
    return _job([text.name for text in texts], options, run, {}, PUBLIC)


def _lines_text(name: str, lines: Iterable[str], label: str | None) -> Text:
    return Text(name, None, lambda _: read_lines(lines), label)


def _refuse_no_words(texts: Sequence[Text], options: BuildOptions) -> InputError:
    names = ", ".join(text.name for text in texts[:3]) + (" and others" if texts[3:] else "")
    remedy = "give some text"
    if options.sample < 1 or options.holdout:
        remedy = "give more text, a larger --sample or a smaller --holdout"
    return InputError(f"{names}: no words to learn from; {remedy}")


def _build(
    texts: Sequence[Text],
    options: BuildOptions,
    settings: TextSettings,
    table_files: Sequence[TextFile],
    workspace: Workspace,
) -> Contents:
    corpus = scan_corpus(texts, settings, options, workspace)
    heard = {block.source for block in corpus.blocks if len(block.tokens)}
    for source in dict.fromkeys(text.source for text in texts):
        if source not in heard:
            raise _refuse_no_words([text for text in texts if text.source == source], options)

    scanner = scanner_for(settings)
    tables = None
    if table_files:
        tally = corpus.tally()
        tables = CountTables(table_files, tally, scanner, options, workspace)
        corpus = corpus._replace(tally=workspace.scratch.parcel(tally))
        del tally
    word_list = WordList.read(options.word_list, scanner, workspace) if options.word_list else None

    def attempt(options: BuildOptions) -> Contents:
        # Fitting a budget may count the tokens again, so then they are kept.
        blocks = list(corpus.blocks) if options.max_size else corpus.blocks

        def feed(ids: NDArray[np.uint32], variants: NDArray[np.uint32] | None) -> TrainingRecords:
            records = renumber(blocks, workspace, ids, variants)
            return tables.added_to(records, ids, variants) if tables else records

        return assemble(corpus.tally, feed, scanner, options, workspace, word_list)

    contents = fit_gate(fit_budget(attempt, options, workspace), workspace)
    return replace(contents, held_out=corpus.held_out)

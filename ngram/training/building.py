"""The stages of a build, from the user's text to a model's contents.

A stage that only some options need is imported where it runs, so that a plain build starts sooner.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ngram.errors import InputError, OptionError
from ngram.inputs.corpus import Found, Paths
from ngram.inputs.decoding import read_lines
from ngram.inputs.files import TextFile
from ngram.inputs.labels import Labelled, check_labels
from ngram.inputs.room import Reserve
from ngram.system.permissions import strictest
from ngram.text.settings import TextSettings
from ngram.training.assembly import Assembler, TrainingData
from ngram.training.options import BEST, BuildOptions
from ngram.training.pipeline import Job
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.collecting import ScannedText, scan_corpus
from ngram.training.stages.contents import Contents
from ngram.training.stages.scanning import Text
from ngram.training.word_lists import list_path


def _build(
    texts: Sequence[Text],
    tables: Sequence[TextFile],
    settings: TextSettings,
    options: BuildOptions,
    workspace: Workspace,
) -> Contents:
    """Run the stages of a build. `Assembler` lists those that count the n-grams."""
    corpus = scan_corpus(texts, settings, options, workspace)
    _check_for_words(corpus, texts, options)
    data: TrainingData = corpus
    if tables:
        from ngram.training.tables.records import CountTables

        data = CountTables(tables, corpus, settings, options, workspace)
    assembler = Assembler(data, settings, options.word_lists, workspace)
    if options.preset or options.max_size:
        from ngram.training.fitting import fit_model

        contents = fit_model(assembler, options, workspace)
    else:
        contents = assembler.assemble(options)
    return replace(contents, held_out=corpus.held_out)


def files_job(paths: Labelled[Paths] | Paths | None, flags: dict[str, Any]) -> Job:
    """Plan a build from files, or from tables of counts or a word list alone."""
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
    if isinstance(paths, Mapping):
        _refuse_labels(options)
    texts = [Text(file.name, file.size, partial(_read, file), label, file) for label, file in files]
    return _job(texts, settings, options, skipped)


def lines_job(lines: Labelled[Iterable[str]] | Iterable[str], flags: dict[str, Any]) -> Job:
    """Plan a build from lines of text."""
    options = BuildOptions(**flags)
    if isinstance(lines, Mapping):
        check_labels(lines)
        _refuse_labels(options)
        texts = [_lines_text(f"the lines of {label}", each, label) for label, each in lines.items()]
    elif options.by_source:
        raise OptionError("by_source needs labels; give a dict from each label to its lines")
    else:
        texts = [_lines_text("the lines given", lines, None)]
    return _job(texts, options.text_settings(), options, {})


def _job(
    texts: Sequence[Text], settings: TextSettings, options: BuildOptions, skipped: dict[str, str]
) -> Job:
    tables = Found[TextFile]([], {})
    if options.counts is not None:
        tables = options.corpus(options.counts).count_tables()
    if options.preset or options.max_size:
        # These take several megabytes, and the memory plan counts only what is loaded by now.
        import ngram.training.fitting  # noqa: F401
    if options.preset == BEST:
        from ngram.training.preset.recurrent import check_training

        check_training(options)
    elif options.epochs or options.device:
        raise OptionError("--epochs and --device are for --preset best; add it, or leave them out")
    for language in filter(None, (options.word_lists or "").split(",")):
        list_path(language)  # fails before any text is read
    names = [text.name for text in texts] + [file.name for file in tables]
    limit = strictest([*(text.file for text in texts if text.file), *tables])
    run = partial(_build, texts, tables, settings, options)
    return Job(names, options, run, skipped | tables.skipped, limit)


def _refuse_labels(options: BuildOptions) -> None:
    options.check_blend("sources")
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


def _read(file: TextFile, advance: Callable[[int], None], reserve: Reserve) -> Iterable[bytes]:
    return file.read(advance, reserve=reserve)


def _lines_text(name: str, lines: Iterable[str], label: str | None) -> Text:
    return Text(name, None, lambda advance, reserve: read_lines(lines), label)


def _check_for_words(corpus: ScannedText, texts: Sequence[Text], options: BuildOptions) -> None:
    """Refuse the first source that has no words."""
    with_words = {block.source for block in corpus.blocks if len(block.tokens)}
    empty = [text for text in texts if text.source not in with_words]
    if not empty:
        return
    names = [text.name for text in empty if text.source == empty[0].source]
    shown = ", ".join(names[:3]) + (" and others" if names[3:] else "")
    remedy = "give some text"
    if options.sample < 1 or options.holdout:
        remedy = "give more text, a larger --sample or a smaller --holdout"
    raise InputError(f"{shown}: no words to learn from; {remedy}")

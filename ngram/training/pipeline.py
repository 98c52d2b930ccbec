"""Run the stages of a build, from the user's text to a model."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from ngram.errors import InputError
from ngram.markers import EOS
from ngram.scoring.engine import Engine, ngrams_per_order
from ngram.scoring.evaluation import Perplexity
from ngram.store.atomic import FilePath
from ngram.store.file import ModelFile, check_model_output
from ngram.text.files import Paths, find_files, read_lines
from ngram.training.assembly import assemble
from ngram.training.contents import Contents
from ngram.training.options import BuildOptions
from ngram.training.scanning import Corpus, Text, scan_corpus, scanner_for
from ngram.training.workspace import Progress, Workspace


@dataclass(frozen=True)
class BuildSummary:
    files: list[str]
    words: int
    sentences: int
    vocabulary: int
    ngrams: list[int]
    bytes: int
    seconds: float
    holdout: Perplexity | None


def texts_in_files(paths: Paths, options: BuildOptions) -> list[Text]:
    return [
        Text(file.name, file.size, partial(file.read, options.encoding, options.errors))
        for file in find_files(paths, options.include)
    ]


def texts_in_lines(lines: Iterable[str]) -> list[Text]:
    return [Text("the lines given", None, lambda _: read_lines(lines))]


def _workspace(options: BuildOptions, progress: Progress | None) -> Workspace:
    return Workspace(
        threads=options.threads,
        memory=options.memory_bytes,
        temp_dir=options.temp_dir,
        progress=progress,
    )


def _refuse_no_words(texts: Sequence[Text], options: BuildOptions) -> InputError:
    names = ", ".join(text.name for text in texts[:3]) + (" and others" if texts[3:] else "")
    remedy = "give some text"
    if options.sample < 1 or options.holdout:
        remedy = "give more text, a larger --sample or a smaller --holdout"
    return InputError(f"{names}: no words to learn from; {remedy}")


def _train(
    texts: Sequence[Text], options: BuildOptions, workspace: Workspace
) -> tuple[Contents, Corpus]:
    settings = options.text_settings()
    corpus = scan_corpus(texts, settings, options, workspace)
    if corpus.tally.counts[EOS] == 0:
        raise _refuse_no_words(texts, options)
    contents = assemble(corpus.tally, corpus.blocks, scanner_for(settings), options, workspace)
    return contents, Corpus(held_out=corpus.held_out)


def _measure_holdout(file: ModelFile, corpus: Corpus, workspace: Workspace) -> Perplexity | None:
    if not corpus.held_out:
        return None
    workspace.progress("Measuring", 0, None)
    return Engine(file).perplexity(corpus.held_out_pieces(), workspace.memory.threads)


def build_model(
    texts: Sequence[Text], options: BuildOptions
) -> tuple[ModelFile, Perplexity | None]:
    with _workspace(options, None) as workspace:
        contents, corpus = _train(texts, options, workspace)
        file = contents.open(workspace)
        del contents
        return file, _measure_holdout(file, corpus, workspace)


def build_file(
    paths: Paths, output: FilePath, options: BuildOptions, progress: Progress | None = None
) -> BuildSummary:
    started = time.perf_counter()
    check_model_output(output)
    texts = texts_in_files(paths, options)
    with _workspace(options, progress) as workspace:
        contents, corpus = _train(texts, options, workspace)
        workspace.progress("Writing", 0, None)
        contents.save(output)
        facts, size = contents.facts, contents.size
        del contents
        holdout = None
        if corpus.held_out:
            holdout = _measure_holdout(ModelFile.open(output), corpus, workspace)
    return BuildSummary(
        files=[text.name for text in texts],
        words=facts["words"],
        sentences=facts["sentences"],
        vocabulary=facts["vocabulary"],
        ngrams=ngrams_per_order(facts),
        bytes=size,
        seconds=time.perf_counter() - started,
        holdout=holdout,
    )

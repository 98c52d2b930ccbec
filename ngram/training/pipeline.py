"""Run a job that makes a model, into a file or into memory."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ngram.store.atomic import FilePath
from ngram.store.file import ModelFile, check_model_output
from ngram.system.permissions import PUBLIC, limit_of
from ngram.text.wordlists import listed_paths
from ngram.training.cluster.scratch import remove_abandoned
from ngram.training.options import BuildOptions
from ngram.training.runtime.scratch import temporary_folder
from ngram.training.runtime.workspace import Progress, Workspace
from ngram.training.stages.contents import Contents
from ngram.training.stages.scanning import StoredPieces

if TYPE_CHECKING:
    from ngram.scoring.evaluation import Perplexity


class Job(NamedTuple):
    """A build, import or merge whose input files have been found, and which is ready to run."""

    inputs: Sequence[str]
    options: BuildOptions
    run: Callable[[Workspace], Contents]
    skipped: Mapping[str, str] = {}
    """The files that were left out, each with a description of what it is."""
    permission_limit: int = PUBLIC


@dataclass(frozen=True)
class BuildSummary:
    files: list[str]
    skipped: dict[str, str]
    words: int | None
    tokens: int | None
    sentences: int | None
    vocabulary: int
    ngrams: list[int]
    bytes: int
    seconds: float
    holdout: "Perplexity | None"


def compact_job(path: FilePath, flags: dict[str, Any]) -> Job:
    from ngram.training.compacting import compacted_file

    options = BuildOptions(**flags)
    file = ModelFile.open_copy(path, options.temp_dir)
    return Job([file.name], options, partial(compacted_file, file), {}, file.permission_limit)


def _workspace(options: BuildOptions, progress: Progress | None) -> Workspace:
    remove_abandoned(temporary_folder(options.temp_dir))
    if options.cluster is None:
        return Workspace(options, progress)
    from ngram.training.cluster.workspace import ClusterWorkspace

    return ClusterWorkspace(options, progress)


def _run(job: Job, workspace: Workspace) -> Contents:
    contents, limit = job.run(workspace), job.permission_limit
    if job.options.compact:
        from ngram.training.compacting import compacted

        contents = compacted(contents, workspace)
    for path in listed_paths(job.options.block_file):  # a model records its lists
        limit &= limit_of(os.stat(path))
    return replace(contents, permission_limit=limit)


def _measure(file: ModelFile, held_out: StoredPieces, workspace: Workspace) -> "Perplexity | None":
    from ngram.training.holdout import measure

    return measure(file, held_out, workspace)


def run_in_memory(job: Job) -> "tuple[ModelFile, Perplexity | None]":
    with _workspace(job.options, None) as workspace:
        contents = _run(job, workspace)
        file, held_out = contents.open(workspace), contents.held_out
        del contents
        return file, _measure(file, held_out, workspace) if held_out else None


def run_to_file(job: Job, output: FilePath, progress: Progress | None = None) -> BuildSummary:
    started = time.perf_counter()
    check_model_output(output)
    with _workspace(job.options, progress) as workspace:
        contents = _run(job, workspace)
        workspace.progress("Writing", 0, None)
        contents.save(output)
        metadata, size, held_out = contents.metadata, contents.size, contents.held_out
        del contents
        holdout = None
        if held_out:
            holdout = _measure(ModelFile.open(output, mmap=True), held_out, workspace)
    return BuildSummary(
        files=list(job.inputs),
        skipped=dict(job.skipped),
        words=None if metadata.text.units else metadata.words,
        tokens=None if metadata.words is None else metadata.tokens,
        sentences=metadata.sentences,
        vocabulary=metadata.vocabulary,
        ngrams=metadata.ngrams,
        bytes=size,
        seconds=time.perf_counter() - started,
        holdout=holdout,
    )

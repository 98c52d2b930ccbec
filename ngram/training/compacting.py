"""Rewrite a model with ranks in place of words, and tighter columns. See docs/format.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngram.scoring.tries import open_trie
from ngram.store._packing import pack, unpack
from ngram.store._writer import ranked_segment
from ngram.store.file import ModelFile
from ngram.store.word_ids import IDS, RUNS, as_runs
from ngram.training.runtime.scratch import Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.contents import Contents
from ngram.training.stages.counting import CountedTrie

_ARRAYS = re.compile(
    r"styles|words\.(hidden|listed)|(exceptions|spellings)\.\w+|mixture\.(counts|classes\d+)"
)


@dataclass(frozen=True)
class _Section:
    """A section of an existing file, to be written again as it is."""

    file: ModelFile
    name: str

    @property
    def nbytes(self) -> int:
        return len(self.file.section(self.name))

    def chunks(self) -> Iterator[NDArray[Any]]:
        for stride in self.file.strides(self.file.section(self.name)):
            yield np.frombuffer(stride, np.uint8)


def compacted(contents: Contents, workspace: Workspace) -> Contents:
    """Store the same model in fewer bytes. A trie that lacks an n-gram's suffix is unchanged."""
    return _recoded(contents, contents.open(workspace), workspace)


def compacted_file(file: ModelFile, workspace: Workspace) -> Contents:
    contents = Contents(file.metadata, {name: [_Section(file, name)] for name in file.sections})
    return _recoded(contents, file, workspace)


def _recoded(contents: Contents, file: ModelFile, workspace: Workspace) -> Contents:
    for name, metadata in contents.metadata.tries.items():
        if segments := _ranked_segments(file, name, workspace):
            contents = contents.with_trie(CountedTrie(segments, metadata), name)
    with file.checking():  # loading skips an array that the metadata does not call for
        arrays = {
            name: [pack(unpack(file.section(name)), compact=True)]
            for name in filter(_ARRAYS.fullmatch, file.sections)
        }
        arrays[RUNS] = [pack(as_runs(file), compact=True)]
    sections = {name: parts for name, parts in contents.sections.items() if name != IDS}
    return replace(contents, sections={**sections, **arrays}).with_metadata(tight=True)


def _ranked_segments(file: ModelFile, name: str, workspace: Workspace) -> list[Stored] | None:
    trie = open_trie(file, name)
    if trie.is_tight:
        return None

    def rank(segment: int) -> Stored | None:
        parts = ranked_segment(trie, segment)
        return None if parts is None else workspace.scratch.join(parts)

    segments, count = [], len(trie.segments)
    # Each segment looks into all the others, so even a cluster's client does this itself.
    for segment in workspace.map_here(rank, range(count)):
        if segment is None:
            return None
        segments.append(segment)
        workspace.progress("Compacting", len(segments), count)
        file.release()
    return segments

"""Hold a model's metadata and sections until they are written."""

import io
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, MARKERS, MASKED
from ngram.store import strings
from ngram.store._packing import pack
from ngram.store.atomic import FilePath, replacing
from ngram.store.file import ModelFile, SectionPart, file_size, with_directory, write_file
from ngram.store.metadata import MAIN, Metadata, RecordedOptions
from ngram.system.permissions import PUBLIC
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.training.runtime.scratch import disk_errors
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages._keys import encoded_words, keys_by_bytes
from ngram.training.stages.counting import CountedTrie
from ngram.training.stages.scanning import StoredPieces
from ngram.training.stages.shuffle import TokenBlock
from ngram.training.stages.tally import Numbering

NAME_IN_MEMORY = "the new model"


def vocabulary_sections(
    table: StringTable, places: NDArray[np.uint32], scanner: Scanner, threads: int
) -> tuple[dict[str, Sequence[SectionPart]], NDArray[np.bool_]]:
    """Compress the words at these places into the sections that `StoredVocabulary` reads.

    Also return whether each string of the table is hidden.
    """
    id_of_place = np.full(len(table), len(places), np.uint32)
    id_of_place[places] = np.arange(len(places))
    by_bytes = table.by_bytes()
    by_bytes = by_bytes[id_of_place.take(by_bytes) < len(places)]
    # marisa-trie holds the GIL, which stops all other work but one long native call.
    with ThreadPoolExecutor(min(threads, 2)) as pool:
        hidden_places = pool.submit(scanner.unsuggestible, table)
        trie = pool.submit(strings.compress_encoded, encoded_words(table, by_bytes)).result()
    id_of_key, hidden = np.empty(len(places), np.uint32), np.zeros(len(table), np.bool_)
    id_of_key[keys_by_bytes(trie, len(places))] = id_of_place.take(by_bytes)
    hidden[hidden_places.result()] = True
    return {
        "words": [trie],
        "words.ids": [pack(id_of_key)],
        "words.hidden": [pack(hidden.take(places))],
    }, hidden


class TuningLine(NamedTuple):
    tokens: NDArray[np.uint32]
    source: int


class Tuning(NamedTuple):
    """The data for the parts of a preset that are trained once the tries are final."""

    lines: list[TuningLine]
    trial: dict[str, CountedTrie]
    """The tries as they would be without these lines, by name."""
    class_sizes: list[int]
    text: Sequence[TokenBlock]
    """The text that a recurrent network has yet to learn from."""
    counts: NDArray[np.uint64]


@dataclass(frozen=True)
class Contents:
    metadata: Metadata
    sections: dict[str, Sequence[SectionPart]]
    held_out: StoredPieces | None = None
    tuning: Tuning | None = None
    permission_limit: int = PUBLIC

    @classmethod
    def of_vocabulary(
        cls,
        numbering: Numbering,
        kept: int,
        scanner: Scanner,
        options: RecordedOptions,
        threads: int = 1,
    ) -> Self:
        """Start a model with the first `kept` words and the metadata that describes the text."""
        places, counts = numbering.places, numbering.counts
        sections, hidden = vocabulary_sections(numbering.table, places[:kept], scanner, threads)
        masked = bool(counts[MASKED]) or not scanner.settings.tokenized
        word_count = int(counts[~hidden.take(places)].sum()) + numbering.unknown_words
        metadata = Metadata(
            text=scanner.settings,
            options=options,
            masked=masked,
            vocabulary=kept - 2 + masked,
            unseen_markers=len(MARKERS) - int(np.count_nonzero(counts[: len(MARKERS)])),
            sentences=int(counts[EOS]),
            words=word_count,
            non_words=int(counts.sum() - counts[BOS] - counts[EOS]) - word_count,
            limited=numbering.limited,
        )
        return cls(metadata, sections)

    def with_metadata(self, **fields: Any) -> Self:
        return replace(self, metadata=replace(self.metadata, **fields))

    def with_sections(self, sections: Mapping[str, Sequence[SectionPart]]) -> Self:
        return replace(self, sections={**self.sections, **sections})

    def with_trie(self, trie: CountedTrie, name: str = MAIN) -> Self:
        described = self.with_metadata(tries=self.metadata.tries | {name: trie.metadata})
        return described.with_sections(with_directory(f"tries.{name}", trie.segments))

    def on_trial(self) -> Self:
        """Return the model as it would be without its tuning lines."""
        contents = self
        for name, trie in self.tuning.trial.items() if self.tuning else ():
            contents = contents.with_trie(trie, name)
        return contents

    @property
    def size(self) -> int:
        return file_size(self.metadata, self.sections)

    def save(self, path: FilePath) -> None:
        with replacing(path, self.permission_limit) as stream:
            write_file(stream, self.metadata, self.sections)

    def open(self, workspace: Workspace) -> ModelFile:
        """Open the model in memory if it fits, or else from an unnamed temporary file."""
        if 2 * self.size <= workspace.scratch.room:
            buffer = io.BytesIO()
            write_file(buffer, self.metadata, self.sections)
            return ModelFile(buffer.getvalue(), NAME_IN_MEMORY, self.permission_limit)
        folder = workspace.scratch.folder
        with disk_errors(folder), tempfile.TemporaryFile(dir=folder) as stream:
            write_file(stream, self.metadata, self.sections)
            stream.flush()
            return ModelFile.map(stream, NAME_IN_MEMORY, self.permission_limit)

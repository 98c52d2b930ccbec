"""Hold a model's metadata and sections until they are written."""

import io
import tempfile
from collections.abc import Mapping, Sequence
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
from ngram.training.stages._keys import each_word, ids_of_keys
from ngram.training.stages.counting import CountedTrie
from ngram.training.stages.scanning import StoredPieces
from ngram.training.stages.shuffle import TokenBlock
from ngram.training.stages.tally import Numbering

NAME_IN_MEMORY = "the new model"


def vocabulary_sections(
    words: StringTable, hidden_ids: NDArray[np.uint32]
) -> dict[str, Sequence[SectionPart]]:
    """Compress the words into the sections that `StoredVocabulary` reads."""
    hidden = np.zeros(len(words), np.uint8)
    hidden[hidden_ids] = 1
    trie = strings.compress(each_word(words))
    return {
        "words": [trie.tobytes()],
        "words.ids": [pack(ids_of_keys(trie, words))],
        "words.hidden": [pack(hidden)],
    }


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
        cls, numbering: Numbering, kept: int, scanner: Scanner, options: RecordedOptions
    ) -> Self:
        """Start a model with the first `kept` words and the metadata that describes the text."""
        words, counts = numbering.words, numbering.counts
        masked = bool(counts[MASKED]) or not scanner.settings.tokenized
        hidden = scanner.unsuggestible(words)
        word_count = int(counts.sum() - counts[hidden].sum()) + numbering.unknown_words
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
        if kept < len(words):
            words = words.take(np.arange(kept))
        return cls(metadata, vocabulary_sections(words, hidden[hidden < kept]))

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

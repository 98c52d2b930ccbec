"""A finished model before it is written."""

import io
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ngram.markers import BOS, EOS, MARKERS, MASKED
from ngram.scoring.tries import MAIN
from ngram.store.atomic import FilePath, replacing
from ngram.store.file import ModelFile, Part, file_size, with_directory, write_file
from ngram.text._scanner import Scanner
from ngram.training.counting import CountedTrie
from ngram.training.scanning import HeldOut
from ngram.training.scratch import disk_errors
from ngram.training.tally import Numbering
from ngram.training.vocabulary import vocabulary_sections
from ngram.training.workspace import Workspace

NAME_IN_MEMORY = "the new model"


@dataclass(frozen=True)
class Contents:
    facts: dict[str, Any]
    sections: dict[str, Sequence[Part]]
    held_out: HeldOut | None = None

    @classmethod
    def of_vocabulary(
        cls, numbering: Numbering, kept: int, scanner: Scanner, options: dict[str, Any]
    ) -> Self:
        """The first `kept` words, and what describes the text."""
        words, counts = numbering.words, numbering.counts
        masked = bool(counts[MASKED]) or not scanner.settings.tokenized
        facts = {
            "text": scanner.settings.to_dict(),
            "options": options,
            "masked": masked,
            "vocabulary": kept - 2 + masked,
            "unseen_markers": len(MARKERS) - int(np.count_nonzero(counts[: len(MARKERS)])),
            "sentences": int(counts[EOS]),
            "words": int(counts.sum() - counts[BOS] - counts[EOS]),
            "limited": numbering.limited,
            "tries": {},
        }
        if kept < len(words):
            words = words.take(np.arange(kept))
        return cls(facts, vocabulary_sections(words, scanner))

    def with_trie(self, trie: CountedTrie, name: str = MAIN) -> Self:
        facts = self.facts | {"tries": self.facts["tries"] | {name: trie.facts}}
        return type(self)(facts, self.sections | with_directory(f"tries.{name}", trie.segments))

    @property
    def size(self) -> int:
        return file_size(self.facts, self.sections)

    def save(self, path: FilePath) -> None:
        with replacing(path) as stream:
            write_file(stream, self.facts, self.sections)

    def open(self, workspace: Workspace) -> ModelFile:
        """In memory if it fits, else mapped from a file that has no name."""
        if 2 * self.size <= workspace.scratch.room:
            buffer = io.BytesIO()
            write_file(buffer, self.facts, self.sections)
            return ModelFile(buffer.getvalue(), NAME_IN_MEMORY)
        folder = workspace.scratch.folder
        with disk_errors(folder), tempfile.TemporaryFile(dir=folder) as stream:
            write_file(stream, self.facts, self.sections)
            stream.flush()
            return ModelFile.map(stream, NAME_IN_MEMORY)

"""Score whole texts straight from a KenLM binary file."""

import numpy as np
from numpy.typing import NDArray

from ngram.errors import ModelFileError
from ngram.markers import BOS, MARKERS, UNKNOWN
from ngram.scoring._forecast import Forecast
from ngram.scoring.predictor import Predictor
from ngram.store._kenlm import KenlmTables
from ngram.store._vocabulary import Vocabulary
from ngram.store.kenlm_file import KenlmFile
from ngram.text._scanner import Scanner
from ngram.text.settings import TextSettings


class _HashedVocabulary(Vocabulary):
    """The markers, and then the file's words in its own order."""

    def __init__(self, tables: KenlmTables) -> None:
        super().__init__(np.ones(len(MARKERS) + tables.size, np.uint8), False, False)
        self._tables = tables
        own = [tables.bos, tables.eos, 0, 0]
        self.file_ids = np.concatenate([own, np.arange(tables.size)]).astype(np.uint32)

    def id(self, word: str) -> int:
        if word in MARKERS[:UNKNOWN]:
            return MARKERS.index(word)
        found = self._tables.id(word.encode())
        return len(MARKERS) + found if found else UNKNOWN

    @property
    def outcomes(self) -> int:
        return self._tables.size - 1


class BinaryScorer(Predictor):
    """A predictor that only scores text, which it reads as KenLM does."""

    vocabulary: _HashedVocabulary

    def __init__(self, file: KenlmFile) -> None:
        self._file, self.vocabulary = file, _HashedVocabulary(file.tables)
        self.scanner = Scanner(TextSettings(True, False, "en", (), ()))

    def forecast(self, history: str, source: str | None = None) -> Forecast:
        raise ModelFileError(f"{self._file.name}: only scores text; a trie can be imported")

    def probabilities(
        self, tokens: NDArray[np.uint32], lines: NDArray[np.int64] | None
    ) -> NDArray[np.float64]:
        bounds = np.concatenate([[0], np.flatnonzero(tokens == BOS), [len(tokens)]])
        log10 = self._file.tables.scores(self.vocabulary.file_ids[tokens], bounds)
        return 10 ** log10.astype(np.float64)

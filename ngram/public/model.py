"""The public face of a model."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ngram.errors import OptionError, checked_amount
from ngram.keyboard.capitals import in_any_case
from ngram.keyboard.keyboard import Keyboard
from ngram.markers import BOS, MARKERS, UNKNOWN
from ngram.mixing.loading import open_predictor
from ngram.public.language_model import LanguageModel
from ngram.scoring.tables import NgramCount, commonest_first
from ngram.scoring.tries import open_trie
from ngram.store._trie import Trie
from ngram.store.atomic import FilePath, replacing
from ngram.store.file import ModelFile, check_model_output
from ngram.store.metadata import ARPA, STUPID_BACKOFF

if TYPE_CHECKING:
    from ngram.identify.identifier import Identifier
    from ngram.mixing.members import Member
    from ngram.scoring.evaluation import Perplexity

_TOKEN = re.compile(r"\S+", re.ASCII)


class Model(LanguageModel):
    """An n-gram model, from `ngram.build` or `ngram.load`.

    It never changes, so threads may share it.
    """

    def __init__(
        self, file: ModelFile, holdout: "Perplexity | None" = None, index: bool = False
    ) -> None:
        self._file, self._metadata, self._holdout = file, file.metadata, holdout
        self._opened = open_predictor(file)
        super().__init__(self._opened, in_any_case(self._opened))
        self._index = index
        if index and self._lines:
            self._lines.build_index()

    def __repr__(self) -> str:
        ngrams = sum(self._metadata.ngrams)
        return f"<ngram.Model: order {self.order}, {self.smoothing}, {ngrams:,} n-grams>"

    def _summary(self) -> dict[str, str]:
        from ngram.display import ngram_rows, size_in_units

        metadata, text = self._metadata, self._metadata.text
        words, sentences = metadata.words, metadata.sentences  # an imported model has neither
        preset, counted = metadata.options.get("preset"), "units" if text.units else "words"
        rows = {
            "order": str(self.order),
            "smoothing": self.smoothing + (f", {preset} preset" if preset else ""),
            "size": size_in_units(self.file.size),
            "vocabulary": f"{metadata.vocabulary:,}",
            **dict(ngram_rows(metadata.ngrams)),
            "built from": f"{words:,} {counted} in {sentences:,} sentences" if words else "",
            "reads": "tokenised text" if text.tokenized else f"raw text ({text.language})",
            "units": text.units,
            "sources": ", ".join(self.sources),
            "held-out perplexity": f"{self.holdout.perplexity:,.2f}" if self.holdout else "",
        }
        return {label: value for label, value in rows.items() if value}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.file, self._holdout, self._index)

    @property
    def file(self) -> ModelFile:
        return self._file

    @property
    def order(self) -> int:
        return self._metadata.order

    @property
    def smoothing(self) -> str:
        return self._metadata.smoothing

    @property
    def sources(self) -> tuple[str, ...]:
        """The labels of a model that was built by source."""
        return self._metadata.sources

    @property
    def holdout(self) -> "Perplexity | None":
        """The perplexity of the lines that `holdout=` kept back from this build."""
        return self._holdout

    @property
    def members(self) -> dict["Member", float]:
        from ngram.mixing.members import Member

        return {Member(self._file, self._opened): 1.0}

    def info(self) -> dict[str, Any]:
        """Give the facts that `ngram info` prints."""
        metadata = self._metadata
        return {
            "order": self.order,
            "smoothing": self.smoothing,
            "ngrams": metadata.ngrams,
            "bytes": self.file.size,
            "format": self.file.format,
            "vocabulary": metadata.vocabulary,
            "words": None if metadata.text.units else metadata.words,
            "tokens": None if metadata.words is None else metadata.tokens,
            "sentences": metadata.sentences,
            "tokenized": metadata.text.tokenized,
            **({"units": metadata.text.units} if metadata.text.units else {}),
            "paragraphs": metadata.text.paragraphs,
            "language": metadata.text.language,
            "sources": list(self.sources),
            **({"word_list": metadata.word_list} if metadata.word_list else {}),
            **metadata.options,
        }

    def save(self, path: FilePath) -> None:
        """Write the model atomically. A file that is not a model is never replaced."""
        check_model_output(path)
        with replacing(path, self.file.permission_limit) as stream:
            stream.writelines(self.file.strides())

    def probability(self, word: str, context: str = "", *, source: str | None = None) -> float:
        """Give the probability that `word` follows `context`. It sums to 1 over `vocabulary`."""
        if self._settings.tokenized:  # its keyboard takes any letter case, but its scores do not
            return Keyboard(self._opened).probability(word, context, source=source)
        return super().probability(word, context, source=source)

    def distribution(self, text: str = "", *, source: str | None = None) -> NDArray[np.float64]:
        """Give the probability that each token of `vocabulary` follows the text, in that order."""
        if self._settings.tokenized:
            return Keyboard(self._opened).distribution(text, source=source)
        return super().distribution(text, source=source)

    def export_arpa(self, path: FilePath) -> None:
        """Write the model in ARPA format, compressed if `path` ends in .gz, .bz2, .xz or .zst."""
        from ngram.arpa.exporting import export_arpa, model_text

        export_arpa(model_text(self.file), [self.file], path, self.file.permission_limit)

    def identify(self, text: str) -> dict[str, float]:
        """Give the probability that each source wrote the text, likeliest first."""
        return self.identifier.identify(text)

    @cached_property
    def identifier(self) -> "Identifier":
        from ngram.identify.identifier import Identifier

        return Identifier(self.file, self._opened)

    def count(self, ngram: str) -> int:
        """Count how often the space-separated tokens occurred in training."""
        vocabulary = self._scorer.vocabulary
        parts = _TOKEN.findall(ngram) if self._metadata.text.tokenized else ngram.split()
        tokens = [each if each in MARKERS else vocabulary.folded(each) for each in parts]
        is_raw = self._stores_raw_counts(len(tokens))
        ids = vocabulary.ids(tokens)
        known = zip(ids.tolist(), tokens, strict=True)
        if any(id_ == UNKNOWN and token != MARKERS[UNKNOWN] for id_, token in known):
            return 0
        if is_raw or tokens[0] == MARKERS[BOS]:
            return int(self._trie.counts(ids[np.newaxis])[0])
        from ngram.training._extensions import extensions

        total, stops_short = extensions(self._trie, ids)
        return total + (int(self._endings.counts(ids[np.newaxis])[0]) if stops_short else 0)

    def ngrams(self, order: int, top: int | None = None) -> list[NgramCount]:
        """List the n-grams of one order with their counts, commonest first."""
        return list(map(NgramCount._make, self.iter_ngrams(order, top)))

    def iter_ngrams(
        self, order: int, top: int | None = None
    ) -> Iterator[tuple[tuple[str, ...], int]]:
        """Yield what `ngrams` lists, as plain pairs and in far less memory."""
        top = None if top is None else checked_amount("top", top)
        trie = self._trie if self._stores_raw_counts(order) else self._recounted
        return commonest_first(trie, self._scorer.vocabulary, order, top)

    def _stores_raw_counts(self, order: int) -> bool:
        """Test whether an order has raw counts. Refuse it if they cannot be worked out either."""
        if not 1 <= order <= self.order:
            raise OptionError(
                f"this model counts n-grams of 1 to {self.order} tokens, not {order}; "
                "ask for those, or build with a higher --order"
            )
        if self.smoothing == ARPA:
            raise OptionError("an imported model has probabilities, not counts; build from text")
        if self.smoothing == STUPID_BACKOFF or order == self.order:
            return True
        if self._metadata.from_tables:
            raise OptionError(
                f"a Kneser-Ney model of --counts has raw counts only for order {self.order}; "
                "build it with stupid backoff"
            )
        if self._metadata.is_pruned:
            raise OptionError(
                f"a pruned Kneser-Ney model has raw counts only for order {self.order}; "
                "build it unpruned, or with stupid backoff"
            )
        return False

    @cached_property
    def _trie(self) -> Trie:
        return open_trie(self.file)

    @cached_property
    def _endings(self) -> Trie:
        from ngram.training.recounting import ending_counts

        return ending_counts(self.file)

    @cached_property
    def _recounted(self) -> Trie:
        from ngram.training.recounting import raw_counts

        return raw_counts(self.file, self.order)

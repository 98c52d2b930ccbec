"""The public face of a model."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ngram.errors import InputError, OptionError
from ngram.markers import BOS, MARKERS, MASKED, UNKNOWN
from ngram.scoring.engine import Engine, ngrams_per_order
from ngram.scoring.tables import commonest_first
from ngram.scoring.tries import ARPA, STUPID_BACKOFF
from ngram.store._trie import Trie
from ngram.store.atomic import FilePath, replacing
from ngram.store.file import ModelFile, check_model_output

if TYPE_CHECKING:
    from ngram.scoring.evaluation import Perplexity
    from ngram.scoring.lines import LineScores
    from ngram.text.files import Paths


class Suggestion(NamedTuple):
    word: str
    score: float
    """The stupid-backoff score for such a model, else the probability."""
    order: int
    """The length of the longest n-gram that matched."""


def _amount(name: str, value: int) -> int:
    if operator.index(value) < 0:
        raise OptionError(f"{name} is {value}; it must be 0 or more")
    return min(value, 2**62)


class Model:
    """Immutable, and safe to share between threads. `ngram.build` and `ngram.load` make one."""

    def __init__(self, file: ModelFile, holdout: "Perplexity | None" = None) -> None:
        self._engine = Engine(file)
        self._best = self._engine.predictor.best
        self._holdout = holdout

    def __repr__(self) -> str:
        ngrams = sum(ngrams_per_order(self.file.facts))
        return f"<ngram.Model: order {self.order}, {self.smoothing}, {ngrams:,} n-grams>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.file, self._holdout)

    @property
    def file(self) -> ModelFile:
        return self._engine.file

    @property
    def order(self) -> int:
        return self._engine.order

    @property
    def smoothing(self) -> str:
        return self._engine.smoothing

    @property
    def holdout(self) -> "Perplexity | None":
        """The perplexity of the lines that `holdout=` kept back from this build."""
        return self._holdout

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        """Every token that can follow: markers other than `<s>`, then words, commonest first."""
        words = self._engine.vocabulary.words()
        if not self._engine.vocabulary.masked:
            del words[MASKED]
        del words[BOS]
        return tuple(words)

    def info(self) -> dict[str, Any]:
        """What `ngram info` prints."""
        facts, settings = self.file.facts, self._engine.settings
        return {
            "order": self.order,
            "smoothing": self.smoothing,
            "ngrams": ngrams_per_order(facts),
            "bytes": self.file.size,
            **{name: facts[name] for name in ("format", "vocabulary", "words", "sentences")},
            "tokenized": settings.tokenized,
            "paragraphs": settings.paragraphs,
            "language": settings.language,
            **facts["options"],
        }

    def save(self, path: FilePath) -> None:
        """Write the model atomically. A file that is not a model is never replaced."""
        check_model_output(path)
        with replacing(path) as stream:
            stream.writelines(self.file.strides())

    def export_arpa(self, path: FilePath) -> None:
        """Write the model in ARPA format, compressed if `path` ends in .gz, .bz2 or .xz."""
        from ngram.arpa.exporting import export_arpa

        export_arpa(self._engine, path)

    def predict(self, text: str, k: int = 3) -> list[str]:
        """The k likeliest next words, best first. The last word of `text` counts as finished."""
        return self._best(text, k if 0 <= k < 1000 else _amount("k", k), False)

    def rank(self, text: str, k: int = 3) -> list[Suggestion]:
        """As `predict`, with scores."""
        return [Suggestion(*found) for found in self._best(text, _amount("k", k), True)]

    def probability(self, word: str, context: str = "") -> float:
        """The probability that `word` follows `context`. It sums to 1 over `vocabulary`."""
        return self._engine.probability(word, context)

    def count(self, ngram: str) -> int:
        """How often the space-separated tokens occurred in training."""
        tokens = [self._engine.folded(token) for token in ngram.split()]
        trie = self._raw_counts(len(tokens))
        ids = self._engine.vocabulary.ids(tokens)
        known = zip(ids.tolist(), tokens, strict=True)
        if any(id_ == UNKNOWN and token != MARKERS[UNKNOWN] for id_, token in known):
            return 0
        return int(trie.counts(ids[np.newaxis])[0])

    def ngrams(self, order: int, top: int | None = None) -> list[tuple[tuple[str, ...], int]]:
        """The n-grams of one order with their counts, commonest first."""
        return list(self.iter_ngrams(order, top))

    def iter_ngrams(
        self, order: int, top: int | None = None
    ) -> Iterator[tuple[tuple[str, ...], int]]:
        """As `ngrams`, in far less memory."""
        top = None if top is None else _amount("top", top)
        return commonest_first(self._raw_counts(order), self._engine.vocabulary, order, top)

    def _raw_counts(self, order: int) -> Trie:
        if not 1 <= order <= self.order:
            raise OptionError(
                f"this model counts n-grams of 1 to {self.order} tokens, not {order}; "
                "ask for those, or build with a higher --order"
            )
        if self.smoothing == ARPA:
            raise OptionError("an imported model has probabilities, not counts; build from text")
        if self.smoothing == STUPID_BACKOFF or order == self.order:
            return self._engine.scorer.trie
        options = self.file.facts["options"]
        if any(options["prune"]) or options["max_size"]:
            raise OptionError(
                f"a pruned Kneser-Ney model has raw counts only for order {self.order}; "
                "build it unpruned, or with stupid backoff"
            )
        return self._recounted

    @cached_property
    def _recounted(self) -> Trie:
        from ngram.training.recounting import raw_counts

        return raw_counts(self.file)

    def tokenize(self, text: str) -> list[list[str]]:
        """The tokens of each sentence, without `<s>` and `</s>`."""
        from ngram.text.reading import sentences, text_pieces

        return list(sentences(text_pieces(text, self._paragraphs), self._engine.scanner))

    def sentences(
        self,
        paths: "Paths",
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        include: Sequence[str] = (),
    ) -> Iterator[list[str]]:
        """As `tokenize`, streamed from files."""
        from ngram.text.files import find_files
        from ngram.text.reading import file_pieces, sentences

        pieces = file_pieces(find_files(paths, include), self._paragraphs, encoding, errors)
        return sentences(pieces, self._engine.scanner)

    def score(self, text: str) -> float:
        """The log10 probability of the text, sentence ends included."""
        from ngram.text.reading import text_pieces

        scored = self._engine.score(text_pieces(text, self._paragraphs))
        return float(sum(piece.log10.sum() for piece in scored))

    def score_lines(self, lines: Iterable[str]) -> "LineScores":
        """Score each line on its own."""
        from ngram.scoring.lines import LineScores
        from ngram.text.reading import line_pieces

        sums = self._engine.line_sums(line_pieces(lines, self._paragraphs))
        return LineScores.of_sums(np.concatenate([np.empty((3, 0)), *sums], axis=1))

    def score_files(
        self,
        paths: "Paths",
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        include: Sequence[str] = (),
    ) -> Iterator["LineScores"]:
        """As `score_lines`, streamed from files in batches of lines."""
        from ngram.scoring.lines import LineScores
        from ngram.text.files import find_files
        from ngram.text.pieces import cut

        return (
            LineScores.of_sums(sums)
            for file in find_files(paths, include)
            for sums in self._engine.line_sums(
                cut(file.read(encoding, errors, stray_cr=True), paragraphs=False)
            )
        )

    def perplexity(
        self,
        paths: "Paths",
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        include: Sequence[str] = (),
    ) -> "Perplexity":
        """The perplexity of the text in the files, which are streamed."""
        from ngram.text.files import find_files
        from ngram.text.reading import file_pieces

        files = find_files(paths, include)
        result = self._engine.perplexity(file_pieces(files, self._paragraphs, encoding, errors))
        if result is None:
            raise InputError(f"{files[0].name}: no words to measure; give some text")
        return result

    @property
    def _paragraphs(self) -> bool:
        return self._engine.settings.paragraphs

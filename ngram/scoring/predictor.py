"""What every predictor offers, and how it reads a source's label and a candidate word."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from ngram.errors import OptionError
from ngram.markers import BOS, EOS, MARKERS, MASKED, UNKNOWN
from ngram.scoring._forecast import Forecast
from ngram.scoring._lines import LEAST_PROBABILITY, LineScorer
from ngram.store._vocabulary import Vocabulary
from ngram.text._scanner import Scanner
from ngram.text._units import SPACE
from ngram.text.units import UnitScanner

if TYPE_CHECKING:
    from ngram.scoring.tries import TrieModel


class Predictor(ABC):
    """A source of next-word probabilities, which threads may share.

    A subclass sets `scanner` and `vocabulary`, and defines `forecast`. Everything else has a
    default that is built on those three, and is overridden only for speed or by a wrapper.
    """

    scanner: Scanner
    """The tokeniser with which the predictor reads text."""
    vocabulary: Vocabulary
    """The words as they are now. A forecast keeps the words that it was made with."""
    base: "Predictor | None" = None
    """The predictor that this one wraps, as a network or a personal file wraps a model."""
    is_slow: bool = True
    """Whether a forecast may take long or wait, so that a server must give it a thread."""
    reads_lines: bool = False
    """Whether the predictor looks back beyond the sentence, to the start of the line."""
    lines: LineScorer | None = None
    """The native scorer of a single trie. `Stepper` prefers it to `step`."""

    @abstractmethod
    def forecast(self, history: str, source: str | None = None) -> Forecast:
        """Forecast the word after `history`, whose last word counts as finished."""

    @property
    def model(self) -> "Predictor":
        """The predictor beneath all wrappers. Its words never change."""
        return self if self.base is None else self.base.model

    @property
    def lookahead(self) -> "Predictor":
        """The predictor to ask for hundreds of forecasts: the one beneath a network, if any."""
        if self.base is None or self.base.lookahead is self.base:
            return self
        return self.base.lookahead

    @property
    def reach(self) -> int:
        """The number of earlier tokens that can bear on the next one."""
        return 64

    @property
    def members(self) -> Sequence["Predictor"]:
        """The predictors that bring a language each: a mix's members, or else this one."""
        return (self,)

    def leader(self, history: str) -> int:
        """Find the number of the member whose language the word after `history` is in."""
        return 0

    @property
    def main_tries(self) -> Sequence["TrieModel"]:
        """The plain trie of each model in this predictor, which gives rough scores quickly."""
        return () if self.base is None else self.base.main_tries

    def learned_before(self, words: Iterable[str], token: str) -> Iterable[str]:
        """Pick the folded words that a typist may have written right before `token`."""
        return () if self.base is None else self.base.learned_before(words, token)

    def languages_after(self, history: str) -> dict[str, float]:
        """Rate how well each of the model's languages fits a text. The best has 1."""
        return dict.fromkeys(self.scanner.settings.languages, 1.0)

    def blocks(self, word: str, spelling: str) -> bool:
        """Test whether the typist has blocked a folded word, which was typed as `spelling`."""
        return self.base is not None and self.base.blocks(word, spelling)

    def forecasts(self, histories: Iterable[str]) -> Iterator[Forecast]:
        """Forecast after each history. A network is quicker where each extends the one before."""
        return map(self.forecast, histories)

    def forecast_after(self, context: Sequence[int] = ()) -> Forecast:
        """Forecast the word after some word ids. Unless they include `<s>`, their start is unknown.

        The ids are written out as text, with a word that the vocabulary lacks for each token
        that cannot be typed. Two such words also stand for an unknown start.
        """
        vocabulary, unknown = self.vocabulary, "unknownword"
        while vocabulary.id(vocabulary.folded(unknown)) != UNKNOWN:
            unknown += "word"
        untypable = (UNKNOWN,) if self.scanner.settings.tokenized else (UNKNOWN, MASKED)
        words = [unknown, unknown]
        for token in context:
            if token in (BOS, EOS):
                words.clear()
            else:
                words.append(unknown if token in untypable else vocabulary.word(token))
        return self.forecast(" ".join(words))

    def frequencies(self) -> NDArray[np.float64]:
        """Give each word id's probability where nothing is known of the context."""
        return self.forecast_after().distribution()

    def step(self, context: list[int], word: int) -> tuple[float, int]:
        """Give a word's log10 probability after a line's tokens, and the length of the match.

        The match is the longest n-gram that was found. It is 1 for a predictor without n-grams.
        """
        probability = self.forecast_after(context[-self.reach :]).probability(word)
        return math.log10(max(probability, LEAST_PROBABILITY)), 1

    def probabilities(
        self, tokens: NDArray[np.uint32], lines: NDArray[np.int64] | None
    ) -> NDArray[np.float64]:
        """Give the probability of each token of whole sentences, as a `TextScorer` does."""
        ids, found = tokens.tolist(), np.ones(len(tokens))
        masked = MASKED if self.scanner.settings.tokenized else UNKNOWN
        for at, token in enumerate(ids):
            if token != BOS:
                forecast = self.forecast_after(ids[max(at - self.reach, 0) : at])
                found[at] = forecast.probability(masked if token == MASKED else token)
        return found


class TextScorer(Protocol):
    """The part of a predictor that scores many tokens at once."""

    @property
    def scanner(self) -> Scanner: ...
    @property
    def vocabulary(self) -> Vocabulary: ...
    @property
    def reads_lines(self) -> bool:
        """Tell whether the scorer looks back beyond the sentence, to the start of the line."""

    def probabilities(
        self, tokens: NDArray[np.uint32], lines: NDArray[np.int64] | None
    ) -> NDArray[np.float64]:
        """Give the probability of each token of whole sentences.

        Masked text has the probability of an unknown word. With `reads_lines`, line i is
        tokens[lines[i] : lines[i + 1]].
        """


def source_number(sources: Sequence[str], source: str) -> int:
    if source not in sources:
        remedy = f"choose from {', '.join(sources)}" if sources else "build it with --by-source"
        raise OptionError(f"this model has no source {source!r}; {remedy}")
    return sources.index(source)


def _tokens_after_a_word(text: str, scanner: Scanner) -> list[str]:
    """Tokenise `text` as if it followed a word, so that lone punctuation is kept."""
    tokens = Scanner.history(scanner, f"a {text}", 2 * len(text) + 4)[0][2:]  # never units
    return [each for each in tokens if each != MARKERS[BOS]]


def word_tokens(word: str, scanner: Scanner) -> list[str]:
    """Tokenise the raw text between two spaces. The caller decides where a sentence ends."""
    if word in MARKERS:
        return [word]
    return [each for each in _tokens_after_a_word(word, scanner) if each != MARKERS[EOS]]


def _unit_id(unit: str, scanner: UnitScanner, vocabulary: Vocabulary) -> int:
    forms = [SPACE] if unit == " " else [unit, vocabulary.folded(unit)]
    if known := [id_ for id_ in map(vocabulary.id, forms) if id_ != UNKNOWN]:
        return known[0]
    if not any(map(scanner.is_unit, forms)):
        raise OptionError(f"{unit[:70]!r} is not one of this model's units; give one, or use score")
    return UNKNOWN


def candidate_id(word: str, scanner: Scanner, vocabulary: Vocabulary, masked: int = UNKNOWN) -> int:
    """Find the one token that a candidate stands for. Masked text gives the marker `masked`."""
    if isinstance(scanner, UnitScanner) and word not in MARKERS:
        return _unit_id(word, scanner, vocabulary)
    id_ = vocabulary.id(word if word in MARKERS else vocabulary.folded(word))
    if id_ != UNKNOWN or word in MARKERS:
        return id_
    tokens = _tokens_after_a_word(word, scanner)
    words = [each for each in tokens if each != MARKERS[EOS]]
    if not scanner.settings.tokenized:
        words = [each for each in words if any(map(str.isalnum, each))]
        words = [MARKERS[masked] if each == MARKERS[MASKED] else each for each in words]
    tokens = words or tokens
    if len(tokens) != 1:
        what = "several words; give one, or use score" if tokens else "no word; give one"
        raise OptionError(f"{word[:70]!r} reads as {what}")
    return vocabulary.id(tokens[0])

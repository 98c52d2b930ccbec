"""What a typist is offered, from any predictor."""

from collections.abc import Iterable
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING, Unpack

import numpy as np
from numpy.typing import NDArray

from ngram.errors import checked_amount
from ngram.keyboard._completion import suggestions
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.proofreading.findings import (
    SURE,
    Correction,
    Finding,
    checked_confidence,
    corrected,
    sure,
)
from ngram.keyboard.suggestion import Share, Suggestion
from ngram.markers import BOS, MARKERS, MASKED, UNKNOWN
from ngram.scoring._forecast import Forecast
from ngram.scoring.predictor import Predictor, candidate_id
from ngram.text.units import require_words

if TYPE_CHECKING:
    from ngram.inputs.corpus import Paths, ReadOptions
    from ngram.keyboard.accuracy import Accuracy
    from ngram.keyboard.edits import Edit
    from ngram.keyboard.emoji import EmojiScores
    from ngram.keyboard.proofreading.proofreader import Proofreading

_WORD = attrgetter("word")
_WORD_CALLS = (
    "predict", "rank", "complete", "suggest", "correct", "corrections", "check", "choose",
    "phrases", "phrase_start", "edits", "emoji", "accuracy", "accuracy_lines",
)  # fmt: skip
"""The calls that a model of characters or subwords refuses."""


class Keyboard:
    """Suggests and corrects words with any predictor. Threads may share a keyboard."""

    def __init__(self, predictor: Predictor, base: "Keyboard | None" = None) -> None:
        """A wrapper passes the keyboard that it wraps as `base`."""
        self.predictor, self._base = predictor, base
        self.indexes: Indexes = Indexes(predictor.model) if base is None else base.indexes
        self._gate = self.indexes.gate
        for name in _WORD_CALLS if predictor.scanner.settings.units else ():
            setattr(self, name, partial(_refuse, predictor, name))  # costs other models no time

    @property
    def innermost(self) -> "Keyboard":
        """The keyboard of `predictor.model`, beneath any network or personal file."""
        return self if self._base is None else self._base.innermost

    def _repr_html_(self) -> str:
        from ngram.display import html_table

        return html_table(f"ngram.{type(self).__name__}", self._summary().items())

    def _summary(self) -> dict[str, str]:
        """List what a notebook shows.

        Notebooks get shared, so no word of anyone's text is included.
        """
        return {}

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """Every token that can follow: the markers other than `<s>`, then the words."""
        vocabulary = self.predictor.vocabulary
        words = vocabulary.words()
        if not vocabulary.masked:
            del words[MASKED]
        del words[BOS]
        return tuple(words)

    def predict(
        self, text: str, k: int = 3, *, source: str | None = None, after: str = ""
    ) -> list[str]:
        """List the k likeliest next words, best first. The last word of `text` counts as finished.

        `after` is the text to the right of the caret.
        """
        if after:
            return [each.word for each in self.rank(text, k, source=source, after=after)]
        if not (type(k) is int and 0 <= k < 1000):  # spares a Python call
            k = checked_amount("k", k)
        forecast, gate = self.predictor.forecast(text, source), self._gate
        words = forecast.spellings(k)
        if not gate.plain.issuperset(words):
            for word in words:
                if word not in gate.plain and gate.bars_next(text, word):
                    return [forecast.spell(each[0]) for each in gate.next_words(forecast, text, k)]
        return words

    def rank(
        self, text: str, k: int = 3, *, source: str | None = None, after: str = ""
    ) -> list[Suggestion]:
        """List the words that `predict` gives, each with its score."""
        k = checked_amount("k", k)
        if after:
            from ngram.keyboard.gaps import Gap

            gap = Gap(
                self.predictor.lookahead, self.indexes, after, source, offered_by=self.predictor
            )
            return gap.next_words(partial(self.rank, text, source=source), text, k)
        forecast, gate = self.predictor.forecast(text, source), self._gate
        found = _next_words(forecast, forecast.top(k), len(text))
        for each in found:
            if each.word not in gate.plain and gate.bars_next(text, each.word):
                return _next_words(forecast, gate.next_words(forecast, text, k), len(text))
        return found

    def complete(
        self,
        text: str,
        k: int = 3,
        *,
        source: str | None = None,
        correct: bool = True,
        after: str = "",
        repeat: bool = True,
    ) -> list[str]:
        """List whole words for the word being typed, forgiving slips, or next words after a space.

        Without `repeat`, it leaves out what this word's shorter prefixes were offered.
        """
        if repeat and not after and type(k) is int and 0 <= k < 1000:  # spares two Python calls
            found = suggestions(self.predictor, self.indexes, text, k, source, correct)
        else:
            found = self.suggest(
                text, k, source=source, correct=correct, after=after, repeat=repeat
            )
        return [*map(_WORD, found)]

    def suggest(
        self,
        text: str,
        k: int = 3,
        *,
        source: str | None = None,
        correct: bool = True,
        after: str = "",
        repeat: bool = True,
    ) -> list[Suggestion]:
        """List the words that `complete` gives, each with its score and what it replaces."""
        k = checked_amount("k", k)
        if repeat and not after:
            return suggestions(self.predictor, self.indexes, text, k, source, correct)
        from ngram.keyboard.gaps import Gap
        from ngram.keyboard.repeats import not_yet_offered

        offer = partial(
            suggestions, self.predictor, self.indexes, source=source, correct=correct, repeat=repeat
        )
        if after:
            gap = Gap(
                self.predictor.lookahead, self.indexes, after, source, offered_by=self.predictor
            )
            offer = partial(gap.completions, offer)
        if repeat:
            return offer(text, k)
        return not_yet_offered(self.predictor, self.indexes, offer, text, k)

    def correct(
        self, text: str, *, confidence: float = SURE, **options: "Unpack[Proofreading]"
    ) -> str:
        """Put the text's misspellings right, and leave all else as it was.

        A change is made only if it is at least as likely to be right as `confidence` says.
        """
        return corrected(text, self.corrections(text, 1, confidence=confidence, **options))

    def corrections(
        self, text: str, k: int = 3, *, confidence: float = SURE, **options: "Unpack[Proofreading]"
    ) -> list[Correction]:
        """List what `correct` would change, in order, with up to k words for each place."""
        from ngram.keyboard.proofreading.proofreader import text_findings

        k, confidence = checked_amount("k", k), checked_confidence(confidence)
        return sure(
            text_findings(self.predictor, self.indexes, text, k, False, **options), confidence
        )

    def check(self, text: str, k: int = 3, **options: "Unpack[Proofreading]") -> list[Finding]:
        """List all that a writer should look at, in order, with up to k fixes for each place."""
        from ngram.keyboard.proofreading.proofreader import text_findings

        return text_findings(
            self.predictor, self.indexes, text, checked_amount("k", k), True, **options
        )

    def choose(
        self, text: str, candidates: Iterable[str], after: str = "", *, source: str | None = None
    ) -> list[Share]:
        """Give each distinct word or phrase its share of the gap after `text`, best first."""
        from ngram.keyboard.choosing import choose

        return choose(self.predictor, text, candidates, after, source)

    def letters(self, text: str, *, source: str | None = None) -> dict[str, float]:
        """Give the probability of each next character, likeliest first. A space ends the word."""
        from ngram.keyboard import characters, letters

        find = characters.letters if self.predictor.scanner.settings.units else letters.letters
        return find(self.predictor, self._gate, text, source)

    def phrases(self, text: str, k: int = 3, *, source: str | None = None) -> list[str]:
        """Suggest phrases, each going on for as long as the model is confident.

        `phrase_start` says which text they replace.
        """
        from ngram.keyboard.phrases import phrases

        return phrases(self.predictor, self.indexes, text, checked_amount("k", k), source)

    def emoji(self, text: str, k: int = 3) -> list[str]:
        """List up to k emoji to follow the text, best first. Its last word counts as finished."""
        return list(islice(self._emoji_scores(text).best(), checked_amount("k", k)))

    def _emoji_scores(self, text: str) -> "EmojiScores":
        """Score emoji by their names. A model adds its corpus, and `Personal` the typist's use."""
        from ngram.keyboard.emoji import EmojiScores

        if self._base is None:
            return EmojiScores(self.predictor, text)
        return self._base._emoji_scores(text)

    def edits(
        self,
        text: str,
        caret: int | None = None,
        k: int = 3,
        *,
        end: int | None = None,
        phrases: int = 0,
        emoji: bool = False,
        source: str | None = None,
        repeat: bool = True,
    ) -> "list[Edit]":
        """List the k best words for the caret, and then up to `phrases` phrases, as edits.

        The caret is at the text's end by default. With `end`, text[caret:end] is selected.
        With `emoji`, a last edit inserts an emoji, if the words before the caret make one likely.
        Without `repeat`, it leaves out what this word's shorter prefixes were offered.
        """
        from ngram.keyboard.edits import Suggester

        caret = len(text) if caret is None else caret
        k, phrases = checked_amount("k", k), checked_amount("phrases", phrases)
        suggester = Suggester(
            self.predictor, self.indexes, self.predictor.lookahead, source, repeat=repeat
        )
        found = suggester.edits(text, caret, caret if end is None else end, k, phrases)
        if emoji and end in (None, caret) and (likely := self._emoji_scores(text[:caret]).likely()):
            found += suggester.insertion(text, caret, likely)
        return found

    def phrase_start(self, text: str, *, source: str | None = None) -> int:
        """Find where `phrases` begin: at a half-typed word, or else at the end of the text."""
        from ngram.keyboard.phrases import phrase_start

        return phrase_start(self.predictor, self.indexes, text, source)

    def probability(self, word: str, context: str = "", *, source: str | None = None) -> float:
        """Give the probability that `word` follows `context`. It sums to 1 over `vocabulary`."""
        forecast = self.predictor.forecast(context, source)
        id_ = candidate_id(word, self.predictor.scanner, forecast.vocabulary)
        is_one_unknown = id_ == UNKNOWN and word != MARKERS[UNKNOWN]
        return forecast.probability(id_) * (self._unknown_share if is_one_unknown else 1)

    def distribution(self, text: str = "", *, source: str | None = None) -> NDArray[np.float64]:
        """Give the probability that each token of `vocabulary` follows the text, in that order."""
        forecast = self.predictor.forecast(text, source)
        absent = [BOS] if forecast.vocabulary.masked else [BOS, MASKED]
        return np.delete(forecast.distribution(), absent)

    @property
    def _unknown_share(self) -> float:
        """The share of `<unk>`'s probability that one unknown word gets."""
        return 1.0 if self._base is None else self._base._unknown_share

    def generate(
        self, text: str = "", words: int = 20, seed: int | None = None, *, source: str | None = None
    ) -> str:
        """Continue the text with so many sampled words. The same seed gives the same words."""
        from ngram.keyboard import characters, generation

        draw = characters.generate if self.predictor.scanner.settings.units else generation.generate
        return draw(self.predictor, self._gate, text, checked_amount("words", words), seed, source)

    def accuracy(
        self,
        paths: "Paths",
        words: int | None = None,
        *,
        repeat: bool = True,
        **reading: "Unpack[ReadOptions]",
    ) -> "Accuracy":
        """Type the files with three suggestions on show; with `words`, only so many of each."""
        from ngram.inputs.corpus import Corpus
        from ngram.keyboard.accuracy import measure_accuracy

        files = Corpus(paths, **reading).files(self.predictor.scanner.settings)
        return measure_accuracy(self, files, words, repeat)

    def accuracy_lines(
        self, lines: Iterable[str | None], words: int | None = None, *, repeat: bool = True
    ) -> "Accuracy":
        """Measure `accuracy` on lines of text. A missing value is an empty line."""
        from ngram.inputs.strings import Lines
        from ngram.keyboard.accuracy import measure_accuracy

        return measure_accuracy(self, [Lines(lines)], words, repeat)


def _refuse(predictor: Predictor, name: str, /, *_: object, **__: object) -> None:
    require_words(predictor.scanner.settings, f"`{name}`")


def warm(keyboard: Keyboard) -> None:
    """Build a keyboard's indexes now, so that no keystroke waits. Repeat after learning."""
    keyboard.indexes.build(keyboard.predictor.forecast("").vocabulary)


def _next_words(
    forecast: Forecast, best: list[tuple[int, float, int]], start: int
) -> list[Suggestion]:
    return [  # `tuple.__new__` spares a Python call
        tuple.__new__(Suggestion, (forecast.spell(word), score, order, start, "next"))
        for word, score, order in best
    ]

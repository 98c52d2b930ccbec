"""What a model and a mix share: a keyboard that also scores whole texts."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from ngram.public.scoring_keyboard import ScoringKeyboard, open_corpus
from ngram.scoring._states import SHORT_TEXT, ShortCalls, State, Stepper
from ngram.scoring.line_scores import LineScores
from ngram.scoring.predictor import Predictor, TextScorer

if TYPE_CHECKING:
    from ngram.inputs.corpus import Paths, ReadOptions
    from ngram.keyboard.emoji import CorpusEmoji, EmojiScores
    from ngram.mixing.members import Member
    from ngram.scoring._lines import LineScorer
    from ngram.store.atomic import FilePath

_SHORT_LINE = 10_000  # characters


class LanguageModel(ShortCalls, ScoringKeyboard):
    """Scores text, also a word at a time, with any predictor whose words never change."""

    def __init__(self, scorer: Predictor, typing: Predictor | None = None) -> None:
        """Suggestions come from `typing`, where that differs from the predictor that scores."""
        super().__init__(typing or scorer)
        self._scorer, self._settings = scorer, scorer.scanner.settings

    @cached_property
    def _unknown_share(self) -> float:
        from ngram.scoring.unknown import unknown_share

        predictors = [member.predictor for member, weight in self.members.items() if weight]
        return unknown_share(self._scorer.scanner, predictors)

    @cached_property
    def _lines(self) -> "LineScorer | None":
        """Scores a short text on a single trie."""
        if self._scorer.lines is None:
            return None
        self._scorer.lines.unknown_share = self._unknown_share
        return self._scorer.lines

    @cached_property
    def _texts(self) -> TextScorer:
        """Scores any other text."""
        from ngram.scoring.unknown import WordScorer

        return WordScorer(self._scorer, self._unknown_share)

    @cached_property
    def _emoji_corpora(self) -> list[tuple["CorpusEmoji", float]]:
        from ngram.keyboard.emoji import CorpusEmoji
        from ngram.store.emoji import StoredEmoji

        return [
            (CorpusEmoji(stored, member.predictor.vocabulary), weight)
            for member, weight in self.members.items()
            if weight and member.file and (stored := StoredEmoji.of(member.file))
        ]

    def _emoji_scores(self, text: str) -> "EmojiScores":
        scores = super()._emoji_scores(text)
        scores.add_corpora(self._emoji_corpora)
        return scores

    @property
    def order(self) -> int:
        """The length of the longest n-gram that bears on a prediction."""
        return max(each.order for each in self.members)

    @property
    def members(self) -> dict["Member", float]:
        """The predictors of which this model is a weighted sum, each with its weight."""
        from ngram.mixing.members import Member

        return {Member(None, self._scorer): 1.0}

    @property
    def follow(self) -> bool:
        """Whether the weights of `members` follow the text."""
        return False

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        """Every token that can follow: markers other than `<s>`, then words.

        A model's are commonest first, and a mix's come model by model.
        """
        return super().vocabulary

    def tokenize(self, text: str) -> list[list[str]]:
        """List the tokens of each sentence, without `<s>` and `</s>`."""
        # Reading changes only unprintable characters, such as a CR or a byte order mark.
        line = text.removesuffix("\n") if isinstance(text, str) else ""
        if 0 < len(line) < _SHORT_LINE and line.isprintable():
            return self._scorer.scanner.sentences(line + "\n")
        from ngram.text.sentences import sentences

        return list(sentences(self._pieces(text), self._scorer.scanner))

    def sentences(self, paths: "Paths", **reading: "Unpack[ReadOptions]") -> Iterator[list[str]]:
        """Yield the tokens of each sentence in the files, which are streamed."""
        from ngram.text.sentences import sentences

        return sentences(open_corpus(paths, reading).pieces(self._settings), self._scorer.scanner)

    def _score_long(self, text: str, bos: bool, eos: bool) -> float:
        """Do the work of `score` where one native call cannot."""
        if not (bos and eos):
            return math.fsum(each[0] for each in self.full_scores(text, bos, eos))
        return self._total(text)

    def full_scores(
        self, text: str, bos: bool = True, eos: bool = True
    ) -> list[tuple[float, int, bool]]:
        """List each token's log10 probability, matched n-gram length, and whether it is unknown."""
        if self._lines:
            return self._lines.full_scores(text, bos, eos)
        from ngram.scoring.walking import full_scores

        return full_scores(self._scorer, self.stepper, text, bos, eos)

    @cached_property
    def stepper(self) -> Stepper:
        return Stepper(self._scorer, self._unknown_share)

    def start(self, bos: bool = True) -> State:
        """Give the state at the start of a sentence or, without `bos`, with no context at all."""
        return self.stepper.start(bos)

    def __contains__(self, word: str) -> bool:
        """Test whether the model knows a word, and so would not score it as unknown."""
        return self.stepper.knows(word)

    def score_lines(self, lines: Iterable[str | None]) -> LineScores:
        """Score each line on its own. A missing value is an empty line."""
        if self._lines and (columns := self._lines.score_lines(lines, SHORT_TEXT)):
            return LineScores(*columns)
        return super().score_lines(lines)

    def export_word_list(self, path: "FilePath", words: int | None = None) -> None:
        """Write the commonest words, by default 100,000, for a phone's keyboard.

        A name that ends in .combined gives AOSP's format, with bigrams, and .tsv gives Keyman's.
        """
        from ngram.keyboard.phone import export_word_list
        from ngram.mixing.members import Member
        from ngram.mixing.mix import MixPredictor
        from ngram.scoring.tries import TrieModel
        from ngram.system.permissions import strictest
        from ngram.training.recounting import frequency_scorer

        def by_frequency(member: Member) -> Member:
            file, own = member
            if file is None:
                return member
            return Member(file, TrieModel(own.scanner, own.vocabulary, frequency_scorer(file)))

        members = {by_frequency(each): weight for each, weight in self.members.items()}
        predictor = MixPredictor(members) if len(members) > 1 else next(iter(members)).predictor
        limit = strictest(each.file for each in members if each.file)
        export_word_list(predictor, path, words, limit)


def as_language_model(given: object) -> LanguageModel | None:
    """Give a model, a mix or a bare predictor as a language model, and None for anything else."""
    if isinstance(given, Predictor) and given.base is None:
        return LanguageModel(given)
    return given if isinstance(given, LanguageModel) else None

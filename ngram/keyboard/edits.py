"""Decide what a suggestion or phrase replaces in a text, and which spaces it brings."""

import math
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple

from ngram.errors import OptionError
from ngram.keyboard._completion import suggestions
from ngram.keyboard.context import NETWORK_FORECASTS, steps_after, steps_log_probability
from ngram.keyboard.gaps import COMPLETIONS, NEXT_WORDS, OTHER_ENDING, Gap
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.phrases import extended
from ngram.keyboard.repeats import not_yet_offered
from ngram.keyboard.suggestion import Kind, Suggestion, by_rank
from ngram.keyboard.typed import is_next_word, rest_of_word, typed_start
from ngram.markers import UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.text.emoji import bare
from ngram.text.spacing import joined, space_after

_BEFORE, _AFTER = 4000, 300  # characters that are read, so that a long text is no slower
_SURELY_TWO = 1000  # how much likelier two words must be than one, for the same suggestion
_PHRASE_STARTS = 3  # at least so many of the best words are tried as the start of a phrase
_UP_TO_BREAK = re.compile(r"[^\s-]*")
_NEXT_WORD = re.compile(r" *([\w'’]*)")
_JOINED_PART = re.compile(r"[-'’]\w")
# Marks that belong to the next word, and emoji, which stand apart like words.
_OPENED_WORD = re.compile(
    r"""[(\[{„¿¡\u2600-\u27bf\U0001f300-\U0001faff]|["'‘“«»*_`$€£#@]+\w|[:;]-?[()DP]"""
)
_SELECTED_WORD = re.compile(r"[^\W_](?:.*[^\W_])?[\u0300-\u036f]*", re.DOTALL)
_CHUNK_END, _CHUNK_START = re.compile(r"\S{,60}\Z"), re.compile(r"\S{,60}")
_NUMBER_OR_NAME = re.compile(r"\w\.\w|\d[,:]\d|[$€£]\d")
_ONE_CHARACTER = re.compile(r"\r\n|.[\u0300-\u036f\ufe0f\u200d\U0001f3fb-\U0001f3ff]|\u200d.")
_FINISHED_BY_APOSTROPHE = re.compile(r"(?:\w\ws|(?<!\w)['‘]\w[^'’\n]{,200}\w)['’]\Z")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w|\Z)")
_SECOND_PARTS = re.compile(r"(?<=\S)[^\w'’]")


class Edit(NamedTuple):
    """An edit puts a suggestion's `text` in place of start:end, and the caret after it."""

    start: int
    end: int
    text: str
    """The word with the spaces that it needs."""
    word: str
    """The word or phrase to show."""
    kind: Kind | Literal["phrase", "emoji"]


class Site(NamedTuple):
    """The place where a word is wanted: text[start:end], between `before` and `after`."""

    start: int
    end: int
    before: str
    after: str
    space: str = ""
    """A space that `before` ends with, but that the text lacks, so each edit must bring it."""


def _site(text: str, caret: int, end: int) -> Site | None:
    """Find where a caret or a selection wants a word. Give None where no word may go."""
    selected = text[caret:end]
    if selected:  # one key must not wipe out several words, nor the marks around one
        word = _SELECTED_WORD.search(selected)
        if word is None or len(selected.split(None, 1)) > 1:
            return None
        caret, end = caret + word.start(), caret + word.end()
    before, after = text[max(caret - _BEFORE, 0) : caret], text[end : end + _AFTER]
    if selected:
        return Site(caret, end, before, after)
    if _is_unbreakable(before, after):
        return None
    # The apostrophe of `parents'` or `'hello'` ends the word, so the next one is wanted.
    is_finished = not after[:1].isalnum() and _FINISHED_BY_APOSTROPHE.search(before[-210:])
    space = " " if is_finished else ""
    return Site(caret, end, before + space, after, space)


class Suggester(NamedTuple):
    """Turns a predictor's suggestions into edits."""

    predictor: Predictor
    indexes: Indexes
    lookahead: Predictor
    """A quick predictor, which judges how well the text to the right follows each word."""
    source: str | None = None
    pool: int = NEXT_WORDS
    """The most suggestions that are judged so."""
    moves_on: bool = True
    """Tell whether an edit leaves the caret after a space, ready for the next word."""
    repeat: bool = True
    """Tell whether a word's end is offered what its shorter prefixes were offered."""

    def edits(self, text: str, caret: int, end: int, k: int, phrases: int) -> list[Edit]:
        """List the k best words for the selection text[caret:end], and then some phrases."""
        if not (isinstance(caret, int) and isinstance(end, int) and 0 <= caret <= end <= len(text)):
            raise OptionError(
                f"caret is {caret} and end is {end}; they must be in order, from 0 to {len(text)}"
            )
        if (site := _site(text, caret, end)) is None:
            return []
        before, after = site.before, site.after
        starts = max(phrases, _PHRASE_STARTS) if phrases else 0
        words = list(self._words(before, after, max(k, starts)))
        found = words[:k] + list(islice(self._phrases(before, after, words[:starts]), phrases))
        earliest = len(before) if site.space else 0  # no edit can replace a space that is not there
        return [self._placed(site, each) for each in found if each.start >= earliest]

    def insertion(self, text: str, caret: int, emoji: str) -> list[Edit]:
        """Give the edit that puts an emoji at the caret, or none within a word or after itself."""
        site = _site(text, caret, caret)
        if site is None or bare(site.before).rstrip().endswith(bare(emoji)):
            return []
        if site.before[-1:].strip() and (
            site.after[:1].isalnum() or _JOINED_PART.match(site.after)
        ):
            return []
        place = len(site.before)
        return [self._placed(site, Edit(place, place, emoji, emoji, "emoji"))]

    def _words(self, before: str, after: str, k: int) -> Iterator[Edit]:
        """Yield the best words as edits of before + after, as yet without spaces."""
        typed = before[typed_start(before, self.predictor.scanner) :]
        # The rest stops at a hyphen, as each part of a word can be changed by itself.
        rest = rest_of_word(self.predictor.scanner, typed, _UP_TO_BREAK.findall(after)[0])
        if rest and (typed or not self._is_known(rest)):
            found = self._within_word(before, typed, rest, after[len(rest) :], k)
        else:
            found = [(each, len(before)) for each in self._between_words(before, typed, after, k)]
        text, gate = before + after, self.indexes.gate
        for each, end in found:
            if gate.admits(self.predictor.vocabulary, text[:end], each, text[end:]):
                is_saved = each.kind == "shortcut"  # and stays as it was saved
                word = each.word if is_saved else _in_shape(each.word, text, end)
                yield Edit(each.start, end + _repeated(word, text[end:]), word, word, each.kind)

    def _between_words(self, before: str, typed: str, after: str, k: int) -> list[Suggestion]:
        """Rank suggestions for a caret that is inside no word. The next word is not doubled."""
        gap, offer = (
            Gap(self.lookahead, self.indexes, after, self.source, self.pool, self.predictor),
            partial(self._suggest, before),
        )
        if typed and not self.repeat:
            offered = partial(gap.completions, partial(self._suggest, repeat=False))
            return not_yet_offered(self.predictor, self.indexes, offered, before, k)
        if typed:
            return gap.best(offer, before, k, COMPLETIONS)
        folded = self.predictor.vocabulary.folded
        next_word = folded(_NEXT_WORD.findall(after)[0])
        best = gap.completions(self._suggest, before, k + bool(next_word))
        return [each for each in best if folded(each.word) != next_word][:k]

    def _within_word(
        self, before: str, typed: str, rest: str, beyond: str, k: int
    ) -> list[tuple[Suggestion, int]]:
        """Rank suggestions for a caret between `typed` and `rest`, each with the end it replaces.

        The letters are one word, as in `togeh|ter`, or a new word is being typed in front of an
        old one, as in `th|house`. When in doubt, a word replaces all the letters.
        """
        caret, whole, folded = len(before), before + rest, self.predictor.vocabulary.folded
        count = max(k, min(self.pool, COMPLETIONS))
        is_ending = not rest[0].isalnum()  # such as `'s`, which a plain word leaves in place
        may_be_two = not typed or is_ending or is_next_word(self.predictor.vocabulary, typed, rest)
        for_whole = {
            each.word: each
            for each in self._suggest(whole, count)
            if each.start <= caret and not (is_ending and each.word.isalnum())
        }
        in_front: dict[str, Suggestion] = {}
        steps = steps_after(self.predictor.scanner, rest)
        for each in self._suggest(before, count):
            if typed and folded(each.word).endswith(folded(rest)):
                for_whole.setdefault(each.word, each)
            elif is_ending and ("'" in each.word or each.word.endswith(rest[1:])):
                continue  # the word would have two endings
            elif not may_be_two:
                for_whole.setdefault(each.word, each._replace(score=each.score * OTHER_ENDING))
            else:
                history = self._lead(before, each.start, each.word) + each.word
                fit = steps_log_probability(self.lookahead, history, steps, self.source)
                score, rival = each.score * math.exp(fit), for_whole.get(each.word)
                if rival is None or score > _SURELY_TWO * rival.score:
                    for_whole.pop(each.word, None)
                    both = each.word + _space_before(each.word, rest) + rest
                    in_front[both] = each._replace(score=score)
        rivals = {both: each._replace(word=both) for both, each in in_front.items()} | for_whole
        ranked = sorted(rivals.values(), key=by_rank)
        gap = Gap(self.lookahead, self.indexes, beyond, self.source, count)
        return [
            (each, len(whole)) if each.word in for_whole else (in_front[each.word], caret)
            for each in gap.best(lambda count: ranked[:count], whole, k)
        ]

    def _phrases(self, before: str, after: str, words: list[Edit]) -> Iterator[Edit]:
        """Yield the phrases that go on from the words and fit the text to their right."""
        predictor = self.predictor if 3 * len(words) <= NETWORK_FORECASTS else self.lookahead
        text, gate, shown = before + after, self.indexes.gate, {e.word for e in words}
        for first in words:
            history, following = self._lead(before, first.start, first.word), text[first.end :]
            if first.kind == "shortcut" or _JOINED_PART.match(following):
                continue
            phrase = extended(predictor, self.indexes, history, first.word, self.source)
            phrase = _in_shape(phrase, text, first.end)
            if phrase in shown or _repeated(phrase, following):
                continue
            steps = steps_after(predictor.scanner, following)[:1]
            with_phrase, with_word = (
                steps_log_probability(self.lookahead, history + each, steps, self.source)
                for each in (phrase, first.word)
            )
            trail = _space_before(phrase, following)
            is_barred = following.strip() and gate.bars(history, phrase, trail + following)
            if (with_phrase > with_word or not steps) and not is_barred:
                shown.add(phrase)
                yield Edit(first.start, first.end, phrase, phrase, "phrase")

    def _placed(self, site: Site, edit: Edit) -> Edit:
        """Turn an edit of before + after into one of the whole text, with the spaces it needs."""
        word, before = edit.word, site.before
        start, end = edit.start - len(before), edit.end - len(before)
        following, is_new = site.after[end:], start == 0 and site.start == site.end
        lead = self._lead(before, edit.start, word)[len(before) :] if is_new else ""
        trail = _space_before(word, following)
        if _OPENED_WORD.match(following) and (is_new or following[0] not in "'*_@"):
            trail = space_after(word)
        elif self.moves_on and following[:1] in ("", " ", "\n", "\r"):
            trail = space_after(word)
            end += bool(trail) and following.startswith(" ")
        return Edit(site.start + start, site.end + end, site.space + lead + word + trail, *edit[3:])

    def _lead(self, before: str, start: int, word: str) -> str:
        """Return all the text that will stand before a word which replaces before[start:]."""
        if start < len(before):
            return before[:start]
        return before + joined(before, word, self.predictor.scanner.settings.tokenized)

    def _suggest(self, text: str, k: int, repeat: bool = True) -> list[Suggestion]:
        return suggestions(self.predictor, self.indexes, text, k, self.source, True, repeat)

    def _is_known(self, word: str) -> bool:
        vocabulary = self.predictor.vocabulary
        return vocabulary.id(vocabulary.folded(word)) != UNKNOWN


def _is_unbreakable(before: str, after: str) -> bool:
    """Tell whether the caret is inside a character, a number, or a name such as `readme.txt`."""
    if before and after and _ONE_CHARACTER.fullmatch(before[-1] + after[0]):
        return True
    left, right = _CHUNK_END.findall(before[-60:])[0], _CHUNK_START.findall(after)[0]
    is_inside = left and any(map(str.isalnum, right))
    return bool(is_inside and _NUMBER_OR_NAME.search(left + right))


def _space_before(word: str, following: str) -> str:
    """Return the space that is needed between a word and the text that follows it."""
    return joined(word, following[0]) if following[:1].isalnum() else ""


def _repeated(words: str, following: str) -> int:
    """Count the next characters that the words already end with, such as `-known`."""
    for part in _SECOND_PARTS.finditer(words):
        tail = words[part.start() :]
        if following.startswith(tail) and not following[len(tail) :][:1].isalnum():
            return len(tail)
    return 0


def _in_shape(words: str, text: str, end: int) -> str:
    """Give apostrophes the shape of the last one in text[:end]."""
    if "'" not in words:
        return words
    shapes: list[str] = _APOSTROPHE.findall(text[:end])
    return words.replace("'", shapes[-1]) if shapes else words

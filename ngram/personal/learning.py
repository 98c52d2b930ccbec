"""Put a lesson in the personal file, within the file's limits."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ngram.personal.file import PersonalFile
from ngram.personal.lesson import Lesson, WordUses
from ngram.personal.ngrams import NO_WORD, Ngrams, by_worth, joined
from ngram.personal.rows import Change, Word, changing

MAX_WORDS = 50_000
MAX_NGRAMS = 400_000

_KEPT = 0.9  # of a limit, after an eviction
_MOST_VOTES = 4


class Learned(NamedTuple):
    """Counts what one call learned, and what the size limits evicted.

    The evicted words and n-grams may come from this call's text or from earlier text.
    """

    tokens: int
    evicted_words: int
    evicted_ngrams: int


def store_lesson(lesson: Lesson, file: PersonalFile) -> Learned:
    if not (lesson.clock or lesson.emoji):
        return Learned(0, 0, 0)
    with changing(file) as change:
        start = change.state.clock
        change.state.clock += lesson.clock
        words = _counted_words(lesson, change, start)
        ids = np.full(lesson.last_id + 1, NO_WORD, np.int64)
        ids[[seen.id for seen in lesson.words.values()]] = [word.id for word in words]
        tables = [table.moved(ids, start) for table in lesson.tables]
        lesson.tables.clear()

        evicted = _evicted_words(words, change)
        blocked_meanwhile = {word.id for word in words if word.blocked}
        tables = [table.without(blocked_meanwhile) for table in tables]
        change.save(word for word in words if word.id not in evicted and not word.blocked)
        if lesson.emoji:
            unwanted = {NO_WORD, *blocked_meanwhile}
            pairs = {(int(ids[word]), emoji): n for (word, emoji), n in lesson.emoji_pairs.items()}
            pairs = {pair: count for pair, count in pairs.items() if pair[0] not in unwanted}
            change.emoji().learn(lesson.emoji, pairs, change.state.clock)
        change.delete(evicted)
        evicted_ngrams = _store_ngrams(tables, evicted, change)
    return Learned(
        lesson.clock, lesson.evicted_words + len(evicted), lesson.evicted_ngrams + evicted_ngrams
    )


def _counted_words(lesson: Lesson, change: Change, start: int) -> list[Word]:
    words = change.find({word: seen.spelling for word, seen in lesson.words.items()})
    for word, seen in zip(words, lesson.words.values(), strict=True):
        if seen.uses:
            _count(word, seen, start + seen.used)
    return words


def _count(word: Word, seen: WordUses, clock: int) -> None:
    if word.uses == 1:
        word.weight = 1.0  # a second use ends any doubt of the first
    word.uses, word.weight = word.uses + seen.uses, word.weight_at(clock) + seen.weight
    word.used = clock
    for spelling in () if word.added else seen.votes:  # Boyer and Moore's majority vote
        if word.votes == 0:
            word.spelling = spelling
        word.votes = min(word.votes + (1 if spelling == word.spelling else -1), _MOST_VOTES)


def _evicted_words(changed: Iterable[Word], change: Change) -> set[int]:
    by_id = {word.id: word for word in changed}
    if change.stored_words() + sum(word.is_new for word in by_id.values()) <= MAX_WORDS:
        return set()
    by_id = {word.id: word for word in change.containing("")} | by_id
    words = [word for word in by_id.values() if word.uses and not (word.added or word.blocked)]
    if len(words) <= MAX_WORDS:
        return set()
    uses = np.array([word.uses for word in words])
    weights = np.array([word.weight_at(change.state.clock) for word in words])
    return {words[place].id for place in by_worth(uses, weights)[: -int(_KEPT * MAX_WORDS)]}


def _store_ngrams(tables: list[Ngrams], evicted_words: set[int], change: Change) -> int:
    """Store the n-grams, and return how many were evicted."""
    most = change.state.ngrams + sum(len(table.followers) for table in tables)
    if evicted_words or most > MAX_NGRAMS:
        before = change.ngrams()
    else:
        before = change.ngrams(np.unique(np.concatenate([table.keys for table in tables])))
    after = joined([before, *tables])
    size = len(after.followers)
    after = after.without(evicted_words).capped()
    if len(after.followers) > MAX_NGRAMS:
        after = after.best(int(_KEPT * MAX_NGRAMS), change.state.clock)
    change.replace_ngrams(before, after)
    return size - len(after.followers)

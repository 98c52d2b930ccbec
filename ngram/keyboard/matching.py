"""The words that start as typed, or with another spelling of that which is no slip."""

import re
from functools import lru_cache
from operator import attrgetter

from ngram.keyboard._prefixes import best_matches, starts_a_word
from ngram.keyboard.suggestion import Choice
from ngram.markers import UNKNOWN
from ngram.scoring._forecast import Forecast
from ngram.store._vocabulary import Vocabulary
from ngram.text.settings import TextSettings

_AMBIGUOUS = 0.3  # one letter for another, as the u of `fu` for ü, is more often meant as it is
_UNSEEN = 0.05  # a factor on a word that is joined to what it was never seen with
_SPARE = 5  # words beyond those needed, for the ones that would form a hidden word
_NO_NAME = 0.1  # the likelihood of a capital on a word that has none, against that on a name
_NAMES_BEHIND = 15  # further completions that are ranked again, as names may lie further down
_SCORE = attrgetter("score")
_NARROW_ELISION = "c'"  # goes before only a few words, as in `c'est` and `c'era`
_FIRST_HANGUL = "\u1100"
_HYPHENATED = re.compile(r"(?:[^\W_][^-\s]*-)+")


def completions(forecast: Forecast, typed: str, k: int, settings: TextSettings) -> list[Choice]:
    """List the k best completions of the typed letters, best first."""
    count = k + _NAMES_BEHIND if not typed.islower() and asks_for_name(forecast, typed) else k
    found = _whole_words(forecast, typed, count, settings)
    if len(found) < count and not typed.isalpha():
        found += _joined_words(forecast, typed, count - len(found), settings, found)
    return found if count == k else names_first(forecast, found, k)


def asks_for_name(forecast: Forecast, typed: str) -> bool:
    """Test for a first capital that the start of a sentence does not explain."""
    return typed[:1].isupper() and not forecast.first and forecast.vocabulary.cased


def names_first(forecast: Forecast, choices: list[Choice], k: int) -> list[Choice]:
    """List the k best of a ranking, once the words that have no capital here score less."""
    names: list[Choice] = []
    others: list[Choice] = []
    for each in choices:
        if len(names) == k or (len(others) == k and each.score < others[-1].score):
            break
        if not forecast.spell(each.word).islower():
            names.append(each)
        elif len(others) < k:
            others.append(each.times(_NO_NAME))
    return sorted(names + others, key=_SCORE, reverse=True)[:k]


def _whole_words(forecast: Forecast, typed: str, k: int, settings: TextSettings) -> list[Choice]:
    found = best_matches(forecast, typed, k)
    if len(typed) == 1 and typed.isascii():  # has no other spelling
        return found
    others = _other_spellings(forecast.vocabulary, typed, settings.equivalents)
    if not others:
        return found
    for first, last, weight in others:
        found += (each.times(weight) for each in best_matches(forecast, first, k, last))
    best: dict[int, Choice] = {}
    for choice in sorted(found, key=_SCORE, reverse=True):
        best.setdefault(choice.word, choice)
    return [*best.values()][:k]


def _other_spellings(
    vocabulary: Vocabulary, typed: str, equivalents: tuple[str, ...]
) -> list[tuple[str, str | None, float]]:
    """List the (first, last, weight) of each further range of prefixes that `typed` may mean."""
    found: list[tuple[str, str | None, float]] = []
    if typed[-1:] >= _FIRST_HANGUL:
        from ngram.keyboard.hangul import continuations

        if letters := vocabulary.folded(typed):
            stem = letters[:-1]
            found += [(stem + first, stem + last, 1) for first, last in continuations(letters[-1])]
    if equivalents:
        sites, rules = _rules(equivalents)
        if sites.search(letters := vocabulary.folded(typed)):
            respelt = _respelt(vocabulary, letters, sites, rules)
            found += [(each, None, weight) for each, weight in respelt.items()]
    return found


@lru_cache(16)
def _rules(equivalents: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, list[list[str]]]]:
    """Compile equivalent spellings into a pattern and a table.

    The pattern finds where one may apply, whole or begun at the end. The table has the (typed,
    meant) pairs by first letter.
    """
    rules: dict[str, list[list[str]]] = {}
    sites = []
    for entry in equivalents:
        typed, _, meant = entry.partition("=")
        if typed and meant:
            rules.setdefault(typed[0], []).append([typed, meant])
            sites += [re.escape(typed[:stop]) + r"\Z" for stop in range(1, len(typed))]
            sites.append(re.escape(typed))
    return re.compile("|".join(dict.fromkeys(sites)) or "(?!)"), rules


def _respelt(
    vocabulary: Vocabulary, letters: str, sites: re.Pattern[str], rules: dict[str, list[list[str]]]
) -> dict[str, float]:
    """List the spellings that use one equivalent or more, and that start a word."""
    found: dict[str, float] = {}
    waiting = [("", 0, 1.0)]
    while waiting:
        stem, done, weight = waiting.pop()
        at = done
        while site := sites.search(letters, at):
            at = site.start()
            for typed, meant in rules[letters[at]]:
                part = letters[at : at + len(typed)]
                longer = stem + letters[done:at] + meant
                if typed.startswith(part) and starts_a_word(vocabulary, longer):
                    share = weight if len(part) > 1 else _AMBIGUOUS
                    waiting.append((longer, at + len(part), share))
                    found[longer + letters[at + len(part) :]] = share
            at += 1
    return found


def _joined_words(
    forecast: Forecast, typed: str, k: int, settings: TextSettings, whole: list[Choice]
) -> list[Choice]:
    """Complete what follows a hyphen or an elision, ranked below the words seen `whole`."""
    vocabulary = forecast.vocabulary
    cut = _head_length(vocabulary, typed, settings)
    head, rest = typed[:cut], typed[cut:]
    if not (head and rest[:1].isalpha()) or _has_hidden_part(vocabulary, head):
        return []
    if vocabulary.folded(head) == _NARROW_ELISION and starts_a_word(vocabulary, _NARROW_ELISION):
        return []
    new = [
        each
        for each in _whole_words(forecast, rest, k + len(whole) + _SPARE, settings)
        if _is_new(vocabulary, head + vocabulary.word(each.word))
    ]
    factor = _UNSEEN
    if whole and new and new[0].score > whole[-1].score:
        factor *= whole[-1].score / new[0].score
    return [each._replace(score=each.score * factor, prefix=head) for each in new[:k]]


def _head_length(vocabulary: Vocabulary, typed: str, settings: TextSettings) -> int:
    """Count the characters up to the last hyphen, and those of any elisions that follow it."""
    hyphenated = _HYPHENATED.match(typed)
    cut = hyphenated.end() if hyphenated else 0
    for stop in range(cut + 1, len(typed) + 1):
        if not typed[stop - 1].isalpha():
            if vocabulary.folded(typed[cut:stop]) not in settings.elisions:
                break
            cut = stop
    return cut


def _has_hidden_part(vocabulary: Vocabulary, head: str) -> bool:
    """Test whether a part of `head` is hidden. The scanner does not know a typist's blocks."""
    ids = (vocabulary.id(part) for part in vocabulary.folded(head).split("-") if part)
    return any(id_ != UNKNOWN and vocabulary.hidden[id_] for id_ in ids)


def _is_new(vocabulary: Vocabulary, word: str) -> bool:
    """Test whether a word has yet to be offered, because the vocabulary lacks it or hides it."""
    return vocabulary.id(vocabulary.folded(word)) == UNKNOWN

"""Other spellings of the typed letters that are no slips, and words joined to a typed head."""

import re
from collections.abc import Callable

from ngram.keyboard._prefixes import Choice, starts_a_word
from ngram.markers import UNKNOWN
from ngram.store._vocabulary import Vocabulary
from ngram.text.settings import TextSettings

_AMBIGUOUS = 0.3  # one letter for another, as the u of `fu` for ü, is more often meant as it is
_UNSEEN = 0.05  # a factor on a word that is joined to what it was never seen with
_SPARE = 5  # words beyond those needed, for the ones that would form a hidden word
_NARROW_ELISION = "c'"  # goes before only a few words, as in `c'est` and `c'era`
_FIRST_HANGUL = "\u1100"
_HANGUL_OR_LATER = r"[^\0-\u10ff]\Z"
_HYPHENATED = re.compile(r"(?:[^\W_][^-\s]*-)+")


class Spellings:
    """The ways in which a language lets the same letters be typed."""

    def __init__(self, equivalents: tuple[str, ...]) -> None:
        self._rules: dict[str, list[tuple[str, str]]] = {}  # (typed, meant) by first letter
        sites = []
        for entry in equivalents:
            typed, _, meant = entry.partition("=")
            if typed and meant:
                self._rules.setdefault(typed[0], []).append((typed, meant))
                sites += [re.escape(typed[:stop]) + r"\Z" for stop in range(1, len(typed))]
                sites.append(re.escape(typed))
        # Finds where a rule may apply, whole or begun at the end.
        self._site = re.compile("|".join(dict.fromkeys(sites)) or "(?!)").search
        self.first_site = re.compile("|".join([*dict.fromkeys(sites), _HANGUL_OR_LATER])).search
        """Finds the first place where folded letters may differ from their `others`."""

    def others(self, vocabulary: Vocabulary, letters: str) -> list[tuple[str, str | None, float]]:
        """List the (first, last, weight) of each further range of words that they may mean."""
        found = self._respelt(vocabulary, letters)
        if letters[-1:] >= _FIRST_HANGUL:
            from ngram.keyboard.hangul import continuations

            stem = letters[:-1]
            found += [(stem + first, stem + last, 1) for first, last in continuations(letters[-1])]
        return found

    def _respelt(self, vocabulary: Vocabulary, letters: str) -> list[tuple[str, str | None, float]]:
        """List the spellings that use one equivalent or more, and that start a word."""
        found: dict[str, float] = {}
        waiting = [("", 0, 1.0)]
        while waiting:
            stem, done, weight = waiting.pop()
            at = done
            while site := self._site(letters, at):
                at = site.start()
                for typed, meant in self._rules[letters[at]]:
                    part = letters[at : at + len(typed)]
                    longer = stem + letters[done:at] + meant
                    if typed.startswith(part) and starts_a_word(vocabulary, longer):
                        share = weight if len(part) > 1 else _AMBIGUOUS
                        waiting.append((longer, at + len(part), share))
                        found[longer + letters[at + len(part) :]] = share
                at += 1
        return [(each, None, weight) for each, weight in found.items()]


def joined_words(
    vocabulary: Vocabulary,
    settings: TextSettings,
    complete: Callable[[str, int], list[Choice]],
    typed: str,
    k: int,
    whole: list[Choice],
) -> list[Choice]:
    """Complete what follows a hyphen or an elision, ranked below the words seen `whole`."""
    cut = _head_length(vocabulary, typed, settings)
    head, rest = typed[:cut], typed[cut:]
    if not (head and rest[:1].isalpha()) or _has_hidden_part(vocabulary, head):
        return []
    if vocabulary.folded(head) == _NARROW_ELISION and starts_a_word(vocabulary, _NARROW_ELISION):
        return []
    new = [
        each
        for each in complete(rest, k + len(whole) + _SPARE)
        if _is_new(vocabulary, head + vocabulary.word(each.word))
    ]
    factor = _UNSEEN
    if whole and new and new[0].score > whole[-1].score:
        factor *= whole[-1].score / new[0].score
    return [each.times(factor, head) for each in new[:k]]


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

"""Find the dictionary form (lemma) of each word with simplemma."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.analysis.features.phrases import BlockedPhrases
from ngram.errors import OptionError, needs_extra
from ngram.keyboard.dictionary import dictionary_of
from ngram.markers import BOS, EOS, MARKERS
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable

DICTIONARY_BYTES = 80_000_000  # above the peak of loading a large one, such as Finnish

_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
# In these languages only a capital marks a noun: `Tag` is a day, and `tag` a form of `tagen`.
_CAPITAL_NOUNS = ("de", "lb")
_AUXILIARIES = ("sein", "haben", "werden")  # `Waren`, `Hast` and `Würde` open questions
_ADJECTIVE_ENDINGS = ("e", "er", "es")  # make a noun of an adjective, as in `Guter`
_APOSTROPHE_ENDINGS = ("fi", "nl", "pl", "tr")  # elsewhere an apostrophe joins two words
_LONGEST_ACRONYM = 4
# Common words for which simplemma gives another word, such as `be` for `ai`, or half of two.
_ENGLISH_KEPT = (
    "ai bare ca cant didnt doesnt don dont em isnt las least ll m maria media na opera rs "
    "seventh stranger ups us ve wont"
)
_CORRECTED = {
    "en": {word: word for word in _ENGLISH_KEPT.split()}
    | {"gone": "go", "singing": "sing", "swinging": "swing", "worse": "bad"},
    "de": {"arbeit": "arbeit"},
}


def _english_lemma(word: str, lemma: str) -> str:
    """Correct simplemma's obsolete or made-up lemmas, such as `playe` and `travell`."""
    everyday = dictionary_of("en").frequencies
    if word not in everyday or lemma.lower() in everyday:
        return lemma
    stem = lemma[:-1]
    is_padded = len(stem) > 2 and lemma[-1] in ("e", stem[-1])
    return stem if is_padded and stem in everyday else word


class LemmaChoices(NamedTuple):
    """The forms that each spelling may count as. A token's place in the text picks one."""

    forms: list[str]
    """Three lists in a row: lemmas inside a sentence, lemmas at its start, and folded words."""
    is_passed: NDArray[np.bool_]
    """Which spellings, such as marks, are skipped when finding a sentence's first word."""
    phrases: BlockedPhrases
    codes: NDArray[np.uint32]

    def choose(self, tokens: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """Give each token's place in `forms`. Markers keep their ids."""
        size, chosen = len(self.is_passed), tokens.copy()
        at = np.flatnonzero(~self.is_passed[tokens])
        first = at[1:][tokens[at[:-1]] == BOS]
        chosen[first[tokens[first] >= len(MARKERS)]] += size
        while True:  # a word that is put back may spell another phrase with its neighbour
            at = self.phrases.places(self.codes[chosen])
            at = at[(chosen[at] < 2 * size) & (tokens[at] >= len(MARKERS))]
            if not len(at):
                return chosen
            chosen[at] = tokens[at] + 2 * size


class Lemmas:
    """A cache of lemmas. Markers, context marks and masked words are their own lemmas."""

    def __init__(self, scanner: Scanner, low_memory: bool = False) -> None:
        """With `low_memory`, stay within DICTIONARY_BYTES at the cost of slower look-ups."""
        with needs_extra("tagging"):
            from simplemma import lemmatize
            from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        language = scanner.settings.language
        self._scanner, self._low_memory = scanner, low_memory
        self._lemmatize = partial(lemmatize, low_memory=low_memory)
        self._code = _CODES.get(language, language)
        self._known = {marker: marker for marker in MARKERS}
        self._phrases = BlockedPhrases(scanner)
        if self._code not in SUPPORTED_LANGUAGES:
            raise OptionError(
                f"There are no lemmas for the language {language!r}; leave lemmas off, "
                f"or use one of {', '.join(sorted({*SUPPORTED_LANGUAGES, *_CODES}))}."
            )

    def __reduce__(self) -> tuple[type["Lemmas"], tuple[Scanner, bool]]:
        """Pickle without the words seen so far, since some of them were masked."""
        return Lemmas, (self._scanner, self._low_memory)

    def of(self, spellings: StringTable) -> LemmaChoices:
        """Look up the lemmas of a scan's spellings, and fold them as words are folded."""
        table, word_of = self._scanner.fold(spellings)
        words = table.strings(word_of)
        inside, first = words.copy(), words.copy()
        for id_, spelling in enumerate(spellings.strings()):
            if not (spelling.isupper() and len(spelling) <= _LONGEST_ACRONYM):
                inside[id_] = self._inside(spelling, words[id_])
                first[id_] = self._first(words[id_])
        is_passed = np.isin(word_of, self._scanner.unsuggestible(table))
        is_passed[[BOS, EOS]] = False
        forms = inside + first + words
        return LemmaChoices(forms, is_passed, self._phrases, self._phrases.codes(forms))

    def _inside(self, spelling: str, word: str) -> str:
        if spelling[0].isupper():
            if self._code == "en":  # a name, such as `Jobs`, which English does not inflect
                return word
            if self._code in _CAPITAL_NOUNS:
                return self._noun(word)
        return self._lemma(word, word)

    def _first(self, word: str) -> str:
        """Return the lemma of a sentence's first word, whose capital does not show a noun."""
        lemma = self._lemma(word, word)
        is_sure = self._code not in _CAPITAL_NOUNS or lemma in _AUXILIARIES
        return lemma if is_sure or lemma == self._noun(word) else word

    def _noun(self, word: str) -> str:
        noun, other = self._lemma(word[0].upper() + word[1:], word), self._lemma(word, word)
        is_adjective = noun != word and noun in [other + each for each in _ADJECTIVE_ENDINGS]
        return other if is_adjective else noun

    def _lemma(self, spelling: str, word: str) -> str:
        if word in MARKERS:
            return word
        if spelling not in self._known:
            self._known[spelling] = self._look_up(spelling, word)
        return self._known[spelling]

    def _look_up(self, spelling: str, word: str) -> str:
        if any(map(str.isdigit, word)):  # simplemma spells out `1990s`
            return word
        head, apostrophe, rest = word.partition("'")
        if rest and self._code != "en" and head + apostrophe in self._scanner.settings.elisions:
            lemma = head + apostrophe + self._lemma(rest, rest)
        elif self._code == "en":
            lemma = _english_lemma(word, self._lemmatize(spelling, "en"))
        else:
            lemma = self._lemmatize(spelling, self._code)
        lemma = _CORRECTED.get(self._code, {}).get(word, lemma)
        joiners = "-" if self._code in _APOSTROPHE_ENDINGS else "-'"
        if lemma == spelling or any(lemma.count(each) < word.count(each) for each in joiners):
            return word  # `he` is only half of `he's`
        # Scanning the lemma folds it like any word, and shows whether it is one unmasked word.
        match self._scanner.sentences(lemma):
            case [[token]] if self._are_words(word, token):
                return token
        return word

    def _are_words(self, *tokens: str) -> bool:
        table = StringTable(MARKERS)
        first = min(map(table.add, tokens))
        return first >= len(MARKERS) == len(self._scanner.unsuggestible(table))

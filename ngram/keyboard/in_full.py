"""A right word that is typed in full keeps a place among the suggestions."""

import re

from ngram.keyboard.channel import Doubt
from ngram.keyboard.indexes import SHORT, Indexes
from ngram.keyboard.suggestion import Kind, Suggestion
from ngram.markers import MARKERS, UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.store._vocabulary import Vocabulary
from ngram.text._strings import StringTable

_DIGIT_OR_DOT = re.compile(r"[\d.]")
_NO_DOUBT = Doubt()


def best_with_typed(
    predictor: Predictor, indexes: Indexes, text: str, ranked: list[Suggestion], k: int
) -> list[Suggestion]:
    """Cut a ranking to k, and keep the word that ends the text if it is a right one.

    That word yields only to a shortcut.
    """
    vocabulary = predictor.vocabulary
    own = next((each for each in ranked[k:] if is_typed(vocabulary, text, each)), None)
    if not (own and k) or ranked[k - 1].kind == "shortcut":
        return ranked[:k]
    if is_right(predictor, indexes, vocabulary, text[own.start :], ranked[0].kind):
        return [*ranked[: k - 1], own]
    return ranked[:k]


def is_typed(vocabulary: Vocabulary, text: str, suggestion: Suggestion) -> bool:
    """Test whether a suggestion is the word that it would replace."""
    return vocabulary.folded(suggestion.word) == vocabulary.folded(text[suggestion.start :])


def is_right(
    predictor: Predictor,
    indexes: Indexes,
    vocabulary: Vocabulary,
    typed: str,
    best: Kind | None = None,
) -> bool:
    """Test whether the typed letters are a word that is not hidden, and no misspelling.

    `best` is the first suggestion's kind. The dictionary is asked last, as it is slow to read.
    """
    word = vocabulary.folded(typed)
    id_ = vocabulary.id(word)
    is_own = id_ >= indexes.model.vocabulary.size
    if id_ == UNKNOWN or (is_own and vocabulary.hidden[id_]):  # or a typist's, used only once
        return (
            len(word) > SHORT
            and (word.isalpha() or not _DIGIT_OR_DOT.search(word))
            and word not in indexes.settings.elisions  # `qu'` never stands alone
            and is_real(indexes, word)
            and not _is_barred(predictor, word, typed)
        )
    if vocabulary.hidden[id_]:
        return False
    if is_own or vocabulary.is_habitual(id_):
        return True
    if len(word) <= SHORT:
        return indexes.short_words[word]
    if indexes.channel.is_rare(id_):  # no doubt falls on `y0u` or `i.e`, so they are looked up
        if word.isalpha() or not _DIGIT_OR_DOT.search(word):
            return not doubt_of(indexes, word).rival
    elif best != "correction" or not indexes.lexicon.dictionary:
        return True
    return is_real(indexes, word)  # a common misspelling, such as `dont`, loses to its correction


def doubt_of(indexes: Indexes, word: str) -> Doubt:
    """Judge whether a rare word is a slip. No doubt falls on a word of the dictionary."""
    if word in indexes.lexicon.dictionary.frequencies:  # spares everyday words a search
        return _NO_DOUBT
    doubt = indexes.channel.doubt(word)
    return _NO_DOUBT if doubt.rival and is_real(indexes, word) else doubt


def is_real(indexes: Indexes, word: str) -> bool:
    """Test whether the dictionary of any of the model's languages has a word."""
    return word in indexes.lexicon.dictionary


def _is_barred(predictor: Predictor, word: str, typed: str) -> bool:
    """Test whether a list has a word that the model lacks, or a typist has blocked it."""
    if len(predictor.scanner.unsuggestible(StringTable([*MARKERS, word]))) > len(MARKERS):
        return True
    return predictor.blocks(predictor.scanner.alphabet.fold(word), typed)

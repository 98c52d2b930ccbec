"""A right word that is typed in full keeps a place among the suggestions."""

import re

from ngram.keyboard.indexes import Indexes
from ngram.keyboard.suggestion import Suggestion
from ngram.markers import MARKERS, UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.store._vocabulary import Vocabulary
from ngram.text._strings import StringTable

# Most words start with a few letters that are a word too. Those count as typed in full only with
# this share of the score of the completion whose place they would take.
_FEW_LETTERS, _LEAST_SHARE = 3, 0.3
_LEAST_UNSEEN = 3  # letters. Dictionaries hold most pairs, as symbols and short forms
_DIGIT_OR_DOT = re.compile(r"[\d.]")


def best_with_typed(
    predictor: Predictor, indexes: Indexes, text: str, ranked: list[Suggestion], k: int
) -> list[Suggestion]:
    """Cut a ranking to k. A right word that ends the text takes the last place if it needs one."""
    best, vocabulary = ranked[:k], predictor.vocabulary
    own = next((each for each in ranked[k:] if is_typed(vocabulary, text, each)), None)
    has_place = own and best and may_displace(own, best[-1])
    if own and has_place and is_right(predictor, indexes, text, own.start, best[0]):
        best[-1] = own
    return best


def is_typed(vocabulary: Vocabulary, text: str, suggestion: Suggestion) -> bool:
    """Test whether a suggestion is the word that it would replace."""
    return vocabulary.folded(suggestion.word) == vocabulary.folded(text[suggestion.start :])


def may_displace(own: Suggestion, other: Suggestion) -> bool:
    """Test whether the typed word, if it is a right one, may take another suggestion's place."""
    if other.kind == "completion" and len(own.word) <= _FEW_LETTERS:
        return own.score >= _LEAST_SHARE * other.score
    return other.kind != "shortcut"


def is_right(
    predictor: Predictor, indexes: Indexes, text: str, start: int, best: Suggestion | None
) -> bool:
    """Test whether text[start:] is a word that is not hidden, and no misspelling.

    `best` is the first suggestion. The dictionary is asked last, as it is read at its first use.
    """
    channel, model = indexes.channel, indexes.model
    vocabulary = predictor.vocabulary
    word = vocabulary.folded(text[start:])
    id_ = vocabulary.id(word)
    # A typist's new word is hidden until it is used again.
    if id_ == UNKNOWN or (id_ >= model.vocabulary.size and vocabulary.hidden[id_]):
        right = (
            len(word) >= _LEAST_UNSEEN
            and not _DIGIT_OR_DOT.search(word)
            and is_real(indexes, word)
            and not _is_barred(predictor, word, text[start:])
        )
    elif vocabulary.hidden[id_]:
        right = False
    elif id_ >= model.vocabulary.size or vocabulary.is_habitual(id_):
        right = True
    elif not channel.is_rare(id_):  # a common misspelling, such as `dont`, loses to its correction
        beaten = best is not None and best.kind == "correction"
        right = not (beaten and indexes.lexicon.dictionary) or is_real(indexes, word)
    else:  # no doubt falls on `y0u` or `i.e`, so the lack of it says nothing
        undoubted = not _DIGIT_OR_DOT.search(word) and channel.doubt(word).rival is None
        right = undoubted or is_real(indexes, word)
    return right


def is_real(indexes: Indexes, word: str) -> bool:
    """Test whether the dictionary of the model's language has a word."""
    return word in indexes.lexicon.dictionary


def _is_barred(predictor: Predictor, word: str, typed: str) -> bool:
    """Test whether a list has a word that the model lacks, or a typist has blocked it."""
    if len(predictor.scanner.unsuggestible(StringTable([*MARKERS, word]))) > len(MARKERS):
        return True
    return predictor.blocks(predictor.scanner.alphabet.fold(word), typed)

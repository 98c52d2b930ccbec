"""Let a typist use lower case on a vocabulary that is all in capitals, as in speech models."""

from ngram.markers import UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.scoring.tries import TrieModel
from ngram.store._vocabulary import StoredVocabulary, Vocabulary

_SAMPLED = 1000  # of the commonest words


class _Capitals(StoredVocabulary):
    def id(self, word: str) -> int:
        found = super().id(word)
        return super().id(self.folded(word)) if found == UNKNOWN else found

    def folded(self, word: str) -> str:
        return self.alphabet.upper(word)


def _is_in_capitals(vocabulary: Vocabulary) -> bool:
    """Test whether the commonest words are all in capitals. Tags such as `[noise]` do not count."""
    ids = range(min(vocabulary.size, _SAMPLED))
    words = filter(str.isalpha, map(vocabulary.word, ids))
    return next(words, "").isupper() and all(map(str.isupper, words))


def in_any_case(predictor: Predictor) -> Predictor:
    """Give the predictor to type with. Scoring keeps the original, which tells `go` from `GO`."""
    vocabulary = predictor.vocabulary
    if (
        isinstance(predictor, TrieModel)
        and isinstance(vocabulary, StoredVocabulary)
        and not vocabulary.cased
        and _is_in_capitals(vocabulary)
    ):
        return TrieModel(predictor.scanner, _Capitals(vocabulary.file), predictor.scorer)
    return predictor

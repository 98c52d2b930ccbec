"""What a model and its language's dictionary know of single words, out of any context."""

from functools import cached_property
from itertools import islice
from math import isclose, log

import numpy as np
from numpy.typing import NDArray

from ngram.keyboard.channel import Channel
from ngram.keyboard.dictionary import Dictionaries, Dictionary, dictionary_of
from ngram.keyboard.listed import ListedWords
from ngram.markers import MASKED, UNKNOWN
from ngram.scoring.commonest import commonest_ids
from ngram.scoring.predictor import Predictor
from ngram.store._vocabulary import Vocabulary

UNSEEN = 1e-9
"""The frequency of a word that neither the model nor the dictionary has counted."""

OWN_WORD = 1e-5
"""The frequency of a word that only the writer's personal file or dictionary has."""

_TESTED_WORDS, _LEAST_REAL = 100, 0.6  # of the commonest, for a dictionary to be the model's
_SPELLED_WORDS = 20_000  # of the commonest, from which the letters' statistics come
_LETTER_BINS = 64


class Lexicon:
    """Answers questions about one model's words, out of any context.

    It speaks the language of one `member`, but takes the words of every member's as real.
    """

    def __init__(
        self,
        channel: Channel,
        model: Predictor,
        member: Predictor,
        dictionaries: dict[Predictor, Dictionary],
    ) -> None:
        self._frequencies, self._member = channel.frequencies, member
        main = dictionaries[member]
        others = [*set(dictionaries.values()) - {main}]
        # Where a language has no dictionary, its model's words are all that is known of it.
        others += [
            _CountedWords(each.vocabulary)
            for each, dictionary in dictionaries.items()
            if not dictionary and dictionary is not main
        ]
        self.dictionary = Dictionaries(main, others) if others else main
        self.is_normalised = isclose(model.forecast("", None).mass(), 1)
        self.log_size = log(model.vocabulary.size)
        self.slips, self.is_rare = channel.slips, channel.is_rare
        self._model = model

    def frequency(self, id_: int) -> float:
        """Give a word's share of the model's text, or `UNSEEN`."""
        if id_ >= len(self._frequencies):
            return OWN_WORD
        return max(self._frequencies[id_], UNSEEN) if id_ > MASKED else UNSEEN

    def frequencies(self, ids: NDArray[np.uint32]) -> NDArray[np.float64]:
        """Give the share of each of many words, which must not be markers."""
        known = np.asarray(self._frequencies)
        return np.where(ids < len(known), known.take(ids, mode="clip"), OWN_WORD)

    def is_real(self, word: str) -> bool:
        """Test whether the dictionary has the word, or the word of which it is the possessive."""
        return word in self.dictionary or (word.endswith("'s") and word[:-2] in self.dictionary)

    def spelling_score(self, word: str) -> float:
        """Give ln P(these letters | a new word), which is low for a jumble."""
        first = second = 0
        total = 0.0
        for letter in [*(ord(each) % (_LETTER_BINS - 1) + 1 for each in word), 0]:
            total += self._letter_scores[(first * _LETTER_BINS + second) * _LETTER_BINS + letter]
            first, second = second, letter
        return total

    @cached_property
    def listed_words(self) -> ListedWords:
        """An index of the dictionary's everyday words that the model lacks."""
        return ListedWords(self.dictionary.frequencies, self._model, self.slips)

    @cached_property
    def _letter_scores(self) -> memoryview:
        commonest = "\0\0".join(_commonest(self._member, _SPELLED_WORDS))
        return _trigram_scores(f"\0\0{commonest}\0")


class _CountedWords(Dictionary):
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def __contains__(self, word: str) -> bool:
        return self._vocabulary.id(self._vocabulary.folded(word)) != UNKNOWN


def _commonest(model: Predictor, most: int) -> list[str]:
    """List a model's commonest words in lower case, without the hidden ones."""
    shown = np.where(model.vocabulary.hidden == 0, model.frequencies(), -1)
    count = min(most, int((shown >= 0).sum()))
    ids = commonest_ids(shown, count).tolist()
    return [model.vocabulary.word(id_).lower() for id_ in ids]


def fitting_dictionary(model: Predictor) -> Dictionary:
    """Give the language's dictionary if it has the model's commonest words, or else an empty one.

    A model that was built without --language calls itself English, whatever its text.
    """
    dictionary = dictionary_of(model.scanner.settings.language)
    if len(model.scanner.settings.languages) > 1:
        return dictionary
    tested = list(islice(filter(str.isalpha, _commonest(model, 10 * _TESTED_WORDS)), _TESTED_WORDS))
    # The everyday words mostly settle it, which spares reading the longer lists.
    for words in dictionary.frequencies, dictionary:
        if sum(word in words for word in tested) >= _LEAST_REAL * len(tested):
            return dictionary
    return Dictionary()


def _trigram_scores(text: str) -> memoryview:
    """Tabulate ln P(letter | the two before), with smoothing. NULs part the words."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.int64)
    bins = np.where(codes == 0, 0, codes % (_LETTER_BINS - 1) + 1)
    keys = (bins[:-2] * _LETTER_BINS + bins[1:-1]) * _LETTER_BINS + bins[2:]
    is_between_words = (bins[1:-1] == 0) & (bins[2:] == 0)
    counts = np.bincount(keys[~is_between_words], minlength=_LETTER_BINS**3)
    triples = counts.reshape((_LETTER_BINS,) * 3)
    shares: NDArray[np.float64] = np.full(_LETTER_BINS, 1 / _LETTER_BINS)
    for table in triples.sum((0, 1)), triples.sum(0), triples:
        shares = (table + 10 * shares) / (table.sum(-1, keepdims=True) + 10)
    return np.log(shares).ravel().data

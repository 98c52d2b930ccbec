"""Write a model's words in the formats that phone keyboards compile: AOSP's and Keyman's."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from ngram.errors import InputError, OptionError, checked_amount
from ngram.inputs.combined import CERTAIN, STEP
from ngram.inputs.corpus import Corpus
from ngram.inputs.count_tables import as_text
from ngram.keyboard.gate import Gate, refilled
from ngram.markers import UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.store.atomic import FilePath
from ngram.store.exports import format_suffix, write_export
from ngram.text.raw import raw_scanner
from ngram.text.units import require_words

AOSP, KEYMAN = ".combined", ".tsv"
DEFAULT_WORDS = 100_000

_SIGNATURE = "Exported by ngram-predict"
_SHOWN = 3  # followers that every word gets, since a phone predicts only from its bigrams
_SHARED_BIGRAMS = 200_000  # further followers, which the words share by their frequency
_MOST_FOLLOWERS = 500  # a phone searches a word's followers one by one
_AOSP_LETTERS = 47  # the compiler drops longer words
_AOSP_VERSION = 18  # AOSP's keyboard ignores a dictionary with a lower one
_KEYMAN_TOTAL = 1e9  # its counts are whole numbers
# Neither format has escapes, and both compilers split or trim at spaces and control characters.
# AOSP's splits at commas, and a spreadsheet may split at semicolons too.
_UNWRITABLE = re.compile(r"[,;\s\x00-\x1f\x7f-\x9f\ufeff]")


def _fits_aosp(word: str) -> bool:
    return len(word) <= _AOSP_LETTERS


def _fits_keyman(word: str) -> bool:
    """Refuse comments, and cells that need an apostrophe, which Keyman would take for a letter."""
    return not word.startswith("#") and as_text(word) == word


def _level(probability: float) -> int:
    """Put a probability on AOSP's scale, but never at 0, which marks a word as offensive."""
    return min(max(round(CERTAIN + math.log(probability, STEP)), 1), CERTAIN)


class _WordList:
    """The commonest words of a model that may be suggested, and that a format can hold."""

    def __init__(self, predictor: Predictor, size: int, fits: Callable[[str], bool]) -> None:
        self._predictor, self._size, self._fits = predictor, size, fits
        self._gate = Gate(raw_scanner(predictor.scanner))  # a tokenised model may hold addresses
        vocabulary = predictor.vocabulary
        frequencies = predictor.frequencies() * (vocabulary.hidden == 0)
        ids = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)].tolist()
        spelled = ((id_, vocabulary.spell(id_, UNKNOWN, False)) for id_ in ids)
        self._spellings = dict(islice((each for each in spelled if self._admits(each[1])), size))
        self.frequencies = {word: float(frequencies[id_]) for id_, word in self._spellings.items()}

    def _admits(self, word: str) -> bool:
        is_word = any(map(str.isalnum, word)) and not _UNWRITABLE.search(word)
        return is_word and self._fits(word) and not self._gate.bars_next("", word)

    def _followers(self, id_: int) -> Iterator[tuple[int, str, float]]:
        """Yield the id, spelling and probability of a word's likeliest followers."""
        word, forecast = self._spellings[id_], self._predictor.forecast_after([id_])
        extra = min(int(self.frequencies[word] * _SHARED_BIGRAMS), _MOST_FOLLOWERS - _SHOWN)
        best = refilled(
            lambda count: [each[0] for each in forecast.top(count + extra)],
            lambda each: each in self._spellings and self._gate.passes(forecast, word, each),
            _SHOWN,
        )
        for place, each in enumerate(best[: _SHOWN + extra]):
            usual, spelling = self._spellings[each], forecast.spell(each)
            probability = forecast.probability(each)
            if probability > (0 if place < _SHOWN else self.frequencies[usual]):
                fits = spelling == usual or self._admits(spelling)
                yield each, spelling if fits else usual, probability

    def aosp_lines(self) -> Iterator[str]:
        language = self._predictor.scanner.settings.languages[0]
        yield (
            f"dictionary=main:{language},locale={language},description={_SIGNATURE},"
            f"date={int(time.time())},version={_AOSP_VERSION}\n"
        )
        followers = {id_: list(self._followers(id_)) for id_ in self._spellings}
        # A follower must be listed as it is spelled, so the `States` of `United States` is a word.
        frequencies, ids = defaultdict(float, self.frequencies), {}
        for id_, word in self._spellings.items():
            ids[word] = id_
            for each, spelling, probability in followers[id_]:
                if spelling not in self.frequencies:
                    frequencies[spelling] += self.frequencies[word] * probability
                    ids[spelling] = each
        commonest = sorted(frequencies, key=frequencies.__getitem__, reverse=True)[: self._size]
        levels = {word: _level(frequencies[word]) for word in commonest}
        for word, level in levels.items():
            yield f" word={word},f={level}\n"
            for each, spelling, probability in followers[ids[word]]:
                listed = spelling if spelling in levels else self._spellings[each]
                if listed in levels:  # the compiler cannot store a level below the word's own
                    yield f"  bigram={listed},f={max(_level(probability), levels[listed])}\n"

    def keyman_lines(self) -> Iterator[str]:
        yield f"# {_SIGNATURE}\n"
        for word, frequency in self.frequencies.items():
            yield f"{word}\t{math.ceil(frequency * _KEYMAN_TOTAL)}\n"


_FORMATS = {
    AOSP: (_fits_aosp, _WordList.aosp_lines),
    KEYMAN: (_fits_keyman, _WordList.keyman_lines),
}


def _is_own_list(path: FilePath) -> bool:
    try:
        head = next(Corpus(path, errors="replace").files(None)[0].read(), b"")
    except InputError:
        return False
    return _SIGNATURE.encode() in head.partition(b"\n")[0]


def export_word_list(predictor: Predictor, path: FilePath, words: int | None, limit: int) -> None:
    """Write a word list in the format that its name gives, within the permission `limit`."""
    require_words(predictor.scanner.settings, "a word list")
    if format_suffix(path) not in _FORMATS:
        raise OptionError(f"{path}: names no word list; end it in {AOSP} or {KEYMAN}")
    if words is not None and words < 1:
        raise OptionError(f"words is {words}; it must be 1 or more")
    fits, lines = _FORMATS[format_suffix(path)]
    word_list = _WordList(predictor, checked_amount("words", words or DEFAULT_WORDS), fits)
    if not word_list.frequencies:
        raise OptionError("this model has no word that a phone could suggest; build it from text")
    text = map(str.encode, lines(word_list))
    write_export(text, path, limit, "exported word list", _is_own_list)

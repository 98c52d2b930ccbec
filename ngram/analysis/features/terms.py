"""Decide which words are counted, and in what form: stop words and stems."""

from collections.abc import Callable, Iterable
from functools import cache
from string import ascii_lowercase

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from snowballstemmer import stemmer

from ngram.errors import OptionError
from ngram.text._scanner import Alphabet

_STEMMERS = {
    "ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "es": "spanish", "eu": "basque", "fi": "finnish", "fr": "french",
    "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian", "id": "indonesian",
    "it": "italian", "lt": "lithuanian", "ne": "nepali", "nl": "dutch", "no": "norwegian",
    "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "sv": "swedish",
    "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
_CLITICS = ("'s", "'m", "'re", "'ve", "'d", "'ll")
_NEGATED = "ai are ca could did do does had has have is must need sha should was were wo would"


@cache
def english_stop_words() -> frozenset[str]:
    """Adapt scikit-learn's stop words, which assume that words are split at apostrophes."""
    words = {*ENGLISH_STOP_WORDS, "did", "does", "doing", "having", "just", "shall"}
    contractions = {word + clitic for word in words for clitic in _CLITICS}
    negations = {verb + "n't" for verb in _NEGATED.split()}
    return frozenset({*words, *contractions, *negations, *ascii_lowercase, "let's"})


def stop_word_set(stop_words: object, alphabet: Alphabet) -> frozenset[str]:
    if stop_words is None:
        return frozenset()
    if isinstance(stop_words, str):
        if stop_words == "english":
            return english_stop_words()
    elif isinstance(stop_words, Iterable):
        words = list(stop_words)
        if all(isinstance(word, str) for word in words):
            return frozenset(alphabet.fold(word).strip() for word in words)
    raise OptionError(f"stop_words={stop_words!r:.40}: must be 'english', a list of words or None")


def stem_function(language: str) -> Callable[[str], str]:
    """Return a new stemming function, since a Snowball stemmer keeps state."""
    if language not in _STEMMERS:
        raise OptionError(
            f"There is no stemmer for the language {language!r}; "
            f"leave stemming off, or use one of {', '.join(_STEMMERS)}."
        )
    stem = stemmer(_STEMMERS[language]).stemWord
    return lambda word: stem(word) or word

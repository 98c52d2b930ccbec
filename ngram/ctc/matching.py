"""Check that a model's tokens suit a network's labels, and match their letter case."""

from collections.abc import Callable, Sequence

from ngram.errors import OptionError
from ngram.markers import MARKERS
from ngram.store._vocabulary import Vocabulary
from ngram.text.spacing import space_after
from ngram.text.subwords import WORD_START

_SAMPLED = 1000  # of the commonest tokens
_MOST, _SOME = 0.8, 0.05  # shares of them


def _commonest(vocabulary: Vocabulary) -> list[str]:
    return list(map(vocabulary.word, range(len(MARKERS), min(vocabulary.size, _SAMPLED))))


def _letters(tokens: Sequence[str]) -> list[str]:
    """Keep the tokens that are all letters, which leaves out tags such as `<pad>`."""
    return list(filter(str.isalpha, (each.strip(WORD_START + "#") for each in tokens)))


def _share(test: Callable[[str], object], tokens: Sequence[str]) -> float:
    return sum(map(bool, map(test, tokens))) / max(len(tokens), 1)


def check_words(vocabulary: Vocabulary) -> None:
    """Refuse a model of text that was split beforehand, since it would know no whole word."""
    tokens = _commonest(vocabulary)
    if _share(lambda word: not word[1:] and space_after(word), _letters(tokens)) > _MOST:
        kind, units = "characters", "characters"
    elif _share(lambda each: each.startswith((WORD_START, "##")) or "@@" in each, tokens) > _SOME:
        kind, units = "subwords", "SENTENCEPIECE.model"
    else:
        return
    raise OptionError(
        f"the model's tokens are {kind}, but it does not split the decoder's words into them; "
        f"build or import it with --units {units}, or give a model of words"
    )


def in_model_case(labels: Sequence[str], vocabulary: Vocabulary) -> Callable[[str], str]:
    """Return a function that writes a word of the labels in the model's letter case."""
    if vocabulary.cased:
        return vocabulary.folded
    heard, words = "".join(_letters(labels)), _letters(_commonest(vocabulary))
    if _share(str.isupper, words) > _MOST:
        return vocabulary.alphabet.upper
    has_capitals = _share(lambda word: word != word.lower(), words) > _SOME
    if heard.isupper() or (heard != heard.lower() and not has_capitals):
        return vocabulary.alphabet.fold
    return str

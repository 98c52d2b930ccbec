"""Predict and sample the next character with a model of characters."""

import random
from collections import Counter

from ngram.errors import OptionError
from ngram.keyboard.gate import Gate
from ngram.markers import EOS, MARKERS
from ngram.scoring.predictor import Predictor
from ngram.text._units import SPACE
from ngram.text.settings import CHARACTERS
from ngram.text.spacing import space_after, written_mark

_CONTEXT_CHARACTERS = 4000
_LONGEST_WORD = 100  # characters, after which generated text counts as another word
_NEVER_CLOSED = ('"', "(")  # raw text has no units for their closing marks
_CLOSING = tuple('.)]"”»')
_ANY_ENDING = "qzx"  # completes no word or domain, as one letter would in `p.mq`


def _scores(predictor: Predictor, text: str, source: str | None) -> Counter[str]:
    """Give each character's probability. A sentence ends in a full stop, or a line in an LF."""
    settings = predictor.scanner.settings
    if settings.units != CHARACTERS:
        raise OptionError(
            "a model of subwords only scores text; build with --units characters, or with words"
        )
    forecast = predictor.forecast(text, source)
    # The model reads neither a closing mark nor the space after a sentence.
    follows_word = len(text[-2:].strip()) == 2
    if forecast.first and follows_word and space_after(text):
        return Counter(" ")
    found, units = forecast.distribution().tolist(), forecast.vocabulary.words()
    scores = Counter(dict(zip(units[len(MARKERS) :], found[len(MARKERS) :], strict=True)))
    scores[" "] = scores.pop(SPACE, 0) * (not forecast.first)
    if not forecast.first:
        end = "\n" if settings.tokenized else written_mark(text, ".", settings.language)
        scores[end] += found[EOS]
    if follows_word and text.endswith(_CLOSING) and _has_closed_a_word(predictor, text):
        scores = Counter({mark: score for mark, score in scores.items() if not mark.isalnum()})
    return Counter({letter: score for letter, score in scores.items() if score and not letter[1:]})


def _has_closed_a_word(predictor: Predictor, text: str) -> bool:
    """Test whether the text's last mark was dropped, after a word that a space must follow."""
    last = "".join(predictor.scanner.context(text, 1)[0])
    return last.isalnum() and bool(space_after(last))


def _is_barred(gate: Gate, text: str, letter: str) -> bool:
    """Test whether a character ends masked text, or makes a word that is masked however it ends."""
    return gate.bars(text[:-1], text[-1:] + letter, _ANY_ENDING)


def letters(predictor: Predictor, gate: Gate, text: str, source: str | None) -> dict[str, float]:
    scores, tail = _scores(predictor, text, source).most_common(), text[-_CONTEXT_CHARACTERS:]
    kept = [each for each in scores if not _is_barred(gate, tail, each[0])] or scores
    total = sum(score for _, score in kept)
    return {letter: score / total for letter, score in kept}


def _draw(scores: Counter[str], gate: Gate, text: str, rng: random.Random) -> str:
    while scores:
        letter = rng.choices(list(scores), list(scores.values()))[0]
        if not _is_barred(gate, text, letter):
            return letter
        del scores[letter]
    return " "  # the given text itself ends in a masked word


def generate(
    predictor: Predictor, gate: Gate, text: str, words: int, seed: int | None, source: str | None
) -> str:
    """Go on with the text. A word that it leaves unfinished is finished, and is not counted."""
    rng, is_raw = random.Random(seed), not predictor.scanner.settings.tokenized
    parts, text = [text], text[-_CONTEXT_CHARACTERS:]
    length = int(bool(text[-1:].strip()))  # of the open word
    words += length if words else 0
    while words:
        scores = _scores(predictor, text, source)
        for mark in _NEVER_CLOSED if is_raw else ():
            del scores[mark]
        letter = _draw(scores, gate, text, rng)
        if is_raw and predictor.scanner.context(text, 1)[1]:
            letter = predictor.scanner.alphabet.with_capital(letter)
        ends = letter[:1].isspace() or length >= _LONGEST_WORD
        if length and (ends or (letter.isalpha() and not space_after(letter))):
            words, length = words - 1, 0
        if words:
            length += len(letter.strip())
            parts.append(letter)
            text = (text + letter)[-_CONTEXT_CHARACTERS:]
    return "".join(parts)

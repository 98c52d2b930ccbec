"""Sample text from a predictor."""

import random
import unicodedata

from ngram.keyboard.gate import Gate
from ngram.markers import EOS
from ngram.scoring._forecast import Forecast
from ngram.scoring.predictor import Predictor
from ngram.text.spacing import WRITTEN_MARKS, joined, written_mark

_CONTEXT_CHARACTERS = 4000
_DRAWS = 100


def _draw(forecast: Forecast, gate: Gate, text: str, rng: random.Random, marks: bool) -> int | None:
    """Draw a word or, with `marks`, perhaps punctuation or the end of the sentence."""
    vocabulary = forecast.vocabulary
    for _ in range(_DRAWS):
        word = forecast.draw(rng.random)
        if word is not None and (
            marks and (word == EOS or vocabulary.word(word) in WRITTEN_MARKS)
            if vocabulary.hidden[word]
            else gate.passes(forecast, text, word)
        ):
            return word
    return next((word for word, _, _ in gate.next_words(forecast, text, 1)), None)


def generate(
    predictor: Predictor, gate: Gate, text: str, words: int, seed: int | None, source: str | None
) -> str:
    rng, settings = random.Random(seed), predictor.scanner.settings
    # The model reads plain marks, since a written one may be only a space, as in Thai.
    parts, written, context = [text], text, text
    after_word = bool(text) and unicodedata.category(text[-1])[0] in "LMN"
    while words > 0:
        forecast = predictor.forecast(context, source)
        word = _draw(forecast, gate, written, rng, after_word)
        if word is None:
            break
        after_word = not forecast.vocabulary.hidden[word]
        token = forecast.spell(word) if after_word else forecast.vocabulary.word(word)
        words -= after_word
        if settings.tokenized:
            read = part = "\n" if word == EOS else (" " if context[-1:].strip() else "") + token
        elif after_word:
            read = part = joined(written, token) + token
        else:
            mark = "." if word == EOS else token
            part = "" if written.endswith(mark) else written_mark(written, mark, settings.language)
            read = f" {mark} "
        parts.append(part)
        written = (written + part)[-_CONTEXT_CHARACTERS:]
        context = (context + read)[-_CONTEXT_CHARACTERS:]
    return "".join(parts)

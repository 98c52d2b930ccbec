"""Write a reading as it should stand in the text: with the writer's capitals and apostrophes."""

import re

from ngram.keyboard.dictionary import Dictionary
from ngram.keyboard.proofreading.passage import Passage
from ngram.keyboard.proofreading.readings import Reading
from ngram.keyboard.proofreading.suspects import Suspect
from ngram.keyboard.typed import follow_capitals
from ngram.markers import UNKNOWN
from ngram.store._vocabulary import Vocabulary

_FAR = 600  # characters
_APOSTROPHE = re.compile(r"(?<=\w)['’‘´`](?=\w)")
_OPEN_QUOTE = re.compile(r"(?<![\w.,!?])['‘`](?=\w)(?:[^'’\n]|['’]\w)*\Z")


def written(
    vocabulary: Vocabulary,
    dictionary: Dictionary,
    passage: Passage,
    suspect: Suspect,
    reading: Reading,
) -> str:
    """Spell a reading for the suspect's place."""
    text, start = passage.text, suspect.start
    typed = text[start : suspect.end]
    if len(suspect.words) > 1:
        first, second = typed.split()
        return first if reading.words == suspect.words[:1] else first + second
    spellings = []
    for word, id_ in zip(reading.words, reading.ids, strict=True):
        usual = (
            vocabulary.spell(id_, UNKNOWN, False) if id_ != UNKNOWN and vocabulary.cased else word
        )
        spellings.append(dictionary.spelling(word, usual))
    meant = follow_capitals(" ".join(spellings), typed, passage.scanner.settings)
    if "'" in meant:
        before = text[max(start - _FAR, 0) : start].rpartition("\n")[2]
        after = text[start : start + _FAR].partition("\n")[0]
        stray = text[suspect.end : end_of(passage, suspect, reading)]
        if shape := _APOSTROPHE.search(f"{typed} a{stray}a {before}{after}"):
            meant = meant.replace("'", shape[0])
    return meant


def end_of(passage: Passage, suspect: Suspect, reading: Reading) -> int:
    """Find where the replaced text ends. In `doesnt'`, the apostrophe came a letter too late."""
    text, end = passage.text, suspect.end
    lacks_one = "'" in reading.words[-1][-3:] and "'" not in suspect.words[-1]
    is_stray = lacks_one and text.startswith(("'", "’"), end)
    return end + (is_stray and not _OPEN_QUOTE.search(text, max(end - _FAR, 0), end))

"""Write a finding's fixes as they should stand: with the writer's capitals and apostrophes."""

import re
from typing import NamedTuple

from ngram.keyboard.indexes import Indexes
from ngram.keyboard.proofreading.findings import Finding, FindingKind
from ngram.keyboard.proofreading.passage import Passage
from ngram.keyboard.proofreading.readings import Reading
from ngram.keyboard.proofreading.suspects import Suspect
from ngram.keyboard.typed import follow_capitals
from ngram.markers import UNKNOWN
from ngram.store._vocabulary import Vocabulary

_WORTH_OFFERING = 0.01  # the least probability of a fix
_FAR = 600  # characters
_APOSTROPHE = re.compile(r"(?<=\w)['’‘´`](?=\w)")
_OPEN_QUOTE = re.compile(r"(?<![\w.,!?])['‘`](?=\w)(?:[^'’\n]|['’]\w)*\Z")


class Wording(NamedTuple):
    vocabulary: Vocabulary
    indexes: Indexes

    def finding(
        self, passage: Passage, suspect: Suspect, kind: FindingKind, k: int
    ) -> Finding | None:
        """Report a suspect with up to k fixes, unless the likeliest is text that is masked.

        If the typist has blocked the likeliest, no other would be right, so there is none.
        """
        pairs = zip(suspect.shares, suspect.options.readings, strict=False)
        fixes: list[str] = []
        for share, reading in sorted(pairs, key=lambda pair: -pair[0])[: max(k, 1) + 1]:
            is_blocked = any(id_ != UNKNOWN and self.vocabulary.hidden[id_] for id_ in reading.ids)
            if share < _WORTH_OFFERING or (is_blocked and not fixes):
                break
            if is_blocked:
                continue
            meant = self._written(passage, suspect, reading)
            if not self.indexes.raw_gate.bars_fix(passage.text, suspect.start, suspect.end, meant):
                fixes.append(meant)
            elif not fixes:
                return None
        if not fixes:
            unknown = Finding(suspect.start, suspect.end, [], "unknown", 0.0)
            return None if suspect.is_real else unknown
        # Rounding hides the last bits, which depend on how many rows were weighed together.
        confidence = min(round(suspect.confidence, 3), 0.999)
        end = _end_of(passage, suspect, suspect.likeliest)
        return Finding(suspect.start, end, list(dict.fromkeys(fixes))[:k], kind, confidence)

    def _written(self, passage: Passage, suspect: Suspect, reading: Reading) -> str:
        """Spell a reading for the suspect's place."""
        text, start = passage.text, suspect.start
        typed = text[start : suspect.end]
        if len(suspect.words) > 1:
            first, second = typed.split()
            return first if suspect.is_repeat else first + second
        meant = " ".join(map(self._spelling, reading.words, reading.ids))
        meant = follow_capitals(meant, typed, self.indexes.settings)
        if "'" in meant:
            before = text[max(start - _FAR, 0) : start].rpartition("\n")[2]
            after = text[start : start + _FAR].partition("\n")[0]
            stray = text[suspect.end : _end_of(passage, suspect, reading)]
            if shape := _APOSTROPHE.search(f"{typed} a{stray}a {before}{after}"):
                meant = meant.replace("'", shape[0])
        return meant

    def _spelling(self, word: str, id_: int) -> str:
        is_known = id_ != UNKNOWN and self.vocabulary.cased
        usual = self.indexes.spelling(self.vocabulary, id_) if is_known else word
        return self.indexes.lexicon.dictionary.spelling(word, usual)


def _end_of(passage: Passage, suspect: Suspect, reading: Reading) -> int:
    """Find where the replaced text ends. In `doesnt'`, the apostrophe came a letter too late."""
    text, end = passage.text, suspect.end
    lacks_one = "'" in reading.words[-1][-3:] and "'" not in suspect.words[-1]
    is_stray = lacks_one and text.startswith(("'", "’"), end)
    return end + (is_stray and not _OPEN_QUOTE.search(text, max(end - _FAR, 0), end))

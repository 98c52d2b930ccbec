"""Proofread a document: weigh the readings of its suspects, and report what is worth a look."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import TypedDict

import numpy as np

from ngram.errors import OptionError
from ngram.inputs.corpus import Paths
from ngram.keyboard.dictionary import TERM_USES
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.proofreading.accepted import AcceptedWords
from ngram.keyboard.proofreading.findings import Finding, FindingKind
from ngram.keyboard.proofreading.passage import Passage, raw_scanner
from ngram.keyboard.proofreading.readings import Reading
from ngram.keyboard.proofreading.second_opinion import shifted_lifts
from ngram.keyboard.proofreading.surroundings import LONG_DOCUMENT
from ngram.keyboard.proofreading.suspects import Finder, Suspect
from ngram.keyboard.proofreading.weighing import context_lifts, weigh
from ngram.keyboard.proofreading.wording import end_of, written
from ngram.markers import UNKNOWN
from ngram.prose import Section, sections
from ngram.scoring.predictor import Predictor

# The least probability that a misspelling is wrong, usually, and where it may well be a word.
_SURELY_WRONG = 0.85, 0.995
# The least probability that a reported word is wrong: usually, and if it is odd in lower case.
_WORTH_A_LOOK, _ODD_WORD = 0.27, 0.12
_WORTH_OFFERING = 0.01  # the least probability of a fix
_USUAL_SLIP = 0.8  # the least confidence of a repeated misspelling, out of context
_REACH = 2  # tokens, within which one change bears much on another


class Proofreading(TypedDict, total=False):
    """The options that `correct`, `corrections` and `check` share."""

    ignore: Iterable[str]
    dictionary: Paths
    format: str
    source: str | None


class Proofreader:
    """Reads one document. Without `thorough`, it looks only for what `correct` may change."""

    def __init__(
        self,
        predictor: Predictor,
        indexes: Indexes,
        *,
        ignore: Iterable[str] = (),
        dictionary: Paths = (),
        source: str | None = None,
        thorough: bool = True,
    ) -> None:
        if source is not None:
            predictor.forecast("", source)  # refuses a wrong one, even for a faultless text
        self._predictor, self._model = predictor, predictor.model
        self._gate = indexes.raw_gate
        self._scanner, self._source = raw_scanner(predictor.scanner), source
        accepted = AcceptedWords(ignore, dictionary, self._scanner.alphabet)
        self._finder, self._thorough = Finder(predictor, indexes, accepted), thorough
        self._dictionary = indexes.lexicon.dictionary
        self._is_usual_slip = cache(self._judge_alone)
        self.uses: Counter[str] = Counter()
        """How often the document has each of its `words`. The caller keeps this up to date."""

    def words(self, prose: str) -> Counter[str]:
        """Count the terms of some prose. A term is a word or a part of a hyphenated word."""
        tokens = self._scanner.tokens(prose)
        ids, counts = np.unique(tokens.ids, return_counts=True)
        found: Counter[str] = Counter()
        for word, count in zip(tokens.words.strings(ids), counts.tolist(), strict=True):
            for part in word.split("-"):
                found[_term(part)] += count
        return found

    def section_findings(self, section: Section, k: int) -> list[Finding]:
        """Give a section's findings, with their places in its source."""
        return [
            each._replace(start=span[0], end=span[1])
            for each in self.findings(section.text, k)
            if (span := section.span(each.start, each.end))
        ]

    def findings(self, prose: str, k: int) -> list[Finding]:
        """Give the findings of some prose in order, each with up to k fixes. None overlap."""
        passage, length = Passage(self._predictor, prose), self.uses.total()
        suspects = self._finder.suspects(passage, self._thorough, length)
        # Misspellings are settled first, so that `check` and `correct` agree on them.
        self._settle(passage, [each for each in suspects if not each.is_real])
        self._weigh(passage, [each for each in suspects if each.is_real])
        found, taken = [], bytearray(len(prose))
        for suspect in sorted(suspects, key=lambda each: (each.is_real, -_confidence(each))):
            is_free = not any(taken[suspect.start : suspect.end])
            if is_free and (finding := self._finding(passage, suspect, k, length)):
                taken[suspect.start : suspect.end] = b"\1" * (suspect.end - suspect.start)
                found.append(finding)
        return self._gate.compatible(prose, sorted(found))

    def _settle(self, passage: Passage, suspects: list[Suspect]) -> None:
        """Put the likely fixes into the context, and weigh their neighbours again beside them."""
        self._weigh(passage, suspects)
        near: set[int] = set()
        for each in suspects:
            is_whole_word = len(each.words) == 1 and not (each.lead or each.trail)
            if is_whole_word and _confidence(each) > 0.5:
                passage.cells[each.at] = _likeliest(each).ids
                near.update(each.at + step for step in range(-_REACH, _REACH + 1) if step)
        self._weigh(passage, [each for each in suspects if each.at in near])

    def _weigh(self, passage: Passage, suspects: list[Suspect]) -> None:
        lifts = context_lifts(self._model, passage, suspects)
        weigh(suspects, lifts)
        if self._predictor is not self._model or self._source is not None:
            opinion = self._predictor, self._model, self._source, passage
            pairs = zip(suspects, lifts, strict=True)
            weigh(suspects, [shifted_lifts(*opinion, *each) for each in pairs])

    def _term_uses(self, word: str) -> int:
        """Count a word's uses in the document, if it may be one of the document's terms."""
        uses = self.uses[_term(word)]
        return 0 if uses < 2 or self._finder.is_real(word) or self._is_usual_slip(word) else uses

    def _judge_alone(self, word: str) -> bool:
        """Test for a misspelling that anyone might repeat, such as `teh` or `definately`.

        The word must be surely wrong with no context. The corpus must have it too, which shows
        that others write it so, unless it has only lost an apostrophe or swapped letters.
        """
        passage = Passage(self._predictor, word)
        suspects = self._finder.suspects(passage, False)
        weigh(suspects, context_lifts(self._model, passage, suspects))
        for each in suspects:
            if _confidence(each) >= _USUAL_SLIP:
                meant = " ".join(_likeliest(each).words)
                same_letters = sorted(meant.replace("'", "")) == sorted(word)
                return same_letters or each.ids != (UNKNOWN,)
        return False

    def _finding(self, passage: Passage, suspect: Suspect, k: int, length: int) -> Finding | None:
        shares, readings = suspect.shares, suspect.options.readings
        is_single = len(suspect.words) == 1
        if (uses := max(map(self._term_uses, suspect.words))) >= TERM_USES and not suspect.is_real:
            return None
        is_reused = uses > 0 and length > LONG_DOCUMENT
        wrong = sum(shares if is_single else shares[:-1])
        is_unknown = is_single and self._finder.is_unknown(passage, suspect)
        is_odd = not suspect.is_real and passage.text[suspect.start].islower()
        if wrong < (_ODD_WORD if is_odd else _WORTH_A_LOOK) and not is_unknown:
            return None
        rows = sorted(range(len(readings)), key=shares.__getitem__, reverse=True)
        rows = [row for row in rows if shares[row] >= _WORTH_OFFERING]
        fixes: dict[str, int] = {}
        vocabulary = self._predictor.vocabulary
        for row in rows[: max(k, 1) + 1]:
            meant = written(vocabulary, self._dictionary, passage, suspect, readings[row])
            if not self._gate.bars_fix(passage.text, suspect.start, suspect.end, meant):
                fixes.setdefault(meant, row)
            elif not fixes:
                return None  # masked text was meant, so any other word would be wrong
        if not fixes:
            return (
                None if suspect.is_real else Finding(suspect.start, suspect.end, [], "unknown", 0.0)
            )
        best = next(iter(fixes.values()))
        is_sure = wrong >= _SURELY_WRONG[is_reused or not self._dictionary]
        # With no dictionary to ask, any word that could be a real one must stay.
        is_sure = is_sure and bool(self._dictionary or self._is_usual_slip(suspect.words[0]))
        kind: FindingKind = "misspelling" if is_sure else "unknown"
        if suspect.is_real:
            kind = "repeat" if readings[best].words == suspect.words[1:] else "confusion"
        end = end_of(passage, suspect, readings[best])
        # Rounding hides the last bits, which depend on how many rows were weighed together.
        return Finding(
            suspect.start, end, list(fixes)[:k], kind, min(round(shares[best], 3), 0.999)
        )


def _confidence(suspect: Suspect) -> float:
    return max(suspect.shares[:-1], default=0.0)


def _likeliest(suspect: Suspect) -> Reading:
    return suspect.options.readings[suspect.shares.index(_confidence(suspect))]


def _term(word: str) -> str:
    """Strip a plural or possessive ending, since those forms are uses of the same term."""
    return word.removesuffix("'s").removesuffix("s")


def text_findings(
    predictor: Predictor,
    indexes: Indexes,
    text: str,
    k: int,
    thorough: bool,
    *,
    ignore: Iterable[str] = (),
    dictionary: Paths = (),
    format: str = "text",
    source: str | None = None,
) -> list[Finding]:
    """Proofread a whole document."""
    if not isinstance(text, str):
        raise OptionError(f"text is a {type(text).__name__}; give a string")
    reader = Proofreader(
        predictor, indexes, ignore=ignore, dictionary=dictionary, source=source, thorough=thorough
    )
    parts = list(sections([text], format, predictor.scanner.settings.paragraphs))
    for section in parts:
        reader.uses.update(reader.words(section.text))
    found: list[Finding] = []
    offset = 0
    for section in parts:
        found += [
            each._replace(start=offset + each.start, end=offset + each.end)
            for each in reader.section_findings(section, k)
        ]
        offset += len(section.source)
    return found

"""Proofread a document: weigh the readings of its suspects, and report what is worth a look."""

import re
from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from ngram.errors import OptionError
from ngram.inputs.corpus import Paths
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.proofreading.accepted import AcceptedWords
from ngram.keyboard.proofreading.document import Document
from ngram.keyboard.proofreading.examiner import Examiner
from ngram.keyboard.proofreading.findings import Finding, FindingKind
from ngram.keyboard.proofreading.passage import Passage
from ngram.keyboard.proofreading.second_opinion import shifted_lifts
from ngram.keyboard.proofreading.suspects import Finder, Suspect
from ngram.keyboard.proofreading.weighing import context_lifts, weigh
from ngram.keyboard.proofreading.wording import Wording
from ngram.prose import Section, sections
from ngram.scoring.predictor import Predictor
from ngram.text.raw import raw_scanner

_WORTH_A_LOOK = 0.2  # the least probability that a reported word is wrong
_REACH = 2  # tokens, within which one change bears much on another
# The language of a word is that which leads after it and the next two words of its sentence.
_WORDS_AHEAD, _AHEAD, _BEHIND = re.compile(r"(?:[^\S\r\n]*+[^\s.!?]++){,3}"), 100, 400  # characters
_BEFORE_SIC = re.compile(r"\W{1,4}sic\b")
_SIC = re.compile(r"[\[(]\W?sic\Z")


class Proofreading(TypedDict, total=False):
    """The options that `correct`, `corrections` and `check` share."""

    ignore: Iterable[str]
    dictionary: Paths
    format: str
    source: str | None


class _Language(NamedTuple):
    """What reads the words of one language. A mix may have several."""

    examiner: Examiner
    wording: Wording


class Proofreader:
    """Reads a document at a time. Without `thorough`, it seeks only what `correct` may change."""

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
        self._indexes, self._source, self._thorough = indexes, source, thorough
        accepted = AcceptedWords(ignore, dictionary, raw_scanner(predictor.scanner).alphabet)
        self._languages = {
            each.lexicon: _Language(
                Examiner(predictor, each, accepted), Wording(predictor.vocabulary, each)
            )
            for each in indexes.languages[::-1]
        }
        self.start_document()

    def start_document(self) -> None:
        """Empty the `document`, whose counts the caller keeps up to date."""
        self.document = Document(self._languages[self._indexes.lexicon].examiner)

    def section_findings(self, section: Section, k: int) -> list[Finding]:
        """Give a section's findings, with their places in its source."""
        found = self.findings(section.text, k)
        return [placed for each in found if (placed := _placed(section, each))]

    def findings(self, prose: str, k: int) -> list[Finding]:
        """Give the findings of some prose in order, each with up to k fixes. None overlap."""
        passage = Passage(self._predictor, prose)
        read = [
            (each, language)
            for language in self._languages.values()
            for each in Finder(language.examiner, self.document).suspects(passage, self._thorough)
            if self._leads(language, passage, each) and not _is_sic(prose, each)
        ]
        suspects = [each for each, _ in read]
        # Misspellings are settled first, so that `check` and `correct` agree on them.
        self._settle(passage, [each for each in suspects if not each.is_real])
        self._weigh(passage, [each for each in suspects if each.is_real])
        found, taken = [], bytearray(len(prose))
        for suspect, language in sorted(
            read, key=lambda each: (each[0].is_real, -each[0].confidence)
        ):
            kind = None if any(taken[suspect.start : suspect.end]) else _kind(suspect)
            if kind and (finding := language.wording.finding(passage, suspect, kind, k)):
                taken[suspect.start : suspect.end] = b"\1" * (suspect.end - suspect.start)
                found.append(finding)
        return self._gate.compatible(prose, sorted(found))

    def _leads(self, language: _Language, passage: Passage, suspect: Suspect) -> bool:
        if len(self._languages) == 1:
            return True
        start = passage.starts[suspect.at]
        ahead = _WORDS_AHEAD.findall(passage.text, start, start + _AHEAD)[0]
        leader = self._indexes.after(passage.text[max(start - _BEHIND, 0) : start] + ahead)
        return self._languages[leader.lexicon] is language

    def _settle(self, passage: Passage, suspects: list[Suspect]) -> None:
        """Put the likely fixes into the context, and weigh their neighbours again beside them."""
        self._weigh(passage, suspects)
        near: set[int] = set()
        for each in suspects:
            is_whole_word = len(each.words) == 1 and not (each.lead or each.trail)
            if is_whole_word and each.confidence > 0.5 and not each.is_term:
                passage.cells[each.at] = each.likeliest.ids
                near.update(each.at + step for step in range(-_REACH, _REACH + 1) if step)
        self._weigh(passage, [each for each in suspects if each.at in near])

    def _weigh(self, passage: Passage, suspects: list[Suspect]) -> None:
        lifts = context_lifts(self._model, passage, suspects)
        weigh(suspects, lifts)
        if self._predictor is not self._model or self._source is not None:
            opinion = self._predictor, self._model, self._source, passage
            pairs = zip(suspects, lifts, strict=True)
            weigh(suspects, [shifted_lifts(*opinion, *each) for each in pairs])


def _is_sic(prose: str, suspect: Suspect) -> bool:
    """Test for a `[sic]`, or for the word before one, which the writer means to be as it is."""
    start, end = suspect.start, suspect.end
    return bool(_BEFORE_SIC.match(prose, end) or _SIC.search(prose, max(start - 2, 0), end))


def _placed(section: Section, finding: Finding) -> Finding | None:
    """Move a finding to its place in the source, unless it is not written there as it was read.

    A repeat may reach over a line's end or over markup. Its fix would delete the markup.
    """
    start, end = finding.start, finding.end
    if span := section.span(start, end):
        return finding._replace(start=span[0], end=span[1])
    if finding.kind != "repeat":
        return None
    words = section.text[start:end].split()
    first = section.span(start, start + len(words[0]))
    second = section.span(end - len(words[1]), end)
    if not (first and second):
        return None
    if section.source[first[1] : second[0]].isspace():
        return finding._replace(start=first[0], end=second[1])
    return Finding(first[0], second[1], [], "repeat", 0.0)


def _kind(suspect: Suspect) -> FindingKind | None:
    """Name what to report, if anything. Only its confidence decides if a `misspelling` is fixed."""
    if suspect.is_real:
        kind: FindingKind = "repeat" if suspect.is_repeat else "confusion"
        return kind if suspect.wrong >= _WORTH_A_LOOK else None
    if suspect.wrong >= _WORTH_A_LOOK:
        return "unknown" if suspect.is_term or suspect.may_be_real else "misspelling"
    return "unknown" if suspect.is_unexplained and not suspect.is_term else None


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
        reader.document.read(section.text)
    found: list[Finding] = []
    offset = 0
    for section in parts:
        found += [
            each._replace(start=offset + each.start, end=offset + each.end)
            for each in reader.section_findings(section, k)
        ]
        offset += len(section.source)
    return found

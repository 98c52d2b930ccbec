"""Proofread a document: weigh the readings of its suspects, and report what is worth a look."""

import re
from collections import Counter
from collections.abc import Iterable
from math import inf
from typing import NamedTuple, TypedDict

import numpy as np

from ngram.errors import OptionError
from ngram.inputs.corpus import Paths
from ngram.keyboard.dictionary import TERM_USES, Dictionary
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.proofreading.accepted import AcceptedWords
from ngram.keyboard.proofreading.derivation import is_derived
from ngram.keyboard.proofreading.findings import Finding, FindingKind
from ngram.keyboard.proofreading.passage import Passage, raw_scanner
from ngram.keyboard.proofreading.second_opinion import shifted_lifts
from ngram.keyboard.proofreading.surroundings import LONG_DOCUMENT
from ngram.keyboard.proofreading.suspects import Finder, Suspect
from ngram.keyboard.proofreading.weighing import context_lifts, weigh
from ngram.keyboard.proofreading.wording import Wording
from ngram.markers import UNKNOWN
from ngram.prose import Section, sections
from ngram.scoring.predictor import Predictor

_WORTH_A_LOOK = 0.22  # the least probability that a reported word is wrong
# The same for a changed word: usually, in careful writing, and if something vouches for it.
_SURE, _SURE_IF_CAREFUL, _SURE_IF_VOUCHED = 0.85, 0.97, 0.995
_OUTNUMBERED = 3  # uses of the right spelling for each use of a slip, which show that it is one
_REACH = 2  # tokens, within which one change bears much on another
# The language of a word is that which leads after it and the next two words of its sentence.
_WORDS_AHEAD, _AHEAD, _BEHIND = re.compile(r"(?:[^\S\r\n]*+[^\s.!?]++){,3}"), 100, 400  # characters
_SIC = re.compile(r"\W{1,4}sic\b")  # the writer says that the word before it is meant to be so


class Proofreading(TypedDict, total=False):
    """The options that `correct`, `corrections` and `check` share."""

    ignore: Iterable[str]
    dictionary: Paths
    format: str
    source: str | None


class _Language(NamedTuple):
    """What reads the words of one language. A mix may have several."""

    finder: Finder
    wording: Wording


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
        self._indexes, self._thorough = indexes, thorough
        self._languages = {
            lexicon: _Language(
                Finder(predictor, each, accepted), Wording(predictor.vocabulary, each)
            )
            for lexicon, each in {each.lexicon: each for each in indexes.languages[::-1]}.items()
        }
        self._is_real = self._languages[indexes.lexicon].finder.is_real
        self.uses: Counter[str] = Counter()
        """How often the document has each of its `words`. The caller keeps this up to date."""

    def words(self, prose: str) -> Counter[str]:
        """Count the terms of some prose. A term is a word or a part of a hyphenated word."""
        tokens = self._scanner.tokens(prose)
        ids, counts = np.unique(tokens.ids, return_counts=True)
        found: Counter[str] = Counter()
        for word, count in zip(tokens.words.strings(ids), counts.tolist(), strict=True):
            for part in word.split("-"):
                found[self._term(part)] += count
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
        passage = Passage(self._predictor, prose)
        read = [
            (each, language)
            for language in self._languages.values()
            for each in language.finder.suspects(passage, self._thorough, self.uses.total())
            if self._leads(language, passage, each) and not _SIC.match(prose, each.end)
        ]
        suspects = [each for each, _ in read]
        # Misspellings are settled first, so that `check` and `correct` agree on them.
        self._settle(passage, [each for each in suspects if not each.is_real])
        self._weigh(passage, [each for each in suspects if each.is_real])
        found, taken = [], bytearray(len(prose))
        for suspect, language in sorted(
            read, key=lambda each: (each[0].is_real, -each[0].confidence)
        ):
            kind = (
                None if any(taken[suspect.start : suspect.end]) else self._kind(suspect, language)
            )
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
            if is_whole_word and each.confidence > 0.5:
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

    def _kind(self, suspect: Suspect, language: _Language) -> FindingKind | None:
        """Decide what to report, if anything. Only a `misspelling` is ever changed."""
        if suspect.is_real:
            kind: FindingKind = "repeat" if suspect.is_repeat else "confusion"
            return kind if suspect.wrong >= _WORTH_A_LOOK else None
        word = next(each for each in suspect.words if not language.finder.is_real(each))
        uses = self.uses[self._term(word)]
        if uses >= TERM_USES:
            if suspect.wrong < _SURE or not _is_usual_slip(suspect):
                return None
            # Even a well-known slip is the document's word, unless it prefers the right spelling.
            if self.uses[self._term(" ".join(suspect.likeliest.words))] < _OUTNUMBERED * uses:
                return "unknown"
        needed = self._certainty_needed(suspect, word, language.wording.indexes.lexicon.dictionary)
        if suspect.wrong >= needed and not suspect.splits_compound:
            return "misspelling"
        return "unknown" if suspect.wrong >= _WORTH_A_LOOK or suspect.is_unexplained else None

    def _certainty_needed(self, suspect: Suspect, word: str, dictionary: Dictionary) -> float:
        """Give the least probability of being wrong at which an unlisted word is changed.

        A long document is bound to have rare words that are right, so it needs more certainty,
        unless the words nearby are misspelt too. A second use or a regular derivation vouches for
        a word there. Without a dictionary, any word could be real.
        """
        is_long = self.uses.total() > LONG_DOCUMENT
        is_reused = self.uses[self._term(word)] > 1
        listed = dictionary.frequencies
        if not dictionary or (is_long and (is_reused or is_derived(word, listed))):
            return _SURE_IF_VOUCHED if _is_usual_slip(suspect) else inf
        is_careful = is_long and suspect.surroundings.misspelt_neighbours < 2
        return _SURE_IF_CAREFUL if is_careful else _SURE

    def _term(self, word: str) -> str:
        """Count the plural and possessive of an unlisted word as uses of that word."""
        stem = word.removesuffix("'s").removesuffix("s")
        return word if stem == word or self._is_real(stem) else stem


def _is_usual_slip(suspect: Suspect) -> bool:
    """Test for a slip that anyone might repeat, such as `definately`, `teh` or `dont`.

    Either the corpus shows that others write it so, or its letters are those of the right word.
    """
    if not suspect.options.readings:
        return False
    typed, meant = "".join(suspect.words), " ".join(suspect.likeliest.words)
    return UNKNOWN not in suspect.ids or sorted(typed) == sorted(meant.replace("'", ""))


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

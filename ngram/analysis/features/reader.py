"""Turn documents into records for the n-gram counter."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ngram.analysis.features.documents import Documents, scan_documents
from ngram.analysis.features.lemmas import Lemmas
from ngram.analysis.features.phrases import BlockedPhrases
from ngram.analysis.features.tags import TagOptions, load_tagger, tagged_words
from ngram.analysis.features.terms import stem_function
from ngram.markers import BOS, EOS, MARKERS
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable

FIRST_TERM = len(MARKERS)


@dataclass(frozen=True)
class TermReader:
    """A reader of terms. A term is a word, its lemma or its stem, perhaps with its tag."""

    scanner: Scanner
    stop_words: frozenset[str]
    lemmas: bool
    stem: bool
    tags: TagOptions
    paragraphs: bool

    def learn(
        self, texts: Iterable[str], shortest: int, longest: int
    ) -> tuple[StringTable, NDArray[np.uint32], NDArray[np.int64]]:
        """Return the sorted terms, the records, and where each document's records end."""
        documents, term_of, counted, spelled = self._terms(texts)
        terms = StringTable(MARKERS)
        ids = np.array([terms.add(term) for term in spelled], np.uint32)
        # A space sorts before all that a term can hold, so sorted records give sorted names.
        order = terms.by_falling_count(np.zeros(len(terms), np.uint64))
        term_of[counted] = np.argsort(order)[ids]
        return terms.take(order), *documents.records(term_of, shortest, longest)

    def read(
        self, texts: Iterable[str], terms: StringTable, shortest: int, longest: int
    ) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """Read documents as `learn` does, but with known terms. No n-gram spans a new term."""
        documents, term_of, counted, spelled = self._terms(texts)
        term_of[counted] = [max(terms.find(term), EOS) for term in spelled]
        return documents.records(term_of, shortest, longest)

    def spell_blocked(self, terms: StringTable, features: NDArray[np.uint32]) -> NDArray[np.bool_]:
        """Tell which n-grams hold a blocked phrase, which stemming or dropping words can form."""
        blocked = np.zeros(len(features), bool)
        if features.shape[1] > 1:
            words = terms.strings()
            if self.tags.shown:
                words = [term.rpartition("_")[0] for term in words]
            phrases = BlockedPhrases(self.scanner)
            apart = np.pad(phrases.codes(words)[features], ((0, 0), (0, 1)))
            blocked[phrases.places(apart.ravel()) // apart.shape[1]] = True
        return blocked

    def _terms(
        self, texts: Iterable[str]
    ) -> tuple[Documents, NDArray[np.uint32], NDArray[np.intp], list[str]]:
        """Return the documents, a term for each uncounted id, the counted ids, and their terms."""
        # A missing package or model is reported before any document is read.
        language = self.scanner.settings.language
        lemmas = Lemmas(self.scanner) if self.lemmas else None
        stem = stem_function(language) if self.stem else None
        if self.tags.need_tagger:
            load_tagger(language)
        documents = scan_documents(
            texts, self.scanner, self.paragraphs, spelled=self.lemmas, tagged=self.tags.need_tagger
        )

        if lemmas is None:
            is_counted = self._are_counted(documents.words)
        else:
            words, word_of = self.scanner.fold(documents.words)
            choices = lemmas.of(documents.words)
            is_counted = np.resize(self._are_counted(words)[word_of], len(choices.forms))
            documents = replace(documents, tokens=choices.choose(documents.tokens))
        # The table also holds the words that were masked, which a pickle must not carry.
        occurs = np.zeros(len(is_counted), bool)
        occurs[documents.tokens] = True
        counted = np.flatnonzero(occurs & is_counted)
        if lemmas is None:
            spelled = documents.words.strings(counted)
        else:
            found = np.array(choices.forms, object)[counted]
            spelled = ["" if lemma in self.stop_words else lemma for lemma in found]
        if stem is not None:
            spelled = self._stems(spelled, stem)
        names = np.full(len(is_counted), "", object)
        names[counted] = spelled
        if documents.tags is not None:
            ids, untagged, tag_of = tagged_words(documents.tokens, documents.tags)
            names = np.array(list(map(self.tags.term, names[untagged], tag_of)), object)
            documents = replace(documents, tokens=ids)

        term_of = np.full(len(names), BOS, np.uint32)
        term_of[EOS:FIRST_TERM] = EOS
        counted = np.flatnonzero(names)
        return documents, term_of, counted, names[counted].tolist()

    def _stems(self, words: list[str], stem: Callable[[str], str]) -> list[str]:
        """Stem the words, but keep a word whole if its stem would be masked."""
        stems = list(map(stem, words))
        table = StringTable([*MARKERS, *dict.fromkeys(filter(None, stems))])
        masked = set(table.strings(self.scanner.unsuggestible(table)))
        return [word if each in masked else each for word, each in zip(words, stems, strict=True)]

    def _are_counted(self, words: StringTable) -> NDArray[np.bool_]:
        counted = np.ones(len(words), bool)
        counted[self.scanner.unsuggestible(words)] = False
        counted[[id_ for id_ in map(words.find, self.stop_words) if id_ >= 0]] = False
        return counted

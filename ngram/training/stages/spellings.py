"""Choose each word's usual spelling, and the exceptions that a previous word calls for."""

from collections.abc import Sequence

import marisa_trie
import numpy as np
from numpy.typing import NDArray

from ngram.markers import MARKERS
from ngram.store import strings
from ngram.store._packing import pack
from ngram.store._trie import Trie
from ngram.store._vocabulary import CAPITALISED, IRREGULAR, LOWER
from ngram.store._walk import walk
from ngram.store.file import SectionPart, with_directory
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.training.runtime.scratch import Stored
from ngram.training.stages.counting import CountedTrie
from ngram.training.stages.segments import TriePlan, cut_segments
from ngram.training.stages.tally import Numbering, Tally

NO_VARIANT = np.uint32(2**32 - 1)

# After a given word, a variant replaces the usual spelling if it was seen there at least this many
# times, and in more than this share of the cases.
_EXCEPTION_COUNT = 3
_EXCEPTION_SHARE = 0.6
_WITH_SMALL_I = {"bs", "ca", "cs", "da", "hr", "it", "nb", "no", "pl", "sh", "sk", "sr", "sv"}


def always_capitalised(languages: Sequence[str], scanner: Scanner) -> list[str]:
    """List the forms of English `I`, but for any that another of the languages writes otherwise."""
    if "en" not in languages or scanner.alphabet.upper("i") != "I":
        return []
    alone = [] if _WITH_SMALL_I.intersection(languages) else ["i"]
    return [*alone, "i'm", "i'd", "i'll", "i've"]


class Spellings:
    """A table of spellings by word and style. A variant is any but a word's usual spelling."""

    def __init__(self, tally: Tally, numbering: Numbering, kept: int, scanner: Scanner) -> None:
        ids = numbering.id_of_spelling
        places = np.flatnonzero((tally.counts > 0) & (ids >= len(MARKERS)) & (ids < kept))
        styles = scanner.styles(tally.spellings)[places].astype(np.uint32)
        odd = styles == IRREGULAR
        self._irregular, styles[odd] = _irregular_styles(tally.spellings.strings(places[odd]))
        rows = np.argsort(ids[places].astype(np.uint64) << np.uint64(32) | styles)
        places = places[rows]
        self._words, self._styles = ids[places], styles[rows]
        self._counts, self._initial = tally.counts[places], tally.initial[places]

        capitalised = always_capitalised(scanner.settings.languages, scanner)
        self.usual = np.zeros(kept, np.uint32)
        if len(places):
            found = [numbering.table.find(word) for word in capitalised]
            self._choose_usual(np.flatnonzero(np.isin(numbering.places, found)))
        self._variants = np.flatnonzero(self._styles != self.usual[self._words])
        self.variant_of_spelling = np.full(len(ids), NO_VARIANT)
        self.variant_of_spelling[places[self._variants]] = np.arange(len(self._variants))

    def _choose_usual(self, capitalised: NDArray[np.intp]) -> None:
        starts = np.flatnonzero(np.diff(self._words, prepend=np.uint32(0)))
        word_of_row = self._words - len(MARKERS)
        inside = self._counts - self._initial
        seen_inside = np.maximum.reduceat(inside, starts) > 0
        votes = np.where(seen_inside[word_of_row], inside, self._counts)
        winners = np.flatnonzero(votes == np.maximum.reduceat(votes, starts)[word_of_row])
        usual = self._styles[winners[np.searchsorted(winners, starts)]]
        # A capital says nothing about a word that only ever starts sentences.
        doubtful = ~seen_inside & ~np.isin(self._words[starts], capitalised)
        usual[doubtful & (usual == CAPITALISED)] = LOWER
        self.usual[len(MARKERS) :] = usual

    def variant_plan(self, words: int) -> TriePlan | None:
        """Plan the trie that counts pairs of a variant and the word before it."""
        if not len(self._variants):
            return None
        bounds = cut_segments(self._counts[self._variants])
        return TriePlan(bounds, words, (0, 0), len(self._variants))

    def _exceptions(self, variants: CountedTrie | None, main: list[Stored]) -> NDArray[np.uint32]:
        """Find where a previous word calls for a variant, as (word, previous, style) rows."""
        found, counts = [np.empty((0, 2), np.uint32)], [np.empty(0, np.uint64)]
        for segment in variants.segments if variants else []:
            for pairs, seen, _ in walk(Trie([segment.mapped()]), 2):
                found.append(pairs[seen >= _EXCEPTION_COUNT])
                counts.append(seen[seen >= _EXCEPTION_COUNT])
        variant, previous = np.concatenate(found).T
        order = np.argsort(previous, kind="stable")
        rows, seen = self._variants[variant[order]], np.concatenate(counts)[order]
        bigrams = np.column_stack([previous[order], self._words[rows]])
        totals = np.zeros(len(rows), np.uint64)
        for segment in main if len(rows) else []:
            trie = Trie([segment.mapped()])
            part = slice(*np.searchsorted(bigrams[:, 0], trie.bounds))
            # Kneser-Ney keeps no raw bigram counts. What followed the bigram comes close.
            totals[part] = np.maximum(trie.counts(bigrams[part]), trie.counts(bigrams[part], True))
        wins = (totals > 0) & (seen > _EXCEPTION_SHARE * totals)
        table = np.column_stack([bigrams[:, 1], bigrams[:, 0], self._styles[rows]])[wins]
        table = table[np.lexsort((table[:, 2], ~seen[wins], table[:, 1], table[:, 0]))]
        first = np.diff(table[:, :2].astype(np.int64), axis=0, prepend=-1).any(axis=1)
        return np.asarray(table[first], np.uint32)

    def sections(
        self, variants: CountedTrie | None, main: list[Stored], mergeable: bool
    ) -> dict[str, Sequence[SectionPart]]:
        words, previous, styles = self._exceptions(variants, main).T
        usual, irregular = self.usual, self._irregular
        if not mergeable:  # only a merge needs the spellings that are never shown
            used = np.concatenate([usual, styles])
            odd = used >= IRREGULAR
            texts = [irregular.restore_key(style - IRREGULAR) for style in used[odd].tolist()]
            irregular, used[odd] = _irregular_styles(texts)
            usual, styles = np.split(used, [len(usual)])
        sections = _style_sections(usual, irregular.tobytes(), words, previous, styles)
        if mergeable:
            sections |= {
                "spellings.words": [pack(np.diff(self._words, prepend=0))],
                "spellings.styles": [pack(self._styles)],
                "spellings.counts": [pack(self._counts)],
                "spellings.initial": [pack(self._initial)],
            }
            if variants:
                sections |= with_directory("tries.variants", variants.segments)
        return sections


def given_spellings(
    words: StringTable, scanner: Scanner, usual: Sequence[str], exceptions: list[list[str]]
) -> dict[str, Sequence[SectionPart]]:
    """Store spellings that are listed rather than counted, as in an ARPA file.

    Each exception is a previous word and a spelling. Spellings of unknown words are left out.
    """
    texts = StringTable([*MARKERS, *usual, *(spelling for _, spelling in exceptions)])
    folded, places = scanner.fold(texts)
    word_of = _ids(words, folded.strings())[places]
    styles = scanner.styles(texts).astype(np.uint32)
    odd = np.flatnonzero((styles == IRREGULAR) & (word_of >= len(MARKERS)))
    irregular, styles[odd] = _irregular_styles(texts.strings(odd))

    chosen = _ids(texts, usual)
    chosen = chosen[word_of[chosen] >= len(MARKERS)]
    style_of_word = np.zeros(len(words), np.uint32)
    style_of_word[word_of[chosen]] = styles[chosen]

    chosen = _ids(texts, [spelling for _, spelling in exceptions])
    previous = _ids(words, [word for word, _ in exceptions])
    rows = np.column_stack([word_of[chosen], previous, styles[chosen]])
    rows = np.unique(rows[(rows[:, 0] >= len(MARKERS)) & (previous >= 0)], axis=0)
    return _style_sections(style_of_word, irregular.tobytes(), *rows.T)


def _irregular_styles(texts: list[str]) -> tuple[marisa_trie.Trie, list[int]]:
    """Compress spellings that no rule of case gives, and return the style that names each."""
    irregular = strings.compress(texts)
    return irregular, [IRREGULAR + irregular[text] for text in texts]


def _ids(table: StringTable, texts: Sequence[str]) -> NDArray[np.int64]:
    return np.fromiter(map(table.find, texts), np.int64, len(texts))


def _style_sections(
    usual: NDArray[np.uint32],
    irregular: bytes,
    words: NDArray[np.integer],
    previous: NDArray[np.integer],
    styles: NDArray[np.integer],
) -> dict[str, Sequence[SectionPart]]:
    """Pack each word's usual style, the irregular spellings and the exceptions' three columns."""
    return {
        "styles": [pack(usual)],
        "styles.irregular": [irregular],
        "exceptions.words": [pack(np.diff(words, prepend=0))],
        "exceptions.previous": [pack(previous)],
        "exceptions.styles": [pack(styles)],
    }

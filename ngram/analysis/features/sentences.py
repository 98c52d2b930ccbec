"""Tokenised sentences that can be read again and again, as gensim needs."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import punctuation
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from ngram.analysis.features.lemmas import Lemmas
from ngram.analysis.features.tags import load_tagger, tag_options, tag_tokens, tagged_words
from ngram.errors import InputError
from ngram.inputs.corpus import Corpus, Paths, ReadOptions
from ngram.markers import MARKERS
from ngram.store.atomic import FilePath
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.text.pieces import Piece
from ngram.text.sentences import split_sentences
from ngram.text.wordlists import text_settings


class Sentences:
    """The words of each sentence in some files. Every iteration streams them from the start.

    With `words_only=False`, context marks and `_UNK_` stay, as in `Model.sentences`.
    `lemmas`, `tags` and `keep_tags` are those of `NgramVectorizer`.
    The other options are those of `ngram.build`.
    """

    def __init__(
        self,
        paths: Paths,
        *,
        words_only: bool = True,
        lemmas: bool = False,
        tags: bool = False,
        keep_tags: Collection[str] | None = None,
        paragraphs: bool = False,
        language: str | Sequence[str] = "en",
        block: Sequence[str] = (),
        block_file: FilePath | Sequence[FilePath] | None = None,
        allow: Sequence[str] = (),
        keep_profanity: bool = False,
        **reading: Unpack[ReadOptions],
    ) -> None:
        settings = text_settings(
            paragraphs=paragraphs,
            language=language,
            block=block,
            block_file=block_file,
            allow=allow,
            keep_profanity=keep_profanity,
        )
        self._scanner = Scanner(settings)
        self._files = Corpus(paths, **reading).files(settings)
        for file in self._files:
            if file.size is None:
                raise InputError(f"{file.name}: a pipe can be read only once; save it to a file")
        signs = StringTable([*MARKERS, *punctuation])
        not_words = signs.strings(self._scanner.unsuggestible(signs))
        self._signs = {sign: "" if words_only else sign for sign in not_words}
        self._lemmas = Lemmas(self._scanner) if lemmas else None
        self._tags = tag_options(tags, keep_tags)
        if self._tags.need_tagger:
            load_tagger(settings.language)

    def __iter__(self) -> Iterator[list[str]]:
        paragraphs = self._scanner.settings.paragraphs
        pieces = (piece for file in self._files for piece in file.pieces(paragraphs))
        for terms in split_sentences(map(self._terms, pieces)):
            if kept := list(filter(None, terms)):
                yield kept

    def _terms(self, piece: Piece) -> tuple[NDArray[np.uint32], list[str]]:
        """Return the piece's tokens, and the term of each id, which is empty if it is left out."""
        found, signs = self._scanner.tokens(piece), self._signs
        if self._lemmas is None:
            ids, words = found.ids[found.owned], found.words.strings()
        else:
            choices = self._lemmas.of(found.scan.spellings)
            ids, words = choices.choose(found.scan.tokens)[found.owned], choices.forms
        if not self._tags.need_tagger:
            return ids, [signs.get(word, word) for word in words]
        ids, word_of, tag_of = tagged_words(ids, tag_tokens(found, self._scanner.settings.language))
        pairs = zip((words[id_] for id_ in word_of), tag_of, strict=True)
        return ids, [signs.get(word, self._tags.term(word, tag)) for word, tag in pairs]

    def tagged(self) -> Iterable["TaggedSentence"]:
        """Return the sentences for doc2vec, each tagged with its number, counted from 0."""
        return _Tagged(self)


class TaggedSentence(NamedTuple):
    words: list[str]
    tags: list[int]


@dataclass(frozen=True)
class _Tagged:
    sentences: Sentences

    def __iter__(self) -> Iterator[TaggedSentence]:
        return (TaggedSentence(words, [number]) for number, words in enumerate(self.sentences))

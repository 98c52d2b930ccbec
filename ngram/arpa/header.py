"""Record how a model reads and spells text, in comments before an ARPA file's `\\data\\`."""

import json
import re
from dataclasses import dataclass

import numpy as np

from ngram.arpa._parser import MalformedLineError
from ngram.inputs.formats import ARPA_COMMENT
from ngram.markers import MARKERS, UNKNOWN
from ngram.store._packing import unpack
from ngram.store._vocabulary import StoredVocabulary, Vocabulary
from ngram.store.file import ModelFile
from ngram.store.metadata import check_text, from_json, require, to_json
from ngram.text.settings import TextSettings
from ngram.text.subwords import Subwords

_WIDTH = 1000  # some toolkits read lines into a buffer of fixed size
_COMMENT = re.compile(rb"(?m)^%s\s(.*)$" % re.escape(ARPA_COMMENT))


@dataclass(frozen=True)
class Header:
    text: TextSettings
    spellings: list[str]
    """The usual spellings that differ from the folded word."""
    exceptions: list[list[str]]
    """Pairs of a word and a spelling that is used after it."""

    @classmethod
    def of(cls, vocabulary: StoredVocabulary, words: list[str]) -> "Header":
        file = vocabulary.file
        if not vocabulary.cased:
            return cls(file.metadata.text, [], [])
        usual = enumerate(unpack(file.section("styles")).tolist())
        gaps, previous, styles = (
            unpack(file.section(f"exceptions.{name}")) for name in ("words", "previous", "styles")
        )
        rows = np.column_stack([np.cumsum(gaps), previous, styles]).tolist()
        return cls(
            file.metadata.text,
            [vocabulary.styled(word, style) for word, style in usual if style],
            [[words[before], vocabulary.styled(word, style)] for word, before, style in rows],
        )

    @classmethod
    def of_mix(cls, text: TextSettings, vocabulary: Vocabulary, files: list[ModelFile]) -> "Header":
        """Keep those of the files' spellings that the mix's `vocabulary` uses."""

        def spelled(word: str, previous: str = MARKERS[UNKNOWN]) -> str:
            id_ = vocabulary.id(vocabulary.folded(word))
            return vocabulary.spell(id_, vocabulary.id(previous), False)

        if text.tokenized:
            return cls(text, [], [])
        own = [cls.of(each, each.words()) for each in map(StoredVocabulary, files)]
        pairs = dict.fromkeys((before, word) for each in own for before, word in each.exceptions)
        words = vocabulary.words()[len(MARKERS) :]
        return cls(
            text,
            [usual for word in words if (usual := spelled(word)) != word],
            [[before, word] for before, word in pairs if spelled(word, before) == word],
        )

    def comments(self) -> bytes:
        """Write the header as ASCII JSON without spaces, so that no editor's tidying changes it."""
        text = json.dumps(self, default=to_json, separators=(",", ":"))
        data = text.replace(" ", r"\u0020").encode()
        parts = (data[start : start + _WIDTH] for start in range(0, len(data), _WIDTH))
        return b"".join(b"%s %s\n" % (ARPA_COMMENT, part) for part in parts)


def own_comments(text: bytes) -> list[bytes]:
    return [part.strip() for part in _COMMENT.findall(text)]


def read_header(comments: list[bytes]) -> Header | None:
    """Parse the `own_comments` that come before `\\data\\`, or return None if there are none."""
    if not comments:
        return None
    try:
        header: Header = from_json(Header, json.loads(b"".join(comments)), "header")
        check_text(header.text)
        if header.text.sentencepiece:
            Subwords(header.text.sentencepiece)
        require(all(len(pair) == 2 for pair in header.exceptions), "an exception")
        "".join([*header.spellings, *map("".join, header.exceptions)]).encode()
    except (ValueError, RecursionError) as error:
        cause = f"the text rules in the `{ARPA_COMMENT.decode()}` lines cannot be read ({error})"
        raise MalformedLineError(1, cause) from None
    return header

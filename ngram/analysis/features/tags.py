"""Find the part of speech of each token with a spaCy model."""

from collections.abc import Collection, Iterator
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.errors import NgramError, OptionError, needs_extra
from ngram.markers import BOS, EOS, MARKERS
from ngram.text.scan import Tokens

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# These are the tags of Universal Dependencies. The first is for words that have no other.
TAGS = (
    "X", "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON",
    "PROPN", "PUNCT", "SCONJ", "SYM", "VERB",
)  # fmt: skip
NOUNS = ("NOUN", "PROPN")
MOST_AT_ONCE = 250  # tokens; a longer sentence is tagged in parts, which bounds the memory

_NUMBERS = {tag: number for number, tag in enumerate(TAGS)}
# Chinese and Japanese have models too, but those are for words, and our tokens are characters.
_LANGUAGES = "ca da de el en es fi fr hr it ko lt mk nb nl no pl pt ro ru sl sv uk"
_SIZES = ("sm", "md", "lg")
_UNUSED = ("lemmatizer", "ner", "parser", "senter")
_BATCH = 64  # sentences


def tagged_words(
    ids: NDArray[np.uint32], tags: NDArray[np.uint8]
) -> tuple[NDArray[np.uint32], NDArray[np.int64], list[str]]:
    """Give each pair of a word and a tag a new id. Markers keep their ids.

    Returns the tokens as new ids, and the word and the tag of each new id.
    """
    markers = len(MARKERS)
    keys = ids.astype(np.int64) * len(TAGS) + np.where(ids < markers, 0, tags)
    pairs, new = np.unique(np.append(np.arange(markers) * len(TAGS), keys), return_inverse=True)
    word_of, tag_of = np.divmod(pairs, len(TAGS))
    return new[markers:].astype(np.uint32), word_of, [TAGS[tag] for tag in tag_of]


class TagOptions(NamedTuple):
    shown: bool
    kept: frozenset[str] | None

    @property
    def need_tagger(self) -> bool:
        return self.shown or self.kept is not None

    def term(self, word: str, tag: str) -> str:
        """Return the term for a word with this tag, or "" if the word is left out."""
        if not word or (self.kept is not None and tag not in self.kept):
            return ""
        return f"{word}_{tag}" if self.shown else word


def tag_options(tags: object, keep_tags: object) -> TagOptions:
    if not isinstance(tags, bool | np.bool_):
        raise OptionError(f"tags={tags!r:.40}: must be True or False; keep_tags takes a list")
    if keep_tags is None:
        return TagOptions(bool(tags), None)
    is_list = isinstance(keep_tags, Collection) and not isinstance(keep_tags, str)
    kept = list(keep_tags) if is_list else []  # type: ignore[call-overload]
    if not kept or not all(isinstance(tag, str) and tag in TAGS for tag in kept):
        raise OptionError(
            f"keep_tags={keep_tags!r:.40}: must be None or a list of tags "
            f"from {', '.join(sorted(TAGS))}"
        )
    return TagOptions(bool(tags), frozenset(kept))


@cache
def load_tagger(language: str) -> "Language":
    """Return the smallest of the language's models that is installed."""
    if language not in _LANGUAGES.split():
        raise OptionError(
            f"There are no parts of speech for the language {language!r}; "
            f"do without them, or use one of {', '.join(_LANGUAGES.split())}."
        )
    with needs_extra("tagging"):
        import spacy

    family = {"en": "en_core_web", "no": "nb_core_news"}.get(language, f"{language}_core_news")
    names = [f"{family}_{size}" for size in _SIZES]
    name = next(filter(find_spec, names), None)
    remedy = f"run `python -m spacy download {name or names[0]}`"
    if name is None:
        raise NgramError(f"spaCy's model {names[0]} is not installed; {remedy}")
    try:
        return spacy.load(name, exclude=_UNUSED)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise NgramError(f"spaCy's model {name} cannot be loaded ({cause}); {remedy}") from error


def tag_tokens(found: Tokens, language: str) -> NDArray[np.uint8]:
    """Return each owned token's index in TAGS. The model sees one sentence at a time."""
    model, ids = load_tagger(language), found.scan.tokens
    spellings = np.array(found.scan.spellings.strings(), object)
    sentences = (
        _sentence(model, spellings[ids[start:stop]].tolist(), start) for start, stop in _spans(ids)
    )
    tags = np.zeros(len(ids), np.uint8)
    for doc, (start, places) in model.pipe(sentences, as_tuples=True, batch_size=_BATCH):
        tags[start : start + len(places)] = [_NUMBERS.get(doc[at].pos_, 0) for at in places]
    return tags[found.owned]


def _spans(ids: NDArray[np.uint32]) -> Iterator[tuple[int, int]]:
    edges = np.flatnonzero((ids == BOS) | (ids == EOS)).tolist()
    for before, stop in pairwise([-1, *edges, len(ids)]):
        for start in range(before + 1, stop, MOST_AT_ONCE):
            yield start, min(start + MOST_AT_ONCE, stop)


def _sentence(
    model: "Language", words: list[str], start: int
) -> tuple["Doc", tuple[int, list[int]]]:
    """Split words as the model expects, and say which part gives each word its tag.

    A model has seen `can't` only as `ca` and `n't`, and takes the whole for a noun. So it is
    shown the parts, and the first without an apostrophe stands for the word.
    """
    from spacy.tokens import Doc

    parts: list[str] = []
    spaces: list[bool] = []
    places: list[int] = []
    norms: dict[int, str] = {}
    for word in words:
        own = [word]
        if "'" in word:
            split = model.make_doc(word)
            own = [part.text for part in split]
            norms |= {len(parts) + part.i: part.norm_ for part in split}
        places.append(len(parts) + next((i for i, part in enumerate(own) if "'" not in part), 0))
        parts += own
        spaces += [False] * (len(own) - 1) + [True]
    # The model has also seen few sentences without a stop, or with a space before a comma.
    parts.append(".")
    spaces = [space and after not in ".,:;" for space, after in zip(spaces, parts[1:], strict=True)]
    doc = Doc(model.vocab, parts, [*spaces, False])
    for place, norm in norms.items():
        doc[place].norm_ = norm
    return doc, (start, places)

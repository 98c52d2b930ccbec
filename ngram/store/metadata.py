"""What a model file says about itself, as typed records that are checked once, at load."""

from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from types import UnionType
from typing import Any, TypedDict, get_args, get_origin, is_typeddict

from ngram.markers import MARKERS
from ngram.store._trie import HIGHEST_BLEND_ORDER, HIGHEST_ORDER
from ngram.text.settings import CHARACTERS, RULES, SENTENCEPIECE, TextSettings

MAIN = "main"
CLASS_TRIES = "classes"
STUPID_BACKOFF, KNESER_NEY, ARPA = "stupid-backoff", "kneser-ney", "arpa"

_RULES_OF_FORMAT_2 = {"identifiers", "markup", "more-addresses", "number-groups", "scripts"}
_HIGHEST_ORDER_OF_FORMAT_2 = 6
_MOST_COUNTED = 2**56  # as in a trie, so that sums of counts stay within 64 bits
_CERTAIN = 2_000_000_000  # an imported probability of 1, as stored
_MOST_UNITS = 2**20  # of a network, so that its sizes stay within 32 bits


def source_trie(number: int) -> str:
    return f"source{number}"


def class_trie(number: int) -> str:
    return f"{CLASS_TRIES}{number}"


@dataclass(frozen=True)
class Codebooks:
    """The stored value that each code stands for, in each order of a quantised trie."""

    probabilities: list[list[int]]
    """Each list rises, so that codes rank as their values do."""
    backoffs: list[list[int]]


@dataclass(frozen=True)
class TrieMetadata:
    smoothing: str
    ngrams: list[int]
    """The number of n-grams of each order."""
    lost: int
    """The summed counts of the pruned unigrams."""
    spectra: list[list[int]] | None = None
    """Kneser-Ney needs how many n-grams of each order had the counts 1 to 4, before pruning."""
    codebooks: Codebooks | None = None


class NetworkShape(TypedDict):
    hidden: int
    own_rows: int
    singled_out: int


class RecurrentShape(TypedDict):
    shortlist: int
    width: int
    hidden: int


def recurrent_layers(shape: RecurrentShape) -> dict[str, tuple[int, int]]:
    """Give the numbers of outputs and inputs of each layer of a recurrent network."""
    width, hidden = shape["width"], shape["hidden"]
    return {
        "words": (shape["shortlist"], width),
        "gates": (4 * hidden, width + hidden),
        "projection": (width, hidden),
    }


class GateShape(TypedDict):
    hidden: int


@dataclass(frozen=True)
class PresetMetadata:
    classes: int
    gate: GateShape
    network: NetworkShape | None = None
    recurrent: RecurrentShape | None = None


class RecordedOptions(TypedDict, total=False):
    """The options that shape a model, and no paths. An imported model has none."""

    preset: str | None
    prune: list[int]
    max_size: int | None
    vocab_size: int | None
    min_count: int
    block: list[str]
    allow: list[str]
    keep_profanity: bool
    sample: float
    seed: int
    holdout: float


@dataclass(frozen=True)
class Metadata:
    """What a model file says about itself. The fields are named as in the file."""

    text: TextSettings
    options: RecordedOptions
    masked: bool
    """Whether `_UNK_` is in the vocabulary."""
    vocabulary: int
    unseen_markers: int
    sentences: int | None
    words: int | None
    limited: bool
    """Whether rare words were counted as `<unk>`."""
    tries: dict[str, TrieMetadata] = field(default_factory=dict)
    sources: tuple[str, ...] = ()
    mixture: PresetMetadata | None = None
    word_list: str | None = None
    """The languages whose lists widen the vocabulary, with commas between."""
    from_tables: bool = False
    """Whether some counts came from tables."""
    non_words: int = 0
    """The number of context marks and masked tokens. Format 1 counts them among its `words`."""
    tight: bool = False
    """Whether the file has the compact coding of format 3."""

    @property
    def format(self) -> int:
        """The format to write, which is 2 for as long as a reader of format 2 can use the file."""
        is_newer = (
            not _RULES_OF_FORMAT_2.issuperset(self.text.rules),
            self.mixture and self.mixture.recurrent,
            self.text.units,
            self.tight,
            "," in self.text.language + (self.word_list or ""),
            self.tries and self.order > _HIGHEST_ORDER_OF_FORMAT_2,
        )
        return 3 if any(is_newer) else 2

    @property
    def tokens(self) -> int:
        """The number of tokens in the training text, without the sentence markers."""
        return (self.words or 0) + self.non_words

    @property
    def order(self) -> int:
        return len(self.tries[MAIN].ngrams)

    @property
    def word_ids(self) -> int:
        """The number of ids, which covers the words and all the markers."""
        return self.tries[MAIN].ngrams[0]

    @property
    def smoothing(self) -> str:
        return self.tries[MAIN].smoothing

    @property
    def ngrams(self) -> list[int]:
        """The number of n-grams of each order. A marker counts only if it occurs in the text."""
        unigrams, *longer = self.tries[MAIN].ngrams
        return [unigrams - self.unseen_markers, *longer]

    @property
    def is_pruned(self) -> bool:
        """Tell whether a model that was not imported may lack some of its counts."""
        options = self.options
        return bool(any(options.get("prune", ())) or options.get("max_size") or self.from_tables)

    @property
    def is_blend(self) -> bool:
        return bool(self.sources or self.mixture)


def to_json(record: Any) -> dict[str, Any]:
    """Convert a record for `json.dumps(default=...)`, leaving out fields at their defaults."""
    if isinstance(record, TextSettings):  # whole, to show how the model reads text
        absent = () if record.units else ("units", "sentencepiece")  # as in format 2
        return {name: value for name, value in vars(record).items() if name not in absent}
    values = {each: getattr(record, each.name) for each in fields(record)}
    return {each.name: value for each, value in values.items() if value != each.default}


def require(holds: object, subject: str) -> None:
    if not holds:
        raise ValueError(f"{subject} is impossible")


def read_metadata(values: object) -> Metadata:
    """Read parsed JSON. Raise ValueError unless its values have their types and agree."""
    metadata: Metadata = from_json(Metadata, values, "metadata")
    check_text(metadata.text)
    _check_tries(metadata)
    require(metadata.vocabulary == metadata.word_ids - 2 + metadata.masked, "vocabulary")
    require(metadata.unseen_markers <= len(MARKERS), "unseen_markers")
    labels = metadata.sources
    require(len(set(labels)) == len(labels) and all(map(str.isprintable, labels)), "sources")
    if metadata.word_list is not None:
        codes = metadata.word_list.split(",")
        require(all(map(str.isalpha, codes)) and metadata.smoothing != ARPA, "word_list")
    if metadata.smoothing != ARPA:
        options = metadata.options
        require(options.keys() == RecordedOptions.__annotations__.keys(), "the set of options")
        require(0 < options["sample"] <= 1 and options["holdout"] < 1, "sample or holdout")
    if preset := metadata.mixture:
        require(0 < preset.gate["hidden"] < _MOST_UNITS, "the gate's shape")
        if shape := preset.network:
            largest = max(shape["hidden"], shape["own_rows"], shape["singled_out"])
            fits = preset.classes and shape["hidden"] and largest < _MOST_UNITS
            require(fits, "the network's shape")
        if recurrent := preset.recurrent:
            sizes = recurrent["shortlist"], recurrent["width"], recurrent["hidden"]
            require(0 < min(sizes) <= max(sizes) < _MOST_UNITS, "the recurrent network's shape")
    return metadata


def check_text(text: TextSettings) -> None:
    if unknown := set(text.rules) - set(RULES):
        raise ValueError(f"the tokeniser has no rule {min(unknown)}")
    require(text.units in ([SENTENCEPIECE] if text.sentencepiece else ["", CHARACTERS]), "units")
    pairs = text.equivalents + text.variants + text.foldings + text.capitals
    try:  # the scanner folds the other lists, which mends them
        "".join(text.abbreviations + text.roots + text.innocent + text.endings + pairs).encode()
    except UnicodeEncodeError:
        raise ValueError("a word list holds half a surrogate pair") from None
    for pair in pairs:
        sides = pair.split("=")
        require(len(sides) == 2 and all(0 < len(side) <= 4 for side in sides), "a pair of letters")


def _are_possible(codebooks: Codebooks, order: int) -> bool:
    probabilities, backoffs = codebooks.probabilities, codebooks.backoffs
    return (
        len(probabilities) == len(backoffs) == order
        and all(book[:1] == [0] and max(book) < 2**32 for book in probabilities + backoffs)
        and all(book == sorted(set(book)) and book[-1] <= _CERTAIN for book in probabilities)
    )


def _check_tries(metadata: Metadata) -> None:
    tries, classes = metadata.tries, metadata.mixture.classes if metadata.mixture else 0
    sources = list(map(source_trie, range(len(metadata.sources))))
    require(classes < len(tries), "the set of tries")
    require(tries.keys() == {MAIN, *sources, *map(class_trie, range(classes))}, "the set of tries")
    highest = HIGHEST_BLEND_ORDER if metadata.is_blend else HIGHEST_ORDER
    for name, trie in tries.items():
        order, smoothings = len(trie.ngrams), [KNESER_NEY]
        if name == MAIN:
            smoothings += [STUPID_BACKOFF] if metadata.is_blend else [STUPID_BACKOFF, ARPA]
        require(1 <= order <= highest, f"the order of tries.{name}")
        require(trie.smoothing in smoothings, f"tries.{name}.smoothing")
        require(len(MARKERS) <= trie.ngrams[0] < 2**32, f"tries.{name}.ngrams")
        require(trie.lost < _MOST_COUNTED, f"tries.{name}.lost")
        shape = [4] * order if trie.smoothing == KNESER_NEY else []
        require(list(map(len, trie.spectra or [])) == shape, f"tries.{name}.spectra")
        if trie.codebooks:
            fits = trie.smoothing == ARPA and _are_possible(trie.codebooks, order)
            require(fits, f"tries.{name}.codebooks")
    for name in sources:
        ngrams = tries[name].ngrams
        require(ngrams[0] == metadata.word_ids and len(ngrams) <= metadata.order, f"tries.{name}")


def from_json(kind: Any, value: Any, name: str) -> Any:
    """Convert `value` to the annotated type `kind`, or raise ValueError. No number is negative."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin is UnionType:  # with None
        return None if value is None else from_json(inner[0], value, name)
    if origin in (list, tuple) and type(value) is list:
        if inner[0] is str and set(map(type, value)) <= {str}:  # word lists are long
            return origin(value)
        return origin(from_json(inner[0], each, name) for each in value)
    if origin is dict and type(value) is dict:
        return {key: from_json(inner[1], each, f"{name}.{key}") for key, each in value.items()}
    if (is_dataclass(kind) or is_typeddict(kind)) and type(value) is dict:
        return _record_from_json(kind, value, name)
    if type(value) is kind and not (kind in (int, float) and not 0 <= value < 2**64):
        return value
    raise ValueError(f"{name} has an impossible value")


def _record_from_json(kind: Any, values: dict[str, Any], name: str) -> Any:
    kinds = kind.__annotations__
    if is_typeddict(kind):
        required = kind.__required_keys__
    else:
        required = {each.name for each in fields(kind) if each.default is MISSING}
    if odd := (required - values.keys()) | (values.keys() - kinds.keys()):
        raise ValueError(f"{name}.{min(odd)[:40]} is {'missing' if odd <= required else 'unknown'}")
    return kind(**{key: from_json(kinds[key], values[key], f"{name}.{key}") for key in values})

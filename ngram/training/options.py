"""Check the options of a build before any work starts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from ngram.errors import OptionError
from ngram.inputs.corpus import Corpus, Paths
from ngram.inputs.labels import Labelled
from ngram.store._trie import HIGHEST_BLEND_ORDER, HIGHEST_ORDER
from ngram.store.atomic import FilePath
from ngram.store.metadata import KNESER_NEY, STUPID_BACKOFF, RecordedOptions
from ngram.text.settings import TextSettings
from ngram.text.units import with_units
from ngram.text.wordlists import WordFiles, language_codes, text_settings
from ngram.training.word_lists import list_languages

SMOOTHINGS = (STUPID_BACKOFF, KNESER_NEY)
PRESETS = ACCURATE, BEST = "accurate", "best"

_BY_PRESET: Any = None  # stands for a default that depends on the preset
_SIZE = re.compile(r"(?i)\s*(\d+\.?\d*|\.\d+)\s*(?:([kmgt])(i?))?b?\s*")


def parse_size(flag: str, size: int | str) -> int:
    """Convert a number, or text such as 5MB (decimal) or 2GiB (binary), to bytes."""
    match = _SIZE.fullmatch(str(size))
    if match:
        number, unit, binary = match.groups()
        power = "kmgt".index(unit.lower()) + 1 if unit else 0
        if count := int(Decimal(number) * (1024 if binary else 1000) ** power):
            return count
    raise OptionError(f"{flag} {size}: is not a size; write it as in 500KB, 5MB or 1.5GB")


def whole_number(flag: str, value: object, least: int, most: int = 2**53) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        span = f"from {least} to {most}" if most < 2**53 else f"of at least {least}"
        raise OptionError(f"{flag} {value!r}: must be a whole number {span}")
    return int(value)


def _share(flag: str, value: object, excluded: int) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1 or value == excluded:
        raise OptionError(f"{flag} {value!r}: must be a share between 0 and 1, such as 0.05")
    return float(value)


def _epochs(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1000:
        raise OptionError(f"--epochs {value!r}: must be above 0 and at most 1000, such as 2 or 0.5")
    return float(value)


def _texts(flag: str, value: str | Iterable[str] | None) -> tuple[str, ...]:
    texts = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
    if value is not None and not all(isinstance(text, str) for text in texts):
        raise OptionError(f"{flag} {value!r}: must be text, or a list of texts")
    return tuple(text for text in texts if text is not None)


def _thresholds(prune: str | Sequence[int] | None, order: int) -> tuple[int, ...]:
    """Return a pruning threshold for each order, repeating the last one that was given."""
    given: list[Any] = [prune or 0]
    if isinstance(prune, str):
        given = [int(part) if part.isdecimal() else part for part in re.findall(r"[^,\s]+", prune)]
    elif isinstance(prune, Iterable):
        given = list(prune)
    counts = [whole_number("--prune", count, 0) for count in given] or [0]
    shown = ",".join(map(str, counts))
    if len(counts) > order:
        raise OptionError(f"--prune {shown}: has more thresholds than --order {order} has orders")
    if counts != sorted(counts):
        raise OptionError(f"--prune {shown}: thresholds may not fall with order; try 0,0,1")
    return tuple(counts + counts[-1:] * (order - len(counts)))


@dataclass(frozen=True, kw_only=True)
class BuildOptions:
    """The options of a build, named after the flags that docs/commands.md explains."""

    preset: str | None = None
    epochs: float | None = None
    device: str | None = None
    order: int = _BY_PRESET
    smoothing: str = _BY_PRESET
    prune: str | Sequence[int] | None = None
    max_size: int | str | None = None
    compact: bool = False
    vocab_size: int | None = None
    min_count: int = 1
    by_source: bool = False
    word_list: str | Sequence[str] | None = None
    counts: Paths | None = None

    units: FilePath | None = None
    tokenized: bool = False
    paragraphs: bool = False
    language: str | Sequence[str] | None = None
    block: Sequence[str] = ()
    block_file: WordFiles = None
    allow: Sequence[str] = ()
    keep_profanity: bool = False

    encoding: str = "utf-8"
    errors: str = "strict"
    include: Sequence[str] = ()
    column: Sequence[str] = ()
    format: str | None = None
    sample: float = 1.0
    seed: int = 0
    holdout: float = 0.0

    threads: int | None = None
    memory: int | str | None = None
    temp_dir: FilePath | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        self._apply_preset()
        order = whole_number("--order", self.order, 1, HIGHEST_ORDER)
        checked: dict[str, object] = {
            "order": order,
            "prune": _thresholds(self.prune, order),
            "min_count": whole_number("--min-count", self.min_count, 1),
            "seed": whole_number("--seed", self.seed, 0),
            "sample": _share("--sample", self.sample, 0),
            "holdout": _share("--holdout", self.holdout, 1),
        }
        for name in ("block", "allow", "include", "column"):
            checked[name] = _texts(f"--{name}", getattr(self, name))
        if self.vocab_size is not None:
            checked["vocab_size"] = whole_number("--vocab-size", self.vocab_size, 1)
        if self.epochs is not None:
            checked["epochs"] = _epochs(self.epochs)
        checked["word_list"] = self.word_lists
        if self.language is not None:
            checked["language"] = ",".join(language_codes(self.language))
        if self.threads is not None:
            checked["threads"] = whole_number("--threads", self.threads, 1, 1024)
        checked |= {"max_size": self.max_bytes, "memory": self.memory_bytes}
        if self.smoothing not in SMOOTHINGS:
            raise OptionError(f"--smoothing {self.smoothing}: must be {' or '.join(SMOOTHINGS)}")
        if self.counts is not None and (self.preset or self.by_source):
            flag = "--preset" if self.preset else "--by-source"
            raise OptionError(f"{flag} learns from running text alone; leave out --counts")
        if self.preset or self.by_source:
            self.check_blend("--preset" if self.preset else "--by-source")
        if self.units not in (None, "words") and (self.word_lists or self.counts is not None):
            flag = "--word-list" if self.word_lists else "--counts"
            raise OptionError(f"--units splits running text alone; leave out {flag}")
        if self.tokenized and self.paragraphs:
            raise OptionError("--tokenized reads each line as a sentence; leave out --paragraphs")
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def check_blend(self, cause: str) -> None:
        """Refuse an order that is too high for a blend, which `cause` calls for."""
        if self.order > HIGHEST_BLEND_ORDER:
            raise OptionError(
                f"--order {self.order}: a model with {cause} has at most {HIGHEST_BLEND_ORDER} "
                f"orders; lower --order, or build without {cause}"
            )

    def _apply_preset(self) -> None:
        if self.preset is not None and self.preset not in PRESETS:
            raise OptionError(f"--preset {self.preset}: must be {' or '.join(PRESETS)}")
        if self.order is _BY_PRESET:
            object.__setattr__(self, "order", 4 if self.preset else 3)
        if self.smoothing is _BY_PRESET:
            object.__setattr__(self, "smoothing", KNESER_NEY if self.preset else STUPID_BACKOFF)
        if self.preset:
            object.__setattr__(self, "compact", True)
        if self.preset and self.smoothing == STUPID_BACKOFF:
            raise OptionError("--preset blends Kneser-Ney probabilities; leave out --smoothing")
        if self.preset and self.cluster is not None:
            raise OptionError(
                "--preset trains its classes and weights on one machine; leave out --cluster"
            )

    @property
    def thresholds(self) -> tuple[int, ...]:
        return _thresholds(self.prune, self.order)

    @property
    def word_lists(self) -> str | None:
        """The languages of the word lists, with commas between."""
        return None if self.word_list in (None, (), []) else list_languages(self.word_list or "")

    @property
    def max_bytes(self) -> int | None:
        return None if self.max_size is None else parse_size("--max-size", self.max_size)

    @property
    def memory_bytes(self) -> int | None:
        return None if self.memory is None else parse_size("--memory", self.memory)

    def corpus(self, paths: Labelled[Paths] | Paths) -> Corpus:
        reading = self.encoding, self.errors, self.include, self.column, self.format
        return Corpus(paths, *reading, self.temp_dir)

    def text_settings(self) -> TextSettings:
        settings = text_settings(
            tokenized=bool(self.tokenized),
            paragraphs=bool(self.paragraphs),
            language=(self.word_list or "en") if self.language is None else self.language,
            block=self.block,
            block_file=self.block_file,
            allow=self.allow,
            keep_profanity=self.keep_profanity,
        )
        return with_units(settings, self.units)

    def recorded(self) -> RecordedOptions:
        return {
            "preset": self.preset,
            "prune": list(self.thresholds),
            "max_size": self.max_bytes,
            "vocab_size": self.vocab_size,
            "min_count": self.min_count,
            "block": sorted(set(self.block)),
            "allow": sorted(set(self.allow)),
            "keep_profanity": bool(self.keep_profanity),
            "sample": self.sample,
            "seed": self.seed,
            "holdout": self.holdout,
        }

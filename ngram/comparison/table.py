"""Hold the results of a comparison, and show them as a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ngram.display import html_table, printable, size_in_units, text_table
from ngram.store.atomic import FilePath

_HEADER = ("model", "size", "perplexity", "unknown", "top-1", "top-3", "keys saved", "µs")


class ComparedModel(NamedTuple):
    """One model's results. The accuracies and the savings are in percent."""

    name: str
    bytes: int
    perplexity: float
    """The perplexity over all the words that any of the models knows."""
    unknown: int
    """The tokens that this model lacks, and masked text."""
    top1: float
    top3: float
    keystroke_savings: float
    microseconds: float
    """The median time to predict three words."""


@dataclass(frozen=True, repr=False)
class Comparison:
    """A row for each model. `tokens` were scored over `vocabulary`, and `words` were typed."""

    models: tuple[ComparedModel, ...]
    tokens: int
    words: int
    vocabulary: int

    def __iter__(self) -> Iterator[ComparedModel]:
        return iter(self.models)

    def __len__(self) -> int:
        return len(self.models)

    def __getitem__(self, place: int) -> ComparedModel:
        return self.models[place]

    def __repr__(self) -> str:
        return "\n".join([*text_table([_HEADER, *self._cells()]), self._caption()])

    def _repr_html_(self) -> str:
        return html_table(self._caption(), self._cells(), _HEADER)

    def plot(self, path: FilePath) -> None:
        """Draw top-3 accuracy against size, as .png, .svg or .pdf. Needs the `analysis` extra."""
        from ngram.comparison.plot import check_plot_output, draw

        check_plot_output(path)
        draw([(each.name, [(each.bytes, each.top3)]) for each in self], path)

    def _caption(self) -> str:
        return (
            f"{self.tokens:,} tokens scored over a joint vocabulary of {self.vocabulary:,}; "
            f"{self.words:,} words typed"
        )

    def _cells(self) -> Iterator[tuple[str, ...]]:
        for each in self:
            yield (
                printable(each.name),
                size_in_units(each.bytes),
                format(each.perplexity, ",.2f" if each.perplexity < 1e9 else ".2e"),
                f"{each.unknown / self.tokens:.2%}",
                *(f"{share:.2f}%" for share in (each.top1, each.top3, each.keystroke_savings)),
                f"{each.microseconds:,.1f}",
            )

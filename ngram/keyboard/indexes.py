"""What a keyboard works out once about its model's words, and keeps for every later call."""

from functools import cached_property
from typing import TYPE_CHECKING

from ngram.keyboard.channel import Channel
from ngram.keyboard.gate import Gate
from ngram.keyboard.proofreading.passage import raw_scanner
from ngram.scoring.predictor import Predictor
from ngram.store._vocabulary import Vocabulary

if TYPE_CHECKING:
    from ngram.keyboard.lexicon import Lexicon


class Indexes:
    """The indexes of one model, each built at its first use. The model's wrappers share them."""

    def __init__(self, model: Predictor) -> None:
        self.model, self.gate = model, Gate(model.scanner)

    def __reduce__(self) -> tuple[type["Indexes"], tuple[Predictor]]:
        return Indexes, (self.model,)

    @cached_property
    def channel(self) -> Channel:
        return Channel(self.model)

    @cached_property
    def lexicon(self) -> "Lexicon":
        from ngram.keyboard.lexicon import Lexicon  # a prediction does not need it

        return Lexicon(self.channel, self.model)

    @cached_property
    def raw_gate(self) -> Gate:
        """The gate for proofreading, which masks raw text even for a model of tokenised text."""
        return Gate(raw_scanner(self.model.scanner))

    def build(self, vocabulary: Vocabulary) -> None:
        """Build now what completion needs for the model's words, or for a wrapper's."""
        self.channel.corrector.prepare(vocabulary)
        self.lexicon.dictionary.load()
        raw_scanner(self.model.scanner)  # remembered for the gate

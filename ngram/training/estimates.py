"""Estimate the memory and the file size that a job's stages will need, before they run."""

from collections.abc import Sequence

import numpy as np

from ngram.errors import LimitError
from ngram.markers import MARKERS
from ngram.store import strings
from ngram.store.file import SectionPart, file_size
from ngram.store.metadata import Metadata
from ngram.text._strings import StringTable
from ngram.text.settings import TextSettings
from ngram.training._distinct import lots
from ngram.training.options import BEST, BuildOptions

# Each trie over word classes has a (number of classes, order). It predicts from similar words.
CLASS_MODELS = ((80, 5), (224, 4), (608, 3))
GATE_HIDDEN = 32
GATE_BATCH_TOKENS = 8192
MOST_BIGRAMS = 2_500_000  # the most that clustering looks at
SHUFFLED_TOKENS = 12_000_000  # about this many are shuffled at once for a recurrent network
RANK_BYTES = 2  # for each node that --max-size ranks
WORD_LIST_BYTES = 135_000_000  # measured on the largest list, which wordfreq unpacks whole
FURTHER_LIST_BYTES = 35_000_000  # measured with four lists
SCANNING_BYTES = 28  # for each byte of text, if no word repeats

# Measured peaks over numbering, spelling and compressing the vocabulary.
_BYTES_PER_SPELLING = 250
_TEXT_COPIES = 7
_SAMPLED = 1 << 14  # spellings
_SAMPLING_MARGIN = 1.04  # five standard errors
_TOKENS_PER_CLASS = 200  # a class model is left out if the text has fewer
_WORDS_PER_CLASS = 3
_CLASS_TRIE_SHARE = 0.28  # a class trie's usual size, as a share of the main trie's
_BYTES_PER_BIGRAM = 32
_BYTES_PER_CELL = 8
_NETWORK_BYTES = 5_000_000  # the most that the network takes while it learns
_RECURRENT_BYTES = 450_000_000  # for the weights, the optimiser and one batch
_BYTES_PER_SHUFFLED = 25
_NODE_BITS = 8  # the most that an average node takes, apart from its word


def vocabulary_memory(spellings: StringTable, more: int = 0, more_bytes: int = 0) -> int:
    """Return the memory that these spellings need, with room for `more` of them."""
    text_bytes = spellings.text_bytes + more_bytes
    return _BYTES_PER_SPELLING * (len(spellings) + more) + _TEXT_COPIES * text_bytes


class VocabularySample:
    """Estimates `vocabulary_memory` of many tables together, in little memory.

    This is priority sampling: each spelling draws a random lot from its hash, and those with the
    least lot for their size are kept.
    """

    def __init__(self) -> None:
        self._ranks, self._weights = np.empty(0), np.empty(0)
        self._threshold = np.inf

    def add(self, spellings: StringTable) -> None:
        for start in range(0, len(spellings), _SAMPLED):
            drawn, lengths = lots(spellings, start, start + _SAMPLED)
            weights = _BYTES_PER_SPELLING + _TEXT_COPIES * lengths
            chosen = drawn / weights < self._threshold
            ranks = np.append(self._ranks, (drawn / weights)[chosen])
            ranks, first = np.unique(ranks, return_index=True)
            if len(ranks) > _SAMPLED:
                self._threshold = ranks[_SAMPLED]
            self._ranks = ranks[:_SAMPLED]
            self._weights = np.append(self._weights, weights[chosen])[first[:_SAMPLED]]

    @property
    def memory(self) -> int:
        return int(_SAMPLING_MARGIN * np.maximum(self._weights, 1 / self._threshold).sum())


def finished_vocabulary(vocabulary: int) -> int:
    """Return the memory that a vocabulary still needs after it has been compressed."""
    return 3 * vocabulary // 5


def class_models(tokens: int, words: int, order: int) -> list[tuple[int, int]]:
    """Return the class models that a text is large enough for. `words` excludes the markers."""
    most = min(tokens // _TOKENS_PER_CLASS, words // _WORDS_PER_CLASS)
    return [model for model in CLASS_MODELS if model[0] <= most and order > 1]


def class_trie_size(main_trie: int) -> int:
    return int(_CLASS_TRIE_SHARE * main_trie)


def clustering_memory(bigrams: int, sizes: Sequence[int]) -> int:
    cells = sum(size**2 for size in sizes)
    return _BYTES_PER_BIGRAM * min(bigrams, MOST_BIGRAMS) + _BYTES_PER_CELL * cells


def network_memory(tokens: int, weights: int = 0) -> int:
    """Return the memory that a network with this many weights needs to learn from these tokens."""
    return 4 * tokens + 12 * weights


def gate_memory() -> int:
    """Return the memory that training the gate needs, on top of the model."""
    from ngram.mixing._stream import EXAMPLE_BYTES

    return 2 * GATE_BATCH_TOKENS * EXAMPLE_BYTES


def recurrent_memory(tokens: int) -> int:
    """Return the memory that training a recurrent network needs, once PyTorch is loaded."""
    return _RECURRENT_BYTES + _BYTES_PER_SHUFFLED * min(tokens, SHUFFLED_TOKENS)


def import_memory(ngrams: int) -> int:
    """Return the working memory that keeps an import's tasks large and its threads busy.

    More gains little, since records pass through temporary files about as fast as fresh memory.
    """
    return max(125_000_000, 8 * ngrams)


def most_reserved(options: BuildOptions, vocabulary: int, tokens: int, labelled: bool) -> int:
    """Return the most memory that any stage can reserve, as it would if no n-gram repeated.

    `vocabulary` is the memory that the spellings need.
    """
    if not (options.preset or options.max_size or (labelled and options.holdout)):
        return vocabulary
    shapes = [(min(tokens, vocabulary // 256), options.order)] * (1 + labelled)
    if options.preset:
        shapes += CLASS_MODELS
    ranks = 8 * RANK_BYTES if options.max_size else 0
    bits = sum((order - 1) * (words.bit_length() + _NODE_BITS + ranks) for words, order in shapes)
    model = tokens * bits // 8
    model += min(model, 2 * (options.max_bytes or 0))  # a pruned copy, while it is compacted
    if not options.preset:
        return vocabulary + model
    clustering = clustering_memory(tokens, [size for size, _ in CLASS_MODELS])
    # The network learns from fewer bytes of tokens than this model has.
    recurrent = recurrent_memory(tokens) if options.preset == BEST else 0
    return vocabulary + max(clustering, recurrent, model + _NETWORK_BYTES + gate_memory())


def least_size(settings: TextSettings, options: BuildOptions) -> int:
    """Return a size in bytes that every model with these options exceeds, whatever its text."""
    sections: dict[str, list[SectionPart]] = {"words": [strings.compress(MARKERS).tobytes()]}
    names = ["words.ids", "words.hidden", "tries.main", "tries.main.directory"]
    if not settings.tokenized:
        sections["styles.irregular"] = [strings.compress([]).tobytes()]
        names += ["styles", "exceptions.words", "exceptions.previous", "exceptions.styles"]
    if options.preset:
        from ngram.mixing._blend import GATE_OUTPUTS, gate_inputs

        sections["mixture.gate.first"] = [bytes(2 * gate_inputs([]) * GATE_HIDDEN)]
        sections["mixture.gate.second"] = [bytes(2 * GATE_HIDDEN * GATE_OUTPUTS)]
    shortest = Metadata(settings, options.recorded(), True, 0, 0, 0, 0, True)
    return file_size(shortest, sections | {name: [] for name in names})


def check_budget(settings: TextSettings, options: BuildOptions) -> None:
    budget = options.max_bytes
    if budget is not None and budget <= (least := least_size(settings, options)):
        raise LimitError(
            f"--max-size of {budget:,} bytes cannot be met; "
            f"any model with these options takes over {least} bytes, so give a larger size"
        )

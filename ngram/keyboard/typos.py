"""Judge whether one use of a word was a slip, from the word itself and from its neighbours."""

from collections.abc import Sequence
from math import log

from ngram.keyboard.indexes import Indexes
from ngram.keyboard.runs import run_scores

_DOUBTED = 0.5
_RIVALS = 3
_MARGIN = 2.0  # natural log: by how much another word must explain the use better


def is_typo(indexes: Indexes, before: Sequence[str], word: str, after: Sequence[str]) -> bool:
    """Test whether a word is a slip, between its neighbours. All are folded tokens."""
    model, channel = indexes.model, indexes.channel
    trust = channel.doubt(model.vocabulary.folded(word)).factor
    if trust >= _DOUBTED:
        return False
    id_of = model.vocabulary.id
    context, rest = tuple(map(id_of, before)), tuple(map(id_of, after))
    rivals = channel.rivals(model.vocabulary, word, _RIVALS)
    readings = [((id_of(word),), trust), *((ids, likelihood) for ids, likelihood, _ in rivals)]
    scores = run_scores(model, [(context, ids + rest) for ids, _ in readings])
    own, *others = (
        score + log(weight) for score, (_, weight) in zip(scores, readings, strict=True)
    )
    return any(each > own + _MARGIN for each in others)

"""Leave out the suggestions that a typist has seen for this word, and passed over."""

from ngram.keyboard.gaps import Offer
from ngram.keyboard.in_full import best_with_typed, is_right, is_typed
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.suggestion import Suggestion
from ngram.keyboard.typed import typed_start
from ngram.scoring.predictor import Predictor

_LONGEST_REPLAY = 24  # letters
_DEEPEST = 50  # suggestions beyond k that are looked through


def not_yet_offered(
    predictor: Predictor, indexes: Indexes, offer: Offer, text: str, k: int
) -> list[Suggestion]:
    """List the k best new suggestions. Typing the word again spares a memory of earlier calls."""
    start, vocabulary = typed_start(text, predictor.scanner), predictor.vocabulary
    folded = vocabulary.folded
    passed: set[tuple[int, str]] = set()

    def fresh(typed: str) -> list[Suggestion]:
        letters = folded(typed[start:])
        again = sum(word.startswith(letters) and word != letters for _, word in passed)
        asked, earlier = k + min(again, _DEEPEST), 0
        while True:
            found = offer(typed, asked)
            new = [
                each
                for each in found
                if each.kind == "shortcut"
                or (each.start, folded(each.word)) not in passed
                or (
                    is_typed(vocabulary, typed, each)
                    and is_right(predictor, indexes, vocabulary, typed[each.start :], found[0].kind)
                )
            ]
            if len(new) >= k or len(found) <= earlier or asked == k + _DEEPEST:
                return best_with_typed(predictor, indexes, typed, new, k)
            asked, earlier = min(2 * asked, k + _DEEPEST), len(found)

    for stop in range(start, min(len(text), start + _LONGEST_REPLAY)):
        passed.update([(each.start, folded(each.word)) for each in fresh(text[:stop])])
    return fresh(text)

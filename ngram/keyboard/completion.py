"""Completions and corrections of the word being typed, in one ranking.

A word scores P(word | context) * P(typed | word). The second factor is 1 for a completion.
"""

from functools import partial
from math import exp
from operator import attrgetter

from ngram.keyboard._prefixes import best_matches
from ngram.keyboard.channel import correctable
from ngram.keyboard.costs import KINDS
from ngram.keyboard.digits import without_digits
from ngram.keyboard.gate import refilled
from ngram.keyboard.in_full import best_with_typed, is_real, is_right, may_displace
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.matching import completions
from ngram.keyboard.names import NAMES_BEHIND, asks_for_name, names_first
from ngram.keyboard.shortcuts import expansion
from ngram.keyboard.spaces import TypedWord, joined, split
from ngram.keyboard.suggestion import Choice, Suggestion
from ngram.keyboard.typed import follow_capitals, may_replace, opens_sentence, spelled, typed_start
from ngram.markers import MARKERS, MASKED, UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.store._vocabulary import Vocabulary
from ngram.text.settings import TextSettings

_SCORE = attrgetter("score")
_FAR_BEHIND = 1e-4  # a split with less of the best score is not worth a place
# After so many letters a completion saves few keys, so corrections count for more.
_FAVOUR, _FAVOUR_FROM = 3, 4
_DOUBTS_FROM = 4  # letters typed. Until then, a misspelling seldom outranks its word
_NEAR_KEY = exp(-KINDS["near key"])
_UNSEEN = 1e-8  # the score of a word that only the dictionary has


def suggestions(
    predictor: Predictor, indexes: Indexes, text: str, k: int, source: str | None, correct: bool
) -> list[Suggestion]:
    """List the k best that the gate admits."""
    found, vocabulary = _ungated(predictor, indexes, text, k, source, correct)
    admits = indexes.gate.admits
    for each in found:
        if not admits(vocabulary, text, each):
            break
    else:
        return found
    found = refilled(
        lambda count: _ungated(predictor, indexes, text, count, source, correct)[0],
        partial(admits, vocabulary, text),
        k,
    )
    return best_with_typed(predictor, indexes, text, found, k) if correct else found[:k]


def _ungated(
    predictor: Predictor, indexes: Indexes, text: str, k: int, source: str | None, correct: bool
) -> tuple[list[Suggestion], Vocabulary]:
    start = typed_start(text, predictor.scanner)
    forecast = predictor.forecast(text[:start], source)
    vocabulary = forecast.vocabulary
    if (earlier := vocabulary.word_start(text, start)) < start:
        forecast, start, correct = predictor.forecast(text[:earlier], source), earlier, False
    typed, settings = text[start:], predictor.scanner.settings
    place = TypedWord(forecast, text, start, source)
    respaced: list[Suggestion] = []
    if not typed:
        choices = [Choice(*each, "next") for each in forecast.top(k)]
    else:
        if asks_for_name(forecast, typed):
            choices = completions(forecast, typed, k + NAMES_BEHIND, settings)
            choices = names_first(forecast, choices)[:k]
        else:
            choices = completions(forecast, typed, k, settings)
        if correct and k and (len(typed) > 1 or len(choices) < k):
            choices, respaced = _corrected(indexes, place, k, choices)
    found = _spelled(place, choices, settings)
    if respaced:
        found = sorted(found + respaced, key=_SCORE, reverse=True)
    if not text[max(start - 1, 0) :].lstrip(" ").isalpha():
        found = [each for each in found if may_replace(text, each.start, each.word, settings)]
    if phrase := expansion(text, vocabulary, predictor.scanner):
        found.insert(0, phrase)
    distinct: dict[str, Suggestion] = {}
    for each in found:
        distinct.setdefault(each.word, each)
    found = [*distinct.values()][:k]
    if correct and typed and k:
        found = _with_typed(predictor, indexes, place, found, k)
    return found, vocabulary


def _spelled(place: TypedWord, choices: list[Choice], settings: TextSettings) -> list[Suggestion]:
    forecast, text, start, _ = place
    typed, vocabulary, first, found = text[start:], forecast.vocabulary, forecast.first, []
    for word, score, order, kind, prefix in choices:
        if prefix:  # the word then neither starts the sentence nor follows the one before
            spelling = prefix + vocabulary.spell(word, UNKNOWN, False)
            if vocabulary.cased and opens_sentence(forecast, text, start):
                spelling = vocabulary.alphabet.with_capital(spelling)
        else:  # the test spares most words a Python call
            spelling = spelled(forecast, word, text, start) if first else forecast.spell(word)
        if not typed.islower() and vocabulary.follows_capitals(word):
            spelling = follow_capitals(spelling, typed, settings)
        found.append(tuple.__new__(Suggestion, (spelling, score, order, start, kind)))
    return found


def _with_typed(
    predictor: Predictor, indexes: Indexes, place: TypedWord, found: list[Suggestion], k: int
) -> list[Suggestion]:
    """Make room for the word as it stands, if it is a right one."""
    forecast, text, start, _ = place
    typed, vocabulary, settings = text[start:], forecast.vocabulary, predictor.scanner.settings
    word = vocabulary.folded(typed)
    for each in found:
        if each.start == start and vocabulary.folded(each.word) == word:
            return found
    id_ = vocabulary.id(word)
    if unseen := vocabulary.hidden[id_]:  # as the unknown word is
        own = Suggestion(typed, _UNSEEN, 1, start, "completion")
    else:
        own = Suggestion(typed, *forecast.top(1, [id_])[0][1:], start, "completion")
    has_place = len(found) < k or may_displace(own, found[-1])
    if not (has_place and is_right(predictor, indexes, text, start, found[0] if found else None)):
        return found
    if not unseen:
        [own] = _spelled(place, [Choice(id_, own.score, own.order, own.kind)], settings)
    elif vocabulary.cased:
        spelling = follow_capitals(word, typed, settings)
        if opens_sentence(forecast, text, start):
            spelling = vocabulary.alphabet.with_capital(spelling)
        own = own._replace(word=spelling)
    if not may_replace(text, start, own.word, settings):
        return found
    if len(found) == k:
        found.remove(_least_missed(place, found))
    return sorted([*found, own], key=_SCORE, reverse=True)


def _least_missed(place: TypedWord, found: list[Suggestion]) -> Suggestion:
    """Pick the last suggestion that was on show a key ago, or else the last. The best stays."""
    forecast, text, start, _ = place
    vocabulary, earlier, k = forecast.vocabulary, text[start:-1], len(found)
    shown = best_matches(forecast, earlier, k) if earlier else forecast.top(k)
    words = {vocabulary.word(word) for word, _, _ in shown}
    return next((each for each in found[:0:-1] if vocabulary.folded(each.word) in words), found[-1])


def _corrected(
    indexes: Indexes, place: TypedWord, k: int, exact: list[Choice]
) -> tuple[list[Choice], list[Suggestion]]:
    """List the k best words, and the suggestions with a space more or less that may beat them."""
    channel, model = indexes.channel, indexes.model
    forecast, text, start, _ = place
    typed = text[start:]
    if not correctable(model, text, typed):
        return _with_letters_for_digits(model, place, k, exact), []
    choices: dict[int, Choice] = {}
    rivals = []
    for choice in exact:
        if channel.is_rare(choice.word) and not forecast.vocabulary.is_habitual(choice.word):
            word = forecast.vocabulary.word(choice.word)
            if len(typed) >= min(len(word), _DOUBTS_FROM):
                factor, rival = channel.doubt(word)
                if rival and not is_real(indexes, word):
                    choice = Choice(choice.word, choice.score * factor, *choice[2:])
                    if len(rival.words) == 1 and len(typed) < len(word):
                        rivals.append(rival)
        choices.setdefault(choice.word, choice)
    respaced = joined(channel, model, place)
    scores = [*map(_SCORE, [*choices.values(), *respaced])]
    if pairs := channel.splits(forecast.vocabulary, typed):
        # A rough score spares run-together words a long search for one word.
        frequencies = channel.frequencies
        scores.append(max(odds * frequencies[a] * frequencies[b] for a, b, odds in pairs))
    favour = _FAVOUR if len(typed) >= _FAVOUR_FROM else 1
    scores = [score / favour for score in scores]
    slips = [
        Choice(id_, favour * score, order, "correction")
        for id_, score, order in channel.corrector.corrections(forecast, typed, k, scores)
    ]
    for choice in names_first(forecast, slips) if asks_for_name(forecast, typed) else slips:
        # Completions also allow for other spellings, and layers may differ on letter case.
        choices.setdefault(choice.word, choice)
    # Letters that lead to a known misspelling count as that whole slip, with no cost for the rest.
    for (id_,), likelihood, _ in rivals:
        if forecast.vocabulary.word(id_).startswith(forecast.vocabulary.folded(typed)):
            continue
        for _, score, order in forecast.top(1, [id_]):
            meant = Choice(id_, favour * likelihood * score, order, "correction")
            choices[id_] = max(choices.get(id_, meant), meant, key=_SCORE)
    best = sorted(choices.values(), key=_SCORE, reverse=True)[:k]
    if pairs:
        bar = best[-1].score if len(best) == k else best[0].score * _FAR_BEHIND if best else 0
        respaced += split(channel, model, place, pairs, bar)
    return best, respaced


def _with_letters_for_digits(
    model: Predictor, place: TypedWord, k: int, exact: list[Choice]
) -> list[Choice]:
    """Add the one slip that a short word with digits is forgiven."""
    forecast, text, start, _ = place
    vocabulary, typed = forecast.vocabulary, text[start:]
    spellings = without_digits(model.scanner.alphabet.fold(typed), model.scanner.settings.language)
    if not spellings or model.scanner.context(text, 1)[0] == [MARKERS[MASKED]]:
        return exact
    ids = {vocabulary.id(vocabulary.folded(each)) for each in spellings}
    likelihood = _NEAR_KEY ** sum(map(str.isdigit, typed))
    meant = [
        Choice(id_, likelihood * score, order, "correction")
        for id_, score, order in forecast.top(k, [id_ for id_ in ids if not vocabulary.hidden[id_]])
    ]
    return sorted(exact + meant, key=_SCORE, reverse=True)[:k]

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
from ngram.keyboard.in_full import best_with, best_with_typed, doubt_of, is_right
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.matching import asks_for_name, completions, names_first
from ngram.keyboard.shortcuts import expansion
from ngram.keyboard.spaces import TypedWord, joined, split
from ngram.keyboard.suggestion import Choice, Suggestion
from ngram.keyboard.typed import follow_capitals, may_replace, opens_sentence, typed_start
from ngram.markers import MARKERS, MASKED, UNKNOWN
from ngram.scoring.predictor import Predictor

_SCORE = attrgetter("score")
_FAR_BEHIND = 1e-4  # a split with less of the best score is not worth a place
# After so many letters a completion saves few keys, so corrections count for more.
_FAVOUR, _FAVOUR_FROM = 3, 4
_NEAR_KEY = exp(-KINDS["near key"])
_SHOWN = 3  # how many suggestions a typist is taken to have seen at the key before
_UNSEEN = 1e-8  # the score of a word that only the dictionary has


def suggestions(
    predictor: Predictor, indexes: Indexes, text: str, k: int, source: str | None, correct: bool
) -> list[Suggestion]:
    """List the k best suggestions that the gate admits. A right word is kept among them."""
    start = typed_start(text, predictor.scanner)
    forecast = predictor.forecast(text[:start], source)
    vocabulary = forecast.vocabulary
    if (earlier := vocabulary.word_start(text, start)) < start:
        forecast, start, correct = predictor.forecast(text[:earlier], source), earlier, False
    place = tuple.__new__(TypedWord, (forecast, text, start, source))  # spares a Python call
    indexes = indexes.after(text[:start])
    found = _ranked(predictor, indexes, place, correct, k)
    if not indexes.gate.admits_all(vocabulary, text, found):
        ranked = partial(_ranked, predictor, indexes, place, correct)
        found = refilled(ranked, partial(indexes.gate.admits, vocabulary, text), k)
    if correct and len(found) > k:
        return best_with_typed(predictor, indexes, text, found, k)
    return found[:k]


def _ranked(
    predictor: Predictor, indexes: Indexes, place: TypedWord, correct: bool, k: int
) -> list[Suggestion]:
    """Rank the k best words, with any shortcut and any suggestions that move a space."""
    forecast, text, start, _ = place
    typed, settings = text[start:], indexes.settings
    respaced: list[Suggestion] = []
    if not (typed and k):
        choices = [Choice(*each, "next") for each in forecast.top(k)]
    else:
        typed = typed.translate(indexes.foldings) if indexes.foldings else typed
        keeps = correct and is_right(predictor, indexes, forecast.vocabulary, typed)
        choices = completions(forecast, typed, k + _SHOWN if keeps else k, settings)
        if correct and (len(typed) > 1 or len(choices) < k):
            choices, respaced = _corrected(indexes, place, k, choices)
        if keeps:
            choices = _kept(predictor, indexes, place, choices, k)
    found = _spelled(indexes, place, choices)
    if respaced:
        found = sorted(found + respaced, key=_SCORE, reverse=True)
    if not text[start - 1 if start else 0 :].lstrip(" ").isalpha():
        found = [each for each in found if may_replace(text, each.start, each.word, settings)]
    if shortcut := forecast.vocabulary.shortcut(text):
        found.insert(0, expansion(text, *shortcut, predictor.scanner))
    distinct: dict[str, Suggestion] = {}
    for each in found:
        distinct.setdefault(each.word, each)
    return [*distinct.values()]


def _spelled(indexes: Indexes, place: TypedWord, choices: list[Choice]) -> list[Suggestion]:
    forecast, text, start, _ = place
    typed, vocabulary, spell, found = text[start:], forecast.vocabulary, forecast.spell, []
    has_capitals = not typed.islower()
    is_after_pause = forecast.first and not opens_sentence(forecast, text, start)
    for word, score, order, kind, prefix in choices:
        if prefix or word == UNKNOWN:  # the model has no spelling for such a word in this place
            if prefix:
                spelling = prefix + indexes.spelling(vocabulary, word)
            else:
                spelling = vocabulary.folded(typed)
            if vocabulary.cased and opens_sentence(forecast, text, start):
                spelling = vocabulary.alphabet.with_capital(spelling)
        elif is_after_pause:
            spelling = indexes.spelling(vocabulary, word)
        else:
            spelling = spell(word)
        if has_capitals and not spelling.startswith(typed) and vocabulary.follows_capitals(word):
            spelling = follow_capitals(spelling, typed, indexes.settings)
        found.append(tuple.__new__(Suggestion, (spelling, score, order, start, kind)))
    return found


def _kept(
    predictor: Predictor, indexes: Indexes, place: TypedWord, choices: list[Choice], k: int
) -> list[Choice]:
    """Choose k words that include the typed one, even if the model lacks it."""
    forecast, text, start, _ = place
    typed, vocabulary = text[start:].translate(indexes.foldings), forecast.vocabulary
    beaten = choices and choices[0].kind == "correction"
    if beaten and not is_right(predictor, indexes, vocabulary, typed, "correction"):
        return choices[:k]
    id_ = vocabulary.id(vocabulary.folded(typed))
    own = next((each for each in choices if each.word == id_ and not each.prefix), None)
    if own is None:
        scored = (UNKNOWN, _UNSEEN, 1) if vocabulary.hidden[id_] else (id_, *forecast.scored(id_))
        own = Choice(*scored, "completion")
        choices = sorted([*choices, own], key=_SCORE, reverse=True)
    if len(choices) <= k:
        return choices
    # The best completions of a letter less were on show, but for any whose place that word took.
    earlier, count = typed[:-1], min(k, _SHOWN)
    best = best_matches(forecast, earlier, count) if earlier else forecast.top(count)
    shown = [each[0] for each in best]
    if earlier and vocabulary.id(vocabulary.folded(earlier)) not in shown:
        shown = shown[: count - is_right(predictor, indexes, vocabulary, earlier)]
    return best_with(own, choices, k, shown)


def _corrected(
    indexes: Indexes, place: TypedWord, k: int, exact: list[Choice]
) -> tuple[list[Choice], list[Suggestion]]:
    """List the k best words, and the suggestions with a space more or less that may beat them."""
    channel, model = indexes.channel, indexes.model
    forecast, text, start, _ = place
    typed = text[start:]
    if not correctable(model, text, typed):
        return _with_letters_for_digits(indexes, place, k, exact), []
    choices: dict[int, Choice] = {}
    rivals, vocabulary, doubted_from = [], forecast.vocabulary, channel.doubted_from
    count, known = len(typed), len(doubted_from)
    for choice in exact:
        id_ = choice.word
        if id_ < known and count >= doubted_from[id_] and not vocabulary.is_habitual(id_):
            factor, rival = doubt_of(indexes, word := vocabulary.word(id_))
            if rival:
                choice = choice.times(factor)
                if len(rival.words) == 1 and count < len(word):
                    rivals.append(rival)
        choices.setdefault(id_, choice)
    respaced = joined(channel, model, place)
    scores = [*map(_SCORE, [*choices.values(), *respaced])]
    if pairs := channel.splits(vocabulary, typed):
        # A rough score spares run-together words a long search for one word.
        frequencies = channel.frequencies
        scores.append(max([odds * frequencies[a] * frequencies[b] for a, b, odds in pairs]))
    favour = _FAVOUR if len(typed) >= _FAVOUR_FROM else 1
    slips = channel.corrector.corrections(forecast, typed, k, scores, favour)
    for choice in names_first(forecast, slips, k) if asks_for_name(forecast, typed) else slips:
        # Completions also allow for other spellings, and layers may differ on letter case.
        choices.setdefault(choice.word, choice)
    # Letters that lead to a known misspelling count as that whole slip, with no cost for the rest.
    for (id_,), likelihood, _ in rivals:
        if vocabulary.word(id_).startswith(vocabulary.folded(typed)):
            continue
        for _, score, order in forecast.top(1, [id_]):
            meant = Choice(id_, favour * likelihood * score, order, "correction")
            choices[id_] = max(choices.get(id_, meant), meant, key=_SCORE)
    best = sorted(choices.values(), key=_SCORE, reverse=True)[: max(k, len(exact))]
    if pairs:
        bar = best[k - 1].score if len(best) >= k else best[0].score * _FAR_BEHIND if best else 0
        respaced += split(channel, model, place, pairs, bar)
    if respaced and len(best) >= k:
        respaced = [each for each in respaced if each.score >= best[k - 1].score]
    return best, respaced


def _with_letters_for_digits(
    indexes: Indexes, place: TypedWord, k: int, exact: list[Choice]
) -> list[Choice]:
    """Add the one slip that a short word with digits is forgiven."""
    forecast, text, start, _ = place
    model, vocabulary, typed = indexes.model, forecast.vocabulary, text[start:]
    spellings = without_digits(model.scanner.alphabet.fold(typed), indexes.settings.language)
    if not spellings or model.scanner.context(text, 1)[0] == [MARKERS[MASKED]]:
        return exact
    ids = {vocabulary.id(vocabulary.folded(each)) for each in spellings}
    likelihood = _NEAR_KEY ** sum(map(str.isdigit, typed))
    meant = [
        Choice(id_, likelihood * score, order, "correction")
        for id_, score, order in forecast.top(k, [id_ for id_ in ids if not vocabulary.hidden[id_]])
    ]
    return sorted(exact + meant, key=_SCORE, reverse=True)[: max(k, len(exact))]

"""Completions and corrections of the word being typed, in one ranking.

A word scores P(word | context) * P(typed | word). The second factor is 1 for a completion.
"""

from functools import partial
from operator import attrgetter

from ngram.keyboard import channel, ranking
from ngram.keyboard._prefixes import best_matches, correctable
from ngram.keyboard.digits import corrected_digits
from ngram.keyboard.gate import refilled
from ngram.keyboard.in_full import best_with_typed, doubt_of, is_right
from ngram.keyboard.matching import joined_words
from ngram.keyboard.shortcuts import expansion
from ngram.keyboard.spaces import TypedWord, joined, split
from ngram.keyboard.suggestion import Suggestion
from ngram.keyboard.typed import (
    follow_capitals, is_symbol, may_replace, opens_sentence, typed_start,
)

cimport cython
from libcpp.vector cimport vector

from ngram._types cimport UNKNOWN, u32
from ngram.keyboard._prefixes cimport Choice, new_choice
from ngram.scoring._forecast cimport Forecast, ScoredWord
from ngram.store._vocabulary cimport Vocabulary

cdef enum:
    LONGEST_PLAIN = 64  # letters
    LONG_WORD = 4  # letters

cdef double FAVOUR = ranking.FAVOUR, FAR_BEHIND = ranking.FAR_BEHIND, NO_NAME = ranking.NO_NAME
cdef double OVERLOOKED = ranking.OVERLOOKED, UNSEEN = ranking.UNSEEN, RECENT = ranking.RECENT
cdef double JOIN = channel.JOIN, LIFT = channel.LIFT
cdef Py_ssize_t FAVOUR_FROM = ranking.FAVOUR_FROM, NAMES_BEHIND = ranking.NAMES_BEHIND
cdef Py_ssize_t SHOWN = ranking.SHOWN, RECENT_CHARACTERS = ranking.RECENT_CHARACTERS
cdef object SCORE = attrgetter("score")


def suggestions(
    predictor, indexes, str text not None, Py_ssize_t k, source, bint correct, bint repeat=True
):
    """List the k best suggestions that the gate admits. A right word is kept among them.

    A caller that will leave out the words which it has already shown gives `repeat=False`.
    """
    cdef Ranking call = Ranking.__new__(Ranking)
    call.open(predictor, indexes, text, source, correct, repeat)
    cdef list found = call.ranked(k)
    if not call.admits_all(found):
        found = refilled(call.ranked, partial(call.indexes.gate.admits, call.vocabulary, text), k)
    if len(found) <= k:
        return found
    return best_with_typed(predictor, call.indexes, text, found, k) if call.correct else found[:k]


cdef Py_ssize_t plain_start(str text, Py_ssize_t stop) noexcept:
    """Find where text[:stop] has its last word, if that is plain ASCII letters. Else give -1."""
    cdef Py_ssize_t start = stop
    while start and stop - start < LONGEST_PLAIN and c'a' <= <u32>text[start - 1] | 32 <= c'z':
        start -= 1
    return start if start == 0 or text[start - 1] == " " else -1


cdef inline bint is_in_word(Py_UCS4 letter) noexcept:
    return letter.isalpha() or letter in "'’"


cdef u32 id_of(Vocabulary vocabulary, str typed) except? 0:
    cdef u32 word = vocabulary.id(vocabulary.folded(typed))
    if word >= vocabulary.size:
        raise IndexError("the word is outside the vocabulary")
    return word


cdef Choice find(list choices, u32 word):
    cdef Choice each
    for each in choices:
        if each.word == word:
            return each
    return None


cdef bint has_correction(list choices) except -1:
    cdef Choice each
    for each in choices:
        if each.kind == "correction":
            return True
    return False


cdef list distinct(list choices):
    """Keep the first choice of each word."""
    cdef dict first = {}
    cdef Choice each
    for each in choices:
        first.setdefault(each.word, each)
    return list(first.values())


cdef inline double score_at(list choices, Py_ssize_t place):
    return (<Choice?>choices[place]).score


@cython.final
cdef class Ranking:
    """Ranks the suggestions for one text, whose last word starts at `start`."""

    cdef object predictor, indexes, source
    cdef object channel  # built only once a correction is sought
    cdef Forecast forecast
    cdef Vocabulary vocabulary
    cdef str text, history  # the second stops at `start`
    cdef str typed  # with the letters that the leading language reads in its own way
    cdef str letters  # the same, folded
    cdef Py_ssize_t start
    cdef bint correct, repeat
    cdef bint follows_space  # or starts the text
    cdef bint asks_for_name  # by a first capital that the start of a sentence does not explain

    cdef int open(self, predictor, indexes, str text, source, bint correct, bint repeat) except -1:
        cdef Py_ssize_t earlier, start = plain_start(text, len(text))
        if start < 0:
            start = typed_start(text, predictor.scanner)
        history = text[:start]
        cdef Forecast forecast = <Forecast?>predictor.forecast(history, source)
        earlier = forecast.vocabulary.word_start(text, start)
        if earlier < start:
            history, start, correct = text[:earlier], earlier, False
            forecast = <Forecast?>predictor.forecast(history, source)
        self.predictor, self.indexes, self.source = predictor, indexes.after(history), source
        self.forecast, self.vocabulary = forecast, forecast.vocabulary
        self.text, self.history, self.typed, self.start = text, history, text[start:], start
        self.follows_space = start == 0 or text[start - 1] == " "
        self.correct, self.repeat = correct, repeat
        if foldings := self.indexes.foldings:
            self.typed = self.typed.translate(foldings)
        self.letters = self.vocabulary.folded(self.typed)
        if self.typed and self.vocabulary.cased and not forecast.first:
            self.asks_for_name = self.typed[0].isupper()
        return 0

    cpdef list ranked(self, Py_ssize_t k):
        """Rank the k best words, with any shortcut and any suggestions that move a space."""
        cdef list found, respaced = []
        cdef str text = self.text
        if self.typed and k:
            found = self.spelled(self.choices(k, respaced))
        else:
            found = self.spelled(self.next_words(k))
        if respaced:
            found = sorted(found + respaced, key=SCORE, reverse=True)
        if not (self.follows_space and self.typed.isalpha()):
            settings = self.indexes.settings
            found = [each for each in found if may_replace(text, each.start, each.word, settings)]
        if shortcut := self.vocabulary.shortcut(text):
            found.insert(0, expansion(text, *shortcut, self.predictor.scanner))
        cdef dict first = {}
        for suggestion in found:
            first.setdefault((<tuple>suggestion)[0], suggestion)
        return found if len(first) == len(found) else list(first.values())

    cdef bint admits_all(self, list found) except -1:
        gate = self.indexes.gate
        cdef set plain = gate.plain
        cdef Py_ssize_t start
        for each in found:
            word, start = (<tuple>each)[0], (<tuple>each)[3]
            if start == self.start and self.follows_space:
                if word in plain or not gate.bars_next(self.history, word):
                    continue
            if not gate.admits(self.vocabulary, self.text, each):
                return False
        return True

    cdef list next_words(self, Py_ssize_t k):
        cdef vector[ScoredWord] best
        self.forecast.best(k, NULL, &best)
        return [new_choice(each.word, each.score, each.order, "next") for each in best]

    cdef list choices(self, Py_ssize_t k, list respaced):
        """List the k best words, and add to `respaced` what may beat them."""
        cdef str typed = self.typed
        cdef bint keeps = self.correct and self.is_right_word(typed, None)
        cdef u32 own = id_of(self.vocabulary, typed) if keeps else UNKNOWN
        cdef list shown = self.shown(k) if keeps and self.repeat else []
        cdef Choice each
        cdef list exact = self.completions(k, [each for each in shown if each.word != own])
        cdef list best = exact
        if self.correct and (len(typed) > 1 or len(exact) < k):
            if typed.isalpha() or self.is_correctable():
                best = self.corrected(exact, k, respaced)
            else:
                scanner, language = self.indexes.model.scanner, self.indexes.settings.language
                best = corrected_digits(scanner, language, self.forecast, self.text, self.start, k)
                best = sorted(exact + best)
        best = self.kept(best, k, own, shown) if keeps else best[:k]
        # The test scans the text, so it waits until there is a correction to take back.
        if (respaced or has_correction(best)) and typed.isalpha() and not self.is_correctable():
            respaced.clear()
            return self.kept(exact, k, own, shown) if keeps else exact[:k]
        return best

    cdef bint is_right_word(self, str typed, best) except -1:
        return is_right(self.predictor, self.indexes, self.vocabulary, typed, best)

    cdef bint is_correctable(self) except -1:
        return correctable(self.indexes.model, self.text, self.text[self.start:])

    cdef object place(self):
        return tuple.__new__(TypedWord, (self.forecast, self.text, self.start, self.source))

    cdef list completions(self, Py_ssize_t k, list besides):
        """List the k best completions, and one more for each of `besides` that is a completion."""
        cdef Py_ssize_t count = k + NAMES_BEHIND * self.asks_for_name
        cdef list found = self.whole_words(self.typed, count, besides)
        if self.correct and not self.repeat and not self.predictor.reads_lines:
            found = distinct(sorted(found + self.recent()))[:count]
        if len(found) < count and not self.typed.isalpha():
            found += joined_words(
                self.vocabulary, self.indexes.settings, self.whole_words, self.typed,
                count - len(found), found,
            )
        return self.names_first(found, k + len(besides)) if self.asks_for_name else found

    cpdef list whole_words(self, str typed, Py_ssize_t k, list besides=None):
        """List the best words that start as typed, or with another spelling that is no slip."""
        if len(typed) == 1 and typed.isascii():  # has no other spelling
            return best_matches(self.forecast, typed, k, None, besides)
        cdef str letters = self.letters if typed is self.typed else self.vocabulary.folded(typed)
        cdef Py_ssize_t known = len(letters)
        cdef list found = []
        cdef Choice each
        # A long word often has a slip. The tree tells that for free, as corrections read it too.
        if self.correct and known >= LONG_WORD and letters.isalpha():
            known = self.indexes.channel.corrector.known_letters(self.vocabulary, letters)
        if known == len(letters):
            found = best_matches(self.forecast, typed, k, None, besides)
        cdef Py_ssize_t count = len(found)
        spellings = self.indexes.spellings
        site = spellings.first_site(letters)
        if site is None or site.start() > known:
            return found
        for first, last, weight in spellings.others(self.vocabulary, letters):
            found += [each.times(weight) for each in best_matches(self.forecast, first, k, last)]
        return found if len(found) == count else distinct(sorted(found))[:max(k, count)]

    cdef list recent(self):
        """List the completions that the text has had lately, with raised scores."""
        cdef str text = self.history[max(self.start - RECENT_CHARACTERS, 0):]
        cdef dict uses = {}
        cdef u32 word
        if self.vocabulary.cased:
            text = text.lower()
        cdef Py_ssize_t stop, start = text.find(self.letters) if self.letters else -1
        while start >= 0:
            stop = start + len(self.letters)
            while stop < len(text) and is_in_word(text[stop]):
                stop += 1
            if start == 0 or not is_in_word(text[start - 1]):
                word = id_of(self.vocabulary, text[start:stop])
                uses[word] = uses.get(word, 0) + 1
            start = text.find(self.letters, stop)
        return [
            new_choice(
                word, self.forecast.score(word) + RECENT * count, self.forecast.order(word),
                "completion",
            )
            for word, count in uses.items()
            if not self.vocabulary.is_hidden[word]
        ]

    cdef list names_first(self, list choices, Py_ssize_t k):
        """List the k best of a ranking, once the words that have no capital here score less."""
        cdef list names = [], others = []
        cdef Choice each
        for each in choices:
            if len(names) == k or len(others) == k and each.score < score_at(others, k - 1):
                break
            if not self.forecast.spell(each.word).islower():
                names.append(each)
            elif len(others) < k:
                others.append(each.times(NO_NAME))
        return sorted(names + others)[:k]

    cdef list corrected(self, list exact, Py_ssize_t k, list respaced):
        """Rank completions with corrections, and add to `respaced` what may beat the k best."""
        self.channel = self.indexes.channel
        frequencies = self.channel.frequencies
        cdef double favour = FAVOUR if len(self.typed) >= FAVOUR_FROM else 1, bar = 0
        cdef list rivals = [], best = self.doubted(exact, self.channel.doubted_from, rivals)
        cdef Choice each
        if not self.typed.isalpha() and is_symbol(self.typed[len(self.typed) - 1]):
            return sorted(best)  # a correction would take a place, and then fail `may_replace`
        self.add_joined(score_at(best, k - 1) if len(best) >= k else 0, respaced)
        cdef list scores = [each.score for each in best] + [one.score for one in respaced]
        cdef list pairs = self.channel.corrector.splits(self.vocabulary, self.letters)
        if pairs:  # a rough score spares run-together words a long search for one word
            scores.append(max([odds * frequencies[a] * frequencies[b] for a, b, odds in pairs]))
        cdef list slips = self.channel.corrector.corrections(
            self.forecast, self.typed, k, scores, favour
        )
        if slips:
            # Completions also allow for other spellings, and layers may differ on letter case.
            slips = self.names_first(slips, k) if self.asks_for_name else slips
            best = distinct(best + slips) if best else slips
        if rivals:
            best = distinct(sorted(best + self.meant(rivals, favour)))
        best.sort()
        cdef double least = score_at(best, k - 1) if len(best) >= k else 0
        if respaced:
            respaced[:] = [one for one in respaced if one.score >= least]
        if best:
            bar = max(least, score_at(best, 0) * FAR_BEHIND)
        for first, second, likelihood in pairs:
            if weight := self.split_weight(first, second, likelihood, bar):
                respaced += split(self.indexes.model, self.place(), first, second, weight, least)
        return best

    cdef list doubted(self, list exact, doubted_from, list rivals):
        """Lower the completions that may be a corpus's misspellings, and list their `rivals`."""
        cdef Py_ssize_t count = len(self.typed), known = len(doubted_from)
        cdef list found = []
        cdef Choice each
        for each in exact:
            if each.word < known and count >= <Py_ssize_t>doubted_from[each.word]:
                if not self.vocabulary.is_habitual(each.word):
                    word = self.vocabulary.word(each.word)
                    factor, rival = doubt_of(self.indexes, word)
                    if rival:
                        each = each.times(factor)
                        if len(rival.words) == 1 and count < len(word):
                            rivals.append(rival)
            found.append(each)
        return found

    cdef list meant(self, list rivals, double favour):
        """Take letters that lead to a known misspelling as that slip, with no cost for the rest."""
        return [
            new_choice(word, favour * rival.likelihood * score, order, "correction")
            for rival in rivals
            if not self.vocabulary.word(rival.words[0]).startswith(self.letters)
            for word, score, order in self.forecast.top(1, rival.words)
        ]

    cdef int add_joined(self, double bar, list respaced) except -1:
        """Add the word that the typed letters make with the one before, if it may pass `bar`."""
        cdef str text = self.text
        cdef Py_ssize_t stop = self.start - 1
        if stop < 1 or not self.follows_space or text[stop - 1] in ',;!?)"':  # never in a word
            return 0
        model = self.indexes.model
        cdef Vocabulary known = <Vocabulary?>model.vocabulary
        cdef Py_ssize_t opening = plain_start(text, stop)
        if opening >= 0:
            head = text[opening:stop]
        else:  # the scanner would drop the last mark of `don'` or `well-`
            mark = "" if text[stop - 1].isalnum() else text[stop - 1]
            head = "".join(model.scanner.context(text[:stop - len(mark)], 1)[0]) + mark
        letters = known.folded(head + text[self.start:])
        if not (head and self.channel.corrector.may_be_word(known, letters)):
            return 0
        cdef u32 whole = id_of(known, letters)
        if known.is_hidden[whole] or self.vocabulary.hidden[whole]:
            return 0
        frequencies = self.channel.frequencies
        cdef u32 first = id_of(known, head)
        if first == UNKNOWN or JOIN * LIFT * frequencies[whole] >= bar * frequencies[first]:
            respaced += joined(self.channel, model, self.place(), whole)
        return 0

    cdef double split_weight(self, u32 first, u32 second, double likelihood, double bar) except -1:
        """Give all of two words' score but the second's, or 0 if they cannot pass `bar`."""
        frequencies = self.channel.frequencies
        cdef double lifted = <double>frequencies[second] * LIFT
        if likelihood * <double>frequencies[first] * LIFT * lifted < bar:
            return 0
        likelihood *= self.forecast.score(first)
        return likelihood if likelihood * min(lifted, 1) >= bar else 0

    cdef list shown(self, Py_ssize_t k):
        """List the best completions of a letter less, which the typist has passed over."""
        cdef Py_ssize_t count = min(k, SHOWN)
        if len(self.typed) > 1:
            return best_matches(self.forecast, self.typed[:len(self.typed) - 1], count)
        return self.next_words(count)

    cdef list kept(self, list choices, Py_ssize_t k, u32 word, list shown):
        """Choose k words that include the typed `word`, even if the model lacks it.

        The completions that were `shown` a key ago are the first to lose their places.
        """
        cdef Choice each, own = None
        if choices and (<Choice>choices[0]).kind == "correction":
            if not self.is_right_word(self.typed, "correction"):
                return choices[:k]
        for each in choices:
            if each.word == word and not each.prefix:
                own = each
        if own is None:
            own = new_choice(UNKNOWN, UNSEEN, 1, "completion")
            if not self.vocabulary.is_hidden[word]:
                own.word, own.score = word, self.forecast.score(word)
                own.order = self.forecast.order(word)
        choices = choices[:k + len(shown)]
        if own not in choices:
            choices = sorted([*choices, own])
        if len(choices) > k and len(shown) == min(k, SHOWN) and self.lost_its_place(shown, choices):
            shown = shown[:len(shown) - 1]
        while len(choices) > k:
            del choices[weakest(choices, own, shown)]
        return choices

    cdef bint lost_its_place(self, list shown, list choices) except -1:
        """Test whether a choice is the last of `shown`, and gave way to a word typed in full."""
        cdef str earlier = self.typed[:len(self.typed) - 1]
        if not earlier or find(choices, (<Choice>shown[len(shown) - 1]).word) is None:
            return False
        cdef u32 word = id_of(self.vocabulary, earlier)
        return find(shown, word) is None and self.is_right_word(earlier, None)

    cdef list spelled(self, list choices):
        cdef Forecast forecast = self.forecast
        cdef Vocabulary vocabulary = self.vocabulary
        cdef str spelling, typed = self.text[self.start:]
        cdef bint has_capitals = not typed.islower()
        cdef bint opens = forecast.first and opens_sentence(forecast, self.text, self.start)
        cdef list found = []
        cdef Choice each
        for each in choices:
            if each.prefix or each.word == UNKNOWN:  # the model has no spelling for it here
                if each.prefix:
                    spelling = each.prefix + self.indexes.spelling(vocabulary, each.word)
                else:
                    spelling = vocabulary.folded(typed)
                if vocabulary.cased and opens:
                    spelling = vocabulary.alphabet.with_capital(spelling)
            elif forecast.first and not opens:
                spelling = self.indexes.spelling(vocabulary, each.word)
            else:
                spelling = forecast.spell(each.word)
            if has_capitals and not spelling.startswith(typed):
                if vocabulary.follows_capitals(each.word):
                    spelling = follow_capitals(spelling, typed, self.indexes.settings)
            fields = spelling, each.score, each.order, self.start, each.kind
            found.append(tuple.__new__(Suggestion, fields))
        return found


cdef Py_ssize_t weakest(list choices, Choice own, list shown) except -1:
    """Find the place of the choice with the least claim to one. The typed word always has one."""
    cdef Py_ssize_t place, found = 0
    cdef double claim, least = -1
    cdef Choice each
    for place in range(len(choices)):
        each = choices[place]
        claim = each.score
        # A typist who has typed past a word was not watching, so a correction is not passed over.
        if each.kind == "completion" and find(shown, each.word) is not None:
            claim *= OVERLOOKED
        if each is not own and (claim <= least or least < 0):
            found, least = place, claim
    return found

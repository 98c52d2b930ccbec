"""Learning doubts the first use of a likely slip."""

import pytest

import ngram
from ngram.personal import vocabulary


@pytest.fixture(scope="module")
def model():
    common = ["going to the store", "i want to go", "i want to eat", "we sat by them"] * 20_000
    return ngram.build_from_lines([*common, "teh", "sticky eatt", "a brooch"])


@pytest.fixture
def me(model, tmp_path):
    with ngram.Personal(model, tmp_path / "me.db") as opened:
        yield opened


SLIPS = [("going to ", "teh", "the"), ("i want to ", "eatt", "eat"), ("going to ", "hte", "the")]


@pytest.mark.parametrize(("before", "slip", "meant"), SLIPS)
def test_one_use_changes_nothing_and_the_second_counts(me, model, tmp_path, before, slip, meant):
    me.learn(before + slip)
    with ngram.Personal(model, tmp_path / "me.db") as other:
        for each in (me, other):
            assert each.probability(slip, before) <= model.probability(slip, before)
            assert each.complete(before + slip, 1) == [meant]
            assert each.check(before + slip)[0].words[0] == meant
            assert sum(each.probability(word, before) for word in each.vocabulary) == pytest.approx(
                1
            )
        me.learn(before + slip)
        assert other.complete(before + slip, 1) == [slip]


@pytest.mark.parametrize(("before", "slip", "meant"), SLIPS)
def test_adding_ends_the_doubt(me, before, slip, meant):
    me.learn(before + slip)
    me.add(slip)
    assert me.complete(before + slip, 1) == [slip]


@pytest.mark.parametrize("text", ["i want to brooch", "i want to Goo", "sticky eatt"])
def test_a_rare_word_a_name_and_a_word_that_fits_count_at_once(me, model, text):
    me.learn(text)
    word = text.split()[-1]
    assert me.probability(word, "we sat") > 10 * model.probability(word, "we sat")


def test_a_doubted_word_is_no_context(me):
    me.learn("going to teh brooch")
    assert me.probability("brooch", "we teh") < 2 * me.probability("brooch", "we sat")


def test_words_learned_one_by_one_are_ranked_as_after_opening(me, model, tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary, "_MOST_RECENT", 2)
    names = [f"Qu{letter}x" for letter in "abcdefg"]
    for count, name in enumerate(names, 1):
        me.learn(f"we sat by {name}\n" * (1 + count % 3 + 1) + "by Quax")
        assert sorted(me.complete("by qu", 9, correct=False)) == names[:count]
    with ngram.Personal(model, tmp_path / "me.db") as again:
        for text in ("", "we sat by", "Qucx to"):
            scores = {each.word: each.score for each in again.rank(text, 99)}
            assert {each.word: each.score for each in me.rank(text, 99)} == pytest.approx(scores)
            assert [each.score for each in me.rank(text)] == pytest.approx([*scores.values()][:3])

"""Words with symbols, and the forms of a forgotten word."""

import pytest

import ngram

SYMBOLIC = ["C++", ".NET", "C#", "node.js", "F#", "Yahoo!", "TCP/IP"]


@pytest.mark.parametrize("word", SYMBOLIC)
def test_a_word_with_symbols_is_kept_as_given(me, tmp_path, word):
    me.add(word)
    assert me.words() == me.added() == [word]
    assert word in me.predict("", 99)
    for before in ("", "i want ", "i want (", "i want\n"):
        for typed in range(1, len(word) + 1):
            found = me.suggest(before + word[:typed].lower())
            assert (word, len(before)) in [(each.word, each.start) for each in found]
    assert me.probability(word) > 1e-4
    assert sum(map(me.probability, me.vocabulary)) == pytest.approx(1)
    me.block(word)
    assert me.blocked() == [word.lower()]
    assert word not in me.predict("", 99) + me.complete(word[:-1], 99)
    me.unblock(word)
    assert me.complete(word[:-1])[0] == word
    me.forget(word)
    assert me.words() == []
    assert word.lower().encode() not in (tmp_path / "me.db").read_bytes().lower()


def test_a_full_stop_does_not_start_a_word(me):
    before = me.complete("i want to go.")
    me.add(".NET")
    assert me.complete("i want to go.") == before


def test_symbols_tell_words_apart(me):
    me.learn("we use C and C")
    me.block("C#")
    me.forget("C++")
    assert "C" in me.words()
    me.add("C++")
    me.forget("C")
    assert "C++" in me.words()
    assert "C" not in me.words()


def test_a_sentences_punctuation_is_not_part_of_a_word(me):
    me.learn("to Lyme")
    me.block('"Go."')
    me.forget("Lyme,")
    assert (me.blocked(), me.words()) == (["go"], ["to"])


@pytest.mark.parametrize(
    "text", ["(bo@example.org)", "bo@host", "4111/1111/1111/1111", "C++5550109999", "C+" * 40]
)
def test_symbols_let_nothing_private_in(me, text):
    for change in (me.add, me.block):
        with pytest.raises(ngram.OptionError, match="never stored"):
            change(text)


@pytest.mark.parametrize("text", ["a\tb", "a\0b", "a\ud800", "<s>", "++"])
def test_what_is_no_word_is_refused(me, text):
    with pytest.raises(ngram.OptionError, match="one at a time"):
        me.add(text)


def test_every_form_of_a_forgotten_word_goes(me, tmp_path):
    me.learn("l'Quux d’Quux Quux'll Quux'd dell'Quux anti-Quux's Quuxes Quux2 #goquux MyQuux stay")
    me.add("Quux.js")
    me.forget("Quux")
    assert me.words() == ["stay"]
    assert b"quux" not in (tmp_path / "me.db").read_bytes().lower()


def test_other_words_that_share_its_letters_stay(me):
    me.learn("Don don't London done Don's की क")
    me.forget("Don")
    me.forget("क")
    assert set(me.words()) == {"don't", "London", "done", "की"}


def test_text_that_was_learned_in_parts_is_not_taken_for_forgotten(me):
    me.learn("ask Quux/Zorp")
    with pytest.raises(ngram.OptionError, match="stored as 2 words"):
        me.forget("Quux/Zorp")


def test_candidates_are_read_as_the_model_reads_them(me):
    me.learn("i want to Lyme")
    assert me.probability("Lyme.", "to") == me.probability("lyme", "to") > 0
    assert me.probability("a@example.org", "to") == me.probability("zxqv", "to")
    with pytest.raises(ngram.OptionError, match="several words"):
        me.probability("to go")


def offered(keyboard):
    return {word.lower() for word in keyboard.predict("a", 999)}


@pytest.mark.parametrize("tokenized", [False, True])
def test_blocking_a_word_hides_its_forms_and_no_others(tmp_path, tokenized):
    known = "plan Plan's plans ex-plan planes planet AirPlan Don don't Don's e e-mail"
    model = ngram.build_from_lines([f"a {known}"], tokenized=tokenized)
    forms = {"plan", "plan's", "plans", "ex-plan", "don", "don's", "e"}
    forms |= {"quux", "quux's", "l'quux", "quuxes", "myquux"}
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.learn("a Quux Quux's l'Quux Quuxes MyQuux Quuxley plans\n" * 2)
        before = offered(me)
        for word in ("plan", "Don", "e", "Quux"):
            me.block(word)
        assert before - offered(me) == forms
        assert (me.words(), me.complete("a quu")) == (["Quuxley", "a"], ["Quuxley"])
        me.learn("Quux'll Quux'll")
        with ngram.Personal(model, tmp_path / "me.db") as again:
            assert offered(again) == offered(me)
        for word in me.blocked():
            me.unblock(word)
        assert offered(me) == before


def test_a_form_stays_hidden_while_any_of_its_words_is_blocked_unless_it_is_added(me):
    me.learn("Quux-Zorp Quux-Zorp")
    me.block("Quux")
    me.block("Zorp")
    me.unblock("Quux")
    assert "quux-zorp" not in offered(me)
    me.add("Quux-Zorp")
    assert "quux-zorp" in offered(me)

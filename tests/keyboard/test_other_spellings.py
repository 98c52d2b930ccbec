"""Spellings that are no slips, so that they are completed without correction."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngram
from ngram.keyboard.hangul import continuations
from ngram.text._scanner import Alphabet

LINES = {
    "de": ["die Straße ist schön", "das ist für die neue Größe", "wir müssen grüßen"],
    "fr": ["un cœur et un ordinateur", "voici l'orange", "un ordre", "un ordre", "un œuf"],
    "en": ["it is known", "a well-kept secret", "he is kind", "he is kind", "a job", "a joke"],
    "ko": ["안녕하세요 여러분", "과자 닭고기 하나 달걀", "의사 읽어요 있다 이쪽"],
}


def model_of(language, **options):
    return ngram.build_from_lines(LINES[language], language=language, **options)


@pytest.mark.parametrize(
    ("language", "typed", "word"),
    [
        ("de", "strasse", "Straße"),
        ("de", "stras", "Straße"),
        ("de", "schoen", "schön"),
        ("de", "fue", "für"),
        ("de", "neue", "neue"),
        ("de", "groesse", "Größe"),
        ("de", "grösse", "Größe"),
        ("de", "muessen", "müssen"),
        ("fr", "coeur", "cœur"),
        ("fr", "Oeu", "Œuf"),
        ("fr", "l'ordinat", "l'ordinateur"),
        ("fr", "L\u2019ordinat", "L\u2019ordinateur"),
        ("fr", "d'oeu", "d'œuf"),
        ("fr", "jaune-d'oeu", "jaune-d'œuf"),
        ("en", "well-kn", "well-known"),
        ("en", "not-well-kn", "not-well-known"),
        ("ko", "안녀", "안녕하세요"),
        ("ko", "안ㄴ", "안녕하세요"),
        ("ko", "안녕핫", "안녕하세요"),
        ("ko", "ㄱ", "과자"),
        ("ko", "고", "과자"),
        ("ko", "으", "의사"),
        ("ko", "한", "하나"),
        ("ko", "일", "읽어요"),
    ],
)
def test_the_only_completion(language, typed, word):
    found = model_of(language).suggest(f"so {typed}", correct=False)
    assert [(each.word, each.kind, each.start) for each in found] == [(word, "completion", 3)]


def test_a_compound_final_may_stay_or_part():
    assert set(model_of("ko").complete("닭", correct=False)) == {"닭고기", "달걀"}


def test_a_finished_syllable_stays_as_it_is():
    assert model_of("ko").complete("아녕", correct=False) == []


def test_every_syllable_is_reached_from_the_one_before_its_last_letter():
    for code in range(0xAC00, 0xAC00 + 21 * 28):
        open_syllable = code - (code - 0xAC00) % 28
        for letter in {"ㄱ", chr(open_syllable)} - {chr(code)}:
            assert any(first <= chr(code) <= last for first, last in continuations(letter))
        assert all(first <= last for first, last in continuations(chr(code)))


def test_words_seen_whole_come_first_and_once():
    found = model_of("en").suggest("he is well-k", 5, correct=False)
    assert [each.word for each in found] == ["well-kept", "well-kind", "well-known"]
    assert found[0].score > found[1].score
    model = ngram.build_from_lines(["l'orange", "une orange"], language="fr")
    assert model.complete("de l'or", correct=False) == ["l'orange"]


def test_no_masked_word_is_formed():
    model = model_of("en", block=["odd-job", "quelmorra"])
    assert model.complete("an odd-jo", correct=False) == ["odd-joke"]
    assert model.complete("a quelmorra-jo", correct=False) == []


def test_no_word_is_formed_of_what_a_typist_blocked(tmp_path):
    with ngram.Personal(model_of("en"), tmp_path / "me.db") as me:
        me.block("secret")
        me.block("odd-job")
        assert me.complete("a secret-jo", correct=False) == []
        assert me.complete("an odd-jo", correct=False) == ["odd-joke"]


def test_a_sentence_capitalises_only_the_first_part():
    assert model_of("fr").complete("l'ordinat", correct=False) == ["L'ordinateur"]
    assert model_of("en").complete("Well-kn", correct=False) == ["Well-known"]


def test_only_an_elision_is_joined():
    assert model_of("en").complete("so they'kn", correct=False) == []


@given(st.text("aesuß'-ㄱ고닭\u200b\ud800", max_size=12))
def test_any_letters_get_distinct_words_best_first(typed):
    found = MIXED.suggest(typed, 4, correct=False)
    assert len({each.word for each in found}) == len(found) <= 4
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)


MIXED = ngram.build_from_lines([line for lines in LINES.values() for line in lines])


def test_small_ascii_letters_are_folded_where_a_rule_says_so():
    assert Alphabet().fold("aeon") == "aeon"
    assert Alphabet(variants=("ae=æ",)).fold("aeon") == "æon"
    assert Alphabet(foldings=("e=é",)).fold("aeon") == "aéon"

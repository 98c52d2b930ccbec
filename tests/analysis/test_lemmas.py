"""Lemmas in the vectorizer and in Sentences. None of this needs a spaCy model."""

import pickle
import sys
from collections import Counter

import pytest
import simplemma
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

import ngram
from ngram.analysis import NgramVectorizer, Sentences
from ngram.analysis.features.lemmas import Lemmas
from ngram.markers import MARKERS
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.text.wordlists import text_settings

MICE = "The mice were studying"


def features(*documents, **options):
    return NgramVectorizer(lemmas=True, **options).fit(documents).get_feature_names_out().tolist()


@pytest.fixture(scope="module")
def sentences(tmp_path_factory):
    path = tmp_path_factory.mktemp("lemmas") / "text.txt"

    def make(text, **options):
        path.write_text(text, encoding="utf-8")
        return Sentences(path, lemmas=True, **options)

    return make


@pytest.mark.parametrize(
    ("language", "text", "lemmas"),
    [
        ("en", MICE, "the mouse be study"),
        ("en", "I saw John's geese in Texas", "i see john's goose in texas"),
        ("en", "it's 1990s don't can't #tags", "it's 1990s don't can't #tags"),
        ("en", "He's here, we've gone and she'd dont", "he's here we've go and she'd dont"),
        ("en", "US troops met Jobs in the US", "us troop meet jobs in the us"),
        ("en", "playing thinking travelling singing fixes", "play think travel sing fix"),
        ("en", "unpaid handmade bloke reed", "unpaid handmade bloke reed"),
        ("de", "Guten Morgen", "gut morgen"),
        ("de", "guten Morgen", "gut morgen"),
        ("de", '"Waren die Waren da', "sein der ware da"),
        ("de", "Haus und Hof", "haus und hof"),
        ("fr", "j'avais d'énormes chats", "j'avoir d'énorme chat"),
        ("tr", "Ankara'da", "ankara"),
        ("de-AT", "Mäuse gingen", "maus gehen"),
        ("de", "ein Haus, Arbeit, Tage, sie tagte", "ein haus arbeit tag sie tagen"),
        ("fr", "chevaux étaient", "cheval être"),
        ("tr", "IŞIKLAR kitaplar", "ışık kitap"),
        ("ru", "Мыши шли", "мышь идти"),
        ("no", "hundene", "hund"),
    ],
)
def test_lemmas(sentences, language, text, lemmas):
    options = {"language": language, "keep_profanity": True}
    assert list(sentences(text, **options)) == [lemmas.split()]
    assert features(text, **options) == sorted(set(lemmas.split()))


def test_forms_share_a_column_in_new_documents_too():
    vectorizer = NgramVectorizer(lemmas=True, ngram_range=(2, 2))
    assert vectorizer.fit_transform(["mice study. A mouse studied"]).toarray().tolist() == [[1, 2]]
    assert vectorizer.get_feature_names_out().tolist() == ["a mouse", "mouse study"]
    for other in (pickle.loads(pickle.dumps(vectorizer)), clone(vectorizer).fit(["a mice study"])):
        assert other.transform(["mice studying"]).toarray().tolist() == [[0, 1]]


def test_a_stop_word_matches_the_word_or_its_lemma():
    assert features("mice geese went", stop_words=["mice", "goose"]) == ["go"]
    assert features("The mice went studying", stop_words="english") == ["mouse", "study"]


def test_stems_are_those_of_the_lemmas():
    assert features("mice mouse studying", stem=True) == ["mous", "studi"]


def test_a_masked_word_has_no_lemma(sentences):
    text = "cats mice ran example.com"
    assert features(text, block=["mice"], ngram_range=(1, 2)) == ["cat", "run"]
    found = sentences(text, block=["mice"], words_only=False)
    assert list(found) == [["cat", "_UNK_", "run", "_UNK_"]]
    assert b"example" not in pickle.dumps(found)
    assert list(pickle.loads(pickle.dumps(found))) == list(found)


def test_no_word_becomes_a_masked_one(sentences):
    assert features("mice ran", block=["mouse"]) == ["mice", "run"]
    assert list(sentences("mice ran", block=["mouse"])) == [["mice", "run"]]
    assert features("dicks", allow=["dicks"]) == ["dicks"]


@pytest.mark.parametrize("word", ["Guten", "Hast", "Tage", "Sagen", "Liebe", "Schöne", "Arbeit"])
def test_the_capital_that_starts_a_sentence_changes_no_lemma(sentences, word):
    one, other = sentences(f"{word} Morgen\n{word.lower()} Morgen", language="de")
    assert one == other


def test_lemmas_side_by_side_spell_no_blocked_phrase(sentences):
    text, block = "cats chased mice. cats chased geese", ["chase mouse", "cat chased mice"]
    assert list(sentences(text, block=block)) == [
        ["cats", "chased", "mice"],
        ["cat", "chase", "goose"],
    ]
    assert features(text, block=block, ngram_range=(2, 2)) == [
        "cat chase",
        "cats chased",
        "chase goose",
        "chased mice",
    ]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("red foxes run", {"stem": True}),
        ("red the fox run", {"stop_words": ["the"]}),
        ("red the foxes ran", {"stop_words": ["the"], "lemmas": True}),
    ],
)
def test_no_feature_spells_a_blocked_phrase(text, options):
    vectorizer = NgramVectorizer(ngram_range=(1, 3), block=["red fox"], **options)
    assert vectorizer.fit_transform([text]).toarray().tolist() == [[1] * 4]
    assert vectorizer.get_feature_names_out().tolist() == ["fox", "fox run", "red", "run"]


def test_tokenised_text_keeps_its_listed_words_and_markers():
    lemmas = Lemmas(Scanner(text_settings(tokenized=True, block=["mice", "goose"])))
    tokens = [*MARKERS, "mice", "geese", ","]
    assert lemmas.of(StringTable([*tokens, "cats"])).forms[: len(tokens) + 1] == [*tokens, "cat"]


@pytest.mark.parametrize("lemma", ["", "two words", "one. two", ",", "x.com", "$"])
def test_a_lemma_that_is_not_one_word_is_passed_over(monkeypatch, lemma):
    monkeypatch.setattr(simplemma, "lemmatize", lambda *_, **__: lemma)
    assert features("mice") == ["mice"]


def test_each_distinct_word_is_looked_up_once(monkeypatch, sentences):
    asked = Counter()
    monkeypatch.setattr(simplemma, "lemmatize", lambda word, *_, **__: asked.update([word]) or word)
    features("Mice mice cats", "MICE cats")
    assert asked == {"mice": 1, "cats": 1}
    asked.clear()
    found = sentences("Mice mice cats\nMICE cats")
    assert list(found) == list(found)
    assert asked["mice"] == asked["cats"] == 1


PARTS = ["mice", "Mouse", "were", "geese", "goose", "don't", "x.com", "中", "3", ",", ".", "\n"]


@given(st.lists(st.sampled_from(PARTS), max_size=20).map(" ".join))
def test_the_vectorizer_counts_what_sentences_gives(sentences, text):
    text += " cats"
    vectorizer = NgramVectorizer(lemmas=True, block=["goose"])
    counts = vectorizer.fit_transform([text]).toarray()[0]
    expected = Counter(word for words in sentences(text, block=["goose"]) for word in words)
    assert dict(zip(vectorizer.get_feature_names_out(), counts, strict=True)) == expected
    assert "goose" not in expected


def test_refusals(monkeypatch, sentences):
    with pytest.raises(ValueError, match=r"no lemmas for the language 'ja'.* de, "):
        features(MICE, language="ja")
    with pytest.raises(ValueError, match="lemmas='yes': must be True or False"):
        NgramVectorizer(lemmas="yes").fit([MICE])
    monkeypatch.setitem(sys.modules, "simplemma", None)
    for make in (features, sentences):
        with pytest.raises(ngram.NgramError, match=r"pip install '\.\[tagging\]'"):
            make(MICE)


def test_lemmas_need_no_spacy(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    assert features(MICE) == ["be", "mouse", "study", "the"]

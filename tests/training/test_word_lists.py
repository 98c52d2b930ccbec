"""Building with wordfreq's lists, alone or beside a text."""

import sys
from pathlib import Path

import numpy as np
import pytest

import ngram
from ngram.errors import NgramError
from ngram.inputs.coverage import Ledger
from ngram.mixing.loading import open_predictor
from ngram.public import starter
from ngram.training import word_lists

DATA = Path(__file__).parents[2] / "data"
SOURCES = {name: DATA / f"{name}.txt" for name in ("blogs", "news")}
TEXT = ["We saw a quokka in Perth.", "A quokka eats leaves."]
SMOOTHINGS = ["stupid-backoff", "kneser-ney"]


@pytest.fixture(autouse=True)
def short_lists(monkeypatch):
    monkeypatch.setattr(word_lists, "MOST_WORDS", 30_000)


def words_of(model):
    return set(open_predictor(model.file).vocabulary.words())


def test_a_list_alone_ranks_by_frequency_and_spells_as_a_typist_does():
    model = ngram.build(word_list="en")
    assert model.predict("zzz") == ["the", "to", "and"]
    assert model.complete("so i'", 1) == ["I'm"]
    assert model.complete("on wednes", 1) == ["Wednesday"]
    assert "weeks" in model.complete("two week", correct=False)
    assert "independence" in model.complete("our independen")
    assert "I" in model.predict("zzz", 10)
    assert not words_of(model) & {"00", "0000", "shit", "fucking", "teh", "dont"}
    assert {"form", "were", "its"} < words_of(model)


@pytest.mark.parametrize(
    ("language", "present", "absent"),
    [
        ("de-AT", {"große", "straße", "weiß", "dass", "wasser", "aussehen"}, {"grosse", "scheiße"}),
        ("fr", {"homme", "à"}, {"l", "qu"}),
        ("el", {"της", "μαΐου"}, {"τησ"}),
        ("sr", {"хвала", "hvala", "људи", "његов", "џеп", "инјекција"}, {"лјуди", "ињекција"}),
        ("hr-HR", {"hvala", "tko"}, {"хвала"}),
        ("ro", {"și", "țară"}, {"şi", "într", "dintr"}),
        ("tr", {"ışık", "için", "istanbul"}, {"i\u0307stanbul"}),
        ("ar", {"في", "شكرا"}, set()),
        ("he", {"שלום"}, set()),
        ("zh_CN.UTF-8", {"们"}, {"們"}),
    ],
)
def test_other_languages_are_spelled_as_they_are_typed(language, present, absent):
    model = ngram.build(word_list=language, keep_profanity=language != "de-AT")
    assert model.info()["language"] == model.info()["word_list"] == language[:2]
    assert present < words_of(model)
    assert not absent & words_of(model)


@pytest.mark.parametrize("name", ["sr-Latn", "sr_latn_RS", "sr-ME"])
def test_serbian_in_latin_letters_alone(name):
    words = words_of(ngram.build(word_list=name, keep_profanity=True))
    assert words & {"hvala", "хвала"} == {"hvala"}


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_the_text_comes_before_the_list(smoothing):
    model = ngram.build_from_lines(TEXT, word_list="en", smoothing=smoothing, block=["quickly"])
    assert model.complete("the qu", 2) == ["quokka", "question"]
    assert model.complete("to per", 1, correct=False) == ["Perth"]
    assert model.predict("zzz", 9)[-1] == "the"
    assert (model.count("quokka"), model.count("question")) == (2, 0)
    assert "quickly" not in words_of(model)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"smoothing": "kneser-ney"},
        {"smoothing": "kneser-ney", "prune": [1], "tokenized": True},
        {"preset": "accurate"},
        {"preset": "accurate", "max_size": "150KB"},
        {"max_size": "60KB"},
    ],
)
@pytest.mark.parametrize("paths", [SOURCES, list(SOURCES.values())])
def test_probabilities_sum_to_one_and_the_best_are_exact(tmp_path, paths, options):
    ngram.build(paths, word_list="en", **options).save(tmp_path / "m.ngram")
    model = ngram.load(tmp_path / "m.ngram")
    assert model.file.size <= (model.info()["max_size"] or 10**7)
    predictor = open_predictor(model.file)
    for history in ("", "i want to ", "zzz "):
        chances = predictor.forecast(history).distribution()
        assert chances.sum() == pytest.approx(1, rel=1e-4)
        best = np.sort(chances[np.asarray(predictor.vocabulary.hidden) == 0])[::-1][:6000]
        found = [each.score for each in model.suggest(history, k=6000)]
        assert np.divide(found, found[0]) == pytest.approx(best / best[0], rel=1e-4)


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_merging_gives_the_model_of_both_texts(smoothing):
    options = {"word_list": "en", "smoothing": smoothing}
    parts = [
        ngram.build_from_lines(TEXT[:1], **options),
        ngram.build_from_lines(TEXT[1:], smoothing=smoothing),
        ngram.build(**options),
    ]
    whole = ngram.build_from_lines(TEXT, **options)
    assert ngram.merge(parts).suggest("a ", k=50) == whole.suggest("a ", k=50)


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_an_export_keeps_the_probabilities(tmp_path, smoothing):
    options = {"word_list": "en", "smoothing": smoothing, "tokenized": True, "vocab_size": 500}
    model = ngram.build_from_lines(TEXT, **options)
    model.export_arpa(tmp_path / "m.arpa")
    line = "We saw a question"
    assert ngram.import_arpa(tmp_path / "m.arpa").score(line) == pytest.approx(model.score(line))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to build from"),
        ({"word_list": "xx", "language": "en"}, "no such list; choose from ar, "),
        ({"word_list": "ko-KR"}, "stems, particles and endings"),
        ({"word_list": "zh-TW"}, "only simplified characters"),
        ({"word_list": "zh_HK"}, "only simplified characters"),
        ({"word_list": "zh-Hant"}, "only simplified characters"),
        ({"word_list": "hi-Latn"}, "script Deva, .* in Latn"),
        ({"word_list": "de-CH"}, "spelled with ß"),
        ({"word_list": "english"}, "--word-list 'english' is not a language code"),
        ({"word_list": "en", "preset": "accurate"}, "--preset works on running text"),
    ],
)
def test_what_cannot_be_built_is_refused(options, message):
    with pytest.raises(NgramError, match=message):
        ngram.build(**options)


def test_without_the_extra_a_list_is_refused_and_the_starter_does_without(monkeypatch):
    monkeypatch.setitem(sys.modules, "wordfreq", None)
    with pytest.raises(NgramError, match=r"\[words\]"):
        ngram.build(word_list="en")
    assert "word_list" not in starter._starter().info()


def test_the_starter_is_kept_and_made_again_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("NGRAM_CACHE", str(tmp_path))
    first = starter._starter()
    (kept,) = tmp_path.iterdir()
    assert starter._starter().file.name == str(kept)
    kept.write_bytes(kept.read_bytes()[:1000])
    assert starter._starter().predict("i want to") == first.predict("i want to")
    assert kept.stat().st_size == first.file.size


def test_the_starters_samples_are_not_reported_as_input(tmp_path, monkeypatch):
    monkeypatch.setenv("NGRAM_CACHE", str(tmp_path))
    token = Ledger.current.set(ledger := Ledger())
    try:
        starter._model_at.__wrapped__("")
        ngram.build(SOURCES["news"])
    finally:
        Ledger.current.reset(token)
    assert ledger.totals()["text"].files == 1


def test_the_starter_needs_no_cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NGRAM_CACHE", str(tmp_path / "file" / "cache"))
    assert starter._starter().info()["word_list"] == "en"


def test_another_languages_list_brings_no_english_profanity():
    words = set(ngram.build(word_list="sv").vocabulary)
    assert "slut" in words  # Swedish for `end`
    assert words.isdisjoint({"bitch", "cunt", "asshole"})
    assert "bitch" in ngram.build(word_list="sv", keep_profanity=True).vocabulary


def test_two_lists_give_both_languages():
    model = ngram.build(word_list=["en", "de"])
    assert model.info()["word_list"] == model.info()["language"] == "en,de"
    for typed, word in {
        "so beca": "because",
        "so vielle": "vielleicht",
        "on frid": "Friday",
    }.items():
        assert model.complete(typed, k=1) == [word]
    assert model.probability("the") == pytest.approx(0.054 / 2, rel=0.15)  # half its English share
    assert "dick" in model.complete("so dic", k=5)
    assert not {"dickhead", "arschloch"} & set(model.vocabulary)


def test_english_capitals_leave_another_lists_words_alone():
    model = ngram.build(word_list="it,en")
    assert model.complete("con i", k=40, correct=False).count("i") == 1
    assert model.complete("so i'v", k=1) == ["I've"]
    assert model.complete("con quest", k=1, correct=False) == ["questo"]


def test_a_merge_has_the_lists_of_all_its_models():
    parts = [
        ngram.build_from_lines(["a b"], word_list=each, language="ca,is", keep_profanity=True)
        for each in ("ca", "is")
    ]
    whole = ngram.build_from_lines(["a b"] * 2, word_list="ca,is", keep_profanity=True)
    merged = ngram.merge(parts)
    assert merged.info()["word_list"] == "ca,is"
    assert list(merged.vocabulary) == list(whole.vocabulary)


def test_french_elisions_complete_to_real_words():
    model = ngram.build(word_list="fr")
    assert model.complete("et c'", k=2) == ["c'est", "c'était"]
    for typed, word in {"j'": "j'ai", "n'": "n'est", "qu'": "qu'il", "d'": "d'un"}.items():
        assert model.complete(f"et {typed}", k=1) == [word]
    assert model.complete("et c'e", k=9, correct=False) == ["c'est", "c'eût", "c'en"]
    assert "jusqu'" not in model.complete("et jusqu'")
    assert model.complete("et l'éléph", k=1) == ["l'éléphant"]

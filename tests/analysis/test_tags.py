"""Parts of speech in the vectorizer and in Sentences."""

import pickle
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from taggers import needs_tagger

import ngram
from ngram.analysis import NgramVectorizer, Sentences
from ngram.analysis.features import tags
from ngram.text import pieces

MICE = "The mice were studying"


def features(*documents, **options):
    return NgramVectorizer(**options).fit(documents).get_feature_names_out().tolist()


@pytest.fixture(scope="module")
def sentences(tmp_path_factory):
    path = tmp_path_factory.mktemp("tags") / "text.txt"

    def read(text, **options):
        path.write_text(text, encoding="utf-8")
        return [" ".join(words) for words in Sentences(path, **options)]

    return read


@needs_tagger
@pytest.mark.parametrize(
    ("text", "options", "terms"),
    [
        (MICE, {"tags": True}, "the_DET mice_NOUN were_AUX studying_VERB"),
        (MICE, {"tags": True, "lemmas": True}, "the_DET mouse_NOUN be_AUX study_VERB"),
        (MICE, {"keep_tags": ["NOUN", "VERB"], "lemmas": True}, "mouse study"),
        (MICE, {"keep_tags": {"NOUN"}, "tags": True}, "mice_NOUN"),
        ("They can’t book a book", {"tags": True}, "they_PRON can't_AUX book_VERB a_DET book_NOUN"),
        ("We'll see John's dog", {"keep_tags": tags.NOUNS}, "john's dog"),
        ("I live in Scunthorpe", {"keep_tags": ["PROPN"], "tags": True}, "scunthorpe_PROPN"),
    ],
)
def test_tags(sentences, text, options, terms):
    assert sentences(text, **options) == [terms]
    assert features(text, **options) == sorted(terms.split())


@needs_tagger
def test_stop_words_stems_and_ngrams():
    options = {"tags": True, "stem": True, "stop_words": "english", "ngram_range": (2, 2)}
    assert features(MICE, **options) == ["mice_NOUN studi_VERB"]
    text = "The cat saw a dog. The bird sent x.com a letter"
    assert features(text, keep_tags=["NOUN"], ngram_range=(2, 2)) == ["cat dog"]


@needs_tagger
def test_masked_text_and_marks_get_no_tag(sentences):
    found = sentences("Yes, the mice sleep", tags=True, block=["mice"], words_only=False)
    assert found[0].startswith("yes_INTJ , the_DET _UNK_ sleep_")
    fitted = NgramVectorizer(tags=True, block=["mice"]).fit([MICE + " at hideout.com"])
    assert b"hideout" not in pickle.dumps(fitted)
    assert not any("mice" in name or "UNK" in name for name in fitted.get_feature_names_out())


@needs_tagger
def test_a_clone_and_a_pickle_count_alike():
    vectorizer = NgramVectorizer(lemmas=True, tags=True, keep_tags=["NOUN", "VERB"])
    documents = ["I read a book", "", "They book the flights"]
    counts = vectorizer.fit_transform(documents).toarray().tolist()
    assert counts == [[1, 0, 0, 1], [0, 0, 0, 0], [0, 1, 1, 0]]
    stored = pickle.dumps(vectorizer)
    assert b"spacy" not in stored
    assert pickle.loads(stored).transform(documents).toarray().tolist() == counts
    assert clone(vectorizer).fit_transform(documents).toarray().tolist() == counts
    assert vectorizer.transform([]).shape == (0, 4)


PARTS = ["mice", "Book", "the", "can't", "l'a's", "x.com", "#a_b", "中", "3", ",", '"', ".", "\n"]


@needs_tagger
@given(st.lists(st.sampled_from(PARTS), max_size=20).map(" ".join))
def test_tags_leave_the_tokens_as_they_are(sentences, text):
    text += " cats"
    tagged = [line.split() for line in sentences(text, tags=True)]
    assert [" ".join(term.rpartition("_")[0] for term in line) for line in tagged] == sentences(
        text
    )
    vectorizer = NgramVectorizer(tags=True)
    counts = vectorizer.fit_transform([text]).toarray()[0]
    expected = Counter(term for line in tagged for term in line)
    assert dict(zip(vectorizer.get_feature_names_out(), counts, strict=True)) == expected


@needs_tagger
def test_a_sentence_longer_than_a_piece(sentences, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 2048)
    monkeypatch.setattr(pieces, "OVERLAP_BYTES", 256)
    text = "the cat saw the dog and " * 300
    assert sentences(text, keep_tags=["DET"]) == [" ".join(["the"] * 600)]
    counts = NgramVectorizer(keep_tags=["DET"]).fit_transform([text, "the end"])
    assert counts.toarray().tolist() == [[600], [1]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tags": ["NOUN"]}, "must be True or False; keep_tags takes a list"),
        ({"keep_tags": "NOUN"}, "list of tags from ADJ, "),
        ({"keep_tags": ["NN"]}, "list of tags"),
        ({"keep_tags": []}, "list of tags"),
        ({"keep_tags": True}, "list of tags"),
        ({"tags": True, "language": "ja"}, "no parts of speech for the language 'ja'"),
    ],
)
def test_bad_options(sentences, options, message):
    for make in (features, sentences):
        with pytest.raises(ValueError, match=message) as caught:
            make(MICE, **options)
        assert isinstance(caught.value, ngram.NgramError)


@pytest.fixture
def unloaded():
    tags.load_tagger.cache_clear()


@pytest.mark.parametrize(("language", "model"), [("en", "en_core_web"), ("de", "de_core_news")])
def test_a_missing_model_gives_the_command(unloaded, monkeypatch, sentences, language, model):
    for size in ("sm", "md", "lg"):
        monkeypatch.setitem(sys.modules, f"{model}_{size}", None)
    for make in (features, sentences):
        with pytest.raises(ngram.NgramError, match=f"`python -m spacy download {model}_sm`"):
            make(MICE, tags=True, language=language)


def test_a_damaged_model_gives_the_command(unloaded, monkeypatch, tmp_path):
    (tmp_path / "sv_core_news_sm").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ngram.NgramError, match=r"cannot be loaded .* download sv_core_news_sm`"):
        features(MICE, tags=True, language="sv")


def test_a_missing_extra_gives_the_command(unloaded, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(ngram.NgramError, match=r"pip install '\.\[tagging\]'"):
        features(MICE, tags=True)

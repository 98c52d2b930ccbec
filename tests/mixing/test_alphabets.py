"""A mix reads each word by the letters of its own language, whichever model comes first."""

import math
import pickle

import pytest

import ngram

TEXTS = {
    "en": ["I want tea", "It is late", "we go home", "we go out", "they go out"],
    "tr": ["ışık yandı", "şu ev güzel", "bu ev güzel", "ırmak şimdi akar", "o ev büyük"],
    "ro": ["și eu vin", "el are timp", "ea are timp"],
    "ar": ["في البيت", "هو هنا", "هو هنا الآن"],
    "fa": ["این کتاب", "او رفت", "او رفت خانه"],
}
CASES = [
    ("en", "tr", {"I": "want", "It": "is", "Işık": "yandı", "IRMAK": "şimdi"}),
    ("ar", "fa", {"في": "البيت", "اين": "کتاب"}),
    ("en", "fa", {"اين": "کتاب"}),
    ("ro", "tr", {"şu": "ev", "şi": "eu"}),
]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("one", "other", "following"), CASES)
def test_earlier_words_are_read_in_their_own_language(one, other, following, step):
    models = [
        ngram.build_from_lines(TEXTS[each], language=each, keep_profanity=True)
        for each in (one, other)
    ]
    both = pickle.loads(pickle.dumps(ngram.mix(models[::step])))
    for text, word in following.items():
        assert both.predict(text, k=1) == [word]
        *_, (log10, _, is_unknown) = scores = both.full_scores(f"{text} {word}", eos=False)
        assert not (is_unknown or scores[0][2])
        assert log10 == pytest.approx(math.log10(both.probability(word, text)))
        assert both.score_lines([f"{text} {word}"]).unknown.tolist() == [0]


@pytest.mark.parametrize("step", [1, -1])
def test_a_personal_file_reads_each_word_in_its_own_language(step, tmp_path):
    models = [ngram.build_from_lines(TEXTS[each], language=each) for each in ("en", "tr")]
    with ngram.Personal(ngram.mix(models[::step]), tmp_path / "me.db") as me:
        me.learn("It zorps. Işık blorp. Işık'ta go. " * 20)
        assert me.predict("it", k=1) == ["zorps"]
        assert me.predict("ışık", k=1) == ["blorp"]
        me.block("IRMAK")
        assert "ırmak" not in map(str.lower, me.complete("ev ırm", k=9))
        me.forget("Işık")
        me.forget("It")
        assert sorted(me.words()) == ["blorp", "go", "zorps"]

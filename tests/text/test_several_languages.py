"""One model, or one mix, for two languages."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngram
from ngram.errors import MergeError, OptionError
from ngram.keyboard.layouts import neighbours
from ngram.keyboard.slips import Slips
from ngram.text._scanner import Scanner
from ngram.text.wordlists import LISTS, own_list, text_settings

MASK = "_UNK_"
ENGLISH = ["I take a bite of the cake.", "Never mind. I went home."]
GERMAN = ["Das Buch ist dick.", "Wir kaufen ggf. Brot."]
WITH_LISTS = sorted({path.name.split("-")[1] for path in LISTS.glob("profanity-*")})


def read(text, language, **options):
    return Scanner(text_settings(language=language, **options)).sentences(text)


@pytest.mark.parametrize("given", ["en,de", " EN-us, de_DE ", ["en", "de"], ("en,de", "en")])
def test_languages_are_recorded_however_they_are_given(given):
    model = ngram.build_from_lines(ENGLISH + GERMAN, language=given)
    assert pickle.loads(pickle.dumps(model)).info()["language"] == "en,de"
    assert model.file.metadata.text.languages == ("en", "de")


@pytest.mark.parametrize(
    ("given", "named"), [("en,german", "'german'"), (",", "','"), ([], r"\[\]"), ("en,da", "'da'")]
)
def test_a_wrong_language_is_named(given, named):
    with pytest.raises(OptionError, match=named):
        text_settings(language=given)


@pytest.mark.parametrize(
    ("word", "own", "other"),
    [
        ("dick", "de", "en"),
        ("bite", "en", "fr"),
        ("con", "es", "fr"),
        ("hoe", "nl", "en"),
        ("retard", "fr", "en"),
        ("avslutning", "sv", "en"),
        ("fick", "sv", "de"),
        ("kuten", "fi", "nl"),
    ],
)
def test_an_everyday_word_is_spared_from_the_other_languages_list(word, own, other):
    assert read(word, other) == [[MASK]]
    assert read(word, [own, other]) == read(word, [other, own]) == [[word]]
    assert read(word, [own, other], block=[word]) == [[MASK]]
    first = ngram.build_from_lines(["a b"], language=other)
    second = ngram.build_from_lines([f"so {word}"] * 3, language=own)
    for mix in (ngram.mix([first, second]), ngram.mix([second, first])):
        assert mix.tokenize(word) == [[word]]
        assert word in mix.complete(f"so {word[:2]}")


def test_both_lists_still_mask():
    text = "dickhead Arschloch shitshow Fotze"
    assert read(text, "en,de") == [[MASK] * 4]
    models = [ngram.build_from_lines(["a b"], language=each) for each in ("en", "de")]
    assert ngram.mix(models).tokenize(text) == [[MASK] * 4]


@pytest.mark.parametrize(
    ("options", "word", "other"),
    [({}, "con", "es"), ({}, "dick", "de"), ({"keep_profanity": True}, "dick", "de")],
)
def test_a_mix_keeps_the_users_own_blocks(options, word, other):
    english = ngram.build_from_lines(ENGLISH, block=[word], **options)
    mix = ngram.mix([english, ngram.build_from_lines([f"so {word}"], language=other)])
    assert mix.tokenize(word) == [[MASK]]
    assert word not in mix.complete(f"so {word[:2]}")


@pytest.mark.parametrize("language", WITH_LISTS)
def test_no_language_spares_what_it_masks_itself(language):
    words = [each.strip("*.") for each in own_list(f"everyday-{language}.txt")]
    assert not any(MASK in each for each in read(" ".join(words), language))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(WITH_LISTS), min_size=2, max_size=3, unique=True))
def test_several_languages_block_all_that_each_does_but_for_everyday_words(languages):
    joint = text_settings(language=languages)
    everyday = set().union(*(own_list(f"everyday-{each}.txt") for each in languages))
    for each in languages:
        alone = text_settings(language=each)
        assert set(alone.roots) <= set(joint.roots)
        if not {"tr"} & {*languages}:  # which folds `I` in its own way
            assert set(alone.blocked) - set(joint.blocked) <= everyday


def test_abbreviations_are_joined_but_for_everyday_words():
    assert len(read("Mrs. Roth kommt ggf. Montag.", "en,de")) == 1
    assert len(read("Never mind. Go home.", "de")) == 1
    assert len(read("Never mind. Go home.", "de,en")) == 2


@pytest.mark.parametrize(
    ("languages", "text", "words"),
    [
        ("tr,en", "IŞIK", ["ışık"]),
        ("en,tr", "It", ["it"]),
        ("en,ro", "şi", ["și"]),
        ("ro,tr", "şey", ["şey"]),
        ("en,fa", "كتاب", ["کتاب"]),
        ("fa,ar", "كتاب", ["كتاب"]),
    ],
)
def test_letter_rules_hold_unless_they_clash(languages, text, words):
    assert read(text, languages, keep_profanity=True) == [words]


def test_capitals_come_from_every_language():
    model = ngram.build_from_lines(["het ijs", "I went."], language="en,nl")
    assert model.complete("ij", k=1) == ["IJs"]
    assert model.complete("and i", k=1) == ["I"]


def test_slips_are_those_of_every_language_on_the_first_ones_keyboard():
    assert Slips("de,en").sounds == Slips("de").sounds | Slips("en").sounds
    assert neighbours("de,en") == neighbours("de") != neighbours("en,de")
    assert neighbours("en,uk") == neighbours("uk")


def test_models_of_the_same_languages_merge_in_either_order():
    one = ngram.build_from_lines(ENGLISH, language="en,de")
    merged = ngram.merge([one, ngram.build_from_lines(GERMAN, language="de,en")])
    whole = ngram.build_from_lines(ENGLISH + GERMAN, language="en,de")
    assert merged.info()["language"] == "en,de"
    assert merged.ngrams(3) == whole.ngrams(3)
    with pytest.raises(MergeError, match="--language en,de, or mix"):
        ngram.merge(
            [ngram.build_from_lines(ENGLISH), ngram.build_from_lines(GERMAN, language="de")]
        )


def test_an_export_carries_its_languages_and_an_import_takes_others(tmp_path):
    path = tmp_path / "both.arpa"
    ngram.build_from_lines(GERMAN, language="en,de", smoothing="kneser-ney").export_arpa(path)
    assert ngram.import_arpa(path).tokenize("dick Fotze") == [["dick", MASK]]
    assert ngram.import_arpa(path, language=["de", "fr"]).info()["language"] == "de,fr"

"""Emoji from a corpus and from their names, in every kind of model."""

import pickle
import random
from collections import Counter
from pathlib import Path

import pytest
from forging import Forgery

import ngram
from ngram.errors import InputError, ModelFileError, OptionError
from ngram.keyboard import emoji_names
from ngram.store._walk import walk
from ngram.store.emoji import StoredEmoji
from ngram.text.emoji import catalogue

FAMILY, HEART = "👨\u200d👩\u200d👧", "❤\ufe0f"
ENDINGS = {"well done": "👍🏽", "home at last": FAMILY, "what a goal": "🇧🇷", "miss you": HEART}
LINES = [f"{text} {emoji}" for text, emoji in ENDINGS.items()] * 3 + ["that is silly 😂"] * 20


@pytest.fixture(scope="module")
def model():
    return ngram.build_from_lines(LINES)


@pytest.fixture(autouse=True)
def cldr(tmp_path, monkeypatch):
    """An empty folder for CLDR's files, in place of any that are installed."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user"))
    monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path))
    emoji_names._names.cache_clear()
    (folder := tmp_path / "unicode/cldr/common/annotations").mkdir(parents=True)
    yield folder
    emoji_names._names.cache_clear()


def content(model):
    return b"".join(model.file.strides())


def chatter(seed, count):
    rng = random.Random(seed)
    emoji = [*rng.sample(sorted(catalogue().values()), 40), "❤", HEART]
    words = [f"{a}{b}{c}" for a in "bdkmPT" for b in ("a", "ee", "oi", "u") for c in "lmnrvz"]
    return [
        " ".join(rng.choices(words, k=rng.randrange(9)) + rng.choices(emoji, k=rng.randrange(3)))
        for _ in range(count)
    ]


def pair_counts(model):
    stored, word = StoredEmoji.of(model.file), model.predictor.vocabulary.word
    return {
        (stored.sequences[emoji], word(id_)): count
        for pairs, counts, _ in walk(stored.trie, 2)
        for (emoji, id_), count in zip(pairs.tolist(), counts.tolist(), strict=True)
    }


@pytest.mark.parametrize(("text", "emoji"), ENDINGS.items())
def test_words_call_up_the_whole_emoji_that_followed_them(model, text, emoji):
    for typed in (text, f"{text.upper()}! ", f"that is silly\n{text}"):
        assert model.emoji(typed, 1) == [emoji]
    assert pickle.loads(pickle.dumps(model)).emoji(text, 1) == [emoji]


def test_other_words_get_the_commonest_and_k_is_checked(model):
    assert model.emoji("", 1) == model.emoji("qwerty \ud83d", 1) == ["😂"]
    assert model.emoji("#welldone", 1) == ["👍🏽"]
    assert model.emoji("well done", 0) == []
    with pytest.raises(OptionError):
        model.emoji("well done", -1)


def test_a_symbol_is_written_as_the_text_wrote_it_and_one_that_is_no_emoji_is_left_out():
    assert ngram.build_from_lines(["yours ❤ ★"]).emoji("yours") == ["❤"]
    assert ngram.build_from_lines(["yours ❤", f"mine {HEART}"]).emoji("yours") == [HEART]


@pytest.mark.parametrize(
    ("language", "text", "emoji"),
    [
        ("en", "happy birthday", "🎂"),
        ("en", "two pizzas!", "🍕"),
        ("en", "some ice cream", "🍨"),
        ("de", "Alles Gute zum Geburtstag", "🎂"),
        ("en,de", "mein Hund", "🐕"),
        ("fr", "une pomme rouge", "🍎"),
        ("fr", "je prends l'avion", "✈\ufe0f"),
        ("fr", "joyeux anniversaire", "🎂"),
        ("tr", "Türkiye'ye", "🇹🇷"),
        ("ja", "バースデーケーキ", "🎂"),
        ("zh", "我要生日蛋糕", "🎂"),
    ],
)
def test_names_are_in_the_models_languages(language, text, emoji):
    assert ngram.build_from_lines(["a b"], language=language).emoji(text, 1) == [emoji]


def test_a_whole_name_is_shown_though_it_is_part_of_other_names():
    edits = ngram.build_from_lines(["a b"], language="tr").edits("kedi ", k=0, emoji=True)
    assert [each.word for each in edits] == ["🐈"]


def test_cldrs_files_give_names_and_keywords_in_any_language(cldr):
    (cldr / "he.xml").write_text(
        '<ldml><annotations><annotation cp="🎂">מזל טוב | מסיבה</annotation>'
        '<annotation cp="✈" type="tts">מטוס</annotation><annotation cp="{">מסיבה</annotation>'
        '<annotation cp="👍🏽">מסיבה</annotation><annotation cp="🍕"/></annotations></ldml>',
        "utf-8",
    )
    model = ngram.build_from_lines(["a b"], language="he")
    assert [model.emoji(each) for each in ("מזל טוב", "מסיבה")] == [["🎂"], ["🎂"]]
    assert [each.word for each in model.edits("מטוס ", k=0, emoji=True)] == ["✈\ufe0f"]


def test_a_damaged_file_of_cldr_is_named(cldr):
    (cldr / "pt_PT.xml").write_text("<ldml><annot")
    with pytest.raises(InputError, match=r"pt_PT\.xml: cannot be read"):
        ngram.build_from_lines(["a b"], language="pt").emoji("bolo")


def test_a_name_counts_only_in_the_language_being_typed():
    english = ngram.build_from_lines(["I feel the pain", "we want to chat"] * 5)
    french = ngram.build_from_lines(["je mange du pain", "voici le chat"] * 5, language="fr")

    def shown(text, **options):
        edits = ngram.mix([english, french], **options).edits(text, k=0, emoji=True)
        return [each.word for each in edits]

    assert shown("je mange du pain ") == shown("du pain ", weights=[9, 1], follow=False) == ["🍞"]
    assert shown("I feel the pain ") == shown("we want to chat ") == []


def test_a_typists_skin_tone_replaces_the_others(model, tmp_path):
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.learn("merci 🙏🏾\nbravo 👍🏿\nbravo 👍🏿\nsuper 👍🏻")
        assert {"🙏", "🙏🏾"} & set(me.emoji("folded hands", 2)) == {"🙏🏾"}
        assert me.emoji("well done", 1) == ["👍🏿"]
        assert {"👍", "👍🏽", "👍🏻"} & set(me.emoji("thumbs up", 99)) == {"👍🏻"}


def test_without_a_name_or_a_corpus_there_is_none():
    assert ngram.build_from_lines(["a b"]).emoji("it is on us, mein Hund") == []
    assert ngram.build_from_lines(["a b"], language="fi").emoji("koira") == []


def test_the_extra_adds_english_keywords():
    pytest.importorskip("picker")
    assert "🎂" in ngram.build_from_lines(["a b"]).emoji("dessert", 20)


def test_words_and_scores_do_not_change(model):
    plain = ngram.build_from_lines(line.rsplit(" ", 1)[0] for line in LINES)
    assert "emoji" not in plain.file
    assert plain.file.metadata == model.file.metadata
    for name in plain.file.sections:
        assert plain.file.section(name) == model.file.section(name)


def test_masked_and_rare_words_and_blocked_emoji_are_not_stored():
    lines = ["tell Quux 🤫", "bo@example.org 📧 💩"] * 2 + ["once 🎂"]
    model = ngram.build_from_lines(lines, block=["quux", "💩"], min_count=2)
    uses = {("🤫", "</s>"): 2, ("📧", "</s>"): 2, ("🎂", "</s>"): 1}
    assert pair_counts(model) == uses | {("🤫", "tell"): 2}
    assert model.emoji("Quux", 9) == model.emoji("", 9)
    assert "💩" not in model.emoji("pile of poo", 99)


def test_the_counts_are_those_of_a_plain_loop():
    lines, expected = chatter(0, 300), Counter()
    lines = [line for line in lines if "❤" not in line and "\u20e3" not in line]
    for tokens in map(str.split, lines):
        words = [each.lower() for each in tokens if each.isascii()]
        for emoji in {each.replace("\ufe0f", "") for each in tokens if not each.isascii()}:
            expected.update((emoji, word) for word in [*words, "</s>"])
    found = pair_counts(ngram.build_from_lines(lines, keep_profanity=True))
    assert {(emoji.rstrip("\ufe0f"), word): n for (emoji, word), n in found.items()} == expected


@pytest.mark.parametrize("options", [{}, {"order": 1}, {"smoothing": "kneser-ney"}], ids=str)
def test_a_merge_has_the_bytes_of_one_build(options):
    parts = [chatter(1, 200), ["no pictures here"], chatter(2, 200)]
    models = [ngram.build_from_lines(each, **options) for each in parts]
    whole = ngram.build_from_lines([line for each in parts for line in each], **options)
    assert content(ngram.merge(models)) == content(whole)


@pytest.mark.parametrize(
    "options",
    [{"compact": True}, {"prune": "1,1"}, {"preset": "accurate"}, {"paragraphs": True}],
    ids=str,
)
def test_other_kinds_of_model_keep_their_emoji(options):
    lines = [f"{line}\n" for line in LINES * 3]
    assert ngram.build_from_lines(lines, **options).emoji("well done", 1) == ["👍🏽"]


def test_a_pruned_emoji_takes_its_repeated_words_with_it():
    model = ngram.build_from_lines([*LINES, "go go go 🎉"], prune="1,1")
    assert pair_counts(model) == pair_counts(ngram.build_from_lines(LINES, prune="1,1"))


def test_a_size_budget_keeps_the_commonest_pairs():
    lines = chatter(3, 6000) + ["well done 👍🏽"] * 200
    whole = ngram.build_from_lines(lines)
    small = ngram.build_from_lines(lines, max_size=(budget := whole.file.size // 2))
    assert small.file.size <= budget
    assert 0 < len(small.file.section("tries.emoji")) <= 0.05 * budget
    assert pair_counts(small).items() < pair_counts(whole).items()
    assert small.emoji("well done", 1) == ["👍🏽"]


def test_a_mix_has_the_emoji_and_languages_of_its_members(model):
    german = ngram.build_from_lines(["gute Nacht 😴", "na ja 🙄", "na ja 🙄"] * 5, language="de")
    mix = ngram.mix([model, german])
    found = [mix.emoji(text, 1) for text in ("well done", "gute Nacht", "mein Hund")]
    assert found == [["👍🏽"], ["😴"], ["🐕"]]
    assert "😴" not in ngram.mix([model, german], [1, 0]).emoji("gute Nacht", 99)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("well done|", "well done 👍🏽 "),
        ("well done |", "well done 👍🏽 "),
        ("well done| Bo", "well done 👍🏽 Bo"),
        ("well done |Bo", "well done 👍🏽 Bo"),
        ("well done|r", None),
        ("well done 👍🏽 |", None),
        ("qwerty |", None),
    ],
)
def test_an_edit_inserts_an_emoji_only_where_one_is_likely(model, text, expected):
    caret, text = text.index("|"), text.replace("|", "")
    edits = [each for each in model.edits(text, caret, emoji=True) if each.kind == "emoji"]
    results = [text[: each.start] + each.text + text[each.end :] for each in edits]
    assert results == [expected] * bool(expected)
    assert all(each.kind != "emoji" for each in model.edits(text, caret))


@pytest.mark.parametrize("listed", ["🎂".encode(), b"\xff", b"a\na\na\na\na"])
def test_a_wrong_list_of_emoji_is_refused(model, tmp_path, listed):
    forgery = Forgery(content(model))
    forgery.sections["emoji"] = bytearray(listed.ljust(16, b"\0"))
    (tmp_path / "forged.ngram").write_bytes(forgery.content())
    with pytest.raises(ModelFileError, match="malformed"):
        ngram.load(tmp_path / "forged.ngram")


def test_a_stored_model_keeps_its_emoji():
    stored = ngram.load(Path(__file__).parents[1] / "stored" / "emoji-3.ngram")
    assert {text: stored.emoji(text, 1)[0] for text in ENDINGS} == ENDINGS

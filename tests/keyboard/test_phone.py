"""Word lists for phone keyboards, read back as their compilers read them."""

import gzip
import stat

import pytest
from click.testing import CliRunner

import ngram
from ngram.cli.commands import commands

LINES = [
    *["we saw the United States today", "the states are big", "all states have the law"] * 6,
    *["we want the iPhone", "we want to go", "we all want to go", "we do want to eat"] * 10,
    "tell blorp hello",
    "write bo@example.org soon",
    "the red one and a panda",
]
BLOCK = ["blorp", "red panda"]


def aosp(model, folder, **options):
    """Give each word's level, and its followers' levels."""
    model.export_word_list(folder / "en.combined", **options)
    header, *lines = (folder / "en.combined").read_text(encoding="utf-8").splitlines()
    assert {"dictionary", "locale", "version"} <= dict(
        x.split("=") for x in header.split(",")
    ).keys()
    words, bigrams = {}, {}
    for line in lines:
        (kind, word), (name, level) = (each.split("=", 1) for each in line.strip().split(","))
        assert name == "f"
        assert 1 <= int(level) <= 255
        if kind == "word":
            assert word not in words
            words[word], bigrams[word] = int(level), (followers := {})
        else:
            followers[word] = int(level)
    # The compiler would add a follower that is no word, and complain of one below its own level.
    assert all(words[word] <= level for each in bigrams.values() for word, level in each.items())
    return words, bigrams


def keyman(model, folder, **options):
    model.export_word_list(folder / "en.tsv", **options)
    lines = (folder / "en.tsv").read_text(encoding="utf-8").splitlines()
    return {word: int(count) for word, count in (line.split("\t") for line in lines[1:])}


def built(**options):
    return ngram.build_from_lines(LINES, block=BLOCK, **options)


def imported(folder):
    built(smoothing="kneser-ney").export_arpa(folder / "own.arpa")
    return ngram.import_arpa(folder / "own.arpa")


def by_source(folder):
    for name, lines in {"one": LINES[::2], "two": LINES[1::2]}.items():
        (folder / f"{name}.txt").write_text("\n".join(lines))
    return ngram.build([folder / "one.txt", folder / "two.txt"], by_source=True, block=BLOCK)


KINDS = {
    "default": lambda _: built(),
    "kneser-ney": lambda _: built(smoothing="kneser-ney", order=4),
    "pruned": lambda _: built(smoothing="kneser-ney", prune=[0, 1]),
    "compact": lambda _: built(compact=True),
    "preset": lambda _: built(preset="accurate"),
    "languages": lambda _: built(language="en,de"),
    "imported": imported,
    "sources": by_source,
    "mix": lambda _: ngram.mix([built(), ngram.build_from_lines(["blorp is here"])], [0.9, 0.1]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_keeps_its_spellings_and_nothing_masked(kind, tmp_path):
    model = KINDS[kind](tmp_path)
    words, bigrams = aosp(model, tmp_path)
    assert next(iter(bigrams["want"])) == "to"
    assert next(iter(bigrams["United"])) == "States"
    assert "panda" not in bigrams["red"]
    for listed in (words, keyman(model, tmp_path)):
        assert {"iPhone", "states", "red", "panda"} <= listed.keys()
        assert all(word.isalpha() and word not in ("blorp", "bo") for word in listed)
        assert listed["the"] > listed["panda"]


def test_a_word_list_adds_its_words(tmp_path):
    pytest.importorskip("wordfreq")
    words, bigrams = aosp(built(word_list="en", smoothing="kneser-ney"), tmp_path, words=2000)
    assert "because" in words
    assert next(iter(bigrams["want"])) == "to"


def test_numbers_follow_the_counts(tmp_path):
    model = ngram.build_from_lines(["a b", "a b", "a b", "a c"], order=2)
    words, bigrams = aosp(model, tmp_path)
    assert words["a"] - words["c"] == 10  # 1.15 ** 10 is 4
    assert bigrams["a"]["b"] - bigrams["a"]["c"] == 8  # and 1.15 ** 8 is 3
    counts = keyman(model, tmp_path)
    assert counts["a"] / counts["c"] == pytest.approx(4)


def test_kneser_ney_exports_how_often_words_occur(tmp_path):
    assert aosp(built(smoothing="kneser-ney", order=4), tmp_path) == aosp(built(), tmp_path)


def test_what_follows_unknown_words_does_not_count_as_frequent(tmp_path):
    lines = ["a b"] * 9 + [f"x{n} y{n} a c" for n in range(3)] + [f"v{n} w{n} c" for n in range(4)]
    model = ngram.build_from_lines(lines, vocab_size=3)
    for each in (model, ngram.mix([model, ngram.build_from_lines(["d"])], [0.9, 0.1])):
        words, bigrams = aosp(each, tmp_path)
        assert words["a"] > words["b"] > words["c"]
        assert bigrams["a"]["b"] > bigrams["a"]["c"]


def test_another_spelling_has_the_same_followers(tmp_path):
    words, bigrams = aosp(built(), tmp_path)
    assert words["States"] < words["states"]
    assert bigrams["States"] == bigrams["states"]


def test_a_blocked_phrase_is_not_made_by_backing_off(tmp_path):
    model = ngram.build_from_lines(["panda"] * 5 + ["red one", "big one"], block=BLOCK)
    bigrams = aosp(model, tmp_path)[1]
    assert "panda" in bigrams["big"]
    assert "panda" not in bigrams["red"]


@pytest.mark.parametrize("size", [1, 2, 5, 18])
def test_the_commonest_words_are_kept(size, tmp_path):
    for listed in (aosp(built(), tmp_path, words=size)[0], keyman(built(), tmp_path, words=size)):
        assert (len(listed), next(iter(listed))) == (size, "we")


def test_words_stay_text(tmp_path):
    everywhere, only_aosp = (
        {"x=y", "f=0", "'tis", "日本", "q" * 47},
        {"#tag", "=cmd", "+x", "-x", '"x'},
    )
    nowhere = {"a,f=1", "a;=b", "a\u2028b", "a\x01b", "\ufeffb", "...", "bo@example.org", "<unk>"}
    line = " ".join(["go", *sorted(everywhere | only_aosp | nowhere), "r" * 48])
    model = ngram.build_from_lines([line], tokenized=True)
    assert aosp(model, tmp_path)[0].keys() == {"go"} | everywhere | only_aosp
    assert keyman(model, tmp_path).keys() == {"go", "r" * 48} | everywhere


@pytest.mark.parametrize("name", ["de.combined", "de.tsv", "de.COMBINED.gz"])
def test_the_command_writes_a_list_that_builds_a_model_again(name, tmp_path):
    model, path = tmp_path / "de.ngram", tmp_path / name
    built(language="de").save(model)
    model.chmod(0o600)
    for _ in range(2):  # an earlier export is replaced
        result = CliRunner().invoke(commands, ["export", str(model), "--words=3", "-o", str(path)])
        assert result.exit_code == 0, result.output
    text = gzip.decompress(path.read_bytes()) if name.endswith("gz") else path.read_bytes()
    assert text.startswith(b"# " if name.endswith("tsv") else b"dictionary=main:de,locale=de,")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert set(ngram.build(counts=[path]).predict("", 9)) == {"We", "Want", "To"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["-o", "en.arpa", "--words", "5"], "limits a word list"), (["-o", "en.dict"], ".combined")],
)
def test_the_command_does_not_write_arpa_by_mistake(flags, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    built().save("en.ngram")
    result = CliRunner().invoke(commands, ["export", "en.ngram", *flags])
    assert message in f"{result.output}{result.exception}"
    assert not (tmp_path / flags[1]).exists()


def test_what_cannot_be_exported_is_refused(tmp_path):
    path, own = tmp_path / "en.tsv", tmp_path / "own.tsv"
    own.write_text("word\t5\n")
    for message, export in {
        "model of words": lambda: built(units="characters").export_word_list(path),
        "no word": lambda: ngram.build_from_lines(["blorp"], block=BLOCK).export_word_list(path),
        "1 or more": lambda: built().export_word_list(path, 0),
        "end it in": lambda: built().export_word_list(tmp_path / "en.txt"),
        "exists": lambda: built().export_word_list(own),
    }.items():
        with pytest.raises(ngram.NgramError, match=message):
            export()
    assert [*tmp_path.iterdir()] == [own]
    assert own.read_text() == "word\t5\n"

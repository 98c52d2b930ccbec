"""A compact file is smaller than the plain one, and says the same."""

import random

import pytest
from click.testing import CliRunner
from forging import STORED, Forgery
from twin_checks import saved_bytes

import ngram
from ngram.cli.commands import commands

HEADER, RANKED = 1, 256
WITHOUT_A_SUFFIX = (
    "\\data\\\nngram 1=6\nngram 2=1\nngram 3=1\n\n\\1-grams:\n-99 <s> 0\n-1 </s>\n-1 <unk>\n"
    "-1 a -0.5\n-1 b\n-1 c\n\n\\2-grams:\n-0.5 a b -0.2\n\n\\3-grams:\n-0.1 a b c\n\n\\end\\\n"
)


def made_up_lines(count, seed):
    """A few common words among many rare ones, so that contexts of every length are wide."""
    rng = random.Random(seed)

    def word():
        return rng.choice(["to", "the"]) if rng.random() < 0.6 else f"w{rng.randrange(400)}"

    return [" ".join(word() for _ in range(rng.randint(1, 14))) for _ in range(count)]


LINES, UNSEEN = made_up_lines(3000, 0), made_up_lines(20, 1)


def answers(model, folder):
    texts = [*LINES[:20], *UNSEEN, "i want to go to the", "it was one of the"]
    (folder / "text.txt").write_text("\n".join(texts))
    starts = [" ".join(text.split()[:end]) + " " for text in texts for end in (2, 3, 5)]
    scores = [model.score(text) for text in texts], model.perplexity(folder / "text.txt").perplexity
    if model.info().get("units"):  # such a model suggests no words
        return scores
    return (
        [model.rank(start, k=k) for start in starts for k in (3, 150)],
        [model.complete(start + "w1") for start in starts],
        [model.probability("the", start) for start in starts],
        [model.generate(seed=seed) for seed in range(10)],
        scores,
    )


def compact(path, output):
    result = CliRunner().invoke(commands, ["compact", str(path), "-o", str(output)])
    assert result.exit_code == 0, result.output
    return ngram.load(output)


@pytest.mark.parametrize(
    "options",
    [
        {"order": 2},
        {"order": 3},
        {"order": 6},
        {"order": 20},
        {"order": 5, "smoothing": "kneser-ney", "prune": [0, 0, 1]},
    ],
)
def test_a_compact_build_is_smaller_and_says_the_same(options, tmp_path):
    plain = ngram.build_from_lines(LINES, tokenized=True, **options)
    small = ngram.build_from_lines(LINES, tokenized=True, compact=True, **options)
    assert small.file.size < plain.file.size
    assert answers(small, tmp_path) == answers(plain, tmp_path)
    plain.export_arpa(tmp_path / "plain.arpa")
    small.export_arpa(tmp_path / "small.arpa")
    assert (tmp_path / "small.arpa").read_bytes() == (tmp_path / "plain.arpa").read_bytes()
    imported = [ngram.import_arpa(tmp_path / "plain.arpa", compact=each) for each in (True, False)]
    assert imported[0].file.size < imported[1].file.size
    assert answers(imported[0], tmp_path) == answers(imported[1], tmp_path)


def test_a_compact_blend_says_the_same(tmp_path):
    sources = {"one": LINES[:1500], "two": LINES[1500:]}
    plain, small = (ngram.build_from_lines(sources, order=4, compact=on) for on in (False, True))
    assert small.file.size < plain.file.size
    assert answers(small, tmp_path) == answers(plain, tmp_path)


def test_merging_changes_the_coding_either_way(tmp_path):
    plain, small = (ngram.build_from_lines(LINES, order=5, compact=on) for on in (False, True))
    assert saved_bytes(ngram.merge([small]), tmp_path) == saved_bytes(plain, tmp_path)
    assert saved_bytes(ngram.merge([plain], compact=True), tmp_path) == saved_bytes(small, tmp_path)


@pytest.mark.parametrize("path", sorted(STORED.glob("*.ngram")), ids=lambda path: path.name)
def test_the_command_takes_every_kind_of_file(path, tmp_path):
    small = compact(path, tmp_path / "small.ngram")
    assert answers(small, tmp_path) == answers(ngram.load(path), tmp_path)
    again = compact(tmp_path / "small.ngram", tmp_path / "small.ngram")
    assert saved_bytes(again, tmp_path) == saved_bytes(small, tmp_path)


@pytest.mark.parametrize("name", ["compact-2.ngram", "plain-2.ngram"])
def test_a_compact_file_says_format_3(name, tmp_path):
    assert ngram.load(STORED / name).info()["format"] == 2
    assert compact(STORED / name, tmp_path / "new.ngram").info()["format"] == 3


def test_a_compact_file_of_format_2_shrinks_as_its_plain_file_does(tmp_path):
    old = ngram.load(STORED / "golomb-2.ngram")
    new = compact(STORED / "golomb-2.ngram", tmp_path / "new.ngram")
    assert new.file.size < old.file.size
    rebuilt = ngram.merge([old], compact=True)
    assert new.file.section("tries.main") == rebuilt.file.section("tries.main")


def test_a_trie_without_a_suffix_stays_plain(tmp_path):
    (tmp_path / "in.arpa").write_text(WITHOUT_A_SUFFIX)
    plain, small = (ngram.import_arpa(tmp_path / "in.arpa", compact=on) for on in (False, True))
    assert small.file.section("tries.main") == plain.file.section("tries.main")


@pytest.mark.parametrize("depth", range(4))
def test_a_level_in_the_wrong_coding_is_refused(depth, tmp_path):
    forgery = Forgery((STORED / "compact-2.ngram").read_bytes())
    forgery.level("main", depth)[0][HEADER] ^= RANKED
    (tmp_path / "bad.ngram").write_bytes(forgery.content())
    with pytest.raises(ngram.ModelFileError, match="malformed"):
        ngram.load(tmp_path / "bad.ngram")


@pytest.mark.parametrize("first_byte", [41 << 2, 47 << 2, 255])
def test_unigram_counts_that_overrun_their_level_are_refused(first_byte, tmp_path):
    model = ngram.build_from_lines([f"w{i}" for i in range(61)], order=1, tokenized=True)
    forgery = Forgery(saved_bytes(model, tmp_path))
    fields, index, wide = forgery.level("main", 0)
    trie, block = forgery.sections["tries.main"], 8 * int(fields[3]) + index.nbytes + wide.nbytes
    counts = block + int.from_bytes(trie[block + 33 : block + 35], "little")
    trie[counts : counts + 10] = bytes([first_byte]) + b"\xff" * 9
    (tmp_path / "bad.ngram").write_bytes(forgery.content())
    with pytest.raises(ngram.ModelFileError, match="unigrams' counts"):
        ngram.load(tmp_path / "bad.ngram")


@pytest.mark.parametrize("ids", [None, [0], [0, 0], [0, 2**20]])
def test_a_malformed_array_that_opening_skips_is_refused(ids, tmp_path):
    forgery = Forgery((STORED / "golomb-2.ngram").read_bytes())
    if ids:
        forgery.store("words.ids", [*ids, *forgery.numbers("words.ids")[2:]])
    else:
        forgery.sections = {"words.listed": bytearray(8)} | forgery.sections
    (tmp_path / "bad.ngram").write_bytes(forgery.content())
    arguments = ["compact", str(tmp_path / "bad.ngram"), "-o", str(tmp_path / "out.ngram")]
    with pytest.raises(ngram.ModelFileError, match="malformed"):
        CliRunner().invoke(commands, arguments, catch_exceptions=False)

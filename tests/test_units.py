"""Models of characters and of subwords."""

import io
import math
import pickle
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngram
import ngram.kenlm
from ngram.errors import InputError, InputWarning, MergeError, ModelFileError, OptionError
from ngram.store.file import ModelFile, write_file

DATA = Path(__file__).parents[1] / "data"
LINES = [
    line for path in sorted(DATA.glob("*.txt")) for line in path.read_text("utf-8").split("\n")
]
LINES = list(filter(str.strip, LINES))[:600]
UNSEEN = [
    "We saw the Sea, and then left.",
    'He said: "no" (twice). Ask bo@example.org',
    "né 你好 ж",
]
KNESER_NEY = {"smoothing": "kneser-ney", "order": 6}


def train(folder, lines=LINES, **options):
    sentencepiece = pytest.importorskip("sentencepiece")
    stream, path = io.BytesIO(), folder / "pieces.model"
    options = {"vocab_size": 400, "minloglevel": 2, "num_threads": 1} | options
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=stream, **options
    )
    path.write_bytes(stream.getvalue())
    return path


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    return train(tmp_path_factory.mktemp("pieces"))


@pytest.fixture(scope="module", params=["characters", "pieces"])
def units(request):
    return "characters" if request.param == "characters" else request.getfixturevalue("pieces")


@pytest.fixture(scope="module", params=[False, True], ids=["raw", "tokenized"])
def options(request, units):
    return KNESER_NEY | {"units": units, "tokenized": request.param}


@pytest.fixture(scope="module")
def model(options):
    return ngram.build_from_lines(LINES, **options)


@pytest.fixture(scope="module")
def characters():
    return ngram.build_from_lines(LINES, units="characters", **KNESER_NEY)


def written(model, text):
    return ["".join(each).replace("<sp>", " ") for each in model.tokenize(text)]


def prepared(model, lines):
    return [" ".join(each) for line in lines for each in model.tokenize(line)]


def command(*arguments, text=""):
    program = [sys.executable, "-m", "ngram", *map(str, arguments)]
    return subprocess.run(program, input=text, capture_output=True, encoding="utf-8", timeout=60)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("The  cat. It's ME!", ["the cat", "it's me"]),
        ('So, he said: "go (now)"', ['so, he said: "go (now']),
        ("mail bo@example.org, or shit", ["mail _UNK_, or _UNK_"]),
        ("你好，世界 ok", ["你好,世界ok"]),
        ("cafe\u0301 안녕 하세요", ["café 안녕 하세요"]),
    ],
)
def test_characters_are_those_of_the_masked_words(characters, text, sentences):
    assert written(characters, text) == sentences


def test_masked_text_leaves_no_characters_behind(units):
    model = ngram.build_from_lines(
        ["call 555-123-4567 or zq@zq.org, xyzzy"], units=units, block="xyzzy"
    )
    assert set("".join(model.vocabulary[3:])) <= set("call or,<sp>▁")
    assert model.count("_UNK_") == 3


def test_tokenised_text_keeps_every_character():
    model = ngram.build_from_lines(["Hi,  you. <sp>"], units="characters", tokenized=True)
    assert model.tokenize("Hi,  you. <sp>") == [[*"Hi,", "<sp>", *"you.", "<sp>", *"<sp>"]]


@pytest.mark.parametrize(
    "kind",
    [{}, {"model_type": "bpe"}, {"add_dummy_prefix": False}, {"treat_whitespace_as_suffix": True},
     {"byte_fallback": True, "vocab_size": 600}],
)  # fmt: skip
def test_subwords_of_tokenised_text_are_those_of_sentencepiece(tmp_path, kind):
    path = train(tmp_path, **kind)
    theirs = sys.modules["sentencepiece"].SentencePieceProcessor(str(path))
    model = ngram.build_from_lines(LINES[:5], units=path, tokenized=True)
    for line in [*UNSEEN, *LINES[:100]]:
        assert model.tokenize(line) == [theirs.EncodeAsPieces(line)]


def test_a_model_equals_one_of_text_that_was_split_beforehand(model):
    plain = ngram.build_from_lines(prepared(model, LINES), tokenized=True, **KNESER_NEY)
    assert model.ngrams(6) == plain.ngrams(6)
    for line in LINES[:5]:
        if "_UNK_" not in (split := "\n".join(prepared(model, [line]))):
            assert model.score(line) == pytest.approx(plain.score(split), rel=1e-3)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"the sA,.\"(-'é你\u200b😀", "shit ", "<s>", "_UNK_"])).map("".join)
)
def test_every_way_to_score_agrees(model, text):
    tokens = [each for sentence in model.tokenize(text) for each in [*sentence, "</s>"]]
    assert [each for line in model.tokenize(f"{text}\n\n") for each in [*line, "</s>"]] == tokens
    if not tokens:
        return
    total = pytest.approx(model.score(text), rel=1e-5)
    assert len(model.full_scores(text)) == len(tokens)
    assert sum(each[0] for each in model.full_scores(text)) == total
    assert model.score_lines([text]).log10[0] == total
    assert model.score_lines(iter([text])).log10[0] == total
    assert -len(tokens) * math.log10(model.perplexity_lines([text]).perplexity) == total


def test_stepping_by_units_or_by_words_gives_the_score(model, tmp_path):
    text = "we saw the sea, and left"
    state, total = model.start(), 0
    for unit in [*model.tokenize(text)[0], "</s>"]:
        log10, state = model.advance(state, unit)
        total += log10
    assert total == pytest.approx(model.score(text))

    model.save(tmp_path / "model.ngram")
    theirs, state = ngram.kenlm.Model(tmp_path / "model.ngram"), ngram.kenlm.State()
    theirs.BeginSentenceWrite(state)
    steps = [theirs.BaseScore(state, word, state) for word in [*text.split(), "</s>"]]
    assert [each[0] for each in theirs.full_scores(text)] == pytest.approx(steps, abs=1e-3)
    assert theirs.score(text) == pytest.approx(sum(steps), abs=1e-3)
    assert sum(steps) == pytest.approx(total, abs=1e-3)
    assert "seaside" in theirs
    assert "ж" not in theirs
    assert "a\ud800" not in model


def test_probabilities_follow_the_text_so_far(model):
    text = "we saw the sea and left"
    units, scores = model.tokenize(text)[0], model.full_scores(text)
    for at, unit in enumerate(units):
        before = "".join(units[:at]).replace("<sp>", " ").replace("▁", " ")
        if "<sp>" in units or (unit[0] == "▁" and not before.endswith(" ")):
            assert math.log10(model.probability(unit, before)) == pytest.approx(scores[at][0])
    assert model.distribution("we s").sum() == pytest.approx(1)
    with pytest.raises(OptionError, match="not one of this model's units"):
        model.probability("seaside", "the")


def test_a_line_longer_than_a_piece_is_counted_once():
    rng = random.Random(0)
    line = " ".join(rng.choices(["ab", "cab", "bad"], k=400_000))
    model = ngram.build_from_lines([line], units="characters", order=2)
    assert model.count("<sp> c") == line.count(" c")
    assert model.perplexity_lines([line]).tokens == len(line) + 1


def test_scores_stay_the_same_when_the_reader_forgets_its_words(units):
    model = ngram.build_from_lines(LINES[:50], units=units, tokenized=True)
    before = model.score(UNSEEN[0])
    for number in range(12):
        model.score(str(number) + "the" * 70_000)
        assert model.score(UNSEEN[0]) == before


def test_the_file_carries_its_units(tmp_path):
    path = train(tmp_path)
    model = ngram.build_from_lines(LINES, units=path)
    path.unlink()
    model.save(tmp_path / "model.ngram")
    for again in (
        ngram.load(tmp_path / "model.ngram", index=True),
        pickle.loads(pickle.dumps(model)),
    ):
        assert again.score(UNSEEN[0]) == pytest.approx(model.score(UNSEEN[0]), rel=1e-4)
        assert again.info()["units"] == "sentencepiece"


def test_merging_equals_one_build(model, options):
    halves = [ngram.build_from_lines(each, **options) for each in (LINES[:300], LINES[300:])]
    assert b"".join(ngram.merge(halves).file.strides()) == b"".join(model.file.strides())


def test_a_cluster_builds_the_same_bytes(pieces, tmp_path):
    pytest.importorskip("distributed")
    (text := tmp_path / "text.txt").write_text("\n".join(LINES), "utf-8")
    here, there = (ngram.build(text, units=pieces, cluster=each) for each in (None, "local"))
    assert b"".join(here.file.strides()) == b"".join(there.file.strides())


def test_smaller_files_still_read_raw_text(model, options):
    compact = ngram.build_from_lines(LINES, compact=True, **options)
    assert compact.score(UNSEEN[0]) == model.score(UNSEEN[0])
    budget = model.file.size - 20_000
    small = ngram.build_from_lines(LINES, max_size=budget, holdout=0.05, **options)
    assert small.file.size <= budget
    assert small.tokenize(UNSEEN[1]) == model.tokenize(UNSEEN[1])
    assert 1 < small.holdout.perplexity < small.holdout.vocabulary


def test_arpa_keeps_the_units_unless_it_is_read_as_kenlm_does(model, options, tmp_path):
    model.export_arpa(path := tmp_path / "model.arpa")
    text, split = "we saw the sea", prepared(model, ["we saw the sea"])[0]
    score = pytest.approx(model.score(text), abs=1e-3)
    assert ngram.import_arpa(path).score(text) == score
    assert ngram.kenlm.Model(path).score(split) == score
    foreign = tmp_path / "foreign.arpa"
    foreign.write_bytes(b"\\data\\" + path.read_bytes().partition(b"\\data\\")[2])
    for raw_text in (False, True):
        assert (
            ngram.import_arpa(foreign, units=options["units"], raw_text=raw_text).score(text)
            == score
        )


def test_an_import_checks_the_units(units, tmp_path):
    ngram.build_from_lines(LINES, tokenized=True).export_arpa(path := tmp_path / "words.arpa")
    with pytest.raises(OptionError, match="which are not those units"):
        ngram.import_arpa(path, units=units)
    ngram.build_from_lines(["a b | c"], tokenized=True).export_arpa(path)
    with pytest.warns(InputWarning, match="no token <sp>"):
        ngram.import_arpa(path, units="characters")


def test_models_of_the_same_units_mix(model, options, tmp_path):
    other = ngram.build_from_lines(LINES[:99], **options | {"block": "zebra"})
    mix, text = ngram.mix([model, other], [0.25, 0.75], follow=False), "the end of it"
    one, two = (10 ** np.array(each.full_scores(text))[:, 0] for each in (model, other))
    assert mix.score(text) == pytest.approx(np.log10(0.25 * one + 0.75 * two).sum())
    assert sum(each[0] for each in mix.full_scores(text)) == pytest.approx(mix.score(text))
    mix.export_arpa(tmp_path / "mix.arpa")
    assert ngram.import_arpa(tmp_path / "mix.arpa").tokenize(text) == model.tokenize(text)


def test_other_units_neither_mix_nor_merge(characters, pieces, tmp_path):
    words, subwords, more = (
        ngram.build_from_lines(LINES[:9], units=each, **KNESER_NEY)
        for each in (None, pieces, train(tmp_path, vocab_size=300))
    )
    for pair in [characters, words], [characters, subwords], [subwords, more]:
        with pytest.raises(OptionError, match="same --units"):
            ngram.mix(pair)
        with pytest.raises(MergeError, match="--units"):
            ngram.merge(pair)


def test_sources_tell_spellings_apart(units):
    sources = {"forwards": LINES[:200], "backwards": [line[::-1] for line in LINES[:200]]}
    model = ngram.build_from_lines(sources, units=units, order=4)
    assert next(iter(model.identify("something interesting"))) == "forwards"
    assert next(iter(model.identify("something interesting"[::-1]))) == "backwards"


def test_a_preset_learns_from_characters():
    model = ngram.build_from_lines(LINES, units="characters", preset="accurate")
    assert model.score("the other one") > model.score("eht rehto eno")
    assert next(iter(model.letters("one of th"))) == "e"


def test_letters_are_the_next_characters(characters):
    found = characters.letters("One of th")
    assert next(iter(found)) == "e"
    assert sum(found.values()) == pytest.approx(1)
    assert {" ", ",", "."} <= found.keys()
    assert all(len(each) == 1 for each in found)
    odds = characters.probability("e", "one of th") / characters.probability(" ", "one of th")
    assert found["e"] / found[" "] == pytest.approx(odds)
    assert next(iter(characters.letters("we don'"))) == "t"


def test_letters_spell_nothing_that_is_masked(characters):
    assert "t" not in characters.letters("oh shi")
    assert "s" in characters.letters("we as")
    assert "u" in characters.letters("we ass")
    assert not {" ", ",", "."} & characters.letters("we ass").keys()
    assert " " in characters.letters("oh shit")


def test_no_letter_is_taken_for_part_of_an_address_or_a_blocked_word():
    lines = ["At 5 p.m. we eat, e.g. in Iran. I ate."] * 9
    model = ngram.build_from_lines(lines, units="characters", block="iraq", **KNESER_NEY)
    for text, letter in [("at 5 p.", "m"), ("we eat, e.", "g"), ("in ir", "a")]:
        assert next(iter(model.letters(text))) == letter
    assert model.generate("Go.", 1, seed=0).startswith(("Go. A", "Go. I"))


def test_a_closing_mark_ends_its_word(characters):
    assert characters.letters("We went home.") == characters.letters('"Go!"') == {" ": 1}
    assert "t" in characters.letters("We went home. ")
    for text in ("Ask Mr.", 'He said "no"', "We (see it)"):
        found = characters.letters(text)
        assert " " in found
        assert not any(map(str.isalnum, found))
    assert "t" in characters.letters('He said "')


@pytest.mark.parametrize("start", ["", "We sa", "We saw ", "Go."])
def test_generate_goes_on_for_so_many_words(characters, start):
    text = characters.generate(start, 12, seed=1)
    assert text == characters.generate(start, 12, seed=1) != characters.generate(start, 12, seed=2)
    assert text.startswith(start)
    assert len(text.split()) == len(start.split()) + 12
    assert characters.generate(start, 0) == start


def test_generate_spells_nothing_that_is_masked():
    model = ngram.build_from_lines(["aba bab baba"] * 9, units="characters", order=2, block="ab")
    assert "ab" not in model.generate("", 200, seed=0).lower().replace(".", " ").split()


def test_generate_ends_in_a_script_without_spaces():
    model = ngram.build_from_lines(["你好世界。"] * 9, units="characters")
    assert model.generate("你", 6, seed=0).startswith("你好世界。你好")


def test_the_calls_for_words_are_refused(model, tmp_path):
    for name in (
        "predict",
        "complete",
        "correct",
        "check",
        "choose",
        "phrases",
        "edits",
        "accuracy",
    ):
        with pytest.raises(OptionError, match=f"`{name}` needs a model of words"):
            getattr(model, name)("i want")
    with pytest.raises(OptionError, match="needs a model of words"):
        ngram.Personal(model, tmp_path / "personal.db")
    assert not list(tmp_path.iterdir())
    with pytest.raises(OptionError, match="needs a model of words"):
        ngram.compare_lines([model], LINES)
    if model.info()["units"] != "characters":
        for call in (model.letters, model.generate):
            with pytest.raises(OptionError, match="only scores text"):
                call("i want")


def test_bad_units_are_refused(tmp_path):
    def build(units, **options):
        return ngram.build_from_lines(LINES[:3], units=units, **options)

    with pytest.raises(InputError, match="give `characters`"):
        build("chars")
    with pytest.raises(OptionError, match="must be `characters`"):
        build(3)
    with pytest.raises(OptionError, match="leave out --word-list"):
        build("characters", word_list="en")
    with pytest.raises(OptionError, match="span several words"):
        build(train(tmp_path, split_by_whitespace=False, model_type="bpe"))
    path = train(tmp_path, list(map(str.upper, LINES)))
    with pytest.raises(OptionError, match="add --tokenized"):
        build(path)
    for damaged in (path.read_bytes()[:999], b"<unk>\t0\n", b""):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="is not a SentencePiece model"):
            build(path)


@pytest.mark.parametrize(
    ("units", "stored"), [("bytes", ""), ("sentencepiece", ""), ("sentencepiece", "AAAA")]
)
def test_a_file_with_impossible_units_is_refused(characters, pieces, units, stored):
    file, stream = characters.file, io.BytesIO()
    text = replace(file.metadata.text, units=units, sentencepiece=stored)
    sections = {name: [bytes(file.section(name))] for name in file.sections}
    write_file(stream, replace(file.metadata, text=text), sections)
    with pytest.raises(ModelFileError, match="malformed"):
        ngram.Model(ModelFile(stream.getvalue(), "forged"))


def test_the_commands_take_raw_text(tmp_path):
    path = tmp_path / "model.ngram"
    flags = ["--units", "characters", "--tokenized", "-o", path]
    assert "tokens 6" in " ".join(command("build", "-", *flags, text="Hi you\n").stderr.split())
    assert [ngram.load(path).info()[name] for name in ("words", "tokens")] == [None, 6]
    assert command("tokenize", "-m", path, "-", text="Hi u").stdout == "H i <sp> u\n"
    score = command("score", "-m", path, "-", text="Hi u").stdout
    assert float(score) == pytest.approx(ngram.load(path).score("Hi u"))
    assert command("letters", "-m", path, "Hi you").stdout.startswith("\\n\t")
    for name, *rest in [("correct", "-"), ("serve", "--port", 0)]:
        refused = command(name, "-m", path, *rest, text="Hi")
        assert refused.returncode
        assert "needs a model of words" in refused.stderr

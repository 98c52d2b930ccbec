"""`ngram.kenlm` against the real module, call by call."""

import copy
import gzip
import itertools
import pickle

import pytest
from speech import TRAINING, UNSEEN

import ngram
import ngram.kenlm as ours

ODD = [
    *("", " ", "\n", "  we\tsaw \x0b it\x0c\n", "we saw\nthe sea", "we\r\nsaw\rit", "We SAW it."),
    *("we saw it\n", "we saw it\r\n"),
    *("<s> we saw it </s>", "we </s> saw <s> it", "we <unk> it", "_UNK_ it", "a<b", "\ufeffwe saw"),
    *("we\xa0saw it", "we\x1csaw\x85it\u2028too", "a café 😀", "x" * 5000, "it " * 300),
    *("a café".encode(), b"we \xff saw", b"we saw\nit"),
]


@pytest.fixture(scope="module")
def real():
    return pytest.importorskip("kenlm")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kenlm")
    model = ngram.build_from_lines(TRAINING, order=4, smoothing="kneser-ney", tokenized=True)
    model.save(folder / "model.ngram")
    model.export_arpa(folder / "model.arpa")
    (folder / "model.arpa.gz").write_bytes(gzip.compress((folder / "model.arpa").read_bytes()))
    ngram.build_from_lines(TRAINING).save(folder / "raw.ngram")
    ngram.build_from_lines({"a": TRAINING[:70], "b": TRAINING[70:]}).save(folder / "blend.ngram")
    return folder


@pytest.fixture(
    scope="module",
    params=[("model.arpa", 2), ("model.arpa.gz", 0), ("model.ngram", 0), ("model.ngram", 3)],
)
def pair(request, real, folder):
    config = ours.Config()
    name, config.load_method = request.param
    return ours.Model(str(folder / name), config), real.Model(str(folder / "model.arpa"))


def close(value):
    return pytest.approx(value, rel=2e-5, abs=1e-4)


def test_sentences_score_alike(pair):
    found, wanted = pair
    assert found.order == wanted.order
    for line, bos, eos in itertools.product([*UNSEEN, *ODD], [True, 0], [True, None]):
        assert found.score(line, bos, eos) == close(wanted.score(line, bos, eos)), line
        assert found.perplexity(line) == pytest.approx(wanted.perplexity(line), rel=1e-3)
        scores = zip(*(each.full_scores(line, bos=bos, eos=eos) for each in pair), strict=True)
        for mine, theirs in scores:
            assert mine[0] == close(theirs[0]) and mine[1:] == theirs[1:], line


def test_a_written_sentence_start_scores_as_the_file_says(real, folder, tmp_path):
    text = (folder / "model.arpa").read_text("utf-8")
    (tmp_path / "lmplz.arpa").write_text(text.replace("-99\t<s>", "0\t<s>"), "utf-8")
    found, wanted = (each.Model(str(tmp_path / "lmplz.arpa")) for each in (ours, real))
    for line in ("<s> we saw it </s>", "we saw <s> it"):
        assert found.score(line, False, False) == close(wanted.score(line, False, False))
    assert found.score("<s> we saw it </s>", False, False) == close(found.score("we saw it"))


def test_our_export_of_raw_text_is_read_as_kenlm_reads_it(real, tmp_path):
    path = str(tmp_path / "raw.arpa")
    ngram.build_from_lines(TRAINING, smoothing="kneser-ney").export_arpa(path)
    assert ours.Model(path).score("We saw it.") == close(real.Model(path).score("We saw it."))


def test_the_same_words_are_known(pair):
    words = [
        "sea",
        "Sea",
        b"sea",
        "café",
        b"\xff",
        "",
        " ",
        "the sea",
        "<s>",
        "</s>",
        "<unk>",
        "_UNK_",
    ]
    assert [word in pair[0] for word in words] == [word in pair[1] for word in words]


def walk(module, model, words, start):
    state = module.State()
    getattr(model, start)(state)
    for word in words:
        out = module.State()
        full = model.BaseFullScore(state, word, module.State())
        assert model.BaseScore(state, word, out) == full.log_prob
        yield full, out
        state = out


@pytest.mark.parametrize("start", ["BeginSentenceWrite", "NullContextWrite"])
def test_steps_and_equal_states_are_alike(real, pair, start):
    lines = [*(f"{line} </s>".split() for line in UNSEEN), ["we", "", "the sea", "</s>", "it"]]
    found, wanted = (
        [step for words in lines for step in walk(module, model, words, start)]
        for module, model in zip((ours, real), pair, strict=True)
    )
    for (mine, _), (theirs, _) in zip(found, wanted, strict=True):
        assert mine.log_prob == close(theirs.log_prob)
        assert (mine.ngram_length, mine.oov) == (theirs.ngram_length, theirs.oov)
    # For each state, the first that equals it.
    mine, theirs = ([state for _, state in steps] for steps in (found, wanted))
    assert list(map(mine.index, mine)) == list(map(theirs.index, theirs))


def test_states_are_copied_ordered_and_hashed(folder):
    model, state, empty = ours.Model(folder / "model.ngram"), ours.State(), ours.State()
    model.BeginSentenceWrite(state)
    copies = [copy.copy(state), copy.deepcopy(state), pickle.loads(pickle.dumps(state))]
    assert {state, *copies} == {state} and empty < state and state >= empty and state != empty
    model.BaseScore(state, "we", state)
    assert state not in copies
    model.NullContextWrite(copies[0])
    assert copies[0] == empty
    with pytest.raises(TypeError):
        model.BeginSentenceWrite(model.model.start())


def test_names_and_constants_are_alike(real, folder):
    for name in ours.__all__:
        public = [each for each in dir(getattr(real, name)) if not each.startswith("_")]
        mine, theirs = getattr(ours, name), getattr(real, name)
        if name == "Config":
            mine, theirs = mine(), theirs()
        for each in set(public) - {"path"}:
            value = getattr(mine, each)
            assert not isinstance(value, int) or value == getattr(theirs, each)
    assert repr(ours.FullScoreReturn(-0.1, 2, 1)) == repr(real.FullScoreReturn(-0.1, 2, 1))
    path = bytes(folder / "model.arpa")
    found, wanted = (pickle.loads(pickle.dumps(each.LanguageModel(path))) for each in (ours, real))
    assert (found.path, repr(found)) == (wanted.path, repr(wanted))
    assert found.score("we saw it") == close(wanted.score("we saw it"))


@pytest.mark.parametrize(
    "call",
    [
        lambda module, model: model.score(None),
        lambda module, model: model.score(["we"]),
        lambda module, model: model.perplexity(3),
        lambda module, model: list(model.full_scores(3)),
        lambda module, model: 3 in model,
        lambda module, model: model.BaseScore(module.State(), 3, module.State()),
        lambda module, model: model.BaseScore("we", "we", module.State()),
        lambda module, model: module.Model(None),
    ],
)
def test_wrong_types_are_refused_alike(real, pair, call):
    for module, model in zip((ours, real), pair, strict=True):
        with pytest.raises(TypeError):
            call(module, model)


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (None, "model.bin"),
        (b"", "model.bin"),
        (b"we saw it\n", "model.bin"),
        (b"mmap lm http://kheafield.com/code format version 5\n\0\0\0\0", "KenLM.*cut short"),
    ],
)
def test_a_file_that_cannot_be_read_is_an_os_error(tmp_path, content, remedy):
    if content is not None:
        (tmp_path / "model.bin").write_bytes(content)
    with pytest.raises(OSError, match=f"Cannot read model.*{remedy}") as caught:
        ours.Model(str(tmp_path / "model.bin"))
    assert isinstance(caught.value, ngram.NgramError)


@pytest.mark.parametrize("name", ["raw.ngram", "blend.ngram"])
def test_raw_text_is_read_by_the_models_rules_with_a_score_for_each_word(folder, name):
    model, own = ours.Model(folder / name), ngram.load(folder / name)
    one = "We saw 😀 the Sea, zebra."
    for line in [one, f"{one} They need it!", *ODD]:
        scores = list(model.full_scores(line))
        assert len(scores) == len((line if isinstance(line, bytes) else line.encode()).split()) + 1
        assert sum(each[0] for each in scores) == close(model.score(line))
    assert model.score(one) == close(own.score(one))
    steps = [full for full, _ in walk(ours, model, [*one.split(), "</s>"], "BeginSentenceWrite")]
    assert [each.log_prob for each in steps] == close([each[0] for each in model.full_scores(one)])
    assert [each.oov for each in steps] == [each[2] for each in model.full_scores(one)]

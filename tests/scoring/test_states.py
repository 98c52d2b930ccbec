"""Scoring a word at a time agrees with the other ways to score, for every kind of model."""

import copy
import math
import pickle

import pytest
from speech import TRAINING, UNSEEN

import ngram

KINDS = [
    "backoff",
    "kneser-ney",
    "unigram",
    "imported",
    "indexed",
    "blend",
    "preset",
    "mix",
    "cases",
]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder, build = tmp_path_factory.mktemp("states"), ngram.build_from_lines
    made = {
        "backoff": build(TRAINING),
        "kneser-ney": build(TRAINING, smoothing="kneser-ney", order=4),
        "unigram": build(TRAINING, order=1),
        "blend": build({"a": TRAINING[:70], "b": TRAINING[70:]}),
        "preset": build(TRAINING * 4, preset="accurate"),
    }
    made["kneser-ney"].export_arpa(folder / "model.arpa")
    made["kneser-ney"].save(folder / "model.ngram")
    made["imported"] = ngram.import_arpa(folder / "model.arpa", raw_text=False)
    made["indexed"] = ngram.load(folder / "model.ngram", index=True)
    made["mix"] = ngram.mix([build(TRAINING[:5]), made["imported"], made["preset"]])
    spellings = build([*TRAINING, *map(str.title, TRAINING[:30])], tokenized=True)
    made["cases"] = ngram.mix([made["unigram"], spellings])
    return made


@pytest.fixture(params=KINDS)
def model(request, models):
    return models[request.param]


def walk(model, words, bos=True):
    state, scores = model.start(bos=bos), []
    for word in words:
        log10, state = model.advance(state, word)
        scores.append(log10)
    return scores, state


@pytest.mark.parametrize("bos", [True, False])
@pytest.mark.parametrize("eos", [True, False])
def test_steps_are_the_full_scores_and_sum_to_the_score(model, bos, eos):
    for line in ["", *UNSEEN]:
        scores, _ = walk(model, line.split() + ["</s>"] * eos, bos)
        full = model.full_scores(line, bos=bos, eos=eos)
        assert [each[0] for each in full] == pytest.approx(scores)
        assert [each[2] for each in full] == [w == "zebra" for w in line.split()] + [False] * eos
        assert all(1 <= each[1] <= 6 for each in full)
        assert sum(scores) == pytest.approx(model.score(line, bos=bos, eos=eos))


def test_steps_are_the_probabilities(model):
    for words in map(str.split, UNSEEN):
        wanted = [model.probability(word, " ".join(words[:at])) for at, word in enumerate(words)]
        assert walk(model, words)[0] == pytest.approx([math.log10(p) for p in wanted], abs=1e-5)


def test_a_long_line_of_sentences_with_masked_text(model):
    line = " ".join(f"{each.capitalize()}, see www.example.com." for each in UNSEEN * 2)
    tokens = [token for sentence in model.tokenize(line) for token in [*sentence, "</s>"]]
    wanted = model.score_lines([line]).log10[0]
    assert sum(walk(model, tokens)[0]) == pytest.approx(wanted)
    text = f"{line}\n{UNSEEN[0]}"
    assert sum(each[0] for each in model.full_scores(text)) == pytest.approx(model.score(text))


def test_no_context_gives_a_distribution_that_is_not_a_sentence_start(model):
    first = {word: 10 ** walk(model, [word], bos=False)[0][0] for word in model.vocabulary}
    first.pop("_UNK_", None)  # it is scored as an unknown word, so its own small share is left out
    assert 0.98 < sum(first.values()) < 1.0001
    assert first["sea"] >= model.probability("sea") - 1e-9


def test_states_are_values(model):
    state, again = (walk(model, ["we", "saw"])[1] for _ in range(2))
    wanted = model.advance(state, "the")
    for same in (state, again, pickle.loads(pickle.dumps(state)), copy.deepcopy(state)):
        assert same == state and hash(same) == hash(state)
        assert model.advance(same, "the") == wanted
    with pytest.raises(AttributeError):
        state.words = []


def test_states_forget_what_the_order_cannot_reach(models):
    model = models["kneser-ney"]
    lines = ("i want to see the", "we want to see the", "we saw the")
    first, second, third = (walk(model, line.split())[1] for line in lines)
    assert first == second != third


def test_words_are_read_as_probability_reads_them(models):
    model = models["backoff"]
    assert walk(model, ["We", "SAW"]) == walk(model, ["we", "saw"])
    assert "Sea" in model and "Sea" not in models["imported"]
    with pytest.raises(ngram.OptionError, match="several words"):
        model.advance(model.start(), "the sea")


def test_only_known_words_are_in_a_model(model):
    assert "sea" in model and "</s>" in model
    assert not any(each in model for each in ["zebra", "<unk>", "", "the sea", "www.example.com"])


def test_another_models_state_is_refused(models):
    small = ngram.build_from_lines(["a b"])
    with pytest.raises(ngram.OptionError, match="another model"):
        small.advance(walk(models["backoff"], ["bread"])[1], "a")


def test_a_state_scores_alike_in_each_form_of_a_model(models):
    plain, indexed = models["kneser-ney"], models["indexed"]
    forms = [plain, indexed, ngram.Model(plain.file)]
    for line in TRAINING[:20]:
        state, words = plain.start(), plain.tokenize(line)[0]
        for at, (word, expected) in enumerate(zip(words, walk(plain, words)[0], strict=True)):
            log10, state = forms[at % 3].advance(state, word)
            assert log10 == pytest.approx(expected, abs=1e-5)

"""Decoding through pyctcdecode."""

import importlib
import multiprocessing
import os
import subprocess
import sys

import numpy as np
import pytest
from speech import TRAINING, UNSEEN

import ngram

pyctcdecode = (importlib.import_module if os.getenv("CI") else pytest.importorskip)("pyctcdecode")

LABELS = ["", " ", *"abcdefghijklmnopqrstuvwxyzé"]


def heard(*texts, noise=0.0, seed=0):
    """Logits for texts of one length. Where they differ, an earlier one is a little likelier."""
    logits = np.zeros((2 * len(texts[0]), len(LABELS)))
    logits[1::2, 0] = 9
    for rank, text in reversed(list(enumerate(texts))):
        logits[np.arange(0, len(logits), 2), [LABELS.index(each) for each in text]] = 9 - rank / 2
    return logits + np.random.default_rng(seed).normal(0, noise, logits.shape)


@pytest.fixture(scope="module")
def model():
    return ngram.build_from_lines(TRAINING, order=3, smoothing="kneser-ney", tokenized=True)


@pytest.fixture(scope="module")
def arpa(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("ctc") / "model.arpa"
    model.export_arpa(path)
    return str(path)


MISHEARD = heard("we saw the see", "we saw the sea")


def test_every_kind_of_model_settles_what_the_sound_leaves_open(model, arpa):
    assert pyctcdecode.build_ctcdecoder(LABELS).decode(MISHEARD) == "we saw the see"
    raw = ngram.build_from_lines(TRAINING)
    blend = ngram.build_from_lines({"a": TRAINING[:70], "b": TRAINING[70:]})
    for each in (model, arpa, ngram.kenlm.Model(arpa), raw, blend, ngram.mix([raw, model])):
        decoder = ngram.ctc.decoder(LABELS, each)
        assert isinstance(decoder, pyctcdecode.BeamSearchDecoderCTC)
        assert decoder.decode(MISHEARD) == "we saw the sea"


def test_a_model_of_raw_text_serves_labels_in_capitals():
    decoder = ngram.ctc.decoder(map(str.upper, LABELS), ngram.build_from_lines(TRAINING))
    assert decoder.decode(MISHEARD) == "WE SAW THE SEA"


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"alpha": 1.5, "beta": 0.2, "unk_score_offset": -3.0, "lm_score_boundary": False},
        {"unigrams": ["we", "the", "sea", "zebra"]},
    ],
)
def test_beams_are_those_of_kenlm(model, arpa, options):
    pytest.importorskip("kenlm")
    ours = ngram.ctc.decoder(LABELS, arpa, **options)
    theirs = pyctcdecode.build_ctcdecoder(LABELS, arpa, **{"unigrams": model.vocabulary} | options)
    for seed, line in enumerate(UNSEEN[-6:]):
        logits = heard(line + " " * (seed % 2), noise=2, seed=seed)
        found, wanted = (each.decode_beams(logits, beam_width=12) for each in (ours, theirs))
        assert [beam[0] for beam in found] == [beam[0] for beam in wanted]
        assert [beam[-1] for beam in found] == pytest.approx([b[-1] for b in wanted], abs=1e-3)


def test_a_pool_decodes_a_batch(model):
    decoder = ngram.ctc.decoder(LABELS, model)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        texts = decoder.decode_batch(pool, [MISHEARD, heard("i need it")])
        beams = decoder.decode_beams_batch(pool, [MISHEARD])
    assert texts == ["we saw the sea", "i need it"]
    assert beams[0][0][0] == "we saw the sea"


def test_weights_hotwords_and_unigrams_change_the_choice(model):
    decoder = ngram.ctc.decoder(LABELS, model)
    assert decoder.decode(MISHEARD, hotwords=["see"], hotword_weight=30) == "we saw the see"
    decoder.reset_params(alpha=0, unk_score_offset=0)
    assert decoder.decode(MISHEARD) == "we saw the see"
    logits = heard("we saw the cat", "we saw the hat")
    assert ngram.ctc.decoder(LABELS, model).decode(logits) == "we saw the cat"
    narrow = ngram.ctc.decoder(LABELS, model, unigrams=["we", "saw", "the", "hat"])
    assert narrow.decode(logits) == "we saw the hat"


def without(package, arpa):
    program = (
        f"import sys; sys.modules[{package!r}] = None; import ngram, numpy\n"
        f"print(ngram.ctc.decoder({LABELS}, {arpa!r}).decode(numpy.array({heard('it').tolist()})))"
    )
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


def test_kenlm_is_neither_needed_nor_advised(arpa):
    result = without("kenlm", arpa)
    assert (result.stdout, result.stderr) == ("it\n", "")


def test_a_missing_pyctcdecode_names_the_extra(arpa):
    assert "install the ctc extra" in without("pyctcdecode", arpa).stderr


@pytest.mark.parametrize("units", [None, "characters"])
@pytest.mark.parametrize("built", [str.lower, str.upper])
@pytest.mark.parametrize("labelled", [str.lower, str.upper])
def test_letter_case_is_matched(units, built, labelled):
    model = ngram.build_from_lines(map(built, TRAINING), order=6, tokenized=True, units=units)
    for unigrams in (None, map(labelled, ["we", "saw", "the", "sea"])):
        decoder = ngram.ctc.decoder([*map(labelled, LABELS)], model, unigrams=unigrams)
        assert decoder.decode(MISHEARD) == labelled("we saw the sea")


@pytest.mark.parametrize("kind", ["characters", "pieces"])
def test_a_model_of_units_scores_a_beam_as_it_scores_its_text(kind, tmp_path):
    units = kind
    if kind == "pieces":
        pytest.importorskip("sentencepiece").SentencePieceTrainer.train(
            sentence_iterator=iter(TRAINING), model_prefix=tmp_path / "p", vocab_size=50,
            model_type="bpe", minloglevel=2,
        )  # fmt: skip
        units = tmp_path / "p.model"
    model = ngram.build_from_lines(TRAINING, order=6, smoothing="kneser-ney", units=units)
    beam = ngram.ctc.decoder(LABELS, model, alpha=1, beta=0).decode_beams(MISHEARD)[0]
    assert beam[0] == "we saw the sea"
    assert beam[-1] - beam[-2] == pytest.approx(model.score(beam[0]) * np.log(10))


@pytest.mark.parametrize(
    ("split", "message"),
    [
        (lambda line: " ".join(line.replace(" ", "|")), "--units characters"),
        (lambda line: " ".join(f"▁{word[:2]} {word[2:]}" for word in line.split()), "subwords"),
    ],
)
def test_a_model_of_text_that_was_split_beforehand_is_refused(split, message):
    with pytest.raises(ngram.errors.OptionError, match=message):
        ngram.ctc.decoder(LABELS, ngram.build_from_lines(map(split, TRAINING), tokenized=True))


def beams(decoder):
    return [(beam[0], pytest.approx(beam[-1], abs=1e-3)) for beam in decoder.decode_beams(MISHEARD)]


@pytest.mark.parametrize("mixed", [False, True])
def test_a_saved_decoder_loads_again(model, tmp_path, mixed):
    if mixed:
        model = ngram.mix([model, ngram.build_from_lines(TRAINING[:9])], [0.9, 0.1], follow=False)
    decoder = ngram.ctc.decoder(LABELS, model, beta=0.25, unigrams=["we", "saw", "the", "sea"])
    decoder.reset_params(alpha=np.float32(0.75))
    decoder.save_to_dir(tmp_path)
    assert beams(ngram.ctc.load(tmp_path)) == beams(decoder)
    assert beams(ngram.ctc.decoder(LABELS, tmp_path)) == beams(decoder)
    assert beams(ngram.ctc.decoder(LABELS, tmp_path, alpha=2)) != beams(decoder)
    (tmp_path / "language_model" / "attrs.json").write_text("[]")
    with pytest.raises(ngram.errors.InputError, match="holds no whole decoder"):
        ngram.ctc.load(tmp_path)


def test_a_decoder_that_was_saved_with_kenlm_loads(model, arpa, tmp_path):
    pytest.importorskip("kenlm")
    theirs = pyctcdecode.build_ctcdecoder(LABELS, arpa, model.vocabulary, alpha=0.75)
    theirs.save_to_dir(tmp_path)
    assert beams(ngram.ctc.load(tmp_path)) == beams(theirs)

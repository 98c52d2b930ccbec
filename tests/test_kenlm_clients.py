"""Programs that were written for KenLM, run unchanged after `ngram.kenlm.install()`."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ngram

START = "import json, sys\n{prelude}\nimport kenlm\n"
INSTALL = "import ngram; ngram.kenlm.install()"

DATATROVE = """
from datatrove.utils.perplexity import KenlmModel

model = KenlmModel.from_pretrained("sample", "en")
print(json.dumps([kenlm.__name__, [model.get_perplexity(text) for text in sys.argv[1:]]]))
"""

PYCTCDECODE = """
import numpy as np
from pyctcdecode import BeamSearchDecoderCTC, build_ctcdecoder

path, unigrams, folder = sys.argv[1:]
labels = ["", " ", *"abcdefghijklmnopqrstuvwxyz"]
logits = np.zeros((12, len(labels)))
logits[1::2, 0] = 9
for text, logit in (("in the", 8.5), ("in tha", 9)):
    logits[np.arange(0, 12, 2), [labels.index(each) for each in text]] = logit
decoder = build_ctcdecoder(labels, path, unigrams.split())
decoder.save_to_dir(folder)
decoders = build_ctcdecoder(labels), decoder, BeamSearchDecoderCTC.load_from_dir(folder)
best = [each.decode_beams(logits)[0] for each in decoders]
print(json.dumps([kenlm.__name__, [[beam[0], float(beam[-1])] for beam in best]]))
"""


def need(*modules):
    for module in modules:
        if not importlib.util.find_spec(module):
            (pytest.fail if os.getenv("CI") else pytest.skip)(f"{module} is not installed")


def run(program, prelude, *arguments):
    line = [sys.executable, "-c", START.format(prelude=prelude) + program, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    module, result = json.loads(done.stdout)
    assert module == ("ngram.kenlm" if prelude else "kenlm")
    return result


def test_datatrove_measures_perplexity(kenlm_files, sample_files, tmp_path, monkeypatch):
    need("datatrove", "sentencepiece")
    from huggingface_hub import hf_hub_url

    # A folder stands in for the hub from which datatrove downloads.
    hub = f"file://{(tmp_path / 'hub').as_posix()}"
    monkeypatch.setenv("HF_ENDPOINT", hub)
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "cache"))
    for ours, theirs in (("pieces.probing", "en.arpa.bin"), ("pieces.model", "en.sp.model")):
        url = hf_hub_url("edugp/kenlm", str(Path("sample", theirs)), endpoint=hub)
        path = Path(url.removeprefix("file://"))
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kenlm_files / ours, path)
    texts = [sample_files[2].read_text("utf-8")[:300], "Zxq vvk jjj qqq", "12 cafés…"]
    found = run(DATATROVE, INSTALL, *texts)
    assert 1 < found[0] < found[1] / 2
    if importlib.util.find_spec("kenlm"):
        assert found == run(DATATROVE, "", *texts)


@pytest.mark.parametrize(
    "name", ["words.probing", "words.both", pytest.param("words.arpa", id="text")]
)
def test_pyctcdecode_builds_saves_and_loads_its_decoder(kenlm_files, tmp_path, name):
    need("pyctcdecode")
    path = shutil.copy(kenlm_files / name, tmp_path / ("lm.arpa" if "arpa" in name else "lm.bin"))
    words = " ".join(ngram.import_arpa(kenlm_files / "words.arpa").vocabulary[3:])
    for folder in ("ours", "theirs"):
        (tmp_path / folder).mkdir()
    texts, scores = zip(*run(PYCTCDECODE, INSTALL, path, words, tmp_path / "ours"), strict=True)
    assert texts == ("in tha", "in the", "in the")
    if importlib.util.find_spec("kenlm"):
        wanted = run(PYCTCDECODE, "", path, words, tmp_path / "theirs")
        assert scores == pytest.approx([score for _, score in wanted], abs=1e-4)

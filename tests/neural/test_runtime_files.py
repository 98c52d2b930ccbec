"""Opening a network: folders, downloads from a stand-in hub, the prepared copy, and refusals."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tiny_network import write_network

from ngram.errors import NgramError
from ngram.neural.transformer import open_transformer

PROGRAM = """
import sys
from ngram.errors import NgramError
from ngram.neural.transformer import open_transformer
try:
    print(open_transformer(sys.argv[1]).logits([0, 5, 6]).tolist())
except NgramError as error:
    print(error)
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NGRAM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path):
    return write_network(tmp_path / "network")


@pytest.fixture
def hub(tmp_path, folder, monkeypatch):
    """Serves the folder as `tiny/network`, to processes that start later."""
    config = folder / "config.json"

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            if server.refusals:
                self.send_error(server.refusals.pop())
                return b""
            file = folder / self.path.rpartition("/")[2]
            known = self.path.startswith("/tiny/network/resolve/")
            body = file.read_bytes() if known and file.exists() else b""
            self.send_response(200 if body else 404)
            if not body:
                self.send_header("X-Error-Code", "EntryNotFound" if known else "RepoNotFound")
            self.send_header("X-Repo-Commit", hashlib.sha1(config.read_bytes()).hexdigest())
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.refusals = [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for name in [name for name in os.environ if name.startswith("HF_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def start(name):
    return subprocess.Popen(
        [sys.executable, "-c", PROGRAM, name], stdout=subprocess.PIPE, text=True
    )


def answer(name):
    return start(name).communicate()[0].strip()


def logits(name):
    return open_transformer(name).logits([0, 5, 6]).tolist()


def refusal(name):
    with pytest.raises(NgramError) as caught:
        open_transformer(name)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_callers_share_a_network_until_its_files_change(folder, cache):
    first = open_transformer(folder)
    before = logits(folder)
    assert open_transformer(f"{folder}/.") is first
    second = open_transformer(write_network(folder, seed=1))
    assert logits(folder) != before
    third = open_transformer(write_network(folder, "Other words make other subwords.", seed=1))
    assert len({first, second, third}) == 3
    assert first.logits([0, 5, 7]).shape == (first.size,)
    assert first.logits([0, 5, 6]).tolist() == before
    assert len(list(cache.iterdir())) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data[: len(data) // 2],
        lambda data: data[:1300] + bytes(200) + data[1500:],
    ],
)
def test_a_prepared_copy_is_kept_and_heals(folder, cache, damage):
    before = logits(folder)
    [path] = cache.iterdir()
    whole, written = path.read_bytes(), path.stat().st_mtime_ns
    assert logits(folder) == before
    assert path.stat().st_mtime_ns == written
    path.write_bytes(damage(whole))
    assert logits(folder) == before
    assert path.read_bytes() == whole


def test_two_processes_may_prepare_at_once(folder, cache):
    answers = [process.communicate()[0] for process in [start(folder), start(folder)]]
    assert len(list(cache.iterdir())) == 1
    assert list(map(json.loads, answers)) == [logits(folder)] * 2


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model_type": "gpt2"}, "architecture 'gpt2'"),
        ({"attention_bias": True}, "attention_bias"),
        ({"hidden_act": "gelu"}, "gelu"),
        ({"quantization_config": {"bits": 4}}, "quantization_config"),
        ({"rope_scaling": {"rope_type": "yarn"}}, "yarn"),
        ({"rope_scaling": {"rope_type": "linear"}}, "'factor' is missing"),
        ({"head_dim": 24}, "head size"),
        ({"hidden_size": "wide"}, "hidden_size"),
        ({"intermediate_size": 64}, "shape"),
        ({"num_hidden_layers": 3}, "layers.2"),
        ({"num_key_value_heads": 3}, "contradict"),
        ({"tie_word_embeddings": False}, "lm_head"),
        ({"vocab_size": 100}, "more subwords"),
    ],
)
def test_a_setting_that_cannot_run_is_named(folder, cache, settings, cause):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | settings))
    assert cause in refusal(folder).replace(str(folder), "")
    assert not list(cache.iterdir())


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_or_missing_file_is_refused(folder, file):
    for content in ((folder / file).read_bytes()[:-9], b"", b"[1]"):
        (folder / file).write_bytes(content)
        assert "cannot be read" in refusal(folder)
    (folder / file).unlink()
    assert f"has no {file}" in refusal(folder)


@pytest.mark.parametrize(
    ("values", "cause"), [(np.full(64, np.nan, "f4"), "not finite"), (np.ones(64, "i1"), "I8")]
)
def test_weights_must_be_finite_floats(folder, values, cause):
    file = folder / "model.safetensors"
    save_file(load_file(file) | {"model.norm.weight": values}, file)
    assert cause in refusal(folder)


def test_a_path_must_be_a_folder(folder):
    for name in (folder / "none", str(folder / "none"), str(folder / "config.json"), ""):
        assert "is no folder" in refusal(name)


def test_only_the_first_use_downloads_and_only_data(folder, hub):
    write_network(folder, shards=2)
    (folder / "model.safetensors").unlink()
    assert json.loads(answer("tiny/network")) == logits(folder)
    assert all(path.endswith((".json", ".safetensors")) for path in hub.requests)
    assert all(path.startswith("/tiny/network/resolve/") for path in hub.requests)
    hub.requests.clear()
    assert json.loads(answer("tiny/network")) == logits(folder)
    assert not hub.requests


def test_a_damaged_download_is_fetched_again(tmp_path, cache, hub):
    before = json.loads(answer("tiny/network"))
    [weights] = (tmp_path / "hub").rglob("model.safetensors")
    weights.resolve().chmod(0o644)
    weights.write_bytes(weights.read_bytes()[:5000])
    next(cache.iterdir()).unlink()
    assert json.loads(answer("tiny/network")) == before


def test_pickles_and_other_architectures_are_not_downloaded(folder, hub):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    assert "pickled" in refusal(folder)
    assert "pickled" in answer("tiny/network")
    assert not any(path.endswith(".bin") for path in hub.requests)
    write_network(folder, model_type="gpt2")
    hub.requests.clear()
    assert "gpt2" in answer("tiny/network")
    assert all(path.endswith("config.json") for path in hub.requests)


def test_a_wrong_name_and_no_network_are_told_apart(hub, monkeypatch):
    assert "no network on the hub" in answer("tiny/netwrok")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "cannot be downloaded" in answer("tiny/network")


@pytest.mark.parametrize("status", [429, 503])
def test_a_hub_that_is_busy_once_is_asked_again(folder, hub, status):
    hub.refusals.append(status)
    assert json.loads(answer("tiny/network")) == logits(folder)
    assert not hub.refusals


@pytest.mark.parametrize("offline", ["0", "1"])
def test_cached_shards_need_no_connection(tmp_path, folder, cache, hub, monkeypatch, offline):
    write_network(folder, shards=2)
    (folder / "model.safetensors").unlink()
    before = json.loads(answer("tiny/network"))
    next(cache.iterdir()).unlink()
    for missing in (tmp_path / "hub").glob("**/.no_exist/*/*"):  # other programs leave no such note
        missing.unlink()
    hub.shutdown()
    hub.server_close()
    monkeypatch.setenv("HF_HUB_OFFLINE", offline)
    assert json.loads(answer("tiny/network")) == before


FORKING = """
import os, signal, sys, warnings
import ngram
from ngram.neural import session
warnings.simplefilter("ignore")
session.usable_cores = lambda: 2  # one core would start no threads
model = ngram.build_from_lines(["we want to go home", "they want to walk home"])
neural = ngram.Neural(model, sys.argv[1])
assert neural.weight
neural.predict("we")
reader, writer = os.pipe()
if not os.fork():
    signal.alarm(30)
    if sys.argv[2] == "works":
        os.write(writer, repr(neural.rank("they want")).encode())
        ngram.Neural(model, sys.argv[1]).predict("we want to")
    sys.exit()
assert os.wait()[1] == 0
if sys.argv[2] == "works":
    assert os.read(reader, 9999).decode() == repr(neural.rank("they want"))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("child", ["idles", "works"])
def test_a_forked_child_answers_as_its_parent_and_exits(tmp_path, child):
    folder = write_network(tmp_path / "words", " we want to go home they walk" * 9, subwords=500)
    subprocess.run([sys.executable, "-c", FORKING, folder, child], check=True)

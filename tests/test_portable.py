"""What can be shown of Windows on Linux: the same answers without POSIX, and without GCC."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from serving import NGRAM, serving
from tiny_network import write_network

import ngram
from ngram.neural.transformer import open_transformer

ROOT = Path(__file__).parents[1]
SUPPORT = ROOT / "tests" / "support"
WITHOUT_POSIX = [sys.executable, str(SUPPORT / "without_posix.py")]
NOT_UTF8 = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="imitates Windows on Linux")


def run(*command, folder=None):
    environment = os.environ | NOT_UTF8
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


def python_without_posix(program, folder):
    start = f"import sys; sys.path.append({str(SUPPORT)!r}); import without_posix as w\n"
    return run(sys.executable, "-c", f"{start}w.take_away()\n{program}", folder=folder).decode()


def test_commands_give_the_same_output_and_files(tmp_path, sample_files):
    commands = [
        "build a.txt b.txt -o m.ngram --smoothing kneser-ney --holdout 0.1",
        "merge m.ngram m.ngram -o m.ngram",
        "export m.ngram -o m.arpa.gz",
        "import m.arpa.gz -o imported.ngram",
        "tokenize -m m.ngram b.txt",
        "perplexity -m m.ngram b.txt",
        "personal learn -m m.ngram me.db b.txt",
        "personal complete -m m.ngram me.db w",
    ]
    results = []
    for name, program in (("posix", NGRAM), ("other", WITHOUT_POSIX)):
        folder = tmp_path / name
        folder.mkdir()
        shutil.copy(sample_files[0], folder / "a.txt")
        (folder / "b.txt").write_bytes("We went to Łódź.\r\n".encode() * 20)
        printed = [run(*program, *each.split(), folder=folder) for each in commands]
        models = [(folder / each).read_bytes() for each in ("m.ngram", "imported.ngram")]
        results.append((printed[4:], models, sorted(os.listdir(folder))))
    assert "łódź".encode() in results[0][0][0]
    assert results[0] == results[1]


def test_wildcards_are_expanded(tmp_path, want_model):
    want_model.save(tmp_path / "m.ngram")
    tokenize = [*WITHOUT_POSIX, "tokenize", "-m", "m.ngram"]
    for name, word in (("a[1].txt", "one"), ("b.txt", "two"), ("c.md", "three")):
        (tmp_path / name).write_text(word)
    assert run(*tokenize, "*.txt", folder=tmp_path) == b"one\ntwo\n"
    assert run(*tokenize, "a[1].*", folder=tmp_path) == b"one\n"


def test_a_network_is_prepared_and_gives_the_same_scores(tmp_path):
    folder = write_network(tmp_path / "network")
    program = """
from ngram.neural.transformer import open_transformer
print(open_transformer("network").logits([0, 5, 9]).tolist())
"""
    printed = python_without_posix(program, tmp_path)
    assert printed.strip() == str(open_transformer(folder).logits([0, 5, 9]).tolist())


def test_a_mapped_model_is_kept_and_the_error_says_why(tmp_path, want_model):
    want_model.save(tmp_path / "m.ngram")
    program = """
import ngram
mapped = ngram.load("m.ngram", mmap=True)
try:
    ngram.build_from_lines(["other words"]).save("m.ngram")
except ngram.NgramError as error:
    print(error)
"""
    assert "close what has it open" in python_without_posix(program, tmp_path)
    assert os.listdir(tmp_path) == ["m.ngram"]
    assert ngram.load(tmp_path / "m.ngram").predict("i want to", k=1) == ["go"]


def test_only_what_is_old_and_closed_is_taken_for_abandoned(tmp_path):
    program = """
import os
from ngram.store.atomic import replacing
from ngram.training.cluster.scratch import SharedScratch, remove_abandoned

old, fresh = ".ngram-000000000000.tmp", ".ngram-111111111111.tmp"
live, killed = SharedScratch("."), SharedScratch(".")
os.close(killed._descriptor)
for name in (old, fresh):
    open(name, "wb").close()
with replacing("slow") as slow:
    for name in (old, slow.name, f"{live.folder}/lock", f"{killed.folder}/lock"):
        os.utime(name, (0, 0))
    remove_abandoned(".")
    with replacing("quick"):
        pass
print(bytes(live.write_bytes(b"kept").mapped()).decode())
live.close()
"""
    assert python_without_posix(program, tmp_path).strip() == "kept"
    assert sorted(os.listdir(tmp_path)) == [".ngram-111111111111.tmp", "quick", "slow"]


def test_threads_share_a_scratch_file(tmp_path):
    program = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from ngram.training.runtime.memory import MemoryPlan
from ngram.training.runtime.scratch import Scratch

scratch = Scratch(".", MemoryPlan(None, 1))

def comes_back(seed):
    array = np.random.default_rng(seed).integers(0, 256, 1 + 97 * seed, np.uint8)
    stored = scratch.write(array.shape, np.uint8, np.array_split(array, 3))
    return bytes(stored.load()) == bytes(stored.mapped()) == bytes(array)

print(sum(ThreadPoolExecutor(8).map(comes_back, range(400))))
"""
    assert int(python_without_posix(program, tmp_path)) == 400


def test_ctrl_c_in_a_finaliser_still_stops(tmp_path):
    program = """
import signal, time
from ngram.cli.stopping import until_stopped

def work():
    type("Garbage", (), {"__del__": lambda self: signal.raise_signal(signal.SIGINT)})()
    for _ in range(3000):
        time.sleep(0.01)
    return 0

signal.signal(signal.SIGINT, signal.default_int_handler)
assert until_stopped(work) == 130
"""
    assert python_without_posix(program, tmp_path) == ""


def test_a_personal_server_answers_and_stops(tmp_path, want_model):
    want_model.save(tmp_path / "m.ngram")
    flags = ("-m", tmp_path / "m.ngram", "--personal", tmp_path / "me.db")
    with serving(tmp_path, *flags, command=[*WITHOUT_POSIX, "serve"]) as server:
        assert '"go"' in server.post("/predict", json={"text": "i want to"}).text
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0


def test_native_code_leaves_extensions_of_the_language_to_the_header():
    sources = [*ROOT.glob("ngram/**/*.pyx"), *ROOT.glob("ngram/**/*.px[di]")]
    extension = re.compile(r"__(builtin|atomic|sync|asm|attribute|int128)|cdef (?!long long)long ")
    assert sources
    assert [path.name for path in sources if extension.search(path.read_text("utf-8"))] == []


KERNELS = r"""
#include <cstdio>
#include <random>
#include "ngram/_portable.h"
%s
int main() {
    std::mt19937_64 random(0);
    uint16_t most = 0;
    for (int round = 0; round < 100; round++) {
        uint64_t bits = (random() >> round %% 64 | 1) << random() %% 64;
        ngram_prefetch(&bits);
        ngram_raise_to(&most, random() %% (600 * round + 1));
        printf("%%d %%d %%d %%d\n", ngram_popcount(bits), ngram_leading_zeros(bits),
               ngram_trailing_zeros(bits), most);
        float table[4 * 64], out[64], factors[] = {0.3f, -1.7f, 0.9f};
        uint32_t rows[] = {3, 0, 2};
        for (float &each : table) each = (int(random() %% 2001) - 1000) * 0.0003f * round;
        sum_rows(out, 64, table, rows, factors, 3);
        printf("%%a\n", dot_then_add(out, 64, table, 0.1f));
        printf("%%a\n", exponentiate(out, 64));
        scale(out, 64, 0.7f);
        add_logs(table, 64, out, 1e-6f, 0.4f);
        for (int i = 0; i < 64; i++) printf("%%a %%a\n", out[i], table[i]);
    }
}
"""


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a compiler")
def test_standard_cpp_gives_the_same_bits(tmp_path):
    kernels = (ROOT / "ngram" / "mixing" / "_simd.pxd").read_text("utf-8").split('"""')[3]
    (tmp_path / "main.cpp").write_text(KERNELS % kernels)
    printed = []
    for flags in (["-std=c++17"], ["-std=c++20", "-pedantic-errors", "-DNGRAM_STANDARD_CPP"]):
        run("c++", *flags, "-O2", "-ffp-contract=off", f"-I{ROOT}", "main.cpp", folder=tmp_path)
        printed.append(run(tmp_path / "a.out").splitlines())
    assert len(set(printed[0])) > 5000
    assert printed[0] == printed[1]

"""Memory caps, spills and clusters: one answer, and nothing left behind."""

import gzip
import itertools
import os
import re
import resource
import signal
import subprocess
import sys
import textwrap
import warnings
import zipfile
from pathlib import Path

import numpy as np
import psutil
import pytest

import ngram
from ngram.inputs.parts import FilePart
from ngram.text._strings import StringTable
from ngram.training.building import files_job
from ngram.training.cluster.workspace import ClusterWorkspace
from ngram.training.estimates import VocabularySample, vocabulary_memory
from ngram.training.options import BuildOptions
from ngram.training.pipeline import run_to_file
from ngram.training.runtime import memory
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.collecting import scan_corpus
from ngram.training.stages.scanning import Text
from ngram.training.stages.tally import Tally

DATA = Path(__file__).parents[2] / "data"
TEXTS = [DATA / f"{name}.txt" for name in ("blogs", "news", "twitter")]
COMMAND = [sys.executable, "-m", "ngram"]
# A child's ru_maxrss starts from its parent's, so a small process stands in between.
PEAK = """import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
unit = 1 if sys.platform == "darwin" else 1024
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit)
sys.exit(status)"""


def content(model):
    return b"".join(model.file.strides())


def zipf_text(words, vocabulary=20_000):
    ranks = (vocabulary ** np.random.default_rng(1).random(words)).astype(int).reshape(-1, 20)
    return "".join(" ".join(f"w{rank}" for rank in line) + "\n" for line in ranks.tolist())


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "zipf.txt"
    path.write_text(zipf_text(1_000_000) * 5 + TEXTS[1].read_text())
    return path


def capped_build(text, cap, folder, *flags):
    command = [*COMMAND, "build", text, "-o", folder / "m.ngram", "--memory", cap, *flags]
    result = subprocess.run(
        [sys.executable, "-S", "-c", PEAK, *command], capture_output=True, text=True
    )
    return result, int(result.stdout)


@pytest.mark.parametrize(
    "options",
    [
        {"order": 1},
        {"order": 3, "holdout": 0.1},
        {"order": 6, "smoothing": "kneser-ney"},
        {"order": 4, "smoothing": "kneser-ney", "prune": "0,0,1"},
        {"order": 3, "max_size": "80KB"},
    ],
    ids=str,
)
def test_spilling_everything_changes_no_byte(monkeypatch, tmp_path, options):
    monkeypatch.setattr("ngram.training.stages.segments.SEGMENT_TOKENS", 5000)
    expected = ngram.build(TEXTS, **options)
    monkeypatch.setattr(memory.MemoryPlan, "waiting_bytes", 0)
    monkeypatch.setattr(
        "ngram.training.stages.counting._SORTING_SHARE", 8000 / memory._LARGEST_TASK
    )
    monkeypatch.setattr(memory.MemoryPlan, "task_bytes", memory._LARGEST_TASK)
    model = ngram.build(TEXTS, temp_dir=tmp_path, **options)
    assert content(model) == content(expected)
    if expected.holdout:
        assert model.holdout.perplexity == pytest.approx(expected.holdout.perplexity)
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("kind", ["zipf", "one word", "one line", "one word before all"])
def test_the_cap_holds_and_changes_no_byte(tmp_path, corpus, kind):
    text = tmp_path / "text.txt"
    text.write_text(
        {
            "zipf": corpus.read_text,
            "one word": lambda: "a " * 8_000_000,
            "one line": lambda: "I want to go\n" * 1_500_000,
            "one word before all": lambda: corpus.read_text()[:12_000_000].replace(" ", " a "),
        }[kind]()
    )
    flags = ["--order", "5", "--smoothing", "kneser-ney"]
    result, peak = capped_build(text, "110MB", tmp_path, *flags)
    assert result.returncode == 0, result.stderr
    assert peak <= 110e6
    capped = (tmp_path / "m.ngram").read_bytes()
    assert capped_build(text, "4GB", tmp_path, *flags)[1] > 110e6
    assert (tmp_path / "m.ngram").read_bytes() == capped


def test_a_cap_too_small_for_the_vocabulary_names_one_that_will_do(tmp_path):
    """The vocabulary also needs ids of more than 21 bits."""
    text, words = tmp_path / "text.txt", 2**21 + 1000
    text.write_text("".join(f"{word:x} {word + 1:x}\n" for word in range(0, words, 2)))
    flags = ["--tokenized", "--order", "4"]
    result, peak = capped_build(text, "120MB", tmp_path, *flags)
    assert (result.returncode, peak <= 120e6) == (1, True)
    assert "too small for the vocabulary" in result.stderr
    enough = int(re.search(r"give --memory (\d+)MB", result.stderr)[1])
    result, peak = capped_build(text, f"{enough}MB", tmp_path, *flags)
    assert (result.returncode, peak <= enough * 1e6) == (0, True)
    model = ngram.load(tmp_path / "m.ngram")
    assert model.info()["vocabulary"] == words + 2
    assert model.predict("ffffe", 1) == ["fffff"]
    assert model.count("<s> ffffe fffff </s>") == 1


def distinct_words(count):
    return "".join(f"w{word:x} w{word + 1:x}\n" for word in range(0, count, 2))


@pytest.mark.parametrize("flags", [[], ["--max-size", "200KB"]], ids=str)
def test_the_named_cap_will_do_when_the_new_words_come_last(tmp_path, flags):
    text = tmp_path / "text.txt.gz"
    lines = "the same again\n" * 400_000 + distinct_words(500_000)
    text.write_bytes(gzip.compress(lines.encode(), 1))
    flags = ["--tokenized", "--threads", "8", *flags]
    result, peak = capped_build(text, "110MB", tmp_path, *flags)
    assert (result.returncode, peak <= 110e6) == (1, True)
    enough = int(re.search(r"give --memory (\d+)MB", result.stderr)[1])
    result, peak = capped_build(text, f"{enough}MB", tmp_path, *flags)
    assert (result.returncode, peak <= enough * 1e6, enough < 350) == (0, True, True)


def test_a_plain_build_starts_without_the_modules_that_predict():
    script = "import sys, ngram.training.building; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "ngram.training.assembly" in loaded
    assert [each for each in loaded if re.match(r"ngram\.(scoring|mixing)", each)] == []


def cap_with(room):
    """For a build in this process."""
    return psutil.Process().memory_info().rss + room


def test_endless_text_is_refused_too(monkeypatch):
    monkeypatch.setattr("ngram.training.stages.collecting._SURVEYED_BYTES", 1)
    lines = (f"w{number:x}" for number in itertools.count())
    with pytest.raises(ngram.LimitError, match=r"give --memory \d+MB or more"):
        ngram.build_from_lines(lines, tokenized=True, memory=cap_with(60_000_000))


def test_the_tally_is_refused_before_it_grows(monkeypatch):
    sizes = []
    add = Tally.add

    def watched(self, *batch):
        places = add(self, *batch)
        sizes.append(vocabulary_memory(self.spellings))
        return places

    monkeypatch.setattr(Tally, "add", watched)
    lines = distinct_words(600_000).splitlines()
    with pytest.raises(ngram.LimitError):
        ngram.build_from_lines(lines, tokenized=True, memory=cap_with(100_000_000))
    assert 0 < max(sizes) < 100_000_000 - memory.SMALLEST_TASK


def test_a_sample_bounds_a_vocabulary_closely():
    words = [f"{number:x}" * (1 + number % 7) for number in range(200_000)]
    sample = VocabularySample()
    for start in range(0, len(words), 30_000):
        sample.add(StringTable(words[start : start + 70_000]))
    assert 1 < sample.memory / vocabulary_memory(StringTable(words)) < 1.08


def test_reservations_add_up_and_push_waiting_arrays_to_disk():
    with Workspace(BuildOptions(memory=cap_with(300_000_000), threads=1)) as workspace:
        plan, array = workspace.memory, np.arange(5_000_000)
        stored = workspace.scratch.keep(array.copy())
        plan.reserve(50_000_000, "one")
        plan.reserve(100_000_000, "one")
        assert stored.in_memory
        with plan.reserving(100_000_000, "two"):
            assert not stored.in_memory
            with pytest.raises(ngram.LimitError, match="too small for three"):
                plan.reserve(100_000_000, "three")
        plan.reserve(100_000_000, "three")
        assert np.array_equal(stored.load(), array)


def test_scanning_makes_way_for_a_reader(monkeypatch):
    added = []
    add = Tally.add
    monkeypatch.setattr(Tally, "add", lambda *batch: added.append(1) or add(*batch))
    monkeypatch.setattr(Workspace, "batch_bytes", 1)

    def read(advance, reserve):
        yield from [b"i want to go\n" * 80_000] * 5
        assert not added
        reserve(200_000_000, "a window")
        assert added
        reserve(300_000_000, "a window")

    options = BuildOptions(memory=cap_with(300_000_000), threads=4)
    with Workspace(options) as workspace, pytest.raises(ngram.LimitError, match="for a window"):
        scan_corpus([Text("text", None, read)], options.text_settings(), options, workspace)


def test_a_cap_too_small_for_the_preset_is_refused_before_counting(tmp_path, corpus):
    stages = set()
    job = files_job(corpus, {"preset": "accurate", "memory": cap_with(58_000_000)})
    with pytest.raises(ngram.LimitError, match=r"too small for .* the preset's"):
        run_to_file(job, tmp_path / "m.ngram", lambda stage, *_: stages.add(stage))
    assert stages == {"Reading", "Numbering"}


@pytest.mark.parametrize("flags", [["--memory", "110MB"], ["--cluster", "local"]], ids=str)
def test_a_killed_build_leaves_nothing_by_the_next(tmp_path, corpus, flags):
    with subprocess.Popen(
        [*COMMAND, "build", "-", "-o", "m.ngram", "--temp-dir", ".", *flags],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        start_new_session=True,
        umask=0,
    ) as build:
        build.stdin.write(corpus.read_bytes() * 2)
        live = sorted(tmp_path.iterdir())
        ngram.build(TEXTS, temp_dir=tmp_path)
        os.killpg(build.pid, signal.SIGKILL)
    assert sorted(tmp_path.iterdir()) == live
    assert len(live) == ("local" in flags)
    for folder in live:
        assert folder.stat().st_mode & 0o777 == 0o700
        assert {os.stat(path).st_mode & 0o777 for path in folder.glob("?" * 24)} == {0o600}
    ngram.build(TEXTS, temp_dir=tmp_path)
    assert not os.listdir(tmp_path)


def test_a_full_disk_leaves_nothing(tmp_path, corpus):
    result = subprocess.run(
        [*COMMAND, "build", corpus, "-o", "m.ngram", "--memory", "110MB", "--temp-dir", "."],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**7, 10**7)),
    )
    assert (result.returncode, os.listdir(tmp_path)) == (1, [])
    assert re.fullmatch(r"Error: .*temporary files.*--temp-dir\n", result.stderr)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("flags", [["--memory", "110MB"], ["--cluster", "local"]], ids=str)
def test_a_stopped_build_leaves_nothing(tmp_path, corpus, stop, flags):
    with subprocess.Popen(
        [*COMMAND, "build", "-", "-o", "m.ngram", "--temp-dir", ".", *flags],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),  # a background job ignores Ctrl-C
    ) as build:
        build.stdin.write(corpus.read_bytes() * 2)
        family = [psutil.Process(build.pid), *psutil.Process(build.pid).children(recursive=True)]
        listening = {
            connection.laddr.ip
            for process in family
            for connection in (getattr(process, "net_connections", None) or process.connections)()
            if connection.status == "LISTEN"
        }
        (os.killpg if stop == signal.SIGINT else os.kill)(build.pid, stop)  # as Ctrl-C does
        assert build.wait(60) == 128 + stop
        assert re.fullmatch(rb"[^\n]*no model was written.\n", build.stderr.read())
    assert listening == ({"127.0.0.1"} if "local" in flags else set())
    assert not os.listdir(tmp_path)


@pytest.fixture
def cluster(tmp_path_factory):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=tmp_path_factory.mktemp("dask"),
    ) as cluster:
        yield cluster


def test_emoji_are_counted_alike_on_a_cluster_and_on_disk(tmp_path, cluster, monkeypatch):
    paths = [tmp_path / f"{number}.txt" for number in range(2)]
    for path, emoji in zip(paths, ("🎂", "👍🏽 🎂"), strict=True):
        path.write_text("".join(f"word{n % 97} {n % 13} {emoji}\n" for n in range(3000)), "utf-8")
    whole = ngram.build(paths)
    assert whole.emoji("word5") == ["🎂", "👍🏽"]
    remote = {"cluster": cluster.scheduler_address, "temp_dir": tmp_path}
    assert content(ngram.build(paths, **remote)) == content(whole)
    assert content(ngram.merge(map(ngram.build, paths), **remote)) == content(whole)
    monkeypatch.setattr("ngram.training.runtime.scratch.Scratch.room", 0)
    assert content(ngram.build(paths)) == content(whole)


def test_a_cluster_gives_the_same_bytes(tmp_path, cluster):
    remote = {"cluster": cluster.scheduler_address, "temp_dir": tmp_path}
    for options in (
        {"holdout": 0.1},
        {"smoothing": "kneser-ney", "prune": "0,1"},
        {"max_size": 80_000},
    ):
        assert content(ngram.build(TEXTS, **options, **remote)) == content(
            ngram.build(TEXTS, **options)
        )
    merged = ngram.merge(map(ngram.build, TEXTS), **remote)
    assert content(merged) == content(ngram.build(TEXTS))
    assert not os.listdir(tmp_path)


@pytest.fixture
def small_jobs(monkeypatch):
    monkeypatch.setattr("ngram.training.cluster.reading._LARGEST_JOB", 100_000)


def prose():
    return "".join(path.read_text() for path in TEXTS)


def outcome(paths, **options):
    """The model's bytes or the error, and the notes."""
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", ngram.InputWarning)
        try:
            result = content(ngram.build(paths, **options))
        except ngram.InputError as error:
            result = str(error)
    return result, [str(note.message) for note in notes if note.category is ngram.InputWarning]


@pytest.fixture
def crawl(tmp_path):
    folder = tmp_path / "crawl"
    folder.mkdir()
    wrapped = "\r\n\r\n".join(map(textwrap.fill, prose().splitlines()))
    (folder / "a.txt").write_text("\ufeff" + prose())
    (folder / "b.txt").write_text(wrapped)
    (folder / "c.txt.gz").write_bytes(gzip.compress((wrapped * 3).encode(), 1))
    (folder / "d.html").write_text("<html><body><p>" + prose().replace("\n", "<p>"))
    (folder / "e.txt").write_text(prose().replace("\n", " ") * 2)
    with zipfile.ZipFile(folder / "f.zip", "w") as archive:
        for path in TEXTS:
            archive.write(path, path.name)
    return folder


def test_workers_read_and_add_up_everything(monkeypatch, tmp_path, crawl, cluster, small_jobs):
    monkeypatch.chdir(tmp_path)  # which is not the workers' folder
    cases = [{}, {"paragraphs": True, "holdout": 0.1}, {"sample": 0.5}, {"by_source": True}]
    expected = [outcome("crawl", **options) for options in cases]
    assert "b.txt: looks wrapped" in expected[0][1][0]
    for work in (
        "ngram.inputs.files.TextFile.read",
        "ngram.inputs.files.TextFile.read_range",
        "ngram.training.stages.tally.Tally.add",
        "ngram.training.stages.vocabulary.number_words",
        "ngram.training.stages.vocabulary.Spellings",
    ):
        monkeypatch.setattr(work, lambda *_, work=work, **__: pytest.fail(f"the client ran {work}"))
    remote = {"cluster": cluster.scheduler_address, "temp_dir": tmp_path}
    assert [outcome("crawl", **options, **remote) for options in cases] == expected


def test_the_client_does_what_workers_cannot(monkeypatch, tmp_path, crawl, cluster, small_jobs):
    def astray(part, *arguments, **fields):
        init(part, *arguments, **fields)
        if part.start % 3 == 1 or part.file.name.endswith(".gz"):
            object.__setattr__(part, "fingerprint", part.fingerprint._replace(modified=0))

    remote = {"cluster": cluster.scheduler_address, "temp_dir": tmp_path, "by_source": True}
    expected, init = outcome(crawl, by_source=True), FilePart.__init__
    monkeypatch.setattr(FilePart, "__init__", astray)
    assert outcome(crawl, **remote) == expected
    monkeypatch.setattr(ClusterWorkspace, "fits_worker", lambda self, size: size < 2_000_000)
    assert outcome(crawl, **remote) == expected


def test_a_cluster_names_the_first_bad_line(tmp_path, cluster, small_jobs):
    good = prose().replace("\n", "\r\n").encode()
    (tmp_path / "a.txt").write_bytes(good * 2 + b"caf\xe9\n" + good + b"\xff")
    (tmp_path / "b.txt").write_bytes(b"\xff")
    paths = [tmp_path / "a.txt", tmp_path / "b.txt"]
    found = outcome(paths, cluster=cluster.scheduler_address, temp_dir=tmp_path)
    assert found == outcome(paths)
    assert f"a.txt: line {2 * len(good.splitlines()) + 1}, byte {2 * len(good) + 4} " in found[0]


def test_a_cluster_refuses_a_vocabulary_beyond_the_cap(tmp_path, cluster):
    (tmp_path / "a.txt").write_text(distinct_words(600_000))
    remote = {"cluster": cluster.scheduler_address, "temp_dir": tmp_path}
    with pytest.raises(ngram.LimitError, match=r"vocabulary.*give --memory \d+MB,"):
        ngram.build(tmp_path / "a.txt", memory=cap_with(100_000_000), **remote)


@pytest.mark.parametrize("stage", ["Reading", "Adding", "Numbering", "Counting"])
def test_a_killed_worker_costs_only_time(monkeypatch, tmp_path, corpus, cluster, stage):
    monkeypatch.setattr("ngram.training.cluster.reading._LARGEST_JOB", 1 << 20)
    victims = [cluster.workers[0].pid]

    def progress(now, done, total):
        if now == stage and done > total * 0.2 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    job = files_job(corpus, {"cluster": cluster.scheduler_address, "temp_dir": tmp_path})
    run_to_file(job, tmp_path / "m.ngram", progress)
    assert not victims
    assert (tmp_path / "m.ngram").read_bytes() == content(ngram.build(corpus))
    assert os.listdir(tmp_path) == ["m.ngram"]


def test_a_scheduler_that_is_gone_is_named(monkeypatch, tmp_path, cluster):
    monkeypatch.setattr("ngram.training.cluster.workspace._CONNECT_SECONDS", 0.5)
    address = cluster.scheduler_address
    cluster.close()
    with pytest.raises(ngram.ClusterError, match=f"{address}: no Dask scheduler"):
        ngram.build(TEXTS, cluster=address, temp_dir=tmp_path)
    assert not os.listdir(tmp_path)

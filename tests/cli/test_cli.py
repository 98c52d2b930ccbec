"""The command, run as a process, and the default model behind it."""

import contextlib
import csv
import io
import json
import os
import pty
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

import ngram
from ngram.cli.commands import MODULES, commands
from ngram.display import size_in_units
from ngram.public import starter

COMMAND = [sys.executable, "-m", "ngram"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch, want_lines, want_model):
    monkeypatch.chdir(tmp_path)
    Path("want.txt").write_text("\n".join(want_lines))
    want_model.save("want.ngram")


def run(*arguments, text="", status=0, **variables):
    result = subprocess.run(
        [*COMMAND, *arguments],
        input=text,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | variables,
        timeout=120,
    )
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result


def output_of(*arguments):
    """In this process, which is quicker where streams and signals do not matter."""
    result = CliRunner().invoke(commands, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_build_writes_a_model_and_sums_up_on_standard_error():
    result = run("build", "want.txt", "-", "-o", "en.ngram", text="we need to rest")
    assert result.stdout == ""
    lines = [" ".join(line.split()) for line in result.stderr.splitlines()]
    assert lines[:4] == ["Read want.txt", "Read standard input", "Wrote en.ngram", "words 32"]
    assert {"sentences 8", "3-grams 12"} <= set(lines)
    assert [line.split()[0] for line in lines[-2:]] == ["size", "time"]
    assert ngram.load("en.ngram").count("we need") == 2


def test_build_as_json_with_a_holdout(sample_files):
    flags = ["-o", "en.ngram", "--holdout", "0.1", "--json"]
    result = run("build", *sample_files, *flags)
    summary = json.loads(result.stdout)
    assert summary["bytes"] == os.path.getsize("en.ngram")
    assert f"{summary['holdout']['perplexity']:,.2f}" in result.stderr
    assert 0.07 < summary["holdout"]["sentences"] / summary["sentences"] < 0.16


def test_build_says_when_the_holdout_is_empty():
    result = run("build", "want.txt", "-o", "en.ngram", "--holdout", "0.0001")
    assert result.stderr.splitlines()[-1].startswith("No words were held out")


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--order 2 --tokenized --threads 1", {"order": 2, "tokenized": True}),
        ("--paragraphs --language de", {"paragraphs": True, "language": "de"}),
        ("--sample 0.5 --seed 4", {"sample": 0.5, "seed": 4}),
        ("--block go --block eat --allow eat", {"block": ["go", "eat"], "allow": ["eat"]}),
        ("--block-file want.txt", {"block_file": "want.txt"}),
        ("--keep-profanity --vocab-size 4", {"keep_profanity": True, "vocab_size": 4}),
        ("--min-count 2 --encoding latin-1", {"min_count": 2, "encoding": "latin-1"}),
    ],
)
def test_flags_build_what_the_same_keywords_build(flags, options, sample_files):
    output_of("build", "want.txt", str(sample_files[0]), "-o", "flags.ngram", *flags.split())
    ngram.build(["want.txt", sample_files[0]], **options).save("keywords.ngram")
    assert Path("flags.ngram").read_bytes() == Path("keywords.ngram").read_bytes()


def test_predict():
    assert output_of("predict", "-m", "want.ngram", "i want to") == "go\neat\nsleep\n"
    assert output_of("predict", "-m", "want.ngram", "-k", "1", "we", "need", "to") == "rest\n"
    assert output_of("predict", "-m", "want.ngram", "-k", "1", "") == "I\n"
    answer = json.loads(output_of("predict", "-m", "want.ngram", "-k1", "--json", "i want to"))
    assert answer == {"suggestions": [{"word": "go", "score": 0.5, "order": 3}]}


def test_predict_answers_each_line_before_the_next_arrives():
    command = [*COMMAND, "predict", "-m", "want.ngram", "-k", "2", "-"]
    dialogue = [
        (b"i want to\n", b"go\teat\n"),
        (b"\n", b"I\tWe\n"),
        (b"need to\r\n", b"rest\tgo\n"),
    ]
    with ThreadPoolExecutor(1) as reader, subprocess.Popen(command, **PIPES) as process:
        try:
            for context, answer in dialogue:
                os.write(process.stdin.fileno(), context)
                assert reader.submit(process.stdout.readline).result(timeout=120) == answer
        finally:
            process.stdin.close()
    assert process.returncode == 0


def test_perplexity(want_model):
    Path("new.txt").write_text("i want to juggle")
    result = json.loads(output_of("perplexity", "-m", "want.ngram", "--json", "new.txt"))
    expected = want_model.perplexity("new.txt")
    assert (result["tokens"], result["unknown"], result["sentences"]) == (5, 1, 1)
    for field in ("perplexity", "perplexity_known", "vocabulary"):
        assert result[field] == getattr(expected, field)
    shown = " ".join(output_of("perplexity", "-m", "want.ngram", "new.txt").split())
    assert f"perplexity {expected.perplexity:.2f}" in shown
    assert "unknown 1 (20.00%)" in shown
    assert f"vocabulary {expected.vocabulary}" in shown


def test_counts(want_model):
    command = ["counts", "-m", "want.ngram", "--order", "3"]
    assert sorted(output_of(*command, "--top", "2").splitlines()) == [
        "<s> i want\t6",
        "i want to\t6",
    ]
    table = json.loads(output_of(*command, "--json"))
    assert [(tuple(row["tokens"]), row["count"]) for row in table] == list(want_model.ngrams(3))


def test_counts_stay_text_in_a_spreadsheet():
    risky = ["=1+1", "+a", "-a", "@sum(a1)", '"open', "'=a", "007", "3/4", "3.50", "1e5", "1" * 16]
    safe = ["word", "42", "0", "'s", "2nd", 'in"side']
    ngram.build_from_lines([" ".join(risky + safe)], tokenized=True).save("odd.ngram")
    command = ["counts", "-m", "odd.ngram", "--order", "1"]
    cells = dict(csv.reader(io.StringIO(output_of(*command)), delimiter="\t"))
    assert all(cells[cell] == "1" for cell in safe + ["'" + token for token in risky])
    assert {f"{token}\t1" for token in risky} <= set(output_of(*command, "--raw").splitlines())


def test_tokenize_writes_utf8_whatever_the_locale():
    command = ["tokenize", "-m", "want.ngram", "-"]
    result = run(*command, text="The Café shut. Go!", LC_ALL="C", PYTHONIOENCODING="ascii")
    assert result.stdout == "the café shut\ngo\n"
    assert json.loads(run(*command, "--json", text="Hi there. Go!").stdout) == [
        ["hi", "there"],
        ["go"],
    ]


def test_info():
    facts = json.loads(output_of("info", "--json", "want.ngram"))
    assert (facts["order"], facts["smoothing"], facts["ngrams"][2]) == (3, "stupid-backoff", 12)
    assert facts["bytes"] == os.path.getsize("want.ngram")
    assert "3-grams 12" in " ".join(output_of("info", "want.ngram").split())


@pytest.mark.parametrize("name", MODULES)
def test_every_command_has_examples_and_json(name):
    page = output_of(name, "--help")
    assert f"ngram {name} " in page.split("Examples:")[1]
    # These have no result, are a group of commands, and print their input.
    assert "--json" in page or name in ("serve", "lsp", "ibus", "personal", "filter")


def test_help_and_version_load_nothing_heavy():
    result = run("--version", PYTHONPROFILEIMPORTTIME="1")
    assert result.stdout.startswith("ngram 0.")
    imported = {line.split()[-1] for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "rich", "xopen"}


@pytest.mark.parametrize(
    ("arguments", "status", "named"),
    [
        ("build gone.txt -o en.ngram", 1, "gone.txt"),
        ("build line\nbreak.txt -o en.ngram", 1, "line\\nbreak.txt"),
        ("build - -o en.ngram", 1, "standard input"),
        ("build want.txt -o gone/en.ngram", 1, "gone"),
        ("build want.txt -o want.txt", 1, "want.txt"),
        ("build want.txt -o en.ngram --order 21", 2, "order"),
        ("build want.txt -o en.ngram --encoding klingon", 2, "klingon"),
        ("predict -m want.txt hello", 1, "want.txt"),
        ("perplexity -m want.ngram want.ngram", 1, "model file"),
        ("counts -m want.ngram --order 4 --json", 2, "order"),
        ("tokenize -m want.ngram --json gone.txt", 1, "gone.txt"),
        ("info gone.ngram", 1, "gone.ngram"),
    ],
)
def test_a_fault_is_one_line_and_changes_nothing(arguments, status, named):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(*arguments.split(" "), status=status)
    (line,) = result.stderr.splitlines()
    assert line.startswith("Error: ") and named in line
    assert result.stdout == ""
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("arguments", ["", "guess", "build want.txt", "predict -k 0 hello"])
def test_wrong_usage(arguments):
    assert "Usage: ngram" in run(*arguments.split(), status=2).stderr


@pytest.mark.parametrize("arguments", ["counts -m want.ngram --order 2", "--help"])
def test_a_closed_pipe_is_no_error(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([*COMMAND, *arguments.split()], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_under_the_output_is_an_error():
    with open("/dev/full", "w") as full:
        command = [*COMMAND, "info", "want.ngram"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert result.stderr == "Error: cannot finish the output: No space left on device\n"


@pytest.mark.parametrize(
    ("number", "path", "message"),
    [
        (signal.SIGINT, "want.ngram", b"Interrupted; want.ngram is unchanged.\n"),
        (signal.SIGTERM, "new.ngram", b"Stopped by SIGTERM; no model was written.\n"),
    ],
)
def test_a_signal_stops_a_build_cleanly(number, path, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    # A shell starts its background jobs with SIGINT ignored, and children inherit that.
    start = "import signal, ngram.cli; signal.signal(2, signal.SIG_DFL); ngram.cli.main()"
    with subprocess.Popen([sys.executable, "-c", start, "build", "-", "-o", path], **PIPES) as job:
        job.stdin.write(b"more than a pipe holds\n" * 100_000)  # so the build is under way
        job.stdin.flush()
        job.send_signal(number)
        assert job.communicate(timeout=120) == (b"", message)
    assert job.returncode == 128 + number
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_terminal_gets_a_progress_bar():
    screen, terminal = pty.openpty()
    command = [*COMMAND, "build", "want.txt", "-o", "en.ngram"]
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        with contextlib.suppress(OSError):  # how Linux ends a terminal's output
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    bar, summary = shown.decode().split("Wrote en.ngram")
    assert "━" in bar and "3-grams" in summary


def test_the_starter_model_says_what_it_is():
    result = run("predict", "i want to")
    assert result.stdout.split() == ["go", "be", "know"]
    (notice,) = result.stderr.splitlines()
    assert "demonstration" in notice and "ngram build" in notice
    result = run("predict", "i want to", NGRAM_MODEL="want.ngram")
    assert (result.stdout, result.stderr) == ("go\neat\nsleep\n", "")


def test_the_default_model_is_shared_and_follows_the_variable(monkeypatch, sample_model):
    monkeypatch.setenv("NGRAM_MODEL", os.path.abspath("want.ngram"))
    assert ngram.predict("we need to")[0] == "rest"
    monkeypatch.setenv("NGRAM_MODEL", "gone.ngram")
    with pytest.raises(ngram.NgramError, match=r"gone\.ngram.*NGRAM_MODEL"):
        ngram.predict("i want to")
    monkeypatch.setenv("NGRAM_MODEL", "")
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: starter.default_model(), range(4))
    assert all(other is first for other in others)
    assert first.info()["words"] == sample_model.info()["words"]


@pytest.mark.parametrize(
    ("size", "shown"),
    [(999, "999 bytes"), (1000, "1.0 kB"), (999_999, "1.0 MB"), (17_340_000, "17.3 MB")],
)
def test_sizes_are_decimal(size, shown):
    assert size_in_units(size) == shown

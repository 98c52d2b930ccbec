"""`ngram compare` and its plot."""

import gzip
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import ngram

TEXT = "I want to go.\nWe need to juggle.\n"
MODELS = ("want.ngram", "tiny.ngram")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, want_model, want_lines):
    monkeypatch.chdir(tmp_path)
    want_model.save(MODELS[0])
    ngram.build_from_lines(want_lines, vocab_size=2).save(MODELS[1])
    Path("a.txt").write_text(TEXT)
    Path("b.txt").write_text("To rest.\n")


def run(*arguments, given=b""):
    command = [sys.executable, "-m", "ngram", "compare", *arguments]
    result = subprocess.run(command, input=given, capture_output=True, check=False)
    return result.returncode, result.stdout.decode(), result.stderr.decode()


def figures(*arguments, note="", given=b""):
    status, printed, said = run(*arguments, "--json", given=given)
    assert (status, said) == (0, note)
    result = json.loads(printed)
    assert all(row.pop("microseconds") > 0 for row in result["models"])
    return result


def test_json_and_table():
    result = figures(*MODELS, "--text", "a.txt")
    assert {**result, "models": 0} == {"models": 0, "tokens": 10, "words": 8, "vocabulary": 12}
    model = ngram.load(MODELS[0])
    accuracy = model.accuracy("a.txt")
    assert result["models"][0] == {
        "name": "want.ngram",
        "bytes": Path("want.ngram").stat().st_size,
        "perplexity": pytest.approx(model.perplexity("a.txt").perplexity),
        "unknown": 1,
        "top1": accuracy.top1,
        "top3": accuracy.top3,
        "keystroke_savings": accuracy.keystroke_savings,
    }
    header, first, second, _ = run(*MODELS, "--text", "a.txt")[1].splitlines()
    assert len(header) == len(first) == len(second)
    assert first.split()[3:5] == [f"{result['models'][0]['perplexity']:.2f}", "10.00%"]


@pytest.mark.parametrize(
    "arguments",
    [
        "want.ngram --text a.txt b.txt",
        "want.ngram --text a.txt --text b.txt",
        "want.ngram --text=a.txt b.txt",
        "--text a.txt b.txt --words 99 want.ngram",
    ],
)
def test_several_texts(arguments):
    result = figures(*arguments.split())
    assert (len(result["models"]), result["words"]) == (1, 10)


def test_every_model_reads_all_of_a_pipe():
    expected = figures(*MODELS, "--text", "a.txt", "b.txt")
    assert figures(*MODELS, "--text", "-", "b.txt", given=TEXT.encode()) == expected
    table = gzip.compress(("text\n" + TEXT + "To rest.\n").encode("utf-16"))
    options = ("--column", "text", "--encoding", "utf-16")
    note = "Read 1 file as csv: 3 rows, 0 left out\n"
    assert figures(*MODELS, "--text", "-", *options, given=table, note=note) == expected


def test_a_pipe_that_cannot_be_copied(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "absent")
    with pytest.raises(ngram.LimitError, match="standard input: cannot be copied"):
        ngram.compare(MODELS, "-")


def test_models_after_the_text_are_a_usage_error():
    status, _, said = run("--text", "a.txt", *MODELS)
    assert status == 2
    assert "before --text" in said


@pytest.mark.parametrize(
    ("name", "start"), [("p.png", b"\x89PNG"), ("p.SVG", b"<?xml"), ("p.pdf", b"%PDF")]
)
def test_a_plot_replaces_an_earlier_one(name, start):
    ngram.compare(MODELS[0], "a.txt").plot(name)
    earlier = Path(name).read_bytes()
    assert run(*MODELS, "--text", "a.txt", "-o", name)[::2] == (0, f"Wrote {name}\n")
    assert Path(name).read_bytes() != earlier
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.filterwarnings("error")
def test_names_stay_text():
    names = [r"$\frac{$ & <b>", "_hidden", "模型", "a\x1b\udcff"]
    result = ngram.compare(dict.fromkeys(names, MODELS[0]), "a.txt")
    result.plot("p.svg")
    shown = {*names[:3], r"a\x1b\udcff"}
    assert shown <= set(ElementTree.parse("p.svg").getroot().itertext())
    assert shown <= set(ElementTree.fromstring(result._repr_html_()).itertext())
    assert all(name in str(result) for name in shown)


@pytest.mark.parametrize(
    ("name", "status", "message"),
    [
        ("want.ngram", 2, "end it in one of .png"),
        ("model.png", 1, "exists and is no plot"),
        ("photo.png", 1, "exists and is no plot"),
        ("absent/p.png", 1, "folder does not exist"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(name, status, message):
    Path("model.png").write_bytes(Path(MODELS[0]).read_bytes())
    Path("photo.png").write_bytes(b"\x89PNG\r\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run("absent.ngram", "--text", "absent.txt", "-o", name)
    assert result[:2] == (status, "")
    assert message in result[2]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("name", ["p.png", "p.svg"])
def test_a_plot_among_the_text_is_skipped(name):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text(TEXT)
    ngram.compare(MODELS, "texts").plot(f"texts/{name}")
    with pytest.warns(ngram.InputWarning, match="since it is a plot"):
        assert ngram.compare(MODELS, "texts").words == 8

"""`ngram filter` keeps whole lines or rows, and changes no byte of them."""

import gzip
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import ngram
from ngram.cli.commands import commands

GOOD, BAD = "I want the café.", "zq café the xv"


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = ngram.build_from_lines([GOOD] * 50)
    model.save("m.ngram")
    return model


def run(files, *flags, limit="5"):
    for name, content in files.items():
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    arguments = ["filter", "-m", "m.ngram", *files, "--max-perplexity", limit, *flags]
    return CliRunner().invoke(commands, arguments, catch_exceptions=False)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "codec", "option"),
    [
        ("", "utf-8", "utf-8"),
        ("\ufeff", "utf-8", "utf-8"),
        ("", "cp1252", "cp1252"),
        ("\ufeff", "utf-16-be", "utf-16"),
    ],
)
def test_lines_keep_their_bytes(end, mark, codec, option):
    text = mark + end.join([BAD, f"  {GOOD}\t", "", "...", BAD, GOOD])
    result = run({"a.txt": text.encode(codec)}, "--encoding", option)
    assert result.stdout_bytes == f"{mark}  {GOOD}\t{end}{GOOD}".encode(codec)
    assert result.stderr == "Kept 2 of 6 lines\n"


@pytest.mark.parametrize(("errors", "kept"), [("ignore", True), ("replace", False)])
def test_undecodable_bytes_are_judged_as_in_scoring_and_kept(errors, kept):
    line = GOOD.encode().replace(b"want", b"wa\xffnt") + b"\n"
    assert run({"a.txt": line}, "--errors", errors).stdout_bytes == line * kept


def test_files_follow_each_other_and_a_mix_judges_too():
    files = {"a.txt": GOOD, "b.gz": gzip.compress(f"\ufeff{GOOD}\n{BAD}\n".encode())}
    assert run(files, "-m", "m.ngram").stdout == f"{GOOD}\n{GOOD}\n"
    assert run(files, "--min-perplexity", "5", limit="inf").stdout == f"{BAD}\n"


def test_lines_stay_in_step_over_many_pieces():
    kinds = [f"{GOOD}\r{GOOD}\n", f"{BAD}\n", "\n", f"{GOOD}\x0c\u2028\r\n", f"{BAD}\r{BAD}\n"]
    long = f"{GOOD} " * 80_000 + "\n"
    text = "".join(kinds) * 15_000
    kept = (kinds[0] + kinds[3]) * 15_000
    assert run({"a.txt": text + long + text}).stdout_bytes == (kept + long + kept).encode()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("name", "separator"), [("t.csv", ","), ("t.csv", ";"), ("t.tsv", "\t")])
def test_rows_stay_whole_under_one_header(name, separator, end):
    def written(*rows):
        return "".join(row + "\n" for row in rows).replace("|", separator).replace("\n", end)

    header, one, two = "id|text", '1|"I want\nthe café."', f"4|{GOOD}"
    table = written(header, one, "", f'2|"{BAD}\n\n{BAD}"', "3|", "|", header, two)
    result = run({name: table, f"more-{name}": table}, "--column", "text")
    assert result.stdout_bytes == written(header, one, two, one, two).encode()
    assert run({name: written(header, f"1|{BAD}")}, "--column", "text").stdout_bytes == (
        written(header).encode()
    )


def test_json_lines_are_not_written_anew():
    good = f'{{ "n":1.50, "text": {json.dumps(GOOD)} }}\n'
    text = good + "\n" + json.dumps({"text": BAD}) + '\n{"n": 2}\n' + good
    assert run({"t.jsonl": text}, "--column", "text").stdout == good * 2


@pytest.mark.parametrize(
    ("files", "flags", "cause"),
    [
        ({"t.csv": f"id,text\n1,{GOOD}\n"}, [], "--column text"),
        ({"t.txt": '{"text": "a"}\n{"text": "b"}\n'}, [], "--column text"),
        ({"t.json": '[{"text": "a"},\n{"text": "b"}]'}, ["--column", "text"], "JSON Lines"),
        ({"a.csv": "id,text\n1,a\n", "b.csv": "text,id\na,1\n"}, ["--column", "text"], "header"),
        ({"a.csv": "id,text\n1,a\ntext,id\na,1\n"}, ["--column", "text"], "line 3"),
        ({"p.html": f"<html><p>{GOOD}</p></html>"}, [], "is a page"),
        ({"a.txt": GOOD}, ["--min-perplexity", "9"], "up to --max-perplexity"),
    ],
)
def test_what_cannot_be_filtered_is_refused(files, flags, cause):
    with pytest.raises(ngram.NgramError, match=cause):
        run(files, *flags)


def test_a_limit_that_is_no_number_is_refused():
    with pytest.raises(ngram.NgramError, match="below 1"):
        run({"a.txt": GOOD}, limit="nan")


def test_python_filters_any_records_with_inclusive_limits(model):
    limit = model.score_lines([GOOD]).perplexity[0]
    assert list(model.filter([BAD, GOOD + "\n", ""], limit, min_perplexity=limit)) == [GOOD + "\n"]
    assert list(model.filter(enumerate([BAD, GOOD]), 5, key=lambda pair: pair[1])) == [(1, GOOD)]

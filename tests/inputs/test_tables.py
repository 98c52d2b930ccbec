import csv
import gzip
import io
import json
import math
import subprocess
import sys
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import find_files

import ngram
from ngram.errors import InputError, OptionError
from ngram.inputs import delimited, files
from ngram.inputs.coverage import Coverage

CLEAN = 'id,text,stars\n1,"Hot, strong tea",5\n2,,3\n3,Cold cake,1\n'
TEXTS = ["Hot, strong tea", "", "Cold cake"]
JSONL = "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(TEXTS))


def saved(folder, content, name="t.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def rows(path, column="text", **how):
    """Each row's cells, joined by a bar."""
    text = b"".join(find_files(path, column=column, **how)[0].read()).decode()
    *lines, rest = text.split("\n")
    assert not rest
    return ["|".join(filter(None, line.split("\r"))) for line in lines]


def run(*arguments, given=""):
    command = [sys.executable, "-m", "ngram", *map(str, arguments)]
    return subprocess.run(command, input=given, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", ["t.csv", "t.txt"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("text", " TEXT "),
        CLEAN.replace("strong tea", "strong\r\ntea"),
        CLEAN.replace("2,", "\n \n2,"),
        CLEAN.replace("cake,1", "cake"),
        CLEAN.replace("3,Cold", '\ufeff"id",Text,stars\n3,Cold'),
        CLEAN.replace("3,Cold cake,1", "text,stars,id\nCold cake,1,3"),
        "Text\nExported Monday, 3 May, by hand\n\n" + CLEAN,
        'Our "best reviews,,\n,,\n' + CLEAN,
        "id;text;stars\n1;Hot, strong tea;5,0\n2;;3,0\n3;Cold cake;1,0\n",
        "sep=^\nid^text\n1^Hot, strong tea\n2^\n3^Cold cake\n",
        "id\ttext\n1\tHot, strong tea\n2\t\n3\tCold cake\n",
        'id\ttext\n1\t"Hot, strong\ntea"\n2\t""\n3\tCold cake\n',
        'id, text\n1, "Hot, strong tea"\n2, \n3, Cold cake\n',
        '"row\nid",text\n1,"Hot, strong tea"\n2,\n3,Cold cake\n',
        "text\nHot, strong tea\n\nCold cake\n",
        JSONL,
        JSONL.replace('""', "null").replace("text", "Text").replace("\n", "\r\n\r\n"),
        JSONL.replace(', "text": ""', ""),
        json.dumps([{"text": text} for text in TEXTS]),
        json.dumps([{"text": text} if text else {} for text in TEXTS], indent=2),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, content, name):
    assert rows(saved(tmp_path, content, name)) == TEXTS


@pytest.mark.parametrize(
    ("content", "column", "expected"),
    [
        (CLEAN, ["stars", "text"], ["5|Hot, strong tea", "3", "1|Cold cake"]),
        ('a,b\n"one\n \ntwo",x\n', "a", ["one|two"]),
        ("id,text\n1,tea\n,\n\n3,cake\n,\n", "text", ["tea", "", "cake", ""]),
        ("a,A\nx,y\n", "A", ["y"]),
        ("a,b\nb,x\n", "a", ["b"]),
        ("text\n1,000 cups\ntext, too\n", "text", ["1,000 cups", "text, too"]),
        ("2,Hot tea,x\n1,Cold cake,y\n", "2", ["Hot tea", "Cold cake"]),
        (",0,1\n0,Hot tea,x\n", "1", ["x"]),
        ("id,2020\n1,Hot tea\n", "2020", ["Hot tea"]),
        ('a\tb\n1\t"Hot\n2\ttea"\n3\t"No" I said\n', "b", ['"Hot', 'tea"', '"No" I said']),
        ('a\tb\n1\t"a ""b""\tc"\n2\t"open\n', "b", ['a "b"\tc', '"open']),
        ('{"a": 1.50}\n{"a": true}\n{"a": NaN}\n{"a": []}\n', "a", ["1.50", "true", "", ""]),
        ('{"b": 1}\n{"a": "x\\r\\ny \\ud83d"}\n', "a", ["", "x y \ufffd"]),
        ('{"a": {"b": "x"}}\n{"a": [{"b": "y"}, {"b": "z"}]}\n', "a.b", ["x", "y|z"]),
    ],
)
def test_cells(tmp_path, content, column, expected):
    assert rows(saved(tmp_path, content), column) == expected


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        (CLEAN, (), "columns 'id', 'text', 'stars'; .* --column text; .* --format text$"),
        ("id,text\n1,tea\n2,\n", (), "--column text;"),
        ("id,text\na1,\na2,\n", (), "--column text;"),
        ("Reviews, 2024\n\n" + CLEAN, (), "columns 'id', 'text', 'stars';"),
        (JSONL, (), "columns 'id', 'text'; .* --column text; .* --format text$"),
        (CLEAN, "body", "no column 'body'; its columns are 'id', 'text', 'stars'"),
        (JSONL, "body", "no column 'body'; its columns are 'id', 'text'"),
        (CLEAN, "id,text", "once for each"),
        (CLEAN, "2", "no column '2'"),
        ("id,kind\n1,news\n2,blog\n", "news", "no column 'news'"),
        ("1,Hot tea\n2,Cold cake\n", "text", "no header, a number, as in --column 2"),
        ("text,text\na,b\n", "text", "columns 1 and 2 are both called"),
        (CLEAN.replace('"', ""), "text", "line 2 has 4 cells, but the table has 3"),
        (CLEAN.replace("Cold cake", "Cold\ncake"), "text", "line 5 has 2 cells"),
        (CLEAN + "4\n", "text", "line 5 has 1 cell,"),
        (CLEAN.replace('tea"', "tea"), "text", "line 2 has a quote that is never closed"),
        ('a,text\n1,"x\n2,y\n3,"z"\n', "text", "line 2 has a quote"),
        (JSONL + '{"text": "x\n', "text", "line 4 is not valid JSON"),
        (JSONL + '"x"\n', "text", "line 4 is not a JSON object"),
        (JSONL + "[" * 100_000, "text", "line 4 is not valid JSON"),
        ('{"text": {"en": "x"}}\n', "text", "one of 'text.en'"),
        ('{"text": ["x", "y"]}\n', "text", "is a list"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named(tmp_path, content, column, message):
    with pytest.raises(InputError, match=message):
        rows(saved(tmp_path, content), column)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        "Reviews\n\nid;text\n" + "".join(f"{n};Tea, hot\n" for n in range(6)),
        "".join(f"{n}\tA cup of tea.\n" for n in range(12)),
        JSONL,
        '[{"text": "x"}]',
        "time\tuser\ttext\n" + "2026-03-04 09:15:00\tann\tA cup of tea.\n" * 6,
    ],
)
def test_an_evident_table_is_not_prose_under_any_name(tmp_path, content):
    with pytest.raises(InputError, match="--column"):
        rows(saved(tmp_path, content, "t.txt"), ())


@pytest.mark.parametrize(
    "content",
    [
        "Well, yes\n" + "Then, after a long while, he left.\n" * 20,
        "Dear Ann, hello\n" + "I came home, and you were gone.\n" * 20,
        "Chapter One\n" + "\tIt was a dark and stormy night.\n" * 20,
        "\tFirst\tpart\n" + "\tIt was dark.\tIt rained.\n" * 20,
        "yes , sir\n" + "the cat , it sat .\n" * 20,
        "Ann\tHello\n" + "Bob\tHow are you today?\nAnn\tVery well.\n" * 20,
        "Prices\n" + "It cost 1,000,000 pounds.\n" * 20,
        "It cost 1,000,000 pounds.\n" * 20,
        '{"a": 1} is an object.\nThis page explains it.\n',
    ],
    ids=lambda value: value[:12],
)
def test_prose_is_not_taken_for_a_table(tmp_path, content):
    (file,) = find_files(saved(tmp_path, content, "t.txt"))
    assert not file.is_table
    assert b"".join(file.read()).decode() == content


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text('ab é,;"\n', max_size=8), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([7, 1 << 18]),
)
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, texts, separator, block):
    content = io.StringIO()
    table = [("id", "text", "n"), *((n, text, n) for n, text in enumerate(texts))]
    csv.writer(content, delimiter=separator).writerows(table)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "BLOCK_BYTES", block)
        found = rows(saved(tmp_path_factory.mktemp("table"), content.getvalue()))
    assert [row.replace("|", " ").split() for row in found] == [text.split() for text in texts]


def test_a_cell_may_be_long_up_to_the_limit(tmp_path, monkeypatch):
    cell = "word " * 200_000 + "end"
    path = saved(tmp_path, f'id,text\n1,"{cell}"\n2,x\n')
    assert rows(path) == [cell, "x"]
    monkeypatch.setattr(delimited, "MAX_CELL_CHARACTERS", 1000)
    limit = csv.field_size_limit(1000)
    try:
        with pytest.raises(InputError, match=r"line 2 .* over 1,000 characters"):
            rows(path)
    finally:
        csv.field_size_limit(limit)


@pytest.mark.parametrize(
    ("name", "form", "copies"),
    [
        ("t.csv", 'id,text\n1,"{}"\n2,x\n', 12),  # csv holds up to eight bytes a character
        ("t.jsonl", '{{"text": "{}"}}\n{{"text": "x"}}\n', 4),
        ("t.json", '[{{"text": "{}"}}, {{"text": "x"}}]', 5),
    ],
)
def test_a_huge_cell_is_held_only_a_few_times(tmp_path, name, form, copies):
    cell = "tea, cake; " * 400_000 + "end"
    path = saved(tmp_path, form.format(cell), name)
    tracemalloc.start()
    try:
        size = sum(map(len, find_files(path, column="text")[0].read()))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert size == len(cell + "\r\r\nx\r\r\n")
    assert peak < copies * len(cell)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_header_in_another_encoding(tmp_path, encoding):
    path = saved(tmp_path, "clé;légende\n1;café\n".encode(encoding))
    assert rows(path, "Légende", encoding=encoding) == ["café"]
    for column in ("Légende", ()):
        with pytest.raises(InputError, match="--encoding"):
            find_files(path, column=column)


def test_tables_in_a_zip_are_checked_before_reading(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w") as archive:
        archive.writestr("a.ndjson.gz", gzip.compress(JSONL.encode()))
        archive.writestr("readme.txt", "These are reviews, all of them.\n")
    with pytest.raises(InputError, match=r"a\.ndjson\.gz: is a table"):
        find_files(path)
    with pytest.raises(InputError, match=r"readme\.txt: .* every file must be a table"):
        find_files(path, column="text")
    assert [file.is_table for file in find_files(path, ["a.*"], "text")] == [True]


@pytest.mark.parametrize(
    ("content", "format"),
    [
        (CLEAN.replace("2,", "\n2,"), "csv"),
        (CLEAN.replace("2,,3", ",,"), "csv"),
        ("id\ttext\n1\ttea\n2\t \n3\tcake\n", "tsv"),
        (JSONL.replace(', "text": ""', ""), "jsonl"),
        ('[{"text": "tea"}, {"text": null}, {"text": "cake"}]', "json"),
    ],
)
def test_rows_without_text_are_counted(tmp_path, content, format):
    (file,) = find_files(saved(tmp_path, content, "t.txt"), column="text")
    list(file.read())
    assert file.ledger.totals() == {format: Coverage(files=1, read=2, left_out=1, unit="rows")}


def test_a_named_format_overrides_the_suffix(tmp_path):
    assert rows(saved(tmp_path, CLEAN, "t.json"), format="csv") == TEXTS


def test_a_workbook_is_named(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "t.xlsx", "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    for given_path in (path, tmp_path):
        with pytest.raises(InputError, match="save it as CSV"):
            find_files(given_path, column="text")


@pytest.mark.parametrize("column", [2, "", [None], b"text"])
def test_a_column_is_named_by_text(tmp_path, column):
    with pytest.raises(OptionError, match="--column"):
        find_files(saved(tmp_path, CLEAN), column=column)


@pytest.mark.parametrize("flags", [{}, {"paragraphs": True}, {"tokenized": True}])
def test_no_ngram_spans_cells_or_rows(tmp_path, flags):
    table = saved(tmp_path, 'id,a,b\n1,red fox,"blue\nhen"\n2,,\n3,old cat,big dog\n')
    cells = ["red fox", "blue hen", "old cat", "big dog"]
    prose = saved(tmp_path, "\n\n".join(cells), "t.txt")
    model = ngram.build(table, column=["a", "b"], **flags)
    assert model.info()["ngrams"] == ngram.build(prose, **flags).info()["ngrams"]
    assert list(model.sentences(table, column=["a", "b"])) == [cell.split() for cell in cells]
    assert model.perplexity(table, column=["a", "b"]) == model.perplexity(prose)
    assert model.accuracy(table, column=["a", "b"]).words == 8
    scores = [x for batch in model.score_files(table, column=["a", "b"]) for x in batch.log10]
    first, last = (sum(map(model.score, pair)) for pair in (cells[:2], cells[2:]))
    assert scores == pytest.approx([first, math.nan, last], nan_ok=True)


def test_identify_takes_each_row_as_an_item(tmp_path):
    tables = {
        "tea": saved(tmp_path, "id,text\n1,hot tea\n2,green tea\n3,more tea\n", "tea.csv"),
        "cat": saved(tmp_path, "id,text\n1,old cat\n2,black cat\n", "cat.csv"),
    }
    model = ngram.build(tables, column="text", paragraphs=True)
    assert model.identifier.evaluate(tables, column="text").items == 5
    model.save(path := tmp_path / "m.ngram")
    table = 'id,text\n1,"old\ncat"\n2,\n3,hot tea\n'
    answers = run("identify", "-m", path, "--column", "text", "-", given=table).stdout
    first, _, last = answers.splitlines()
    assert (first.split()[0], last.split()[0]) == ("cat", "tea")
    for command in ("identify", "score"):
        refusal = run(command, "-m", path, "-", given=CLEAN)
        assert refusal.returncode and not refusal.stdout
        assert "'id', 'text', 'stars'" in refusal.stderr


def test_rows_are_sampled_one_by_one_even_with_paragraphs(tmp_path):
    (tmp_path / "rows.csv").write_text("id,text\n" + "".join(f"{i},we rest\n" for i in range(100)))
    model = ngram.build(tmp_path / "rows.csv", column="text", paragraphs=True, sample=0.3)
    assert model.count("we rest") == 30

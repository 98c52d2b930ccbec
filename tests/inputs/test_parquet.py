import gzip
import os
import subprocess
import sys
import tarfile
import zipfile

import pytest
from reading import find_files

import ngram
from ngram.errors import InputError, NgramError
from ngram.inputs.coverage import Coverage

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")

TEXTS = ["Hot, strong tea", "", "Cold cake"]
TABLE = pa.table(
    {
        "id": [1, 2, None],
        "kind": pa.array(["a", "b", "a"]).dictionary_encode(),
        "text": ["Hot, strong tea", None, "Cold cake"],
        "user": [{"bio": "I bake", "age": 3}, None, {"bio": None, "age": 4}],
        "turns": [[{"content": "hi"}, {"content": "yes"}], [], None],
        "lines": [["a b", None, "c"], [], None],
        "titles": pa.array([[("en", "tea")], [], None], pa.map_(pa.string(), pa.string())),
        "raw": ["café".encode(), b"\xff\xd8", None],
    }
)


def saved(folder, name="t.parquet", table=TABLE, **how):
    pq.write_table(table, folder / name, **how)
    return folder / name


def rows(path, column="text", **how):
    files = find_files(path, column=column, **how)
    lines = b"".join(block for file in files for block in file.read()).decode().split("\n")[:-1]
    return ["|".join(filter(None, line.split("\r"))) for line in lines]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("TEXT", TEXTS),
        (["kind", "id"], ["a|1", "b|2", "a"]),
        ("user.bio", ["I bake", "", ""]),
        ("turns.content", ["hi|yes", "", ""]),
        ("lines", ["a b|c", "", ""]),
        ("titles.en", ["tea", "", ""]),
        ("titles.*", ["tea", "", ""]),
        ("raw", ["café", "", ""]),
    ],
)
def test_columns(tmp_path, column, expected):
    assert rows(saved(tmp_path, row_group_size=2), column) == expected


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ((), r"columns 'kind', 'text', 'user.bio', 'turns.content', .* --column text$"),
        ("body", "no column 'body'; its columns are 'kind', 'text', 'user.bio', 'turns"),
        ("user.name", "no column 'user.name'"),
        ("user", "row 1: 'user' is nested, not text; give --column one of 'user.bio'"),
    ],
)
def test_a_wrong_column_is_named_before_reading(tmp_path, column, message):
    with pytest.raises(InputError, match=message):
        find_files(saved(tmp_path), column=column)


def test_a_file_that_is_cut_short_is_named(tmp_path):
    os.truncate(path := saved(tmp_path), 200)
    with pytest.raises(InputError, match=r"t\.parquet: cannot be read as Parquet"):
        rows(path)


def test_rows_and_bytes_are_counted(tmp_path):
    (file,) = find_files(path := saved(tmp_path, "any name"), column="text")
    consumed = []
    list(file.read(consumed.append))
    assert sum(consumed) == path.stat().st_size
    assert file.ledger.totals() == {"parquet": Coverage(1, read=2, left_out=1, unit="rows")}


def test_shards_in_a_folder_are_one_corpus(tmp_path):
    for number, table in enumerate([TABLE, TABLE.slice(0, 0), TABLE]):
        saved(tmp_path, f"train-{number}.parquet", table, compression="zstd")
    assert ngram.build(tmp_path, column="text").count("strong tea") == 2


def test_a_packed_or_piped_table_is_read(tmp_path):
    path = saved(tmp_path)
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.write(path, "t.parquet")
    with tarfile.open(tmp_path / "t.tar.gz", "w:gz") as archive:
        archive.add(path, "t.parquet")
    (tmp_path / "t.parquet.gz").write_bytes(gzip.compress(path.read_bytes()))
    for name in ("t.zip", "t.tar.gz", "t.parquet.gz"):
        assert rows(tmp_path / name) == TEXTS
    command = [sys.executable, "-m", "ngram", "tokenize", "--column", "user.bio", "-"]
    done = subprocess.run(command, input=path.read_bytes(), capture_output=True, check=True)
    assert done.stdout.lower().split() == [b"i", b"bake"]


def test_a_row_group_is_not_held_whole(tmp_path):
    table = pa.table({"text": [f"{n} " + "tea " * 250 for n in range(40_000)]})
    (file,) = find_files(saved(tmp_path, table=table, compression="none"), column="text")
    before = pa.total_allocated_bytes()
    assert max(pa.total_allocated_bytes() for _ in file.read()) - before < table.nbytes // 4


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    path = saved(tmp_path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(NgramError, match="install the parquet extra"):
        rows(path)

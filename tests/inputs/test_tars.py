"""A tar archive reads as the folder that it was made from."""

import bz2
import gzip
import io
import lzma
import os
import tarfile

import pytest
from xopen import xopen

import ngram
from ngram.errors import InputError, LimitError
from ngram.inputs import archives, formats
from ngram.inputs.corpus import Corpus
from ngram.text.wordlists import text_settings

pytestmark = pytest.mark.usefixtures("in_own_folder")


@pytest.fixture
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tarred(*members, format=tarfile.PAX_FORMAT):
    """A member's content is bytes, or the target of a link."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=format) as archive:
        for name, content in members:
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname, content = tarfile.SYMTYPE, content, b""
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def write(name, content):
    with open(name, "wb") as stream:
        stream.write(content)
    return name


def texts(path, **reading):
    files = Corpus(path, **reading).files(text_settings())
    return [(file.name, b"".join(file.read())) for file in files]


@pytest.mark.parametrize("format", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
@pytest.mark.parametrize("name", ["c.tar", "c.tar.gz", "c.tar.bz2", "c.tar.xz", "c.tar.zst"])
def test_members_are_read_in_sorted_order_without_hidden_files_or_links(name, format):
    long, text = "é" * 90 + ".txt", b"a longer line\n" * 50_000
    members = ("./b.gz", gzip.compress(b"two\n")), (long, text), ("a", b"one\n")
    ignored = ("._a", b"\0\5\26\7"), (".git/x", b"no"), ("empty", b""), ("link", "a")
    with xopen(name, "wb", threads=0) as stream:
        stream.write(tarred(*members, *ignored, format=format))
    expected = [("a", b"one\n"), ("b.gz", b"two\n"), (long, text)]
    assert texts(name) == [(f"{name}/{member}", text) for member, text in expected]


def test_include_reaches_into_a_tar_in_a_folder():
    os.mkdir("all")
    write("all/c.tgz", gzip.compress(tarred(("en/a.txt", b"one\n"), ("logo.png", b"\x89PNG"))))
    assert texts("all", include="c.tgz/en/*") == [(os.path.join("all", "c.tgz/en/a.txt"), b"one\n")]
    with pytest.raises(InputError, match=r"names like c\.tgz/en/a\.txt"):
        texts("all", include="*.md")


def test_nothing_is_written_where_a_members_name_points(tmp_path):
    write("c.tar", tarred(("sub/../a.txt", b"one\n"), (f"{tmp_path}/b.txt", b"two\n")))
    assert sorted(text for _, text in texts("c.tar")) == [b"one\n", b"two\n"]
    assert os.listdir() == ["c.tar"]


def test_joined_archives_are_read_to_the_end_and_identical_members_once():
    write("c.tar", tarred(("a", b"one\n")) + tarred(("a", b"two\n"), ("a", b"one\n")))
    assert [text for _, text in texts("c.tar")] == [b"one\n", b"two\n"]


WHOLE = tarred(("a", b"one\n"), ("b", b"two\n"), format=tarfile.GNU_FORMAT)


@pytest.mark.parametrize(
    "content",
    [
        *(WHOLE[:size] for size in (514, 1024, 1100, 1538, 2048)),
        WHOLE[:1024] + b"x" + WHOLE[1025:],
        *(each.compress(WHOLE)[:-5] for each in (gzip, bz2, lzma)),
    ],
    ids=len,
)
def test_a_damaged_or_cut_archive_is_an_error(content):
    with pytest.raises(InputError, match="damaged or cut short"):
        texts(write("c.tar", content))


def test_an_archive_is_unpacked_once_however_many_members_it_has(monkeypatch):
    content = tarred(*((f"{900 - n}.txt", b"some words\n") for n in range(300)))
    decompress, sizes = archives.decompress, []

    def counting(*arguments):
        for block in decompress(*arguments):
            sizes.append(len(block))
            yield block

    monkeypatch.setattr(archives, "decompress", counting)
    assert len(texts(write("c.tgz", gzip.compress(content)))) == 300
    assert len(content) <= sum(sizes) <= len(content) + formats.HEAD_BYTES


def test_members_are_copied_to_the_temporary_folder_that_is_named():
    with pytest.raises(LimitError, match="temporary file"):
        Corpus(write("c.tar", WHOLE), temp_dir="absent").files(text_settings())


def test_a_model_of_a_tar_is_that_of_its_files(sample_files, sample_model):
    write("c.tgz", gzip.compress(tarred(*((f.name, f.read_bytes()) for f in sample_files)), 1))
    assert ngram.build("c.tgz").info() == sample_model.info()

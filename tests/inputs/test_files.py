"""Finding and reading text, in the forms that people have it."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import random
import sys
import tarfile
import threading
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import find_files
from xopen import xopen

from ngram.errors import InputError, OptionError
from ngram.inputs.corpus import Corpus, standard_input_lines
from ngram.inputs.decoding import BLOCK_BYTES, decode, read_lines

TEXT = "i want to go\nthe café is naïve\n\nwe need to rest\n"
CLEAN = TEXT.encode()
LONG = b"".join(b"line %d\n" % n**4 for n in range(15_000))


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    with open(name, "wb") as file:
        file.write(content)
    return name


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        entry = tarfile.TarInfo("a.txt")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def read(paths, stray_cr=False, **decoding):
    files = find_files(paths, **decoding)
    return b"".join(block for file in files for block in file.read(stray_cr=stray_cr))


def names(paths, include=()):
    return [file.name for file in find_files(paths, include)]


def failure(function, *arguments, **options):
    with pytest.raises(InputError) as caught:
        function(*arguments, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def feed(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def in_blocks(content, size):
    return (content[at : at + size] for at in range(0, len(content), size))


@pytest.fixture(params=["zip", "folder"])
def collect(request):
    def make(members):
        if request.param == "zip":
            return write("all", zipped(members))
        for name, content in members.items():
            write(f"all/{name}", content)
        return "all"

    return make


PACKERS = {
    "plain": bytes,
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "two gz streams": lambda text: gzip.compress(text[:9]) + gzip.compress(text[9:]),
    "zip": lambda text: zipped({"a.txt": text}),
    "gz in a zip": lambda text: zipped({"a.txt.gz": gzip.compress(text)}),
}


@pytest.mark.parametrize("kind", PACKERS)
def test_every_container_gives_the_text_and_reports_its_bytes(kind):
    (file,) = find_files(write("no-suffix", PACKERS[kind](LONG)))
    steps = []
    blocks = list(file.read(advance=steps.append))
    assert b"".join(blocks) == LONG
    assert max(map(len, blocks)) <= BLOCK_BYTES < len(LONG)
    assert sum(steps) == file.size


def test_zstandard():
    with xopen("a.zst", "wb", threads=0) as file:
        file.write(CLEAN)
    assert read("a.zst") == CLEAN


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_line_ends_and_encodings(end, encoding):
    path = write("a.txt", TEXT.replace("\n", end).encode(encoding))
    assert read(path, encoding=encoding) == CLEAN


def test_a_byte_order_mark_needs_no_option():
    assert read(write("a.txt", codecs.BOM_UTF8 + CLEAN)) == CLEAN


@given(
    st.text("a é€😀\r\n", max_size=40),
    st.integers(1, 7),
    st.sampled_from(["utf-8-sig", "utf-16"]),
    st.sampled_from(["strict", "replace"]),
)
def test_blocks_may_end_anywhere(text, size, encoding, errors):
    blocks = in_blocks(text.encode(encoding), size)
    found = "".join(block.decode() for block in decode("a", blocks, encoding, errors))
    assert found == io.StringIO(text, newline=None).read()


@pytest.mark.parametrize(
    "content",
    [
        b"one\x1a two\nthree",
        b"good\0night",
        b"a\0b",
        b"BZh is how it starts",
        b"PK Subban scored",
        b"word\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0 word",
        b"".join(b"word%c" % code for code in range(14, 32)),
        b"x" * 256 + b"mustard  on it",
    ],
)
def test_odd_text_is_kept_whole(content):
    assert read(write("a.txt", content)) == content


def test_a_decoding_error_gives_file_line_byte_and_remedy():
    path = write("old.txt", TEXT.replace("\n", "\r\n").encode("latin-1"))
    message = failure(read, path)
    assert message.startswith("old.txt: line 2, byte 22 (0xE9)")
    assert "--encoding" in message
    assert read(path, errors="replace") == TEXT.translate({0xE9: 0xFFFD, 0xEF: 0xFFFD}).encode()


@pytest.mark.parametrize("size", [1, 2, 3, 5, 100])
@pytest.mark.parametrize(
    ("encoding", "bad"),
    [
        ("utf-8", b"\xe2\x82 more"),
        ("utf-8", b"\xe2\x82"),
        ("utf-8", b"\xed\xa0\x80"),
        ("cp1252", b"\x81 more"),
        ("utf-16", b"\x00\xd8a\x00"),
        ("utf-16", b"a"),
    ],
)
def test_the_place_of_an_error_does_not_depend_on_blocks(size, encoding, bad):
    good = "é\r\ntwo\rthree €".encode(encoding)
    blocks = decode("a", in_blocks(good + bad, size), encoding, "strict")
    assert failure(list, blocks).startswith(f"a: line 3, byte {len(good) + 1} ")


@pytest.mark.parametrize("options", [{}, {"errors": "replace"}, {"encoding": "latin-1"}])
@pytest.mark.parametrize("text", ["i want to go\r\n", "я хочу домой\n"])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"])
def test_wide_text_never_passes_for_narrow(options, text, encoding):
    message = failure(read, write("wide.txt", text.encode(encoding)), **options)
    assert message.startswith("wide.txt: line 1, byte 1")
    assert message.endswith(f"--encoding {encoding}")


def test_a_wrong_encoding_is_noticed_where_the_file_shows_it():
    marked = write("a.txt", codecs.BOM_UTF8 + CLEAN)
    assert failure(read, marked, encoding="cp1252").endswith("--encoding utf-8")
    assert "--encoding" in failure(read, write("b.txt", b"plain text"), encoding="utf-16")


@pytest.mark.parametrize(
    "options", [{"encoding": "klingon"}, {"encoding": "base64"}, {"errors": "surrogateescape"}]
)
def test_unknown_decoding_options(options):
    with pytest.raises(OptionError, match=next(iter(options.values()))):
        read(write("a.txt", CLEAN), **options)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (gzip.compress(b""), "empty"),
        (zipped({}), "no files"),
        (b"%PDF-1.7\n1 0 obj", "PDF"),
        (b"{\\rtf1\\ansi hello}", "RTF"),
        (zipped({"[Content_Types].xml": "<a/>", "word/document.xml": "<b/>"}), "office"),
        (zipped({"inner.tar": tarred(CLEAN)}), "tar archive inside"),
        (zipped({"inner.zip": zipped({"a.txt": CLEAN})}), "zip inside"),
        (zipped({"a.txt": LONG})[:-50], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_refused_before_any_reading(content, cause):
    message = failure(find_files, [write("good.txt", CLEAN), write("bad", content)])
    assert message.startswith("bad")
    assert cause in message


def test_a_model_is_not_text(want_model):
    want_model.save("en.ngram")
    assert failure(find_files, "en.ngram").startswith("en.ngram: is a model file")


@pytest.mark.parametrize("options", [{}, {"errors": "replace"}, {"encoding": "latin-1"}])
def test_other_binary_data_is_refused(options):
    assert "binary" in failure(read, write("a.bin", random.Random(0).randbytes(5000)), **options)


@pytest.mark.parametrize("kind", ["gz", "bz2", "xz", "zip"])
@pytest.mark.parametrize("fault", ["cut", "flipped"])
def test_a_damaged_archive_is_an_error(kind, fault):
    content = bytearray(PACKERS[kind](LONG))
    if fault == "cut":
        del content[-30:]
    else:
        content[len(content) // 2] ^= 4
    assert "damaged or cut short" in failure(read, write("a", content))


def test_a_zip_whose_directory_has_lost_a_name():
    content = bytearray(zipped({"a.txt": CLEAN}))
    content[content.rindex(b"a.txt")] = 0
    assert "damaged" in failure(find_files, write("a.zip", content))


def test_a_zip_with_a_password():
    content = bytearray(zipped({"a.txt": CLEAN}))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    assert "password" in failure(find_files, write("a.zip", content))


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        ("gone.txt", "gone.txt: no such file"),
        ([], "no files"),
        ("", "not a file name"),
        ("some text\nmore text", "not a file name"),
        (None, "NoneType"),
        ([b"a.txt"], "bytes"),
        ("x" * 5000, "cannot be read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_paths(paths, cause):
    assert cause in failure(find_files, paths)


def test_an_unreadable_file(monkeypatch):
    def deny(path, mode):
        raise PermissionError(13, "Permission denied", path)

    write("a.txt", CLEAN)
    # File modes do not stop root, who often runs the tests.
    monkeypatch.setattr("ngram.inputs.stored.open", deny, raising=False)
    assert failure(find_files, "a.txt").startswith("a.txt: cannot be read (Permission denied)")


def test_members_are_sorted_and_clutter_is_skipped(collect):
    clutter = [".DS_Store", "__MACOSX/a.txt", ".git/config", "sub/._c.txt", "Thumbs.db"]
    members = {"b.txt": b"two", "sub/c.txt": b"three", "a.txt": b"one", "empty.txt": b""}
    path = collect(members | dict.fromkeys(clutter, b"\xff"))
    assert names(path) == ["all/a.txt", "all/b.txt", "all/sub/c.txt"]
    assert read(path) == b"onetwothree"


def test_hc_corpora_needs_a_language(collect):
    locales = ["en_US", "de_DE", "fi_FI", "ru_RU"]
    path = collect({f"final/{each}/{each}.news.txt": CLEAN for each in locales})
    message = failure(find_files, path)
    assert all(f"final/{each}" in message for each in locales)
    assert message.endswith("--include 'final/en_US/*'")
    for glob in ["final/en_US/*", "*en_US*", "en_US/*", "en_US", "final/en_US/", "en_US.*.txt"]:
        assert names(path, [glob]) == ["all/final/en_US/en_US.news.txt"]
    assert len(names(path, ["en_US", "de_DE"])) == 2
    assert "nothing in it matches --include 'fr_FR'" in failure(find_files, path, ["fr_FR"])


def test_include_passes_over_other_members_but_not_named_files(collect):
    path = collect({"a.txt": CLEAN, "b.pdf": b"%PDF-1.4"})
    assert names([write("z.md", CLEAN), path], ["*.txt"]) == ["z.md", "all/a.txt"]


def test_a_folder_with_a_zip_and_links():
    write("all/a.zip", zipped({"./b.txt": b"one"}))
    write("elsewhere/c.txt", b"two")
    os.symlink("../elsewhere", "all/linked")
    os.symlink(".", "all/loop")
    assert names("all") == ["all/a.zip/b.txt", "all/linked/c.txt"]
    os.symlink("nowhere", "all/broken.txt")
    assert failure(find_files, "all").startswith("all/broken.txt: no such file")


@pytest.mark.parametrize(
    ("name", "stem"),
    [("x/en_US.blogs.txt", "en_US.blogs"), ("a.TXT.gz", "a"), ("a.xz", "a"), ("a.b", "a.b")],
)
def test_stem(name, stem):
    assert find_files(write(name, CLEAN))[0].stem == stem


@pytest.mark.parametrize("kind", ["plain", "gz", "xz"])
def test_standard_input_and_pipes(kind, monkeypatch):
    content = PACKERS[kind](LONG)
    feed(monkeypatch, content)
    assert read("-") == LONG
    os.mkfifo("pipe")
    threading.Thread(target=write, args=("pipe", content), daemon=True).start()
    assert read("pipe") == LONG


def test_faults_of_standard_input(monkeypatch):
    feed(monkeypatch, b"")
    assert failure(read, "-").startswith("standard input: is empty")
    with pytest.raises(OptionError, match="only once"):
        find_files(["-", "-"])


def test_standard_input_lines(monkeypatch):
    feed(monkeypatch, "\ufeffone\r\n\ntwo\u2028é\rlast".encode())
    assert list(standard_input_lines(Corpus("-"))) == ["one", "", "two\u2028é", "last"]


def test_read_lines():
    lines = ["\ufeffone", "two\n", "", "three\r\n", "four\r", "five\nsix", "a\ud800b"]
    expected = "one\ntwo\n\nthree\nfour\nfive\nsix\na\ufffdb\n"
    assert b"".join(read_lines(iter(lines))) == expected.encode()
    assert list(read_lines([])) == []


def test_read_lines_streams():
    assert next(read_lines(iter(lambda: "endless", None))).startswith(b"endless\nendless\n")
    blocks = list(read_lines(["é" * 1_000_000]))
    assert max(map(len, blocks)) <= 1 << 20
    assert b"".join(blocks).decode() == "é" * 1_000_000 + "\n"


def test_read_lines_wants_strings_in_an_iterable():
    assert "not one str" in failure(read_lines, "i want to go")
    assert "line 2 is bytes" in failure(list, read_lines(["one", b"two"]))

"""The parts of a file give its very text, notes and errors."""

import gzip
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngram.inputs import parts
from ngram.inputs.corpus import Corpus
from ngram.inputs.parts import parts_of
from ngram.text.paragraphs import passages
from ngram.training.options import BuildOptions

LINES = "The cat sat on the mat.\n" * 30_000
ATOMS = ["a", "é", "猫", " ", "\t", "\n", "\n\n", "\r", "\r\n", "\ufeff", "\n \r\n", "x" * 90]


def file_of(path, content, **reading):
    path.write_bytes(content)
    return Corpus(path, **reading).files(BuildOptions().text_settings())[0]


def text_of(part, advance=lambda _: None):
    return b"".join(part.read(advance, lambda size, purpose: None))


def units(text, paragraphs):
    found = passages(text) if paragraphs else text.split(b"\n")
    return [unit.strip() for unit in found if unit.strip()]


@given(
    st.lists(st.sampled_from([*map(str.encode, ATOMS), b"\xe7"]), max_size=40),
    st.integers(1, 120),
    st.booleans(),
    st.sampled_from([b"", "\ufeff".encode()]),
)
def test_ranges_hold_each_line_or_paragraph_once(tmp_path_factory, atoms, size, paragraphs, mark):
    path = tmp_path_factory.getbasetemp() / "ranges.txt"
    file = file_of(path, b"".join([mark, b"Text", *atoms]), errors="replace")
    whole, consumed = b"".join(file.read()), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "BLOCK_BYTES", 1)
        texts = [text_of(part, consumed.append) for part in parts_of(file, size, paragraphs)]
    assert len(texts) == -(-file.size // size)
    assert (b"".join(texts), sum(consumed)) == (whole, file.size)
    assert [unit for text in texts for unit in units(text, paragraphs)] == units(whole, paragraphs)


@pytest.mark.parametrize(
    ("name", "content", "reading"),
    [
        ("a.txt", gzip.compress(LINES.encode(), 0), {}),
        ("a.txt", LINES.encode("utf-16"), {"encoding": "utf-16"}),
        ("a.txt", f"<html><body><p>{LINES}".encode(), {}),
        ("a.txt", f'<doc id="1">\n{LINES}</doc>\n'.encode(), {}),
        ("a.csv", f"text\n{LINES}".encode(), {"column": "text"}),
    ],
    ids=["gz", "utf-16", "page", "articles", "table"],
)
def test_other_files_stay_whole(tmp_path, name, content, reading):
    file = file_of(tmp_path / name, content, **reading)
    (part,) = parts_of(file, 1000, False)
    assert text_of(part) == b"".join(file.read())


def test_another_file_at_the_path_is_out_of_reach(tmp_path):
    path = tmp_path / "a.txt"
    (part,) = parts_of(file_of(path, b"one text"), 1000, False)
    assert part.is_in_reach()
    modified = path.stat().st_mtime_ns
    path.write_bytes(b"two text")
    os.utime(path, ns=(modified, modified))
    assert not part.is_in_reach()
    path.unlink()
    assert not part.is_in_reach()

"""`ngram correct --diff` gives what `patch` and `git apply` turn into the corrected files."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import ngram
from ngram.cli.commands import commands
from ngram.cli.diffs import unified_diff

RIGHT, SLIP = "I want to receive the mail.", "I want to recieve the mail."
TOOLS = [
    pytest.param(each, marks=pytest.mark.skipif(not shutil.which(each[0]), reason="not installed"))
    for each in (["patch", "-p1", "--fuzz=0", "--binary"], ["git", "apply"])
]


@pytest.fixture(autouse=True)
def _model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    ngram.build_from_lines([RIGHT] * 50).save("m.ngram")


def diff(*arguments):
    arguments = ["correct", "-m", "m.ngram", "--diff", *arguments]
    return CliRunner().invoke(commands, arguments, catch_exceptions=False)


def apply(tool, changes):
    result = subprocess.run(tool, input=changes, capture_output=True)
    assert result.returncode == 0 and b"offset" not in result.stdout, result


def test_the_form_of_a_diff():
    Path("a.txt").write_bytes(f"{SLIP}\n1\n2\n3\n4\n5\n6\n7\n{SLIP}".encode())
    assert diff("a.txt").stdout == (
        f"--- a/a.txt\n+++ b/a.txt\n@@ -1,4 +1,4 @@\n-{SLIP}\n+{RIGHT}\n 1\n 2\n 3\n"
        f"@@ -6,4 +6,4 @@\n 5\n 6\n 7\n-{SLIP}\n\\ No newline at end of file\n"
        f"+{RIGHT}\n\\ No newline at end of file\n"
    )


@pytest.mark.parametrize("tool", TOOLS)
def test_several_files_and_folders(tool):
    texts = {
        "crlf.txt": f"\ufeff{SLIP}\r\n\r\n{RIGHT}\r\n{SLIP}\r\n",
        "docs/no end.md": f"{RIGHT}\n{SLIP}",
        "docs/clean.txt": f"{RIGHT}\n",
        "docs/deep/é.txt": f"{RIGHT}\r{SLIP}\f\n" + "\n" * 70_000 + f"{SLIP}\n{RIGHT}",
        "docs/" + ('q"\t\\.txt' if os.name == "posix" else "q.txt"): f"{SLIP}\n",
    }
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())
    apply(tool, diff(os.path.abspath("crlf.txt"), "./docs/", "crlf.txt").stdout_bytes)
    for name, text in texts.items():
        assert Path(name).read_bytes() == text.replace(SLIP, RIGHT).encode()
    result = diff("crlf.txt", "docs")
    assert (result.exit_code, result.stdout) == (0, "")


@pytest.mark.parametrize("tool", TOOLS)
def test_lines_keep_their_encoding(tool):
    Path("a.txt").write_bytes(f"Café\n{SLIP}\n".encode("cp1252"))
    apply(tool, diff("a.txt", "--encoding", "cp1252").stdout_bytes)
    assert Path("a.txt").read_bytes() == f"Café\n{RIGHT}\n".encode("cp1252")


@pytest.mark.skipif(os.name != "posix", reason="links need privileges")
@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("path", ["docs", "docs/a.txt", "linked/z.txt"])
def test_a_link_stands_for_its_target(tool, path):
    Path("docs").mkdir()
    Path("docs/z.txt").write_text(SLIP)
    Path("docs/a.txt").symlink_to("z.txt")
    Path("linked").symlink_to("docs")
    apply(tool, diff(path).stdout_bytes)
    assert Path("docs/z.txt").read_text() == RIGHT and Path("docs/a.txt").is_symlink()


def test_what_no_tool_could_apply_is_refused():
    Path("a.txt").write_bytes(SLIP.encode("utf-16"))
    with pytest.raises(ngram.InputError, match="UTF-8"):
        diff("a.txt", "--encoding", "utf-16")
    assert diff("a.txt", "--json").exit_code == 2


SAME = st.sampled_from(["\n", "a\n" * 3, "b\r\n", "c ", ""]).map(lambda text: (text, text))
CHANGED = st.sampled_from([("teh", "the"), ("the\nthe", "the"), ("so\r\n\nso", "so")])


@pytest.mark.parametrize("tool", TOOLS)
def test_any_changes_apply(tool):
    @given(st.lists(SAME | SAME | CHANGED, max_size=30))
    def applies(parts):
        old, new = ("".join(part[side] for part in parts).encode() for side in (0, 1))
        Path("a.txt").write_bytes(old)
        if changes := b"".join(unified_diff("a.txt", parts, str.encode)):
            apply(tool, changes)
        assert Path("a.txt").read_bytes() == new

    applies()

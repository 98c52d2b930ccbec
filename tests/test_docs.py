"""The examples in the README and under docs/ run, and print what the page shows.

A page's blocks run in order, in one scratch folder that holds `data/`, sharing their names.

- `python` and `pycon` blocks are doctests if they have prompts, and are simply run if not.
- `console` blocks run if they call `ngram` and name no text but the samples and what the page
  wrote. Output, where shown, must match; `...` stands for anything.
- Other blocks, `sh` among them, are not run.
"""

import doctest
import os
import re
import shutil
import subprocess
import sysconfig
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
TEXT_FILE = re.compile(r"[\w./*-]+\.(?:txt|zip|gz|bz2|xz|csv|tsv|jsonl)\b")
WRITTEN_FILE = re.compile(r"(?:>|-o) *(\S+)")


def run_python(source, names, place):
    for peer in re.findall(r"(?m)^(?:>>> )?(?:from|import) (gensim|kenlm)\b", source):
        pytest.importorskip(peer)  # they do not compile on the newest Python
    if ">>>" not in source:
        exec(compile(source, place, "exec"), names)
        return
    test = doctest.DocTestParser().get_doctest(source, names, place, place, 0)
    report = []
    result = doctest.DocTestRunner(optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert not result.failed, "".join(report)
    names.update(test.globs)


def needs_only_what_is_here(commands):
    written = WRITTEN_FILE.findall(commands)
    return all(
        name.startswith("data/") or name in written or Path(name).exists()
        for name in TEXT_FILE.findall(commands)
    )


def run_console(source, place):
    """Return whether the block was one to run."""
    steps = COMMAND.findall(source)
    commands = "\n".join(command for command, _ in steps)
    if not re.search(r"(?<![\w.-])ngram ", commands) or not needs_only_what_is_here(commands):
        return False
    for command, shown in steps:
        result = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        on_terminal = result.stderr + result.stdout
        complaint = f"{place}\n$ {command}\n{on_terminal}"
        if shown.strip():
            outputs = [on_terminal] if result.returncode else [on_terminal, result.stdout]
            matches = doctest.OutputChecker().check_output
            assert any(matches(shown, output, FLAGS) for output in outputs), complaint
        # A page may show an error, but `...` must not hide one.
        assert not result.returncode or result.stderr.split()[0] in shown.split(), complaint
    return True


def run_page(text, name):
    """Return how many blocks ran."""
    names = {"__name__": "__main__"}
    ran = 0
    for block in BLOCK.finditer(text):
        language, source = block[1], textwrap.dedent(block[2])
        line = text.count("\n", 0, block.start()) + 1
        if language in ("python", "pycon"):
            run_python(source, names, f"{name}:{line}")
            ran += 1
        elif language == "console":
            ran += run_console(source, f"{name}:{line}")
    return ran


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page):
    if not run_page(page.read_text(encoding="utf-8"), page.name):
        pytest.skip("no example to run")


@pytest.mark.parametrize(
    "text",
    [
        "```pycon\n>>> 1 + 1\n3\n```",
        "```python\nassert 1 + 1 == 3\n```",
        "```console\n$ ngram tokenize data/misspelt.txt\n...\n```",
        "```console\n$ echo 'Hi there' | ngram tokenize -\nhi here\n```",
    ],
)
def test_a_wrong_example_fails(text):
    with pytest.raises(AssertionError):
        run_page(text, "wrong.md")


def test_the_contents_page_leads_to_every_page():
    contents = (ROOT / "docs" / "README.md").read_text(encoding="utf-8")
    linked = set(re.findall(r"\]\(([\w-]+\.md)\)", contents))
    assert linked == {page.name for page in PAGES} - {"README.md"}

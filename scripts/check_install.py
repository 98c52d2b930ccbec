"""Install the package in each way that users do, and run the main job outside the checkout.

Usage: python scripts/check_install.py [wheel] [sdist] [git]

Each way gets a new virtual environment. `git` installs the last commit, not the working tree.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WAYS = ("wheel", "sdist", "git")
TEXT = "i want to go\n" * 3 + "i want to eat\n" * 2 + "i want to sleep\nwe need to rest\n"
PREDICT = "from ngram import predict; print(*predict('i want to', k=3))"


def run(*command: str | Path, folder: Path, **variables: str) -> str:
    """Run a command, untouched by the caller's model and import path, and return its output."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name != "PYTHONPATH" and not name.startswith("NGRAM_")
    }
    result = subprocess.run(
        command, cwd=folder, env=inherited | variables, capture_output=True, text=True
    )
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}: wanted {wanted!r}, found {found!r}")


def requirement(way: str, python: Path, folder: Path) -> str:
    """What a user would give to `pip install`."""
    if way == "git":
        return f"git+{ROOT.as_uri()}"
    tools, dist = folder / "tools", folder / "dist"
    run(python, "-m", "pip", "install", "--target", tools, "build", folder=folder)
    run(python, "-m", "build", f"--{way}", "-o", dist, ROOT, folder=folder, PYTHONPATH=str(tools))
    (archive,) = dist.iterdir()
    return str(archive)


def run_main_job(python: Path, folder: Path) -> None:
    ngram = python.with_name("ngram")
    location = run(python, "-c", "import ngram; print(ngram.__file__)", folder=folder).strip()
    expect("imported from the new environment", Path(location).is_relative_to(folder), True)

    starter = run(python, "-c", PREDICT, folder=folder).split()
    expect("words from the starter model", len(starter), 3)
    expect("the command's", run(ngram, "predict", "i want to", folder=folder).split(), starter)

    (folder / "text.txt").write_text(TEXT)
    shutil.make_archive(str(folder / "text"), "zip", folder, "text.txt")
    run(ngram, "build", "text.zip", "-o", "en.ngram", folder=folder)
    best = ["go", "eat", "sleep"]
    predicted = run(ngram, "predict", "-m", "en.ngram", "i want to", folder=folder)
    expect("ngram predict", predicted.split(), best)
    predicted = run(python, "-c", PREDICT, folder=folder, NGRAM_MODEL="en.ngram")
    expect("predict with NGRAM_MODEL", predicted.split(), best)
    measured = run(ngram, "perplexity", "-m", "en.ngram", "--json", "text.txt", folder=folder)
    expect("tokens measured", json.loads(measured)["tokens"], 35)


def check(way: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        venv.create(folder / "venv", with_pip=True, symlinks=True)
        python = folder / "venv" / "bin" / "python"
        run(python, "-m", "pip", "install", requirement(way, python, folder), folder=folder)
        run_main_job(python, folder)
    print(f"{way}: installed, and the main job runs", flush=True)


if __name__ == "__main__":
    chosen = sys.argv[1:] or WAYS
    if not set(chosen) <= set(WAYS):
        sys.exit(__doc__)
    for way in chosen:
        check(way)

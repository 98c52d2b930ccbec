"""What `ngram site` writes and refuses. A made-up runtime serves here, since nothing is run."""

import gzip
import json
import os
from pathlib import Path
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

import ngram
from ngram.cli.commands import commands
from ngram.serve.site import folder, runtime

STORED = Path(__file__).parents[1] / "stored"


def write_runtime(path, comment):
    with ZipFile(path, "w") as archive:
        archive.comment = comment
        for name in ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"):
            archive.writestr(name, '{"info": {}}')


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch, want_model):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runtime, "BUILT", tmp_path / "built.zip")
    write_runtime("built.zip", runtime.native_digest())
    want_model.save("m.ngram")


def site(*flags, model="m.ngram"):
    arguments = ["site", "-m", str(model), "-o", "site", *flags]
    return CliRunner().invoke(commands, arguments, catch_exceptions=False)


def contents():
    return {path.name: path.read_bytes() for path in Path("site").iterdir()}


def test_it_says_that_the_text_is_published_and_writes_the_same_bytes_again():
    assert "read runs of words" in site().stderr
    written = contents()
    model = json.loads(written["site.json"])["parts"]["model0"]["name"]
    assert gzip.decompress(written[model]) == Path("m.ngram").read_bytes()
    site()
    assert contents() == written


def test_a_new_site_leaves_no_old_model_and_keeps_other_files():
    site()
    (old,) = Path("site").glob("model*")
    Path("site/CNAME").write_text("example.org")
    before = contents()
    site(model=STORED / "plain-2.ngram")
    assert not old.exists() and len(contents()) == len(before)
    assert contents()["CNAME"] == before["CNAME"]


@pytest.mark.parametrize("name", ["index.html", "site.json"])
def test_a_file_of_the_users_is_never_replaced(name):
    Path("site").mkdir()
    Path("site", name).write_text("[]")
    with pytest.raises(ngram.OutputError, match=f"{name}: exists and is no part of a site"):
        site()
    assert contents() == {name: b"[]"}


def test_a_file_is_no_folder():
    Path("site").write_text("mine")
    with pytest.raises(ngram.OutputError, match="choose another folder"):
        site()


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_private_models_copy_is_private():
    os.chmod("m.ngram", 0o600)
    assert "chmod" in site().stderr
    assert [path.stat().st_mode & 0o077 for path in Path("site").glob("model*")] == [0]


def test_only_the_models_languages_are_shipped():
    def names(language):
        ngram.build_from_lines(["ich will gehen"], language=language).save("m.ngram")
        site()
        with gzip.open(next(Path("site").glob("packages*"))) as stream, ZipFile(stream) as archive:
            return {name.rpartition("/")[2] for name in archive.namelist()}

    english, german = names("en"), names("de")
    assert {"en.json.gz", "en_US.dic"} <= english - german
    assert "emoji_de.json" in german - english


@pytest.mark.parametrize(
    "flags, cause",
    [
        ([], "is missing"),
        (["--runtime", "old.zip"], "of this code"),
        (["--runtime", "m.ngram"], "zip"),
    ],
)
def test_a_missing_or_wrong_runtime_says_how_to_get_one(flags, cause):
    os.remove("built.zip")
    write_runtime("old.zip", b"other sources")
    with pytest.raises(ngram.InputError, match=f"{cause}.*`make web`.*{runtime.NAME}"):
        site(*flags)
    assert not Path("site").exists()


def test_models_that_a_page_cannot_run(kenlm_files, monkeypatch):
    with pytest.raises(ngram.OptionError, match="needs a model of words"):
        site(model=STORED / "characters-3.ngram")
    with pytest.raises(ngram.NgramError, match=r"needs a model of words|pieces extra"):
        site(model=STORED / "subwords-3.ngram")
    with pytest.raises(ngram.ModelFileError, match="ngram import"):
        site(model=kenlm_files / "words.trie")
    monkeypatch.setattr(folder, "MOST_MODEL_BYTES", 100)
    with pytest.raises(ngram.LimitError, match="--max-size"):
        site()
    assert not Path("site").exists()

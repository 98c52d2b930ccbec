"""Settings and fixtures that the test files share."""

import tarfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import ngram

pytest.register_assert_rewrite("twin_checks")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def without_own_default_model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NGRAM_MODEL", raising=False)
        patch.delenv("NGRAM_TOKEN", raising=False)
        patch.setenv("NGRAM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def browser():
    from browsing import CHROMIUM
    from playwright.sync_api import sync_playwright

    assert CHROMIUM, "Chromium is not on PATH"
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture(scope="session")
def sample_files():
    data = Path(__file__).parents[1] / "data"
    return [data / "blogs.txt", data / "news.txt", data / "twitter.txt"]


@pytest.fixture(scope="session")
def kenlm_files(tmp_path_factory):
    """The folder of files that scripts/make_kenlm_files.py made with KenLM's own tools."""
    folder = tmp_path_factory.mktemp("kenlm_files")
    with tarfile.open(Path(__file__).parent / "stored" / "kenlm.tar.xz") as archive:
        for member in archive:
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


@pytest.fixture(scope="session")
def sample_model(sample_files):
    return ngram.build(sample_files)


@pytest.fixture(scope="session")
def want_lines():
    return ("i want to go",) * 3 + ("i want to eat",) * 2 + ("i want to sleep", "we need to rest")


@pytest.fixture(scope="session")
def want_model(want_lines):
    return ngram.build_from_lines(want_lines)

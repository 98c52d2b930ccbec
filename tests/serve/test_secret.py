"""A personal server answers only its owner."""

import time

import httpx
import pytest
from serving import serving

import ngram
from ngram.serve.actions import ACTIONS
from ngram.serve.secret import owners_token


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("NGRAM_CACHE", str(tmp_path))
    return tmp_path / "token"


def test_only_the_printed_token_opens_it(tmp_path, want_model, kept):
    want_model.save(tmp_path / "want.ngram")
    last_run = owners_token()
    with (
        serving(tmp_path, "-m", tmp_path / "want.ngram", "--personal", tmp_path / "me.db") as own,
        httpx.Client(base_url=own.url, trust_env=False) as other,
    ):
        own.post("/add", json={"word": "Kellynch"})
        guesses = ["", last_run, own.token[:-1], own.token + "0", "é"]
        attempts = [{"params": {"token": each}} for each in guesses]
        attempts += [
            {"headers": {"authorization": f"token {each}".encode()}} for each in guesses[1:]
        ]
        for route in ["/", *ACTIONS]:
            method = "GET" if route in ("/", "/words") else "POST"
            for attempt in [{}, *attempts]:
                answer = other.request(method, route, json={"text": "x", "word": "x"}, **attempt)
                assert (answer.status_code, "owner" in answer.text) == (403, True)
        page = other.get(own.address)
        assert page.is_success
        assert "set-cookie" not in page.headers
        assert own.token not in other.get("/health").text
        words = other.get("/words", headers={"authorization": f"Bearer {own.token}"}).json()
        assert words["added"] == ["Kellynch"]
    assert owners_token() == own.token


def test_the_token_is_private_and_can_be_renewed(kept):
    first = owners_token()
    assert kept.stat().st_mode & 0o077 == 0
    kept.unlink()
    assert owners_token() != first
    kept.chmod(0o644)
    with pytest.raises(ngram.OutputError, match="not yours alone"):
        owners_token()


def test_a_token_of_ones_own(kept, monkeypatch):
    monkeypatch.setenv("NGRAM_TOKEN", "a-secret-of-my-own")
    assert owners_token() == "a-secret-of-my-own"
    monkeypatch.setenv("NGRAM_TOKEN", "short")
    with pytest.raises(ngram.OptionError, match="16"):
        owners_token()


def test_each_process_has_its_own_proofs_and_outlasts_them(tmp_path, want_model):
    want_model.save(tmp_path / "want.ngram")
    proofs = []
    for _ in range(2):
        with serving(tmp_path, "-m", tmp_path / "want.ngram") as server:
            asked = time.monotonic()
            proofs += [server.get(f"/proof?{each}").json()["proof"] for each in "aab"]
        assert time.monotonic() - asked > 2
    assert proofs[0] == proofs[1]
    assert len(set(proofs)) == 4

"""Serving what is not one model: a mix, a network, any keyboard."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from serving import eventually, serving
from tiny_network import write_network

import ngram
from ngram.keyboard.keyboard import Keyboard
from ngram.scoring.predictor import Predictor
from ngram.serve import create_app


@pytest.fixture
def paths(tmp_path, want_model):
    want_model.save(tmp_path / "want.ngram")
    ngram.build_from_lines(["i want to sue"], order=4).save(tmp_path / "law.ngram")
    return tmp_path / "want.ngram", tmp_path / "law.ngram"


def scores(server, text):
    found = server.post("/complete", json={"text": text}).json()["suggestions"]
    return {each["word"]: each["score"] for each in found}


@pytest.mark.parametrize("personal", [False, True])
def test_each_file_of_a_mix_is_swapped(tmp_path, paths, personal):
    want, law = paths
    flags = ["--personal", tmp_path / "me.db"] * personal
    with serving(tmp_path, "-m", want, "-m", law, "--weights", "1,3", *flags) as server:
        health = server.get("/health").json()
        assert (health["order"], health["weights"]) == (4, [0.25, 0.75])
        assert health["bytes"] == want.stat().st_size + law.stat().st_size
        assert list(scores(server, "i want to "))[:2] == ["sue", "go"]
        want.write_bytes(b"damaged")
        eventually(lambda: server.get("/health").json()["problem"])
        ngram.build_from_lines(["i want to appeal"]).save(law)
        eventually(lambda: server.get("/health").json()["loads"] == 2)
        assert list(scores(server, "i want to "))[:2] == ["appeal", "go"]
        assert server.get("/health").json()["problem"]


@pytest.mark.parametrize("personal", [False, True])
def test_typists_share_a_network_across_a_swap(tmp_path, paths, personal):
    want, law = paths
    write_network(network := tmp_path / "network")
    texts = [
        line[:stop] for line in ("i want to go", "we need to rest") for stop in range(len(line))
    ]
    flags = ["--personal", tmp_path / "me.db"] * personal
    with serving(tmp_path, "-m", want, "--neural-model", network, *flags) as server:
        assert server.get("/health").json()["order"] == 3
        want.write_bytes(law.read_bytes())
        eventually(lambda: server.get("/health").json()["order"] == 4)
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(lambda text: scores(server, text), texts))
    smart = ngram.Neural(ngram.load(law), network)
    for text, answer in zip(texts, found, strict=True):
        expected = [each.score for each in smart.suggest(text)]
        assert list(answer.values()) == pytest.approx(expected, rel=0.02)


def test_a_slow_keyboard_does_not_hold_up_the_server(want_model):
    begun, released = threading.Event(), threading.Event()

    class Slow(Predictor):
        scanner, vocabulary = want_model.predictor.scanner, want_model.predictor.vocabulary

        def forecast(self, history, source=None):
            if history == "i want to":
                begun.set()
                assert released.wait(30)
            return want_model.predictor.forecast(history, source)

    async def ask():
        transport = httpx.ASGITransport(create_app(Keyboard(Slow())))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            slow = asyncio.create_task(client.post("/predict", json={"text": "i want to"}))
            await asyncio.to_thread(begun.wait, 30)
            assert (await client.get("/health")).json()["sources"] == []
            released.set()
            return (await slow).json()

    assert asyncio.run(ask())["suggestions"][0]["word"] == "go"

"""The routes for gaps, choices, letters, phrases, checking and correcting."""

import asyncio
import threading

import httpx
import pytest
from serving import serving

import ngram
from ngram.keyboard.keyboard import Keyboard
from ngram.serve import create_app


@pytest.fixture(scope="module")
def model():
    return ngram.build_from_lines(["see you at noon"] * 60 + ["see you in the morning"] * 20)


@pytest.fixture(scope="module", params=[False, True])
def server(request, tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("served")
    model.save(folder / "see.ngram")
    flags = ["--personal", folder / "me.db"] * request.param
    with serving(folder, "-m", folder / "see.ngram", *flags) as server:
        yield server


def test_the_routes_mirror_the_methods(server, model):
    def ask(path, text, **fields):
        return server.post(path, json={"text": text, **fields}).json()

    for path in ("/predict", "/complete"):
        assert ask(path, "see you ", after=" the morning")["suggestions"][0]["word"] == "in"
    assert ask("/complete", "see you a", repeat=False, correct=False) == {"suggestions": []}
    assert list(ask("/letters", "see you ")["letters"].items()) == list(
        model.letters("see you ").items()
    )
    assert ask("/phrases", "see you in the mo", k=1) == {"phrases": ["morning"], "start": 15}
    choices = ask("/choose", "see you", candidates=["at", "in"], after="the")["choices"]
    assert [(each["candidate"], each["share"]) for each in choices] == model.choose(
        "see you", ["at", "in"], "the"
    )


def test_correct(server):
    assert server.post("/correct", json={"text": "😀 See you in the mornnig!", "k": 1}).json() == {
        "text": "😀 See you in the morning!",
        "corrections": [{"start": 17, "end": 24, "words": ["morning"]}],
    }


def test_check_says_which_findings_correct_would_change(server):
    fields = {"text": "😀 See you in the mornnig, at qwzxkjh.", "k": 1}
    findings = server.post("/check", json=fields).json()["findings"]
    assert all(0 <= each.pop("confidence") <= 1 for each in findings)
    assert findings == [
        {"start": 17, "end": 24, "words": ["morning"], "kind": "misspelling", "sure": True},
        {"start": 29, "end": 36, "words": [], "kind": "unknown", "sure": False},
    ]
    assert server.post("/correct", json=fields).json()["corrections"] == [
        {"start": 17, "end": 24, "words": ["morning"]}
    ]


@pytest.mark.parametrize(("path", "key"), [("/check", "findings"), ("/correct", "corrections")])
def test_ignored_words_and_code_are_left_alone(server, path, key):
    def starts(**fields):
        text = "See you in the mornnig\n\n    see you in teh morning\n"
        return [
            each["start"] for each in server.post(path, json={"text": text, **fields}).json()[key]
        ]

    assert starts() == starts(ignore=None, format=None) == [15, 39]
    assert starts(ignore=["mornnig"]) == [39]
    assert starts(format="markdown") == [15]


def test_correct_changes_only_what_reaches_the_confidence(server):
    text = "See you in the mornnig"
    [finding] = server.post("/check", json={"text": text}).json()["findings"]
    reached = finding["confidence"]
    for confidence, expected in [(reached, "See you in the morning"), ((reached + 1) / 2, text)]:
        answer = server.post("/correct", json={"text": text, "confidence": confidence})
        assert answer.json()["text"] == expected


@pytest.mark.parametrize("path", ["/check", "/correct"])
def test_no_field_names_a_file(server, path, tmp_path):
    (file := tmp_path / "words.txt").write_text("mornnig\n")
    text = "See you in the mornnig"
    for name in ("ignore", "format"):
        answer = server.post(path, json={"text": text, name: str(file)})
        assert answer.status_code == 400
        assert name in answer.json()["error"]
    assert "morning" in server.post(path, json={"text": text, "ignore": [str(file)]}).text


@pytest.mark.parametrize(
    ("path", "fields", "status"),
    [
        ("/predict", {"after": 0}, 400),
        ("/complete", {"repeat": "no"}, 400),
        ("/phrases", {"k": 101}, 400),
        ("/letters", {"source": "news"}, 400),
        ("/correct", {"text": "see " * 25_001}, 413),
        ("/correct", {"confidence": 90}, 400),
        ("/correct", {"confidence": -0.1}, 400),
        ("/correct", {"confidence": "0.9"}, 400),
        ("/correct", {"confidence": True}, 400),
        ("/check", {"text": "see " * 25_001}, 413),
        ("/check", {"ignore": ["tea"] * 50_001}, 413),
        ("/check", {"ignore": ["tea", 1]}, 400),
        ("/check", {"format": ["markdown"]}, 400),
        ("/check", {"format": ""}, 400),
        ("/check", {"source": "news"}, 400),
        ("/choose", {}, 400),
        ("/choose", {"candidates": "tea"}, 400),
        ("/choose", {"candidates": ["tea", None]}, 400),
        ("/choose", {"candidates": ["tea"] * 1001}, 413),
        ("/choose", {"candidates": ["tea " * 25_001]}, 413),
    ],
)
def test_refusals(server, path, fields, status):
    answer = server.post(path, json={"text": "see", **fields})
    assert (answer.status_code, list(answer.json())) == (status, ["error"])


def test_keystrokes_are_answered_while_lengthy_requests_wait(model):
    release = threading.Event()

    class Slow(Keyboard):
        def choose(self, *_, **__):
            assert release.wait(60)
            return []

    async def run():
        transport = httpx.ASGITransport(create_app(Slow(model.predictor)))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            body = {"text": "see", "candidates": ["tea"] * 1000}
            waiting = [asyncio.create_task(client.post("/choose", json=body)) for _ in range(8)]
            await asyncio.sleep(0.1)
            quick = await client.post("/letters", json={"text": "see yo"})
            release.set()
            return quick.json(), {each.status_code for each in await asyncio.gather(*waiting)}

    assert asyncio.run(run()) == ({"letters": {"u": 1}}, {200})


def test_emoji(server):
    assert server.post("/emoji", json={"text": "happy birthday", "k": 1}).json() == {
        "emoji": ["🎂"]
    }
    assert server.post("/emoji", json={"text": "a", "k": 0}).status_code == 400

"""The HTTP API, who may use it, and the life of the server's process."""

import asyncio
import os
import socket
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from serving import NGRAM, eventually, serving

import ngram
from ngram.serve import create_app

QUESTION = {"text": "i want to", "k": 1}


@pytest.fixture
def model_path(tmp_path, want_model):
    want_model.save(tmp_path / "want.ngram")
    return tmp_path / "want.ngram"


@pytest.fixture(scope="module")
def server(tmp_path_factory, want_model):
    folder = tmp_path_factory.mktemp("plain")
    want_model.save(folder / "want.ngram")
    with serving(folder, "-m", folder / "want.ngram") as server:
        yield server


@pytest.fixture(scope="module")
def personal(tmp_path_factory, want_model):
    folder = tmp_path_factory.mktemp("personal")
    want_model.save(folder / "want.ngram")
    with serving(folder, "-m", folder / "want.ngram", "--personal", folder / "me.db") as server:
        yield server


def best(server):
    return server.post("/predict", json=QUESTION).json()["suggestions"][0]["word"]


def ask_app(app, path, client="127.0.0.1", host="localhost", root_path=""):
    async def ask():
        transport = httpx.ASGITransport(app, client=(client, 1), root_path=root_path)
        async with httpx.AsyncClient(transport=transport) as session:
            return await session.post(f"http://{host}{path}", json=QUESTION)

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, ask()).result()


def test_answers_are_the_models(server, want_model):
    answer = server.post("/predict", json={"text": "i want to"}).json()
    ranked = want_model.rank("i want to")
    assert answer == {"suggestions": [{"word": each.word, "score": each.score} for each in ranked]}
    answer = server.post("/complete", content=b'{"text": "\\ud83d \\ud83d\\ude00 to leep", "k": 1}')
    (found,) = answer.json()["suggestions"]
    assert (found["word"], found["start"], found["kind"]) == ("sleep", 7, "correction")
    assert server.post("/predict", json={"text": "a " * 499_000}).status_code == 200
    assert server.get("/health").json()["status"] == "ok"
    assert "default-src 'none'" in server.get("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        (b"", 400, "not JSON"),
        (b'{"text": ', 400, "not JSON"),
        (b'{"text": "\xff"}', 400, "UTF-8"),
        (b'{"text": ""} {}', 400, "not JSON"),
        (b"[]", 400, "object"),
        (b"[" * 500_000, 400, "deeply"),
        (b'{"k": ' + b"9" * 9000 + b"}", 400, "number"),
        (b"{}", 400, '"text"'),
        (b'{"text": 1}', 400, '"text"'),
        *[
            (b'{"text": "", "k": %s}' % k, 400, '"k"')
            for k in (b"0", b"-1", b"101", b"true", b"1.5", b'"3"', b"null", b"NaN")
        ],
        (b'{"text": "", "source": []}', 400, '"source"'),
        (b'{"text": "", "source": "\\ud800"}', 400, "no source"),
        (b" " * 1_000_001, 413, "1 MB"),
        ([b" " * 100_000] * 11, 413, "1 MB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_requests_get_the_reason(server, body, status, reason):
    for route in ("/predict", "/complete"):
        answer = server.post(route, content=iter(body) if isinstance(body, list) else body)
        assert answer.status_code == status
        assert reason in answer.json()["error"]


def test_pipelined_answers_arrive_before_the_connection_closes(server):
    request = b"GET /health HTTP/1.1\r\nHost: localhost\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(request + b"\r\n" + request + b"Connection: close\r\n\r\n")
        assert connection.makefile("rb").read().count(b'"status":"ok"') == 2


def test_wrong_routes(server):
    assert server.get("/predict").headers["allow"] == "POST"
    assert "--personal" in server.get("/words").json()["error"]
    assert server.get("/nothing").json() == {"error": "Not Found"}


def test_shortcuts(personal):
    assert personal.post("/add", json={"word": "on my way", "shortcut": 1}).status_code == 400
    personal.post("/add", json={"word": "on my way", "shortcut": "omw"})
    assert personal.get("/words").json()["shortcuts"] == {"omw": "on my way"}
    found = personal.post("/complete", json={"text": "omw"}).json()["suggestions"]
    assert found[0]["word"] == "on my way"
    for fields, key in ({"word": "my"}, "kept_shortcuts"), ({"dry_run": True}, "shortcuts"):
        answer = personal.post("/forget", json={"word": "omw", **fields}).json()
        assert answer[key] == personal.get("/words").json()["shortcuts"] == {"omw": "on my way"}
    assert personal.post("/forget", json={"word": "omw", "only": "x"}).status_code == 400
    personal.post("/forget", json={"word": "omw"})
    assert personal.get("/words").json()["shortcuts"] == {}


def test_personal_routes(personal):
    assert not personal.post("/learn", json={"text": "Dr. ", "if_finished": True}).json()["learned"]
    personal.post("/learn", json={"text": "to Uppercross \u0000"})
    personal.post("/add", json={"word": "Kellynch"})
    personal.post("/block", json={"word": "go"})
    lists = personal.get("/words").json()
    assert sorted(lists.pop("words")) == ["Kellynch", "Uppercross", "to"]
    assert sorted(lists.pop("own")) == ["Kellynch", "Uppercross"]
    assert lists == {"added": ["Kellynch"], "blocked": ["go"], "shortcuts": {}}
    assert best(personal) == "eat"
    personal.post("/unblock", json={"word": "go"})
    personal.post("/forget", json={"word": "uppercross"})
    assert best(personal) == "go"
    assert "Uppercross" not in personal.get("/words").text
    assert personal.post("/add", json={"word": "two words"}).status_code == 400


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"host": "localhost.other.example"},
        {"host": "other.example", "origin": "http://other.example"},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"x-forwarded-for": "192.0.2.1"},
    ],
)
def test_other_sites_get_no_personal_data(personal, headers):
    assert personal.get("/words", headers=headers).status_code == 403
    for route in ("/predict", "/complete", "/learn", "/add", "/forget", "/block", "/unblock"):
        answer = personal.post(route, json={"text": "planted", "word": "planted"}, headers=headers)
        assert answer.status_code == 403
    assert "planted" not in personal.get("/words").text


def test_host_names(server, want_model, tmp_path):
    assert server.get("/health", headers={"host": "other.example"}).status_code == 403
    assert server.get("/health", headers={"host": "[::1]:80"}).status_code == 200
    assert ask_app(create_app(want_model), "/predict", "192.0.2.1", "any.example").is_success
    named = create_app(want_model, hosts=["My.example"])
    assert ask_app(named, "/keys/predict", host="my.example", root_path="/keys").is_success
    assert ask_app(named, "/predict", host="other.example").status_code == 403
    own = create_app(want_model, personal=tmp_path / "me.db")
    with own.served.watching():
        assert ask_app(own, f"/predict?token={own.token}").is_success
        assert ask_app(own, f"/predict?token={own.token}", "192.0.2.1").status_code == 403


def test_the_actions_need_no_server_and_no_thread(model_path):
    program = f"""
import sys, threading
sys.modules.update(dict.fromkeys(["anyio", "h11", "orjson", "starlette", "uvicorn", "uvloop"]))
threading.Thread.start = None
import ngram
from ngram.serve.actions import QUERIES, answer
model, fields = ngram.load({str(model_path)!r}), {{"text": "i want to", "candidates": ["go"]}}
answers = {{path: answer(model, path, fields) for path in QUERIES}}
print(answers["/predict"]["suggestions"][0]["word"])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "go\n"


def test_a_fault_logs_no_text(want_model, monkeypatch, caplog):
    def fail(text, k, **_):
        raise KeyError(text)

    monkeypatch.setattr(want_model, "rank", fail)
    assert ask_app(create_app(want_model), "/predict").status_code == 500
    assert "KeyError" in caplog.text
    assert QUESTION["text"] not in caplog.text


def test_refusals_at_start(server, tmp_path, model_path):
    hide = "import sys, ngram.cli; sys.modules['uvicorn'] = None; ngram.cli.main()"
    serve = [*NGRAM, "serve", "--port", "0"]
    for command, status, reason in [
        ([*serve, "--host", "0.0.0.0", "--personal", tmp_path / "me.db"], 2, "loopback"),
        ([*NGRAM, "serve", "--port", str(server.port)], 1, "--port"),
        ([*serve, "-m", tmp_path / "missing"], 1, "cannot be opened"),
        ([*serve, "-m", __file__], 1, "not a model"),
        ([sys.executable, "-c", hide, "serve"], 1, "install the serve extra"),
    ]:
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
        (line,) = result.stderr.splitlines()
        assert result.returncode == status
        assert reason in line
    assert not (tmp_path / "me.db").exists()


@pytest.mark.parametrize("is_personal", [False, True])
def test_models_are_swapped_under_load(tmp_path, model_path, is_personal):
    first = model_path.read_bytes()
    flags = ["--personal", tmp_path / "me.db"] if is_personal else []
    with serving(tmp_path, "-m", model_path, *flags) as server, ThreadPoolExecutor(2) as pool:
        done = []

        def keep_asking():
            seen = set()
            while not done:
                seen.add(best(server))
            return seen

        askers = [pool.submit(keep_asking) for _ in range(2)]
        try:
            flipped = first[:-40] + bytes([first[-40] ^ 1]) + first[-39:]
            for count, damaged in enumerate([b"", b"\xff" * len(first), flipped], 1):
                model_path.write_bytes(damaged)  # in place, as cp does
                eventually(lambda n=count: server.log.read_text().count("Keeping the old") >= n)
                assert best(server) == "go"
            assert server.get("/health").json()["problem"]
            ngram.build_from_lines(["i want to swim"]).save(tmp_path / "new.ngram")
            os.replace(tmp_path / "new.ngram", model_path)
            eventually(lambda: best(server) == "swim")
            model_path.write_bytes(first)
            eventually(lambda: best(server) == "go")
        finally:
            done.append(True)
        assert set.union(*(asker.result() for asker in askers)) <= {"go", "swim"}


def test_a_replaced_model_is_freed(tmp_path, model_path):
    served = create_app(model_path, personal=tmp_path / "me.db").served
    old = weakref.ref(served.model.file)
    with served.watching():
        with served.lent() as in_use:
            ngram.build_from_lines(["i want to swim"]).save(model_path)
            eventually(lambda: served.model.file is not old())
            assert in_use.predict("i want to", 1) == ["go"]
        del in_use
        eventually(lambda: old() is None)


def test_another_server_runs_the_app_and_swaps_its_model(tmp_path, model_path):
    uvicorn = [sys.executable, "-m", "uvicorn", "--factory", "ngram.serve:create_app"]
    with serving(tmp_path, command=uvicorn, NGRAM_MODEL=str(model_path)) as server:
        model_path.write_bytes(b"")
        assert best(server) == "go"
        ngram.build_from_lines(["i want to swim"]).save(model_path)
        eventually(lambda: best(server) == "swim")


def test_sigterm_finishes_requests_and_nothing_is_logged(tmp_path):
    body = b'{"text": "confidential"}'
    head = b"POST /predict?confidential HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
    with serving(tmp_path) as server, socket.create_connection(("127.0.0.1", server.port)) as slow:
        server.post("/complete", content=body[:-1])
        server.get("/confidential?text=confidential")
        with socket.create_connection(("127.0.0.1", server.port)) as malformed:
            malformed.sendall(b"GET / HTTP/1.1\r\nconfidential text\r\n\r\n")
            assert b" 400 " in malformed.recv(1000)
        slow.sendall(head + b"Content-Length: %d\r\n\r\n" % len(body))
        assert b"100 Continue" in slow.recv(1000)
        process = psutil.Process(server.process.pid)
        process.terminate()
        sockets = getattr(process, "net_connections", None) or process.connections  # psutil 5
        eventually(lambda: all(each.status != "LISTEN" for each in sockets()))
        slow.sendall(body)
        assert b'{"suggestions":[{' in slow.makefile("rb").read()
        assert server.process.wait(60) == 0
    assert "starter model" in server.log.read_text()
    assert "confidential" not in server.log.read_text()

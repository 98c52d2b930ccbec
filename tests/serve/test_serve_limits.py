"""Clients that are slow, silent or greedy, and what the others get meanwhile."""

import asyncio
import json
import resource
import select
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPResponse

import httpx
import psutil
import pytest
from serving import eventually, serving

import ngram
from ngram.serve import create_app

BODY = b'{"text": "i want to", "k": 1}'
START = b"POST /predict HTTP/1.1\r\nHost: localhost\r\n"
SIZED = b"Content-Length: %d\r\n\r\n%s" % (len(BODY), BODY)
CHUNKS = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n" % (len(BODY), BODY)
UPGRADE = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
CLOSE = b"Connection: close\r\n"
STALLS = [b"", b"POST /pre", START, START + SIZED[:-1], START + CHUNKS]


@contextmanager
def limited(folder, model, timeout, unfinished_bytes=64_000_000):
    """A server with a container's 1,024 descriptors."""
    model.save(folder / "want.ngram")
    program = (
        "import resource, ngram.cli; from ngram.serve import bodies, stalls;"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024));"
        f"stalls.TIMEOUT_SECONDS = {timeout}; bodies.MAX_UNFINISHED_BYTES = {unfinished_bytes};"
        "ngram.cli.main()"
    )
    command = [sys.executable, "-c", program, "serve"]
    with serving(folder, "-m", folder / "want.ngram", command=command) as server:
        yield server
    assert len(server.log.read_text().splitlines()) == 1


@pytest.fixture(scope="module")
def patient(tmp_path_factory, want_model):
    """Nothing times out, so whoever is answered did not have to wait for that."""
    with limited(tmp_path_factory.mktemp("patient"), want_model, timeout=1000) as server:
        yield server


@pytest.fixture(scope="module")
def impatient(tmp_path_factory, want_model):
    with limited(tmp_path_factory.mktemp("impatient"), want_model, timeout=1) as server:
        yield server


def connect(server, data=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(data)
    return connection


def reply(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response.status, json.load(response)


def rest(connection):
    with connection.makefile("rb") as stream:
        return stream.read()


def is_closed(connection):
    with suppress(ConnectionError):
        return rest(connection) == b""
    return True


def is_answered(server):
    with connect(server, START + SIZED) as connection:
        return reply(connection)[1]["suggestions"][0]["word"] == "go"


@pytest.mark.parametrize("ending", [SIZED, CHUNKS + b"\r\n"], ids=["sized", "chunked"])
@pytest.mark.parametrize("upgrade", [UPGRADE, b"Connection: upgrade\r\nUpgrade: websocket\r\n"])
def test_an_upgrade_is_declined_and_the_request_answered(patient, upgrade, ending):
    request = START + upgrade + ending
    with connect(patient) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for size in (len(request), 1, 50):
            for start in range(0, len(request), size):
                connection.sendall(request[start : start + size])
            assert reply(connection)[1]["suggestions"][0]["word"] == "go"
        connection.sendall(request * 200 + START + CLOSE + SIZED)
        assert rest(connection).count(b'"go"') == 201


@pytest.mark.parametrize(
    ("start", "filling"),
    [
        (b"GET /", b"a"),
        (START, b"a"),
        (START + b"Cookie: ", b"a"),
        (START, b"a: b\r\n"),
        (START + CHUNKS + b"Trailer: ", b"a"),
        (START + CHUNKS, b"a: b\r\n"),
        (START + b"Transfer-Encoding: chunked\r\n\r\n1;", b"a"),
    ],
)
def test_an_endless_head_or_trailer_is_refused_before_its_end(patient, start, filling):
    with connect(patient, start + filling * (33_000 // len(filling))) as connection:
        assert rest(connection).startswith(b"HTTP/1.1 400")


def test_a_head_of_32_kb_is_answered(patient):
    with connect(patient, (START + b"Cookie: ").ljust(32_700, b"a")) as connection:
        assert is_answered(patient)
        connection.sendall(b"\r\n" + SIZED)
        assert reply(connection)[0] == 200


@pytest.mark.parametrize("sent", [0, 20_000_000])
@pytest.mark.parametrize("header", [b"", CLOSE, b"Expect: 100-continue\r\n"])
def test_a_refusal_of_a_large_body_reaches_the_client(patient, header, sent):
    head = START + header + b"Content-Length: 20000000\r\n\r\n"
    with connect(patient, head + b" " * sent) as connection:
        assert reply(connection)[0] == 413


def test_a_body_that_goes_wrong_after_its_answer_is_not_logged(patient):
    with connect(patient, START.replace(b"predict", b"nothing") + CHUNKS[:-3]) as connection:
        assert reply(connection)[0] == 404
        connection.sendall(b"confidential\r\n")
        assert is_closed(connection)
    assert "confidential" not in patient.log.read_text()


def test_a_client_that_stops_sending_is_still_answered(patient):
    with connect(patient, (START.replace(b"predict", b"letters") + SIZED) * 3) as connection:
        connection.shutdown(socket.SHUT_WR)
        assert rest(connection).count(b'"letters"') == 3


def test_a_trailer_is_no_header(patient):
    with connect(patient, START + CHUNKS + b"Host: other.example\r\n\r\n") as connection:
        assert reply(connection)[0] == 200


@pytest.mark.parametrize(
    "bad",
    [
        b"\x16\x03\x01",
        b"CONNECT localhost:1 HTTP/1.1\r\n\r\n",
        START + b"Content-Length: 1\r\n" + CHUNKS,
        START + b"Content-Length: 1\r\n" + SIZED,
        START + UPGRADE + b"Content-Length: 1\r\n" + SIZED,
        START + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n",
    ],
)
def test_a_malformed_request_is_refused_after_earlier_answers(patient, bad):
    with connect(patient, START + SIZED + bad) as connection:
        _, first, second = rest(connection).split(b"HTTP/1.1 ")
    assert (first[:3], second[:3]) == (b"200", b"400")


def test_head_and_http_1_0(patient):
    page = b" /health HTTP/1.%d\r\nHost: localhost\r\n\r\n"
    with connect(patient, b"HEAD" + page % 1 + b"GET" + page % 0) as connection:
        answers = rest(connection)
    assert (answers.count(b"200 OK"), answers.count(b'"status"')) == (2, 1)


@pytest.mark.parametrize("stall", STALLS)
def test_more_stalled_clients_than_descriptors(patient, stall):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))
        stalled = [stack.enter_context(connect(patient, stall)) for _ in range(1100)]
        assert is_answered(patient)
        assert eventually(lambda: select.select(stalled[:500], [], [], 0)[0])


@pytest.mark.parametrize("stall", STALLS)
def test_stalled_clients_time_out(impatient, stall):
    with connect(impatient, stall) as connection:
        assert is_closed(connection)


@pytest.mark.parametrize("start", [START + b"Cookie: ", START + b"Content-Length: 9999\r\n\r\n"])
def test_a_trickle_earns_no_time(impatient, start):
    with connect(impatient, start) as connection, pytest.raises(ConnectionError):
        eventually(lambda: connection.sendall(b"a"))


def test_unfinished_bodies_share_a_budget(tmp_path, want_model):
    request = START + b"Content-Length: 100000\r\n\r\n" + BODY.ljust(100_000)
    with (
        limited(tmp_path, want_model, timeout=1000, unfinished_bytes=150_000) as server,
        connect(server, request[:-1]) as first,
    ):
        for _ in range(50):  # each takes a turn of the server's loop, in which the first is read
            assert is_answered(server)
        with connect(server, request[:-1]) as second:
            assert reply(second)[0] == 503
        assert is_answered(server)
        first.sendall(request[-1:])
        assert reply(first)[0] == 200
        for _ in range(3):
            first.sendall(request)
            assert reply(first)[0] == 200


@pytest.mark.parametrize(
    "sent",
    [b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", START.replace(b"predict", b"letters") + SIZED],
    ids=["page", "threaded"],
)
def test_a_client_that_never_reads_is_dropped_and_fills_no_memory(impatient, sent):
    process = psutil.Process(impatient.process.pid)
    impatient.post("/letters", content=BODY)
    before = process.memory_info().rss
    with connect(impatient) as connection, pytest.raises(ConnectionError):
        for _ in range(100):
            connection.sendall(sent * 30_000)
            assert process.memory_info().rss - before < 20e6
    assert is_answered(impatient)


def test_a_deep_pipeline_is_answered_in_order_and_holds_up_nobody(patient):
    def send():
        connection.sendall((b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n" + START + SIZED) * 5000)
        connection.shutdown(socket.SHUT_WR)

    with ThreadPoolExecutor(1) as pool, connect(patient) as connection:
        sending = pool.submit(send)
        connection.recv(1, socket.MSG_PEEK)
        assert is_answered(patient)
        answers = rest(connection).split(b"HTTP/1.1 200")[1:]
        sending.result()
    assert [b'"go"' in each for each in answers] == [False, True] * 5000


def test_queries_are_answered_while_changes_wait(tmp_path, want_model, monkeypatch):
    finish = threading.Event()
    learn = ngram.Personal.learn
    monkeypatch.setattr(ngram.Personal, "learn", lambda *given: finish.wait(60) and learn(*given))
    app = create_app(want_model, personal=tmp_path / "me.db")

    async def ask():
        transport = httpx.ASGITransport(app)
        owner = {"base_url": "http://localhost", "params": {"token": app.token}}
        async with httpx.AsyncClient(transport=transport, **owner) as client:
            posts = [asyncio.create_task(client.post("/learn", content=BODY)) for _ in range(110)]
            try:
                assert (await next(asyncio.as_completed(posts))).status_code == 503
                assert (await client.post("/complete", content=BODY)).is_success
                assert (await client.get("/words")).json()["words"] == []
            finally:
                finish.set()
            assert sum(each.is_success for each in await asyncio.gather(*posts)) == 100

    with app.served.watching(), ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, ask()).result()

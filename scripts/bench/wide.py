"""Every public method, command and route, on a small and a large part of the unseen text."""

import json
import statistics
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from time import perf_counter

import ngram
from bench import surface
from bench.figures import Figure
from bench.formats import WRITERS
from bench.process import CommandError, run
from bench.serving import started
from bench.surface import Sample
from bench.workspace import NGRAM, Workspace
from ngram.inputs.corpus import Corpus
from ngram.text.wordlists import text_settings

SMALL_WORDS, SMALL_SAMPLES = 20, 30
LARGE_WORDS, LARGE_SAMPLES = 2000, 3
COMMAND_WORDS = 200, 50_000  # topics need more than a line, and start-up would hide 2,000 words
READER_WORDS = 500_000
ENOUGH_SECONDS = 0.2  # for one figure

Sizes = dict[str, list[Sample]]


def unseen_words(work: Workspace) -> Iterator[str]:
    settings = text_settings()
    for piece in Corpus(work.require("unseen")).pieces(settings):
        yield from piece.text[piece.start : piece.stop].decode().split()


def timed(name: str, call: Callable[[Sample], object], sizes: Sizes) -> Iterator[Figure]:
    """Give the median over samples that are each used once, and the very first call apart."""
    (small_size, (first, *small)), large = sizes.items()
    for size, samples in ("first call", [first]), (small_size, small), large:
        seconds: list[float] = []
        for sample in samples:
            start = perf_counter()
            call(sample)
            seconds.append(perf_counter() - start)
            if sum(seconds) > ENOUGH_SECONDS:
                break
        yield Figure(f"{name}, {size}", "µs", 1e6 * statistics.median(seconds))


def owner_figures(
    owner: str, subject: object, calls: dict[str, surface.Call], sizes: Sizes
) -> Iterator[Figure]:
    for name, call in calls.items():
        yield from timed(f"{owner}: `{name}`", partial(call, subject), sizes)


def python_figures(work: Workspace, sizes: Sizes, labelled: Path) -> Iterator[Figure]:
    model = ngram.load(work.raw_model().path)
    smoothed = ngram.load(work.raw_model("--smoothing", "kneser-ney", "--order", 4).path)
    keyboard = surface.KEYBOARD | surface.OPTIONS
    shared = keyboard | surface.SCORING | surface.TOKENS
    with ngram.Personal(model, work.folder / "wide-python.db") as personal:
        for owner, subject, calls in (
            ("ngram", model, surface.FUNCTIONS),
            ("Default model", model, shared | surface.MODEL),
            ("Kneser-Ney 4", smoothed, shared | surface.MODEL),
            ("Preset by source", ngram.load(labelled), shared | surface.SOURCES),
            ("Mix", ngram.mix([model, smoothed]), shared | surface.MIX),
            ("Personal", personal, surface.PERSONAL | keyboard),
            ("Analysis", surface.vectorizer([*sizes.values()][-1][-1]), surface.ANALYSIS),
        ):
            yield from owner_figures(owner, subject, calls, sizes)


def feature_figures(work: Workspace, sizes: Sizes) -> Iterator[Figure]:
    """Time the kinds of model that need more text or more packages."""
    model = ngram.load(work.raw_model().path)
    keyboard = surface.KEYBOARD | surface.OPTIONS
    german = ngram.build(work.require("german")[0], language="de")
    characters = ngram.build(work.options.dev, units="characters", order=12, smoothing="kneser-ney")
    best = ngram.build(work.options.dev, preset="best", epochs=1)
    for owner, subject, calls in (
        ("Two languages", ngram.mix([model, german]), keyboard | surface.SCORING),
        ("With emoji", ngram.build(work.require("emoji")[0]), {"emoji": keyboard["emoji"]}),
        ("Characters", characters, surface.CHARACTERS),
        ("Best preset", best, keyboard | surface.SCORING),
        ("Network", ngram.Neural(model), surface.NETWORK),
    ):
        yield from owner_figures(owner, subject, calls, sizes)


def reader_figures(work: Workspace, samples: list[Sample]) -> Iterator[Figure]:
    for name, write in WRITERS.items():
        for sample in samples:
            path = sample.folder / name
            options = write(path, sample.lines)
            seconds = run(NGRAM, "tokenize", *options, path).seconds
            yield Figure(f"Reading {name}, {len(sample.words):,} words", "ms", 1e3 * seconds)


def command_figures(work: Workspace, samples: list[Sample], labelled: Path) -> Iterator[Figure]:
    known = {"m": work.raw_model().path, "labelled": labelled, "me": work.folder / "wide-cli.db"}
    for name, template in (surface.COMMANDS | surface.COMMAND_OPTIONS).items():
        for sample in samples:
            fields = {**known, "s": sample, "words": len(sample.words)}
            # Only a text's end bears on a suggestion, and the system limits an argument's length.
            arguments = [part.format(**fields)[-20_000:] for part in template.split()]
            seconds = run(NGRAM, *name.split(), *arguments).seconds
            yield Figure(f"`ngram {name}`, {len(sample.words):,} words", "ms", 1e3 * seconds)


def request(connection: HTTPConnection, route: str, fields: Callable, sample: Sample) -> None:
    body = fields(sample)
    if body is None:
        connection.request("GET", route)
    else:
        connection.request("POST", route, json.dumps(body), {"Content-Type": "application/json"})
    reply = connection.getresponse()
    answer = reply.read()
    if reply.status != 200:
        raise CommandError(f"{route} answered {reply.status}: {answer.decode()}")


def route_figures(work: Workspace, sizes: Sizes) -> Iterator[Figure]:
    serve = (NGRAM, surface.SERVE, "-m", work.raw_model().path, "--port", 0)
    personal = ("--personal", work.folder / "wide-http.db")
    for flags, routes in ((), surface.ROUTES), (personal, surface.PERSONAL_ROUTES):
        start = perf_counter()
        with (
            started(*serve, *flags) as server,
            closing(HTTPConnection("127.0.0.1", server.port)) as connection,
        ):
            name = " ".join(["ngram serve", *flags[:1]])
            yield Figure(f"`{name}`, until it listens", "ms", 1e3 * (perf_counter() - start))
            for route, fields in routes.items():
                call = partial(request, connection, route + server.query, fields)
                yield from timed(f"HTTP `{route}`", call, sizes)


def figures(work: Workspace) -> Iterator[Figure]:
    words = unseen_words(work)

    def sample(size: int, number: int = 0) -> Sample:
        lines = [" ".join(islice(words, SMALL_WORDS)) for _ in range(size // SMALL_WORDS)]
        return Sample(lines, work.folder / f"wide-{size}-{number}").prepared()

    sizes = {
        f"{size:,} words": [sample(size, number) for number in range(count)]
        for size, count in ((SMALL_WORDS, SMALL_SAMPLES), (LARGE_WORDS, LARGE_SAMPLES))
    }
    labelled = work.raw_model("--preset", "accurate", "--by-source").path
    yield from python_figures(work, sizes, labelled)
    yield from feature_figures(work, sizes)
    files = list(map(sample, COMMAND_WORDS))
    yield from command_figures(work, files, labelled)
    yield from reader_figures(work, [files[0], sample(READER_WORDS)])
    yield from route_figures(work, sizes)

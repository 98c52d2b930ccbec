"""The modules give the same answers in Chromium as natively, for every stored file."""

import json
import shutil
from pathlib import Path

import pytest
from bench.hosting import hosting
from browsing import needs_chromium
from sites import ask, needs_runtime, open_model

import ngram
from ngram.prose.formats import FORMATS
from ngram.serve.actions import ACTIONS, answer
from ngram.serve.site.folder import write_site

pytestmark = [needs_chromium, needs_runtime]

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/stored"
# tests/cli/test_site.py shows that the others are refused, as `ngram serve` refuses them.
MODELS = sorted(
    path.name for path in STORED.glob("*.ngram") if not path.name.startswith(("char", "subw"))
)
SAMPLE = (ROOT / "data/blogs.txt").read_text(encoding="utf-8")[:600]
TYPED = "Happy birthday 🎂 I wnat to eat pizza with Zoë, naïve 東京 ann@example.com. Das ist schön"
FAULTY = "I wnat to go to teh the park becuase its a beutiful day. Thier freind is is hapy alot.\n"


def queries(step):
    typed = [text[:end] for text in (SAMPLE, TYPED) for end in range(0, len(text), step)]
    return [
        *((route, {"text": text}) for text in typed for route in ("predict", "complete")),
        *(("edits", {"text": text, "phrases": 1, "emoji": True}) for text in typed[::4]),
        *((route, {"text": text}) for text in typed[::9] for route in ("emoji", "letters")),
        ("edits", {"text": "I wnt to go", "caret": 4}),
        ("complete", {"text": "I w", "after": " to go", "k": 10}),
        ("phrases", {"text": "I want"}),
        ("emoji", {"text": "I love pizza"}),
        ("choose", {"text": "I want to", "candidates": ["go", "the", "be happy"]}),
        ("check", {"text": FAULTY + SAMPLE + TYPED, "ignore": ["hapy"]}),
        ("correct", {"text": FAULTY}),
        ("predict", {"text": "I want", "source": "news"}),
        ("predict", {"text": "I want", "k": 0}),
    ]


LESSONS = [
    ("words", {}),
    ("learn", {"text": f"{TYPED}. {SAMPLE}"}),
    ("learn", {"text": "I want to eat pizza with Zoë 🍕. " * 3, "typed": [[0, 64]], "id": "1"}),
    ("add", {"word": "Wnatley"}),
    ("add", {"word": "on my way", "shortcut": "omw"}),
    ("block", {"word": "the"}),
    ("block", {"word": "to"}),
    ("unblock", {"word": "to"}),
    ("forget", {"word": "birthday"}),
    ("words", {}),
    ("complete", {"text": "omw"}),
]
REQUESTS = [*queries(3), *LESSONS, *queries(7)]


def native(keyboard, route, fields):
    try:
        reply = answer(keyboard, f"/{route}", fields)
    except ngram.NgramError as error:
        reply = {"error": str(error)}
    # The two have different libraries for logarithms, which may differ in the last bits.
    return json.loads(json.dumps(reply), parse_float=lambda x: pytest.approx(float(x), 1e-5, 1e-12))


def assert_same(page, keyboard, requests):
    for request, reply in zip(requests, ask(page, requests), strict=True):
        assert reply == native(keyboard, *request), request


@pytest.fixture
def tab(browser, tmp_path):
    with hosting(tmp_path / "site") as host, browser.new_context() as context:
        yield context.new_page(), host.url


def test_every_route_is_compared():
    assert {f"/{route}" for route, _ in REQUESTS} == set(ACTIONS)


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model(name, tab, tmp_path):
    model = ngram.load(STORED / name)
    write_site([model], tmp_path / "site")
    with ngram.Personal(model, tmp_path / "me.db") as personal:
        assert_same(open_model(*tab), personal, REQUESTS)


def test_a_mix_of_languages_with_a_systems_files_and_every_format(tab, tmp_path, monkeypatch):
    # No other test has Faroese, whose files are found only once in a process.
    files = {
        "hunspell/fo_FO.aff": "SET UTF-8\n",
        "hunspell/fo_FO.dic": "5\neg\nvil\neta\nkøku\nkøkur\n",
        "unicode/cldr/common/annotations/fo.xml": '<a><annotation cp="🍰">køku</annotation></a>',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    faroese = ngram.build_from_lines(["eg vil eta køku"] * 50, language="fo", keep_profanity=True)
    names = ("best-3.ngram", "imported-1.ngram", "emoji-3.ngram")
    models, weights = [ngram.load(STORED / name) for name in names], (0.4, 0.2, 0.2, 0.2)
    models.append(faroese)
    write_site(models, tmp_path / "site", weights=weights)
    page = open_model(*tab, personal=False)
    marked = f"Subject: teh\n\n<p>{FAULTY}</p> `teh` &amp; \\emph{{becuase}}\n"
    formats = [("check", {"text": marked, "format": name}) for name in FORMATS]
    typed = ("eg vil eta køku", "eg vil eta køkur eat køkux")
    foreign = [(route, {"text": text, "k": 100}) for route in ("emoji", "check") for text in typed]
    assert_same(page, ngram.mix(models, weights), [*queries(3), *formats, *foreign])
    assert "🍰" in ask(page, foreign)[0]["emoji"]
    (refusal,) = ask(page, [("learn", {"text": "I want to go."})])
    assert "personal: true" in refusal["error"]
    assert page.evaluate("indexedDB.databases()") == []


STORE_FILE = """([folder, bytes]) => new Promise((resolve) => {
  indexedDB.open(`ngram ${folder}`).onsuccess = ({ target }) => {
    const transaction = target.result.transaction("personal", "readwrite");
    transaction.objectStore("personal").put(new Uint8Array(bytes), "file");
    transaction.objectStore("personal").put(`${Math.random()}`, "version");
    transaction.oncomplete = () => resolve();
  };
})"""
READ_FILE = """(folder) => new Promise((resolve) => {
  indexedDB.open(`ngram ${folder}`).onsuccess = ({ target }) => {
    const request = target.result.transaction("personal").objectStore("personal").get("file");
    request.onsuccess = () => resolve(new TextDecoder().decode(request.result));
  };
})"""


def test_the_stored_personal_files_and_a_damaged_one(tab, tmp_path):
    model = ngram.load(STORED / "plain-2.ngram")
    write_site([model], tmp_path / "site")
    page = open_model(*tab)
    for path in sorted(STORED.glob("*.db")):
        page.evaluate(STORE_FILE, [tab[1], list(path.read_bytes())])
        lessons = [(route, {**fields, "id": path.name}) for route, fields in LESSONS[:3]]
        with ngram.Personal(model, shutil.copy(path, tmp_path)) as personal:
            assert_same(page, personal, [*lessons[:2], *queries(7)])

    ask(page, [("learn", {"text": "We met Zorblat there. " * 3})])
    assert "Zorblat" in page.evaluate(READ_FILE, tab[1])
    ask(page, [("forget", {"word": "Zorblat"})])
    assert "zorblat" not in page.evaluate(READ_FILE, tab[1]).lower()

    page.evaluate(STORE_FILE, [tab[1], list(b"something else")])
    assert all("not a personal file" in each["error"] for each in ask(page, LESSONS[:2]))
    assert_same(page, model, queries(50))

import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ngram.errors import InputError
from ngram.inputs import json_tables, readers
from ngram.inputs.rows import Opened

STYLED = ["see ", {"type": "bold", "text": "this"}]
TELEGRAM = {
    "name": "The walking club of the north",
    "messages": [
        {"type": "service", "date": "2026-03-04T09:15:00", "text": ""},
        {"from": "Ann Lee", "text": "hi", "text_entities": [{"text": "hi"}]},
        {"from": "Ann Lee", "text": STYLED, "text_entities": [{"text": "see "}, {"text": "this"}]},
        {"from": "Ann Lee", "text": [{"type": "italic", "text": "we meet by the old mill at six"}]},
    ],
}
SAID = ["", "hi", "see this", "we meet by the old mill at six"]


def rows(text, *columns, size=1 << 18, name="t.json"):
    blocks = (text[start : start + size].encode() for start in range(0, len(text), size))
    file = Opened(name, blocks, columns)
    lines = b"".join(readers.table_text(file, readers.table_format(file)))
    lines = lines.decode().split("\n")[:-1]
    return ["|".join(filter(None, line.split("\r"))) for line in lines]


@pytest.mark.parametrize("name", ["t.json", "standard input"])
@pytest.mark.parametrize("indent", [None, 0, 1, "\t"])
def test_a_telegram_export(name, indent):
    text = json.dumps(TELEGRAM, indent=indent)
    assert rows(text, "messages.text", name=name) == SAID
    with pytest.raises(InputError, match=r"--column messages\.text;"):
        readers.evident_format(Opened(name, iter([text.encode()])), is_prose=False)
    account = json.dumps({"about": [1], "chats": {"list": [TELEGRAM] * 2}}, indent=indent)
    assert rows(account, "Chats.list.messages.text", name=name) == SAID * 2


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ('{"text": "a b"}', ["text"], ["a b"]),
        ('{\n"text": "a"\n}\n{\n"text": "b"\n}', ["text"], ["a", "b"]),
        ('[{"a": "x", "b": 1.50}, {"b": NaN}]', ["b", "a"], ["1.50|x", ""]),
        ('[{"u": {"a": "x"}}, {}, {"u.a": "y"}]', ["u.a"], ["x", "", "y"]),
        ('[{"t": "x", "m": [{"t": "y"}, {"t": "z"}]}]', ["t", "m.t"], ["x|y|z"]),
        ('{"text": {"0": "x", "1": "y"}}', ["text.*"], ["x|y"]),
        ('{"k1": {"text": "x"}, "k2": {"text": "y"}}', ["*.text"], ["x", "y"]),
        ('{"texts": ["a b", "c"]}', ["texts"], ["a b|c"]),
        ('[{"c": [{"type": "text", "text": "x"}, {"type": "image"}]}]', ["c"], ["x"]),
        ('[{"a": 1e5}, {"a": -Infinity}, {"a": "NaN 1"}]', ["a"], ["1e5", "", "NaN 1"]),
        ('[{"a": 1%s}]' % ("0" * 5000), ["a"], ["1" + "0" * 5000]),
        (r'[{"a": "\ud83d\u00e9 \ude00 \\ud83d"}]', ["a"], ["\ufffdé \ufffd \\ud83d"]),
        ('[{"a": "raw\ttab"}]\ufeff[{"a": ["x y", null, "z"]}]', ["a"], ["raw tab", "x y|z"]),
        ('window.YTD.tweets.part0 = [{"tweet": {"full_text": "x"}}]', ["tweet.full_text"], ["x"]),
    ],
)
def test_values(text, columns, expected):
    assert rows(text, *columns) == expected


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ('[{"url": "https://example.org/a/long/path", "t": "hi"}]', [], "--column t;"),
        ('{"1": {"t": "a"}, "2": {"t": "b"}, "3": {"t": "c"}}', [], r"--column '\*\.t';"),
        ('{"m": [{"t": "x"}]}', ["t"], "no column 't'; its columns are 'm.t'"),
        ('{"m": [{"text": "x"}, {"text": "y"}]}', ["m"], "one of 'm.text'"),
        ('["a b", "c d"]', ["t"], "does not begin with JSON objects"),
        ('[{"t": "x"},\n{"t": "y"}', ["t"], r"is not valid JSON \(it ends too soon"),
        ('[{"t": "x"},\n\n{"t" "y"}]', ["t"], r'colon .* near .*\{"t" "y"\}'),
        ('[{"t": "x"}] and so on', ["t"], "is not valid JSON .* and so on"),
        ('[{"t": "' + "é" * 40 + '" é}]', ["t"], "is not valid JSON .*éé"),
        ('[{"t": "x"}, {"t": "y', ["t"], "it ends too soon"),
        ('[{"t": "x"}, {"t": {"a": "y"}}]', ["t"], "row 2: 't' is nested"),
        ("[" * 100_000, ["t"], "nested too deeply"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named(text, columns, message):
    with pytest.raises(InputError, match=message):
        rows(text, *columns)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text('aé"\\]},😀', max_size=30), min_size=1, max_size=9), st.integers(1, 40))
def test_blocks_may_end_anywhere(texts, size):
    document = {"n": -1.25e30, "m": [{"a": [True, None], "t": text} for text in texts], "z": 12345}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_tables, "BLOCK_BYTES", size)
        assert rows(json.dumps(document), "m.t", size=size) == texts


@pytest.mark.parametrize(
    "text", ["café", "là", "да", "ừ", "😀", "Grüße ❤️", "好", "你", "của", "IRMÃ"]
)
def test_facebooks_double_encoding_is_undone(text):
    record = {"content": text.encode().decode("latin-1")}
    assert rows(json.dumps({"messages": [record]}), "messages.content") == [text]
    assert rows(json.dumps(record), "content", name="t.jsonl") == [text]


@pytest.mark.parametrize(
    "text",
    ["café", "Gruß« sagte er", "CAFÉ\xa0!", "NESTLÉ®", "3×½", "café\xa0»", "Ã© is é", "Ã© 😀"],
)
def test_text_that_is_encoded_once_stays(text):
    assert rows(json.dumps([{"t": text}]), "t") == [text]


def test_a_document_is_not_held_whole():
    def blocks():
        yield b'{"messages": ['
        for _ in range(400):
            yield (b'{"text": "' + b"tea " * 1000 + b'"},') * 25
        yield b'{"text": "end"}]}'

    tracemalloc.start()
    try:
        text = readers.table_text(Opened("t", blocks(), ["messages.text"]), "json")
        lines = sum(block.count(b"\n") for block in text)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert lines == 10_001
    assert peak < 20_000_000  # half of the document

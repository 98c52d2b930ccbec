"""Odd text on odd models: every call gives a sound answer, and the same one in every thread."""

import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngram
from ngram import kenlm
from ngram.keyboard.typed import may_replace

WORDS = [
    *("a", "the", "want", "wnat", "EU:n", "C++", "_UNK_", "l\xb7l", "\u03b1;", '\u05d1"\u05d0'),
    *"\xe9\xdf\u0130\u01c6\ufb01\ud55c\ud558\u314e\u4e2d\U0001f600\U0010ffff",
    *"\0\u0301\u200d\xad'-#",
    "a" * 300,
    "a" + "'" * 300,
]
LINES = [f"i want {one}{other} {other}" for one in WORDS for other in WORDS[::4]] + WORDS
PIECES = [*WORDS, " ", "i want ", ". ", "\n", "\ud800", "<s>", "</s>"]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)

OPTIONS = {
    "order 1": {"order": 1},
    "tokenised": {"tokenized": True, "smoothing": "kneser-ney"},
    "Turkish": {"language": "tr"},
}


@pytest.fixture(
    scope="module", params=[*OPTIONS, "one word", "indexed", "imported", "blend", "mix", "personal"]
)
def keyboard(request, tmp_path_factory):
    folder, kind = tmp_path_factory.mktemp("odd"), request.param
    one_word = ngram.build_from_lines(["a"])
    if kind == "one word":
        return one_word
    if kind == "blend":
        (folder / "odd").write_text("\n".join(LINES).replace("\0", ""), encoding="utf-8")
        (folder / "short").write_text("a")
        return ngram.build({name: folder / name for name in ("odd", "short")})
    model = ngram.build_from_lines(LINES, **OPTIONS.get(kind.replace("imported", "tokenised"), {}))
    if kind == "indexed":
        model.save(folder / "odd.ngram")
        return ngram.load(folder / "odd.ngram", index=True)
    if kind == "imported":
        model.export_arpa(folder / "odd.arpa")
        return ngram.import_arpa(folder / "odd.arpa")
    if kind == "mix":
        return ngram.mix([one_word, model])
    if kind == "personal":
        personal = ngram.Personal(one_word, folder / "words.db")
        request.addfinalizer(personal.close)
        personal.learn("\n".join(LINES))
        personal.add("C++")
        personal.block("a")
        return personal
    return model


def answers(keyboard, text, after="", k=3):
    found = {
        "suggest": keyboard.suggest(text, k),
        "gap": keyboard.suggest(text, k, after=after, repeat=False),
        "phrases": keyboard.phrases(text, k),
        "correct": keyboard.correct(text),
        "letters": keyboard.letters(text),
        "choose": keyboard.choose(text, ["a", "want"], after),
        "generate": keyboard.generate(text, 3, seed=1),
    }
    if not isinstance(keyboard, ngram.Personal):
        found["score"] = keyboard.score(text)
        state = keyboard.start()
        for word in *text.split()[:6], "</s>":
            with suppress(ngram.OptionError):  # several words, or none
                found["advance"], state = keyboard.advance(state, word)
    return found


def check(found, text, k=3):
    for name in "suggest", "gap":
        assert len(found[name]) <= k
        assert all(each.word and 0 <= each.start <= len(text) for each in found[name])
        assert all(0 <= each.score < math.inf for each in found[name])
    assert len(found["phrases"]) <= k
    assert sum(found["letters"].values()) <= 1 + 1e-6
    assert sum(share for _, share in found["choose"]) == pytest.approx(1)
    assert all(-math.inf < found.get(name, 0) <= 0 for name in ("score", "advance"))


@settings(max_examples=20)
@given(texts, texts, st.sampled_from([0, 1, 3, 10**30]))
def test_odd_text_gets_sound_answers(keyboard, text, after, k):
    check(answers(keyboard, text, after, k), text, k)


@pytest.mark.parametrize("mark", ["'", "\xe9", "e'", "\u0301"], ids=ascii)
def test_a_long_run_of_marks_is_corrected(mark):
    word = "a" + mark * (58 // len(mark)) + "want"
    model = ngram.build_from_lines([word, "a" + mark * 300], tokenized=True)
    assert model.complete(word[:-4] + "wnat", 1) == [word]


@pytest.mark.parametrize("letter", ["a", "\u0130", "\u0301"], ids=ascii)
def test_a_huge_word_is_left_as_it_is(keyboard, letter):
    text = "a" + letter * 100_000
    assert keyboard.correct(text) == text
    assert keyboard.complete(text, 0) == []
    assert len(keyboard.complete(text)) <= 3


def test_threads_agree(keyboard):
    typed = [f"i want {word}" for word in WORDS[:16] for _ in range(2)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: answers(keyboard, text), typed))
    assert found[::2] == found[1::2] == [answers(keyboard, text) for text in typed[::2]]


def test_an_invisible_token_does_not_replace_a_symbol():
    model = ngram.build_from_lines(["go \xad", "go #a"], tokenized=True)
    assert not may_replace("#a", 0, "\xad", model.predictor.scanner.settings)


@pytest.mark.parametrize(
    "parts",
    [
        ("\u05d1", "\u05b0", '"\u05d0'),
        ("v", "\xad", "-a1.2.3.4"),
        ("a", "\u0301", "\u0323"),
        ("a", "I", "\u0130"),
    ],
    ids=ascii,
)
def test_a_huge_word_is_not_read_again_for_each_of_its_parts(parts):
    word = parts[0] + "".join(part * (400_000 // len(part.encode())) for part in parts[1:])
    model = ngram.build_from_lines(["a"], language="tr")
    assert model.tokenize(word) == [["_UNK_"]]
    assert model.probability(word) == model.probability("zxqv")


def test_a_perplexity_beyond_a_float_is_infinite(want_model, tmp_path):
    want_model.save(tmp_path / "want.ngram")
    assert kenlm.Model(tmp_path / "want.ngram").perplexity("go," * 2000) == math.inf


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_typed_letter_costs_little_memory_whatever_its_code_point():
    program = """if True:
        import mmap, ngram
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * mmap.PAGESIZE
        model = ngram.build_from_lines(["i want to go"])
        model.complete("wnat")
        before = resident()
        for code in range(0xAC00, 0xAE00):
            model.complete(2 * chr(code))
        print(resident() - before)
    """
    # AddressSanitizer would hold on to what is freed.
    options = {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"}
    grown = int(subprocess.check_output([sys.executable, "-c", program], env=os.environ | options))
    assert grown < 100e6  # tables that reach these 512 syllables take 290 MB

"""ARPA files out and in, with the kenlm module as the oracle."""

import gzip
import math
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngram

DATA = Path(__file__).parents[2] / "data"

ARPA = """\\data\\
ngram 1=6
ngram 2=4
ngram 3=2

\\1-grams:
-99\t<s>\t-0.5
-0.8\t</s>
-2\t<unk>
-0.6\ta\t-0.3
-0.7\tb\t0.1
-9e-1\tc

\\2-grams:
-0.2\t<s> a\t-0.25
-0.4\ta b\t-0.15
-0.5\tb </s>
-99\tc a

\\3-grams:
-0.1\t<s> a b
-0.3\ta b c

\\end\\
"""
LINES = ["a b c", "a b", "c a b c a", "b b zzz a", "a a b c"]


def kenlm_scores(path, lines):
    model = pytest.importorskip("kenlm").Model(str(path))
    return [sum(entry[0] for entry in model.full_scores(line)) for line in lines]


def imported(tmp_path, text):
    (tmp_path / "in.arpa").write_bytes(text if isinstance(text, bytes) else text.encode())
    return ngram.import_arpa(tmp_path / "in.arpa")


@pytest.mark.parametrize("smoothing", ["stupid-backoff", "kneser-ney"])
@pytest.mark.parametrize(
    "options",
    [
        {"order": 1},
        {"order": 2, "vocab_size": 500},
        {"order": 3},
        {"order": 5, "prune": "0,0,1"},
        {"order": 3, "prune": "1,1,2"},
        {"order": 4, "max_size": "90KB"},
        {"order": 6},
    ],
    ids=str,
)
def test_kenlm_and_import_give_our_scores_from_our_export(tmp_path, smoothing, options):
    model = ngram.build([DATA / "blogs.txt", DATA / "twitter.txt"], smoothing=smoothing, **options)
    model.export_arpa(tmp_path / "out.arpa.gz")
    texts = [
        line
        for name in ("news", "blogs")
        for line in (DATA / f"{name}.txt").read_text().split("\n")[:40]
    ]
    tokens = [" ".join(sentence) for text in texts for sentence in model.tokenize(text)]
    ours = [model.score(text) for text in texts]
    starts = np.cumsum([0] + [len(model.tokenize(text)) for text in texts[:-1]])
    assert ngram.import_arpa(tmp_path / "out.arpa.gz").score_lines(texts).log10 == pytest.approx(
        ours, abs=1e-4
    )
    # Tokenised text gives each unknown word the whole of <unk>.
    share = model.probability("qqqq") / model.probability("<unk>")
    ours -= np.log10(share) * model.score_lines(texts).unknown
    back = ngram.import_arpa(tmp_path / "out.arpa.gz", raw_text=False)
    assert np.add.reduceat(back.score_lines(tokens).log10, starts) == pytest.approx(ours, abs=1e-4)
    theirs = kenlm_scores(tmp_path / "out.arpa.gz", tokens)
    assert np.add.reduceat(theirs, starts) == pytest.approx(ours, abs=1e-4)


def test_an_imported_model_exports_the_same_scores(tmp_path):
    model = imported(tmp_path, ARPA)
    model.export_arpa(tmp_path / "out.arpa")
    again = ngram.import_arpa(tmp_path / "out.arpa")
    assert again.score_lines(LINES).log10 == pytest.approx(model.score_lines(LINES).log10)


def test_odd_tokens_survive_a_round_trip(tmp_path):
    lines = ["a <UNK> b", "x\xa0y <unk> \\end\\ -1.5"]
    model = ngram.build_from_lines(lines, tokenized=True)
    assert model.count("x\xa0y") == model.count("a <UNK>") == 1
    model.export_arpa(tmp_path / "out.arpa")
    again = ngram.import_arpa(tmp_path / "out.arpa")
    assert again.score_lines(lines).log10 == pytest.approx(model.score_lines(lines).log10)


def test_a_longer_ngram_is_found_though_its_suffix_was_pruned(tmp_path):
    model = imported(tmp_path, ARPA)
    assert math.log10(model.probability("c", "a b")) == pytest.approx(-0.3)
    assert model.score("a b c") == pytest.approx(-0.2 - 0.1 - 0.3 - 0.8)
    assert model.rank("a b", k=1)[0][:3] == ("c", pytest.approx(10**-0.3), 3)


@pytest.mark.parametrize(
    "text",
    [
        ARPA,
        ARPA.replace("1=6", "1=5").replace("-2\t<unk>\n", ""),
        ARPA.replace("<unk>", "<UNK>").replace("-99\tc a", "-0.1\t<UNK> a"),
        "\n# made elsewhere\n" + ARPA,
    ],
)
def test_an_import_scores_as_kenlm_does(tmp_path, text):
    scores = imported(tmp_path, text).score_lines(LINES).log10
    assert scores == pytest.approx(kenlm_scores(tmp_path / "in.arpa", LINES), abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        ARPA.replace("\n", "\r\n"),
        ARPA.replace("\t", "  "),
        "\ufeff" + ARPA.rstrip(),
        gzip.compress(ARPA.encode()),
        ARPA.replace("2=4", "2 =  6").replace("-99\tc a", "-99\tc a\n-1\t<s> <s>\n-1\t</s> a"),
        ARPA.replace("a b c\n", "a b c\t0\n"),
    ],
)
def test_other_spellings_of_a_file_give_the_same_scores(tmp_path, text):
    expected = imported(tmp_path, ARPA).score_lines(LINES).log10
    assert imported(tmp_path, text).score_lines(LINES).log10.tolist() == expected.tolist()


def test_a_context_without_an_entry_backs_off_freely(tmp_path):
    model = imported(tmp_path, ARPA.replace("a b c\n", "c b c\n"))
    assert math.log10(model.probability("c", "c b")) == pytest.approx(-0.3)
    assert math.log10(model.probability("b", "c")) == pytest.approx(-0.7)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("-0.4\ta b", "oops\ta b", 16, "'oops' is not a log10 probability"),
        ("-0.4\ta b", "nan\ta b", 16, "not a log10 probability"),
        ("-0.4\ta b", "0.4\ta b", 16, "above 0"),
        ("-0.4\ta b", "-0.4\ta z", 16, "'z' is not among the 1-grams"),
        ("-0.4\ta b", "-0.4\t_UNK_ b", 16, "'_UNK_' is not among the 1-grams"),
        pytest.param("-0.4", "-0." + "3" * 310, 16, "not a log10 probability", id="310 digits"),
        ("-0.15", "-0,15", 16, "backoff"),
        ("-0.5\tb </s>", "-0.5\tb", 17, "2 word"),
        ("-0.5\tb </s>", "-0.5\ta b", 17, "repeats the n-gram of line 16"),
        ("-9e-1\tc", "-9e-1\tc\n-1\ta", 15, "promises 6 1-grams"),
        ("a b c\n", "a b c\t-0.5\n", 22, "highest order"),
        ("2=4", "2=5", 20, "promises 5 2-grams"),
        ("ngram 2=4", "ngram 4=4", 3, "ngram 2=COUNT"),
        ("\\2-grams:", "\\3-grams:", 14, "expected \\2-grams:"),
        ("\\end\\\n", "", 24, "the file ends"),
        ("\\end\\\n", "\\end\\\n\nmore\n", 26, "after \\end\\"),
        ("\\data\\", "data", 1, "no ARPA file"),
        ("-0.8\t</s>", "-0.8\td", 14, "lack </s>"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(tmp_path, old, new, line, cause):
    with pytest.raises(ngram.InputError) as error:
        imported(tmp_path, ARPA.replace(old, new))
    assert f"in.arpa: line {line}: " in str(error.value)
    assert cause in str(error.value)


def test_line_numbers_hold_far_into_a_file(tmp_path):
    ngram.build(sorted(DATA.glob("[bnt]*.txt")), order=4).export_arpa(tmp_path / "big.arpa")
    lines = (tmp_path / "big.arpa").read_text().split("\n")
    assert sum(map(len, lines)) > 2 << 20
    lines[-10] = "x" + lines[-10]
    with pytest.raises(ngram.InputError, match=f"line {len(lines) - 9}: "):
        imported(tmp_path, "\n".join(lines))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, len(ARPA)), st.text("-9.e\\\n\t <s>a1=", max_size=3))))
def test_a_damaged_file_imports_or_is_refused(tmp_path_factory, edits):
    text = ARPA
    for place, new in edits[:3]:
        text = text[:place] + new + text[place + 1 :]
    try:
        model = imported(tmp_path_factory.mktemp("arpa"), text)
    except ngram.InputError as error:
        assert "line" in str(error)
    else:
        assert np.isfinite(model.score_lines(LINES).log10).all()


@pytest.mark.parametrize("seed", range(4))
def test_top_k_of_an_import_equals_ranking_every_word(tmp_path, seed):
    rng = random.Random(seed)
    words = [f"w{i}" for i in range(150)]
    grams = [
        ["<s>", "</s>", *words],
        sorted({f"{rng.choice(words[:3])} {rng.choice(words)}" for _ in range(400)}),
        sorted({" ".join([*rng.choices(words[:4], k=2), rng.choice(words)]) for _ in range(1500)}),
    ]
    text = "\\data\\\n" + "".join(f"ngram {n}={len(g)}\n" for n, g in enumerate(grams, 1))
    for n, section in enumerate(grams, 1):
        text += f"\\{n}-grams:\n"
        for gram in section:
            text += f"{-4 * rng.random():.1f} {gram} {rng.uniform(-2, 1) * (n < 3):.1f}\n"
    model = imported(tmp_path, text + "\\end\\\n")
    for context in [f"{one} {other}" for one in words[:5] for other in words[:5]]:
        best = sorted((model.probability(word, context) for word in words), reverse=True)
        for k in (1, 5, 40, 200):
            assert [each.score for each in model.rank(context, k)] == pytest.approx(best[:k])


def test_export_replaces_only_an_arpa_file(tmp_path):
    model = ngram.build_from_lines(["a b"])
    (tmp_path / "notes.txt").write_text("precious")
    model.save(tmp_path / "model.ngram")
    for name in ("notes.txt", "model.ngram"):
        with pytest.raises(ngram.OutputError, match=name):
            model.export_arpa(tmp_path / name)
    assert (tmp_path / "notes.txt").read_text() == "precious"
    for _ in range(2):
        model.export_arpa(tmp_path / "out.arpa.gz")
    assert gzip.decompress((tmp_path / "out.arpa.gz").read_bytes()).endswith(b"\\end\\\n")


@pytest.mark.parametrize("header", ["iARPA\n\n", "\nqARPA 2 256 256\n", "iARPA\r\n"])
def test_irstlm_s_own_formats_are_refused_by_name(want_model, tmp_path, header):
    want_model.export_arpa(tmp_path / "m.arpa")
    (tmp_path / "m.ilm").write_text(header + (tmp_path / "m.arpa").read_text())
    with pytest.raises(ngram.InputError, match=f"IRSTLM's {header.split()[0]} .*compile-lm"):
        ngram.import_arpa(tmp_path / "m.ilm")


@pytest.mark.parametrize(
    ("suffix", "start"), [("zst", b"\x28\xb5\x2f\xfd"), ("GZ", b"\x1f\x8b"), ("bz2", b"BZh")]
)
def test_an_export_is_compressed_as_its_name_says(want_model, tmp_path, suffix, start):
    path = tmp_path / f"m.arpa.{suffix}"
    for _ in range(2):  # the second replaces the first
        want_model.export_arpa(path)
    assert path.read_bytes().startswith(start)
    assert ngram.import_arpa(path).predict("i want to") == want_model.predict("i want to")


def test_an_export_under_the_name_of_another_archive_is_refused(want_model, tmp_path):
    with pytest.raises(ngram.OptionError, match=r"\.zip cannot be written"):
        want_model.export_arpa(tmp_path / "m.arpa.zip")
    assert not list(tmp_path.iterdir())

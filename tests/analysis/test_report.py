"""The corpus report: its figures, its page and its command."""

import json
import math
import ntpath
import subprocess
import sys
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import ngram
from ngram.analysis.report.counts import short_paths
from ngram.cli.commands import commands
from ngram.errors import InputWarning
from ngram.text import pieces

# Older versions of matplotlib call pyparsing by names that it has deprecated.
pytestmark = pytest.mark.filterwarnings("error", "ignore:.* deprecated - use ")

NOT_WORDS = {*',:;-&"(', "_UNK_"}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.attributes, self.texts = Counter(), [], []
        self.feed(Path("report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.attributes += attributes

    def handle_data(self, text):
        self.texts.append(text.strip())


def write(texts):
    for name, text in texts.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(text.encode())
    return list(texts)


def report(*arguments):
    arguments = ["report", "--json", *map(str, arguments)]
    return json.loads(CliRunner().invoke(commands, arguments, catch_exceptions=False).stdout)


def test_the_figures_of_a_small_corpus():
    texts = {"sea.txt": "The ship, the café.\n\nSee example.com ship", "farm.txt": "the cow\n"}
    result = report(*write(texts))
    sea, total = result["sources"]["sea"], result["total"]
    sizes = ("lines", "sentences", "words", "types", "characters")
    assert [sea[name] for name in sizes] == [3, 2, 6, 4, 39]
    assert [total[name] for name in sizes] == [4, 3, 8, 5, 46]
    assert (sea["mean_word_length"], sea["words_per_line"]) == (3.5, 2)
    assert (sea["masked_share"], total["masked_share"]) == (1 / 7, 1 / 9)
    assert sea["coverage"] == {"50": 2, "90": 4, "95": 4}
    assert [(row["word"], row["count"]) for row in sea["distinctive"]] == [
        ("ship", 2),
        ("café", 1),
        ("see", 1),
    ]
    assert sea["distinctive"][0]["tf_idf"] == pytest.approx(2 / 6 * math.log(2))
    assert {row["text"] for row in result["bigrams"]} == {"the ship", "the café", "the cow"}
    assert result["trigrams"] == result["collocations"] == []


def test_rankings_agree_with_a_plain_count(sample_files, sample_model):
    result = report(*sample_files)
    counts = Counter(
        " ".join(sentence[start : start + length])
        for sentence in sample_model.sentences(sample_files)
        for length in (1, 2, 3)
        for start in range(len(sentence) - length + 1)
        if NOT_WORDS.isdisjoint(sentence[start : start + length])
    )
    by_order = [{text: n for text, n in counts.items() if text.count(" ") == i} for i in range(3)]
    for name, expected in zip(("unigrams", "bigrams", "trigrams"), by_order, strict=True):
        assert [row["count"] for row in result[name]] == sorted(expected.values())[::-1][:20]
        assert all(expected[row["text"]] == row["count"] for row in result[name])
    words = sum(by_order[0].values())
    assert (result["total"]["words"], result["total"]["types"]) == (words, len(by_order[0]))
    assert sum(source["words"] for source in result["sources"].values()) == words
    dice = {
        text: 2 * count / sum(counts[word] for word in text.split())
        for text, count in by_order[1].items()
        if count >= max(2, round(words**0.5 / 40))
    }
    assert [row["dice"] for row in result["collocations"]] == sorted(dice.values())[::-1][:30]
    assert all(dice[row["text"]] == row["dice"] for row in result["collocations"])


@pytest.mark.parametrize("exponent", [0, 1, 1.5])
def test_the_slope_of_a_power_law(exponent):
    text = "".join(f"w{rank}\n" * round(5000 / rank**exponent) for rank in range(1, 41))
    slope = report(*write({"a.txt": text}))["total"]["zipf_slope"]
    assert slope == pytest.approx(-exponent, abs=0.005)


def test_a_line_that_is_scanned_in_pieces_counts_once():
    repeats = pieces.PIECE_BYTES // 5
    source = report(*write({"a.txt": "red fox. " * repeats}))["sources"]["a"]
    assert (source["lines"], source["sentences"], source["words"]) == (1, repeats, 2 * repeats)


def test_line_ends_and_tables_give_the_same_figures():
    texts = {"lf.txt": "a b\nc d\n", "crlf.txt": "\ufeffa b\r\nc d", "cr.txt": "a b\rc d\r"}
    plain = report(*write(texts))["sources"]
    table = report(*write({"t.csv": "id,text\n1,a b\n2,c d\n"}), "--column", "text")["sources"]
    assert plain["lf"] == plain["crlf"] == plain["cr"] == table["t"]


def test_paragraphs_join_wrapped_lines():
    files = write({"a.txt": "red\nfox\n\nhen\n"})
    assert report(*files)["bigrams"] == []
    assert report(*files, "--paragraphs")["bigrams"] == [{"text": "red fox", "count": 1}]


def test_files_share_a_source_only_by_label():
    write({"x/notes.txt": "one", "y/notes.txt": "two words", "y/other.txt": "and three more"})

    def words(*paths):
        return {label: source["words"] for label, source in report(*paths)["sources"].items()}

    assert words("x", "y") == {"x/notes.txt": 1, "y/notes.txt": 2, "other": 3}
    assert words("notes=x", "notes=y") == {"notes": 6}


@pytest.mark.parametrize("flags", [[], ["--tokenized"]])
def test_listed_words_never_appear(flags):
    files = write({"a.txt": "the blorp sat , here\n" * 3, "b.txt": "the end"})
    result = report(*files, "--block", "blorp", *flags)
    assert result["sources"]["a"]["masked_share"] == 1 / 4
    shown = json.dumps(result) + Path("report.html").read_text(encoding="utf-8")
    assert "blorp" not in shown
    assert "_UNK_" not in shown


def test_words_and_labels_stay_text_in_a_page_that_loads_nothing():
    words = ["<script>alert(1)</script>", "$x^{$", "{{7*7}}", "&amp;", "привет", "سلام", "猫"]
    label = "<img src alt>'\"$_$"
    write({"a.txt": " ".join(words), "b.txt": "plain"})
    report(f"{label}=a.txt", "b.txt", "--tokenized")
    page = Page()
    assert {*words, label} <= set(page.texts)
    assert not {"script", "img", "link"} & set(page.tags)
    links = [value for name, value in page.attributes if name.endswith(("href", "src"))]
    assert all(link.startswith("#") for link in links)
    ids = [value for name, value in page.attributes if name == "id"]
    assert len(ids) == len(set(ids))


def test_a_single_word_gives_a_page():
    source = report(*write({"a.txt": "hello"}))["sources"]["a"]
    assert (source["words"], source["zipf_slope"], source["distinctive"]) == (1, None, [])
    page = Page()
    assert page.tags["figure"] == 2
    assert any("language “en”" in text for text in page.texts)
    assert {"word", "sentence", "distinct word (type)", "type covers 90% of the text"} <= {
        *page.texts
    }
    assert CliRunner().invoke(commands, ["report", "a.txt"]).stderr.endswith("a  1 word\n")


@pytest.mark.parametrize("flags", [[], ["--tokenized"]])
@pytest.mark.parametrize("limits", [[], ["--vocab-size", "3"], ["--prune", "2"]])
def test_a_build_counts_the_same_words(sample_files, flags, limits):
    files = [*map(str, sample_files), *write({"a.txt": "blorp , see example.com & _UNK_ too"})]
    reading = [*files, "--block", "blorp", *flags]
    built = CliRunner().invoke(commands, ["build", "--json", "-o", "m.ngram", *reading, *limits])
    summary, model = json.loads(built.stdout), ngram.load("m.ngram")
    assert summary["words"] == model.info()["words"] == report(*reading)["total"]["words"]
    assert summary["tokens"] == sum(map(len, model.sentences(files))) > summary["words"]


def test_a_dash_is_standard_output():
    report(*write({"a.txt": "café"}))
    result = CliRunner().invoke(commands, ["report", "a.txt", "-o", "-"])
    assert result.stdout_bytes == Path("report.html").read_bytes()
    with pytest.raises(ngram.OptionError, match="standard output"):
        report("a.txt", "-o", "-")
    with pytest.raises(ngram.OutputError, match="standard output"):
        CliRunner().invoke(commands, ["build", "a.txt", "-o", "-"], catch_exceptions=False)
    assert not Path("-").exists()


@pytest.mark.parametrize("name", ["out.pdf", "OUT.PDF", "out.json", "out.html.gz"])
def test_a_name_of_another_format_is_refused(name):
    with pytest.raises(ngram.OptionError, match="web page"):
        report(*write({"a.txt": "red fox"}), "-o", name)
    assert not Path(name).exists()


def test_fifty_sources_are_all_shown():
    result = report(*write({f"s{i}.txt": f"the word w{i}" for i in range(50)}))
    assert result["sources"]["s49"]["distinctive"] == [
        {"word": "w49", "count": 1, "tf_idf": pytest.approx(math.log(50) / 3)}
    ]
    assert {f"{kind}{i}" for kind in "sw" for i in range(50)} <= set(Page().texts)


def test_a_second_run_replaces_the_report_and_does_not_read_it():
    write({"a.txt": "red fox", "b.txt": "red hen"})
    first, page = report("."), Path("report.html").read_bytes()
    with pytest.warns(InputWarning, match="report.html: skipped"):
        assert report(".", "--threads", "1") == first
    assert Path("report.html").read_bytes() == page


@pytest.mark.parametrize("target", ["a.txt", "mine.html", "missing/report.html"])
def test_the_output_is_checked_first_and_other_files_are_kept(target):
    texts = {"a.txt": "red fox", "mine.html": "<!doctype html><p>ngram report"}
    write(texts)
    with pytest.raises(ngram.OutputError, match=target):
        report("a.txt", "absent.txt", "-o", target)
    assert {name: Path(name).read_text() for name in texts} == texts


@pytest.mark.parametrize("text", ["\n\n", "!!! ,", "example.com"])
def test_a_source_without_words_is_named(text):
    with pytest.raises(ngram.InputError, match=r"b\.txt: "):
        report(*write({"a.txt": "red fox", "b.txt": text}))
    assert not Path("report.html").exists()


@pytest.mark.parametrize("package", ["jinja2", "matplotlib"])
def test_a_missing_extra_is_one_line(package):
    code = f"import sys; sys.modules['{package}'] = None; from ngram.cli import main; main()"
    command = [sys.executable, "-c", code, "report", *write({"a.txt": "red fox"})]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "analysis extra" in result.stderr


def test_lemmas_are_counted_as_if_they_were_the_text():
    forms = {"a.txt": "The mice were studying.\nA mouse is studying, geese ran", "b.txt": "Mice"}
    found = report(*write(forms), "--lemmas", "--block", "geese", "--block", "run")
    assert "counted as lemmas" in " ".join(Page().texts)
    lemmas = {"a.txt": "the mouse be study.\na mouse be study, geese ran", "b.txt": "mouse"}
    expected = report(*write(lemmas), "--block", "geese", "--block", "run")
    assert "lemmas" not in " ".join(Page().texts)
    assert found["trigrams"][0] == {"text": "mouse be study", "count": 2}
    assert found["total"]["characters"] == sum(map(len, forms.values())) - 1
    for result in (found, expected):
        for profile in (result["total"], *result["sources"].values()):
            del profile["characters"]
    assert found == expected


@pytest.mark.parametrize(
    ("text", "flags", "bigrams"),
    [
        ("Guten Morgen.\nguten Morgen.", ["--language=de"], {"gut morgen": 2}),
        ("He's here\nthe US", [], {"he's here": 1, "the us": 1}),
        ("red foxes\nred hens", ["--block=red fox"], {"red foxes": 1, "red hen": 1}),
    ],
)
def test_bigrams_of_lemmas(text, flags, bigrams):
    result = report(*write({"a.txt": text}), "--lemmas", *flags)
    assert {row["text"]: row["count"] for row in result["bigrams"]} == bigrams


@pytest.mark.parametrize(
    ("texts", "flags", "units", "characters"),
    [
        (["猫が好きです。"], [], ["character", "character"], 6),
        (["กขค งจ"], [], ["character", "character"], 5),
        (["猫が好き red fox"], [], ["token", "token"], 4),
        (["猫", "red fox " * 99], [], ["character", "word", "token"], 1),
        (["red fox " * 99 + "猫"], [], ["word", "word"], 1),
        (["나는 학교에 간다"], [], ["word", "word"], 0),
        (["猫 が 好き"], ["--tokenized"], ["word", "word"], 0),
    ],
)
def test_the_unit_is_named(texts, flags, units, characters):
    result = report(*write({f"s{i}.txt": text for i, text in enumerate(texts)}), *flags)
    assert [each["unit"] for each in (*result["sources"].values(), result["total"])] == units
    assert result["total"]["single_characters"] == characters
    unit, shown = units[-1], set(Page().texts)
    assert {f"{unit}s", f"Rank of the {unit}", f"Commonest {unit}s and phrases"} <= shown
    assert ("Words" in shown) == (unit == "word")
    assert ("in characters" in shown) == (len(texts) > 1)


def test_log_odds_keep_a_word_that_another_source_has_once():
    texts = {"a.txt": "lol\n" * 30 + "the\n" * 70, "b.txt": "lol\n" + "the\n" * 199}
    sources = report(*write(texts))["sources"]
    assert sources["a"]["distinctive"] == []
    difference = math.log((30 + 31) / (70 + 269)) - math.log((1 + 31) / (199 + 269))
    z_score = pytest.approx(difference / math.sqrt(1 / 61 + 1 / 32))
    assert sources["a"]["log_odds"] == [{"word": "lol", "count": 30, "z_score": z_score}]
    assert [row["word"] for row in sources["b"]["log_odds"]] == ["the"]
    assert "z-score" in Page().texts
    assert report("a.txt")["sources"]["a"]["log_odds"] == []
    same = report(*write({"a.txt": "lol", "b.txt": "lol lol"}))["sources"]
    assert same["a"]["log_odds"] == same["b"]["log_odds"] == []


def test_lemmas_of_tokenised_text_leave_listed_words_masked():
    result = report(
        *write({"a.txt": "mice mouse geese"}), "--lemmas", "--tokenized", "--block=geese"
    )
    assert result["unigrams"] == [{"text": "mouse", "count": 2}]
    assert result["total"]["masked_share"] == 1 / 3


def test_lemmas_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "simplemma", None)
    assert report(*write({"a.txt": "mice"}))["total"]["words"] == 1
    with pytest.raises(ngram.NgramError, match=r"pip install '\.\[tagging\]'"):
        report("a.txt", "--lemmas")


def test_files_of_one_stem_on_two_windows_drives_keep_their_whole_paths(monkeypatch):
    monkeypatch.setattr("ngram.analysis.report.counts.os", SimpleNamespace(path=ntpath))
    one, other, far = r"C:\a\2023\notes.txt", r"C:\a\2024\notes.txt", r"D:\notes.txt"
    assert short_paths([one, other]) == {one: r"2023\notes.txt", other: r"2024\notes.txt"}
    assert short_paths([one, far]) == {one: one, far: far}

"""A mix written as one ARPA file, against the mix itself and a plain reading of the file."""

import math
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import ngram
from ngram.cli.commands import commands

DATA = Path(__file__).parents[2] / "data"

# `a b c` lacks its suffix, and the probabilities after `c` sum to more than 1.
ROUGH = """\\data\\
ngram 1=6
ngram 2=4
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-0.8\t</s>
-2\t<unk>
-0.6\ta\t-0.3
-0.7\tb\t0.1
-0.9\tc\t-1

\\2-grams:
-0.2\t<s> a\t-0.25
-0.4\ta b\t-0.15
-0.01\tc a
-0.1\tc b

\\3-grams:
-0.3\ta b c

\\end\\
"""


def fixed(models, weights=None):
    return ngram.mix(models, weights, follow=False)


class Arpa:
    def __init__(self, model, path):
        model.export_arpa(path)
        self.entries, counts = {}, []
        for line in path.read_text(encoding="utf-8").split("\\data\\")[1].split("\n"):
            if line.startswith("ngram "):
                counts.append(int(line.split("=")[1]))
            elif "\t" in line:
                log10, words, backoff, *_ = *line.split("\t"), 0
                self.entries[tuple(words.split(" "))] = 10 ** float(log10), 10 ** float(backoff)
        assert counts == [sum(len(e) == n + 1 for e in self.entries) for n in range(len(counts))]
        self.words = [each[0] for each in self.entries if len(each) == 1]

    def probability(self, words):
        if words in self.entries:
            return self.entries[words][0]
        return self.entries.get(words[:-1], (0, 1))[1] * self.probability(words[1:])

    def assert_normalised(self):
        for context in [(), *self.entries]:
            found = [self.probability((*context, word)) for word in self.words]
            assert sum(found) == pytest.approx(1, abs=1e-5), context


LINES = st.lists(
    st.lists(st.sampled_from("abcde"), min_size=1, max_size=9).map(" ".join), min_size=1, max_size=6
)
OPTIONS = st.fixed_dictionaries(
    {
        "order": st.sampled_from([1, 2, 3, 4, 9]),
        "smoothing": st.sampled_from(["kneser-ney", "stupid-backoff"]),
        "vocab_size": st.sampled_from([None, 2]),
        "compact": st.booleans(),
    }
)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.tuples(LINES, OPTIONS, st.integers(1, 9)), min_size=1, max_size=3))
def test_the_file_has_the_union_with_the_mixs_probabilities(tmp_path_factory, members):
    path = tmp_path_factory.mktemp("arpa") / "out.arpa"
    models = [ngram.build_from_lines(lines, tokenized=True, **how) for lines, how, _ in members]
    mix = fixed(models, [weight for *_, weight in members])
    arpa = Arpa(mix, path)
    assert arpa.entries.keys() == {each for model in models for each in Arpa(model, path).entries}
    for words, (probability, _) in arpa.entries.items():
        if words != ("<s>",):
            state = mix.start(bos=words[0] == "<s>")
            for word in words[words[0] == "<s>" :]:
                log10, state = mix.advance(state, word)
            assert probability == pytest.approx(10**log10, rel=1e-5), words
    arpa.assert_normalised()


def test_a_mix_of_one_model_is_that_model(tmp_path):
    model = ngram.build_from_lines(["a b c a", "b c d", "c a b"], smoothing="kneser-ney")
    own, mixed = (Arpa(each, tmp_path / "out.arpa").entries for each in (model, fixed([model])))
    assert own.keys() == mixed.keys()
    np.testing.assert_allclose([*map(mixed.get, own)], [*own.values()], rtol=1e-5)


def test_a_rough_import_is_completed_and_normalised(tmp_path):
    (tmp_path / "rough.arpa").write_text(ROUGH)
    models = [
        ngram.import_arpa(tmp_path / "rough.arpa"),
        ngram.build_from_lines(["d a"], order=2, tokenized=True),
    ]
    arpa = Arpa(fixed(models, [0.95, 0.05]), tmp_path / "out.arpa")
    assert ("b", "c") in arpa.entries
    arpa.assert_normalised()
    assert arpa.probability(("c", "d")) > 1e-4


def test_raw_text_keeps_its_masks_and_spellings(tmp_path):
    models = [
        ngram.build_from_lines(["We saw London at a@b.com today"] * 2, block=["rome"]),
        ngram.build_from_lines(["they saw NASA", "They saw NASA", "THEY left"], tokenized=True),
        ngram.build_from_lines(["Unheard words"], block=["oslo"]),
    ]
    mix = fixed(models, [1, 1, 0])
    arpa = Arpa(mix, tmp_path / "out.arpa")
    arpa.assert_normalised()
    assert set(arpa.words) == {"<s>", *mix.vocabulary}
    after = dict(zip(mix.vocabulary, mix.distribution("london at"), strict=True))
    assert arpa.probability(("london", "at", "_UNK_")) == pytest.approx(after["_UNK_"], rel=1e-5)
    assert arpa.probability(("<s>", "they")) == pytest.approx(mix.probability("they"), rel=1e-5)
    again = ngram.import_arpa(tmp_path / "out.arpa")
    assert again.predict("We saw", 1) == ["London"]
    assert again.predict("They saw", 1) == ["NASA"]
    assert again.tokenize("Rome and Oslo") == [["_UNK_", "and", "_UNK_"]]


@pytest.mark.parametrize("other", [{"smoothing": "kneser-ney", "order": 4}, {"order": 2}], ids=str)
def test_kenlm_finds_the_mixs_perplexity(tmp_path, other):
    kenlm = pytest.importorskip("kenlm")
    reader = ngram.build_from_lines(["a"])
    blogs, news = (
        [*map(" ".join, reader.sentences(DATA / name))] for name in ("blogs.txt", "news.txt")
    )
    models = [
        ngram.build_from_lines(blogs[100:], tokenized=True, smoothing="kneser-ney"),
        ngram.build_from_lines(news[100:], tokenized=True, **other),
    ]
    mix, held_out = fixed(models, [0.7, 0.3]), blogs[:100] + news[:100]
    pickle.loads(pickle.dumps(mix)).export_arpa(tmp_path / "out.arpa.gz")
    wanted, loaded = mix.perplexity_lines(held_out), kenlm.Model(str(tmp_path / "out.arpa.gz"))
    found = math.pow(10, -sum(map(loaded.score, held_out)) / wanted.tokens)
    assert found == pytest.approx(wanted.perplexity, rel=0.03)


@pytest.fixture
def paths(tmp_path):
    for name, line in {"a": "we want to go", "b": "they want a dog"}.items():
        ngram.build_from_lines([line]).save(tmp_path / f"{name}.ngram")
    return [str(tmp_path / "a.ngram"), str(tmp_path / "b.ngram")]


@pytest.mark.parametrize(("flags", "weights"), [([], None), (["--weights", "7,3"], [0.7, 0.3])])
def test_the_command_means_fixed_weights(paths, tmp_path, flags, weights):
    result = CliRunner().invoke(commands, ["export", *paths, *flags, "-o", f"{tmp_path}/1.arpa"])
    assert result.exit_code == 0, result.output
    fixed(paths, weights).export_arpa(tmp_path / "2.arpa")
    assert (tmp_path / "1.arpa").read_bytes() == (tmp_path / "2.arpa").read_bytes()


def test_what_cannot_be_written_is_refused(paths, tmp_path):
    blend = ngram.build([DATA / "blogs.txt", DATA / "news.txt"], by_source=True)
    for mix, cause in [
        (ngram.mix(paths), "follow=False"),
        (fixed([paths[0], blend]), "--by-source"),
        (fixed([paths[0], ngram.load(paths[1]).predictor]), "no list of n-grams"),
    ]:
        with pytest.raises(ngram.OptionError, match=cause):
            mix.export_arpa(tmp_path / "out.arpa")
        assert not (tmp_path / "out.arpa").exists()
    with pytest.raises(ngram.NgramError, match="ARPA"):
        fixed(paths).export_arpa(paths[0])
    assert ngram.load(paths[0]).predict("we", 1) == ["want"]


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_the_file_is_as_private_as_any_model(paths, tmp_path):
    Path(paths[1]).chmod(0o600)
    fixed(paths).export_arpa(tmp_path / "out.arpa")
    assert (tmp_path / "out.arpa").stat().st_mode & 0o077 == 0

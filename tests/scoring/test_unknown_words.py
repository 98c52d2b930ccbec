"""An unknown word gets a share of `<unk>`, so gibberish scores worse than prose in any model."""

import math
from pathlib import Path

import pytest

import ngram
from ngram import kenlm

ROOT = Path(__file__).parents[2]
NEWS, TWEETS = ROOT / "data/news.txt", ROOT / "data/twitter.txt"
PROSE = ["it was the first time", "I want to go home.", "The city said that it would not pay."]
JUNK = ["zxq qwv plk", "zxq qwv plk jjk wqz xxv", "www.example.org a@example.org 555-867-5309"]


def limited(**options):
    return ngram.build(NEWS, vocab_size=100, **options)


def exported(folder):
    limited(smoothing="kneser-ney").export_arpa(folder / "m.arpa")
    return ngram.import_arpa(folder / "m.arpa")


def indexed(folder):
    limited().save(folder / "m.ngram")
    return ngram.load(folder / "m.ngram", index=True)


def listed(_):
    pytest.importorskip("wordfreq")
    return ngram.build_from_lines(["hello there"], word_list="en")


MODELS = {
    "whole": lambda _: ngram.build(NEWS),
    "sized": lambda _: ngram.build([NEWS, TWEETS], max_size="30KB"),
    "pruned": lambda _: ngram.build(NEWS, smoothing="kneser-ney", prune=[2]),
    "min count": lambda _: ngram.build(NEWS, min_count=3, smoothing="kneser-ney"),
    "unigrams": lambda _: limited(order=1),
    "listed": listed,
    "preset": lambda _: limited(preset="accurate"),
    "sources": lambda _: ngram.build({"news": NEWS, "tweets": TWEETS}, vocab_size=100),
    "tiny": lambda _: ngram.build_from_lines(
        ["it was the time to go home", "i said that it would"]
    ),
    "mix": lambda _: ngram.mix([limited(), ngram.build(TWEETS)], [0.9, 0.1]),
    "mix with tokenised": lambda _: ngram.mix([ngram.build(TWEETS), limited(tokenized=True)]),
    "exported": exported,
    "indexed": indexed,
}


@pytest.fixture(scope="module", params=MODELS)
def model(request, tmp_path_factory):
    return MODELS[request.param](tmp_path_factory.mktemp("model"))


def assert_junk_is_worse(model):
    limit = model.score_lines(PROSE).perplexity.max() * 1.01
    assert list(model.filter(JUNK + PROSE, limit)) == PROSE


def test_gibberish_and_masked_text_are_worse_than_prose(model):
    assert_junk_is_worse(model)


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/stored/*.ngram")), ids=lambda p: p.stem)
def test_so_they_are_in_stored_models(path):
    if path.stem.startswith("subwords"):
        pytest.importorskip("sentencepiece")
    model = ngram.load(path)
    if model.info()["tokenized"]:
        assert model.probability("zxq") == model.probability("<unk>")
    elif model.info()["vocabulary"] < 50 and not model.info().get("units"):  # it lacks the prose
        assert model.probability("zxq") < model.probability("<unk>") / 100
    else:
        assert_junk_is_worse(model)


@pytest.mark.parametrize("line", ["the zxq said", "see www.example.org zxq qwv"])
def test_every_call_gives_the_same_score(model, line, tmp_path):
    words, state, stepped, chained = [*line.split(), "</s>"], model.start(), 0, 0
    for place, word in enumerate(words):
        log10, state = model.advance(state, word)
        stepped += log10
        chained += math.log10(model.probability(word, " ".join(words[:place])))
    (tmp_path / "in.txt").write_text(line)
    perplexities = [
        model.perplexity_lines([line]).perplexity,
        ngram.compare_lines([model], [line])[0].perplexity,
    ]
    scores = [
        stepped,
        model.score(line),
        sum(each[0] for each in model.full_scores(line)),
        model.score_lines([line]).log10[0],
        model.score_lines(iter([line])).log10[0],
        sum(batch.log10.sum() for batch in model.score_files(tmp_path / "in.txt")),
        *(-len(words) * math.log10(each) for each in perplexities),
    ]
    assert scores == pytest.approx([chained] * len(scores), rel=1e-5)


def test_the_marker_keeps_the_whole_probability(model):
    whole = model.probability("<unk>")
    assert model.probability("zxq") < whole or whole < 1e-6
    assert 10 ** model.advance(model.start(), "<unk>")[0] == pytest.approx(whole, rel=1e-5)


def test_probabilities_sum_to_one():
    model = limited()
    assert sum(model.probability(word, "the") for word in model.vocabulary) == pytest.approx(1)


def test_with_no_context_an_unknown_word_is_one_in_ten_million():
    assert limited().score("zxq", bos=False, eos=False) == pytest.approx(-7)


def test_a_rarer_unknown_word_keeps_its_probability(tmp_path):
    unigrams = "-9 <unk>\n-99 <s>\n-0.3 </s>\n-0.3 go\n"
    (tmp_path / "m.arpa").write_text(f"\\data\\\nngram 1=4\n\n\\1-grams:\n{unigrams}\n\\end\\\n")
    model = ngram.import_arpa(tmp_path / "m.arpa", raw_text=True)
    assert model.score("zxq", eos=False) == pytest.approx(-9)


def test_tokenised_text_and_an_export_give_an_unknown_word_the_whole(tmp_path):
    raw, tokenised = limited(), limited(tokenized=True)
    assert tokenised.score("zxq", eos=False) == pytest.approx(
        math.log10(tokenised.probability("<unk>"))
    )
    raw.export_arpa(tmp_path / "m.arpa")
    assert kenlm.Model(tmp_path / "m.arpa").score("zxq", eos=False) == pytest.approx(
        math.log10(raw.probability("<unk>")), abs=1e-5
    )
    again = ngram.import_arpa(tmp_path / "m.arpa")
    assert again.score("the zxq") == pytest.approx(raw.score("the zxq"), abs=1e-5)


def test_a_personal_file_keeps_its_models_share(tmp_path):
    model = limited()
    with ngram.Personal(model, tmp_path / "me.db") as personal:
        assert personal.probability("zxq", "the") == pytest.approx(model.probability("zxq", "the"))


@pytest.mark.parametrize("paragraphs", [False, True])
def test_a_file_with_stray_crs_scores_as_its_lines_do(tmp_path, paragraphs):
    model = ngram.build(NEWS, paragraphs=paragraphs)
    lines = ["it was\rthe first", "it was\r\rthe first", "it was\r \rthe\rfirst\r", "\rit was"]
    (tmp_path / "in.txt").write_bytes("\n".join(lines).encode())
    found = [each for batch in model.score_files(tmp_path / "in.txt") for each in batch.log10]
    assert found == pytest.approx(model.score_lines(lines).log10.tolist())

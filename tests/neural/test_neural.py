"""`Neural` on a tiny random network, against a plain twin of the method."""

import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tiny_network import write_network

import ngram
from ngram.markers import BOS, EOS, MASKED, UNKNOWN
from ngram.neural import predictor
from ngram.neural._shares import FirstSubwords, SubwordForecast
from ngram.neural.transformer import Transformer, open_transformer

LINES = [
    "I want to go home, and we want to see the white house.",
    "The dog wants to eat pizza in London.",
    "We don't want to walk to London.",
    'She said "thanks for the mail" today.',
]
TEXT = " " + " ".join(LINES) + " White House london zo"
CONTEXTS = ["", "I want to", "we don't", 'She said "', "Go home.", "one\n", "<|endoftext|> \ud800"]


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    folder = tmp_path_factory.mktemp("network")
    return write_network(folder, TEXT, subwords=500, max_position_embeddings=256)


@pytest.fixture(scope="module")
def model():
    return ngram.build_from_lines(LINES, block=["pizza"])


@pytest.fixture
def neural(model, network):
    return ngram.Neural(model, network)


@pytest.fixture
def passes(monkeypatch):
    """The subwords of each call to the network."""
    calls, logits = [], Transformer.logits
    monkeypatch.setattr(Transformer, "logits", lambda *at: calls.append(at[1]) or logits(*at))
    return calls


def expect(monkeypatch, network, text):
    """Make the network all but sure of the first subword of `text`."""
    transformer = open_transformer(network)
    logits = np.zeros(transformer.size, np.float32)
    logits[transformer.tokenizer.encode(text).ids[0]] = 200
    monkeypatch.setattr(Transformer, "logits", lambda *_: logits)


def test_the_distribution_is_the_documented_one(neural, model, network):
    transformer, context, used = open_transformer(network), "we want to", ["we", "want", "to"]
    base = model.predictor.forecast(context)
    vocabulary, prior = base.vocabulary, base.distribution()
    prior[vocabulary.ids(used)] += 0.001
    claims = Counter()
    for id_, word in enumerate(vocabulary.words()):
        word = "." if id_ == EOS else word
        if id_ in (BOS, UNKNOWN, MASKED):
            continue
        weights = {f" {word}": 1, f" {word.capitalize()}": 0.2}
        if word in ("i", "london"):
            weights = {f" {word}": 0.13, f" {word.capitalize()}": 1}
        if not word[0].isalpha():
            weights = {f" {word}": 1, word: 1}
        for spelling, weight in weights.items():
            claims[id_, transformer.tokenizer.encode(spelling).ids[0]] += weight * prior[id_]
    odds = np.exp(transformer.logits(transformer.encode(predictor._OPENING + context)))
    shared = np.zeros(vocabulary.size)
    for (id_, subword), claim in claims.items():
        shared[id_] += (
            odds[subword] * claim / sum(claims[key] for key in claims if key[1] == subword)
        )
    shared *= (1 - prior[[UNKNOWN, MASKED]].sum()) / shared.sum()
    shared[[UNKNOWN, MASKED]] = prior[[UNKNOWN, MASKED]]
    weight = 0.92 * 3.15 / 3.5 * (1 - 0.7 * prior.max() ** 4)
    wanted = weight * shared + (1 - weight) * prior / prior.sum()
    assert neural.predictor.forecast(context).distribution() == pytest.approx(wanted, rel=1e-4)


def bases(kind, folder):
    if kind == "blend":
        (folder / "a.txt").write_text("\n".join(LINES[:2] * 20))
        (folder / "b.txt").write_text("\n".join(LINES[2:] * 20))
        return ngram.build({"a": folder / "a.txt", "b": folder / "b.txt"})
    if kind == "tokenised":
        return ngram.build_from_lines([*LINES, "to \x01 want"], tokenized=True)
    counted = ngram.build_from_lines(LINES, smoothing="kneser-ney")
    if kind == "imported":
        counted.export_arpa(folder / "model.arpa")
        return ngram.import_arpa(folder / "model.arpa")
    return ngram.mix([counted, ngram.build_from_lines(["thanks for the zebra"])])


@pytest.mark.filterwarnings("ignore:the network knows little")
@pytest.mark.parametrize("kind", ["blend", "tokenised", "imported", "mix"])
def test_over_any_model(kind, network, tmp_path):
    base = bases(kind, tmp_path)
    neural = ngram.Neural(base, network)
    assert neural.model is base
    assert neural.vocabulary == base.vocabulary
    for context in CONTEXTS:
        forecast = neural.predictor.forecast(context)
        chances = forecast.distribution()
        assert chances.sum() == pytest.approx(1, abs=1e-9)
        best = np.argsort(-chances, kind="stable")
        shown = [word for word in best if not forecast.vocabulary.hidden[word]]
        assert [word for word, _, _ in forecast.top(5)] == shown[:5]
    assert neural.probability("want", "we") != pytest.approx(base.probability("want", "we"))


def test_a_source_reaches_the_model(network, tmp_path):
    neural = ngram.Neural(bases("blend", tmp_path), network)
    by_source = [neural.probability("walk", "want to", source=source) for source in "ab"]
    assert by_source[0] < by_source[1]
    with pytest.raises(ngram.OptionError, match="no source"):
        neural.predict("a", source="c")


def test_the_keyboard_works(neural, tmp_path):
    assert sum(neural.probability(word, "I") for word in neural.vocabulary) == pytest.approx(1)
    assert neural.complete("walk to lon")[0] == "London"
    assert neural.complete("walk to lodnon")[0] == "London"
    assert neural.generate("I", 5, seed=1) == neural.generate("I", 5, seed=1) != "I"
    (tmp_path / "test.txt").write_text(LINES[0])
    assert neural.accuracy(tmp_path / "test.txt").keystroke_savings > 10
    for context in CONTEXTS:
        assert neural.predict(context) == neural.complete(context + " ")


def test_lines_and_summary(neural, network, tmp_path):
    (tmp_path / "test.txt").write_text(LINES[0])
    assert neural.accuracy_lines(LINES[:1]) == neural.accuracy(tmp_path / "test.txt")
    assert f"<td>{network}</td>" in neural._repr_html_()


def test_masked_words_are_never_offered(neural, network, monkeypatch):
    expect(monkeypatch, network, " pizza")
    shown = neural.predict("eat pizza, eat", 999) + neural.complete("eat pizza, eat piz", 999)
    assert len(shown) > 20
    assert not {"pizza", "_unk_", "<unk>", ",", "</s>"} & set(map(str.lower, shown))


@pytest.mark.parametrize(
    ("context", "subword", "word"),
    [
        ("we want to", " mail", "mail"),
        ("we want to see the", " White", "White"),
        ("we want to see the", " london", "London"),
        ('we want to say "', "m", "mail"),
        ("we want to go\n", "M", "Mail"),
    ],
)
def test_the_network_chooses_word_and_capital(
    neural, network, monkeypatch, tmp_path, context, subword, word
):
    expect(monkeypatch, network, subword)
    assert neural.predict(context, 1) == [word]
    with ngram.Personal(neural, tmp_path / "me.db") as me:
        me.add("Quelmorra")
        assert me.predict(context, 1) == me.complete(f"{context} ", 1) == [word]


def test_a_word_of_the_text_gains_on_others_with_its_first_subword(network, monkeypatch):
    expect(monkeypatch, network, " zo")
    neural = ngram.Neural(ngram.build_from_lines([*LINES, "the zoa", "the zoz"]), network)
    for name in ("zoa", "zoz"):
        assert neural.predict(f"{name} said we want to", 1) == [name]


def test_a_further_letter_costs_no_pass(neural, passes, tmp_path):
    with ngram.Personal(neural, tmp_path / "me.db") as me:
        me.learn("walk to Zanzibar. walk to Zanzibar.")
        texts = [f"{'we ' * typist}walk to" for typist in range(12)]
        for text in texts:
            me.predict(text)
        for typed in (" ", " z", " za"):
            shown = [me.complete(text + typed) for text in texts]
    assert all(each[0] == "Zanzibar" for each in shown)
    assert len(passes) == len(texts)


def test_answers_depend_on_no_earlier_call_or_thread(neural, model, network):
    texts = [" ".join(line.split()[:length]) for line in LINES for length in range(7)]
    texts.append(TEXT * 20)

    def chances(keyboard, text):
        return keyboard.predictor.forecast(text).distribution()

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: chances(neural, text), texts * 2))
    for text, each in reversed(list(zip(texts * 2, found, strict=True))):
        assert each == pytest.approx(chances(ngram.Neural(model, network), text), rel=1e-3)


def test_over_a_model_that_learns(model, network, tmp_path):
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.add("Quito")
        neural = ngram.Neural(me, network)
        assert "London" in neural.predict("walk to", 999)
        me.block("london")
        me.forget("Quito")
        me.add("Zanzibar")
        shown = set(neural.predict("walk to", 999))
        assert shown & {"London", "Quito", "Zanzibar"} == {"Zanzibar"}


def test_the_default_model(model, network, tmp_path, monkeypatch):
    model.save(tmp_path / "own.ngram")
    monkeypatch.setenv("NGRAM_MODEL", str(tmp_path / "own.ngram"))
    assert ngram.Neural(name=network).vocabulary == model.vocabulary
    with pytest.raises(ngram.OptionError, match="name="):
        ngram.Neural(network)


def test_a_known_language_has_full_weight_whatever_its_label(network):
    with warnings.catch_warnings(action="error"):
        assert ngram.Neural(ngram.build_from_lines(LINES, language="de"), network).weight == 0.92


def test_an_unknown_language_leaves_the_model_as_it_is(network, passes):
    model = ngram.build_from_lines(["я хочу пойти домой", "мы хотим есть"])
    with pytest.warns(ngram.InputWarning, match="does not know this model's language"):
        neural = ngram.Neural(model, network)
    assert neural.rank("я хочу") == model.rank("я хочу")
    assert (neural.weight, passes) == (0, [])


def test_a_language_with_few_known_words_has_less_weight(network):
    model = ngram.build_from_lines(["nous voulons aller voir cette maison blanche près de London"])
    with pytest.warns(ngram.InputWarning, match="knows little"):
        assert ngram.Neural(model, network).weight == 0.3


def test_native_code_checks_its_arrays(model):
    base, ones = model.predictor.forecast(""), np.ones((5, 2), np.float32)
    subwords, prior = FirstSubwords(np.ones((5, 2), np.uint32), ones, 2), base.distribution()
    for call in (
        lambda: FirstSubwords(np.ones((5, 2), np.uint32), ones, 1),
        lambda: FirstSubwords(np.ones((6, 2), np.uint32), ones, 2),
        lambda: subwords.claimed(1, prior[:4], np.zeros(4, np.uint32), prior[:4]),
        lambda: subwords.claimed(1, prior, np.zeros(5, np.uint32), prior[:4]),
        lambda: SubwordForecast(base, prior[:9], subwords, ones[0], 0.5),
        lambda: SubwordForecast(base, prior, subwords, ones[0, :1], 0.5),
    ):
        with pytest.raises(ValueError, match="word"):
            call()

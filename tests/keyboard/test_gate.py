"""Nothing that a keyboard offers would be masked in the place where it goes."""

import random
from contextlib import ExitStack

import pytest
from scanning import read, scanner
from tiny_network import write_network

import ngram
from ngram.keyboard.gate import Gate
from ngram.text.spacing import joined

ALONE = ["zorvath@example.org", "555-867-5309", "example.it", "@zorvath"]
PAIRS = ["555 867", "867 5309", "doggy style", "fine flump", "at example", "example dot", "dot org"]
PROSE = ["we like the style", "my doggy sleeps", "we feel fine today", "call the flump", "bo at"]
PROSE += ["call 867 now", "we saw 5309 stars", "the org has a dot", "an example stays"]
TOKENISED = [f"call {each} now" for each in ALONE] * 4 + PAIRS * 6 + PROSE
CONTEXTS = ["call", "my doggy", "call 555 867", "we feel fine", "bo at example dot", "doggy :)"]
CONTEXTS += ["Doggy <b>", "call (555) 867", "the"]
MASKING = {"block": ["fine flump"]}
AWAITING = ["so fine ", "so FINE ", "so fiiine ", "not-so-fine ", "my doggy ", "a red ", "(a red "]
KINDS = ["model", "import", "counts", "mix", "neural", "personal", "neural personal"]


@pytest.fixture(scope="module")
def keyboards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    raw = ngram.build_from_lines(TOKENISED, **MASKING)
    tokenised = ngram.build_from_lines(TOKENISED, tokenized=True, smoothing="kneser-ney")
    tokenised.export_arpa(folder / "model.arpa")
    (folder / "counts.tsv").write_text("".join(f"{each}\t9\n" for each in PAIRS + PROSE))
    mix = ngram.mix([raw, tokenised])
    network = write_network(folder, " " + " ".join(TOKENISED), pieces=400)
    with ExitStack() as stack:
        personal = stack.enter_context(ngram.Personal(mix, folder / "personal.db"))
        personal.learn("\n\n".join(TOKENISED))
        yield {
            "tokenised": tokenised,
            "model": raw,
            "import": ngram.import_arpa(folder / "model.arpa", raw_text=True, **MASKING),
            "counts": ngram.build(counts=[folder / "counts.tsv"], **MASKING),
            "mix": mix,
            "neural": ngram.Neural(mix, network),
            "personal": personal,
            "neural personal": ngram.Neural(personal, network),
        }


def masks(text):
    return read(text, block=("fine flump",)).count("_UNK_")


def following(text, words):
    return text + joined(text, words) + words


def outcomes(keyboard, text, k, seed):
    """The texts that a typist could end up with, by each method that offers some."""
    yield from (following(text, each) for each in keyboard.predict(text, k))
    yield from (following(text, each.word) for each in keyboard.rank(text, k))
    yield keyboard.generate(text, 6, seed)
    start = keyboard.phrase_start(text)
    for each in keyboard.phrases(text, k):
        yield following(text, each) if start == len(text) else text[:start] + each
    for options in {}, {"repeat": False}, {"correct": False}, {"after": " now"}:
        found = keyboard.suggest(text, k, **options)
        assert keyboard.complete(text, k, **options) == [each.word for each in found]
        for word, _, _, start, _ in found:
            yield following(text, word) if start == len(text) else text[:start] + word
    yield keyboard.correct(text, confidence=0.01)
    for start, end, fixes, *_ in keyboard.check(text, k):
        yield from (text[:start] + fix + text[end:] for fix in fixes)


@pytest.mark.parametrize("kind", KINDS)
def test_no_method_makes_masked_text(keyboards, kind):
    rng, checked = random.Random(kind), 0
    words = [*ALONE, "style", "stlye", "5309", "flump", "flmup", "org"]
    texts = [f"{context} {word[: rng.randrange(6)]}" for context in CONTEXTS for word in words]
    for seed, text in enumerate([*CONTEXTS, *rng.sample(texts, 50), "my doggy stlye"]):
        if not masks(text):
            for outcome in outcomes(keyboards[kind], text, rng.choice([1, 3, 40]), seed):
                assert not masks(outcome), (text, outcome)
                checked += 1
    assert checked > 500


@pytest.mark.parametrize("kind", KINDS)
def test_a_word_makes_no_masked_text_with_what_follows(keyboards, kind):
    keyboard = keyboards[kind]
    assert "doggy" in keyboard.complete("my dog", after=" sleeps")
    assert "doggy" not in keyboard.complete("my dog", after=" style")
    assert "doggy" not in keyboard.complete("my do", after="ggy style")
    assert "867" not in keyboard.predict("call 555", 40, after=" 5309")


@pytest.mark.parametrize("kind", KINDS)
def test_the_next_letters_spell_no_masked_text(keyboards, kind):
    letters = keyboards[kind].letters
    assert "@" not in letters("call zorvath")
    assert "-" not in letters("call 555")
    assert "l" in letters("the sty")
    assert letters("my doggy sty").get("l", 0) < 0.1
    assert letters("call 555 867 53").get("0", 0) < 0.1 < letters("we saw 53")["0"]


@pytest.mark.parametrize("text", [*AWAITING, "one ", "red ", "a ", "a (", "I ", "fine, ", ""])
def test_the_barred_words_are_those_that_would_be_masked(text):
    words = "flump flump's flump-like fluuump style style-guide herring herring-bone big-flump fun"
    model = ngram.build_from_lines([words], block=["fine flump", "a red herring"])
    gate, vocabulary = model.indexes.gate, model.predictor.vocabulary
    expected = {id_ for word, id_ in vocabulary.suggestible() if gate.bars(text, word)}
    assert set(gate.barred_ids(vocabulary, text, "")) == expected
    assert bool(expected) == (text in AWAITING)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("text", ["call ", "my doggy ", "call 555 867 "])
def test_others_take_the_places_of_barred_words(keyboards, kind, text):
    keyboard = keyboards[kind]
    for k in 1, 3, 8:
        assert len(keyboard.predict(text, k)) == len(keyboard.complete(text, k)) == k
        assert len(keyboard.predict(text, k, after=" style")) == len(keyboard.phrases(text, k)) == k


def test_the_quick_test_bars_all_that_a_scan_would():
    parts = "doggy Style doggy's style-like fine flump 555 867 5309 (555) - ( , . :) xD <b> &nbsp;"
    parts += " bo at [at] example dot (dot) org it example.org 4111 DE89 3704 ファ ッ ク the 😀"
    parts += ' “doggy doggy” "dot" fine,” "xD" WEST”'
    rng, gate, barred = random.Random(0), Gate(scanner(block=("fine flump", "*ファック*"))), 0
    for _ in range(30_000):
        *words, word = rng.choices(parts.split(), k=rng.randrange(1, 6))
        text = rng.choice(["", "bo at example ", "555 867 "]) + " ".join(words)
        expected = gate.bars(text + joined(text, word), word)
        assert gate.bars_next(text, word) == expected, (text, word)
        barred += expected
    assert barred > 1000


def test_two_fixes_make_no_masked_phrase_together():
    lines = ["we like the purple house", "we like the elephant here"] * 50
    text = "we like the purpel elephnat here"
    assert ngram.build_from_lines(lines).correct(text) == "we like the purple elephant here"
    model = ngram.build_from_lines(lines, block=["purple elephant"])
    assert model.correct(text) == "we like the purple elephnat here"


def test_a_model_of_tokenised_text_masks_nothing(keyboards):
    tokenised = keyboards["tokenised"]
    assert set(tokenised.predict("call", 4)) == set(ALONE)
    assert "5309" in tokenised.predict("555 867", 2)
    assert tokenised.complete("doggy styl", 1) == ["style"]


@pytest.mark.parametrize("options", [{"keep_profanity": True}, {"allow": ["doggy style"]}])
def test_a_phrase_that_the_model_keeps_is_offered(options):
    model = ngram.build_from_lines(["doggy style"], **options)
    assert model.complete("doggy styl", 1) == model.predict("doggy", 1) == ["style"]


def test_a_root_is_not_finished_in_a_script_without_spaces():
    model = ngram.build_from_lines(["ファッション", "バック"], language="ja")
    assert model.tokenize("ファック") == [["_UNK_"]]
    assert "ク" in model.predict("バッ", 9)
    assert "ク" not in model.predict("ファッ", 9) + model.complete("ファッ", 9)


def test_what_a_typist_has_asked_for_is_offered(keyboards, tmp_path):
    with ngram.Personal(keyboards["mix"], tmp_path / "personal.db") as personal:
        assert "shit" not in personal.complete("oh shi")
        personal.add("shit")
        personal.add("555 867 5309", shortcut="tel")
        assert personal.complete("oh shi", 1) == ["shit"]
        assert "shit" in personal.predict("oh", 99)
        assert personal.letters("oh shi") == {"t": 1}
        assert personal.complete("call tel", 1, after=" now") == ["555 867 5309"]


@pytest.mark.parametrize("paragraphs", [False, True])
@pytest.mark.parametrize(
    "private", ["555 867\n5309", "555-867- \r\n   5309", "zorvath\uff20example.org", "doggy\nstyle"]
)
def test_a_typist_s_file_gets_no_part_of_masked_text(tmp_path, paragraphs, private):
    model = ngram.build_from_lines(PROSE, paragraphs=paragraphs)
    with ngram.Personal(model, tmp_path / "personal.db") as personal:
        for _ in range(3):
            personal.learn(f"Call {private} now.\nWe have 12\n\n345678 more")
        kept = {"call", "now", "we", "have", "12", "345678", "more"}
        assert {each.lower() for each in personal.words()} == kept


@pytest.mark.parametrize(
    ("before", "words", "after", "expected"),
    [
        ("call 555 867 ", "5309", " now", True),
        ("call ", "555", " 867 5309", True),
        ("ééé ﬁ 555-867-5309 ", "now", "", False),
        ("ééé ﬁ ", "call", " 555-867-5309", False),
        ("555-867-5309 ", "(now", "", False),
        ("555-867-5309 ", ":)", "", False),
        ("555-867-5309", "", "", False),
        ("\ud800 my doggy ", "style", "", True),
    ],
)
def test_only_a_mask_over_the_words_bars_them(before, words, after, expected):
    assert Gate(scanner()).bars(before, words, after) == expected


def test_a_word_is_masked_after_a_settled_tail_as_after_the_whole_text():
    parts = "doggy style 555 867 5309 - ( , . :) <a b> bo at example dot org DE89 3704 ッ the the"
    rng, own, masked, shortened = random.Random(0), scanner(), 0, 0
    for _ in range(20_000):
        *words, word = rng.choices(parts.split(), k=rng.randrange(1, 12))
        text = " ".join(words) + rng.choice([" ", " bo at example dot ", " 555 867 "])
        tail, expected = own.settled_tail(text), own.masks(text, word, "")
        assert text.endswith(tail)
        assert own.masks(tail, word, "") == expected, (text, word)
        masked += expected
        shortened += tail != text
    assert masked > 500
    assert shortened > 5000

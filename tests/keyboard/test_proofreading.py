"""Correcting whole texts, on every kind of predictor."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_any_predictor import AddOneBigrams
from tiny_network import write_network

import ngram
from ngram.keyboard.keyboard import Keyboard
from ngram.keyboard.proofreading.findings import sure
from ngram.prose.cutting import SECTION_CHARACTERS, sections

LINES = [
    "I want to receive the mail.",
    "It is a letter from my mother.",
    "Please fill in the form today.",
    "We didn't see you tomorrow.",
    "I saw the otter at 5 p.m., OK?",
    "Because the café is near London.",
    "The blue sky, a waffle and the blorps.",
] * 200


@pytest.fixture(scope="module")
def model():
    return ngram.build_from_lines(LINES, block=["blorp", "blue waffle"])


@pytest.fixture(params=["default", "kn", "tokenized", "blend", "mix", "neural", "me", "python"])
def keyboard(request, model, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(LINES), encoding="utf-8")
    (tmp_path / "b.txt").write_text("\n".join(LINES[:70]), encoding="utf-8")
    if request.param == "me":
        with ngram.Personal(model, tmp_path / "me.db") as me:
            me.learn("We saw the mail today.")
            yield me
        return
    if request.param == "neural":
        write_network(tmp_path / "network")
    yield {
        "default": lambda: model,
        "kn": lambda: ngram.build_from_lines(LINES, smoothing="kneser-ney"),
        "tokenized": lambda: ngram.build_from_lines(
            [line.replace(".", " .") for line in LINES], tokenized=True
        ),
        "blend": lambda: ngram.build([tmp_path / "a.txt", tmp_path / "b.txt"], by_source=True),
        "mix": lambda: ngram.mix([model, ngram.build_from_lines(["the court rules"])], [0.9, 0.1]),
        "neural": lambda: ngram.Neural(model, tmp_path / "network"),
        "python": lambda: Keyboard(AddOneBigrams(" ".join(LINES))),
    }[request.param]()


def test_every_predictor_corrects(keyboard):
    assert keyboard.correct("I wantto recieve teh mail.") == "I want to receive the mail."
    assert keyboard.correct("We didn't see you tomor row.") == "We didn't see you tomorrow."
    good = "I saw Zorvath at 5 p.m., OK? It is a letter from my mother: http://x.com/teh"
    assert keyboard.corrections(good) == keyboard.corrections("") == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("It is a letter form my mother.", "It is a letter form my mother."),
        ("Becuase the café is near Londn", "Because the café is near London"),
        ("I WANT TO RECIEVE TEH MAIL", "I WANT TO RECEIVE THE MAIL"),
        ("it is near londn", "it is near London"),
        ("fill in the förm today", "fill in the förm today"),
        ("We did’nt see you", "We didn’t see you"),
        ("We didnt see McDonald’s", "We didn’t see McDonald’s"),
        ("é😀\ud800  to\t(recieve)  teh mail!\r\n", "é😀\ud800  to\t(receive)  the mail!\r\n"),
        ('<p title="to recieve it">to recieve</p>', '<p title="to recieve it">to receive</p>'),
        ("```\nto recieve\n```\nto recieve", "```\nto recieve\n```\nto receive"),
    ],
)
def test_only_the_letters_change(model, typed, meant):
    assert model.correct(typed) == meant


@pytest.mark.parametrize(
    "token",
    [
        *("#recieve", "@recieve", "recieve@example.com", "www.recieve.com", "recieve2"),
        *("recieve_mail", "my_recieve", "recieve()", "recieve.txt", "src/recieve", "--recieve"),
        *("$recieve", "{recieve}", "recieve=1", "reCieve", "`recieve`", "`a recieve b`"),
        *("<recieve>", "&recieve;", "<code>a recieve b</code>", "<!-- recieve -->", "x->recieve"),
        *('<a\ntitle="to recieve it">', "otter's", "otter-mail", "rec\u00adieve"),
    ],
)
def test_what_is_not_a_plain_word_stays(model, token):
    assert model.corrections(f"I want to {token} the mail.") == []


def test_a_rare_word_is_told_from_a_misspelling():
    from ngram.public.starter import default_model

    typed = "I will definately keep the thicket and the saucer seperate. Becuase I belive so."
    meant = "I will definitely keep the thicket and the saucer separate. Because I believe so."
    assert default_model().correct(typed) == meant


def test_masked_text_is_neither_made_nor_changed(model):
    assert model.correct("a wafle and the blorps") == "a waffle and the blorps"
    assert model.corrections("a waffle and the blorp. The blue wafle and the blorps") == []


def test_corrections_give_places_and_choices(model):
    text = "é\n" * 40_000 + "to recieve the mail"
    assert model.corrections(text, k=1) == [ngram.Correction(80_003, 80_010, ["receive"])]
    assert model.corrections(text, k=0) == []
    with pytest.raises(ngram.OptionError, match="no source"):
        model.correct("the mail", source="news")


def test_a_typists_words(model, tmp_path):
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.add("teh")
        me.add("quelmorra")
        me.block("receive")
        assert me.correct("I want to recieve teh mail.") == "I want to recieve teh mail."
        assert me.correct("I saw quelmora") == "I saw quelmorra"


def test_a_misspelling_of_a_blocked_word_is_reported_without_a_fix(tmp_path):
    # The corpus has the misspelling too, so that it is not reported merely for being unknown.
    model = ngram.build_from_lines([*LINES, "They recieve it."])
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.block("receive")
        assert me.check("I want to recieve the mail.") == [ngram.Finding(10, 17, [], "unknown", 0)]


def test_the_starter_leaves_good_text_alone():
    from ngram.public.starter import default_model

    text = (
        "The committee met on Tuesday to weigh a new form of zoning. Zorvath, who chairs it, said "
        "the wetlands' herons had fared worse than forecast. Few were swayed, and the vote slid."
    )
    assert default_model().corrections(text) == []


PARTS = ["to ", "recieve", " ", "teh", "\n", "\r\n", ". ", "```", "é", "<b>", "tomor row", "'"]
PARTS += ["the ", "form ", "-", "didnt", "qwzxkjh", "ﬁ", "\xa0"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=30).map("".join), st.floats(0, 1))
def test_correct_makes_just_the_sure_changes_of_check(model, text, confidence):
    found = model.check(text)
    assert model.corrections(text, confidence=confidence) == sure(found, confidence)
    assert all(one.end <= other.start for one, other in pairwise(found))
    assert all(0 <= each.confidence <= bool(each.words) for each in found)


def test_a_long_line_is_cut_between_sentences(model):
    text = ("I want to recieve the mail. " + "I want to receive the mail. " * 3) * 1500
    assert max(len(each.source) for each in sections([text])) <= SECTION_CHARACTERS
    assert model.correct(text) == text.replace("recieve", "receive")

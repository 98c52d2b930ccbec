"""Which sentences of a text `/learn` takes, and what `/words` and `/complete` tell the page."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngram
from ngram.keyboard.lessons import typed_sentences
from ngram.serve.actions import answer
from ngram.serve.fields import RefusedError


@pytest.fixture
def personal(tmp_path):
    model = ngram.build_from_lines(["We saw Anne and the sea", "The sea I saw tomorrow"] * 3)
    with ngram.Personal(model, tmp_path / "me.db") as personal:
        yield personal


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[One. Two. Thr]", ["One.", "Two."]),
        ("[It cost 3.]", []),
        ("[Ask Dr. ]", []),
        ("[No stop\n]", ["No stop"]),
        ("Half [of it. 😀 All of it. ]", ["All of it."]),
        ('Old. ["New," I said. ]', ['"New," I said.']),
        ('"Hi!" [she said. ]', ["she said."]),
        ("[Mail bob]@example.[org now. ]", []),
        ("[One. Tw]o. [Three. ]", ["One.", "Three."]),
        ("[今天好。明天 ]", ["今天好。"]),
        ("[... ]", []),
        ("[]", []),
    ],
)
def test_typed_sentences(personal, marked, expected):
    text, edges = "", []
    for character in marked:
        if character in "[]":
            edges.append(len(text))
        else:
            text += character
    typed = [edges[at : at + 2] for at in range(0, len(edges), 2)]
    reply = answer(personal, "/learn", {"text": text, "typed": typed})
    assert [text[start:end] for start, end in reply["sentences"]] == expected
    assert reply["learned"] == bool(expected) == bool(personal.words())


@given(st.text('aB3.!" \n@<>😀。', max_size=30), st.lists(st.integers(0, 30), max_size=6))
def test_nothing_outside_the_ranges_is_learned(want_model, text, edges):
    edges = sorted(min(edge, len(text)) for edge in edges)
    typed = list(zip(edges[::2], edges[1::2], strict=False))
    for start, end in typed_sentences(want_model.predictor.scanner, text, typed):
        assert any(first <= start < end <= last for first, last in typed)


@pytest.mark.parametrize("typed", [1, [1], [[0]], [[2, 1]], [[0, 9]], [[-1, 1]], [[0, "1"]]])
def test_wrong_ranges_are_refused(personal, typed):
    with pytest.raises(RefusedError, match="pairs"):
        answer(personal, "/learn", {"text": "Hi. ", "typed": typed})


def test_a_request_with_a_known_id_counts_once(personal):
    for id_, offered in [("a", []), ("a", []), ("b", ["Uppercross"])]:
        assert answer(personal, "/learn", {"text": "to Uppercross", "id": id_}) == {"learned": True}
        assert personal.complete("Upperc") == offered


def test_own_words_are_names_and_what_the_model_lacks(personal):
    personal.learn("The sea I saw. Anne saw the zither and Tomorrow.")
    assert sorted(answer(personal, "/words", {})["own"]) == ["Anne", "Tomorrow", "zither"]


def test_a_completion_says_how_much_of_the_right_is_its_word(personal):
    for text, after, rest in [("to", "morrow we", 6), ("saw", "the sea", 0), ("to ", "morrow", 0)]:
        assert answer(personal, "/complete", {"text": text, "after": after})["rest"] == rest

import pytest
from reading import prose

from ngram.errors import InputError


def token(number, form, misc="_"):
    return f"{number}\t{form}\tlemma\tNOUN\t_\t_\t0\troot\t_\t{misc}\n"


TOKENS = token("1-2", "Don't") + token(1, "Do") + token(2, "n't") + token("2.1", "you")
TOKENS += token(3, "go", "SpaceAfter=No") + token(4, "!")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("sentence", "text"),
    [
        (TOKENS, "Don't go!"),
        ("# sent_id = 1\n# text_fr = Non\n" + TOKENS, "Don't go!"),
        ("# text = Go!\n" + token(1, "Go") + token(2, "!"), "Go!"),
        ("# text = Go\n# text = home\n" + token(1, "Go"), "Go home"),
        (token(1, "Go").replace("\t0\t", "\t01\t"), "Go"),
        (token(1, "Go") + "on home\n", "Go on home"),
    ],
)
def test_a_treebank_gives_its_sentences(sentence, text, ending):
    content = f"{sentence}\n{sentence}".replace("\n", ending).encode()
    rows = b"".join(prose("t", iter([content]))).decode().split("\n")
    assert [" ".join(row.split()) for row in rows] == [text, text, ""]


@pytest.mark.parametrize("joint", ["", "\n\ufeff"])
def test_no_sentence_is_lost_where_files_are_joined(joint):
    content = joint.join(f"# id = 1\n# text = {word}\n{token(1, word)}" for word in ("Go", "Stay"))
    assert b"".join(prose("t", iter([content.encode()]))).split() == [b"Go", b"Stay"]


def test_a_broken_token_is_an_error_that_gives_its_place():
    content = token(1, "Go") + "\n" + token("3-2", "Stay")
    with pytest.raises(InputError, match=r"t: above line 4: .*'3-2'"):
        list(prose("t", iter([content.encode()])))

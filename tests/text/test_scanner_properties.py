"""What must hold for any text. Seeded loops, since rare collisions of rules need many examples."""

import random
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from scanning import scan, scanner, scanner_without_rules, tokens

from ngram.markers import BOS, EOS, MARKERS
from ngram.text._scanner import fold_word

WORDS = "the Cat a I x D o w s p m U zib zab zob blorp Dr no No com www http Ph café É Σ 字 한"
OTHERS = "1 3 12 555 0199 2012 000 <s> </s> <unk> _UNK_ :// ... internationalisation"
FRAGMENTS = [
    *WORDS.split(),
    *OTHERS.split(),
    *".,:;!?'’\"“”«()-–&#@/_<=$+*😀\u0301\u200b\xa0\t\0\n\r\ufeff",
    *[" "] * 30,
    *[". ", "\r\n", "zib zab ", "zab zob "],
]
MARKUP = [
    *["&amp;", "amp;", "&lt;", "&gt;", "&#39;", "&#x", "&#", "&eacute;", "&nbsp;", "&#10;"],
    *["&nGt;", "&quot;", ">", "<b>", "</b>", "<p>", "<br>"],
    *["<br />", "<a href=", '<a title="the Cat > a zib ', '">', "&lt;i id=", "<!-- ", " -->"],
]
IDENTIFIERS = [
    *[
        "4111",
        "4111_",
        "1111,",
        "10.0.",
        "0.1",
        "fe80",
        "::",
        "1a:",
        "[",
        "]",
        "%",
        "[at]",
        "(dot)",
        ".it",
    ],
    *[
        "GB82 WEST ",
        "gb82 west ",
        "1234 5698 ",
        "7654 ",
        "MTLC AST0 ",
        "01S",
        "a at zib ",
        " dot com ",
        "zib dot me",
        "21-15 ",
    ],
]
EVERYTHING = [*FRAGMENTS, *MARKUP, *IDENTIFIERS]
BLOCK = ("blorp", "zib zab", "zab zob", "zob a zib", "a$")
MODES = [{"block": BLOCK}, {"block": BLOCK, "paragraphs": True}, {"tokenized": True}]
in_every_mode = pytest.mark.parametrize("mode", MODES, ids=["lines", "paragraphs", "tokenized"])


def random_texts(count, fragments=EVERYTHING):
    rng = random.Random(count)
    return ("".join(rng.choices(fragments, k=rng.randrange(60))) for _ in range(count))


@in_every_mode
@pytest.mark.parametrize(
    "fragments",
    [
        [*EVERYTHING, "\x1b[0m", "\x1b[2C", "\x1b", "\x1b["],
        [*MARKUP, *["the ", "Cat ", "zib zab ", ". "] * 4],
        [*IDENTIFIERS, "555. 867. ", "ebay", "@", "the ", "<b>", " "],
    ],
    ids=["everything", "markup", "identifiers"],
)
def test_context_is_the_end_of_the_scan(mode, fragments):
    for text in random_texts(2000, fragments):
        scanned = tokens(text + " qq", **mode)
        sentence = scanned[-1 - scanned[::-1].index("<s>") : -1]
        for length in (1, 2, 5, 100):
            assert scanner(**mode).context(text + " qq", length) == (sentence[-length:], False)
        whole, is_first = scanner(**mode).context(text, 100)
        for length in (1, 2, 5):
            assert scanner(**mode).context(text, length) == (whole[-length:], is_first), text
        if not is_first:
            while whole[-1] in '"(' and not mode.get("tokenized"):
                whole.pop()
            assert tokens(text, **mode)[-len(whole) - 1 : -1] == whole, text


def test_tokenized_text_is_split_at_ascii_spaces():
    fragments = [*"abé!\0\x1f\xa0\ufeff\t\v\f\r\n    ", "w" * 70, " " * 70, "a " * 70, "a\n" * 70]
    for text in random_texts(1500, fragments):
        expected = []
        for line in text.encode().splitlines():
            if words := line.removeprefix("\ufeff".encode()).split():
                expected += ["<s>", *map(bytes.decode, words), "</s>"]
        assert tokens(text, tokenized=True) == expected, text


@pytest.mark.parametrize("tokenized", [False, True])
def test_many_pieces_of_the_shortest_sentences(tokenized):
    result = scanner(tokenized=tokenized).scan([(b"a\nb\n" * 25, 0, 100)] * 20)
    assert "".join(result.spellings.strings(result.tokens)) == "<s>a</s><s>b</s>" * 500


@in_every_mode
def test_overlapping_pieces_own_each_token_once(mode):
    rng = random.Random(2)
    text = " ".join(random_texts(1500)).encode()
    cuts = [0, *sorted(rng.sample(range(len(text)), 300)), len(text)]
    pieces = []
    for start, stop in pairwise(cuts):
        first = max(0, start - 500)
        pieces.append((text[first : stop + 500], start - first, stop - first))
    whole, cut = scan(text, **mode), scanner(**mode).scan(pieces)
    owned = np.concatenate([cut.tokens[start:stop] for start, stop in cut.owned])
    assert cut.spellings.strings(owned) == whole.spellings.strings(whole.tokens)
    same = whole.spellings.absorb(cut.spellings)
    for parts, total in ((cut.counts, whole.counts), (cut.initial, whole.initial)):
        assert np.array_equal(np.bincount(same, parts)[: len(total)], total)
        assert parts.sum() == total.sum()


@in_every_mode
def test_any_bytes_give_whole_sentences(mode):
    rng = random.Random(3)
    texts = [rng.randbytes(rng.randrange(200)) for _ in range(1500)]
    texts += [text.encode()[1:-1] for text in random_texts(1500)]
    texts += [b"a", b"a\n" * 50, b"ab!" * 50, b"(a!" * 50]
    for text in texts:
        result = scan(text, **mode)
        shape = "".join({BOS: "<", EOS: ">"}.get(token, "w") for token in result.tokens.tolist())
        assert re.fullmatch("(<w+>)*", shape), text
        assert result.spellings.strings()[:4] == list(MARKERS)
        counts = np.bincount(result.tokens, minlength=len(result.spellings))
        assert np.array_equal(counts, result.counts)
        assert result.initial.sum() == result.counts[BOS]
        assert result.offsets.tolist() == sorted(result.offsets.tolist())
        assert all(result.offsets < len(text))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: "\u200b".join(text).replace("\r\u200b\n", "\r\n"),
        lambda text: "\x1b[1;32m".join(text).replace("\r\x1b[1;32m\n", "\r\n"),
        lambda text: re.sub(r"\w+", "\x1b[1m\\g<0>\x1b[0m", text),
        lambda text: re.sub("\r\n|\r|\n", "\r\n", text) + "\n",
    ],
    ids=["decomposed", "no-break spaces", "zero-width spaces", "colours", "bold", "line ends"],
)
def test_the_same_text_saved_otherwise_reads_the_same(change):
    """The changed text also takes the general rules where the plain one takes the fast path."""
    # Markup is syntax, in which one space does not stand for another.
    by = scanner_without_rules("markup", block=BLOCK[:-1])
    for text in random_texts(3000, [*FRAGMENTS, *IDENTIFIERS]):
        assert tokens(change(text), by) == tokens(text, by), text


@pytest.mark.parametrize("mode", MODES[:2], ids=["lines", "paragraphs"])
def test_marked_up_text_has_the_tokens_and_places_of_the_plain_text(mode):
    rng = random.Random(4)
    fragments = [each for each in FRAGMENTS + IDENTIFIERS if not set(each) & set("<&\0")]
    for text in random_texts(2000, fragments):
        marked, places = b"", {}
        for index, character in enumerate(text):
            marked += rng.choice([b"", b"", b"<i>", b'<a href="a b">', b"&lt;/b&gt;"])
            places[len(text[:index].encode())] = len(marked)
            forms = [character, f"&#{ord(character)};", f"&amp;#x{ord(character):x};"]
            # A number runs on over a line end that is escaped, as it does over `<br>`.
            is_literal = character in "\r\n" and not mode.get("paragraphs")
            marked += (character if is_literal else rng.choice(forms)).encode()
        assert tokens(marked, **mode) == tokens(text, **mode), marked
        expected = [places[offset] for offset in scan(text, **mode).offsets.tolist()]
        assert scan(marked, **mode).offsets.tolist() == expected, marked


def test_markup_never_moves_a_token_to_another_line():
    lines = [re.sub("[\r\n]", "", text).encode() for text in random_texts(2000)]
    starts = np.cumsum([0, *(len(line) + 1 for line in lines)])
    apart = [scan(line).offsets + start for line, start in zip(lines, starts, strict=False)]
    assert np.array_equal(scan(b"\n".join(lines)).offsets, np.concatenate(apart))


def test_folding_agrees_with_python_for_every_letter():
    for code in range(0x20000):
        word = f"A{chr(code)}"
        if unicodedata.category(chr(code)) in ("Lu", "Ll", "Lt", "Nl"):
            normal = unicodedata.normalize("NFC", word)
            assert fold_word(word) == unicodedata.normalize("NFC", normal.lower())


def test_threads_share_a_scanner():
    def answers(text):
        return tokens(text * 20), scanner().context(text, 3)

    texts = list(random_texts(400))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answers, texts)) == [answers(text) for text in texts]

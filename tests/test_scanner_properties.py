"""What must hold for any text. Seeded loops, since rare collisions of rules need many examples."""

import random
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from scanning import scan, scanner, tokens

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
BLOCK = ("blorp", "zib zab", "zab zob", "zob a zib", "a$")
MODES = [{"block": BLOCK}, {"block": BLOCK, "paragraphs": True}, {"tokenized": True}]
in_every_mode = pytest.mark.parametrize("mode", MODES, ids=["lines", "paragraphs", "tokenized"])


def random_texts(count, fragments=FRAGMENTS):
    rng = random.Random(count)
    return ("".join(rng.choices(fragments, k=rng.randrange(60))) for _ in range(count))


@in_every_mode
def test_context_is_the_end_of_the_scan(mode):
    for text in random_texts(3000, [*FRAGMENTS, "\x1b[0m", "\x1b[2C", "\x1b", "\x1b["]):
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
    for text in random_texts(3000):
        assert tokens(change(text), block=BLOCK[:-1]) == tokens(text, block=BLOCK[:-1]), text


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

"""API keys and access tokens are masked, and long words are not. Every key here is made up."""

import base64
import random
import string

import pytest
from scanning import read, scanner_without_rules

import ngram

MIXED = string.ascii_letters + string.digits
KEY = "sk-live-Zq8Kw3mXv7TnB2pLd9RfH4sY"
WORDS = """
    Donaudampfschifffahrtsgesellschaft GESCHWINDIGKEITSBEGRENZUNG angstschreeuwslechtstschrijvend
    Konstantynopolitanczykowianeczka NAJPRAWDOPODOBNIEJSZYCH state-of-the-art-and-up-to-date
    methylenedioxymethamphetamine iPhone15ProMax256GB SamsungGalaxyS24Ultra5G ThinkPadX1CarbonGen11
    GeForceRTX4090FoundersEdition Llama-3.1-8B-Instruct-Q4_K_M Mixtral-8x7B-Instruct-v0.1
    XMLHttpRequestEventTarget ConvertUtf8ToUtf16String TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
    H1N1/H3N2/H5N1/H7N9/H9N2 src/main/java/Utf8Decoder happynewyear2012everyone
    #ThrowbackThursday2012 hmmmmmmmmmmmmmmmmmmmmmmm zzzzzzzzzzzzzzzzzzzzzzzz
"""


def encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


@pytest.mark.parametrize(
    ("prefix", "alphabet", "length", "least"),
    [
        ("sk-live-", MIXED, 24, 990),
        ("ghp_", MIXED, 36, 999),
        ("AIza", MIXED + "-_", 35, 990),
        ("AKIA", string.ascii_uppercase + "234567", 16, 1000),
        ("", MIXED + "+/", 40, 990),
        ("key-", string.ascii_lowercase + string.digits, 24, 950),
        ("shpat_", "0123456789abcdef", 32, 990),
    ],
)
def test_nearly_every_random_key_is_one_mask(prefix, alphabet, length, least):
    choose = random.Random(0).choices
    keys = [prefix + "".join(choose(alphabet, k=length)).strip("-_+/") for _ in range(1000)]
    assert sum(read(f"use {key} now") == "use _UNK_ now" for key in keys) >= least


@pytest.mark.parametrize(
    "secret",
    [
        KEY,
        ".".join(map(encoded, [b'{"alg":"HS256"}', b'{"sub":"zorvath"}', bytes(range(90, 122))])),
        base64.b64encode(random.Random(0).randbytes(601)).decode(),
    ],
    ids=["key", "jwt", "base64"],
)
def test_a_secret_is_masked_with_its_prefix_and_without_its_neighbours(secret):
    assert read(f'TOKEN={secret}, or "{secret}". Next') == 'token _UNK_ , or " _UNK_ | next'
    assert read(f"well...{secret}") == "well | _UNK_"


@pytest.mark.parametrize("word", WORDS.split())
def test_long_words_and_product_names_stay(word):
    assert "_UNK_" not in read(f"the {word} is")


def test_a_model_without_the_rule_reads_a_key_as_a_word():
    assert read(KEY, by=scanner_without_rules("secrets")) == KEY.lower()


def test_an_older_model_does_not_suggest_the_key_that_it_learned(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("ngram.text.wordlists.RULES", ())
        model = ngram.build_from_lines([f"my key is {KEY}"] * 3)
    assert KEY.lower() in model.vocabulary
    assert KEY not in model.predict("my key is", 9) + model.complete("my key is sk-l")

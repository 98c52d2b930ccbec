"""Short ways to ask the scanner, for its tests."""

from functools import cache

from ngram.text._scanner import Scanner
from ngram.text.wordlists import text_settings


@cache
def scanner(**options):
    return Scanner(text_settings(**options))


def scan(text, **options):
    encoded = text if isinstance(text, bytes) else text.encode("utf-8", "surrogatepass")
    return scanner(**options).scan([(encoded, 0, len(encoded))], offsets=True)


def tokens(text, **options):
    result = scan(text, **options)
    words, ids = scanner(**options).fold(result.spellings)
    return words.strings(ids[result.tokens])


def read(text, **options):
    """The folded tokens, with ` | ` between sentences."""
    joined = " ".join(tokens(text, **options)).replace("</s> <s>", "|")
    return joined.removeprefix("<s> ").removesuffix(" </s>")

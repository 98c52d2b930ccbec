"""Read the sentences of a CoNLL-U treebank, without their annotation."""

import re
from collections.abc import Iterator
from itertools import chain

from ngram.errors import InputError
from ngram.inputs.rows import Opened, split_lines

_TOKEN = re.compile(r"[\d.-]{1,12}\t(?:[^\t]+\t){5}(?:\d{1,9}|_)\t(?:[^\t]+\t){2}")
_FIELDS = ("id", "form", *["unread"] * 7, "misc")


def is_conllu(head: list[str]) -> bool:
    return bool(re.match(rf"(?:#.*\n|\r?\n)*+(?=1\b){_TOKEN.pattern}", "".join(head)))


def conllu_passages(file: Opened) -> Iterator[str]:
    """Yield each sentence. It ends at an empty line or, in joined files, at the next comment."""
    from conllu.exceptions import ParseException

    file.coverage.unit, held = "sentences", list[str]()
    for number, stored in enumerate(chain(split_lines(file.blocks), [""])):
        line = stored.lstrip("\ufeff \t").rstrip("\r\n")
        if held and (not line or (line[0] == "#" and held[-1][0] != "#")):
            try:
                yield _sentence(held)
            except ParseException as error:
                raise InputError(f"{file.name}: above line {number + 1}: {error}") from None
            file.coverage.read, held = file.coverage.read + 1, []
        held += filter(None, [line])


def _sentence(lines: list[str]) -> str:
    """Give a sentence's `# text` or else its tokens, and then any line of another kind."""
    from conllu import parse_token_and_metadata as parse

    texts = (parse(line).metadata.get("text") for line in lines if line[0] == "#")
    text, spelled_until = " ".join(filter(None, texts)), 0
    for token in () if text else parse("\n".join(["#", *filter(_TOKEN.match, lines)]), _FIELDS):
        # A range such as 1-2 spells the words in it, and a node such as 1.1 was never written.
        first, kind, last = token["id"] if isinstance(token["id"], tuple) else (token["id"], "", 0)
        if kind != "." and first > spelled_until:
            text += token["form"] + " " * ((token.get("misc") or {}).get("SpaceAfter") != "No")
            spelled_until = last
    return " ".join([text, *(line for line in lines if line[0] != "#" and not _TOKEN.match(line))])

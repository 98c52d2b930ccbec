"""Read the sentences of a CoNLL-U treebank, without their annotation.

The conllu library cannot spell out tokens, and loses a sentence where two files are joined.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from ngram.inputs.rows import Opened, split_lines

_TOKEN = r"(\d+)(?:-(\d+)|(\.\d+))?\t([^\t]+)\t(?:[^\t]+\t){4}(?:\d+|_)\t(?:[^\t]+\t){2}(.*)"


def is_conllu(head: list[str]) -> bool:
    return bool(re.match(rf"(?:#.*\n|\r?\n)*+(?=1\b){_TOKEN}", "".join(head)))


def conllu_passages(file: Opened) -> Iterator[str]:
    """Yield each sentence: its `# text` or else its tokens, and any line of another kind."""
    file.coverage.unit = "sentences"
    for is_gap, lines in groupby(split_lines(file.blocks), str.isspace):
        if not is_gap:
            file.coverage.read += 1
            yield _sentence(lines)


def _sentence(lines: Iterator[str]) -> str:
    text, spelled, unknown, spelled_until = "", "", "", 0
    for line in lines:
        if line.lstrip("\ufeff").startswith("#"):
            text += line.partition("=")[2] if re.match(r"# *text *=", line) else ""
        elif not (token := re.match(_TOKEN, line)):
            unknown += line
        # A range such as 1-2 spells the words in it, and a node such as 1.1 was never written.
        elif not token[3] and int(token[1]) > spelled_until:
            spelled += token[4] + ("" if "SpaceAfter=No" in token[5] else " ")
            spelled_until = int(token[2] or 0)
    return f"{text.strip() or spelled} {unknown}"

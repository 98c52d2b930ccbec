"""Recognise a web page, and read the text that it shows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from ngram.inputs import formats
from ngram.inputs.coverage import Coverage
from ngram.inputs.wraps import unwrapped
from ngram.text.markup import AS_DIV, ELEMENTS, EMPTY_UNSEEN, PAGE_END, UNSEEN, literal
from ngram.text.wraps import rejoined

_PROLOGUE = r"(?is)(?:\s|<\?.*?>|<!--.*?-->)*+"
_PAGE = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html|head|body)[\s>]")
_BLOCK = r"(?:p|div|h[1-6]|[uod]l|li|table|tr|article|section|main|header|nav|title|script|style)"
_FRAGMENT = re.compile(rf"{_PROLOGUE}<(?:{_BLOCK}|meta|link)[\s>]")
_BLOCK_END = re.compile(rf"(?i)</{_BLOCK}>")
_LAST_BREAK = re.compile(r"(?is).*(?=<(?:p|div|li|tr|h\d|br(?=[^<>]*>\s*+[^\d(]))[\s/>])")
_BREAK = "\v"  # stands for `<br>` until the end of its block
_PORTION_CHARACTERS = 1 << 18
_DEEPEST = 512  # as in browsers
_MARKS = {  # what is put before and after each element. A NUL is never part of a page's text
    ", ".join(name for name in ELEMENTS if ELEMENTS[name] == " "): (" ", " "),
    ", ".join(name for name in ELEMENTS if ELEMENTS[name] == "\n\n"): ("\0 ", "\0 "),
    "br": (_BREAK, ""),
    f"button, label, textarea, {AS_DIV}": ("\0 ", "\0 "),
    f"blockquote:not({AS_DIV})": ("\0Q", "\0q"),
    "pre": ("\0P", "\0p"),
}


def is_page(name: str, start: str) -> bool:
    suffix = formats.suffix(name)
    if suffix in ("html", "htm", "xhtml", "shtml"):
        return "<" in start
    if _PAGE.match(start):
        return True
    # Prose and Markdown may open with a tag too, but then few of their lines close one.
    return (
        suffix != "md"
        and _FRAGMENT.match(start) is not None
        and 4 * len(_BLOCK_END.findall(start)) >= max(1, start.count("\n") - start.count("\n\n"))
    )


def page_passages(
    texts: Iterable[str], coverage: Coverage | None = None, is_mail: bool = False
) -> Iterator[str]:
    """Yield the text of each block of a page. In mail, `>` goes before quotations.

    The parser takes only whole documents, so a long page is cut between two blocks.
    """
    held, wanted, coverage = "", _PORTION_CHARACTERS, coverage or Coverage()
    for text in chain(texts, [None]):
        held += text or ""
        if text is None or len(held) >= wanted:
            cut = match.end() if text and (match := _LAST_BREAK.match(held)) else 0
            passages, unseen, open_tags = _shown(held[:cut] if text else held, is_mail)
            if text is None or (cut and open_tags):  # or else it fell in a script or a comment
                coverage.read += len(passages)
                coverage.left_out += unseen
                yield from passages
                held = open_tags + held[cut:]
            wanted = 2 * len(held) + _PORTION_CHARACTERS


def _shown(source: str, is_mail: bool) -> tuple[list[str], int, str]:
    """Return the passages, the number of hidden lines, and the tags that are open at the end."""
    from selectolax.lexbor import LexborHTMLParser

    if not (body := LexborHTMLParser(re.sub(EMPTY_UNSEEN, "", source) + PAGE_END).body):
        return [], 0, ""
    unseen, signatures = 0, ", .gmail_signature, .moz-signature" * is_mail
    for node in reversed(body.css(f":is({UNSEEN}{signatures}):not(body)")):
        unseen += sum(bool(line.strip()) for line in node.text().splitlines())
        node.decompose()
    tags, inner = list[str](), body.css_first("#end-of-page")
    while inner and (inner := inner.parent) and inner.tag != "html" and len(tags) < _DEEPEST:
        tags.append(f"<{inner.tag}>")
    for selector, (before, after) in _MARKS.items():
        for node in body.css(f":is({selector})"):
            node.insert_before(before)
            node.insert_after(after)
    passages, seen = [], Counter[str]()
    for block in filter(str.strip, f" {body.text()}".replace(PAGE_END, "").split("\0")):
        seen[block[0]] += 1
        text, mark = block[1:], "> " if is_mail and seen["Q"] > seen["q"] else ""
        lines = unwrapped(text.splitlines()) if seen["P"] > seen["p"] else text.split(_BREAK)
        lines = rejoined(literal(" ".join(line.split())) for line in lines)
        passages += [mark + line for line in lines if line]
    return passages, unseen, "".join(reversed(tags))

"""Recognise a web page, and read the text that it shows."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from ngram.inputs import formats
from ngram.inputs.coverage import Coverage
from ngram.inputs.wraps import unwrapped
from ngram.text.markup import AS_DIV, ELEMENTS, UNSEEN, literal
from ngram.text.wraps import rejoined

_PROLOGUE = r"(?is)(?:\s|<\?.*?>|<!--.*?-->)*+"
_PAGE = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html|head|body)[\s>]")
_BLOCK = r"(?:p|div|h[1-6]|[uod]l|li|table|tr|article|section|main|header|nav|title|script|style)"
_FRAGMENT = re.compile(rf"{_PROLOGUE}<(?:{_BLOCK}|meta|link)[\s>]")
_BLOCK_END = re.compile(rf"(?i)</{_BLOCK}>")
_LAST_BREAK = re.compile(r"(?is).*(?=<(?:p|div|li|tr|h\d|br(?=[^<>]*>\s*+[^\d(]))[\s/>])")
_BREAK = "\v"  # stands for `<br>` until the end of its block
_PORTION_CHARACTERS = 1 << 18
_CUT = "<!--end of portion-->"
_DEEPEST = 512  # as in browsers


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
            passages, unseen, open_tags = _shown(held[:cut] + _CUT if text else held, is_mail)
            if text is None or (cut and open_tags):  # or else it fell in a script or a comment
                coverage.read += len(passages)
                coverage.left_out += unseen
                yield from passages
                held = open_tags + held[cut:]
            wanted = 2 * len(held) + _PORTION_CHARACTERS


def _shown(source: str, is_mail: bool) -> tuple[list[str], int, str]:
    """Return the passages, the number of hidden lines, and the tags that are open at `_CUT`."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(source)
    selector = UNSEEN + ", .gmail_signature, .moz-signature" * is_mail
    hidden = {node.mem_id for node in page.css(selector) if node.tag not in ("html", "body")}
    as_div = {node.mem_id for node in page.css(AS_DIV)}
    passages: list[str] = []
    parts: list[str] = []
    unseen, open_tags, depths = 0, "", {"pre": 0, "blockquote": 0}
    path = [("body", page.body.iter(include_text=True))] if page.body else []
    while path:
        node = next(path[-1][1], None)
        if node is not None and not node.is_element_node:
            parts.append(node.text_content or "")
            if node.is_comment_node and node.html == _CUT:
                open_tags = "".join(f"<{tag}>" for tag, _ in path[-_DEEPEST:])
        elif node is not None and node.mem_id in hidden:
            unseen += sum(bool(line.strip()) for line in node.text().splitlines())
        else:
            if node is None:
                tag = path.pop()[0]
            else:
                tag = "div" if node.mem_id in as_div else node.tag or ""
            parts.append(_BREAK if tag == "br" and node else " " if ELEMENTS.get(tag) else "")
            if ELEMENTS.get(tag) == "\n\n" or tag in ("button", "label", "textarea"):
                text, mark = "".join(parts), "> " if is_mail and depths["blockquote"] else ""
                lines = unwrapped(text.splitlines()) if depths["pre"] else text.split(_BREAK)
                lines = rejoined(literal(" ".join(line.split())) for line in lines)
                passages += [mark + line for line in lines if line]
                parts.clear()
            depths[tag] = depths.get(tag, 0) + (-1 if node is None else 1)
            if node is not None:
                path.append((tag, node.iter(include_text=True)))
    return passages, unseen, open_tags

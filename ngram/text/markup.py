"""The character references and elements of HTML, as a table for the tokeniser."""

import re
from array import array
from functools import cache

from ngram.text._strings import StringTable

_INLINE = """
    a abbr acronym b bdi bdo big blink cite code data del dfn em font i ins kbd label mark nobr q
    rb ruby s samp small span strike strong sub sup time tt u var wbr
"""
_OBJECTS = """
    area audio base button canvas col colgroup embed iframe img input link map meta object param
    path picture rp rt select source svg textarea track video
"""
_BLOCKS = """
    address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html
    legend li main marquee menu nav noscript ol optgroup option p pre script section style summary
    table tbody td tfoot th thead title tr ul
"""
_SPACING = {_INLINE: "", _OBJECTS: " ", "br": "\n", _BLOCKS: "\n\n"}
ELEMENTS = {name: shown for names, shown in _SPACING.items() for name in names.split()}
"""The white space that each element of HTML stands for."""
_UNSEEN = """
    script style title template noscript noframes iframe svg xml audio video canvas object rt rp
"""
PAGE_END = "<input type=hidden id=end-of-page>"
"""A mark for the end of a page or of a portion of one. It may stand even between a table's rows."""
UNSEEN = f"""
    {", ".join(_UNSEEN.split())}, math:not(:has(#end-of-page)),
    [hidden]:not([hidden=until-found]), [style*="display:none" i], [style*="display: none" i]
"""
"""A CSS selector for what is no part of a page's prose. A formula left open holds the rest."""
EMPTY_UNSEEN = rf"(?i)<(?:{'|'.join(_UNSEEN.split())})(?:\s[^<>]*)?/>"
"""A pattern for XHTML's tags such as `<title/>`, which in HTML would hide all that follows."""
AS_DIV = f"""
    :is({", ".join(_INLINE.split())}):is([style*="display:block" i], [style*="display: block" i]),
    blockquote:is([style*="border:none" i], [style*="border: none" i]):not(
        [style*="border-left" i], [type="cite" i], .gmail_quote)
"""
"""A CSS selector for elements that are styled as plain blocks, such as Gmail's indented text."""
_MARKUP = re.compile(r"<(?=[a-zA-Z/!])|&(?=(#?\w+;))")
# HTML allows a hundred names without their semicolon, but `cut&copy` is prose.
_WITHOUT_SEMICOLON = ("amp", "gt", "lt", "nbsp", "quot")


def literal(text: str) -> str:
    """Space out decoded text, so that the tokeniser cannot take any of it for markup again."""
    from html import unescape

    def parted(match: re.Match[str]) -> str:
        entity = f"&{match[1]}"
        return "&" if match[1] and unescape(entity) == entity else match[0] + " "

    return _MARKUP.sub(parted, text)


@cache
def markup_table() -> tuple[StringTable, "array[int]"]:
    """Return names such as `amp;` and `<br`, and two code points for each, with 0 for none.

    The first 32 rows are the numbers from 128 up, which HTML reads as Windows-1252.
    """
    from html import unescape
    from html.entities import html5

    texts = {f"#{number};": unescape(f"&#{number};") for number in range(128, 160)}
    texts |= {name: text for name, text in html5.items() if name[-1] == ";"}
    texts |= {name: html5[name] for name in _WITHOUT_SEMICOLON}
    texts |= {f"<{name}": text for name, text in ELEMENTS.items()}
    padded = "".join([text.ljust(2, "\0") for text in texts.values()])
    return StringTable(texts), array("I", map(ord, padded))

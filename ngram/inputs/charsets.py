"""Find the encoding that a web page or a mail declares for itself."""

import codecs
import re
from contextlib import suppress

from ngram.errors import OptionError
from ngram.inputs.decoding import check_decoding

# Python's codecs with these names know fewer characters than a browser's.
_WIDER = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext", "utf-16le": "utf-16"}
_LABEL = re.compile(rb"""(?i)<(?:meta|\?xml)\s[^<>]*(?:charset|encoding)\s*=[\s"']*([\w-]+)""")


def declared_encoding(content: bytes, label: str | None = None) -> str | None:
    """Return Python's name for the charset in `label` or else in a page's markup, if it is known.

    Text that was saved anew as UTF-8 often keeps its old label, so valid UTF-8 overrules that.
    """
    from webencodings import lookup

    with suppress(UnicodeError):
        if not codecs.getincrementaldecoder("utf-8")().decode(content).isascii():
            return "utf-8"
    if not label:
        label = match[1].decode() if (match := _LABEL.search(content, 0, 4096)) else ""
    found = lookup(label) if label.isascii() else None
    if found and found.name not in ("replacement", "x-user-defined"):
        label = _WIDER.get(found.name, found.codec_info.name)
    with suppress(OptionError):
        return check_decoding(label, "strict")
    return None

"""The encodings that web pages and mail name for themselves."""

import re
from contextlib import suppress

from ngram.errors import OptionError
from ngram.inputs.decoding import check_decoding

# Python's codecs of these names read less than a browser's.
_WIDER = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext", "utf-16le": "utf-16"}
_DECLARATION = re.compile(r"""(?i)<(?:meta|\?xml)\s[^<>]*(?:charset|encoding)\s*=[\s"']*([\w-]+)""")


def declared_charset(page: str) -> str:
    """The label that a page gives near its start, or an empty string."""
    return match[1] if (match := _DECLARATION.search(page, 0, 4096)) else ""


def labelled_encoding(label: str) -> str | None:
    """Python's name for a WHATWG label, or for one that only mail uses, such as `utf-7`."""
    from webencodings import lookup

    found = lookup(label) if label.isascii() else None
    if found and found.name not in ("replacement", "x-user-defined"):
        label = _WIDER.get(found.name, found.codec_info.name)
    with suppress(OptionError):
        return check_decoding(label, "strict")
    return None

"""Find the encoding that a web page or a mail declares for itself."""

import re
from contextlib import suppress

from ngram.errors import OptionError
from ngram.inputs.decoding import check_decoding

# Python's codecs with these names know fewer characters than a browser's.
_WIDER = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext", "utf-16le": "utf-16"}
_DECLARATION = re.compile(r"""(?i)<(?:meta|\?xml)\s[^<>]*(?:charset|encoding)\s*=[\s"']*([\w-]+)""")


def declared_charset(page: str) -> str:
    """Return the label that a page gives near its start, or an empty string."""
    return match[1] if (match := _DECLARATION.search(page, 0, 4096)) else ""


def labelled_encoding(label: str) -> str | None:
    """Return Python's name for a charset label of the web or of mail, or None if it is unknown."""
    from webencodings import lookup

    found = lookup(label) if label.isascii() else None
    if found and found.name not in ("replacement", "x-user-defined"):
        label = _WIDER.get(found.name, found.codec_info.name)
    with suppress(OptionError):
        return check_decoding(label, "strict")
    return None

"""The optional rules that a reader follows, as bits. docs/text.md describes each."""

cpdef enum Rule:
    MARKUP = 1
    IDENTIFIERS = 2
    NUMBER_GROUPS = 4
    MORE_ADDRESSES = 8
    SCRIPTS = 16
    LIGATURES = 32
    FULL_WIDTH = 64
    WRAPPED_LINES = 128
    BARE_DOMAINS = 256
    SHORT_ADDRESSES = 512
    SPACED_DOTS = 1024
    INNER_ROOTS = 2048
    SECRETS = 4096
    INVISIBLES = 8192
    JOINED_BREAKS = 16384  # as within a paragraph, a `<br>` is a space. No file names this rule


cdef u32 rule_bits(names) except? 0:
    """Turn names such as `full-width`, which settings.py lists, into bits."""
    return sum([Rule[name.upper().replace("-", "_")] for name in set(names)])

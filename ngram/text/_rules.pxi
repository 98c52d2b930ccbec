"""The optional rules that a reader follows, as bits. settings.py has their names."""

cdef enum:
    MARKUP = 1
    IDENTIFIERS = 2
    NUMBER_GROUPS = 4
    MORE_ADDRESSES = 8
    SCRIPTS = 16
    LIGATURES = 32
    FULL_WIDTH = 64
    WRAPPED_LINES = 128
    BARE_DOMAINS = 256

"""The optional rules that a reader follows, as bits. settings.py has their names."""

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


cdef u32 rule_bits(names) except? 0:
    return sum([Rule[name.upper().replace("-", "_")] for name in set(names)])

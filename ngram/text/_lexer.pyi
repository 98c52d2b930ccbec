# Used only from Cython: see _lexer.pxd.

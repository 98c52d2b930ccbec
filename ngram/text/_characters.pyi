# Used only from Cython: see _characters.pxd.

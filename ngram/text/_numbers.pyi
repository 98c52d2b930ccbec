# Used only from Cython: see _numbers.pxd.

# Used only from Cython: see _splitter.pxd.

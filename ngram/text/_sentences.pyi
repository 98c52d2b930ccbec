# Used only from Cython: see _sentences.pxd.

# Used only from Cython: see _emoticons.pxd.

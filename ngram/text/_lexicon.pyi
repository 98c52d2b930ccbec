# Used only from Cython: see _lexicon.pxd.

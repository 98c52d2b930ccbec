# Used only from Cython: see _addresses.pxd.

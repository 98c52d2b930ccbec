"""ARPA files in and out."""

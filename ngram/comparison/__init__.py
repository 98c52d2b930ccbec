"""Compare several models on one text."""

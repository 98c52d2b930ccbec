"""Blend several predictors: sources, word classes, a small network and a cache."""

"""Predict words with a pretrained network."""

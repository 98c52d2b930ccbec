"""Find and correct the mistakes in finished text. `proofreader.py` runs the steps."""

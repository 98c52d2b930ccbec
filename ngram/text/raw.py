"""Scan what a person types by the rules for raw text, with a model of any kind."""

from dataclasses import replace
from functools import lru_cache

from ngram.text._scanner import Scanner
from ngram.text.settings import RULES


@lru_cache(8)
def raw_scanner(scanner: Scanner) -> Scanner:
    """Give a scanner of raw text with today's masks, whatever the model was built from."""
    settings = replace(scanner.settings, tokenized=False, rules=RULES, units="")
    return scanner if settings == scanner.settings else Scanner(settings)

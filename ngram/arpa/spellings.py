"""Choose the usual spellings of an imported model that reads raw text."""

import numpy as np

from ngram.arpa._parser import stored_probability
from ngram.arpa.unigrams import Unigrams
from ngram.markers import MARKERS
from ngram.store._vocabulary import CAPITALISED, LOWER, UPPER
from ngram.text._scanner import Scanner

# Sentences start with capitals, so those must be five times as likely as the lower case.
_LOWER_CASE_LEAD = stored_probability(0) - stored_probability(-0.7)


def likeliest_spellings(unigrams: Unigrams, scanner: Scanner) -> list[str]:
    """Return each usual spelling that is not lower case, unless the file is mostly in capitals."""
    styles = scanner.styles(unigrams.spellings)
    if 2 * np.count_nonzero(styles == UPPER) > len(styles) - len(MARKERS):
        return []
    votes = unigrams.values.astype(np.int64) - _LOWER_CASE_LEAD * (styles == CAPITALISED)
    ranked = np.argsort(-votes, kind="stable")
    best = ranked[np.unique(unigrams.word_of[ranked], return_index=True)[1]]
    return unigrams.spellings.strings(best[styles[best] != LOWER])

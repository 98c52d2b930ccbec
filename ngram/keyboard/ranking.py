"""The weights and limits with which completions and corrections are ranked together."""

FAVOUR, FAVOUR_FROM = 3, 4
"""After so many letters a completion saves few keys, so corrections count for more."""

FAR_BEHIND = 1e-4
"""A split with less of the best score is not worth a place."""

NO_NAME = 0.1
"""The likelihood of a capital on a word that has none, against that on a name."""

NAMES_BEHIND = 15
"""The further completions that are ranked again after a capital, as names may lie further down."""

SHOWN = 3
"""How many suggestions a typist is taken to have seen at the key before."""

OVERLOOKED = 0.04
"""The chance that a typist has overlooked the word that they want. At this value, the new words
that come in save as many keys as the typed word's place costs."""

RECENT, RECENT_CHARACTERS = 2e-3, 1000
"""Without repeats, a completion's score gains this for each use in the last so many characters.
That wins back the keys which the typed word's place costs. The exact gain matters little."""

UNSEEN = 1e-8
"""The score of a word that only the dictionary has."""

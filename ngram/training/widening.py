"""Widen a counted model's vocabulary by a word list. Its n-grams stay as they are."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ngram.store._packing import pack, unpack
from ngram.store._vocabulary import CAPITALISED
from ngram.text._scanner import Scanner
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.contents import Contents, vocabulary_sections
from ngram.training.stages.counting import CountedTrie, with_unseen_words
from ngram.training.stages.segments import TriePlan
from ngram.training.stages.word_list import WordList


def widen(
    contents: Contents,
    tries: Mapping[str, tuple[CountedTrie, TriePlan]],
    word_list: WordList,
    scanner: Scanner,
    workspace: Workspace,
) -> Contents:
    """Add the listed words that the model lacks, each with a count of 0.

    `word_list` starts with the model's own words. `tries` are the tries whose tokens are words.
    """
    words, known = word_list.words, contents.metadata.word_ids
    added = len(words) - known
    places, threads = np.arange(len(words), dtype=np.uint32), workspace.memory.threads
    sections = contents.sections | vocabulary_sections(words, places, scanner, threads)[0]
    sections["words.listed"] = [pack(word_list.centibels)]
    for name in sections.keys() & {"styles", "mixture.counts"}:
        (packed,) = sections[name]
        assert isinstance(packed, bytes)
        column = np.pad(unpack(packed), (0, added))
        if name == "styles":
            ids = map(words.find, word_list.names)
            column[[each for each in ids if each >= known]] = CAPITALISED
        sections[name] = [pack(column)]
    contents = replace(contents, sections=sections).with_metadata(
        word_list=word_list.language, vocabulary=contents.metadata.vocabulary + added
    )
    trial = contents.tuning.trial if contents.tuning else {}
    for name, (trie, plan) in tries.items():
        wide = with_unseen_words(trie, plan, len(words), workspace.scratch)
        contents = contents.with_trie(wide, name)
        if name in trial:
            trial[name] = with_unseen_words(trial[name], plan, len(words), workspace.scratch)
    return contents

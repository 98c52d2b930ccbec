"""A stored vocabulary finds exactly the words that marisa-trie lists."""

from hypothesis import given
from hypothesis import strategies as st

import ngram
from ngram.markers import UNKNOWN
from ngram.store._vocabulary import StoredVocabulary
from ngram.text._strings import StringTable

PARTS = ["a", "b", "\0", "é", "ing", "ationally", "x" * 7, "long" * 70]
WORDS = st.lists(st.sampled_from(PARTS), min_size=1, max_size=5).map("".join)


def assert_found_only_if_whole(known, others):
    model = ngram.build_from_lines(["_UNK_ " + " ".join(known)], tokenized=True, order=1)
    vocabulary = StoredVocabulary(model.file)
    ids = {word: id_ for id_, word in enumerate(vocabulary.words())}
    assert ids.keys() >= set(known)
    near = [each for word in known for each in (word[:-1], word[:-1] + "c", word + "\0")]
    asked = StringTable([*ids, *others, *near])
    expected = [ids.get(word, UNKNOWN) for word in asked.strings()]
    for _ in range(2):  # the second time, common words are remembered
        assert vocabulary.table_ids(asked).tolist() == expected
        assert vocabulary.ids(asked.strings()).tolist() == expected


@given(st.lists(WORDS, max_size=150), st.lists(WORDS, max_size=20))
def test_words_that_share_starts_and_ends(known, others):
    assert_found_only_if_whole(known, others)


def test_more_words_than_are_remembered_and_many_first_letters():
    letters = [chr(code) for code in range(33, 0x500) if chr(code).isprintable()]
    assert_found_only_if_whole([*letters, *(f"{number * 7919:x}" for number in range(40_000))], [])

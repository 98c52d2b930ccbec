# Answer questions about slips, from the trees of a vocabulary's layers.

from weakref import WeakKeyDictionary

from ngram import markers

from ngram._types cimport UNKNOWN
from ngram.scoring._pool cimport Pool
from ngram.text._scanner cimport Scanner

include "_word_tree.pxi"
include "_key_costs.pxi"
include "_typed_letters.pxi"
include "_slip_search.pxi"

cdef enum:
    ADDED_RARITY = 9 * STEPS_PER_NAT  # the rarity of a word that a typist adds to a model's
    TOP_LEVELS = 3  # a branch this near the root has so many words that a keystroke would wait

cdef double MISSING_SPACE = exp(-KINDS["missing space"])
cdef double KEY_FOR_SPACE = exp(-KINDS["key for space"])
# All letters from here on slip alike. They share one `KeyCosts`, which takes 15 kB.
cdef str FIRST_IDEOGRAPH = "\u2e80"
cdef list ONLY_MASKED = [markers.MARKERS[markers.MASKED]]
cdef Pool searches = Pool(SlipSearch)


@cython.final
cdef class Corrector:
    """Finds corrections among one model's words, given their frequencies by id.

    Threads may share a corrector.
    """

    cdef object slips, trees
    cdef dict keys
    cdef str space_keys  # those above the space bar
    cdef object model_layer
    cdef WordTree model_tree  # that layer's, which spares most calls the weak dictionary
    cdef vector[float] missing, undoubled
    cdef ByClass least_missing
    cdef const double[::1] frequencies
    cdef u8[::1] rarities
    cdef Policy policy

    def __cinit__(self, slips, const double[::1] frequencies not None, dict policy not None):
        cdef Py_ssize_t word
        self.slips, self.frequencies, self.policy = slips, frequencies, policy
        self.keys, self.trees, self.space_keys = {}, WeakKeyDictionary(), slips.near[" "]
        missing, undoubled = slips.omissions()
        self.missing, self.undoubled = cost_table(missing), cost_table(undoubled)
        self.least_missing = least_steps(self.missing)
        self.rarities = bytearray(frequencies.shape[0])
        for word in range(frequencies.shape[0]):
            self.rarities[word] = <u8>min(nats(frequencies[word]) * STEPS_PER_NAT, RAREST)

    def corrections(
        self, Forecast forecast not None, str typed not None, size_t k, list rivals, double favour
    ):
        """Return a `Choice` for each of the k best words that do not start with `typed`.

        A score includes the likelihood of the slips, and is multiplied by `favour`. Words far
        behind the `rivals` scores are left out.
        """
        cdef SlipSearch search = <SlipSearch>searches.take()
        rivals = [<double>score / favour for score in rivals]
        found = [
            new_choice(each.word, favour * each.score, forecast.order(each.word), "correction")
            for each in search.run(self, forecast.vocabulary, forecast, typed, k, rivals, 0)
        ]
        searches.give_back(search)
        return found

    def whole_words(
        self, Vocabulary vocabulary not None, str typed not None, size_t k, list rivals, least
    ):
        """Return (word id, likelihood, likelihood * frequency) for the k best whole words.

        The search does not look for words whose likelihood * frequency is below `least`.
        """
        cdef SlipSearch search = <SlipSearch>searches.take()
        found = [
            (each.word, exp(-search.found[each.word].cost), each.score)
            for each in search.run(self, vocabulary, None, typed, k, rivals, least)
        ]
        searches.give_back(search)
        return found

    def splits(self, Vocabulary vocabulary not None, str typed not None):
        """List (first id, second id, likelihood) for each way to read folded letters as two words.

        The space between them was left out, or a key above the space bar stands in its place.
        """
        cdef u32 letters[LONGEST_CORRECTED]
        cdef Tail rest
        cdef u32 first = 0, second
        cdef size_t cut, start, count
        cdef list found = []
        if len(typed) > LONGEST_CORRECTED:
            return found
        cdef WordTree tree = self.tree(vocabulary.layers[0], vocabulary, True)
        count = write_letters(typed, letters, LONGEST_CORRECTED)
        for cut in range(1, count):
            first = tree.child(first, letters[cut - 1], RAREST)
            if first == 0:
                break
            if tree.branches[first].own == NO_WORD or vocabulary.is_hidden[tree.word(first)]:
                continue
            for start in range(cut, cut + 1 + (<Py_UCS4>typed[cut] in self.space_keys)):
                rest = Tail(1, 0)
                tree.prepend(letters + start, count - start, &rest)
                if not tree.may_spell(0, rest):
                    continue
                second = tree.descend(0, letters + start, count - start, RAREST)
                if second and tree.branches[second].own != NO_WORD:
                    if not vocabulary.is_hidden[tree.word(second)]:
                        likelihood = KEY_FOR_SPACE if start > cut else MISSING_SPACE
                        found.append((tree.word(first), tree.word(second), likelihood))
        return found

    def may_be_word(self, Vocabulary vocabulary not None, str typed not None):
        """Test quickly whether folded letters may be a word that the model suggests."""
        cdef u32 letters[LONGEST_CORRECTED]
        cdef Tail whole = Tail(1, 0)
        if vocabulary is not self.model_layer or len(typed) > LONGEST_CORRECTED:
            return True
        self.model_tree.prepend(letters, write_letters(typed, letters, LONGEST_CORRECTED), &whole)
        return self.model_tree.may_spell(0, whole)

    def known_letters(self, Vocabulary vocabulary not None, str typed not None):
        """Count the first of some folded letters that may start a word."""
        cdef u32 node = 0
        cdef Py_ssize_t at
        if vocabulary.layers != (vocabulary,) or len(typed) > LONGEST_CORRECTED:
            return len(typed)  # a wrapper's layers may fold letters in ways of their own
        cdef WordTree tree = self.tree(vocabulary, vocabulary, True)
        for at in range(len(typed)):
            node = tree.child(node, <u32><Py_UCS4>typed[at] + 1, RAREST)
            if node == 0:
                return at
        return len(typed)

    def prepare(self, Vocabulary vocabulary not None):
        """Index each layer's words for completion and correction, ahead of the first search."""
        cdef Selection unused
        cdef WordTree tree
        for number, layer in enumerate(vocabulary.layers):
            tree = self.tree(layer, vocabulary, number == 0)
            tree.index.select(0, 0, &unused)
            tree.open_top(0, TOP_LEVELS)
        for letter in self.slips.near:
            self.key(letter)

    cdef WordTree tree(self, layer, Vocabulary vocabulary, bint is_model):
        cdef WordTree tree = self.model_tree if layer is self.model_layer else self.trees.get(layer)
        if tree is None:
            rarities = self.rarities if is_model else None
            tree = self.trees[layer] = WordTree(index_of(layer), rarities, ADDED_RARITY)
            if is_model:
                self.model_layer, self.model_tree = layer, tree
        if tree.index.stop_id > vocabulary.size:
            raise IndexError("a word is outside the vocabulary")
        return tree

    cdef KeyCosts key(self, str letter):
        if letter > FIRST_IDEOGRAPH:
            letter = FIRST_IDEOGRAPH
        key = self.keys.get(letter)
        if key is None:
            # A search keeps pointers into it, so a rival thread must not replace it.
            key = self.keys.setdefault(letter, KeyCosts(letter, self.slips.key(letter)))
        return key


def correctable(model, str text not None, str word not None):
    """Test whether the word that ends the text is neither a number, masked nor hidden."""
    cdef Vocabulary vocabulary = <Vocabulary?>model.vocabulary
    cdef u32 id_ = vocabulary.id(vocabulary.folded(word))
    return (
        (id_ == UNKNOWN or not vocabulary.hidden[id_])
        and (word.isalpha() or sum(map(str.isalpha, word)) > 2 * sum(map(str.isdigit, word)))
        and (<Scanner?>model.scanner).context(text, 1)[0] != ONLY_MASKED
    )

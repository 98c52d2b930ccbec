"""A document's own words and habits, which last while it is open."""

from collections.abc import Iterable

from ngram.keyboard.keyboard import Keyboard, warm
from ngram.markers import UNKNOWN
from ngram.personal.transient import TransientFile
from ngram.prose.visible import MASK
from ngram.public.personal import Personal


class Memory(Personal):
    """A personal keyboard that is never saved. It starts as a copy of `own`, or empty."""

    def __init__(self, model: Keyboard, own: Personal | None = None) -> None:
        self._open(model, TransientFile(own._file if own else None))
        self.unwanted: frozenset[str] = frozenset()
        """Folded words that are not offered, as they are misspelt or have left the document."""
        self.met: set[str] = set()
        """Folded words that were new to the model, or marked as misspelt."""
        self._sentences: set[int] = set()

    def meet(self, text: str) -> None:
        """Learn only the words that are new. Their sentences may be far from finished."""
        tokens, vocabulary = self._habits.own_scanner.tokens(text), self.predictor.vocabulary
        words = tokens.words.strings()
        new = {
            number
            for number in (vocabulary.ids(words) == UNKNOWN).nonzero()[0].tolist()
            if words[number][0].isalpha() and words[number] not in self.met
        }
        if new:
            self.met.update(words[number] for number in new)
            spellings = tokens.scan.spellings.strings(tokens.scan.tokens)
            found = dict(zip(tokens.ids.tolist(), spellings, strict=True))
            self.learn("".join(f"{MASK} {found[n]} {MASK}\n\n" for n in sorted(new & found.keys())))

    def read(self, sentences: Iterable[str]) -> None:
        """Learn the sentences that have not been learned before."""
        new = {key: each for each in sentences if (key := hash(each)) not in self._sentences}
        if new:
            self._sentences.update(new)
            self.learn("\n\n".join(new.values()))
            warm(self)

    def keep_only(self, wanted: set[str], own: Keyboard) -> None:
        """Stop offering the met words that are not wanted, unless they are the writer's own."""
        vocabulary = own.predictor.vocabulary
        self.unwanted = frozenset(
            word for word in self.met - wanted if not vocabulary.is_habitual(vocabulary.id(word))
        )

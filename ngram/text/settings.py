"""Everything that decides how text becomes tokens."""

from dataclasses import dataclass, field

RULES: tuple[str, ...] = (
    "bare-domains", "full-width", "identifiers", "inner-roots", "invisibles", "ligatures", "markup",
    "more-addresses", "number-groups", "scripts", "secrets", "short-addresses", "spaced-dots",
    "wrapped-lines",
)  # fmt: skip
"""The optional rules of the tokeniser, which a new model has. docs/text.md describes each."""

CHARACTERS, SENTENCEPIECE = "characters", "sentencepiece"


@dataclass(frozen=True)
class TextSettings:
    """The rules and whole word lists that a model records, so that it always reads text alike."""

    tokenized: bool
    paragraphs: bool
    language: str
    """A code, or several with commas between: `en,de`."""
    blocked: tuple[str, ...]
    abbreviations: tuple[str, ...]
    allowed: tuple[str, ...] = ()
    """Words that stay although a blocked word is part of them, such as `moby-dick`."""
    rules: tuple[str, ...] = ()
    respellings: bool = False
    """Whether `blocked` also matches `sh1t`, `sh*t` and the `roots`, provided it is not empty."""
    roots: tuple[str, ...] = ()
    """Parts that block a word, with `*` where the word may go on: `*shit*`."""
    innocent: tuple[str, ...] = ()
    """Words, or parts written as roots are, within which a root does not count: `*shitak*`."""
    equivalents: tuple[str, ...] = ()
    """What is typed, then the letter that it stands for: `ss=ß`."""
    elisions: tuple[str, ...] = ()
    """Short words that join the next one: `l'`."""
    endings: tuple[str, ...] = ()
    """What stays joined to a short form or a number: the `:n` of `EU:n`."""
    variants: tuple[str, ...] = ()
    """A letter that is a mistake for another, then the one that is read and suggested: `ş=ș`."""
    foldings: tuple[str, ...] = ()
    """A character, then what it is counted as, where that is not its usual lower case: `I=ı`."""
    capitals: tuple[str, ...] = ()
    """A letter, then its capital, where that is not the usual one: `i=İ`."""
    units: str = ""
    """CHARACTERS or SENTENCEPIECE, if a model's tokens are parts of words."""
    sentencepiece: str = field(default="", repr=False)
    """The SentencePiece model, in base64."""

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes in `language`. The first is the main one, which decides where rules clash."""
        return tuple(self.language.split(","))

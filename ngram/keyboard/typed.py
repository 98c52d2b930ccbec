"""The word being typed: where it starts, what may replace it, and what its capitals ask for."""

import re
import unicodedata
from itertools import takewhile

from ngram.keyboard.digits import without_digits
from ngram.markers import UNKNOWN
from ngram.scoring._forecast import Forecast
from ngram.store._vocabulary import Vocabulary
from ngram.text._scanner import Scanner, alphabet_of
from ngram.text.settings import TextSettings

_LONGEST_WORD, _LONGEST_REST = 256, 40  # characters before and after the caret
_TO_LAST_TAG = re.compile(r"(?s).*(?:>|&gt;)")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_ADDRESS = re.compile(r"(?i)\w@|@(?!\d)|://|\bwww\.|\w\.(?:com?|org|net|edu|gov)(?:$|[./?#])")
_ADDRESS_BREAK = re.compile(r'[\s"<>]|[^\0-\u0dff]')  # with the scripts that need no space
_NUMBER = re.compile(r"\d[\d.,:/-]*")
_AFTER_DOT = re.compile(r"\.[^\W\d_]+$")
# A sentence may go on after an ellipsis, or after a question or cry in quotes or brackets.
_PAUSE = re.compile(r"(?:\.\.|\. \. \.|…|[?!][\"'”’»)\]])[\"'”’»)\]]*[ \xa0]*\Z")
_PAUSE_CHARACTERS = 12
_SHORT_FORM = re.compile(r"[A-Z]{3,}s|[B-DF-HJ-NP-TV-XZ]{2,}[sz]")  # `URLs`, `TVs`, `MHz`
_GREEK_ACCENT = re.compile(r"(?<=[\u0391-\u03a9])(\u0308?)[\u0300\u0301\u0313\u0314\u0342]+")
# Without its accent, the first vowel would be read as one sound with the second.
_GREEK_HIATUS = re.compile("[\u0391\u0395\u039f]\u0301[\u0399\u03a5]")


def typed_start(text: str, scanner: Scanner) -> int:
    """Find where the text's last word starts, or give len(text) if that word is finished."""
    tail = text[-_LONGEST_WORD:]
    chunk = tail[tail.rfind(" ") + 1 :]
    if not chunk or (chunk.isascii() and chunk.isalpha()):
        return len(text) - len(chunk)
    # A suggestion replaces the word, so the word must not reach back over a tag.
    if tag := _TO_LAST_TAG.match(chunk):
        chunk = chunk[tag.end() :]
    # The word being typed is the token that more letters would join.
    more = _rest_of_ending(chunk, scanner.settings).encode() if ":" in chunk else b"a"
    if _is_dotted(chunk, scanner):
        more = b"."
    probe = _SURROGATE.sub("\ufffd", chunk).encode() + more
    offsets = scanner.scan([(probe, 0, len(probe))], True).offsets
    if len(offsets) == 0:
        return len(text)
    return len(text) - len(probe[offsets[-1] : len(probe) - len(more)].decode())


def rest_of_word(scanner: Scanner, typed: str, after: str) -> str:
    """Find the start of `after` that would be read as one word with the typed letters."""
    stop, limit = 0, min(len(after), _LONGEST_REST)
    while stop < limit and typed_start(typed + after[: stop + 1], scanner) == 0:
        stop += 1
    return after[:stop].rstrip(".,:;-'’")


def is_next_word(vocabulary: Vocabulary, typed: str, rest: str) -> bool:
    """Test whether `rest` is a word, and makes none with the letters typed in front of it."""
    apart, together = (vocabulary.id(vocabulary.folded(each)) for each in (rest, typed + rest))
    return together == UNKNOWN and apart != UNKNOWN


def _is_dotted(chunk: str, scanner: Scanner) -> bool:
    """Test whether the text ends in an abbreviation that lacks only its last dot, as `i.e` does."""
    if not _AFTER_DOT.search(chunk):
        return False
    sentences = scanner.sentences(chunk + ".")
    last = sentences[-1][-1] if sentences else ""
    return last.endswith(".") and scanner.alphabet.fold(chunk).endswith(last[:-1])


def _rest_of_ending(chunk: str, settings: TextSettings) -> str:
    """Give the letters that would finish an ending such as that of `EU:ss`, or else any letter."""
    begun = chunk[chunk.rfind(":") :]
    for ending in settings.endings:
        if ending == begun or (len(begun) > 2 and ending.startswith(begun)):
            return ending[len(begun) :]
    return "a"


def may_replace(text: str, start: int, spelling: str, settings: TextSettings) -> bool:
    """Test whether a word may replace text[start:].

    Addresses, numbers and symbols stay as typed.
    """
    chunk = text[-_LONGEST_WORD:].rpartition(" ")[2]
    if not chunk or chunk.isalpha():
        return True
    fold = alphabet_of(settings).fold
    typed, word = fold(text[start:]), fold(spelling)
    if _ADDRESS.search(_ADDRESS_BREAK.split(chunk)[-1]):
        # An address that the typist has added, or a token of tokenised text, is offered whole.
        return bool(typed and _ADDRESS.search(word)) and word.startswith(typed)
    if number := _NUMBER.match(typed):
        own = _NUMBER.match(word)
        if own is None:
            return word in without_digits(typed, settings.language)
        return own[0].startswith(number[0])
    # A symbol inside a word may be a slip, as in `do'nt`.
    if typed and is_symbol(typed[-1]):
        return word.startswith(typed)
    return not typed or typed[0] == word[:1] or not is_symbol(typed[0])


def is_symbol(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def opens_sentence(forecast: Forecast, text: str, start: int) -> bool:
    """Test whether the word at `start` takes a capital. After a pause, the typist decides."""
    return forecast.first and not (
        text[start : start + 1].islower()
        and _PAUSE.search(text, max(start - _PAUSE_CHARACTERS, 0), start)
    )


def spelled(forecast: Forecast, word: int, text: str, start: int) -> str:
    """Spell a word as the model would in the place of text[start:]."""
    if forecast.first and not opens_sentence(forecast, text, start):
        return forecast.vocabulary.spell(word, UNKNOWN, False)
    return forecast.spell(word)


def follow_capitals(spelling: str, typed: str, settings: TextSettings) -> str:
    """Keep the typist's capitals. Where there are none, the model's spelling stands."""
    if typed.islower() or spelling.startswith(typed):
        return spelling
    alphabet = alphabet_of(settings)
    capitalised = alphabet.with_capital(spelling)
    if typed[1:].islower() and capitalised in (spelling, typed[0] + spelling[1:]):
        return capitalised  # the usual case, which needs no look at each letter
    # The two capitals of `L'E` or `O'B` begin a sentence and a name.
    if typed.isupper() and sum(map(str.isupper, typed)) > 1 + (typed[1:2] in ("'", "\u2019")):
        capitals = alphabet.upper(spelling)
        return capitals if capitals.isascii() else _without_greek_accents(capitals)
    held = _held_capitals(typed, spelling)
    letters = list(spelling)
    for place, (letter, own) in enumerate(zip(typed, spelling, strict=False)):
        is_same = letter.isupper() and alphabet.fold(letter) == alphabet.fold(own)
        # A first capital is often a phone's doing, so `iPhone` keeps its shape.
        if is_same and (place >= held if place else capitalised != spelling):
            letters[place] = letter
    spelling = "".join(letters)
    return alphabet.with_capital(spelling) if typed[0].isupper() else spelling


def _held_capitals(typed: str, spelling: str) -> int:
    """Count the first capitals if small letters follow, as when Shift is held too long: `THan`."""
    if len(typed) == len(spelling) and _SHORT_FORM.fullmatch(typed):
        return 0
    held = len(list(takewhile(str.isupper, typed)))
    return held if typed[held : held + 1].islower() else 0


def _without_greek_accents(capitals: str) -> str:
    apart = unicodedata.normalize("NFD", capitals)
    apart = _GREEK_HIATUS.sub("\\g<0>\u0308", apart)
    return unicodedata.normalize("NFC", _GREEK_ACCENT.sub(r"\1", apart))

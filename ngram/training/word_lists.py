"""Read a language's words and their frequencies from wordfreq, spelled as people type them."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from math import log10
from operator import itemgetter

from ngram.errors import OptionError, needs_extra
from ngram.text.wordlists import (
    ALIASES,
    language_code,
    language_names,
    own_items,
    own_list,
    text_settings,
)

MOST_WORDS = 150_000  # further down, a list is mostly names and slips

# wordfreq cuts `l'homme` and `într-un` in two, and these parts are never typed alone.
_FRAGMENTS = {
    "ca": "d l m n s t ls ns",
    "fr": "c d j l m n s t qu",
    "it": "c d l",
    "nl": "s t",
    "pt": "lo la los las",
    "ro": "l m n s v într dintr printr",
}
_SERBIAN_LETTERS = str.maketrans("abcčćdđefghijklmnoprsštuvzž", "абцчћдђефгхијклмнопрсштувзж")
_SERBIAN_PAIRS = {"lj": "љ", "nj": "њ", "dž": "џ"}
# A pair is two letters where a prefix ends between them.
_SERBIAN_PAIR = re.compile(r"lj|nj(?!ekc|ekt|unk)(?!(?<=konj)ug)|dž(?!iv)(?!(?<=podž)an)")
_OWN_LIST = "build from text, or give a list of your own with --counts"
# A borrowed word is rarer than this share of its frequency in English, plus this floor.
_BORROWED_SHARE, _BORROWED_FLOOR = 0.3, 2e-6
_OFTEN_MISTYPED = 10_000  # only this many of the commonest words are searched for slips
# In centibels: how rare a slip is at least, and how much rarer than the word that was meant.
_RARE, _RARER_IF_SWAPPED, _RARER_WITHOUT_APOSTROPHE = 580, 190, 100


def list_languages(given: str | Iterable[str]) -> str:
    """Return the distinct lists that a value of --word-list names, with commas between."""
    return ",".join(dict.fromkeys(map(_list_language, language_names(given, "--word-list"))))


def _list_language(name: str) -> str:
    """Return the list that a name such as `pt-BR` means, refusing a script that it lacks."""
    language = language_code(name, "--word-list")
    parts = re.match(r"[a-z]+((?:-[a-z]{4}\b)?(?:-[a-z]{2}\b)?)", name.lower().replace("_", "-"))
    if not parts or not parts[1]:
        return language
    with needs_extra("words"):
        from wordfreq.language_info import get_language_info

    wanted, listed = (get_language_info(tag)["script"] for tag in (parts[0], language))
    if language == "sr" and wanted == "Latn":
        return "sh"
    if wanted != listed:
        lack = f"is in the script {listed}, which does not tell how a word is written in {wanted}"
        if wanted == "Hant":
            lack = "has only simplified characters, and one may stand for several traditional ones"
        raise OptionError(f"--word-list {name}: the list for {language} {lack}; {_OWN_LIST}")
    if language == "de" and parts[1].endswith(("-ch", "-li")):
        raise OptionError(
            f"--word-list {name}: the German list is spelled with ß, which is not written there; "
            f"give de to take it as it is, {_OWN_LIST}"
        )
    return language


def list_path(language: str) -> str:
    with needs_extra("words"):
        import wordfreq

    if language == "ko":
        raise OptionError(
            "--word-list ko: the Korean list holds stems, particles and endings, "
            f"not the words that people type; {_OWN_LIST}"
        )
    paths: dict[str, str] = wordfreq.available_languages()
    if path := paths.get(ALIASES.get(language, language)):
        return path
    raise OptionError(
        f"--word-list {language}: there is no such list; choose from "
        f"{', '.join(sorted({*paths, *ALIASES} - {'ko'}))}, or {_OWN_LIST}"
    )


def listed_words(language: str) -> dict[str, float]:
    """Return each spelling with its frequency."""
    path = list_path(language)
    import wordfreq

    # A list's place is its words' rarity in centibels. Numbers are filed as 00, 0000 and so on.
    entries = (
        (word, centibels)
        for centibels, words in enumerate(wordfreq.read_cBpack(path))
        for word in words
        if word.isalpha() or not ("0" in word or wordfreq.numbers.has_digit_sequence(word))
    )
    rarity = dict(islice(entries, MOST_WORDS))
    _rejoin_elisions(rarity, language)
    slips = list(_english_slips(rarity)) if language == "en" else []
    for word in slips + _FRAGMENTS.get(language, "").split():
        rarity.pop(word, None)
    spellings = _unfolded("\n".join(rarity), language).split("\n")
    frequencies = {
        text: 10 ** (-each / 100) for text, each in zip(spellings, rarity.values(), strict=True)
    }
    return _in_both_scripts(frequencies) if language == "sr" else frequencies


def _rejoin_elisions(rarity: dict[str, int], language: str) -> None:
    """Put forms such as `c'est` in place of the few that wordfreq leaves whole, such as `c'pas`.

    It cuts a short elision from a vowel, which is just where one is right. A form is no commoner
    than its parts or the form before it, and is taken to fall by Zipf's law.
    """
    forms = [form.partition("'") for form in own_items(f"elided-{language}.txt")]
    heads = tuple({head + mark for head, mark, _ in forms})
    for word in [word for word in rarity if word.startswith(heads)]:
        del rarity[word]
    for head, group in groupby(forms, itemgetter(0)):
        rarest = rarity.get(head, _RARE)
        for rank, (_, mark, word) in enumerate(group, 2):
            rarest = max(rarest, rarity.get(word, _RARE))
            rarity[head + mark + word] = rarest + round(100 * log10(rank))


def borrowed_profanity(listed: dict[str, float]) -> set[str]:
    """Find the English profanity in another language's list, but not its own words, as `dick`."""
    import wordfreq

    english = wordfreq.get_frequency_dict("en", "small")
    return {
        word
        for word in listed.keys() & text_settings().blocked
        if listed[word] < _BORROWED_SHARE * english.get(word, 0) + _BORROWED_FLOOR
    }


def english_names(words: list[str]) -> list[str]:
    """Find the words that English only writes with a capital, such as `friday`.

    Only English has a dictionary that is the same on every system, as a build needs.
    """
    from ngram.keyboard.dictionary import dictionary_of

    spelling = dictionary_of("en").spelling
    return [word for word in words if len(word) > 2 and spelling(word, "") == word.capitalize()]


def _in_both_scripts(frequencies: dict[str, float]) -> dict[str, float]:
    """Spell Serbian in both Cyrillic and Latin letters, since wordfreq has only the Latin."""
    both: dict[str, float] = {}
    for word, frequency in frequencies.items():
        paired = _SERBIAN_PAIR.sub(lambda pair: _SERBIAN_PAIRS[pair[0]], word)
        cyrillic = paired.translate(_SERBIAN_LETTERS)
        is_serbian = re.fullmatch("[\u0430-\u045f]+", cyrillic)
        spellings = (cyrillic, word) if is_serbian else (word,)
        for spelling in spellings:
            both[spelling] = both.get(spelling, 0) + frequency / len(spellings)
    return both


def _english_slips(rarity: dict[str, int]) -> Iterator[str]:
    """Find misspellings such as `teh` and `dont`, which would otherwise never be corrected."""
    for word, centibels in islice(rarity.items(), _OFTEN_MISTYPED):
        for at in range(len(word) - 1):
            swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
            if rarity.get(swapped, 0) >= max(_RARE, centibels + _RARER_IF_SWAPPED):
                yield swapped
        bare = word.replace("'", "")
        is_contraction = word.endswith(("n't", "'m", "'re", "'ve"))
        if is_contraction and rarity.get(bare, 0) >= centibels + _RARER_WITHOUT_APOSTROPHE:
            yield bare


def _unfolded(lines: str, language: str) -> str:
    """Put back the letters that case folding replaced."""
    if language == "el":
        return re.sub(r"(?m)(?<=\w)σ$", "ς", lines)
    if language == "de":
        stems = "|".join(sorted(own_list("sharp-s-de.txt"))).replace("ß", "ss")
        return re.sub(f"(?m){stems}", lambda stem: stem[0].replace("ss", "ß", 1), lines)
    return lines

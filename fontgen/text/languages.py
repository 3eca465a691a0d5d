"""A language: its words, the alphabet that they need, and the habits of its print."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from scenetext.core.alphabets import CHARSETS, JOINERS, compose, is_mark, is_word, script_of
from scenetext.core.arrays import Floats
from scenetext.core.errors import UsageError
from scenetext.fontgen.text.vocabulary import by_rank, common_words, english_words, listed_languages

WORDS = 100_000
_LIST_OF = {"hr": "sh", "bs": "sh", "sr-Latn": "sh", "no": "nb"}
# The first word in the names of a script's letters, where ISO 15924 has several in one code.
_SCRIPTS = {
    "Hans": ("CJK",), "Hant": ("CJK",), "Kore": ("HANGUL",),
    "Jpan": ("CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC"),
}  # fmt: skip
EUROPEAN = ("Latn", "Cyrl", "Grek")  # the scripts whose letters pass for each other's
_RARE, _RARE_AMONG_THOUSANDS = 3e-5, 3e-6  # the share of all letters, under which one is a stray
_RARE_BUT_OWN = {"uk": "ґ", "el": "ϋ", "bn": "ঊ"}
# What the lists have from other keyboards or from case folding, and what it should be.
_PERSIAN = [("[يى]", "ی"), ("ك", "ک")]
_RESPELT = {
    "el": [("σ$", "ς")],
    "fa": _PERSIAN,
    "ur": [*_PERSIAN, ("ه", "ہ")],
    "vi": [("ð", "đ")],
    "ko": [("[\u1100-\u11ff]", "")],
}

# By language or by script. A habit is the share of texts that it touches, a pattern, and what
# replaces each match.
type Habit = tuple[float, str, str]
_UNSPACED: list[Habit] = [(0.8, " ", "")]
_FULL_WIDTH: list[Habit] = [(0.9, r",(?!\d)", "，"), (0.9, r"\.(?!\w)", "。"), *_UNSPACED]
_DASHES: list[Habit] = [(0.6, " - ", " — "), (0.3, "^- ", "— ")]
_HABITS: dict[str, list[Habit]] = {
    "Arab": [
        (0.9, r",(?!\d)", "،"), (1, ";", "؛"), (1, r"\?", "؟"), (0.3, r"([،؛:.؟])( |$)", r" \1\2"),
    ],
    "Deva": [(0.7, r"(?<!\.)\.( |$)", r"।\1"), (0.5, r"\$", "₹")],
    "Beng": [(0.7, r"(?<!\.)\.( |$)", r"।\1")],
    "Cyrl": [*_DASHES, (0.7, "#", "№")],
    "Latn": _DASHES,
    "Hebr": [(0.5, r"\$", "₪")],
    "Hans": _FULL_WIDTH, "Hant": _FULL_WIDTH, "Jpan": [(0.7, r",(?!\d)", "、"), *_FULL_WIDTH],
    "Thai": _UNSPACED, "Laoo": _UNSPACED, "Khmr": _UNSPACED, "Mymr": _UNSPACED,
    "es": [(0.9, r"^([^¿]*\?)$", r"¿\1"), (0.9, "^([^¡]*!)$", r"¡\1")],
    # The word lists have lost these to case folding.
    "de": [(0.3, "(?<=[aeiouäöü])ss", "ß")],
    "tr": [(0.6, "I", "İ")],
}  # fmt: skip
_ZEROS = {
    "Arab": "٠", "fa": "۰", "ur": "۰", "ps": "۰", "Deva": "०", "Beng": "০", "Gujr": "૦",
    "Guru": "੦", "Thai": "๐", "Laoo": "໐", "Khmr": "០", "Mymr": "၀", "Tibt": "༠",
}  # fmt: skip
TATWEEL = "\N{ARABIC TATWEEL}"  # stretches a join
# Vowel marks, which print sometimes has and spelling does not. The commoner are repeated.
_VOWELS = {
    "Arab": "\u064e\u064e\u064e\u064f\u064f\u0650\u0650\u0651\u0651\u0652\u064b\u064b\u064c\u064d",
    "Hebr": "\u05b0\u05b4\u05b5\u05b6\u05b7\u05b8\u05b9\u05bb\u05bc",
}


@dataclass(frozen=True)
class Language:
    code: str
    script: str  # by ISO 15924
    words: list[str]
    shares: Floats  # of each word
    letters: str
    is_guest: bool = False  # the English that signs and books in other scripts quote

    @property
    def habits(self) -> list[Habit]:
        return _HABITS.get(self.script, []) + _HABITS.get(self.code, [])

    @property
    def digits(self) -> str:
        """Its own, beside 0 to 9."""
        zero = _ZEROS.get(self.code, _ZEROS.get(self.script))
        return "".join(chr(ord(zero) + n) for n in range(10)) if zero else ""

    @property
    def vowels(self) -> str:
        return _VOWELS.get(self.script, "")

    @property
    def silent(self) -> str:
        """What may be drawn, and is left out of labels."""
        return self.vowels + TATWEEL * (self.script == "Arab")

    @property
    def alphabet(self) -> str:
        signs = "".join(c for _, _, new in self.habits for c in new if not c.isascii())
        return string.digits + string.punctuation + "«»€°" + self.letters + self.digits + signs


def standard_code(code: str) -> tuple[str, str]:
    """The shortest code for the language, and its script."""
    import langcodes

    if not langcodes.tag_is_valid(code):
        raise UsageError(f"Unknown language {code!r}. Give its ISO 639 code, such as ar, hi or ru.")
    tag = langcodes.get(langcodes.standardize_tag(code, macro=True))
    script, name = str(tag.maximize().script), str(tag.language)
    return (name if langcodes.get(name).maximize().script == script else f"{name}-{script}"), script


def load_languages(codes: Sequence[str], listed: list[str]) -> list[Language]:
    """The `listed` words go to the language whose script they are in, as half of its words."""
    languages = [_packaged(*each) for each in dict.fromkeys(map(standard_code, codes))]
    takers = sorted(languages, key=lambda each: bool(each.words))  # those without a list first
    own: dict[str, list[str]] = {language.code: [] for language in languages}
    for entry in listed:
        letter = max(filter(str.isalpha, entry), default="")
        taker = next((each for each in takers if _is_in(each.script, letter)), takers[0])
        own[taker.code].append(entry)
    languages = [_with_own(language, own[language.code]) for language in languages]
    if all(language.script not in EUROPEAN for language in languages):
        words = english_words()[:20_000]
        languages.append(Language("en", "", words, by_rank(words), string.ascii_letters, True))
    return languages


@cache
def _packaged(code: str, script: str) -> Language:
    name = _LIST_OF.get(code, code)
    words = common_words(name, WORDS) if name in listed_languages() else []
    for wrong, right in [(JOINERS[1], ""), *_RESPELT.get(code, [])]:
        words = re.sub(f"(?m){wrong}", right, "\n".join(words)).splitlines()
    counts: Counter[str] = Counter()
    for word, share in zip(words[:30_000], by_rank(words).tolist(), strict=False):
        for char in word:
            counts[char] += share
    own = {c: n for c, n in counts.items() if _is_in(script, c) and (c.isalpha() or is_mark(c))}
    least = sum(own.values()) * (_RARE if len(own) < 1000 else _RARE_AMONG_THOUSANDS)
    letters = {char for char in [*own, JOINERS[0]] if counts[char] > least}
    letters |= set(CHARSETS["lower"] if script == "Latn" and words else _RARE_BUT_OWN.get(code, ""))
    spelling = letters | set("'-")
    words = [w for w in words if spelling.issuperset(w) and w[:1].isalpha()]
    return Language(code, script, words, by_rank(words), with_capitals("".join(letters)))


def _with_own(language: Language, listed: list[str]) -> Language:
    letters = with_capitals("".join(c for c in set("".join(listed)) if is_word("a" + c)))
    if not (letters or language.words):
        raise UsageError(
            f"No word list for {language.code} comes with scenetext. Give one with --wordlist."
        )
    if not listed:
        return language
    shares = np.append(language.shares, np.full(len(listed), 1 / len(listed)))
    letters = "".join(sorted(set(language.letters + letters)))
    return replace(
        language, words=language.words + listed, shares=shares / shares.sum(), letters=letters
    )


def with_capitals(letters: str) -> str:
    """In order. The capital of ΐ has a loose accent, so it has none here."""
    capitals = (capital for char in letters if len(capital := compose(char.upper())) == 1)
    return "".join(sorted({*letters, *capitals}))


def _is_in(script: str, char: str) -> bool:
    from fontTools.unicodedata import script_name

    names = _SCRIPTS.get(script) or (script_name(script, "").upper(),)
    return bool(char) and script_of(char) in names

"""Named alphabets, and what is known about their characters."""

import re
import string
import unicodedata
from collections.abc import Collection
from itertools import filterfalse

from scenetext.core.errors import UsageError

MAX_ALPHABET = 30_000
UNKNOWN = "\N{REPLACEMENT CHARACTER}"  # labels a character that is outside the alphabet


def _span(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


def _both_cases(lower: str) -> str:
    return lower.upper() + lower


_ALNUM = string.digits + string.ascii_uppercase + string.ascii_lowercase
# Left out: ligatures, and letters that no living spelling uses.
_LATIN_LETTERS = "".join(c for c in _span("À", "ž") if c.isalpha() and c not in "ĲĳĸĿŀŉ")

# Also left out: what looks just like another letter (Ð is Đ, Ţ is Ț), and what Europe does not use.
_EUROPEAN_LETTERS = "".join(c for c in _LATIN_LETTERS if c not in "ÐŢţĨĩŨũŌōŎŏĔĕĬĭŖŗ") + "ȘșȚț"

CHARSETS = {
    "digits": string.digits,
    "upper": string.ascii_uppercase,
    "lower": string.ascii_lowercase,
    "upper-digits": string.digits + string.ascii_uppercase,
    "alnum": _ALNUM,
    "ascii": _ALNUM + string.punctuation,
    "czech": _ALNUM + _both_cases("áčďéěíňóřšťúůýž"),
    "latin-ext": _ALNUM + _LATIN_LETTERS + "ȘșȚț",
    "european": _ALNUM + string.punctuation + _EUROPEAN_LETTERS + "€£¥¢°§×÷±²³½µ©®«»¿¡",
    "cyrillic": string.digits + _both_cases(_span("а", "я") + "ёєіїґўђјљњћџ"),
    "greek": string.digits + _both_cases("αβγδεζηθικλμνξοπρστυφχψωάέήίόύώ") + "ς",
}

# Characters that a crop alone often cannot tell apart.
_LOOK_ALIKES = (
    "0OoОоΟο", "1Il|ІіΙι", "AАΑ", "BВвΒ", "CcСс", "EЕΕ", "HНнΗ", "JЈ", "KКкΚκ", "MМмΜ", "NΝ",
    "PpРрΡρ", "Ss", "TТтΤ", "Uuυ", "Vvν", "Ww", "XxХхΧχ", "YΥ", "ZzΖ", "aаα", "eе", "jј", "yуУ",
)  # fmt: skip
_TWINS = {char: group for group in _LOOK_ALIKES for char in group}

JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"  # part of spelling, with no ink
# Marks of direction and of line breaks, which editors slip into text and no picture shows.
_UNSEEN = re.compile("[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")


# The published method's smaller alphabets: each maps characters to the one they merge with.
_MERGES = {
    62: {},
    51: str.maketrans("ciosuvwxz0l", "CIOSUVWXZOI"),
    36: str.maketrans(string.ascii_lowercase, string.ascii_uppercase),
}


def merge(text: str, classes: int) -> str:
    """`text` in the 62-, 51- or 36-class alphabet."""
    return text.translate(_MERGES[classes])


def look_alikes(char: str) -> str:
    """`char` and the characters that share its shape."""
    return _TWINS.get(char, char)


def stand_ins(permitted: Collection[str]) -> dict[str, str]:
    """Where O is ruled out, what looks like O is a 0: each such character, and what it can be."""
    groups = dict.fromkeys(map(look_alikes, permitted))
    heirs = {group: "".join(char for char in group if char in permitted) for group in groups}
    return {char: heirs[group] for group in groups for char in group if char not in permitted}


def compose(text: str) -> str:
    """`text` with each accent joined to its letter, however it was typed."""
    return text if text.isascii() else unicodedata.normalize("NFC", _UNSEEN.sub("", text))


def is_mark(char: str) -> bool:
    """Whether it belongs to the character before it, as a vowel sign does."""
    return unicodedata.category(char)[0] == "M" or char in JOINERS


def script_of(char: str) -> str:
    """The first word of its Unicode name, such as LATIN, ARABIC or CJK."""
    return unicodedata.name(char, "").partition(" ")[0]


def lettering(text: str) -> str:
    """Its letters and digits, with their marks."""
    return text if text.isalnum() else "".join(c for c in text if c.isalnum() or is_mark(c))


def word_parts(text: str) -> tuple[str, ...]:
    """The punctuation before, the word, and the punctuation after."""
    signs = "".join(set(text).difference(lettering(text)))
    word = text.strip(signs)
    return text.partition(word) if word else (text, "", "")


def is_word(text: str) -> bool:
    """Whether it has only letters and their marks."""
    return text.isalpha() or "".join(filterfalse(is_mark, text)).isalpha()


def spell(chars: str, most: int = 40) -> str:
    """Characters as they appear in a message."""
    shown = " ".join(c if c.isprintable() else f"U+{ord(c):04X}" for c in chars[:most])
    return shown + (f" and {len(chars) - most:,} more" if len(chars) > most else "")


def spell_out(chars: str) -> str:
    """With their Unicode names, for where a Latin A may have been typed for a Cyrillic one."""
    named = (f"{spell(char)} ({unicodedata.name(char, 'unnamed').lower()})" for char in chars[:5])
    return ", ".join(named) + (f" and {len(chars) - 5:,} more" if len(chars) > 5 else "")


def refuse_ranges(option: str, chars: str) -> None:
    """As typed, 0-9 would be three characters, which is never what was meant."""
    for first, last in re.findall(r"(\w)-(?=(\w))", chars):
        if unicodedata.category(first) == unicodedata.category(last) and ord(last) > ord(first) + 1:
            raise UsageError(
                f"{option} lists every character, and takes no range such as {first}-{last}. "
                "For a hyphen, put it last."
            )


def resolve(charset: str, chars: str = "") -> str:
    """The alphabet that `chars`, or else the named set, asks for."""
    if not chars:
        if charset not in CHARSETS:
            raise UsageError(f"Unknown charset {charset!r}. Choose from {', '.join(CHARSETS)}.")
        return CHARSETS[charset]
    # A list of marks is no text, and composing would merge or reorder them.
    pieces = chars if any(map(is_mark, compose(chars))) else [chars]
    alphabet = "".join(dict.fromkeys("".join("".join(map(compose, pieces)).split())))
    if not 0 < len(alphabet) <= MAX_ALPHABET:
        raise UsageError(
            f"An alphabet has 1 to {MAX_ALPHABET:,} visible characters; got {len(alphabet):,}."
        )
    if hidden := "".join(c for c in alphabet if is_invisible(c)):
        raise UsageError(f"Cannot draw {spell(hidden)}, which is invisible. Leave it out.")
    return alphabet


def is_invisible(char: str) -> bool:
    return unicodedata.category(char) == "Cf" and char not in JOINERS

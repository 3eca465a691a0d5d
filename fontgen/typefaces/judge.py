"""The audit's rules on shapes: symbols that pose as letters, and letters in the wrong case."""

import string
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from scenetext.core.alphabets import look_alikes, script_of
from scenetext.core.arrays import Floats, Pixels
from scenetext.fontgen.typefaces.shapes import RIVALS, Reference, describe, solid
from scenetext.fontgen.typefaces.verdict import Fault


class Script(NamedTuple):
    lower: str
    telling: str  # the letters whose two cases differ in shape


_SCRIPTS = {
    "LATIN": Script(string.ascii_lowercase, "abdeghnqrt"),
    "CYRILLIC": Script("абвгдежзиклмнопрстуфхцчшщыэюя", "абе"),
    "GREEK": Script("αβγδεζηθικλμνξοπρστυφχψω", "αγδελμνξσω"),
}

# A glyph's gap is how much more it looks like a rival than like its own character.
# Over a group, the median is under 0.08 for script and blackletter faces, and over 0.3 for symbols.
LETTERING_GAP = 0.09
LETTERING_LIKENESS = 0.45
TOLERATED_GAP = 0.33  # for one glyph in a group of lettering
TOLERATED_LIKENESS = 0.3
ODD_ONE_OUT = 0.38  # how much less like itself than the rest of its group a glyph may be
UNMISTAKABLE = 0.82  # a likeness at which a glyph simply is that character
PLAIN_SHARE = 0.8  # with fewer glyphs recognised, a face may be hollow or dotted


def witnesses(alphabet: str) -> str:
    """The alphabet, and the characters by whose company its own are judged."""
    lower = "".join(_SCRIPTS[name].lower for name in _scripts(alphabet))
    bases = "".join(map(base_letter, alphabet))
    return "".join(dict.fromkeys(alphabet + bases + string.digits + lower + lower.upper()))


def base_letter(char: str) -> str:
    first, *marks = list(unicodedata.normalize("NFD", char))
    return first if marks and all(map(unicodedata.combining, marks)) else char


def judge_shapes(glyphs: Mapping[str, Pixels], reference: Reference) -> dict[str, Fault]:
    """The faults of those `glyphs` for which the reference has examples."""
    glyphs = {char: glyph for char, glyph in glyphs.items() if char in reference.chars}
    if not glyphs:
        return {}
    shapes = _Shapes(glyphs, reference)
    faults = shapes.symbols(string.digits)
    for name in _scripts("".join(glyphs)):
        script = _SCRIPTS[name]
        letters = [char for char in glyphs if script_of(char) == name]
        for group, is_case in ((script.lower, str.islower), (script.lower.upper(), str.isupper)):
            faults |= shapes.symbols(group, "".join(filter(is_case, letters)))
        faults = shapes.wrong_case(script, letters) | faults

    # Punctuation is too plain to recognise one by one, so it shares the fate of the letters.
    signs = "".join(char for char in glyphs if not char.isalnum())
    letters = [char for char in glyphs if char in string.ascii_letters]
    if letters and all(faults.get(char) == Fault.SYMBOL for char in letters):
        faults |= {char: Fault.SYMBOL for char in signs if not shapes.is_recognised(char)}
        digits = [char for char in glyphs if char in string.digits]
        if sum(map(shapes.is_recognised, digits)) < PLAIN_SHARE * len(digits):
            faults |= dict.fromkeys(digits, Fault.SYMBOL)
    else:
        faults |= {char: Fault.SYMBOL for char in signs if shapes.gap[char] > 1.5 * TOLERATED_GAP}
    return faults


class _Shapes:
    def __init__(self, glyphs: Mapping[str, Pixels], reference: Reference) -> None:
        self.glyphs = glyphs
        self.column = {char: i for i, char in enumerate(reference.chars)}
        self.rivals = sum(char in RIVALS for char in reference.chars)
        self._compare(reference.likeness(describe(list(glyphs.values()))))
        if (plain := sum(map(self.is_recognised, glyphs))) < PLAIN_SHARE * len(glyphs):
            drawn = self.table
            self._compare(reference.likeness(describe(list(map(solid, glyphs.values())))))
            if sum(map(self.is_recognised, glyphs)) <= plain:
                self._compare(drawn)

    def _compare(self, table: Floats) -> None:
        self.table = table
        self.likeness = dict(zip(self.glyphs, table, strict=True))
        self.own = {
            char: self._like(char, look_alikes(char) + char.swapcase()) for char in self.glyphs
        }
        best = dict(zip(self.glyphs, table[:, : self.rivals].max(axis=1), strict=True))
        self.gap = {char: best[char] - own for char, own in self.own.items()}

    def _like(self, char: str, others: str) -> float:
        columns = [self.column[other] for other in others if other in self.column]
        return float(self.likeness[char][columns].max())

    def is_recognised(self, char: str) -> bool:
        return bool(self.gap[char] < LETTERING_GAP and self.own[char] > LETTERING_LIKENESS)

    def symbols(self, group: str, dependants: str = "") -> dict[str, Fault]:
        """A group that is mostly symbols is rejected whole: its few likenesses are accidents."""
        members = [char for char in dict.fromkeys(group + dependants) if char in self.glyphs]
        voters = [char for char in group if char in self.glyphs] or members
        gap, own = np.median([(self.gap[c], self.own[c]) for c in voters] or [(1, 0)], axis=0)
        if gap < LETTERING_GAP and own > LETTERING_LIKENESS:
            members = [char for char in members if self._is_something_else(char, usual=own)]
        return dict.fromkeys(members, Fault.SYMBOL)

    def _is_something_else(self, char: str, usual: float) -> bool:
        own, gap = self.own[char], self.gap[char]
        is_rival = own + gap > UNMISTAKABLE and gap > 2 * LETTERING_GAP
        stands_out = own < usual - ODD_ONE_OUT and gap > LETTERING_GAP
        return bool(is_rival or stands_out or gap > TOLERATED_GAP or own < TOLERATED_LIKENESS)

    def wrong_case(self, script: Script, letters: list[str]) -> dict[str, Fault]:
        def posing(telling: str, margin: float) -> list[str]:
            present = (c for c in telling if c in self.glyphs and c.swapcase() in self.column)
            return [c for c in present if self._like(c, c.swapcase()) > self._like(c, c) + margin]

        def share(telling: str) -> float:
            return len(posing(telling, 0.05)) / (sum(char in self.glyphs for char in telling) or 1)

        lower, upper = ("".join(filter(is_case, letters)) for is_case in (str.islower, str.isupper))
        faults = dict.fromkeys(posing(lower, 0.2), Fault.CAPITAL)
        # Handwriting may enlarge an a or an n for a capital, so only one of the same size is wrong.
        faults |= {
            c: Fault.LOWER_CASE for c in posing(upper, 0.1) if self._is_as_tall(c, c.lower())
        }
        # One case posing as the other takes c, o, s and their like with it.
        if share(script.telling) >= 0.35:
            faults |= dict.fromkeys(lower, Fault.CAPITAL)
        if share(script.telling.upper()) >= 0.6:
            faults |= dict.fromkeys(upper, Fault.LOWER_CASE)
        for char in lower:
            is_copy = np.array_equal(self.glyphs[char], self.glyphs.get(char.upper(), []))
            if is_copy and (char.upper() not in faults or posing(char, 0)):
                faults[char] = Fault.CAPITAL
        return faults

    def _is_as_tall(self, char: str, other: str) -> bool:
        return len(self.glyphs[char]) < 1.1 * len(self.glyphs.get(other, []))


def _scripts(chars: str) -> list[str]:
    used = set(map(script_of, chars)) | {"LATIN"}
    return [name for name in _SCRIPTS if name in used]

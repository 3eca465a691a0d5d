"""The audit of one font file, from its tables and its rendered glyphs."""

import hashlib
import logging
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

from fontTools import agl

from scenetext.core.alphabets import JOINERS, look_alikes
from scenetext.core.arrays import Pixels
from scenetext.fontgen.typefaces.faces import Face, draw, open_face, read_faces
from scenetext.fontgen.typefaces.judge import base_letter, judge_shapes, witnesses
from scenetext.fontgen.typefaces.shapes import (
    SIZE,
    Reference,
    describe,
    load_reference,
    prepare_reference,
)
from scenetext.fontgen.typefaces.shaping import unshaped
from scenetext.fontgen.typefaces.verdict import Fault, Verdict

_OUTLINES = {"glyf", "CFF ", "CFF2"}
_COLOUR = {"CBDT", "sbix", "COLR", "SVG "}
_BITMAP_SUFFIXES = (".bdf", ".pcf", ".pcf.gz", ".fon")
_UNMAPPED = "\U0010fffe"  # a non-character: drawing it shows the missing-glyph box
_INKLESS = str.maketrans(dict.fromkeys(JOINERS))
_MOST_SHARING_A_GLYPH = 2
_MOST_NAMED_GLYPHS = 15_000  # larger fonts only number their glyphs, and that is slow to read

logging.getLogger("fontTools").setLevel(logging.ERROR)  # old fonts draw many harmless complaints


class Examiner:
    """Call it with a path, in a process that can be lost."""

    def __init__(self, alphabet: str) -> None:
        self.alphabet, self.chars = alphabet, witnesses(alphabet.translate(_INKLESS))
        self._reference_file = prepare_reference(self.chars)

    @cached_property
    def reference(self) -> Reference:
        return load_reference(self._reference_file, self.chars)

    def __call__(self, path: Path) -> list[Verdict]:
        if path.name.lower().endswith(_BITMAP_SUFFIXES):
            return [Verdict(str(path), problem="bitmap-only font")]
        if path.is_dir():
            return [Verdict(str(path), problem="link to a folder already searched")]
        verdicts = []
        try:
            for face, tables in read_faces(path):
                verdicts.append(self._examine(face, tables))
        except Exception as error:  # a damaged font can raise anything
            cause = str(error).partition("\n")[0] or type(error).__name__
            verdicts.append(Verdict(str(path), problem=f"not a readable font: {cause}"))
        return verdicts

    def _examine(self, face: Face, tables: Any) -> Verdict:
        if (count := tables["maxp"].numGlyphs) > _MOST_NAMED_GLYPHS:
            tables.setGlyphOrder(list(map(str, range(count))))
        if problem := _problem(tables):
            return Verdict(face.path, face, problem=problem)
        names = tables.getBestCmap()
        glyphs, faults = _draw_all(face, [char for char in self.chars if ord(char) in names])
        faults |= {char: Fault.MISSING for char in self.chars if ord(char) not in names}
        doubts = judge_shapes(glyphs, self.reference)
        doubts |= {char: Fault.MISNAMED for char in glyphs if _is_misnamed(char, names[ord(char)])}
        for char, glyph in glyphs.items():
            if (base := base_letter(char)) != char and base in glyphs:
                if _identity(glyph) == _identity(glyphs[base]):
                    doubts[char] = Fault.UNACCENTED
                elif base in doubts:
                    doubts[char] = doubts[base]
        faults |= doubts | dict.fromkeys(unshaped(face, "".join(glyphs)), Fault.UNSHAPED)

        rejected: dict[Fault, str] = defaultdict(str)
        fingerprint = hashlib.sha256(repr((face.axes, Fault.UNSHAPED in faults.values())).encode())
        for char in self.alphabet:
            if char in faults:
                rejected[faults[char]] += char
            if char in glyphs:
                fingerprint.update(char.encode() + _identity(glyphs[char]))
        usable = "".join(char for char in self.alphabet if char not in faults)
        return Verdict(face.path, face, usable, dict(rejected), "", fingerprint.hexdigest()[:20])


def _problem(tables: Any) -> str:
    present = set(tables.keys())
    if present & _COLOUR:
        return "colour font"
    if not present & _OUTLINES:
        return "bitmap-only font"
    if "cmap" not in present or not tables.getBestCmap():
        return "symbol font: it has no Unicode character map"
    return ""


def _draw_all(face: Face, chars: list[str]) -> tuple[dict[str, Pixels], dict[str, Fault]]:
    """The glyphs that show something of their own, and the faults of the rest."""
    font = open_face(face, SIZE)
    glyphs = {char: bitmap.coverage for char in chars if (bitmap := draw(font, char))}
    faults = {char: Fault.BLANK for char in chars if char not in glyphs}
    sharing = defaultdict(list)
    for char, glyph in glyphs.items():
        sharing[_identity(glyph)].append(char)
    box = draw(font, _UNMAPPED)
    for group in sharing.values():
        unlike = {look_alikes(base_letter(char).upper()[0]) for char in group}
        if len(unlike) > _MOST_SHARING_A_GLYPH or (
            box and _is_copy(glyphs[group[0]], box.coverage)
        ):
            faults |= dict.fromkeys(group, Fault.PLACEHOLDER)
    return {char: glyph for char, glyph in glyphs.items() if char not in faults}, faults


def _is_copy(glyph: Pixels, other: Pixels) -> bool:
    """Equal but for where it stands."""
    if max(abs(a - b) for a, b in zip(glyph.shape, other.shape, strict=True)) > 2:
        return False
    first, second = describe([glyph, other])
    return bool(first @ second > 0.985)


def _identity(glyph: Pixels) -> bytes:
    return repr(glyph.shape).encode() + glyph.tobytes()


def _is_misnamed(char: str, glyph_name: str) -> bool:
    """Whether the font itself calls this letter or digit something else, such as `alpha`."""
    declared = agl.toUnicode(glyph_name)
    is_plain = char.isascii() and char.isalnum() and len(declared) == 1 and declared.isprintable()
    return (
        is_plain
        and declared.lower() not in look_alikes(char).lower() + look_alikes(char.swapcase()).lower()
    )

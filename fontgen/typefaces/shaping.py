"""From text to glyphs, by HarfBuzz: joining forms, conjuncts, marks, ligatures and kerning."""

import re
import struct
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise, product

import numpy as np
import uharfbuzz as hb

from scenetext.core.alphabets import is_mark, script_of
from scenetext.core.directions import has_right_to_left, is_reordered, visual_order
from scenetext.fontgen.typefaces.faces import UNIT, Face, cut_down, open_font

# Lengths are pixels, rightwards and downwards.
SHAPED = np.dtype(
    [
        ("glyph", "i4"),
        ("chars", "i4"),  # that its cluster stands for, if it is the last glyph of that; or 0
        ("advance", "f4"),
        ("x", "f4"),  # from the pen
        ("y", "f4"),
    ]
)
pack = struct.Struct("=iifff").pack

# Scripts that are wrong unless a font's own rules shape them, by how their letters' names begin.
_SHAPED_SCRIPTS = (
    "ADLAM", "ARABIC", "BALINESE", "BENGALI", "DEVANAGARI", "GUJARATI", "GURMUKHI", "JAVANESE",
    "KANNADA", "KHMER", "MALAYALAM", "MANDAIC", "MONGOLIAN", "MYANMAR", "NKO", "ORIYA", "SINHALA",
    "SYRIAC", "TAMIL", "TELUGU", "TIBETAN",
)  # fmt: skip
_JOINED_SCRIPTS = (
    "ADLAM", "ARABIC", "BENGALI", "DEVANAGARI", "GURMUKHI", "MANDAIC", "MONGOLIAN", "NKO", "SYRIAC",
)  # fmt: skip
_EUROPEAN = "!-\u058f\u1d00-\u1fff"  # the alphabets that shape alike, and ASCII's signs
_SIMPLE = re.compile(f"[{_EUROPEAN}]+")
_PIECES = re.compile(f"{_SIMPLE.pattern}|[^ {_EUROPEAN}]+| ")


def pieces(text: str) -> Iterator[tuple[str, bool]]:
    """From the left: each space and each word, or its part in one script, and if it runs back."""
    if not is_reordered(text):
        yield from ((piece, False) for piece in _PIECES.findall(text))
        return
    for from_right, places in groupby(visual_order(text), lambda place: place.from_right):
        run = "".join(text[place.source] for place in places)
        way = -1 if from_right else 1
        yield from ((piece[::way], from_right) for piece in _PIECES.findall(run))


def shape(font: hb.Font, piece: str, from_right: bool = False, first: int = 0) -> bytes:
    """SHAPED records from the left. The font's glyphs are numbered from `first`."""
    buffer = hb.Buffer()
    buffer.add_str(piece)
    buffer.direction = "rtl" if from_right else "ltr"
    buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
    buffer.guess_segment_properties()
    # In Latin fonts, contextual forms make an arrow of -> and a × of x, so labels would be false.
    hb.shape(font, buffer, {"calt": not _SIMPLE.match(piece)})
    glyphs = buffer.glyph_infos
    clusters = [glyph.cluster for glyph in glyphs]
    ends = dict(pairwise([*sorted(clusters), len(piece)]))
    records = []
    for glyph, at, own, following in zip(
        glyphs, buffer.glyph_positions or (), clusters, [*clusters[1:], None], strict=False
    ):
        chars = 0 if following == own else ends[own] - own
        moves = at.x_advance / UNIT, at.x_offset / UNIT, -at.y_offset / UNIT
        records.append(pack(first + glyph.codepoint, chars, *moves))
    return b"".join(records)


def joined_letters(alphabet: str) -> set[str]:
    """Those that touch their neighbours, and so cannot be spaced out."""
    return {char for char in alphabet if script_of(char) in _JOINED_SCRIPTS and char.isalpha()}


def unshaped(face: Face, chars: str) -> str:
    """Those of `chars` whose script needs forms that the font does not give."""
    if not (scripts := set(map(script_of, chars)).intersection(_SHAPED_SCRIPTS)):
        return ""
    font, failed = open_font(cut_down(face, chars), 1), ""  # as the atlas will have it
    parts = unicodedata.normalize("NFD", chars)
    plain = {0, *(font.get_nominal_glyph(ord(char)) for char in parts + chars)}
    for script in sorted(scripts):
        own = [char for char in chars if script_of(char) == script and not char.isdigit()]
        letters = [char for char in own if char.isalpha()]
        marks = [char for char in own if is_mark(char) and not unicodedata.decomposition(char)]
        words = (a + mark + a for a, mark in product(letters, ["", *marks]))
        shaped = (np.frombuffer(shape(font, w, has_right_to_left(w)), SHAPED) for w in words)
        # Only a whole script is judged, since a few letters may well have no other forms.
        if len(letters) > 20 and all(plain.issuperset(each["glyph"].tolist()) for each in shaped):
            failed += "".join(own)
    return failed

"""The letters of dot-matrix printers and signs, five dots by seven. No font package has them."""

from pathlib import Path

import numpy as np

from scenetext.core.storage import atomic, cache_folder, digest
from scenetext.fontgen.typefaces.builder import Polygon, build_font

# Each character, and then its rows from the top: five bits each, as a digit in base 32.
_ENTRIES = """
0ehjlphe 14c4444e 2eh1248v 3v2421he 426aiv22 5vgu11he 668guhhe 7v124888 8ehhehhe 9ehhf12c
Aehhhvhh Buhhuhhu Cehggghe Dsihhhis Evgguggv Fvgguggg Gehgnhhf Hhhhvhhh Ie44444e J72222ic
Khikokih Lggggggv Mhrllhhh Nhhpljhh Oehhhhhe Puhhuggg Qehhhlid Ruhhukih Sfgge11u Tv444444
Uhhhhhhe Vhhhhha4 Whhhllla Xhha4ahh Yhhha444 Zv1248gv a00e1fhf bggmphhu c00egghe d11djhhf
e00ehvge f698s888 g0fhhf1e hggmphhh i40c444e j20622ic kggikoki lc44444e m00qllhh n00mphhh
o00ehhhe p00uhugg q00djf11 r00mpggg s00ege1u t88s8896 u00hhhjd v00hhha4 w00hhlla x00ha4ah
y00hhf1e z00v248v .00000cc ,0000c48 :0cc0cc0 -000v000 /01248g0 +044v440 %op248j3 $4fke5u4
(2488842 )8422248 !4444004 #aavavaa *04lel40 =00v0v00 'c480000 &cik8lid ?eh12404
"""
GLYPHS = {entry[0]: entry[1:] for entry in _ENTRIES.split()}
_ROW = 100  # in a 1,000-unit em
# The distance between columns, a dot's radius, and its corners.
_STYLES = ((100, 42, 12), (100, 60, 4), (80, 54, 12), (95, 72, 4), (115, 50, 12))


def dot_fonts() -> list[Path]:
    paths = []
    for number, style in enumerate(_STYLES, 1):
        paths.append(path := cache_folder("meters/Dots") / f"{digest(style, _ENTRIES)}.ttf")
        if not path.exists():
            glyphs = {char: _dots(rows, *style) for char, rows in GLYPHS.items()}
            with atomic(path) as scratch:
                build_font(scratch, "Dot Matrix", str(number), glyphs, round(6.3 * style[0]))
    return paths


def _dots(rows: str, pitch: int, radius: int, corners: int) -> list[Polygon]:
    turns = -(np.arange(corners) + 0.5) * 2 * np.pi / corners
    dot = radius * np.column_stack([np.cos(turns), np.sin(turns)])
    return [
        (dot + np.array([(column + 1) * pitch, (6.5 - row) * _ROW])).round().tolist()
        for row, bits in enumerate(rows)
        for column in range(5)
        if int(bits, 32) & 16 >> column
    ]

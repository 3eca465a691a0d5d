"""The number on a display, in segments or in dots, as polygons in a row of cells."""

from typing import NamedTuple

import numpy as np

from scenetext.core.arrays import Floats
from scenetext.fontgen.chance import Luck
from scenetext.fontgen.typefaces.dots import GLYPHS
from scenetext.fontgen.typefaces.meters import LIT, VARIANTS, segments

_SQUARE = np.array([(-1, -1), (0, -1.2), (1, -1), (1, 1), (0, 1.2), (-1, 1)]) / 2  # as a hexagon
_SEGMENTS = dict(zip("0123456789- ", (*LIT, "g", ""), strict=True))


class Number(NamedTuple):
    """Hexagons, (count, 6, 2), for a height of 1 and with y downwards."""

    lit: Floats
    unlit: Floats
    width: float


def set_number(text: str, spare: int, luck: Luck) -> Number:
    """After `spare` cells that show nothing."""
    is_matrix = luck.chance(0.06) or not set(text) <= {*_SEGMENTS, ".", ":"}
    width, stroke = luck.uniform(0.36, 0.66), luck.log_uniform(0.045, 0.17)
    shapes, lit = _dots(width, luck) if is_matrix else _bars(width, stroke, luck)
    gap = luck.log_uniform(0.08, 0.34)
    # Decimals may be smaller, and then the point is not always there to be seen.
    small = luck.uniform(0.33, 0.9) if luck.chance(0.35) else 1
    dot_size = max(stroke * luck.uniform(0.5, 1.3), 0.042)
    dot = _SQUARE * dot_size
    is_raised, dot_room = small < 1 and luck.chance(0.15), luck.uniform(0, 0.2) * luck.chance(0.25)

    on, off, x, scale = [shapes[:0]], [shapes[:0]], 0.0, 1.0
    for char in " " * spare + text:
        if char in ".:":
            room = max(dot_room, 0.9 * dot_size - gap) + (char == ":") * luck.uniform(0.05, 0.2)
            heights = (0.3, 0.7) if char == ":" else [stroke * luck.uniform(0, 0.6)]
            if char == ":" or small > 0.8 or luck.chance(0.75):
                on += [dot[None] + (x + (room - gap) / 2, y) for y in heights]
            x, scale = x + room, small if char == "." else scale
            continue
        cell = shapes * scale + (x, (1 - scale) * is_raised)
        on.append(cell[lit.get(char, [])])
        off.append(cell)
        x += (width + gap) * scale
    slant = luck.chance(0.65) * luck.uniform(0.03, 0.24) * (not is_matrix)
    upright = np.array([[1, 0], [slant, -1]])
    lit_now, unlit = (np.concatenate(each) @ upright + (0, 1) for each in (on, off))
    return Number(lit_now, unlit, x - gap * scale + slant)


def _bars(width: float, stroke: float, luck: Luck) -> tuple[Floats, dict[str, list[int]]]:
    gap, point = luck.uniform(-0.01, 0.035), luck.choice([1, 1, luck.uniform(0.1, 1)])
    shapes = segments(width, stroke, gap + (1 - point) * stroke / 3, point, luck.uniform(0.9, 1.35))
    names = _SEGMENTS | {
        d: form for d, form in VARIANTS.items() if luck.chance(0.35 if d == "7" else 0.15)
    }
    lit = {char: ["abcdefg".index(name) for name in each] for char, each in names.items()}
    if luck.chance(0.08):  # fourteen segments: the middle bar is halved, and a star lies within
        middle = np.array([width / 2, 0.5])
        ends = [
            (x, y)
            for y in (0.5 - stroke, stroke - 0.5)
            for x in (stroke - width / 2, 0, width / 2 - stroke)
        ]
        rays = [_ray(middle + 0.15 * np.array(end), middle + end, 0.7 * stroke) for end in ends]
        halves = [
            _ray(middle + side * 0.02, middle + side * (width - stroke) / 2, stroke)
            for side in np.array([(-1, 0), (1, 0)])
        ]
        shapes = np.concatenate([shapes[:6], halves, rays])
        lit = {char: each + [7] * (6 in each) for char, each in lit.items()}
        lit["0"] += [10, 11] * luck.chance(0.5)
        lit["1"] += [10] * luck.chance(0.4)
    return shapes, lit


def _ray(start: Floats, end: Floats, stroke: float) -> Floats:
    along = end - start
    across = along[::-1] * (-1, 1) * stroke / np.hypot(*along)
    return np.asarray((start + end) / 2 + _SQUARE[:, 1:] / 1.2 * along + _SQUARE[:, :1] * across)


def _dots(width: float, luck: Luck) -> tuple[Floats, dict[str, list[int]]]:
    pitch = np.array([width / 5, 1 / 7])
    centres = np.array([(column + 0.5, 6.5 - row) for row in range(7) for column in range(5)])
    return (centres[:, None] + _SQUARE * luck.uniform(0.55, 1)) * pitch, _MATRIX[luck.chance(0.6)]


def _lit_dots(rows: str) -> list[int]:
    return [
        5 * row + x for row, bits in enumerate(rows) for x in range(5) if int(bits, 32) & 16 >> x
    ]


# With a slashed zero, and with a plain one.
_MATRIX = [
    {c: _lit_dots(rows) for c, rows in (GLYPHS | zero).items()} for zero in ({}, {"0": "ehhhhhe"})
]

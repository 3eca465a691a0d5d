"""The digits of meters, in seven segments and on wheels. No font package has them."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenetext.core.storage import atomic, cache_folder, digest
from scenetext.fontgen.typefaces.builder import Polygon, build_font

Path2D = list[tuple[float, float]]

HEIGHT = 700  # in a 1,000-unit em
# Segments a to g: clockwise from the top, then the middle bar.
_LIT = ("abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg")
_VARIANTS = {"6": "cdefg", "7": "abcf", "9": "abcfg"}


class _Style(NamedTuple):
    width: int
    stroke: int
    gap: int
    slant: float
    variants: str = ""  # the digits that take their other form


_SEGMENT_STYLES = (
    _Style(380, 80, 14, 0),
    _Style(340, 60, 10, 0.08, "7"),
    _Style(400, 105, 12, 0.1),
    _Style(330, 70, 24, 0),
    _Style(360, 85, 4, 0.05, "7"),
    _Style(300, 48, 14, 0.1),
    _Style(420, 70, 18, 0, "69"),
)


_WHEEL_STYLES = (
    _Style(400, 85, 0, 0, "134"),
    _Style(350, 105, 0, 0, "3469"),
    _Style(430, 70, 0, 0, "469"),
    _Style(330, 62, 0, 0, "1469"),
    _Style(440, 115, 0, 0, "14"),
    _Style(380, 80, 0, 0, "1369"),
)


def meter_fonts() -> list[Path]:
    paths = []
    for family, styles, digits in (
        ("Seven Segments", _SEGMENT_STYLES, _segment_digits),
        ("Counter Wheels", _WHEEL_STYLES, _wheel_digits),
    ):
        for number, style in enumerate(styles, 1):
            paths.append(path := cache_folder(f"meters/{family}") / f"{digest(style)}.ttf")
            if not path.exists():
                with atomic(path) as scratch:
                    build_font(scratch, family, str(number), digits(style), style.width + 130)
    return paths


def _segment_digits(style: _Style) -> dict[str, list[Polygon]]:
    half = style.stroke / 2
    left, right = half, style.width - half
    bottom, middle, top = half, HEIGHT / 2, HEIGHT - half
    ends = {
        "a": (left, top, right, top),
        "b": (right, middle, right, top),
        "c": (right, bottom, right, middle),
        "d": (left, bottom, right, bottom),
        "e": (left, bottom, left, middle),
        "f": (left, middle, left, top),
        "g": (left, middle, right, middle),
    }

    def bar(x0: float, y0: float, x1: float, y1: float) -> Polygon:
        start, end = style.gap, x1 - x0 + y1 - y0 - style.gap
        hexagon = [(start, 0.0), (start + half, half), (end - half, half)]
        hexagon += [(end, 0.0), (end - half, -half), (start + half, -half)]
        points = [(x0 + a, y0 + b) if y0 == y1 else (x0 - b, y0 + a) for a, b in hexagon]
        return [(round(40 + x + style.slant * y), round(y)) for x, y in points]

    lit = dict(zip("0123456789", _LIT, strict=True)) | {d: _VARIANTS[d] for d in style.variants}
    return {digit: [bar(*ends[name]) for name in names] for digit, names in lit.items()}


def _wheel_digits(style: _Style) -> dict[str, list[Polygon]]:
    """Engineers' lettering, drawn with a round pen along paths in a unit square."""

    def arc(y: float, reach: float, start: float, end: float, width: float = 0.5) -> Path2D:
        turns = np.radians(np.linspace(start, end, 15))
        return list(zip(0.5 + width * np.cos(turns), y + reach * np.sin(turns), strict=True))

    def either(digit: str, variant: list[Path2D], usual: list[Path2D]) -> list[Path2D]:
        return variant if digit in style.variants else usual

    bowl = arc(0.28, 0.28, 0, 360)
    six = either(
        "6", [bowl, [(0.04, 0.4), (0.62, 1)]], [bowl, [(0, 0.28), *arc(0.72, 0.28, 180, 35)]]
    )
    paths = {
        "0": [[*arc(0.72, 0.28, 0, 180), *arc(0.28, 0.28, 180, 360), (1, 0.72)]],
        "1": [[(0.1, 0.68) if "1" in style.variants else (0.35, 0.88), (0.65, 1), (0.65, 0)]],
        "2": [[*arc(0.75, 0.25, 165, -30), (0, 0), (1, 0)]],
        "3": either(
            "3",
            [[(0.03, 1), (0.95, 1), *arc(0.31, 0.31, 105, -155)]],
            [arc(0.77, 0.23, 160, -100, 0.46), arc(0.27, 0.27, 100, -160)],
        ),
        "4": either(
            "4",
            [[(0.5, 1), (0, 0.24), (1.05, 0.24)], [(0.76, 0.52), (0.76, 0)]],
            [[(0.15, 1), (0, 0.3), (1.05, 0.3)], [(0.76, 0.75), (0.76, 0)]],
        ),
        "5": [[(0.92, 1), (0.1, 1), *arc(0.32, 0.32, 145, -155)]],
        "6": six,
        "7": [[(0, 0.86 if "1" in style.variants else 0.99), (0, 1), (1, 1), (0.3, 0)]],
        "8": [arc(0.77, 0.23, 0, 360, 0.44), arc(0.27, 0.27, 0, 360)],
        "9": [[(1 - x, 1 - y) for x, y in path] for path in six],
    }
    return {digit: _stroked(strokes, style) for digit, strokes in paths.items()}


def _stroked(paths: list[Path2D], style: _Style) -> list[Polygon]:
    """For each step of the pen, the shape that it sweeps."""
    size = np.array([style.width, HEIGHT]) - style.stroke
    polygons: list[Polygon] = []
    for path in paths:
        for start, end in pairwise(np.array(path) * size + style.stroke / 2 + (40, 0)):
            turns = np.arctan2(*(end - start)[::-1]) + np.linspace(np.pi / 2, -np.pi / 2, 7)
            nib = np.column_stack([np.cos(turns), np.sin(turns)]) * style.stroke / 2
            polygons.append(np.vstack([end + nib, start - nib]).round().tolist())
    return polygons

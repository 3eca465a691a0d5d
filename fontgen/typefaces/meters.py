"""The digits of meters, in seven segments and on wheels. No font package has them."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenetext.core.arrays import Floats
from scenetext.core.storage import atomic, cache_folder, digest
from scenetext.fontgen.typefaces.builder import Polygon, build_font

Path2D = list[tuple[float, float]]

HEIGHT = 700  # in a 1,000-unit em
# Segments a to g: clockwise from the top, then the middle bar.
LIT = ("abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg")
VARIANTS = {"6": "cdefg", "7": "abcf", "9": "abcfg"}


class Style(NamedTuple):
    width: int
    stroke: int
    gap: int
    slant: float
    variants: str = ""  # the digits that take their other form


_SEGMENT_STYLES = (
    Style(380, 80, 14, 0),
    Style(340, 60, 10, 0.08, "7"),
    Style(400, 105, 12, 0.1),
    Style(330, 70, 24, 0),
    Style(360, 85, 4, 0.05, "7"),
    Style(300, 48, 14, 0.1),
    Style(420, 70, 18, 0, "69"),
)


_WHEEL_STYLES = (
    Style(400, 85, 0, 0, "134"),
    Style(350, 105, 0, 0, "3469"),
    Style(430, 70, 0, 0, "469"),
    Style(330, 62, 0, 0, "1469"),
    Style(440, 115, 0, 0, "14"),
    Style(380, 80, 0, 0, "1369"),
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


def _segment_digits(style: Style) -> dict[str, list[Polygon]]:
    shapes = segments(style.width / HEIGHT, style.stroke / HEIGHT, style.gap / HEIGHT) * HEIGHT
    points = np.stack([40 + shapes[..., 0] + style.slant * shapes[..., 1], shapes[..., 1]], axis=-1)
    bars = dict(zip("abcdefg", points.round().astype(int).tolist(), strict=True))
    lit = dict(zip("0123456789", LIT, strict=True)) | {d: VARIANTS[d] for d in style.variants}
    return {digit: [bars[name] for name in names] for digit, names in lit.items()}


def segments(
    width: float, stroke: float, gap: float, point: float = 1, upright: float = 1
) -> Floats:
    """(7, 6, 2): a to g as hexagons, for a digit of height 1, with y upwards.

    `point` is how far their ends stick out, and `upright` how much thicker the upright ones are.
    """
    half = stroke / 2
    left, right, bottom, middle, top = half, width - half, half, 0.5, 1 - half
    ends = [
        (left, top, right, top), (right, middle, right, top), (right, bottom, right, middle),
        (left, bottom, right, bottom), (left, bottom, left, middle), (left, middle, left, top),
        (left, middle, right, middle),
    ]  # fmt: skip
    bars = []
    for x0, y0, x1, y1 in ends:
        start, end, tip = gap, x1 - x0 + y1 - y0 - gap, half * point
        hexagon = [(start, 0.0), (start + tip, half), (end - tip, half)]
        hexagon += [(end, 0.0), (end - tip, -half), (start + tip, -half)]
        bars.append(
            [(x0 + a, y0 + b) if y0 == y1 else (x0 - b * upright, y0 + a) for a, b in hexagon]
        )
    return np.array(bars)


def _wheel_digits(style: Style) -> dict[str, list[Polygon]]:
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
    return {digit: stroked(strokes, style) for digit, strokes in paths.items()}


def stroked(paths: list[Path2D], style: Style) -> list[Polygon]:
    """For each step of the pen, the shape that it sweeps."""
    size = np.array([style.width, HEIGHT]) - style.stroke
    polygons: list[Polygon] = []
    for path in paths:
        for start, end in pairwise(np.array(path) * size + style.stroke / 2 + (40, 0)):
            turns = np.arctan2(*(end - start)[::-1]) + np.linspace(np.pi / 2, -np.pi / 2, 7)
            nib = np.column_stack([np.cos(turns), np.sin(turns)]) * style.stroke / 2
            polygons.append(np.vstack([end + nib, start - nib]).round().tolist())
    return polygons

"""Seven-segment digit fonts, built here because no font package has any."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fontgen.storage import atomic, cache_folder, digest

Polygon = Sequence[tuple[float, float]]

HEIGHT = 700  # in a 1,000-unit em
# Segments a to g: clockwise from the top, then the middle bar.
_LIT = ("abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg")
_VARIANTS = {"6": "cdefg", "7": "abcf", "9": "abcfg"}


class _Style(NamedTuple):
    width: int
    stroke: int
    gap: int
    slant: float
    variants: str = ""


_STYLES = (
    _Style(380, 80, 14, 0),
    _Style(340, 60, 10, 0.08, "7"),
    _Style(400, 105, 12, 0.1),
    _Style(330, 70, 24, 0),
    _Style(360, 85, 4, 0.05, "7"),
    _Style(300, 48, 14, 0.1),
    _Style(420, 70, 18, 0, "69"),
)


def segment_fonts() -> list[Path]:
    paths = []
    for number, style in enumerate(_STYLES, 1):
        path = cache_folder("segments") / f"{digest(style)}.ttf"
        if not path.exists():
            with atomic(path) as scratch:
                build_font(
                    scratch, "Seven Segments", str(number), _digits(style), style.width + 130
                )
        paths.append(path)
    return paths


def build_font(
    path: Path, family: str, style: str, glyphs: Mapping[str, Sequence[Polygon]], advance: int
) -> None:
    """Write a TrueType font whose characters are the given polygons."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    names = {char: f"uni{ord(char):04X}" for char in glyphs}
    outlines = {".notdef": TTGlyphPen(None).glyph()}
    for char, polygons in glyphs.items():
        pen = TTGlyphPen(None)
        for first, *rest in polygons:
            pen.moveTo(first)
            for point in rest:
                pen.lineTo(point)
            pen.closePath()
        outlines[names[char]] = pen.glyph()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({ord(char): name for char, name in names.items()})
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics(
        {name: (advance, getattr(glyph, "xMin", 0)) for name, glyph in outlines.items()}
    )
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": style})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


def _digits(style: _Style) -> dict[str, list[Polygon]]:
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

"""A TrueType font from polygons."""

from collections.abc import Mapping, Sequence
from pathlib import Path

type Polygon = Sequence[tuple[float, float]]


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

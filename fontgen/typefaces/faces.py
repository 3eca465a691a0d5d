"""A face: one font within a file, as its tables describe it and as HarfBuzz draws it."""

import io
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import msgspec
import numpy as np
import uharfbuzz as hb

from scenetext.core.arrays import Pixels
from scenetext.core.storage import stamp

UNIT = 64  # of a font's positions, in a pixel
# Glyphs that only vertical text, fractions or one language would use.
_UNUSED_FEATURES = (b"vert", b"vrt2", b"frac", b"numr", b"dnom", b"locl", b"rand", b"jalt")


class Axis(msgspec.Struct, frozen=True):
    tag: str
    low: float
    default: float
    high: float


class Face(msgspec.Struct, frozen=True):
    path: str
    index: int  # within a collection
    family: str
    style: str
    weight: float  # 400 is regular, 700 bold
    italic: bool
    axes: tuple[Axis, ...] = ()
    location: tuple[float, ...] = ()  # along `axes`, for one instance of a variable font

    @property
    def name(self) -> str:
        place = [
            f"{axis.tag}={value:g}"
            for axis, value in zip(self.axes, self.location, strict=False)
            if value != axis.default
        ]
        return " ".join([self.family, self.style, *place])


class Bitmap(NamedTuple):
    coverage: Pixels
    left: int  # from the pen, rightwards
    top: int  # from the baseline, downwards


def read_faces(path: Path) -> Iterator[tuple[Face, Any]]:
    """Each face in a file, with its fontTools tables."""
    from fontTools.ttLib import TTCollection, TTFont

    with path.open("rb") as file:
        is_collection = file.read(4) == b"ttcf"
        file.seek(0)
        fonts = TTCollection(file, lazy=True).fonts if is_collection else [TTFont(file, lazy=True)]
        for index, tables in enumerate(fonts):
            yield _describe(path, index, tables), tables


def _describe(path: Path, index: int, tables: Any) -> Face:
    names = tables.get("name")
    axes = tables["fvar"].axes if "fvar" in tables else []
    return Face(
        path=str(path),
        index=index,
        family=(names and (names.getDebugName(16) or names.getDebugName(1))) or path.stem,
        style=(names and (names.getDebugName(17) or names.getDebugName(2))) or "Regular",
        weight=float(tables["OS/2"].usWeightClass if "OS/2" in tables else 400),
        italic=bool(tables["head"].macStyle & 2) if "head" in tables else False,
        axes=tuple(Axis(a.axisTag, a.minValue, a.defaultValue, a.maxValue) for a in axes),
    )


# Where a variable font is sampled: weight, then width and slant from -1 (least) to 1 (most).
_SAMPLES = ((400, 0, 0), (700, 0, 0), (880, 0.4, 0), (550, -0.9, 0), (280, 0.7, -1))


def instances(face: Face) -> list[Face]:
    """The face itself or, if it is variable, a spread along its weight, width and slant."""
    found = {}
    for weight, width, slant in _SAMPLES[: 2 if face.italic else None]:
        place = {axis.tag: _position(axis, weight, width, slant) for axis in face.axes}
        location = tuple(place.values())
        found[location] = msgspec.structs.replace(
            face,
            location=location,
            weight=place.get("wght", face.weight),
            italic=face.italic or bool(place.get("slnt") or place.get("ital")),
        )
    return list(found.values())


def _position(axis: Axis, weight: float, width: float, slant: float) -> float:
    def towards(amount: float) -> float:
        return axis.default + abs(amount) * ((axis.high if amount > 0 else axis.low) - axis.default)

    if axis.tag == "wght":
        # Fonts older than the OpenType scale count from about 0.5 to 3.
        return min(max(weight if axis.high > 10 else weight / 400, axis.low), axis.high)
    return round(towards({"wdth": width, "slnt": slant, "ital": -slant}.get(axis.tag, 0)), 2)


def cut_down(face: Face, chars: str) -> bytes:
    """A font file of its own: this instance, with every glyph that text in `chars` can take."""
    whole, wanted = hb.Face(_file_of(face), face.index), hb.SubsetInput()
    wanted.unicode_set.update(hb.Set(set(map(ord, chars + unicodedata.normalize("NFKD", chars)))))
    wanted.flags = hb.SubsetFlags.NO_HINTING | hb.SubsetFlags.NOTDEF_OUTLINE
    for feature in _UNUSED_FEATURES:
        wanted.layout_feature_tag_set.discard(int.from_bytes(feature))
    wanted.pin_all_axes_to_default(whole)
    for axis, position in zip(face.axes, face.location, strict=False):
        wanted.pin_axis_location(whole, axis.tag, position)
    try:
        return bytes(wanted.subset(whole).blob.data)
    except RuntimeError:
        raise OSError("its tables are damaged") from None


def _file_of(face: Face) -> hb.Blob:
    return _unpacked(face.path, stamp(Path(face.path)))


@lru_cache(2)
def _unpacked(path: str, stamp: str) -> hb.Blob:
    if not (content := Path(path).read_bytes()).startswith((b"wOFF", b"wOF2")):
        return hb.Blob(content)
    from fontTools.ttLib import TTFont

    tables = TTFont(io.BytesIO(content), recalcBBoxes=False, recalcTimestamp=False)
    tables.flavor = None
    tables.save(plain := io.BytesIO())
    return hb.Blob(plain.getvalue())


def open_font(file: bytes | hb.Blob, size: int, index: int = 0) -> hb.Font:
    """At `size` pixels to the em."""
    font = hb.Font(hb.Face(file, index))
    font.scale = size * UNIT, size * UNIT
    return font


def open_face(face: Face, size: int) -> hb.Font:
    font = open_font(_file_of(face), size, face.index)
    font.set_var_coords_design(list(face.location))
    return font


def draw(font: hb.Font, char: str) -> Bitmap | None:
    """Its glyph, or the missing-glyph box."""
    return draw_glyph(font, font.get_nominal_glyph(ord(char)) or 0)


def draw_glyph(font: hb.Font, glyph: int) -> Bitmap | None:
    """None if it is blank, or too broken to draw."""
    extents = font.get_glyph_extents(glyph)
    if extents is None or max(abs(extents.width), abs(extents.height)) > 6 * font.scale[0]:
        return None
    return draw_glyphs([(font, glyph, 0, 0)])


def draw_glyphs(glyphs: Iterable[tuple[hb.Font, int, float, float]]) -> Bitmap | None:
    """Each with its x and y in pixels. The picture is cropped to the ink."""
    pen = hb.RasterDraw()
    for font, glyph, x, y in glyphs:
        pen.transform = 1 / UNIT, 0, 0, -1 / UNIT, x, y
        pen.draw_glyph(font, glyph)
    if not (image := pen.render()) or not image.extents.height:
        return None
    coverage = np.frombuffer(image.buffer, np.uint8).reshape(image.extents.height, -1)
    left, top, width, height = cv2.boundingRect(coverage := coverage[:, : image.extents.width])
    inked = np.ascontiguousarray(coverage[top : top + height, left : left + width])
    x, y = image.extents.x_origin + left, image.extents.y_origin + top
    return Bitmap(inked, x, y) if width else None

"""A face: one font within a file, as its tables describe it and as FreeType draws it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from PIL import Image, ImageFont

from scenetext.core.arrays import Pixels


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
    # Pillow can crash on a font's variation names, so the axes come from fontTools.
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


def open_font(face: Face, size: int) -> ImageFont.FreeTypeFont:
    # Not `truetype`, which quietly swaps a broken file for a system font of the same name.
    font = ImageFont.FreeTypeFont(face.path, size, face.index, layout_engine=ImageFont.Layout.BASIC)
    if face.location:
        font.set_variation_by_axes(list(face.location))
    return font


def draw(font: ImageFont.FreeTypeFont, char: str) -> Bitmap | None:
    """The whole glyph, cropped to its ink. None if it is blank, or too broken to draw."""
    try:
        mask, (left, top) = font.getmask2(char, "L", anchor="ls")
    except OSError:
        return None
    if (box := mask.getbbox()) is None or max(mask.size) > 6 * font.size:
        return None
    image = Image.new("L", mask.size)
    image.im = mask
    return Bitmap(np.asarray(image)[box[1] : box[3], box[0] : box[2]], left + box[0], top + box[1])

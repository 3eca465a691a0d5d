"""Text written onto pictures, for people to look at, in whichever font has its script."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import numpy as np
import uharfbuzz as hb
from PIL import Image, ImageFont

from scenetext.core.alphabets import JOINERS, script_of
from scenetext.core.errors import ScenetextError
from scenetext.fontgen.typefaces.faces import draw_glyphs, open_font
from scenetext.fontgen.typefaces.shaping import SHAPED, pieces, shape
from scenetext.fontgen.typefaces.sources import catalog_fonts, system_fonts

_PLAIN = ("Arimo[", "Noto")  # the file names that are tried first


def caption(text: str, size: int, ink: str, paper: str, file: bytes = b"") -> Image.Image:
    """In the font `file`, if one is given."""
    glyphs, pen = [], size / 4
    for piece, from_right in pieces(text):
        font = open_font(file or _file_for("".join(sorted(set(piece) - set(JOINERS)))), size)
        shaped = np.frombuffer(shape(font, piece.strip(), from_right), SHAPED)
        for glyph, _, advance, x, y in shaped.tolist():
            glyphs.append((font, glyph, pen + x, size + y))
            pen += advance
        pen += 0.3 * size * (piece == " ")
    image = Image.new("RGB", (round(pen + size / 4), round(1.4 * size)), paper)
    if drawn := draw_glyphs(glyphs):
        image.paste(ink, (drawn.left, drawn.top), Image.fromarray(drawn.coverage))
    return image


@lru_cache(4096)
def _file_for(chars: str) -> Any:
    for file in _files(script_of(max(chars, default=" "))):
        if all(map(hb.Font(hb.Face(file)).get_nominal_glyph, map(ord, chars))):
            return file
    return next(_files(""))


def _files(script: str) -> Iterator[Any]:
    """An install for reading has no catalogue, and may have only Pillow's own font."""
    for source in ("catalogue", "system"):
        yield from map(_opened, _paths(source, script))
    yield getattr(ImageFont.load_default(10), "font_bytes", b"")


@cache
def _paths(source: str, script: str) -> list[str]:
    with suppress(ScenetextError):
        files = system_fonts() if source == "system" else catalog_fonts([script])
        paths = sorted((file.path for file in files), key=lambda p: not p.name.startswith(_PLAIN))
        return [str(path) for path in paths if "Italic" not in path.name]
    return []


_opened = cache(hb.Blob.from_file_path)

"""Text written onto pictures, for people to look at."""

import importlib.util
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont


def caption(text: str, size: int, ink: str, paper: str) -> Image.Image:
    font = _font(size)
    image = Image.new("RGB", (round(font.getlength(text)) + size // 2, round(1.3 * size)), paper)
    ImageDraw.Draw(image).text((size // 4, size), text, ink, font, anchor="ls")
    return image


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """An install for reading has only Pillow's own, which lacks most accents."""
    if (spec := importlib.util.find_spec("fontpkg_arimo")) and spec.origin:
        return ImageFont.FreeTypeFont(Path(spec.origin).parent / "files/Arimo[wght].ttf", size)
    return ImageFont.load_default(size)

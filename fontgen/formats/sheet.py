"""The contact sheet: the first samples of a run, each above its label."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw

from scenetext.core.arrays import Pixels
from scenetext.fontgen.typefaces.faces import open_font
from scenetext.fontgen.typefaces.pool import Pool

SHEET = "contact-sheet.png"
SHEET_SAMPLES = 200

_WIDTH, _HEIGHT, _CAPTION, _GAP = 1200, 48, 24, 6


def draw_sheet(path: Path, pool: Pool, pictures: Sequence[Pixels], labels: Sequence[str]) -> None:
    tiles, x, y = [], _GAP, _GAP
    for picture in pictures:
        width = min(round(picture.shape[1] * _HEIGHT / len(picture)) + 1, _WIDTH - 2 * _GAP)
        if x + width + _GAP > _WIDTH:
            x, y = _GAP, y + _HEIGHT + _CAPTION
        tiles.append((Image.fromarray(picture).resize((width, _HEIGHT)), x, y))
        x += max(width, 14) + _GAP

    font = cache(lambda face: open_font(pool.faces[face], 16))
    sheet = Image.new("RGB", (_WIDTH, y + _HEIGHT + _CAPTION), "white")
    pen = ImageDraw.Draw(sheet)
    for (tile, x, y), label in zip(tiles, labels, strict=True):
        sheet.paste(tile, (x, y))
        if label:
            place = (x + tile.width / 2, y + _HEIGHT + 16)
            pen.text(place, label, "black", font(pool.plainest_face(label)), anchor="ms")
    sheet.save(path)

"""The contact sheet: the first samples of a run, each above its label."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from scenetext.core.arrays import Pixels
from scenetext.core.bands import outline
from scenetext.core.glyphs import Labelled
from scenetext.fontgen.captions import caption
from scenetext.fontgen.typefaces.pool import Pool

SHEET_SAMPLES = 200

_WIDTH, _HEIGHT, _CAPTION, _GAP = 1200, 48, 24, 6
_SCENES_ACROSS = 4


def draw_sheet(path: Path, pool: Pool, pictures: Sequence[Pixels], labels: Sequence[str]) -> None:
    tiles, x, y = [], _GAP, _GAP
    for picture in pictures:
        width = min(round(picture.shape[1] * _HEIGHT / len(picture)) + 1, _WIDTH - 2 * _GAP)
        if x + width + _GAP > _WIDTH:
            x, y = _GAP, y + _HEIGHT + _CAPTION
        tiles.append((Image.fromarray(picture).resize((width, _HEIGHT)), x, y))
        x += max(width, 14) + _GAP

    sheet = Image.new("RGB", (_WIDTH, y + _HEIGHT + _CAPTION), "white")
    for (tile, x, y), label in zip(tiles, labels, strict=True):
        sheet.paste(tile, (x, y))
        if label:
            font = pool.atlas.font_file(pool.plainest_face(label))
            text = caption(label, 16, "white", "black", font).convert("L")
            sheet.paste("black", (x + (tile.width - text.width) // 2, y + _HEIGHT), text)
    sheet.save(path)


def draw_scenes(path: Path, scenes: Labelled) -> None:
    """With an outline round each word."""
    assert scenes.bands is not None
    side, shown = _WIDTH // _SCENES_ACROSS, scenes[: _SCENES_ACROSS**2]
    sheet = Image.new("RGB", (_WIDTH, side * (-(-len(shown) // _SCENES_ACROSS) or 1)), "white")
    for number, (picture, bands) in enumerate(zip(shown.glyphs.pixels, scenes.bands, strict=False)):
        tile = ImageOps.contain(Image.fromarray(picture), (side - _GAP,) * 2)
        for points in outline(bands) * tile.size:
            ImageDraw.Draw(tile).polygon(points.ravel().tolist(), outline="lime")
        sheet.paste(tile, (number % _SCENES_ACROSS * side, number // _SCENES_ACROSS * side))
    sheet.save(path)

"""The `images` format of scenes, as in ICDAR 2015: NAME.jpg beside gt_NAME.txt."""

from pathlib import Path

import numpy as np

from scenetext.core.arrays import Floats
from scenetext.core.bands import corners_of, measures
from scenetext.core.glyphs import UNSCORED
from scenetext.core.images import encode_jpeg
from scenetext.fontgen.render.camera import MIN_CAP_HEIGHT
from scenetext.fontgen.scenes.compose import SceneGenerator
from scenetext.fontgen.settings import Generation

ENTRIES = ["scenes"]


def bytes_per_sample(settings: Generation) -> int:
    return 8192 + settings.normalization.height * settings.normalization.width // 2


def chunk_path(folder: Path, number: int) -> Path:
    """Made after a chunk's pictures. Hidden, so it is never published."""
    return folder / ".written" / f"{number:06d}"


def write_chunk(generator: SceneGenerator, folder: Path, number: int, size: int) -> None:
    chunk = generator.labelled(number)[:size]
    assert chunk.bands is not None
    (folder / ENTRIES[0]).mkdir(exist_ok=True)
    scenes = zip(chunk.glyphs.pixels, chunk.labels.tolist(), chunk.bands, strict=True)
    for index, (picture, label, bands) in enumerate(scenes, number * generator.settings.chunk):
        (folder / ENTRIES[0] / f"{index:07d}.jpg").write_bytes(encode_jpeg(picture, 95))
        rows = [
            _row(*word, picture.shape[1::-1])
            for word in zip(bands, label.splitlines(), strict=True)
        ]
        (folder / ENTRIES[0] / f"gt_{index:07d}.txt").write_bytes("".join(rows).encode())
    chunk_path(folder, number).mkdir(parents=True, exist_ok=True)


def finish(generator: SceneGenerator, folder: Path, numbers: list[int]) -> None:
    """Nothing lists the scenes."""


def _row(band: Floats, text: str, size: tuple[int, ...]) -> str:
    """A word that is cut off or too small to read is not scored."""
    is_whole = band.min() > -0.005 and band.max() < 1.005
    is_legible = is_whole and measures(band * size)[1] > MIN_CAP_HEIGHT + 1
    corners = _corners(band * size).clip(0, size).round().astype(int)
    return ",".join([*map(str, corners.ravel().tolist()), text if is_legible else UNSCORED]) + "\n"


def _corners(band: Floats) -> Floats:
    """Clockwise from the top left. A curved word gets the rectangle round it."""
    points = band @ [1, 1j]
    ahead = (points[-1] - points[0]).sum()
    level = points / ahead
    if np.ptp(level.mean(axis=1).imag) < 0.1 * np.abs(level[2, 1] - level[2, 0]):
        return corners_of(band)
    left, right, top, bottom = (
        pick(side) for side in (level.real, level.imag) for pick in (np.min, np.max)
    )
    box = np.array([left, right, right, left]) + 1j * np.array([top, top, bottom, bottom])
    return np.asarray((box * ahead)[:, None].view(float))

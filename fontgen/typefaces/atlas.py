"""Every glyph rasterised once, as a signed distance field, in files that workers share.

A distance field survives any warp, and one threshold on it makes a glyph bolder or outlines it.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

import cv2
import filelock
import numpy as np

from scenetext.core.arrays import Floats, Mask, Pixels
from scenetext.core.console import log, progress
from scenetext.core.parallel import cores, isolated_map
from scenetext.core.storage import atomic, cache_folder, digest, remove
from scenetext.fontgen.typefaces.faces import Bitmap, Face, draw, open_font

VERSION = 3
EM = 40  # atlas pixels
CAP_HEIGHT = 0.7 * EM  # of a typical face
PAD = 5  # around the ink: as far as the field reaches
LEVELS_PER_PIXEL = 25
EDGE = 127.5  # the field's value on the outline; more is inside
KEPT_ATLASES = 8

_INCOMPLETE = "incomplete"  # a face failed, perhaps only on a busy machine: try it again next time
_OVERSAMPLING = 2
_TURNS = np.linspace(0, 2 * np.pi, 12, endpoint=False)
DIRECTIONS = np.array([np.cos(_TURNS), np.sin(_TURNS)], np.float32)

# Lengths are atlas pixels from the pen on the baseline, rightwards and downwards.
GLYPH = np.dtype(
    [
        ("offset", "i8"),  # into the field file
        ("left", "i2"),
        ("top", "i2"),
        ("width", "i2"),  # 0 where the face lacks the character
        ("height", "i2"),
        ("advance", "f4"),
        ("stroke", "f4"),  # mean thickness
        ("hull", "f4", (len(_TURNS), 2)),  # the outermost ink in each direction
    ]
)


class Atlas:
    """Pickles as a path, and maps its files on first use."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __reduce__(self) -> tuple[type["Atlas"], tuple[Path]]:
        return Atlas, (self.folder,)

    @cached_property
    def glyphs(self) -> Floats:
        """GLYPH records, (faces, characters + 1). Character -1 is a blank."""
        return np.asarray(np.load(self.folder / "glyphs.npy", mmap_mode="r"))

    @cached_property
    def fields(self) -> Pixels:
        return np.asarray(np.memmap(self.folder / "fields.bin", np.uint8, "r"))

    @cached_property
    def has(self) -> Mask:
        """(faces, characters + 1): whether the face draws the character."""
        return np.asarray(self.glyphs["width"] > 0)

    def field(self, offset: int, height: int, width: int) -> Pixels:
        return self.fields[offset : offset + height * width].reshape(height, width)


def build_atlas(faces: Sequence[tuple[Face, str]], alphabet: str, stamp: object) -> Atlas:
    """The atlas of each face's usable characters. `stamp` changes when the font files do."""
    cache = cache_folder("atlases")
    folder = cache / digest(VERSION, faces, alphabet, stamp)
    with filelock.FileLock(cache / ".lock"):
        if (folder / _INCOMPLETE).exists():
            remove(folder)
        if not folder.exists():
            by_last_use = sorted(cache.glob("[!.]*"), key=lambda old: -old.stat().st_mtime)
            for old in [*by_last_use[KEPT_ATLASES - 1 :], *cache.glob(".*-*")]:
                remove(old)
            with atomic(folder) as scratch:
                _write(scratch, faces, alphabet)
        folder.touch()
    return Atlas(folder)


def _write(folder: Path, faces: Sequence[tuple[Face, str]], alphabet: str) -> None:
    folder.mkdir()
    shape = (len(faces), len(alphabet) + 1)
    table = np.lib.format.open_memmap(folder / "glyphs.npy", "w+", GLYPH, shape)
    timeout = 20 + len(alphabet) / 50
    results = isolated_map(partial(_rasterise, alphabet), faces, min(cores(), len(faces)), timeout)
    with (folder / "fields.bin").open("wb") as file, progress("Rasterising", len(faces)) as report:
        for row, result in enumerate(results):
            if result is None:
                log.warning("Skipped %s: it crashed or hung the rasteriser.", faces[row][0].name)
                (folder / _INCOMPLETE).touch()
                continue
            table[row], fields = result
            table["offset"][row] += file.tell()
            file.write(fields)
            report(row)
    table.flush()


def _rasterise(alphabet: str, entry: tuple[Face, str]) -> tuple[Floats, bytes]:
    face, usable = entry[0], set(entry[1])
    font = open_font(face, EM * _OVERSAMPLING)
    records = np.zeros(len(alphabet) + 1, GLYPH)
    fields = bytearray()
    for column, char in enumerate(alphabet):
        if char in usable and (bitmap := draw(font, char)):
            field, left, top = _distance_field(bitmap)
            advance = font.getlength(char) / _OVERSAMPLING
            shape = (_stroke(bitmap), _hull(bitmap))
            records[column] = (len(fields), left, top, *field.shape[::-1], advance, *shape)
            fields += field.tobytes()
    return records, bytes(fields)


def _distance_field(bitmap: Bitmap) -> tuple[Pixels, int, int]:
    """The field, and the position of its corner."""
    scale = _OVERSAMPLING
    corner = np.array([bitmap.top, bitmap.left])
    size = np.array(bitmap.coverage.shape)
    before = PAD * scale + corner % scale
    after = PAD * scale + (before + size) % scale
    coverage = cv2.copyMakeBorder(
        bitmap.coverage, before[0], after[0], before[1], after[1], cv2.BORDER_CONSTANT
    )
    # Coverage places the edge within a pixel, and keeps hairlines that a threshold would lose.
    inside = cv2.distanceTransform((coverage > 235).view(np.uint8), cv2.DIST_L2, 3)
    outside = cv2.distanceTransform((coverage < 20).view(np.uint8), cv2.DIST_L2, 3)
    distance = coverage / np.float32(255) - 0.5
    distance += np.maximum(inside - 0.5, 0) - np.maximum(outside - 0.5, 0)
    small = cv2.resize(distance, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
    field = (small * (LEVELS_PER_PIXEL / scale) + EDGE + 0.5).clip(0, 255).astype(np.uint8)
    top, left = (corner - before) // scale
    return field, left, top


def _stroke(bitmap: Bitmap) -> float:
    """Twice the area over the perimeter."""
    padded = cv2.copyMakeBorder(bitmap.coverage, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    perimeter = cv2.norm(padded[1:], padded[:-1], cv2.NORM_L1)
    perimeter += cv2.norm(padded[:, 1:], padded[:, :-1], cv2.NORM_L1)
    return 2 * cv2.norm(padded, cv2.NORM_L1) / perimeter / _OVERSAMPLING


def _hull(bitmap: Bitmap) -> Floats:
    ink = cv2.findNonZero((bitmap.coverage > bitmap.coverage.max() // 4).view(np.uint8))
    points = ink.reshape(-1, 2).astype(np.float32)
    outermost = points[(points @ DIRECTIONS).argmax(axis=0)] + 0.5 + 0.5 * DIRECTIONS.T
    hull: Floats = (outermost + np.array([bitmap.left, bitmap.top])) / _OVERSAMPLING
    return hull

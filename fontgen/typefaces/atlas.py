"""Every glyph rasterised once, as a signed distance field, in files that workers share.

A distance field survives any warp, and one threshold on it makes a glyph bolder or outlines it.
Each face's font is kept too, cut down to the alphabet, to shape text with.
"""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import cv2
import filelock
import numpy as np

from scenetext.core.alphabets import JOINERS
from scenetext.core.arrays import Floats, Ints, Mask, Pixels
from scenetext.core.console import log, progress
from scenetext.core.parallel import cores, isolated_map
from scenetext.core.storage import atomic, cache_folder, digest, remove
from scenetext.fontgen.typefaces.faces import UNIT, Bitmap, Face, cut_down, draw_glyph, open_font
from scenetext.fontgen.typefaces.shaping import pack, pieces, shape

VERSION = 4
EM = 40  # atlas pixels
CAP_HEIGHT = 0.7 * EM  # of a typical face
PAD = 5  # around the ink: as far as the field reaches
LEVELS_PER_PIXEL = 25
EDGE = 127.5  # the field's value on the outline; more is inside
KEPT_ATLASES = 8
BLANK = -1  # a character or a glyph: a space, or nothing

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
        ("width", "i2"),  # 0 where it has no ink
        ("height", "i2"),
        ("advance", "f4"),
        ("stroke", "f4"),  # mean thickness
        ("hull", "f4", (len(_TURNS), 2)),  # the outermost ink in each direction
    ]
)


_SPACE = pack(BLANK, 1, 0, 0, 0)


class Atlas:
    """Pickles as a path, and maps its files on first use."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._font, self._shaped = cache(self._open), lru_cache(1 << 15)(self._shape)

    def __reduce__(self) -> tuple[type[Atlas], tuple[Path]]:
        return Atlas, (self.folder,)

    @cached_property
    def glyphs(self) -> Floats:
        """GLYPH records, one face after another, and then the BLANK."""
        return np.asarray(np.memmap(self.folder / "glyphs.bin", GLYPH, "r"))

    @cached_property
    def fields(self) -> Pixels:
        return np.asarray(np.memmap(self.folder / "fields.bin", np.uint8, "r"))

    @cached_property
    def nominal(self) -> Ints:
        """(faces, characters + 1): each one's glyph when it stands alone, or BLANK if lacking."""
        return np.asarray(np.load(self.folder / "nominal.npy", mmap_mode="r"))

    @cached_property
    def has(self) -> Mask:
        return np.asarray(self.nominal != BLANK)

    @cached_property
    def _places(self) -> list[list[int]]:
        """For each face: its first glyph, and where its font starts and stops among the fields."""
        return list(np.load(self.folder / "places.npy").tolist())

    def field(self, offset: int, height: int, width: int) -> Pixels:
        return self.fields[offset : offset + height * width].reshape(height, width)

    def shaped(self, face: int, text: str) -> bytes:
        """SHAPED records from the left, in atlas pixels."""
        return b"".join([self._shaped(face, *piece) for piece in pieces(text)])

    def font_file(self, face: int) -> bytes:
        _, start, stop = self._places[face]
        return self.fields[start:stop].tobytes()

    def _open(self, face: int) -> Any:
        return open_font(self.font_file(face), EM)

    def _shape(self, face: int, piece: str, from_right: bool) -> bytes:
        if piece == " ":
            return _SPACE
        return shape(self._font(face), piece, from_right, self._places[face][0])


def build_atlas(faces: Sequence[tuple[Face, str]], alphabet: str, stamp: object) -> Atlas:
    """The atlas of each face's usable characters. `stamp` changes when the font files do."""
    atlases = cache_folder("atlases")
    folder = atlases / digest(VERSION, faces, alphabet, stamp)
    with filelock.FileLock(atlases / ".lock"):
        if (folder / _INCOMPLETE).exists():
            remove(folder)
        if not folder.exists():
            by_last_use = sorted(atlases.glob("[!.]*"), key=lambda old: -old.stat().st_mtime)
            for old in [*by_last_use[KEPT_ATLASES - 1 :], *atlases.glob(".*-*")]:
                remove(old)
            with atomic(folder) as scratch:
                _write(scratch, faces, alphabet)
        folder.touch()
    return Atlas(folder)


def _write(folder: Path, faces: Sequence[tuple[Face, str]], alphabet: str) -> None:
    folder.mkdir()
    nominal = np.full((len(faces), len(alphabet) + 1), BLANK, np.int32)
    places, first = np.zeros((len(faces), 3), np.int64), 0
    timeout = 40 + len(alphabet) / 50
    results = isolated_map(partial(_rasterise, alphabet), faces, min(cores(), len(faces)), timeout)
    with (
        (folder / "fields.bin").open("wb") as file,
        (folder / "glyphs.bin").open("wb") as table,
        progress("Rasterising", len(faces)) as report,
    ):
        for row, result in enumerate(results):
            if result is None:
                log.warning("Skipped %s: it crashed or hung the rasteriser.", faces[row][0].name)
                (folder / _INCOMPLETE).touch()
                continue
            font, own, records, fields = result
            nominal[row, :-1] = np.where(own == BLANK, BLANK, first + own)
            places[row] = first, file.tell(), file.tell() + len(font)
            records["offset"] += file.tell() + len(font)
            file.write(font + fields)
            table.write(records.tobytes())
            first += len(records)
            report(row)
        table.write(bytes(GLYPH.itemsize))
    np.save(folder / "nominal.npy", nominal)
    np.save(folder / "places.npy", places)


def _rasterise(alphabet: str, entry: tuple[Face, str]) -> tuple[bytes, Ints, Floats, bytes]:
    """A face's font, each character's glyph in that, and all its glyphs' records and fields."""
    file, usable = cut_down(*entry), set(entry[1])
    font = open_font(file, EM * _OVERSAMPLING)
    records, fields = np.zeros(font.face.glyph_count, GLYPH), bytearray()
    for glyph in range(1, len(records)):  # the first is the missing-glyph box, which stays blank
        if bitmap := draw_glyph(font, glyph):
            field, left, top = _distance_field(bitmap)
            advance = font.get_glyph_h_advance(glyph) / UNIT / _OVERSAMPLING
            form = (_stroke(bitmap), _hull(bitmap))
            records[glyph] = (len(fields), left, top, *field.shape[::-1], advance, *form)
            fields += field.tobytes()
    nominal = np.array([font.get_nominal_glyph(ord(char)) or 0 for char in alphabet])
    is_inked = (records["width"][nominal] > 0) | [char in JOINERS for char in alphabet]
    return (
        file,
        np.where(is_inked & [c in usable for c in alphabet], nominal, BLANK),
        records,
        bytes(fields),
    )


def _distance_field(bitmap: Bitmap) -> tuple[Pixels, int, int]:
    """The field, and the position of its corner."""
    scale = _OVERSAMPLING
    corner = np.array([bitmap.top, bitmap.left])
    size = np.array(bitmap.coverage.shape)
    before = PAD * scale + corner % scale
    after = PAD * scale + (before + size) % scale
    (above, ahead), (below, behind) = before.tolist(), after.tolist()
    coverage = cv2.copyMakeBorder(bitmap.coverage, above, below, ahead, behind, cv2.BORDER_CONSTANT)
    # Coverage places the edge within a pixel, and keeps hairlines that a threshold would lose.
    inside = cv2.distanceTransform((coverage > 235).view(np.uint8), cv2.DIST_L2, 3)
    outside = cv2.distanceTransform((coverage < 20).view(np.uint8), cv2.DIST_L2, 3)
    distance = coverage / np.float32(255) - 0.5
    distance += np.maximum(inside - 0.5, 0) - np.maximum(outside - 0.5, 0)
    small = cv2.resize(distance, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
    field = (small * (LEVELS_PER_PIXEL / scale) + EDGE + 0.5).clip(0, 255).astype(np.uint8)
    top, left = ((corner - before) // scale).tolist()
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

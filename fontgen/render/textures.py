"""Surfaces and noise, computed once and cut at random."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from scenetext.core.arrays import Floats

type Texture = Callable[[np.random.Generator], Floats]

_ROWS, _COLUMNS = 192, 3072


def cut(texture: Texture, height: int, width: int, rng: np.random.Generator) -> Floats:
    """A piece of a texture, which has mean 0 and spread 1 and repeats as far as needed."""
    sheet = _sheet(texture)
    top, left = rng.integers(_ROWS // 2), rng.integers(_COLUMNS)
    if top + height <= _ROWS and left + width <= _COLUMNS:
        return sheet[top : top + height, left : left + width]
    if width < _COLUMNS // 4:  # it is faster to cut the short way first
        sheet = sheet.take(np.arange(left, left + width), axis=1, mode="wrap")
        return sheet.take(np.arange(top, top + height), axis=0, mode="wrap")
    band = sheet.take(np.arange(top, top + height), axis=0, mode="wrap")
    return np.hstack([band[:, left:], *[band] * (width // _COLUMNS), band[:, :width]])[:, :width]


@cache
def _sheet(texture: Texture) -> Floats:
    sheet = texture(np.random.default_rng(0)).astype(np.float32)
    return np.asarray((sheet - sheet.mean()) / sheet.std())


def grain(rng: np.random.Generator) -> Floats:
    return rng.standard_normal((_ROWS, _COLUMNS), np.float32)


def speckle(rng: np.random.Generator) -> Floats:
    return _blobs(rng, 1.7, 1.7)


def stone(rng: np.random.Generator) -> Floats:
    return np.asarray(sum(size**0.3 * _blobs(rng, size, size) for size in (1.5, 3, 6, 12, 24)))


def clouds(rng: np.random.Generator) -> Floats:
    return np.asarray(_blobs(rng, 20, 20) + 0.4 * _blobs(rng, 8, 8))


def waves(rng: np.random.Generator) -> Floats:
    return _blobs(rng, 12, 12)


def boards(rng: np.random.Generator) -> Floats:
    """Streaks, running across or down by turns."""
    across = (np.arange(_COLUMNS) // 256) % 3 > 0
    streaks = np.where(across, _blobs(rng, 2.5, 60), _blobs(rng, 60, 2.5))
    return np.asarray(streaks + 0.3 * speckle(rng))


def clutter(rng: np.random.Generator) -> Floats:
    """Overlapping shapes of all sizes, which have the statistics of a photograph."""
    sheet = np.full((_ROWS, _COLUMNS), 128, np.uint8)
    for size in np.sort(4 / rng.uniform(0.06, 1, 2500))[::-1]:
        centre = rng.uniform(0, [_COLUMNS, _ROWS])
        shape = size * rng.uniform(0.15, 2, 2)
        angle = float(rng.choice([0, rng.uniform(0, 90)]))
        corners = cv2.boxPoints((centre.tolist(), shape.tolist(), angle)).astype(np.int32)
        cv2.fillConvexPoly(sheet, corners, (rng.uniform(0, 255),), cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(sheet, (0, 0), 0.8) + 10 * stone(rng) / 4)


def bricks(rng: np.random.Generator) -> Floats:
    """Courses, slats and bars, of another size every 128 columns."""
    y, x = np.mgrid[:_ROWS, :_COLUMNS]
    height, width = (
        rng.integers(low, high, _COLUMNS // 128).repeat(128) for low, high in ((5, 30), (6, 90))
    )
    is_joint = (y % height < 1 + height // 12) | (
        (x + y // height * (width // 2) * (width > 25)) % width < 1.5
    )
    return np.asarray(
        cv2.GaussianBlur(is_joint.astype(np.float32), (0, 0), 0.6) + 0.03 * stone(rng)
    )


SURFACES = (speckle, stone, stone, clouds, boards, clutter)


def _blobs(rng: np.random.Generator, height: float, width: float) -> Floats:
    coarse = rng.standard_normal((round(_ROWS / height), round(_COLUMNS / width)), np.float32)
    return cv2.resize(coarse, (_COLUMNS, _ROWS), interpolation=cv2.INTER_CUBIC)

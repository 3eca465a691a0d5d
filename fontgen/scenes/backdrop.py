"""A scene before it has any text: surfaces that hide each other, or a blank page."""

from collections.abc import Sequence

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Pixels
from scenetext.fontgen.scenes.surfaces import SIDE, Rng, colours, scatter


def street(size: tuple[int, int], surfaces: Sequence[Pixels], rng: Rng) -> Pixels:
    """`size` is the width and the height."""
    picture = _viewed(surfaces[int(rng.integers(len(surfaces)))], size, rng)
    for _ in range(rng.integers(0, 5)):
        shape = size * rng.uniform(0.1, 1.1, 2) * rng.permutation([1, 1.6])
        box = (rng.uniform(0, size).tolist(), shape.tolist(), rng.normal(0, 12))
        cover(picture, cv2.boxPoints(box), surfaces[int(rng.integers(len(surfaces)))], rng)
    scatter(picture, int(rng.integers(1, 16)), 6, rng)
    return picture


def far_view(surfaces: Sequence[Pixels], rng: Rng) -> Pixels:
    """A surface that is itself a street, as a detector sees one in a much reduced photograph."""
    picture = street((SIDE, SIDE), surfaces, rng)
    for _ in range(14):  # shop fronts, people and cars, which stand in rows
        centre, size = rng.uniform(0, SIDE, 2), SIDE * rng.uniform(0.03, 0.3, 2)
        for step in range(rng.integers(1, 5)):
            box = (
                (centre + np.array([1.2 * step * size[0], 0])).tolist(),
                (size * rng.uniform(0.5, 1.1, 2)).tolist(),
                0,
            )
            cover(picture, cv2.boxPoints(box), surfaces[int(rng.integers(len(surfaces)))], rng)
    side = int(SIDE * rng.uniform(0.3, 0.7))
    return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)


def page(size: tuple[int, int], rng: Rng) -> Pixels:
    """Paper or a screen, with rules, boxes and icons."""
    paper = 235 if rng.random() < 0.8 else 35
    [colour], picture = colours(1, rng, paper), np.empty((*size[::-1], 3), np.uint8)
    cv2.rectangle(picture, (0, 0), size, colour, -1)
    for colour in colours(int(rng.integers(0, 5)), rng, paper if rng.random() < 0.5 else None):
        first, last = rng.integers(-50, np.add(size, 50), (2, 2)).tolist()
        cv2.rectangle(picture, first, last, colour, int(rng.choice([-1, 1, 1, 2])))
    scatter(picture, int(rng.integers(0, 4)), 6, rng)
    return picture


def cover(picture: Pixels, outline: Floats, surface: Pixels, rng: Rng) -> None:
    """Fill a convex `outline` with a view of `surface`."""
    low, high = (
        np.clip(end, 0, picture.shape[1::-1]).astype(int)
        for end in (outline.min(0), outline.max(0))
    )
    if (region := picture[low[1] : high[1], low[0] : high[0]]).size:
        mask = np.zeros(region.shape[:2], np.uint8)
        cv2.fillConvexPoly(mask, (outline - low).astype(np.int32), (1,))
        cv2.copyTo(_viewed(surface, mask.shape[::-1], rng), mask, region)


def _viewed(surface: Pixels, size: tuple[int, ...], rng: Rng) -> Pixels:
    zoom, angle = 2 ** rng.uniform(-1.6, 0.6), rng.normal(0, rng.choice([0.02, 0.15, 1]))
    angle += np.pi / 2 * (rng.random() < 0.2)
    cos, sin, rise = zoom * np.cos(angle), zoom * np.sin(angle), zoom * rng.normal(0, 0.15)
    x, y = rng.uniform(-0.3, 0.7, 2) * surface.shape[1::-1]
    depth = rng.uniform(-0.3, 0.5) / max(*size, 256)
    back = np.array([[cos * rng.uniform(0.8, 1.4), -sin, x], [sin + rise, cos, y], [depth, 0, 1]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(surface, back, size, None, flags, cv2.BORDER_REFLECT)

"""Extremal regions: the connected shapes that appear when a picture is cut at a threshold."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from scenetext.core.arrays import Ints, Mask, Pixels

_WORKING_HEIGHT = 64
# Thresholds lie this share of the way from Otsu's to the paper (negative) or to the ink.
_OFFSETS = (0, 0.25, -0.25, 0.5, -0.5, 0.7)


@dataclass(frozen=True)
class Region:
    mask: Mask  # cropped tight
    left: int
    top: int

    @property
    def right(self) -> int:
        return self.left + int(self.mask.shape[1])

    @property
    def bottom(self) -> int:
        return self.top + int(self.mask.shape[0])

    def picture(self) -> Pixels:
        """Light on dark."""
        return self.mask * np.uint8(255)


def character_regions(grey: Pixels, most: int) -> list[Pixels]:
    """Up to `most` binary images of the character in a crop, the likeliest first."""
    grey = at_working_height(grey)
    found = [_central(regions, grey.shape) for regions in binarisations(grey, most) if regions]
    return [region.picture() for region in found] or [np.zeros_like(grey)]


def at_working_height(grey: Pixels) -> Pixels:
    """Enlarged, thin gaps and strokes survive a threshold; reduced, texture does not."""
    scale = _WORKING_HEIGHT / len(grey)
    size = (max(1, round(grey.shape[1] * scale)), _WORKING_HEIGHT)
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def binarisations(grey: Pixels, most: int) -> Iterator[list[Region]]:
    """The regions at each of `most` thresholds, over both polarities, the likeliest first."""
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    likely = grey if border.mean() <= grey.mean() else 255 - grey
    cuts = [(likely, offset) for offset in _OFFSETS] + [(255 - likely, o) for o in _OFFSETS]
    for picture, offset in cuts[:most]:
        otsu, _ = cv2.threshold(picture, 0, 255, cv2.THRESH_OTSU)
        side = picture[picture > otsu] if offset > 0 else picture[picture <= otsu]
        threshold = otsu + abs(offset) * (side.mean() - otsu) if side.size else otsu
        yield regions_above(picture, threshold)


def regions_above(grey: Pixels, threshold: float) -> list[Region]:
    """The shapes brighter than `threshold`, from left to right, each with its dot if it has one."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((grey > threshold).view(np.uint8))
    height = stats[:, cv2.CC_STAT_HEIGHT]
    regions = []
    for body in np.flatnonzero(height[1:] >= 0.25 * len(grey)) + 1:
        parts = [body, *_dots(stats, int(body))]
        left, top = stats[parts, :2].min(axis=0)
        right, bottom = (stats[parts, :2] + stats[parts, 2:4]).max(axis=0)
        mask = np.isin(labels[top:bottom, left:right], parts)
        regions.append(Region(mask, int(left), int(top)))
    return sorted(regions, key=lambda region: region.left + region.right)


def _dots(stats: Ints, body: int) -> Ints:
    """The small, round shape just above a narrow body, as on i and j."""
    left, top, width, height, area = stats.T
    middle, gap = left + width / 2, top[body] - (top + height)
    is_dot = (
        (width[body] < 0.7 * height[body])
        & (gap >= 0)
        & (gap < 0.45 * height[body])
        & (middle > left[body])
        & (middle < left[body] + 1.3 * width[body])
        & (np.maximum(width, height) < 0.5 * height[body])
        & (np.maximum(width, height) < 2.5 * np.minimum(width, height))
        & (area > 0.03 * area[body])
    )
    return np.flatnonzero(is_dot)[:1]


def _central(regions: list[Region], shape: tuple[int, ...]) -> Region:
    """The region with most ink near the middle: neighbours and sign edges lie at the sides."""
    across, down = np.hanning(shape[1] + 2)[1:-1] ** 2, np.hanning(shape[0] + 2)[1:-1]
    return max(regions, key=lambda r: down[r.top : r.bottom] @ r.mask @ across[r.left : r.right])

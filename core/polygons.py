"""Polygons, each (points, 2) as x and y. Overlaps are those of their convex hulls."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Mask


class Overlap(NamedTuple):
    """What two polygons share, as a part of the area."""

    of_first: float
    of_second: float
    of_both: float


def overlap(first: Floats, second: Floats) -> Overlap:
    hulls = [cv2.convexHull(each.astype(np.float32)) for each in (first, second)]
    shared, _ = cv2.intersectConvexConvex(hulls[0], hulls[1])
    if shared <= 0:
        return Overlap(0, 0, 0)
    one, other = (max(cv2.contourArea(hull), shared) for hull in hulls)
    return Overlap(shared / one, shared / other, shared / (one + other - shared))


def survivors(polygons: Sequence[Floats], clashes: Callable[[Overlap], bool]) -> list[int]:
    """The numbers of those that clash with no earlier survivor, each being the overlap's first."""
    boxes, is_kept = _boxes(polygons), np.zeros(len(polygons), bool)
    for i, polygon in enumerate(polygons):
        near = np.flatnonzero(is_kept & _meet(boxes, boxes[i])).tolist()
        is_kept[i] = not any(clashes(overlap(polygon, polygons[j])) for j in near)
    return list(np.flatnonzero(is_kept).tolist())


def covered(polygons: Sequence[Floats], covers: Sequence[Floats]) -> Floats:
    """The share of each polygon that lies under the `covers`, which do not overlap."""
    boxes = _boxes(covers)
    return np.array(
        [
            sum(
                overlap(polygon, covers[j]).of_first
                for j in np.flatnonzero(_meet(boxes, box)).tolist()
            )
            for polygon, box in zip(polygons, _boxes(polygons), strict=True)
        ]
    )


def _boxes(polygons: Sequence[Floats]) -> Floats:
    return np.array([(*each.min(axis=0), *each.max(axis=0)) for each in polygons]).reshape(-1, 4)


def _meet(boxes: Floats, box: Floats) -> Mask:
    return np.asarray((boxes[:, :2] < box[2:]).all(axis=1) & (boxes[:, 2:] > box[:2]).all(axis=1))


def centre(polygon: Floats) -> Floats:
    return np.asarray(polygon.mean(axis=0))


def holds(polygon: Floats, point: Floats) -> bool:
    return cv2.pointPolygonTest(polygon.astype(np.float32), point.tolist(), False) >= 0

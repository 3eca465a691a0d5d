"""Points and boxes, for many samples at once. A box is left, top, right, bottom."""

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Mask, Pixels

OUTWARDS = np.array([-1, -1, 1, 1], np.float32)


def project(view: Floats, points: Floats) -> Floats:
    """Apply each (3, 3) view to its (count, 2) points."""
    seen = points @ view[:, :, :2].transpose(0, 2, 1) + view[:, None, :, 2]
    return np.asarray(seen[..., :2] / seen[..., 2:])


def affine(scale: Floats, shift: Floats) -> Floats:
    """Views that only scale and shift."""
    matrices = np.zeros((len(shift), 3, 3))
    matrices[:, [0, 1], [0, 1]] = scale
    matrices[:, :2, 2] = shift
    matrices[:, 2, 2] = 1
    return matrices


def warp_curved(
    canvas: Pixels, corner: Floats, curvature: float, view: Floats, target: Pixels
) -> None:
    """Fill `target` with `canvas`, whose first pixel is at `corner` on a plane, bent and viewed."""
    rows, columns = (np.arange(size, dtype=np.float32) for size in target.shape[:2])
    back = np.linalg.inv(view).astype(np.float32)[..., None, None]
    x, y, depth = back[:, 0] * columns + (back[:, 1] * rows[:, None] + back[:, 2])
    x, y = unbend(x / depth, y / depth, curvature)
    cv2.remap(canvas, x - float(corner[0]), y - float(corner[1]), cv2.INTER_LINEAR, target)


def unbend(x: Floats, y: Floats, curvature: float) -> tuple[Floats, Floats]:
    """Where points on a curved line were before `bend`."""
    across, down = x * curvature, 1 - y * curvature
    return np.arctan2(across, down) / curvature, (1 - np.sqrt(across**2 + down**2)) / curvature


def bend(points: Floats, curvature: Floats) -> Floats:
    angle, radius = points[..., 0] * curvature, 1 / curvature - points[..., 1]
    return np.stack([radius * np.sin(angle), 1 / curvature - radius * np.cos(angle)], axis=-1)


def slanted(boxes: Floats, slant: Floats) -> Floats:
    """Upright boxes round slanted ones."""
    wider = boxes.copy()
    wider[..., ::2] -= slant.reshape(-1, *[1] * (boxes.ndim - 1)) * boxes[..., :0:-2]
    return wider


def bounds(points: Floats) -> Floats:
    by_point = np.ascontiguousarray(points.transpose(1, 0, 2))  # reduces far faster
    return np.hstack([by_point.min(axis=0), by_point.max(axis=0)])


def union(boxes: Floats, chosen: Mask) -> Floats:
    boxes = np.where(chosen[..., None], boxes, np.array([np.inf, np.inf, -np.inf, -np.inf]))
    return np.hstack([boxes[..., :2].min(axis=1), boxes[..., 2:].max(axis=1)]).astype(np.float32)

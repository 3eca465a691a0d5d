"""Real crops, distorted a little differently each time they are trained on."""

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Pixels


def reframed(crop: Pixels, rng: np.random.Generator) -> Pixels:
    """Cut and tilted a little differently, with no detail lost."""
    height, width = crop.shape[:2]
    size = np.array([width, height])
    # A long line is turned and slid less, or its ends would leave the crop.
    room = min(1, 3 * height / width)
    new_size = np.maximum(1, np.rint(size * np.exp(rng.normal(0, 0.06, 2) * (room, 1)))).astype(int)
    angle, shear = rng.normal(0, 0.045, 2) * (room, 1)
    linear = np.array([[1, shear - angle], [angle, 1]]) * np.exp(rng.normal(0, 0.05 * room))
    shift = (
        (new_size - 1) / 2 - linear @ (size - 1) / 2 + size * rng.normal(0, 0.035, 2) * (room, 1)
    )
    matrix = np.column_stack([linear, shift])
    return cv2.warpAffine(crop, matrix, new_size.tolist(), borderMode=cv2.BORDER_REPLICATE)


def augment(crop: Pixels, rng: np.random.Generator) -> Pixels:
    """Re-frame, relight and blur a crop, never so far that its label turns false."""
    moved = reframed(crop, rng)
    picture: Floats = 255 * (moved / np.float32(255)) ** np.float32(np.exp(rng.normal(0, 0.3)))
    if rng.random() < 0.4:
        picture = cv2.GaussianBlur(picture, (0, 0), len(crop) * rng.uniform(0.008, 0.03))
    spread = picture.std()
    picture += (
        np.linspace(-1, 1, len(picture)).reshape(-1, *[1] * (crop.ndim - 1))
        * spread
        * rng.normal(0, 0.3)
    )
    picture += rng.standard_normal(picture.shape, np.float32) * spread * rng.uniform(0, 0.2)
    return np.asarray(picture.clip(0, 255), np.uint8)

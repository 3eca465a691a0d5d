"""The photograph of a sign: optics, sensor and compression."""

import cv2
import numpy as np

from scenetext.core.arrays import Mask, Pixels
from scenetext.fontgen.render import textures
from scenetext.fontgen.render.strip import Strip
from scenetext.fontgen.settings import Effects
from scenetext.fontgen.typefaces.atlas import CAP_HEIGHT

# Below these, a crop no longer shows its text.
MIN_CORRELATION = 0.35
MIN_INK_CONTRAST = 12
MIN_CAP_HEIGHT = 6  # pixels


def choose_height(full: int, effects: Effects, rng: np.random.Generator) -> int:
    """The height at which a strip is drawn. Distant text is drawn small, which is also fast."""
    if rng.random() < effects.low_resolution:
        return round(rng.uniform(min(12, full), max(0.8 * full, min(12, full))))
    return round(full * rng.uniform(1, 1.3))


def photograph(strip: Strip, effects: Effects) -> Pixels:
    """The finished strip: (height, columns) grey or (height, columns, 3) RGB."""
    rng = strip.rng
    if rng.random() < effects.blur:
        _blur(strip)
    if rng.random() < effects.noise:
        texture = textures.grain if rng.random() < 0.6 else textures.speckle
        level = strip.spread(strip.dice.log_uniform(0.7, 9))
        for plane in strip.image:
            plane += level * textures.cut(texture, strip.height, strip.columns, rng)
    if rng.random() < effects.threshold:
        middle = (strip.paper_colour + strip.contrast / 2).mean(axis=0)
        strip.image[:] = (strip.image.mean(axis=0) > middle) * np.float32(255)
    _cut_along_slant(strip)
    picture: Pixels = cv2.merge(list(strip.image.clip(0, 255).astype(np.uint8)))
    if rng.random() < effects.compression:
        quality = int(rng.integers(25, 85))
        _, jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])
        picture[:] = cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED)
    return picture


def legible(strip: Strip, picture: Pixels) -> Mask:
    """Which samples still show their text: brightness must follow the ink, and by enough."""
    grey = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    seen, ink = grey.astype(np.float32), strip.ink
    products = [np.einsum("ij,ij->j", a, b) for a, b in [(seen, ink), (seen, seen), (ink, ink)]]
    in_crop = (strip.x > 0) & (strip.x < strip.spread(strip.widths))
    sums = np.array([seen.sum(axis=0), ink.sum(axis=0), *products], np.float64) * in_crop
    means = np.add.reduceat(sums, strip.starts, axis=1) / (strip.widths * strip.height)
    seen_mean, ink_mean, both, seen_square, ink_square = means
    covariance = np.abs(both - seen_mean * ink_mean)
    seen_variance, ink_variance = seen_square - seen_mean**2, ink_square - ink_mean**2
    follows = covariance**2 > MIN_CORRELATION**2 * seen_variance * ink_variance
    follows &= strip.zoom * CAP_HEIGHT > min(MIN_CAP_HEIGHT, strip.height / 2)
    return np.asarray(
        follows & (covariance > MIN_INK_CONTRAST * ink_variance) & (ink_variance > 0.004)
    )


def _blur(strip: Strip) -> None:
    """Defocus, often stronger along one axis as when the camera shakes."""
    sigma = float(np.median(strip.zoom)) * CAP_HEIGHT * 0.02 * 5.6 ** strip.rng.random()
    across, down = sigma * np.exp(strip.rng.normal(0, 0.2, 2))
    size = (2 * int(2 * across + 1) + 1, 2 * int(2 * down + 1) + 1)
    for plane in strip.image:
        cv2.GaussianBlur(plane, size, across, plane, down)


def _cut_along_slant(strip: Strip) -> None:
    """Fill the corners outside a parallelogram with grey, as labelling tools do."""
    if (slant := strip.layout.slant[strip.samples]).any():
        along = strip.x - strip.spread(slant) * (strip.height - strip.y)
        width = strip.spread(strip.widths - slant * strip.height)
        strip.image[:, (along < 0) | (along > width)] = 128

"""The photograph of a sign: optics, sensor and compression."""

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Mask, Pixels
from scenetext.fontgen.render import textures
from scenetext.fontgen.render.frame import Frame
from scenetext.fontgen.render.strip import Strip
from scenetext.fontgen.settings import Effects
from scenetext.fontgen.typefaces.atlas import CAP_HEIGHT

# Below these, a crop no longer shows its text.
MIN_CORRELATION = 0.35
MIN_STROKE_CORRELATION = 0.36
MIN_INK_CONTRAST = 12
MIN_CAP_HEIGHT = 6  # pixels


def choose_height(full: int, effects: Effects, rng: np.random.Generator) -> int:
    """The height at which a strip is drawn. Distant text is drawn small, which is also fast."""
    if rng.random() < effects.low_resolution:
        return round(rng.uniform(min(12, full), max(0.8 * full, min(12, full))))
    return round(full * rng.uniform(1, 1.3))


def photograph(strip: Strip, effects: Effects) -> Pixels:
    """The finished strip: (height, columns) grey or (height, columns, 3) RGB."""
    if strip.happens(effects.glow):
        glow(strip)
    degrade(strip, effects)
    if strip.happens(effects.threshold):
        level = strip.spread(strip.dice.uniform(0.3, 0.65))  # from clogged letters to broken ones
        middle = (strip.paper_colour + strip.contrast * level).mean(axis=0)
        strip.image[:] = (strip.image.mean(axis=0) > middle) * np.float32(255)
    _cut_along_slant(strip)
    return recorded(strip, effects)


def degrade(frame: Frame, effects: Effects, grain: float = 1) -> None:
    """What the lens and the sensor do."""
    if frame.happens(effects.smear):
        _smear(frame)
    elif frame.happens(effects.blur):
        _blur(frame)
    if frame.happens(effects.noise):
        texture = textures.grain if frame.happens(0.6) else textures.speckle
        level = frame.spread(frame.dice.log_uniform(0.7 * grain, 9 * grain))
        for plane in frame.image:
            plane += level * textures.cut(texture, frame.height, frame.columns, frame.rng)
    if frame.happens(effects.sharpening):
        _sharpen(frame)


def recorded(frame: Frame, effects: Effects) -> Pixels:
    picture: Pixels = cv2.merge(list(frame.image.clip(0, 255).astype(np.uint8)))
    if frame.happens(effects.compression):
        quality = int(frame.rng.integers(25, 85))
        _, jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])
        picture[:] = cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED)
    return picture


def legible(strip: Strip, picture: Pixels) -> Mask:
    """Which samples still show their text: brightness must follow the ink, and by enough."""
    grey = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    seen = grey.astype(np.float32)
    correlation, contrast, ink_variance = _agreement(strip, seen, strip.ink)
    follows = (
        (correlation > MIN_CORRELATION) & (contrast > MIN_INK_CONTRAST) & (ink_variance > 0.004)
    )
    follows &= strip.zoom * CAP_HEIGHT > min(MIN_CAP_HEIGHT, strip.height / 2)
    # A smeared word still follows its ink as a whole. Its strokes must show too.
    if (is_word := strip.layout.inked[strip.samples].sum(axis=1) > 1).any():
        edges = (
            cv2.Sobel(plane, -1, 1, 0) for plane in (seen, strip.ink.astype(np.float32, copy=False))
        )
        follows &= ~is_word | (_agreement(strip, *edges)[0] > MIN_STROKE_CORRELATION)
    return np.asarray(follows)


def _agreement(strip: Strip, seen: Floats, ink: Floats) -> tuple[Floats, Floats, Floats]:
    """For each sample: the correlation, the slope, and the ink's variance."""
    products = [np.einsum("ij,ij->j", a, b) for a, b in [(seen, ink), (seen, seen), (ink, ink)]]
    in_crop = (strip.x > 0) & (strip.x < strip.spread(strip.widths))
    sums = np.array([seen.sum(axis=0), ink.sum(axis=0), *products], np.float64) * in_crop
    means = np.add.reduceat(sums, strip.starts, axis=1) / (strip.widths * strip.height)
    seen_mean, ink_mean, both, seen_square, ink_square = means
    covariance = np.abs(both - seen_mean * ink_mean)
    seen_variance, ink_variance = (
        v.clip(min=1e-9) for v in (seen_square - seen_mean**2, ink_square - ink_mean**2)
    )
    return (
        covariance / np.sqrt(seen_variance * ink_variance),
        covariance / ink_variance,
        ink_variance,
    )


def _blur(frame: Frame) -> None:
    """Defocus, often stronger along one axis as when the camera shakes."""
    sigma = frame.letter * 0.02 * 5.6 ** frame.rng.random()
    across, down = sigma * np.exp(frame.rng.normal(0, 0.2, 2))
    size = (2 * int(2 * across + 1) + 1, 2 * int(2 * down + 1) + 1)
    for plane in frame.image:
        cv2.GaussianBlur(plane, size, across, plane, down)


def _smear(frame: Frame) -> None:
    """A camera in motion, and out of focus."""
    letter, rng = frame.letter, frame.rng
    angle, reach = rng.normal(0, 0.8), letter * rng.uniform(0.04, 0.15)
    y, x = np.mgrid[-5:6, -5:6].astype(np.float32)
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    away = np.hypot((np.abs(along) - reach).clip(min=0), across)
    kernel = np.exp(-0.5 * (away / max(0.4, letter * rng.uniform(0.025, 0.07))) ** 2)
    for plane in frame.image:
        cv2.filter2D(plane, -1, (kernel / kernel.sum()).astype(np.float32), plane)


def glow(strip: Strip) -> None:
    """Lit letters, which overexpose and spill into their surroundings."""
    sigma = strip.letter * strip.rng.uniform(0.05, 0.2)
    halo = cv2.GaussianBlur(strip.ink, (0, 0), sigma) * strip.spread(strip.dice.uniform(0.4, 1.6))
    strip.image += strip.contrast * (1 - strip.ink) * halo.clip(max=0.8)


def _sharpen(frame: Frame) -> None:
    """The haloes that a phone or a video camera adds to edges."""
    sigma, amount = frame.rng.uniform(0.7, 2), frame.spread(frame.dice.uniform(0.4, 2))
    for plane in frame.image:
        plane += amount * (plane - cv2.GaussianBlur(plane, (0, 0), sigma))


def _cut_along_slant(strip: Strip) -> None:
    """Fill the corners outside a parallelogram with grey, as labelling tools do."""
    if (slant := strip.layout.slant[strip.samples]).any():
        along = strip.x - strip.spread(slant) * (strip.height - strip.y)
        width = strip.spread(strip.widths - slant * strip.height)
        strip.image[:, (along < 0) | (along > width)] = 128

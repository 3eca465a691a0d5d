"""The sign itself: its surface, its lettering and the light on it."""

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Pixels
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.render import textures
from scenetext.fontgen.render.frame import Frame
from scenetext.fontgen.render.geometry import union
from scenetext.fontgen.render.strip import Strip, coverage
from scenetext.fontgen.settings import Effects

FAINTEST = 28  # grey levels between ink and paper


def paint(
    strip: Strip, distance: Floats, unlit: Floats | None, photo: Pixels | None, effects: Effects
) -> None:
    """Fill in `strip.image` and `strip.ink`."""
    happens, is_loose = strip.happens, strip.layout.loose[strip.samples[0]]
    _prepare(strip, photo, colourful=happens(effects.palette))
    if photo is None and happens(effects.texture):
        _texture(strip)
    if photo is None and happens(effects.clutter):
        _clutter(strip)
    if happens(effects.edges * (2.6 if is_loose else 1)):
        _edges(strip, is_window=is_loose)
    if unlit is not None:
        _cover(
            strip,
            coverage(unlit) * strip.spread(strip.dice.uniform(-0.1, 0.26).clip(0)),
            strip.ink_colour,
        )
    letter(strip, distance, effects)
    if happens(effects.uneven_light * (1.5 if is_loose else 1)):
        light(strip)


def letter(strip: Strip, distance: Floats, effects: Effects) -> None:
    """Paint the letters on whatever the strip shows so far."""
    happens = strip.happens
    if happens(effects.warp):
        distance = _warped(strip, distance)
    if happens(effects.shadow):
        _shadow(strip, distance)
    if happens(effects.relief):
        _relief(strip, distance)
    strip.ink = coverage(distance)
    if happens(effects.outline):
        _outline(strip, distance)
    _cover(
        strip, strip.ink, _shaded_ink(strip) if happens(effects.shaded_ink) else strip.ink_colour
    )
    if happens(effects.occlusion):
        _occlude(strip)


def ink_for(paper: Floats, least: float | Floats, dice: Dice) -> Floats:
    """For (channels, samples) colours: at `least` this share of the way to black or to white."""
    grey = paper.mean(axis=0)
    room = np.where(grey > 128, 0, 255) - grey
    return tinted(grey + room * dice.uniform(least, 1), len(paper), dice)


def tinted(grey: Floats, channels: int, dice: Dice) -> Floats:
    """(channels, samples) colours of the given brightness."""
    tint = dice.rng.normal(size=(channels, len(grey))) * dice.uniform(0, 1) ** 2 * 90
    return np.asarray((grey + tint - tint.mean(axis=0)).clip(0, 255))


def _prepare(strip: Strip, photo: Pixels | None, colourful: bool) -> None:
    """Lay the paper, and choose an ink that shows on it."""
    dice = strip.dice
    shape = (strip.channels, strip.height, strip.columns)
    if photo is not None:
        strip.image = _patches(strip, photo)
        paper = np.add.reduceat(strip.image.mean(axis=1), strip.starts, axis=1) / strip.spans
        ink = ink_for(paper, 0.5, dice)
    elif colourful:
        contrast = dice.uniform(FAINTEST**0.8, 235**0.8) ** 1.25
        middle = dice.uniform(contrast / 2, 255 - contrast / 2)
        contrast *= dice.sign()
        paper, ink = (
            tinted(middle + half, strip.channels, dice) for half in (-contrast / 2, contrast / 2)
        )
    else:
        paper = np.zeros((strip.channels, dice.count))
        ink = paper + 255
    strip.set_colours(paper, ink)
    if photo is None:
        strip.image = np.broadcast_to(strip.paper_colour, shape).copy()


def _patches(strip: Strip, photo: Pixels) -> Floats:
    if strip.channels == 1:
        photo = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    rows, columns = photo.shape[:2]
    patches = []
    for span, zoom in zip(
        strip.spans, strip.dice.log_uniform(0.4, 2) * 32 / strip.height, strict=True
    ):
        height = int(np.clip(zoom * strip.height, 1, rows))
        width = int(np.clip(zoom * span, 1, columns))
        top, left = strip.rng.integers([rows - height + 1, columns - width + 1])
        patch = photo[top : top + height, left : left + width]
        patches.append(cv2.resize(patch, (span, strip.height)))
    return np.atleast_3d(np.hstack(patches)).transpose(2, 0, 1).astype(np.float32, order="C")


def _cover(frame: Frame, opacity: Floats, colour: Floats) -> None:
    change = colour - frame.image
    change *= opacity
    frame.image += change


def _between(strip: Strip, share: Floats) -> Floats:
    """For each sample, a colour on the line from its paper (0) to its ink (1)."""
    return np.asarray(strip.paper_colour + strip.contrast * strip.spread(share))


def _surface(frame: Frame, texture: textures.Texture | None = None) -> Floats:
    texture = texture or textures.SURFACES[frame.rng.integers(len(textures.SURFACES))]
    return textures.cut(texture, frame.height, frame.columns, frame.rng)


def _texture(strip: Strip) -> None:
    strip.image += _surface(strip) * (
        strip.contrast * strip.spread(strip.dice.log_uniform(0.03, 0.3))
    )


def _clutter(strip: Strip) -> None:
    """Things behind the letters, or seen through glass, with much of the letters' own contrast."""
    shapes = _surface(strip, textures.clutter if strip.rng.random() < 0.6 else textures.bricks)
    strip.image += shapes.clip(-1.6, 1.6) * (
        strip.contrast * strip.spread(strip.dice.uniform(0.1, 0.33))
    )


def _shaded_ink(strip: Strip) -> Floats:
    """Metal, wear, or a colour for each letter."""
    kind, strength = strip.rng.random(), strip.spread(strip.dice.uniform(0.1, 0.4))
    if kind < 0.3:
        shade = np.sin(
            strip.y / strip.height * strip.spread(strip.dice.uniform(3, 10))
            + 6 * strip.rng.random()
        )
    elif kind < 0.6:
        shade = _surface(strip, textures.waves)[:1]
    else:
        shade = _surface(strip)
    return np.asarray(strip.ink_colour + strip.contrast * (strength * shade - 0.1).clip(-0.75, 0.4))


def _relief(strip: Strip, distance: Floats) -> None:
    """The sides of raised or carved letters: one in shade, and often the other lit."""
    angle, reach = strip.rng.uniform(0, 2 * np.pi), strip.rng.uniform(0.04, 0.13) * strip.height
    step = np.array([np.sin(angle), np.cos(angle)])

    def side(steps: Floats) -> Floats:
        copies = [np.roll(distance, np.rint(n * step).astype(int), axis=(0, 1)) for n in steps]
        return coverage(np.maximum.reduce(copies))

    dice = strip.dice
    _cover(
        strip, side(np.array([-1.2])), _between(strip, dice.chance(0.4) * dice.uniform(-0.8, 0.8))
    )
    shade = np.where(dice.chance(0.55), dice.uniform(-1.2, -0.3), dice.uniform(0.3, 0.7))
    _cover(strip, side(np.linspace(reach / 3, reach, 3)), _between(strip, shade))


def _edges(strip: Strip, is_window: bool) -> None:
    """The rim of a sign, an underline, or the window round a meter's wheel."""
    dice, height = strip.dice, strip.height
    sides, brightest = (0.7, 1.8) if is_window else (0.18, 1.3)
    layout, chosen = strip.layout, strip.samples
    # The rim runs along the line, so a tilted sign leaves its corners to whatever is behind it.
    slope = layout.view[chosen, 1, 0] / layout.view[chosen, 0, 0] + dice.normal(0.02)
    boxes = strip.to_pixels(layout.boxes[chosen])
    boxes[..., 1::2] -= slope[:, None, None] * boxes[..., ::2].mean(axis=2, keepdims=True)
    box = union(boxes, layout.inked[chosen]).T

    def gap(share: float) -> Floats:
        return np.where(dice.chance(share), dice.log_uniform(0.02, 0.22) * height, 1e4)

    left, right = strip.spread(box[0] - gap(sides)), strip.spread(box[2] + gap(sides))
    top, bottom = strip.spread(box[1] - gap(0.5)), strip.spread(box[3] + gap(0.5))
    y = strip.y - strip.spread(slope) * strip.x
    outside = np.maximum(
        np.maximum(top - y, y - bottom), np.maximum(left - strip.x, strip.x - right)
    )
    thickness = strip.spread(dice.log_uniform(0.03, 0.6) * height)
    band = coverage(np.minimum(outside, thickness - outside))
    if strip.rng.random() < 0.3:  # notched, rusty or dirty
        band *= coverage(_surface(strip, textures.stone) + 0.7)
    _cover(strip, band, _between(strip, dice.uniform(-brightest / 2, brightest)))


def _warped(strip: Strip, distance: Floats) -> Floats:
    """Shapes that no font has, by moving each point of the letters a little."""
    reach = strip.spread(strip.dice.uniform(0.01, 0.035) * strip.height)
    x, y = (reach * _surface(strip, textures.waves) for _ in range(2))
    x += np.arange(strip.columns, dtype=np.float32)
    y += strip.y - 0.5
    return cv2.remap(distance, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _shadow(strip: Strip, distance: Floats) -> None:
    """A cast shadow, or the side of a raised letter."""
    step = strip.rng.normal([0.02, 0.01], 0.04) * strip.height
    shifted = np.roll(distance, np.rint(step.clip(-strip.height / 8, 3)).astype(int), axis=(0, 1))
    softness = strip.spread(strip.dice.log_uniform(0.35, 1))
    shade = np.where(
        strip.dice.chance(0.6), strip.dice.uniform(-0.9, -0.2), strip.dice.uniform(0.2, 0.65)
    )
    _cover(strip, coverage(shifted * softness), _between(strip, shade))


def _outline(strip: Strip, distance: Floats) -> None:
    """A border in a third colour, or hollow letters that are nothing but border."""
    dice = strip.dice
    width = dice.uniform(0.8, 2.2) * strip.zoom
    has_room = (strip.layout.stroke[strip.samples] * strip.zoom > 2.5) & dice.chance(0.4)
    is_hollow = strip.spread(has_room)
    outer = coverage(distance + strip.spread(width * np.where(has_room, 0.75, 1)))
    shade = np.where(dice.chance(0.7), dice.uniform(-1, -0.2), dice.uniform(0.3, 1.6))
    _cover(strip, outer, _between(strip, np.where(has_room, dice.uniform(-0.3, 0.5), shade)))
    strip.ink += is_hollow * (outer - coverage(distance - strip.spread(width / 4)) - strip.ink)


def _occlude(strip: Strip) -> None:
    """A wire, twig or scratch, too thin to change what the text says."""
    dice = strip.dice
    angle = dice.uniform(0, np.pi)
    x = strip.x - strip.spread(dice.uniform(0, 1) * strip.widths)
    y = strip.y - strip.spread(dice.uniform(0, strip.height))
    away = np.abs(x * strip.spread(np.cos(angle)) + y * strip.spread(np.sin(angle)))
    half_width = dice.uniform(0.1, 0.35) * strip.layout.stroke[strip.samples] * strip.zoom
    wire = coverage(strip.spread(half_width) - away)
    _cover(strip, wire, _between(strip, dice.uniform(-0.4, 0.8)))


def light(frame: Frame) -> None:
    """A gradient of light, with patches of shade or of glare."""
    dice, height = frame.dice, frame.height
    across = (frame.x / frame.spread(frame.widths.clip(min=height)) - 0.4) * frame.spread(
        dice.normal(0.2)
    )
    frame.image *= (frame.y / height - 0.5) * frame.spread(dice.normal(0.25)) + (1 + across)
    if frame.rng.random() < 0.4:
        sharpness = frame.spread(dice.log_uniform(0.3, 4))
        patch = coverage((_surface(frame, textures.clouds) - 0.6) * sharpness)
        patch *= frame.spread(dice.uniform(0.1, 0.55))
        _cover(frame, patch, frame.spread(dice.chance(0.5) * 280))

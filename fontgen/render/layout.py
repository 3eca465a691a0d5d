"""Where the glyphs stand, and how the camera sees their plane."""

from dataclasses import dataclass

import numpy as np

from scenetext.core.arrays import Floats, Ints, Mask
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.render.framing import add_margins, choose_framing, line_room, misframe
from scenetext.fontgen.render.geometry import bend, bounds, project, slanted, union
from scenetext.fontgen.settings import Effects
from scenetext.fontgen.text.subject import BLANK, Subject, Text
from scenetext.fontgen.typefaces.atlas import CAP_HEIGHT, DIRECTIONS, EM, PAD
from scenetext.fontgen.typefaces.pool import Pool

_FACE_ATTEMPTS = 10


@dataclass(frozen=True)
class Layout:
    """Lengths are atlas pixels. A box is left, top, right, bottom."""

    face: Ints
    chars: Ints  # (samples, 3, length), BLANK where nothing shows in the crop
    pens: Ints  # (samples, 3, length, 2), on the text's plane
    view: Floats  # (samples, 3, 3): from that plane to the picture
    boxes: Floats  # (samples, length, 4): the middle line's glyphs, in the picture
    inked: Mask  # (samples, length): those that the crop is cut around, without spaces
    crop: Floats  # (samples, 4)
    boldness: Floats  # added to each side of a stroke
    stroke: Floats  # thickness, with that
    loose: Mask
    slant: Floats  # of the crop's sides, if it is cut as a parallelogram
    curvature: Floats  # of the baseline, before the view
    is_drawn: Mask  # false where no face has all of a word's characters


def lay_out(text: Text, pool: Pool, chances: Floats, effects: Effects, dice: Dice) -> Layout:
    face, is_drawn = _choose_faces(text, pool, chances, dice)
    tight, loose = choose_framing(text, pool.segmented[face], effects, dice)

    chars = text.chars.copy()
    needs_lines = np.isin(text.subject, [Subject.SEVERAL_LINES, Subject.BETWEEN_LINES])
    for row in (0, 2):
        chars[~needs_lines & ~dice.chance(effects.other_lines * (1 + loose)), row] = BLANK
    glyphs = pool.atlas.glyphs[face[:, None, None], chars]
    line = glyphs[:, 1]
    inked = text.framed & (line["width"] > 0)
    span = (line["advance"] * inked).sum(axis=1).clip(min=EM)

    stroke = _mean(line["stroke"], inked)
    boldness = dice.chance(effects.weight) * stroke.clip(max=3.5) * dice.uniform(-0.14, 0.26)
    pens, pitch = _set_type(glyphs, inked, boldness, loose, dice)
    view = _viewpoint(span, effects, dice)
    # A whole arc turns through up to two radians, but never round a centre near the letters.
    turn = dice.chance(effects.curve) * dice.normal(0.8).clip(-2, 2)
    curvature = (turn / span).clip(-0.5 / EM, 0.5 / EM)
    if effects.squeeze:
        shape = _mean(line["height"] - 2 * PAD, inked) / _mean(line["width"] - 2 * PAD, inked)
        view[:, :, 0] *= np.where(dice.chance(effects.squeeze), shape / 3, 1)[:, None]

    # A segment display's digits fill one cell, however few of their segments are lit.
    hulls = line["hull"]
    if (in_cell := pool.segmented[face] & ~tight).any():
        hulls[in_cell] = pool.atlas.glyphs["hull"][face[in_cell], pool.alphabet.index("8"), None]
    boxes = _boxes(hulls[inked] + pens[:, 1][inked][:, None], inked, curvature, view)
    boxes += boldness.clip(min=0)[:, None, None] * np.array([-1, -1, 1, 1], np.float32)

    crop = union(boxes, inked) + line_room(line, inked) * ~tight[:, None] * (
        effects.crop_jitter > 0
    )
    crop = add_margins(crop, tight, loose, effects, dice)
    crop = misframe(crop, text.subject, pitch, dice)
    shows = _shows(glyphs, pens, view, crop) | (curvature != 0)[:, None, None]
    shows &= (glyphs["width"] > 0) & (text.subject != Subject.NO_TEXT)[:, None, None]
    chars[~shows] = BLANK
    stroke += 2 * boldness

    slant = dice.chance(effects.slanted_cut * ~loose) * dice.uniform(0.1, 0.5)
    view[:, 0] -= slant[:, None] * view[:, 1]
    boxes, crop = slanted(boxes, slant), slanted(crop, slant)
    return Layout(
        face, chars, pens, view, boxes, inked, crop, boldness, stroke, loose, slant,
        curvature, is_drawn,
    )  # fmt: skip


def _boxes(outlines: Floats, inked: Mask, curvature: Floats, view: Floats) -> Floats:
    """The picture's boxes round the `outlines` of the framed glyphs."""
    sample, _ = np.nonzero(inked)
    is_bent = curvature[sample] != 0
    outlines[is_bent] = bend(outlines[is_bent], curvature[sample][is_bent, None])
    boxes = np.zeros((*inked.shape, 4), np.float32)
    boxes[inked] = bounds(project(view[sample], outlines))
    return boxes


def _choose_faces(text: Text, pool: Pool, chances: Floats, dice: Dice) -> tuple[Ints, Mask]:
    """A face for each sample, and whether it can draw the whole label."""
    line, face = text.chars[:, 1], np.zeros(dice.count, np.intp)
    needed = text.framed & (line != BLANK)
    lacking, todo = needed, np.arange(dice.count)
    for _ in range(_FACE_ATTEMPTS):
        hardest = line[todo, lacking.argmax(axis=1)]
        face[todo] = Dice(dice.rng, len(todo)).pick(chances, rows=hardest)
        lacking = needed[todo] & ~pool.atlas.has[face[todo, None], line[todo]]
        todo, lacking = todo[lacking.any(axis=1)], lacking[lacking.any(axis=1)]
        if not len(todo):
            break
    return face, ~np.isin(np.arange(dice.count), todo) | (text.subject != Subject.TEXT)


def _kerning(hull: Floats) -> Floats:
    """Before each glyph: half the room that a slanted gap would save, as in AV and To."""
    reach = np.einsum("...dx,xd->...d", hull, DIRECTIONS)

    def least_step(direction: int) -> Floats:
        """Direction 0 is to the right; 1 and -1 are the slants on either side of it."""
        opposite = direction + DIRECTIONS.shape[1] // 2
        return np.asarray(
            (reach[:, :-1, direction] + reach[:, 1:, opposite]) / DIRECTIONS[0, direction]
        )

    saved = (least_step(0) - np.minimum(least_step(1), least_step(-1))).clip(0, EM / 4)
    return np.pad(-saved / 2, [(0, 0), (1, 0)])


def _set_type(
    glyphs: Floats, inked: Mask, boldness: Floats, loose: Mask, dice: Dice
) -> tuple[Ints, Floats]:
    """Pen positions about the middle of the framed text, and the distance between lines."""
    is_spaced = dice.chance(np.where(loose, 0.8, 0.2))
    tracking = EM * np.where(is_spaced, dice.uniform(0.05, 0.5), dice.uniform(-0.06, 0.05))
    steps = glyphs["advance"] + (tracking + 1.5 * boldness)[:, None, None]
    # A space is as wide as a letter in a monospaced face, and a third of one in tight setting.
    letter = _mean(glyphs["advance"][:, 1], inked & (glyphs["width"][:, 1] > 0))
    steps += (glyphs["width"] == 0) * (letter * dice.log_uniform(0.35, 0.9))[:, None, None]
    middles = steps.cumsum(axis=2) - steps / 2
    is_pair = (glyphs["width"][:, 1] > 0) & np.roll(glyphs["width"][:, 1] > 0, 1, axis=1)
    middles[:, 1] += (_kerning(glyphs["hull"][:, 1]) * is_pair * ~is_spaced[:, None]).cumsum(axis=1)
    x = middles - glyphs["advance"] / 2 - _mean(middles, inked[:, None])[..., None]
    x[:, ::2] += (dice.normal(EM / 2) * ~loose)[:, None, None]  # a wheel's digits line up
    pitch = EM * np.where(loose, dice.uniform(0.88, 1.25), dice.uniform(1.0, 1.35))
    y = CAP_HEIGHT / 2 + pitch[:, None, None] * np.array([-1, 0, 1])[:, None]
    return np.rint(np.stack(np.broadcast_arrays(x, y), axis=-1)).astype(np.intp), pitch


def _viewpoint(span: Floats, effects: Effects, dice: Dice) -> Floats:
    tilt = np.minimum(1, 1.6 * EM / span)  # a long word, tilted far, would be lost in its own box
    narrowing = np.where(dice.chance(0.2), 0.3, 0.14)
    stretch = np.exp(dice.chance(effects.stretch) * (dice.normal(narrowing) - 0.03))
    shear = dice.chance(effects.shear) * (dice.normal(0.13) - 0.04)
    spread = np.where(dice.chance(0.2), 0.28, 0.06)  # radians: mostly level, sometimes far off
    angle = tilt * dice.chance(effects.rotation) * dice.normal(spread).clip(-0.6, 0.6)
    has_depth = dice.chance(effects.perspective)
    rise = tilt * has_depth * dice.normal(0.12)  # a wall seen from aside tilts only horizontals
    cos, sin = np.cos(angle), np.sin(angle)
    view = np.zeros((dice.count, 3, 3), np.float32)
    view[:, 0, 0], view[:, 0, 1] = stretch * cos, shear * cos - sin
    view[:, 1, 0], view[:, 1, 1] = stretch * (sin + rise), shear * sin + cos
    view[:, 2, 0] = has_depth * dice.uniform(-1, 1) * np.minimum(0.1 / EM, 0.4 / span)
    view[:, 2, 1] = has_depth * dice.uniform(-0.15, 0.15) / EM
    view[:, 2, 2] = 1
    return view


def _shows(glyphs: Floats, pens: Ints, view: Floats, crop: Floats) -> Mask:
    """Which glyphs reach into the crop."""
    corners = crop[:, [[0, 1], [2, 1], [0, 3], [2, 3]]]
    left, top, right, bottom = bounds(project(np.linalg.inv(view), corners)).T[..., None, None]
    x, y = pens[..., 0] + glyphs["left"], pens[..., 1] + glyphs["top"]
    slack = PAD - 2
    across = (x + slack < right) & (x + glyphs["width"] - slack > left)
    down = (y + slack < bottom) & (y + glyphs["height"] - slack > top)
    return np.asarray(across & down)


def _mean(values: Floats, chosen: Mask) -> Floats:
    return np.asarray((values * chosen).sum(axis=-1) / chosen.sum(axis=-1), np.float32)

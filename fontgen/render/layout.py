"""Where the glyphs stand, how the camera sees their plane, and where the crop is cut."""

from dataclasses import dataclass

import numpy as np

from fontgen.arrays import Floats, Ints, Mask
from fontgen.render.chance import Dice
from fontgen.render.text import BLANK, Subject, Text
from fontgen.settings import Effects
from fontgen.typefaces.atlas import DIRECTIONS, EM, PAD
from fontgen.typefaces.pool import Pool

CAP_HEIGHT = 0.7 * EM
MIN_ASPECT = 0.16  # a narrower crop of an l would be a featureless bar
_FACE_ATTEMPTS = 10


@dataclass(frozen=True)
class Layout:
    """Lengths are atlas pixels. A box is left, top, right, bottom."""

    face: Ints
    chars: Ints  # (samples, 3, length), BLANK where nothing shows in the crop
    pens: Ints  # (samples, 3, length, 2), on the text's plane
    view: Floats  # (samples, 3, 3): from that plane to the picture
    boxes: Floats  # (samples, length, 4): the middle line's glyphs, in the picture
    text_box: Floats  # (samples, 4)
    crop: Floats  # (samples, 4)
    boldness: Floats  # added to each side of a stroke
    stroke: Floats  # thickness, with that
    loose: Mask
    slant: Floats  # of the crop's sides, if it is cut as a parallelogram
    curvature: Floats  # of the baseline, before the view
    is_drawn: Mask  # false where no face has all of a word's characters


def lay_out(text: Text, pool: Pool, chances: Floats, effects: Effects, dice: Dice) -> Layout:
    face, is_drawn = _choose_faces(text, pool, chances, dice)
    is_digit = np.char.isdigit(text.labels)  # meters and counters are photographed loosely
    loose = dice.chance(effects.loose_crop * np.where(is_digit, 4, 0.6))
    loose |= text.subject == Subject.BETWEEN_LINES
    loose |= pool.segmented[face] & dice.chance(effects.loose_crop * 6)
    # Cropped tight, an s is an S. Such crops are mostly of capitals, and the odds should say so.
    tight = ~loose & dice.chance(
        effects.tight_crop * np.where(np.char.islower(text.labels), 0.45, 1)
    )

    chars = text.chars.copy()
    needs_lines = np.isin(text.subject, [Subject.SEVERAL_LINES, Subject.BETWEEN_LINES])
    for row in (0, 2):
        chars[~needs_lines & ~dice.chance(effects.other_lines * (1 + loose)), row] = BLANK
    glyphs = pool.atlas.glyphs[face[:, None, None], chars]
    line = glyphs[:, 1]
    framed = text.framed & (line["width"] > 0)
    span = (line["advance"] * text.framed).sum(axis=1).clip(min=EM)

    stroke = _mean(line["stroke"], framed)
    boldness = dice.chance(effects.weight) * stroke.clip(max=3.5) * dice.uniform(-0.14, 0.26)
    pens, pitch = _set_type(glyphs, framed, boldness, loose, dice)
    view = _viewpoint(span, effects, dice)
    # A whole arc turns through up to two radians, but never round a centre near the letters.
    turn = dice.chance(effects.curve) * dice.normal(0.8).clip(-2, 2)
    curvature = (turn / span).clip(-0.5 / EM, 0.5 / EM)
    if effects.squeeze:
        shape = _mean(line["height"] - 2 * PAD, framed) / _mean(line["width"] - 2 * PAD, framed)
        view[:, :, 0] *= np.where(dice.chance(effects.squeeze), shape / 3, 1)[:, None]

    # A segment display's digits fill one cell, however few of their segments are lit.
    in_cell = (pool.segmented[face] & ~tight)[:, None] & framed
    hulls = line["hull"]
    if in_cell.any():
        eight = pool.atlas.glyphs["hull"][face, pool.alphabet.index("8")]
        hulls = np.where(in_cell[..., None, None], eight[:, None], hulls)
    boxes = np.zeros((*framed.shape, 4), np.float32)
    sample, _ = np.nonzero(framed)
    outline = hulls[framed] + pens[:, 1][framed][:, None]
    bent = curvature[sample] != 0
    outline[bent] = _bend(outline[bent], curvature[sample][bent, None])
    boxes[framed] = _bounds(project(view[sample], outline))
    boxes += boldness.clip(min=0)[:, None, None] * np.array([-1, -1, 1, 1], np.float32)
    text_box = _union(boxes, framed)

    crop = text_box + _line_room(line, framed) * ~tight[:, None] * (effects.crop_jitter > 0)
    crop = _add_margins(crop, tight, loose, effects, dice)
    crop = _misframe(crop, text.subject, pitch, dice)
    shows = _shows(glyphs, pens, view, crop) | (curvature != 0)[:, None, None]
    chars[~shows | (glyphs["width"] == 0) | (text.subject == Subject.NO_TEXT)[:, None, None]] = (
        BLANK
    )
    stroke += 2 * boldness

    slant = dice.chance(effects.slanted_cut * ~loose) * dice.uniform(0.1, 0.5)
    view[:, 0] -= slant[:, None] * view[:, 1]
    boxes, text_box, crop = (_slanted(each, slant) for each in (boxes, text_box, crop))
    return Layout(
        face,
        chars,
        pens,
        view,
        boxes,
        text_box,
        crop,
        boldness,
        stroke,
        loose,
        slant,
        curvature,
        is_drawn,
    )


def project(view: Floats, points: Floats) -> Floats:
    """Apply each (3, 3) view to its (count, 2) points."""
    seen = points @ view[:, :, :2].transpose(0, 2, 1) + view[:, None, :, 2]
    return np.asarray(seen[..., :2] / seen[..., 2:])


def unbend(x: Floats, y: Floats, curvature: float) -> tuple[Floats, Floats]:
    """Where points on a curved line were before `_bend`."""
    across, down = x * curvature, 1 - y * curvature
    return np.arctan2(across, down) / curvature, (1 - np.sqrt(across**2 + down**2)) / curvature


def _bend(points: Floats, curvature: Floats) -> Floats:
    angle, radius = points[..., 0] * curvature, 1 / curvature - points[..., 1]
    return np.stack([radius * np.sin(angle), 1 / curvature - radius * np.cos(angle)], axis=-1)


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
        opposite = direction - DIRECTIONS.shape[1] // 2
        return np.asarray(
            (reach[:, :-1, direction] + reach[:, 1:, opposite]) / DIRECTIONS[0, direction]
        )

    saved = (least_step(0) - np.minimum(least_step(1), least_step(11))).clip(0, EM / 4)
    return np.pad(-saved / 2, [(0, 0), (1, 0)])


def _set_type(
    glyphs: Floats, framed: Mask, boldness: Floats, loose: Mask, dice: Dice
) -> tuple[Ints, Floats]:
    """Pen positions about the middle of the framed text, and the distance between lines."""
    is_spaced = dice.chance(np.where(loose, 0.8, 0.2))
    tracking = EM * np.where(is_spaced, dice.uniform(0.05, 0.5), dice.uniform(-0.06, 0.05))
    steps = glyphs["advance"] + (tracking + 1.5 * boldness)[:, None, None]
    middles = steps.cumsum(axis=2) - steps / 2
    is_pair = (glyphs["width"][:, 1] > 0) & np.roll(glyphs["width"][:, 1] > 0, 1, axis=1)
    middles[:, 1] += (_kerning(glyphs["hull"][:, 1]) * is_pair * ~is_spaced[:, None]).cumsum(axis=1)
    x = middles - glyphs["advance"] / 2 - _mean(middles, framed[:, None])[..., None]
    x[:, ::2] += (dice.normal(EM / 2) * ~loose)[:, None, None]  # a wheel's digits line up
    pitch = EM * np.where(loose, dice.uniform(0.88, 1.25), dice.uniform(1.0, 1.35))
    y = CAP_HEIGHT / 2 + pitch[:, None, None] * np.array([-1, 0, 1])[:, None]
    return np.rint(np.stack(np.broadcast_arrays(x, y), axis=-1)).astype(np.intp), pitch


def _viewpoint(span: Floats, effects: Effects, dice: Dice) -> Floats:
    tilt = np.minimum(1, 1.6 * EM / span)  # a long word, tilted far, would be lost in its own box
    stretch = np.exp(dice.chance(effects.stretch) * (dice.normal(0.16) - 0.03))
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


def _line_room(line: Floats, framed: Mask) -> Floats:
    """How far the whole word reaches above and below the framed text. It tells c from C."""
    tops, bottoms = line["top"], line["top"] + line["height"]
    room = np.zeros((len(line), 4), np.float32)
    for side, reach, sign in ((1, -tops, -1), (3, bottoms, 1)):
        word = np.where(line["width"] > 0, reach, -np.inf).max(axis=1)
        room[:, side] = sign * (word - np.where(framed, reach, -np.inf).max(axis=1))
    return room


def _add_margins(box: Floats, tight: Mask, loose: Mask, effects: Effects, dice: Dice) -> Floats:
    height = (box[:, 3] - box[:, 1]).clip(CAP_HEIGHT / 2, 1.2 * EM)
    usual = np.select([tight, loose], [0.03, 0.2], dice.log_uniform(0.035, 0.17))
    jitter = dice.chance(effects.crop_jitter)[:, None]
    shares = np.where(
        jitter, dice.rng.gamma([1.6, 2.6, 1.6, 2.6], 0.45, box.shape) * usual[:, None], 0.15
    )
    shares = shares.clip(max=0.42) - jitter * np.array([0.03, 0, 0.03, 0])
    crop = box + shares * height[:, None] * np.array([-1, -1, 1, 1])
    size = crop[:, 2:] - crop[:, :2]
    lacking = (np.maximum(MIN_ASPECT * size[:, ::-1], box[:, 2:] - box[:, :2] + 1) - size).clip(0)
    return np.asarray(crop + np.hstack([-lacking, lacking]) / 2, np.float32)


def _misframe(crop: Floats, subject: Ints, pitch: Floats, dice: Dice) -> Floats:
    """Move the crops that must show no single character."""
    left, top, right, bottom = crop.T.copy()
    several = (subject == Subject.SEVERAL_LINES) * pitch
    top, bottom = top - several, bottom + several * dice.chance(0.5)
    between = subject == Subject.BETWEEN_LINES
    shift = between * (pitch * dice.uniform(0.42, 0.58) - (top + bottom) / 2)
    is_empty, is_sliver = subject == Subject.NO_TEXT, subject == Subject.SLIVER
    aspect = np.where(is_empty, dice.log_uniform(0.2, 3), dice.uniform(0.01, 0.07))
    left = np.where(is_sliver, dice.uniform(left, right), left)
    right = np.where(is_empty | is_sliver, left + aspect * (bottom - top), right)
    return np.stack([left, top + shift, right, bottom + shift], axis=1)


def _slanted(boxes: Floats, slant: Floats) -> Floats:
    """Upright boxes round slanted ones."""
    wider = boxes.copy()
    wider[..., ::2] -= slant.reshape(-1, *[1] * (boxes.ndim - 1)) * boxes[..., :0:-2]
    return wider


def _shows(glyphs: Floats, pens: Ints, view: Floats, crop: Floats) -> Mask:
    """Which glyphs reach into the crop."""
    corners = crop[:, [[0, 1], [2, 1], [0, 3], [2, 3]]]
    left, top, right, bottom = _bounds(project(np.linalg.inv(view), corners)).T[..., None, None]
    x, y = pens[..., 0] + glyphs["left"], pens[..., 1] + glyphs["top"]
    slack = PAD - 2
    across = (x + slack < right) & (x + glyphs["width"] - slack > left)
    down = (y + slack < bottom) & (y + glyphs["height"] - slack > top)
    return np.asarray(across & down)


def _bounds(points: Floats) -> Floats:
    by_point = np.ascontiguousarray(points.transpose(1, 0, 2))  # reduces far faster
    return np.hstack([by_point.min(axis=0), by_point.max(axis=0)])


def _union(boxes: Floats, chosen: Mask) -> Floats:
    boxes = np.where(chosen[..., None], boxes, np.array([np.inf, np.inf, -np.inf, -np.inf]))
    return np.hstack([boxes[..., :2].min(axis=1), boxes[..., 2:].max(axis=1)]).astype(np.float32)


def _mean(values: Floats, chosen: Mask) -> Floats:
    return np.asarray((values * chosen).sum(axis=-1) / chosen.sum(axis=-1), np.float32)

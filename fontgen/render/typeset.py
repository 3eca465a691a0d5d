"""Where the glyphs stand on the text's own plane."""

import numpy as np

from scenetext.core.arrays import Floats, Ints, Mask
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.settings import Effects
from scenetext.fontgen.typefaces.atlas import CAP_HEIGHT, DIRECTIONS, EM, PAD


def choose_sizes(inked: Mask, is_crowded: Mask, effects: Effects, dice: Dice) -> Floats:
    """(samples, 3, length): how much each glyph is enlarged."""
    sizes = np.ones((dice.count, 3, inked.shape[1]), np.float32)
    for row in (0, 2):
        sizes[:, row] = np.where(is_crowded & dice.chance(0.5), dice.log_uniform(0.45, 1.3), 1)[
            :, None
        ]
    has_initial = np.flatnonzero(
        dice.chance(0.65 * effects.uneven_letters) & (inked.sum(axis=1) > 2)
    )
    sizes[has_initial, 1, inked.argmax(axis=1)[has_initial]] = dice.uniform(1.15, 1.6)[has_initial]
    return sizes


def enlarged(glyphs: Floats, sizes: Floats) -> Floats:
    """The atlas's records, at `sizes`."""
    is_changed, glyphs = sizes != 1, glyphs.copy()
    changed, factor = glyphs[is_changed], sizes[is_changed]
    for name in ("left", "top", "width", "height"):
        changed[name] = np.rint(changed[name] * factor)
    changed["advance"] *= factor
    changed["hull"] *= factor[:, None, None]
    glyphs[is_changed] = changed
    return glyphs


def set_type(
    glyphs: Floats,
    inked: Mask,
    boldness: Floats,
    loose: Mask,
    is_crowded: Mask,
    effects: Effects,
    dice: Dice,
) -> tuple[Ints, Floats]:
    """Pen positions about the middle of the framed text, and the distance between lines."""
    is_spaced = dice.chance(np.where(loose, 0.8, 0.2))
    is_line = inked.sum(axis=1) > 1
    widest = np.where(is_line & dice.chance(0.6), 0.2, 0.5)
    tracking = EM * np.where(is_spaced, dice.uniform(0.05, widest), dice.uniform(-0.06, 0.05))
    if effects.touching:
        is_heavy = mean_of(glyphs["stroke"][:, 1], inked) + 2 * boldness > 0.11 * EM
        touches = is_heavy & dice.chance(2.5 * effects.touching)  # two faces in five are heavy
        tracking = np.where(touches, EM * dice.uniform(-0.11, -0.04), tracking)
    steps = glyphs["advance"] + (tracking + 1.5 * boldness)[:, None, None]
    # A space is as wide as a letter in a monospaced face, and a third of one in tight setting.
    letter = mean_of(glyphs["advance"][:, 1], inked)
    space = letter * dice.log_uniform(0.33, 1) + 0.7 * is_line * tracking.clip(min=0)
    is_gap = is_line[:, None] & (dice.rng.random(inked.shape) < 0.08)  # as between columns
    steps += (glyphs["width"] == 0) * (space[:, None] * np.where(is_gap, 3, 1))[:, None]
    middles = steps.cumsum(axis=2) - steps / 2
    is_pair = (glyphs["width"][:, 1] > 0) & np.roll(glyphs["width"][:, 1] > 0, 1, axis=1)
    middles[:, 1] += (_kerning(glyphs["hull"][:, 1]) * is_pair * ~is_spaced[:, None]).cumsum(axis=1)
    x = middles - glyphs["advance"] / 2 - mean_of(middles, inked[:, None])[..., None]
    x[:, ::2] += (dice.normal(EM / 2) * ~loose)[:, None, None]  # a wheel's digits line up

    pitch = EM * np.where(loose, dice.uniform(0.88, 1.25), dice.uniform(1.0, 1.35))
    top = np.where(glyphs["width"] > 0, glyphs["top"] + PAD, 0).min(axis=2)
    foot = np.where(glyphs["width"] > 0, glyphs["top"] + glyphs["height"] - PAD, 0).max(axis=2)
    touching = foot[:, :2] - top[:, 1:]
    close = touching + (EM * dice.log_uniform(0.06, 0.5))[:, None]
    above, below = np.where(is_crowded[:, None], close, pitch[:, None]).T
    y = CAP_HEIGHT / 2 + np.stack([-above, 0 * above, below], axis=1)[..., None]
    dance = dice.chance(0.35 * effects.uneven_letters) * dice.uniform(0.02, 0.07) * EM
    y = y + (dance[:, None] * dice.rng.standard_normal(inked.shape))[:, None]
    return np.rint(np.stack(np.broadcast_arrays(x, y), axis=-1)).astype(np.intp), above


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


def mean_of(values: Floats, chosen: Mask) -> Floats:
    return np.asarray((values * chosen).sum(axis=-1) / chosen.sum(axis=-1), np.float32)

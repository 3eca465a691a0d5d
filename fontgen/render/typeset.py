"""Where the glyphs stand on the text's own plane."""

import numpy as np

from scenetext.core.arrays import Floats, Ints, Mask
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.settings import Effects
from scenetext.fontgen.typefaces.atlas import BLANK, CAP_HEIGHT, EM, PAD


def choose_sizes(
    inked: Mask, is_crowded: Mask, is_plain: Mask, effects: Effects, dice: Dice
) -> Floats:
    """(samples, 3, length): how much each glyph is enlarged."""
    sizes = np.ones((dice.count, 3, inked.shape[1]), np.float32)
    for row in (0, 2):
        sizes[:, row] = np.where(is_crowded & dice.chance(0.5), dice.log_uniform(0.45, 1.3), 1)[
            :, None
        ]
    has_initial = np.flatnonzero(
        dice.chance(0.65 * effects.uneven_letters) & (inked.sum(axis=1) > 2) & is_plain
    )
    sizes[has_initial, 1, inked.argmax(axis=1)[has_initial]] = dice.uniform(1.15, 1.6)[has_initial]
    return sizes


def enlarged(glyphs: Floats, sizes: Floats) -> Floats:
    """The atlas's records, at `sizes`."""
    is_changed, glyphs = sizes != 1, glyphs.copy()
    changed, factor = glyphs[is_changed], sizes[is_changed]
    for name in ("left", "top", "width", "height"):
        changed[name] = np.rint(changed[name] * factor)
    changed["hull"] *= factor[:, None, None]
    glyphs[is_changed] = changed
    return glyphs


def set_type(
    glyphs: Floats,
    shaped: Floats,
    inked: Mask,
    is_joined: Mask,
    is_plain: Mask,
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
    # Joined letters overlap a little, or their distance fields would leave a seam.
    tracking = np.where(is_joined, -0.025 * EM, tracking + 1.5 * boldness)
    steps = shaped["advance"] + (shaped["chars"] > 0) * tracking[:, None, None]
    if effects.uneven_letters:  # as on a screen, where each letter starts at a whole pixel
        unevenness = dice.chance(1.5 * effects.uneven_letters * is_plain) * dice.uniform(0.01, 0.05)
        steps += (
            EM
            * unevenness[:, None, None]
            * dice.rng.standard_normal(steps.shape)
            * (shaped["chars"] > 0)
        )
    # A space is as wide as a letter in a monospaced face, and a third of one in tight setting.
    letter = (shaped["advance"][:, 1] * inked).sum(axis=1) / (
        inked & (shaped["chars"][:, 1] > 0)
    ).sum(axis=1).clip(min=1)
    space = letter.clip(max=0.75 * EM) * dice.log_uniform(0.33, 1) + 0.7 * is_line * tracking.clip(
        min=0
    )
    space += is_joined * 0.08 * EM
    is_gap = is_line[:, None] & (dice.rng.random(inked.shape) < 0.08)  # as between columns
    steps += (shaped["glyph"] == BLANK) * (space[:, None] * np.where(is_gap, 3, 1))[:, None]
    middles = steps.cumsum(axis=2) - steps / 2
    x = middles - steps / 2 + shaped["x"] - mean_of(middles, inked[:, None])[..., None]
    x[:, ::2] += (dice.normal(EM / 2) * ~loose)[:, None, None]  # a wheel's digits line up

    pitch = EM * np.where(loose, dice.uniform(0.88, 1.25), dice.uniform(1.0, 1.35))
    top = np.where(glyphs["width"] > 0, glyphs["top"] + shaped["y"] + PAD, 0).min(axis=2)
    foot = np.where(
        glyphs["width"] > 0, glyphs["top"] + shaped["y"] + glyphs["height"] - PAD, 0
    ).max(axis=2)
    touching = foot[:, :2] - top[:, 1:]
    close = touching + (EM * dice.log_uniform(0.06, 0.5))[:, None]
    above, below = np.where(is_crowded[:, None], close, pitch[:, None]).T
    y = CAP_HEIGHT / 2 + np.stack([-above, 0 * above, below], axis=1)[..., None]
    dance = dice.chance(0.35 * effects.uneven_letters * is_plain) * dice.uniform(0.02, 0.07) * EM
    y = y + shaped["y"] + (dance[:, None] * dice.rng.standard_normal(inked.shape))[:, None]
    return np.rint(np.stack(np.broadcast_arrays(x, y), axis=-1)).astype(np.intp), above


def mean_of(values: Floats, chosen: Mask) -> Floats:
    return np.asarray((values * chosen).sum(axis=-1) / chosen.sum(axis=-1), np.float32)

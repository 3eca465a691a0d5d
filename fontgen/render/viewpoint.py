"""How the text's plane is bent, and how the camera sees it."""

import numpy as np

from scenetext.core.arrays import Floats
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.settings import Effects
from scenetext.fontgen.typefaces.atlas import EM


def choose_viewpoint(span: Floats, effects: Effects, dice: Dice) -> tuple[Floats, Floats]:
    """For texts of length `span`: (3, 3) views from plane to picture, and baselines' curvatures."""
    is_tilted, is_askew = dice.chance(effects.tilt), dice.chance(effects.askew)
    # A long word, tilted far, would be lost in its own box.
    room = np.minimum(1, np.select([is_askew, is_tilted], [7, 3.5], 1.6) * EM / span)
    narrowing = np.where(dice.chance(0.2), 0.3, 0.14)
    # Words are more often seen from aside than single characters are cut from them.
    aside = (
        (span > EM) * dice.chance(np.where(is_askew | is_tilted, 0.5, 0.2)) * dice.uniform(0, 0.55)
    )
    wide = (span > EM) * dice.chance(0.08) * dice.uniform(0.2, 0.6)  # as logos are
    stretch = np.exp(dice.chance(effects.stretch) * (dice.normal(narrowing) - 0.03 - aside + wide))
    shear = dice.chance(effects.shear) * (dice.normal(np.where(is_askew, 0.25, 0.13)) - 0.04)

    spread = np.where(dice.chance(0.2), 0.28, 0.06)  # radians: mostly level, sometimes far off
    angle = dice.chance(effects.rotation) * dice.normal(spread).clip(-0.6, 0.6)
    has_depth = dice.chance(effects.perspective)
    rise = has_depth * dice.normal(0.12)  # a wall seen from aside tilts only horizontals
    is_wall = dice.chance(np.where(is_askew, 0.25, 0.6))
    far = np.select([is_askew, is_tilted], [dice.normal(0.55).clip(-1.1, 1.1), dice.normal(0.2)], 0)
    angle, rise = room * (angle + far * ~is_wall), room * (rise + 0.8 * far * is_wall)
    depth = np.where(is_askew | is_tilted, 2 * (has_depth | is_wall), has_depth)

    cos, sin = np.cos(angle), np.sin(angle)
    view = np.zeros((dice.count, 3, 3), np.float32)
    view[:, 0, 0], view[:, 0, 1] = stretch * cos, shear * cos - sin
    view[:, 1, 0], view[:, 1, 1] = stretch * (sin + rise), shear * sin + cos
    view[:, 2, 0] = depth * dice.uniform(-1, 1) * np.minimum(0.1 / EM, 0.4 / span)
    view[:, 2, 1] = has_depth * dice.uniform(-0.15, 0.15) / np.maximum(EM, span / 6)
    view[:, 2, 2] = 1

    # In radians over the whole arc, but never round a centre near the letters.
    turn = dice.chance(effects.curve) * dice.normal(0.8).clip(-2, 2) * np.minimum(1, 5 * EM / span)
    deep = dice.normal(1.8).clip(-3.5, 3.5) * np.minimum(1, 12 * EM / span)
    turn = np.where(is_askew & ~is_wall & dice.chance(0.7), deep, turn)
    return view, (turn / span).clip(-0.5 / EM, 0.5 / EM)

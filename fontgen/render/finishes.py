"""What is done on the text's own plane, and so bends with it: rules, dots and stencils' bridges.

Each works on the atlas's distance fields.
"""

from enum import IntEnum

import numpy as np

from scenetext.core.arrays import Floats, Ints, Mask, Pixels
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.render.geometry import OUTWARDS
from scenetext.fontgen.settings import Effects
from scenetext.fontgen.typefaces.atlas import EDGE, EM, LEVELS_PER_PIXEL

RULED_ROOM = np.array([2 * EM, EM])  # round the glyphs, for the rules to be drawn in


class Finish(IntEnum):
    PLAIN = 0
    DOTS = 1
    STENCIL = 2


def choose_finish(effects: Effects, dice: Dice) -> Ints:
    chosen = [dice.chance(effects.dots), dice.chance(effects.stencil)]
    return np.select(chosen, [Finish.DOTS, Finish.STENCIL], Finish.PLAIN)


def choose_rules(extent: Floats, is_ruled: Mask, is_roomy: Mask, dice: Dice) -> Floats:
    """A side without a rule is far away."""
    gaps = EM * dice.log_uniform(0.08, 0.45)[:, None] * dice.rng.uniform(0.8, 1.3, extent.shape)
    is_box = dice.chance(np.where(is_roomy, 0.7, 0.15))[:, None]
    is_drawn = is_box | (dice.rng.random(extent.shape) < [0, 0.65, 0, 0.85])
    box = extent + OUTWARDS * np.where(is_drawn, gaps * [1.5, 1, 1.5, 1], 1e4)
    return np.column_stack([box, is_ruled * EM * dice.log_uniform(0.025, 0.35)])


def draw_rules(canvas: Pixels, corner: Ints, rules: Floats) -> None:
    left, top, right, bottom, thickness = rules.tolist()
    y, x = (
        np.arange(size, dtype=np.float32) + float(at) + 0.5
        for size, at in zip(canvas.shape, corner[::-1], strict=True)
    )
    outside = np.maximum(np.maximum(top - y, y - bottom)[:, None], np.maximum(left - x, x - right))
    np.maximum(canvas, _field(np.minimum(outside, thickness - outside)), out=canvas)


def finished(glyph: Pixels, finish: int) -> Pixels:
    rows, columns = glyph.shape
    if finish == Finish.DOTS:
        lit = np.where(glyph[1::3, 1::3] > EDGE - 0.4 * LEVELS_PER_PIXEL, 255, 40).astype(np.uint8)
        lit = np.pad(lit, (0, 1), constant_values=40).repeat(3, axis=0).repeat(3, axis=1)
        away = np.hypot(np.arange(rows)[:, None] % 3 - 1, np.arange(columns) % 3 - 1)
        return np.asarray(np.minimum(lit[:rows, :columns], _field(1.15 - away)))
    # A bridge crosses strokes, and never runs along a stem.
    ink, middle = glyph > EDGE, columns // 2 - 1
    if ink[:, middle - 1 : middle + 2].sum(axis=0).max() > 0.6 * ink.any(axis=1).sum():
        return glyph
    return np.asarray(np.minimum(glyph, _field(np.abs(np.arange(columns) - middle) - 1.1)))


def _field(inside: Floats) -> Pixels:
    return np.asarray((inside * LEVELS_PER_PIXEL + EDGE).clip(0, 255), np.uint8)

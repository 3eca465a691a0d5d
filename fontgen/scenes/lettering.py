"""A scene's texts: each laid out as one level line, and then painted on nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import batched

import cv2
import numpy as np
from msgspec.structs import replace

from scenetext.core.arrays import Floats, Pixels
from scenetext.core.directions import words_from_left
from scenetext.fontgen.chance import Dice, Luck
from scenetext.fontgen.panels.board import MARGIN, Board
from scenetext.fontgen.render import camera
from scenetext.fontgen.render.geometry import OUTWARDS
from scenetext.fontgen.render.layout import Layout, lay_out
from scenetext.fontgen.render.paint import ink_for, letter
from scenetext.fontgen.render.strip import MAX_COLUMNS, Strip, widths_at
from scenetext.fontgen.settings import Effects
from scenetext.fontgen.text.subject import Text
from scenetext.fontgen.typefaces.atlas import CAP_HEIGHT, EM, Atlas
from scenetext.fontgen.typefaces.pool import Pool

_HEIGHTS = np.array([16, 22, 30, 42, 60, 84])  # pixels, at which lines are painted
_STRIP = 16
_ROOM = 0.12 * EM  # for shadows and glow
# The scene turns and frames its lines itself.
_LEVEL = dict.fromkeys(
    ["rotation", "perspective", "curve", "tilt", "askew", "margins", "rules", "other_lines",
     "tight_crop", "loose_crop", "crop_jitter", "slanted_cut"], 0.0,
)  # fmt: skip


@dataclass
class Line:
    """Lengths are atlas pixels, from the middle of the line's capitals."""

    words: list[str]  # from left to right
    boxes: Floats  # of each word, at least as high as a capital
    crop: Floats
    source: tuple[Layout, int] | None = None  # a panel has none, and comes painted
    # Set when it finds its place in a scene
    zoom: float = 0.0  # the scene's pixels for each of its own
    paper: Floats = field(default_factory=lambda: np.zeros(3))
    least_contrast: float = 0.0
    # Set when it is painted: RGBA, its colours multiplied by its opacity
    patch: Pixels = field(default_factory=lambda: np.zeros(0))


def set_lines(
    texts: Sequence[Text], pool: Pool, chances: Floats, effects: Effects, rng: np.random.Generator
) -> list[Line]:
    """In a random order."""
    lines = []
    for text in texts:
        layout = lay_out(
            text, pool, chances, replace(effects, **_LEVEL), Dice(rng, len(text.labels))
        )
        layout.crop[:] += _ROOM * OUTWARDS
        spaces = layout.is_space.cumsum(axis=1)
        before = np.maximum.accumulate(np.where(layout.inked, spaces, -1), axis=1)
        starts = np.diff(before, prepend=-1) > 0
        glyphs, firsts = layout.boxes[layout.inked] * OUTWARDS, np.flatnonzero(starts[layout.inked])
        boxes = np.maximum.reduceat(glyphs, firsts).clip(min=[-np.inf, CAP_HEIGHT / 2] * 2)
        each = np.split(boxes * OUTWARDS, starts.sum(axis=1).cumsum())
        for i in np.flatnonzero(layout.is_drawn).tolist():
            words = words_from_left(str(text.labels[i]))
            if len(words) == len(each[i]):  # or else one has no ink
                lines.append(Line(words, each[i], layout.crop[i], (layout, i)))
    return [lines[i] for i in rng.permutation(len(lines)).tolist()]


def paint_lines(
    lines: Sequence[Line], atlas: Atlas, effects: Effects, rng: np.random.Generator
) -> None:
    alike: dict[tuple[int, int], list[Line]] = defaultdict(list)
    for line in lines:
        if not line.source:
            continue
        wanted = 0.95 * line.zoom * (line.crop[3] - line.crop[1])
        alike[id(line.source[0]), _HEIGHTS[_HEIGHTS[:-1].searchsorted(wanted)]].append(line)
    for (_, height), group in alike.items():
        widest = widths_at(height, np.array([line.crop for line in group])).max()
        for batch in batched(group, min(_STRIP, MAX_COLUMNS // widest)):
            _paint(batch, int(height), atlas, effects, rng)


def _paint(
    lines: Sequence[Line], height: int, atlas: Atlas, effects: Effects, rng: np.random.Generator
) -> None:
    sources = [line.source for line in lines if line.source]
    layout, samples = sources[0][0], np.array([sample for _, sample in sources])
    strip = Strip(layout, samples, height, 4, rng)
    paper = np.array([line.paper for line in lines]).T
    ink = ink_for(paper, np.array([line.least_contrast for line in lines]), strip.dice)
    strip.set_colours(
        *(np.pad(each, [(0, 1), (0, 0)], constant_values=255) for each in (paper, ink))
    )
    strip.image = np.zeros((4, height, strip.columns), np.float32)
    letter(strip, strip.distance(atlas, layout.glyphs[samples]), effects)
    if strip.happens(effects.glow):
        camera.glow(strip)
    picture = cv2.merge(list(strip.image.clip(0, 255).astype(np.uint8)))
    for line, patch in zip(lines, strip.cut(picture, np.ones(len(lines), bool)), strict=True):
        line.patch = patch


def panel_line(board: Board, thickness: float, luck: Luck) -> Line:
    """To be hung at about `thickness` pixels, with more or less of what surrounds it."""
    box = board.whole.grown(*(luck.choice([1, luck.uniform(1, MARGIN), MARGIN, MARGIN]),) * 2)
    region, (_, _, width, height) = board.region(box), board.whole
    crop = np.tile(region.shape[1::-1], 2) * OUTWARDS / 2
    if box.top == -MARGIN and luck.chance(0.85):  # its trim runs on, and is no part of it
        reach = left, top, right, bottom = [
            round(luck.uniform(0, most * height)) for most in (2, 0.4, 2, 0.4)
        ]
        region = cv2.copyMakeBorder(region, top, bottom, left, right, cv2.BORDER_REPLICATE)
        body, colour = luck.randint(1, int(height) // 2), region[0, 0].tolist()
        region = cv2.copyMakeBorder(
            region, body, body, body, body, cv2.BORDER_CONSTANT, None, colour
        )
        crop += np.add(reach, body) * OUTWARDS
    patch = cv2.cvtColor(region, cv2.COLOR_RGB2RGBA)
    if (zoom := thickness / height) < 0.8:
        patch = cv2.resize(patch, None, None, 1.2 * zoom, 1.2 * zoom, cv2.INTER_AREA)
    return Line([board.label], np.array([[width, height] * 2]) * OUTWARDS / 2, crop, patch=patch)

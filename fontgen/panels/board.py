"""A panel while it is drawn, and what it is drawn with."""

from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from scenetext.core.arrays import Pixels
from scenetext.fontgen.chance import Colour, Luck
from scenetext.fontgen.typefaces.atlas import EDGE, EM, LEVELS_PER_PIXEL, PAD
from scenetext.fontgen.typefaces.pool import Pool

MARGIN = 16  # pixels of what surrounds a panel


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(x: float, y: float, width: float, height: float) -> Box:
        return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    def grown(self, across: float, down: float) -> Box:
        return Box(self.left - across, self.top - down, self.right + across, self.bottom + down)


def mixed(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return red, green, blue


@dataclass
class Kit:
    """What a chunk's panels share."""

    pool: Pool
    luck: Luck
    faces: list[int]  # drawn by their chances, to choose among evenly
    surfaces: list[Pixels]
    small_print: list[Pixels]  # words, as masks
    units: list[Pixels]

    def lettering(
        self,
        text: str,
        tracking: float = 0.06,
        gap: float = 0.3,
        bolder: float = 0,
        is_even: bool = False,
        face: int | None = None,
    ) -> tuple[Pixels, list[tuple[float, float]]]:
        """A mask cut to the ink, and its spaces as shares of its width. Lengths are ems."""
        atlas, columns = self.pool.atlas, self.pool.columns(text.replace(" ", ""))
        face = self.face_for(text) if face is None else face
        glyphs = atlas.glyphs[atlas.nominal[face, columns]][
            ["offset", "height", "width", "top"]
        ].tolist()
        cell = int(median(width for _, _, width, _ in glyphs) * 1.08)
        canvas = np.zeros(
            (
                2 * EM,
                int(
                    sum(width for _, _, width, _ in glyphs) * 1.5
                    + len(text) * EM * (tracking + gap)
                )
                + EM,
            ),
            np.uint8,
        )
        x, spaces, each = 0.0, [], iter(glyphs)
        for char in text:
            if char == " ":
                spaces.append(
                    (x + PAD - tracking * EM / 2, (x := x + gap * EM) + PAD - tracking * EM / 2)
                )
                continue
            offset, height, width, top = next(each)
            if width:
                field = atlas.field(offset, height, width)
                if is_even and width > cell:
                    field = cv2.resize(field, (width := cell, height))
                left, top = (
                    int(x + is_even * (cell - width) / 2),
                    min(max(top + 3 * EM // 2, 0), 2 * EM - 1),
                )
                patch = canvas[top : top + height, left : left + width]
                if patch.size:
                    cv2.max(patch, field[: len(patch), : patch.shape[1]], patch)
            x += max((cell if is_even else width) - 2 * PAD, 0) + (tracking + 2 * bolder) * EM
        gain = 255 / LEVELS_PER_PIXEL
        mask = cv2.addWeighted(canvas, gain, canvas, 0, 128 - gain * EDGE + 255 * bolder * EM)
        left, top, width, height = cv2.boundingRect(mask)
        width, height = max(width, 1), max(height, 1)
        spaces = [((start - left) / width, (stop - left) / width) for start, stop in spaces]
        return mask[top : top + height, left : left + width], spaces

    def face_for(self, text: str, is_plain: bool = False) -> int:
        """One that can draw `text`, if a few tries find it. A plain one is upright and not thin."""
        columns = self.pool.columns(text.replace(" ", ""))
        for face in self.luck.choices(self.faces, k=30):
            own = self.pool.faces[face]
            if self.pool.atlas.has[face, columns].all() and not (
                is_plain and (own.italic or own.weight < 350)
            ):
                return face
        return self.pool.plainest_face(text)

    def view(self, width: int, height: int) -> Pixels:
        """Of a surface, near or far."""
        surface, luck = self.luck.choice(self.surfaces), self.luck
        rows = int(len(surface) * luck.log_uniform(0.04, 0.6))
        columns = min(max(int(rows * width / height * luck.uniform(0.5, 1.5)), 2), surface.shape[1])
        top, left = (
            luck.randint(0, len(surface) - rows),
            luck.randint(0, surface.shape[1] - columns),
        )
        return cv2.resize(surface[top : top + rows, left : left + columns], (width, height))


class Board:
    """Lengths are pixels from the panel's own corner. Its picture has a MARGIN all round."""

    label = ""
    rows = 1

    def __init__(self, width: float, height: float, surround: Colour, kit: Kit) -> None:
        self.kit, self.luck = kit, kit.luck
        self.whole = self.text = Box(0, 0, round(width), round(height))
        self.picture = np.empty(
            (round(height) + 2 * MARGIN, round(width) + 2 * MARGIN, 3), np.uint8
        )
        self.fill(self.whole.grown(MARGIN, MARGIN), surround)

    def region(self, box: Box) -> Pixels:
        left, top, right, bottom = (max(round(side) + MARGIN, 0) for side in box)
        return self.picture[top:bottom, left:right]

    def fill(self, box: Box, colour: Colour, thickness: int = -1) -> None:
        left, top, right, bottom = (round(side) + MARGIN for side in box)
        cv2.rectangle(self.picture, (left, top), (right - 1, bottom - 1), colour, thickness)

    def oval(self, box: Box, colour: Colour, thickness: int = -1) -> None:
        middle = (box.left + box.right) / 2 + MARGIN, (box.top + box.bottom) / 2 + MARGIN
        size = abs(box.right - box.left), abs(box.bottom - box.top)
        cv2.ellipse(self.picture, (middle, size, 0), colour, thickness)

    def stamp(self, mask: Pixels, box: Box, colour: Colour, opacity: float = 1) -> None:
        """The mask is stretched to the box."""
        left, top, right, bottom = (round(side) + MARGIN for side in box)
        if right > left and bottom > top and (region := self.region(box)).size:
            method = cv2.INTER_AREA if len(mask) > 2 * (bottom - top) else cv2.INTER_LINEAR
            mask = cv2.resize(mask, (right - left, bottom - top), interpolation=method)
            share = mask[max(-top, 0) :, max(-left, 0) :][
                : len(region), : region.shape[1]
            ] * np.float32(opacity / 255)
            paint = np.empty_like(region)
            cv2.rectangle(paint, (0, 0), paint.shape[1::-1], colour, -1)
            cv2.blendLinear(paint, region, share, 1 - share, region)

    def print_small(self, x: float, y: float, height: float, widest: float, colour: Colour) -> None:
        """Words that are no part of the label, about the point `x`, `y`."""
        mask = self.luck.choice(self.kit.small_print)
        width = min(height * mask.shape[1] / len(mask) * self.luck.uniform(0.9, 1.7), widest)
        self.stamp(mask, Box.around(x, y, width, height), colour)

    def blend(
        self, box: Box, other: Pixels | None, keep: float, add: float, shift: float = 0
    ) -> None:
        """With `other`, stretched to the box, or else with a view of a surface."""
        if (region := self.region(box)).size:
            size = region.shape[1::-1]
            other = self.kit.view(*size) if other is None else cv2.resize(other, size)
            cv2.addWeighted(region, keep, other, add, shift, region)

    def shade(self, box: Box, strength: float, across: int, down: int) -> None:
        """Patches of coloured light, on a grid of so many."""
        luck = self.luck
        levels = [
            [luck.colour(128 - strength, 128 + strength, 0.2) for _ in range(across)]
            for _ in range(down)
        ]
        share = min(strength / 60, 1)
        self.blend(box, np.array(levels, np.uint8), 1, share, -128 * share)

    def soil(self, box: Box, count: int, largest: float) -> None:
        """Specks, scratches and points of light."""
        luck = self.luck
        for _ in range(count):
            x, y = luck.uniform(box.left, box.right), luck.uniform(box.top, box.bottom)
            colour, size = luck.colour(vivid=0.2), luck.log_uniform(1, largest)
            if luck.chance(0.6):
                self.oval(Box.around(x, y, size * luck.uniform(0.6, 1.8), size), colour)
            else:
                start = round(x) + MARGIN, round(y) + MARGIN
                end = start[0] + round(luck.gauss(0, 14)), start[1] + round(luck.gauss(0, 9))
                cv2.line(self.picture, start, end, colour, 1, cv2.LINE_AA)

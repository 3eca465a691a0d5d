"""Signs: lines broken into rows and set below each other on one plane."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Pixels
from scenetext.core.bands import WHOLE, outline
from scenetext.fontgen.render.geometry import bend, project, warp_curved
from scenetext.fontgen.scenes.lettering import Line
from scenetext.fontgen.scenes.surfaces import Rng
from scenetext.fontgen.typefaces.atlas import EM

_STATIONS = WHOLE.reshape(-1, 2)


class Row(NamedTuple):
    """Some of a line's words. A point of the line is at `scale` times it, plus `shift`."""

    line: Line
    words: slice
    scale: float
    shift: Floats


@dataclass
class Sign:
    """Its plane has the origin in the middle, and the first line's atlas pixels as its unit."""

    rows: list[Row]
    size: Floats
    curvature: float = 0.0

    def bands(self, view: Floats) -> Floats:
        """Of each word, in the picture's pixels."""
        boxes = np.vstack(
            [row.line.boxes[row.words] * row.scale + np.tile(row.shift, 2) for row in self.rows]
        )
        points = boxes[:, None, :2] + (boxes[:, None, 2:] - boxes[:, None, :2]) * _STATIONS
        return self.seen(points, view).reshape(-1, *WHOLE.shape)

    def outline(self, margins: Floats, view: Floats) -> Floats:
        """Clockwise, in the picture's pixels."""
        points = (outline(WHOLE) - 0.5) * (self.size + 2 * margins)
        return self.seen(points, view)

    def seen(self, points: Floats, view: Floats) -> Floats:
        flat = points.reshape(1, -1, 2)
        bent = bend(flat, np.array(self.curvature)) if self.curvature else flat
        return project(view[None], bent).reshape(points.shape)

    def paste(self, picture: Pixels, view: Floats) -> None:
        """Once its lines are painted."""
        for row in self.rows:
            self._paste_row(picture, view, row)

    def _paste_row(self, picture: Pixels, view: Floats, row: Row) -> None:
        line, (left, top, right, bottom) = row.line, row.line.crop.tolist()
        zoom = np.divide(line.patch.shape[1::-1], (right - left, bottom - top))
        # Neighbours in the line part halfway between their words.
        gaps = [left, *((line.boxes[1:, 0] + line.boxes[:-1, 2]) / 2).tolist(), right]
        first, last = (
            round((gaps[at] - left) * zoom[0]) for at in (row.words.start, row.words.stop)
        )
        patch, unit = line.patch[:, first:last], row.scale / zoom
        corner = np.array([left, top]) * row.scale + row.shift + (first * unit[0], 0)
        points = self.seen(corner + _STATIONS * unit * patch.shape[1::-1], view)
        low, high = (
            np.clip(end, 0, picture.shape[1::-1]).astype(int)
            for end in (points.min(0) - 1, points.max(0) + 2)
        )
        if not (region := picture[low[1] : high[1], low[0] : high[0]]).size or not patch.size:
            return
        # OpenCV puts a pixel's centre, not its corner, on whole coordinates.
        to_region = np.array([[1, 0, -low[0] - 0.5], [0, 1, -low[1] - 0.5], [0, 0, 1]]) @ view
        to_region = to_region * (*unit, 1)
        x, y = start = corner / unit + 0.5
        layer = np.zeros((*region.shape[:2], 4), np.uint8)
        if self.curvature:
            warp_curved(patch, start, self.curvature * float(unit[1]), to_region, layer)
        else:
            matrix = to_region @ [[1, 0, x], [0, 1, y], [0, 0, 1]]
            cv2.warpPerspective(patch, matrix, region.shape[1::-1], layer)
        clear = cv2.cvtColor(~layer[..., 3], cv2.COLOR_GRAY2RGB)
        behind = cv2.multiply(region, clear, scale=1 / 255)
        cv2.add(behind, cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB), region)


def arrange(lines: list[Line], is_paragraph: bool, rng: Rng) -> Sign:
    """The first line leads, and the others are mostly smaller."""
    pitch = np.ptp(lines[0].boxes[:, ::2]) / sum(map(len, lines[0].words))
    measure = pitch * (rng.uniform(14, 45) if is_paragraph else rng.uniform(4, 24))
    leading = EM * (rng.uniform(0.05, 0.55) if is_paragraph else 0.06 * 14 ** rng.random())
    alignment = rng.choice([0, 0.5, 1], p=[0.75, 0.2, 0.05] if is_paragraph else [0.35, 0.6, 0.05])
    scales = [1.0, *np.where(rng.random(len(lines)) < 0.35, 1, rng.uniform(0.5, 1.15, len(lines)))]
    rows, width, y = [], 0.0, 0.0
    for i in rng.permutation(len(lines)).tolist():
        line, scale = lines[i], float(scales[i])
        for words in _wrapped(line.boxes * scale, measure):
            boxes = line.boxes[words] * scale
            left, top, right, bottom = (
                boxes[0, 0],
                boxes[:, 1].min(),
                boxes[-1, 2],
                boxes[:, 3].max(),
            )
            shift = np.array([-left - alignment * (right - left), y - top])
            rows.append(Row(line, words, scale, shift))
            width, y = max(width, right - left), y + bottom - top + leading * scale
    size = np.array([width, y - leading * scale])
    for row in rows:
        row.shift[:] += size * (alignment - 0.5, -0.5)
    return Sign(rows, size)


def _wrapped(boxes: Floats, measure: float) -> Iterator[slice]:
    start = 0
    for stop in range(1, len(boxes) + 1):
        if stop == len(boxes) or boxes[stop, 2] - boxes[start, 0] > measure:
            yield slice(start, stop)
            start = stop

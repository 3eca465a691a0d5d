"""A detector's maps, to and from bands in pixels.

For each cell of a picture they give the chance that it lies on a word's core, the logarithm of that
word's thickness, and the cosine and sine of twice its angle. A core is the middle of a band, small
enough that no two touch.
"""

from collections.abc import Callable

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Ints, Mask
from scenetext.core.bands import MAPS, STATIONS, measures, outline, part

CELL = 4  # pixels
USUAL = 20  # the thickness whose logarithm is 0
# In pixels: words that are taught, and those too large to be seen whole, which are taught as none.
THINNEST, THICKEST, UNSEEN = 6, 64, 96
ON_CORE = 0.4

_END, _HALF, _LEAST_HALF = 0.3, 0.2, 2.0  # what a core lacks at each end, and half of its thickness


def draw_maps(bands: Floats, is_scored: Mask, height: int, width: int) -> Floats:
    """(rows, columns, MAPS + 1): the maps of one picture, and how much each cell counts."""
    length, thickness = measures(bands)
    is_taught = is_scored & (thickness >= THINNEST) & (thickness <= THICKEST)
    weights = np.ones((height // CELL, width // CELL), np.float32)
    counts = (USUAL / thickness).clip(0.4, 2) * is_taught  # as a small word has few cells
    for i in np.argsort(is_taught, kind="stable").tolist():
        if thickness[i] < UNSEEN or not is_scored[i]:
            around = (outline(bands[i]) / CELL - 0.5).round().astype(np.int32)
            cv2.fillPoly(weights, [around], (float(counts[i]),))

    bands, length, thickness = bands[is_taught], length[is_taught], thickness[is_taught]
    lacking = (1 - np.maximum(length - 2 * _END * thickness, _END * thickness) / length) / 2
    middles = part(bands, lacking, 1 - lacking).mean(axis=2)
    ahead = np.gradient(middles, axis=1) @ [1, 1j]
    ahead /= np.abs(ahead) + 1e-9
    aside = 1j * ahead * (np.maximum(_HALF * thickness, _LEAST_HALF) - 0.5)[:, None]
    sides = middles[:, :, None] + np.stack([-aside, aside], -1)[..., None].view(float)
    pieces = np.concatenate([sides[:, :-1], sides[:, 1:, ::-1]], axis=2).reshape(-1, 4, 2)
    numbers = np.zeros((height, width), np.uint16)
    for number, piece in enumerate((16 * (pieces - 0.5)).astype(np.int32), 1):
        cv2.fillConvexPoly(numbers, piece, (number,), shift=4)

    turn = (ahead[:, 1:] * ahead[:, :-1]).ravel()
    values = np.column_stack([np.log(thickness / USUAL).repeat(STATIONS - 1), turn.real, turn.imag])
    nearest: Ints = cv2.dilate(numbers, np.ones((CELL, CELL)))[CELL // 2 :: CELL, CELL // 2 :: CELL]
    core = cv2.resize(
        (numbers > 0).astype(np.float32), weights.shape[::-1], None, 0, 0, cv2.INTER_AREA
    )
    return np.dstack([core, np.pad(values, [(1, 0), (0, 0)])[nearest], weights]).astype(np.float32)


def find_bands(maps: Floats) -> tuple[Floats, Floats]:
    """The bands that (rows, columns, MAPS) show, rightwards or downwards, and each one's score."""
    count, numbers = cv2.connectedComponents((maps[..., 0] > ON_CORE).view(np.uint8))
    cells = np.flatnonzero(numbers)
    word, (y, x) = numbers.ravel()[cells].astype(int) - 1, np.divmod(cells, maps.shape[1])
    chance, size, cos, sin = maps.reshape(-1, MAPS)[cells].T.astype(float)
    total = np.bincount(word, chance)

    def mean(values: Floats) -> Floats:
        if values.dtype == complex:
            return np.asarray(mean(values.real) + 1j * mean(values.imag))
        return np.asarray(np.bincount(word, chance * values) / total)

    # Points are complex numbers. Each word is turned to lie along the real axis, about its middle.
    points = CELL * (x + 0.5 + 1j * (y + 0.5))
    middle, thickness = mean(points), USUAL * np.exp(mean(size))
    points -= middle[word]
    # A long core shows its direction better than the network tells it.
    ahead = np.sqrt(mean(cos + 1j * sin) + 4 * mean(points**2) / thickness**2 + 1e-9)
    ahead /= np.abs(ahead)
    points /= ahead[word]

    bend, rise = _arcs(points, mean, thickness)
    along = np.angle(1 - bend[word] * (points - 1j * rise[word]) / 1j) / bend[word]
    ends = np.array([np.full(count - 1, np.inf), np.full(count - 1, -np.inf)])
    np.minimum.at(ends[0], word, along)
    np.maximum.at(ends[1], word, along)
    room = CELL / 2 + _END * thickness
    stations = np.linspace(ends[0] - room, ends[1] + room, STATIONS, axis=1)

    # Seen from aside, a word grows thicker towards one end.
    centred = along - mean(along)[word]
    growth = mean(centred * size) / (mean(centred**2) + thickness**2)
    half = thickness[:, None] / 2 * np.exp(growth[:, None] * stations)
    turn = np.exp(1j * bend[:, None] * stations)
    line = 1j * (rise[:, None] + (1 - turn) / bend[:, None])
    sides = line[..., None] + (1j * turn * half)[..., None] * [-1, 1]
    bands = middle[:, None, None] + ahead[:, None, None] * sides
    best = np.zeros(count - 1)
    np.maximum.at(best, word, chance)
    return bands[..., None].view(float), (best + mean(chance)) / 2


def _arcs(
    points: Floats, mean: Callable[[Floats], Floats], thickness: Floats
) -> tuple[Floats, Floats]:
    """The circle that fits each level word: its curvature, and its offset at the word's middle."""
    square = np.abs(points) ** 2
    mean_square, product, fourth = mean(square), mean(square * points.imag), mean(square**2)
    # Fits y = a (x² + y²) + c, held towards a straight line where the word is short.
    a = product / (fourth - mean_square**2 + 0.3 * thickness**4)
    c = -a * mean_square
    root = np.sqrt(1 - 4 * a * c)
    is_curved = np.abs(3 * c) > 0.15 * thickness
    return np.where(is_curved, 2 * a / root, 1e-7), is_curved * 2 * c / (1 + root)

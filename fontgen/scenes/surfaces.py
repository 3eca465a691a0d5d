"""What scenes are built of: walls and plants, and things that look like text and are not."""

from collections.abc import Callable

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Pixels
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.render import textures
from scenetext.fontgen.render.paint import tinted

Rng = np.random.Generator
SIDE = 320  # pixels


def draw_surface(rng: Rng) -> Pixels:
    """(SIDE, SIDE, 3): a wall, often with things before it."""
    surface = wall(rng)
    for _ in range(rng.choice(3, p=[0.2, 0.55, 0.25])):
        _THINGS[rng.integers(len(_THINGS))](surface, rng)
    return _weathered(surface, rng)


def colours(count: int, rng: Rng, near: float | None = None) -> list[list[float]]:
    """Mostly dull ones. Any brightness, or else `near` this one."""
    dice = Dice(rng, count)
    grey = dice.uniform(5, 250) if near is None else near + dice.normal(rng.uniform(8, 45))
    return list(tinted(grey, 3, dice).T.tolist())


def wall(rng: Rng) -> Pixels:
    """Two colours, mixed by a texture of any size."""
    size = int(SIDE / 2 ** rng.uniform(0, 3))
    texture = (*textures.SURFACES, textures.waves)[rng.integers(len(textures.SURFACES) + 1)]
    mix = cv2.resize(
        textures.cut(texture, size, size, rng), (SIDE, SIDE), None, 0, 0, cv2.INTER_CUBIC
    )
    first, second = np.array(colours(2, rng), np.float32)
    shares = 1 / (1 + np.exp(-np.linspace(-3, 3, 256) * 10 ** rng.uniform(-1.3, 0.8)))
    palette = (first + shares[:, None] * (second - first)).astype(np.uint8)
    return cv2.applyColorMap((mix * 42 + 128).clip(0, 255).astype(np.uint8), palette[:, None])


def scatter(picture: Pixels, count: int, smallest: float, rng: Rng) -> None:
    """Overlapping shapes of all sizes, which have the statistics of a photograph."""
    sizes = np.sort(smallest / rng.uniform(0.05, 1, count))[::-1]
    centres = rng.uniform(0, picture.shape[1::-1], (count, 2))
    palette = colours(count, rng, rng.uniform(40, 210) if rng.random() < 0.6 else None)
    _shapes(picture, centres, sizes[:, None] * rng.lognormal(-0.4, 0.7, (count, 2)), palette, rng)


def _shapes(
    picture: Pixels, centres: Floats, sizes: Floats, palette: list[list[float]], rng: Rng
) -> None:
    is_upright, roundness = rng.random(len(sizes)) < rng.uniform(0, 1.4), rng.uniform(-0.3, 1)
    angles = rng.uniform(0, 180, len(sizes)) * ~is_upright
    kinds = rng.random(len(sizes)).tolist()
    shapes = zip(centres.tolist(), sizes.tolist(), angles.tolist(), strict=True)
    for shape, kind, colour in zip(shapes, kinds, palette, strict=True):
        if kind < roundness:
            cv2.ellipse(picture, shape, colour, -1 if kind > 0.12 * roundness else 2, cv2.LINE_AA)
        else:
            corners = cv2.boxPoints(shape).astype(np.int32)[: 3 if kind > 0.9 else 4]
            cv2.fillConvexPoly(picture, corners, colour, cv2.LINE_AA)


def _grid(rng: Rng, least: float, most: float) -> tuple[Floats, Floats]:
    """The centres of a grid's cells, (rows, columns, 2), and a cell's size."""
    cell = least * (most / least) ** rng.random() * rng.lognormal(0, 0.3, 2)
    x, y = (np.arange(0, SIDE + step, step) for step in cell.clip(min=6))
    return np.stack(np.meshgrid(x, y), axis=-1), cell.clip(min=6)


def _heap(surface: Pixels, rng: Rng) -> None:
    scatter(surface, int(rng.integers(60, 500)), rng.uniform(3, 9), rng)


def _foliage(surface: Pixels, rng: Rng) -> None:
    count, green = 700, np.array([0.75, 1, 0.45]) ** rng.uniform(-0.5, 1.3)
    centres = rng.uniform(0, SIDE, (25, 2)).repeat(count // 25, 0) + rng.normal(0, 25, (count, 2))
    palette = (rng.uniform(10, 210, (count, 1)) * green).clip(max=255).tolist()
    _shapes(surface, centres, rng.uniform(4, 14) * rng.lognormal(0, 0.4, (count, 2)), palette, rng)


def _twigs(surface: Pixels, rng: Rng) -> None:
    """Also cables, cracks, folds and wrought iron."""
    count, reach = int(rng.integers(10, 90)), rng.uniform(2, 12)
    turns = rng.normal(0, rng.uniform(0.05, 0.7), (count, 14)) + rng.normal(0, 0.25, (count, 1))
    heading = rng.uniform(0, 7, (count, 1)) + turns.cumsum(axis=1)
    steps = reach * np.stack([np.cos(heading), np.sin(heading)], axis=-1)
    paths = (rng.uniform(0, SIDE, (count, 1, 2)) + steps.cumsum(axis=1)).astype(np.int32)
    for part, colour in zip(np.array_split(paths, 2), colours(2, rng), strict=True):
        cv2.polylines(surface, list(part), False, colour, int(rng.integers(1, 5)), cv2.LINE_AA)


def _bricks(surface: Pixels, rng: Rng) -> None:
    """Or tiles, or keys."""
    centres, cell = _grid(rng, 9, 36)
    centres[::2, :, 0] += cell[0] / 2 * (rng.random() < 0.6)
    palette = np.add(colours(1, rng), rng.normal(0, rng.uniform(2, 25), (centres.size // 2, 1)))
    _boxes(surface, centres.reshape(-1, 2), cell - rng.uniform(2, 4), palette.tolist())


def _windows(surface: Pixels, rng: Rng) -> None:
    centres, cell = _grid(rng, 14, 70)
    centres = centres[rng.random(len(centres)) < 0.75].reshape(-1, 2)
    size, (frame, glass) = cell * rng.uniform(0.35, 0.85, 2), colours(2, rng)
    _boxes(surface, centres, size, [frame] * len(centres))
    panes = rng.integers(1, 4, 2)
    for pane in np.ndindex(*panes):
        palette = np.add(glass, rng.normal(0, 20, (len(centres), 1))).tolist()
        shift = size * ((np.array(pane) + 0.5) / panes - 0.5) * 0.9
        _boxes(surface, centres + shift, size / panes * 0.7, palette)


def _boxes(surface: Pixels, centres: Floats, size: Floats, palette: list[list[float]]) -> None:
    corners = np.stack([centres - size / 2, centres + size / 2], axis=1).astype(int).tolist()
    for (first, last), colour in zip(corners, palette, strict=True):
        cv2.rectangle(surface, first, last, colour, -1)


def _railings(surface: Pixels, rng: Rng) -> None:
    """Or blinds, or a grille."""
    [colour], pitch = colours(1, rng), int(rng.integers(4, 28))
    thickness, height = int(1 + pitch * rng.uniform(0, 0.35)), int(8 * 25 ** rng.random())
    lean, is_crossed, has_rings = int(rng.random() < 0.25) * height // 2, *(rng.random(2) < 0.25)
    lines = []
    for top in range(int(rng.integers(40)), SIDE, height + int(rng.integers(5, 90))):
        lines += [[(0, y), (SIDE, y)] for y in (top, top + height) if rng.random() < 0.7]
        for x in range(-lean, SIDE, pitch):
            lines.append([(x, top), (x + lean, top + height)])
            lines += [[(x + lean, top), (x, top + height)]] * int(is_crossed)
            if has_rings:
                cv2.circle(surface, (x, top + pitch // 2), pitch // 2, colour, 1, cv2.LINE_AA)
    cv2.polylines(surface, list(np.array(lines, np.int32)), False, colour, thickness, cv2.LINE_AA)


def _shelves(surface: Pixels, rng: Rng) -> None:
    """Rows of goods, lamps, icons or people: unlike things of one size, as letters are."""
    centres, cell = _grid(rng, 9, 40)
    centres = centres[:: rng.integers(1, 4)].reshape(-1, 2)
    centres = centres[rng.random(len(centres)) < rng.uniform(0.5, 1.1)]
    count, palette = len(centres), colours(int(rng.choice([1, 1, 3, 20])), rng)
    for share in (0.8, 0.35)[: rng.integers(1, 3)]:
        sizes = share * cell * rng.lognormal(0, rng.uniform(0, 0.35), (count, 2))
        shaken = centres + rng.normal(0, 0.12 * rng.random(), (count, 2)) * cell
        _shapes(surface, shaken, sizes, (palette * count)[:count], rng)
        palette = colours(len(palette), rng)


def _weathered(surface: Pixels, rng: Rng) -> Pixels:
    """With patches of light and shade, and grain."""
    size = int(3 * 8 ** rng.random())
    coarse = rng.normal(1, rng.uniform(0.02, 0.25), (size, size)).astype(np.float32)
    shade: Floats = cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    shade += textures.cut(textures.stone, SIDE, SIDE, rng) * 0.12 * rng.random() ** 2
    return cv2.multiply(surface, cv2.merge([shade] * 3), dtype=cv2.CV_8U)


_THINGS: tuple[Callable[[Pixels, Rng], None], ...] = (
    _heap, _heap, _heap, _foliage, _twigs, _bricks, _windows, _railings, _railings,
    _shelves, _shelves,
)  # fmt: skip

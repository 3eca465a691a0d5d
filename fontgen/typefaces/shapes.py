"""How much a glyph looks like each character, judged against the catalogue's fonts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from scenetext.core.alphabets import CHARSETS
from scenetext.core.arrays import Floats, Ints, Pixels
from scenetext.core.parallel import cores, process_map
from scenetext.core.storage import atomic, cache_folder, digest, stamp
from scenetext.fontgen.typefaces.faces import Face, draw, instances, open_face, read_faces
from scenetext.fontgen.typefaces.meters import meter_fonts
from scenetext.fontgen.typefaces.sources import catalog_fonts

VERSION = 2
SIZE = 48  # pixels to the em
# What a glyph may be mistaken for. Symbol fonts often put Greek in the Latin slots.
RIVALS = "".join(
    dict.fromkeys(
        CHARSETS["ascii"] + "ΓΔΘΛΞΠΣΦΨΩβγδζηθλμξπσφψωБДЖЗЛЦЧШЫЮЯбж§¶€£¥©®°±×÷«»¿•†√∞∫≈≤≥←→↑↓■●"
    )
)

_SIDE, _CELLS, _DIRECTIONS, _DIMENSIONS = 30, 6, 8, 96
_offsets = (np.arange(_SIDE) + 0.5) / _SIDE * _CELLS - 0.5 - np.arange(_CELLS)[:, None]
_POOLING = np.exp(-(_offsets**2) / 0.5).astype(np.float32)


def describe(glyphs: Sequence[Pixels]) -> Floats:
    """Which way the edges run in each part of each glyph, as unit vectors."""
    squares = np.vstack([_square(glyph) for glyph in glyphs])
    smooth = cv2.GaussianBlur(squares.astype(np.float32), (5, 5), 0.9)
    across, down = (cv2.Sobel(smooth, -1, x, 1 - x) for x in (1, 0))
    strength, angle = cv2.cartToPolar(across, down)
    turn = angle * np.float32(_DIRECTIONS / (2 * np.pi))
    cells = []
    for direction in range(_DIRECTIONS):
        away = np.abs(turn - direction)
        share = (1 - np.minimum(away, _DIRECTIONS - away)).clip(min=0)
        cells.append(_POOLING @ (strength * share).reshape(-1, _SIDE, _SIDE) @ _POOLING.T)
    return _unit(np.sqrt(np.hstack(cells).reshape(len(glyphs), -1)))


def solid(glyph: Pixels) -> Pixels:
    """A hollow, dotted or hatched glyph with its gaps closed."""
    reach = max(2, round(max(glyph.shape) / 11))
    padded = cv2.copyMakeBorder(glyph, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
    return cv2.morphologyEx(padded, cv2.MORPH_CLOSE, disc)[reach:-reach, reach:-reach]


@dataclass(frozen=True)
class Reference:
    """Examples of characters, in a space where typefaces differ little and characters much."""

    chars: str
    firsts: Ints  # where each character's examples begin
    examples: Floats
    mean: Floats
    projection: Floats

    def likeness(self, descriptions: Floats) -> Floats:
        """(glyphs, chars): the cosine to the nearest example of each character."""
        cosines = _unit((descriptions - self.mean) @ self.projection) @ self.examples.T
        return np.asarray(np.maximum.reduceat(cosines, self.firsts, axis=1))


def load_reference(path: Path, wanted: str) -> Reference:
    """The examples of the RIVALS, and of those `wanted` characters that there are any of."""
    with np.load(path) as stored:
        groups = zip(
            str(stored["chars"]), np.split(stored["examples"], stored["ends"]), strict=False
        )
        kept = {char: group for char, group in groups if char in RIVALS or char in wanted}
        firsts = np.cumsum([0, *map(len, kept.values())])[:-1]
        examples = np.vstack(list(kept.values()))
        return Reference("".join(kept), firsts, examples, stored["mean"], stored["projection"])


def prepare_reference(wanted: str) -> Path:
    """The file of examples: of the RIVALS and, if any is `wanted`, of all the named alphabets."""
    others = sorted(set("".join(CHARSETS.values())) - set(RIVALS))
    chars = RIVALS + ("" if set(wanted).isdisjoint(others) else "".join(others))
    files = [*(file.path for file in catalog_fonts()), *meter_fonts()]
    path = cache_folder("shapes") / f"{digest(VERSION, chars, list(map(stamp, files)))}.npz"
    if not path.exists():
        families: dict[Path, list[Path]] = {}
        for file in files:
            families.setdefault(file.parent, []).append(file)
        found = list(process_map(partial(_examples, chars), families.values(), cores()))
        labels, descriptions = (np.concatenate(part) for part in zip(*found, strict=True))
        with atomic(path) as scratch:
            np.savez(scratch, **_fit(chars, labels, descriptions))
    return path


def _examples(chars: str, family: list[Path]) -> tuple[Ints, Floats]:
    """Glyphs from a family's regular, bold and italic faces, and which of `chars` each is."""
    faces: dict[Face, frozenset[int]] = {}
    for path in family:
        for face, tables in read_faces(path):
            faces |= dict.fromkeys(instances(face), frozenset(tables.getBestCmap()))
    styles = [(400, False), (750, False), (400, True)]
    nearest = (min(faces, key=lambda f: (f.italic != i, abs(f.weight - w))) for w, i in styles)
    has_only_digits = ord("A") not in next(iter(faces.values()))
    labels: list[int] = []
    descriptions: list[Floats] = []
    for face in faces if has_only_digits else dict.fromkeys(nearest):
        font = open_face(face, SIZE)
        drawn = {c: b.coverage for c in chars if ord(c) in faces[face] and (b := draw(font, c))}
        shapes = dict(zip(drawn, describe(list(drawn.values())), strict=True))
        if (
            not has_only_digits
            and np.mean([shapes[c] @ shapes[c.upper()] for c in "abdehnrt"]) > 0.9
        ):
            shapes = {char: shape for char, shape in shapes.items() if not char.islower()}
        labels += map(chars.index, shapes)
        descriptions += shapes.values()
    return np.array(labels), np.array(descriptions)


def _fit(chars: str, labels: Ints, descriptions: Floats) -> dict[str, Any]:
    """Linear discriminant analysis, on the rivals alone so that no alphabet changes a verdict."""
    present = np.unique(labels)
    groups = [descriptions[labels == label] for label in present]
    rivals = groups[: np.count_nonzero(present < len(RIVALS))]
    centres = np.array([group.mean(axis=0) for group in rivals])
    scatter = np.cov(np.vstack([group - group.mean(axis=0) for group in rivals]).T)
    values, vectors = np.linalg.eigh(scatter)
    whitening = vectors / np.sqrt(values + 2 * values.mean())
    mean = centres.mean(axis=0)
    axes = np.linalg.svd((centres - mean) @ whitening, full_matrices=False)[2][:_DIMENSIONS]
    projection = (whitening @ axes.T).astype(np.float32)
    return {
        "chars": "".join(chars[label] for label in present),
        "ends": np.cumsum(list(map(len, groups))),
        "examples": _unit((np.vstack(groups) - mean) @ projection),
        "mean": mean,
        "projection": projection,
    }


def _square(glyph: Pixels) -> Pixels:
    """Stretched to a square, but only so far that an l stays a bar and a dash a dash."""
    inner = _SIDE - 6
    height, width = (
        max(2, min(inner, round(2 * inner * n / max(glyph.shape)))) for n in glyph.shape
    )
    square = np.zeros((_SIDE, _SIDE), np.uint8)
    top, left = (_SIDE - height) // 2, (_SIDE - width) // 2
    square[top : top + height, left : left + width] = cv2.resize(
        glyph, (width, height), interpolation=cv2.INTER_AREA
    )
    return square


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))

"""From the files, folders and boxes that a user gives to crops."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import cast

import numpy as np
from PIL import Image

from fontgen.arrays import Pixels
from fontgen.errors import ScenetextError
from fontgen.images import ImageSource, find_images, load_image
from fontgen.normalize import reduced

Box = tuple[int, int, int, int]  # x, y, width, height


def path_of(image: ImageSource) -> str | None:
    return os.fspath(image) if isinstance(image, str | os.PathLike) else None


def rounded(box: Iterable[float]) -> Box:
    """Detectors give fractions."""
    x, y, width, height = (round(float(side)) for side in box)
    return x, y, width, height


def each_image(images: ImageSource | Iterable[ImageSource]) -> Iterator[ImageSource]:
    """Folders are searched. One image stands for itself, not for its letters or its rows."""
    is_one = isinstance(images, str | os.PathLike | Image.Image)
    if isinstance(images, np.ndarray):
        is_one = images.ndim == 2 or (images.ndim == 3 and images.shape[2] <= 4)
    for image in cast(Iterable[ImageSource], [images] if is_one else images):
        if (path := path_of(image)) and Path(path).is_dir():
            found = find_images(Path(path))
            yield next(found, path)  # an empty folder is reported like any unreadable file
            yield from found
        else:
            yield image


def cut_crops(
    image: ImageSource, boxes: Sequence[Box], max_aspect: float | None
) -> Iterator[tuple[Box | None, Pixels | str]]:
    """Each box with its crop, or with the reason that there is none. No boxes means the whole."""
    try:
        pixels = load_image(image)
    except ScenetextError as error:
        is_folder = (path := path_of(image)) and Path(path).is_dir()
        yield None, "the folder holds no images" if is_folder else str(error)
        return
    rows, columns = pixels.shape[:2]
    parts: Sequence[Box | None] = boxes or [None]
    for box in parts:
        x, y, width, height = box or (0, 0, columns, rows)
        if not (0 <= x < x + width <= columns and 0 <= y < y + height <= rows):
            yield box, f"the box {x},{y},{width},{height} is not within {columns}×{rows} pixels"
        elif max_aspect and width > max_aspect * height:
            yield box, f"it is over {max_aspect} times as wide as it is high; cut it into parts"
        else:
            # A copy of a part lets the whole frame go.
            yield box, reduced(pixels[y : y + height, x : x + width].copy() if box else pixels)

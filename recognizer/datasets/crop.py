"""What every reader yields."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from scenetext.core.arrays import Floats, Pixels
from scenetext.core.images import load_image

Split = Literal["train", "test"]


@dataclass(frozen=True, slots=True)
class Crop:
    name: str
    label: str
    load: Callable[[], Pixels]  # raises ScenetextError if the picture is unreadable
    # Of a scene, whose label has a line for each word: (words, 4, 2), clockwise, in pixels.
    corners: Floats | None = None


@dataclass(frozen=True)
class Dataset:
    name: str
    crops: list[Crop]
    unmatched: int = 0  # labelled characters for which no crop could be cut
    note: str = ""  # goes beside every figure
    is_named: bool = False  # its published protocol leaves out labels outside the alphabet


def crop_file(path: Path, label: str) -> Crop:
    return Crop(str(path), label, partial(load_image, path))

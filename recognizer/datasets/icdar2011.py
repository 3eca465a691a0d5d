"""ICDAR 2011 scenes with word boxes. Characters are cut from the words as extremal regions."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from scenetext.core.arrays import Pixels
from scenetext.core.errors import ScenetextError
from scenetext.core.normalize import grey_plane
from scenetext.core.parallel import thread_map
from scenetext.core.regions import Region, at_working_height, binarisations
from scenetext.recognizer.datasets import scenes
from scenetext.recognizer.datasets.crop import Crop, Dataset, Split
from scenetext.recognizer.datasets.named import Named, search

_OFFICIAL_SCENES = 229
_THRESHOLDS = 12  # both polarities


def read(folder: Path, split: Split | None) -> Dataset:
    words = read_words(folder, split)
    crops = [crop for found in thread_map(_characters, words.crops) for crop in found]
    total = sum(char.isalnum() for word in words.crops for char in word.label)
    note = f"{len(crops):,} of {total:,} characters could be matched. {words.note}"
    return Dataset("icdar2011", crops, total - len(crops), note.strip())


def read_words(folder: Path, split: Split | None) -> Dataset:
    whole = read_scenes(folder, split)
    crops = [crop for words in thread_map(_words, whole.crops) for crop in words]
    return Dataset("icdar2011 words", crops, note=whole.note)


def read_scenes(folder: Path, split: Split | None) -> Dataset:
    found = scenes.read(folder).crops
    note = f"A reconstruction of {len(found)} scenes, not the official {_OFFICIAL_SCENES}."
    return Dataset("icdar2011 scenes", found, note=note * (len(found) != _OFFICIAL_SCENES))


def match_regions(word: Pixels, count: int) -> list[Region]:
    """The regions of the first binarisation that shows `count` characters in a row, if any does.

    Only the picture and the count decide, so the choice cannot favour a classifier.
    """
    grey = at_working_height(grey_plane(word))
    for regions in binarisations(grey, _THRESHOLDS):
        if len(regions) == count and _is_a_row(regions, grey.shape):
            return regions
    return []


def _words(scene: Crop) -> list[Crop]:
    assert scene.corners is not None
    try:
        pixels = scene.load()
    except ScenetextError as error:
        raise ScenetextError(
            f"Cannot read {scene.name}: {error}. Get the data set again."
        ) from None
    boxes = scene.corners[:, ::2].clip(min=0).astype(int).reshape(-1, 4).tolist()
    return [
        Crop(f"{scene.name}#{number}", text, word.copy().view)
        for number, ((left, top, right, bottom), text) in enumerate(
            zip(boxes, scene.label.splitlines(), strict=True), 1
        )
        if (word := pixels[top : bottom + 1, left : right + 1]).size
    ]


def _characters(word: Crop) -> list[Crop]:
    chars = [char for char in word.label if char.isalnum()]
    regions = match_regions(word.load(), len(chars))
    pictures = [np.pad(region.picture(), 1 + len(region.mask) // 8) for region in regions]
    return [Crop(f"{word.name}.{i + 1}", chars[i], each.view) for i, each in enumerate(pictures)]


def _is_a_row(regions: list[Region], shape: tuple[int, ...]) -> bool:
    """Whether regions span the word, side by side, with none as wide as two letters."""
    return (
        bool(regions)
        and regions[-1].right - regions[0].left > 0.8 * shape[1]
        and all(region.mask.shape[1] < 2 * region.mask.shape[0] for region in regions)
        and all(a.left < b.left and a.right < b.right for a, b in pairwise(regions))
    )


def _find(folder: Path, split: Split) -> Path | None:
    """The published method tests on the training scenes, so any folder of scenes will do."""
    return next((index.parent for index in search(folder, "gt_*.txt")), None)


SET = Named(
    "icdar2011",
    _find,
    {"characters": read, "words": read_words, "scenes": read_scenes},
    files="train-textloc (NNN.jpg beside gt_NNN.txt) from the Robust Reading Competition",
)

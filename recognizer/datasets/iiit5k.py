"""IIIT 5K-word (Mishra, Alahari and Jawahar, 2012): words, and the boxes of their characters."""

from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from scenetext.core.arrays import Pixels
from scenetext.core.errors import ScenetextError
from scenetext.core.images import load_image
from scenetext.recognizer.datasets.crop import Crop, Dataset, Split, crop_file
from scenetext.recognizer.datasets.download import Download
from scenetext.recognizer.datasets.named import Named, search

_ARCHIVE = Download(
    "https://cvit.iiit.ac.in/images/Projects/SceneTextUnderstanding/IIIT5K-Word_V3.0.tar.gz",
    "IIIT5K-Word_V3.0.tar.gz",
    "sha256:7872c9efbec457eb23f3368855e7738f72ce10927f52a382deb4966ca0ffa38e",
)


def read(index: Path, split: Split | None) -> Dataset:
    word = lru_cache(maxsize=8)(load_image)  # a word's characters are read one after another

    def cut(path: Path, x: int, y: int, width: int, height: int) -> Pixels:
        # MATLAB counts from 1, and its crops include both edges.
        pixels = word(path)[max(y - 1, 0) : y + height, max(x - 1, 0) : x + width]
        if not pixels.size:
            raise ScenetextError("its box lies outside the word")
        return pixels

    crops = [
        Crop(f"{path}#{place}", char, partial(cut, path, *box))
        for path, text, boxes in _words(index)
        for place, (char, box) in enumerate(zip(text, boxes, strict=False), 1)
    ]
    return Dataset(f"iiit5k {split or 'test'}", crops)


def read_words(index: Path, split: Split | None) -> Dataset:
    crops = [crop_file(path, text) for path, text, _ in _words(index)]
    return Dataset(f"iiit5k {split or 'test'} words", crops)


def _words(index: Path) -> Iterator[tuple[Path, str, list[list[int]]]]:
    import scipy.io

    try:
        for entry in np.atleast_1d(scipy.io.loadmat(index, squeeze_me=True)[index.stem]):
            boxes = np.reshape(entry["charBB"], (-1, 4)).astype(int).tolist()
            yield index.parent / str(entry["ImgName"]), str(entry["chars"]), boxes
    except (OSError, ValueError, KeyError, IndexError, scipy.io.matlab.MatReadError) as error:
        raise ScenetextError(f"{index} is damaged ({error}). Get it again.") from None


SET = Named(
    "iiit5k",
    lambda folder, split: next(search(folder, f"{split}CharBound.mat"), None),
    {"characters": read, "words": read_words},
    files="testCharBound.mat beside test/ or, for --split train, trainCharBound.mat beside train/",
    downloads={"train": [_ARCHIVE], "test": [_ARCHIVE]},
)

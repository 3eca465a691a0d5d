"""IIIT 5K-word (Mishra, Alahari and Jawahar, 2012): characters, cut from words by their boxes."""

from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from fontgen.arrays import Pixels
from fontgen.errors import ScenetextError
from fontgen.images import load_image
from recognizer.datasets.crop import Crop, Dataset, Split
from recognizer.datasets.locate import Download, Named, search

_ARCHIVE = Download(
    "https://cvit.iiit.ac.in/images/Projects/SceneTextUnderstanding/IIIT5K-Word_V3.0.tar.gz",
    "IIIT5K-Word_V3.0.tar.gz",
    "sha256:7872c9efbec457eb23f3368855e7738f72ce10927f52a382deb4966ca0ffa38e",
)


def read(index: Path, split: Split | None) -> Dataset:
    import scipy.io

    word = lru_cache(maxsize=8)(load_image)  # a word's characters are read one after another

    def cut(path: Path, x: int, y: int, width: int, height: int) -> Pixels:
        # MATLAB counts from 1, and its crops include both edges.
        pixels = word(path)[max(y - 1, 0) : y + height, max(x - 1, 0) : x + width]
        if not pixels.size:
            raise ScenetextError("its box lies outside the word")
        return pixels

    crops = []
    try:
        for entry in np.atleast_1d(scipy.io.loadmat(index, squeeze_me=True)[index.stem]):
            path = index.parent / str(entry["ImgName"])
            boxes = np.atleast_2d(entry["charBB"]).astype(int).tolist()
            for place, (char, box) in enumerate(zip(str(entry["chars"]), boxes, strict=True), 1):
                crops.append(Crop(f"{path}#{place}", char, partial(cut, path, *box)))
    except (OSError, ValueError, KeyError, IndexError, scipy.io.matlab.MatReadError) as error:
        raise ScenetextError(f"{index} is damaged ({error}). Get it again.") from None
    return Dataset(f"iiit5k {split or 'test'}", crops)


SET = Named(
    "iiit5k",
    lambda folder, split: next(search(folder, f"{split}CharBound.mat"), None),
    read,
    files="testCharBound.mat beside test/ or, for --split train, trainCharBound.mat beside train/",
    downloads={"train": [_ARCHIVE], "test": [_ARCHIVE]},
)

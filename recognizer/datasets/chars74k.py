"""Chars74K (de Campos, Babu and Varma, 2009): the photographed English characters."""

from pathlib import Path

from scenetext.core.alphabets import CHARSETS
from scenetext.core.images import find_images
from scenetext.recognizer.datasets.crop import Crop, Dataset, Split, crop_file
from scenetext.recognizer.datasets.download import Download
from scenetext.recognizer.datasets.named import Named, search

_ARCHIVE = Download(
    "http://www.ee.surrey.ac.uk/CVSSP/demos/chars74k/EnglishImg.tgz",
    "EnglishImg.tgz",
    "md5:85d157e0c58f998e1cda8def62bcda0d",
)


def read(folder: Path, split: Split | None) -> Dataset:
    """The archive has no splits. Ours give every fifth picture of each class to `test`."""
    crops: list[Crop] = []
    found = list(search(folder, "Bmp"))  # and not the masks beside them
    good = [each for each in found if each.absolute().parent.name != "BadImag"]
    for bitmaps in good or found:
        for number, char in enumerate(CHARSETS["alnum"], 1):
            for place, path in enumerate(find_images(bitmaps / f"Sample{number:03d}"), 1):
                if split in (None, "train" if place % 5 else "test"):
                    crops.append(crop_file(path, char))
    note = "" if good else "BadImag, the poor pictures. Published figures are for GoodImg."
    return Dataset(f"chars74k {split or 'whole'}", crops, note=note)


SET = Named(
    "chars74k",
    lambda folder, split: folder if any(search(folder, "Bmp")) else None,
    {"characters": read},
    files="English/Img/GoodImg/Bmp",
    downloads={"train": [_ARCHIVE], "test": [_ARCHIVE]},
)

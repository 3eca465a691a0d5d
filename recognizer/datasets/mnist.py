"""MNIST (LeCun, Cortes and Burges): handwritten digits in IDX files."""

import gzip
import hashlib
import zlib
from pathlib import Path

import numpy as np

from scenetext.core.arrays import Pixels
from scenetext.core.errors import ScenetextError
from scenetext.recognizer.datasets.crop import Crop, Dataset, Split
from scenetext.recognizer.datasets.download import Download
from scenetext.recognizer.datasets.named import Named, search

_SITE = "https://ossci-datasets.s3.amazonaws.com/mnist"
_PREFIXES: dict[Split, str] = {"train": "train", "test": "t10k"}
_KINDS = ("images-idx3", "labels-idx1")
# Of the decompressed images and labels: mirrors compress them differently.
_MD5 = {
    "train": ["6bbc9ace898e44ae57da46a324031adb", "a25bea736e30d166cdddb491f175f624"],
    "test": ["2646ac647ad5339dbf082846283269ea", "27ae3e4e09519cfbb04c329615203637"],
}
_MAX_BYTES = 10**9


def read(folder: Path, split: Split | None) -> Dataset:
    split = split or "test"
    images, labels = map(_array, _files(folder, split))
    if images.ndim != 3 or labels.shape != images.shape[:1]:
        raise ScenetextError(f"The images and labels in {folder} do not match. Get them again.")
    pairs = enumerate(zip(images, labels.tolist(), strict=True))
    crops = [Crop(f"mnist {split} #{i}", str(label), image.view) for i, (image, label) in pairs]
    return Dataset(f"mnist {split}", crops)


def _files(folder: Path, split: Split) -> list[Path]:
    patterns = (f"{_PREFIXES[split]}-{kind.replace('-', '?')}-ubyte*" for kind in _KINDS)
    found = (next(filter(Path.is_file, search(folder, pattern)), None) for pattern in patterns)
    return [path for path in found if path]


def _content(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            return file.read(_MAX_BYTES)
    except (OSError, EOFError, zlib.error) as error:
        raise ScenetextError(f"{path} is damaged ({error}). Get it again.") from None


def _array(path: Path) -> Pixels:
    content = _content(path)
    try:
        shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
        return np.frombuffer(content, np.uint8, offset=4 + shape.nbytes).reshape(shape.tolist())
    except ValueError, IndexError:
        raise ScenetextError(f"{path} is not a whole IDX file. Get it again.") from None


def _verify(folder: Path, split: Split) -> None:
    if [hashlib.md5(_content(path)).hexdigest() for path in _files(folder, split)] != _MD5[split]:
        raise ScenetextError("the files have the wrong checksums.")


SET = Named(
    "mnist",
    lambda folder, split: folder if len(_files(folder, split)) == len(_KINDS) else None,
    {"characters": read},
    files="the IDX files of images and labels, gzipped or not",
    downloads={
        split: [
            Download(f"{_SITE}/{prefix}-{kind}-ubyte.gz", f"{prefix}-{kind}-ubyte.gz")
            for kind in _KINDS
        ]
        for split, prefix in _PREFIXES.items()
    },
    verify=_verify,
)

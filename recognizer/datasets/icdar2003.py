"""ICDAR 2003 characters (Lucas et al.): `char.xml` beside `char/N/M.jpg`, for each split."""

from pathlib import Path
from xml.etree.ElementTree import ParseError

from defusedxml import ElementTree

from scenetext.core.errors import ScenetextError
from scenetext.recognizer.datasets.crop import Dataset, Split, crop_file
from scenetext.recognizer.datasets.download import Download
from scenetext.recognizer.datasets.named import Named, search

_FOLDERS: dict[Split, str] = {"train": "TrialTrain", "test": "TrialTest"}
_CROPS: dict[Split, int] = {"train": 6185, "test": 5430}
_SITE = "http://www.iapr-tc11.org/dataset/ICDAR2003_RobustReading"


def read(index: Path, split: Split | None) -> Dataset:
    split = split or "test"
    crops = [crop_file(index.parent / file, label) for file, label in _entries(index)]
    is_whole = len(crops) == _CROPS[split]
    note = "" if is_whole else f"Not the official split, which has {_CROPS[split]:,} crops."
    return Dataset(f"icdar2003 {split}", crops, note=note)


def _entries(index: Path) -> list[tuple[str, str]]:
    try:
        images = ElementTree.parse(index).iter("image")
        entries = [(image.attrib["file"], image.attrib["tag"]) for image in images]
    except (ParseError, ValueError, LookupError) as error:
        raise ScenetextError(f"{index} is damaged ({error}). Get it again.") from None
    return [(file.replace("\\", "/"), label) for file, label in entries]


def _find(folder: Path, split: Split) -> Path | None:
    """A split is known by its folder's name or, outside such a folder, by its size."""
    unnamed = []
    for index in search(folder, "char.xml"):
        named = _split_in_path(index)
        if named == split:
            return index
        if not named:
            unnamed.append(index)
    other: Split = "train" if split == "test" else "test"
    sizes = {len(_entries(index)): index for index in reversed(unnamed)}
    sizes.pop(_CROPS[other], None)
    return sizes.get(_CROPS[split]) or next(iter(sizes.values()), None)


def _split_in_path(index: Path) -> Split | None:
    for part in reversed(index.absolute().parts):
        for split, name in _FOLDERS.items():
            if name.lower() in part.lower():
                return split
    return None


def _verify(index: Path, split: Split) -> None:
    """No checksum is published, so the count and the labels stand in for one."""
    entries = _entries(index)
    sound = sum(len(label) == 1 and (index.parent / file).is_file() for file, label in entries)
    if not sound == len(entries) == _CROPS[split]:
        raise ScenetextError(f"the archive has {sound:,} labelled crops, not {_CROPS[split]:,}.")


SET = Named(
    "icdar2003",
    _find,
    {"characters": read},
    files="TrialTest/char.zip or TrialTrain/char.zip, zipped or unpacked",
    downloads={
        split: [Download(f"{_SITE}/{name}/char.zip", f"{name}/char.zip")]
        for split, name in _FOLDERS.items()
    },
    verify=_verify,
)

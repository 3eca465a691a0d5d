"""A user's own data: a folder with a label file, or with one subfolder for each class."""

from pathlib import Path

from scenetext.core.alphabets import compose
from scenetext.core.errors import ScenetextError
from scenetext.core.images import find_images
from scenetext.core.output import refuse_unfinished
from scenetext.core.storage import is_hidden
from scenetext.recognizer.datasets.crop import Crop, Dataset, crop_file
from scenetext.recognizer.datasets.labels import read_labels

LABEL_FILES = ("labels.tsv", "labels.csv", "gt.txt")


def read(path: Path) -> Dataset:
    """`path` is the folder, or its label file."""
    if path.is_file():
        return Dataset(str(path), listed(path, path.parent))
    if index := label_file(path):
        return Dataset(str(path), listed(index, path))
    entries = sorted(entry for entry in path.iterdir() if not is_hidden(entry.name))
    classes = filter(Path.is_dir, entries)
    crops = [crop_file(file, compose(each.name)) for each in classes for file in find_images(each)]
    tables = [entry for entry in entries if entry.suffix.lower() in (".csv", ".tsv")]
    if tables and (not crops or any(len(crop.label) > 1 for crop in crops)):  # such as images/
        raise ScenetextError(
            f"If {tables[0]} holds the labels, give its path or name it labels.csv. "
            "If the subfolders' names are the labels, move it away."
        )
    if not crops:
        refuse_unfinished(path)
        raise ScenetextError(
            f"{path} holds no labelled crops. It needs labels.tsv (path, tab, label), labels.csv "
            "or gt.txt, or one subfolder of images for each class."
        )
    return Dataset(str(path), crops)


def label_file(folder: Path) -> Path | None:
    indexes = sorted(entry for entry in folder.iterdir() if entry.name.lower() in LABEL_FILES)
    if len(indexes) > 1:
        raise ScenetextError(
            f"{folder} has both {indexes[0].name} and {indexes[1].name}. Give the path of one."
        )
    return indexes[0] if indexes else None


def listed(index: Path, pictures: Path) -> list[Crop]:
    return [crop_file(*row) for row in read_labels(index, pictures)]

"""Labelled real crops: one reader for each format, all yielding `Crop`."""

from dataclasses import replace
from pathlib import Path

from fontgen.errors import ScenetextError, UsageError
from fontgen.formats.manifest import MANIFEST, holds_arrays, read_manifest
from recognizer.datasets import (
    chars74k,
    folder,
    icdar2003,
    icdar2003_words,
    icdar2011,
    iiit5k,
    mnist,
)
from recognizer.datasets.crop import Dataset, Split
from recognizer.datasets.named import Named, locate
from recognizer.recipe import DEFAULT_DATA

NAMED: dict[str, Named] = {
    named.name: named
    for named in (
        icdar2003.SET,
        icdar2003_words.SET,
        icdar2011.SET,
        iiit5k.SET,
        chars74k.SET,
        mnist.SET,
    )
}


def open_dataset(
    name: str, split: Split | None = None, root: Path | None = None, words: bool = False
) -> Dataset:
    """A named data set, or else a labelled folder."""
    if words:
        name = name if f"{name}-words" not in NAMED else f"{name}-words"
    if name in NAMED:
        named = NAMED[name]
        if not (read := named.read_words if words else named.read):
            raise UsageError(f"{name} has no {'words' if words else 'single characters'}.")
        dataset = replace(read(locate(named, split or "test", root), split), is_named=True)
    elif not (path := Path(name).expanduser()).exists():
        raise ScenetextError(
            f"Unknown data set {name!r}. Give a labelled folder, or one of {', '.join(NAMED)}."
        )
    elif root or split:
        raise UsageError(f"--root and --split are for named data sets, and {name} is a path.")
    else:
        dataset = folder.read(path)
    if not dataset.crops:
        raise ScenetextError(f"{dataset.name} holds no labelled crops. Check its files.")
    return dataset


def open_training_set(name: str, words: bool) -> Dataset:
    return open_dataset(name, "train" if name in NAMED else None, words=words)


def generated_folder(name: str) -> Path | None:
    """The folder of arrays that `name` stands for, if it stands for one. Named sets come first."""
    path = Path(name).expanduser()
    return path if name not in NAMED and holds_arrays(path) else None


def holds_words(name: str) -> bool:
    """Whether a data set is of words alone. A folder is, if most labels are longer than one."""
    path = Path(name).expanduser()
    if name in NAMED:
        return not NAMED[name].read
    if holds_arrays(path) or (name == DEFAULT_DATA and not (path / MANIFEST).exists()):
        return read_manifest(path).settings.words
    crops = open_dataset(name).crops
    return 2 * sum(len(crop.label) > 1 for crop in crops) > len(crops)

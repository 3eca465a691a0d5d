"""Labelled real crops: one reader for each format, all yielding `Crop`."""

from pathlib import Path

from fontgen.errors import ScenetextError, UsageError
from recognizer.datasets import chars74k, folder, icdar2003, icdar2011, iiit5k, mnist
from recognizer.datasets.crop import Dataset, Split
from recognizer.datasets.locate import Named, locate

NAMED: dict[str, Named] = {
    named.name: named
    for named in (icdar2003.SET, icdar2011.SET, iiit5k.SET, chars74k.SET, mnist.SET)
}


def open_dataset(name: str, split: Split | None = None, root: Path | None = None) -> Dataset:
    """A named data set, or else a labelled folder."""
    if name in NAMED:
        named = NAMED[name]
        dataset = named.read(locate(named, split or "test", root), split)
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

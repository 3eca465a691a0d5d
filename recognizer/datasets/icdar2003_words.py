"""The usual 860 words of the ICDAR 2003 test scenes: `gt.txt` beside `image/`."""

from pathlib import Path

from scenetext.recognizer.datasets.crop import Dataset, Split
from scenetext.recognizer.datasets.folder import listed
from scenetext.recognizer.datasets.named import Named, search


def read_words(index: Path, split: Split | None) -> Dataset:
    return Dataset("icdar2003-words", listed(index, index.parent / "image"))


SET = Named(
    "icdar2003-words",
    lambda folder, split: next(search(folder, "gt.txt"), None) if split == "test" else None,
    {"words": read_words},
    files="gt.txt (name, tab, label) beside image/, which have a test split only",
)

"""Labelled real crops: one reader for each format, all yielding `Crop`."""

from dataclasses import replace
from pathlib import Path

from scenetext.core.errors import ScenetextError, UsageError
from scenetext.fontgen.formats.manifest import MANIFEST, holds_arrays, read_manifest
from scenetext.recognizer.datasets import (
    chars74k,
    folder,
    icdar2003,
    icdar2003_words,
    icdar2011,
    iiit5k,
    mnist,
    scenes,
)
from scenetext.recognizer.datasets.crop import Dataset, Split
from scenetext.recognizer.datasets.named import Named, locate
from scenetext.recognizer.tasks import CHARACTERS, LINES, SCENES, TASKS, Task

DEFAULT_DATA = "data/synthetic"
_READERS = (icdar2003, icdar2003_words, icdar2011, iiit5k, chars74k, mnist)
NAMED: dict[str, Named] = {module.SET.name: module.SET for module in _READERS}


def open_dataset(
    name: str, split: Split | None = None, root: Path | None = None, task: Task = CHARACTERS
) -> Dataset:
    """A named data set, or else a labelled folder."""
    if named := NAMED.get(f"{name}-{task.name}", NAMED.get(name)):
        if not (read := named.readers.get(task.name)):
            raise UsageError(f"{name} has no {task.name}.")
        dataset = replace(read(locate(named, split or "test", root), split), is_named=True)
    elif not (path := Path(name).expanduser()).exists():
        raise ScenetextError(
            f"Unknown data set {name!r}. Give a labelled folder, or one of {', '.join(NAMED)}."
        )
    elif root or split:
        raise UsageError(f"--root and --split are for named data sets, and {name} is a path.")
    else:
        dataset = scenes.read(path) if task is SCENES else folder.read(path)
    if not dataset.crops:
        raise ScenetextError(f"{dataset.name} holds no labelled crops. Check its files.")
    return dataset


def open_training_set(name: str, task: Task) -> Dataset:
    return open_dataset(name, "train" if name in NAMED else None, task=task)


def generated_folder(name: str) -> Path | None:
    """The folder of arrays that `name` stands for, if it stands for one. Named sets come first."""
    path = Path(name).expanduser()
    return path if name not in NAMED and holds_arrays(path) else None


def holds_scenes(name: str) -> bool:
    return name not in NAMED and scenes.is_folder_of_scenes(Path(name).expanduser())


def task_of(name: str) -> Task:
    """What a data set is for. A folder of crops is of words if most labels are longer than one."""
    path = Path(name).expanduser()
    if name in NAMED:
        return TASKS[next(iter(NAMED[name].readers))]
    if holds_arrays(path) or (name == DEFAULT_DATA and not (path / MANIFEST).exists()):
        return TASKS[read_manifest(path).settings.task]
    if holds_scenes(name):
        return SCENES
    crops = open_dataset(name).crops
    return LINES if 2 * sum(len(crop.label) > 1 for crop in crops) > len(crops) else CHARACTERS

"""Labelled scenes: NAME.jpg beside gt_NAME.txt, in the form of ICDAR 2015 or of ICDAR 2011."""

import glob
import re
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from scenetext.core.alphabets import compose
from scenetext.core.arrays import Floats
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.core.glyphs import MAX_LINE, UNSCORED
from scenetext.core.images import find_images, load_image
from scenetext.core.output import refuse_unfinished
from scenetext.core.storage import read_text, walk
from scenetext.fontgen.formats.manifest import SHEET
from scenetext.recognizer.datasets.crop import Crop, Dataset, Split
from scenetext.recognizer.datasets.labels import unquoted

_NUMBER = r'(?:"(?=[-+.\deE]+"))?(-?\d{1,7}(?:\.\d+)?(?:[eE][-+]?0?\d)?)"?'
_CORNERS = re.compile(r"[ \t]*[,;\t ][ \t]*".join([_NUMBER] * 8 + [r"(\S.*)"]))
_BOX = re.compile(
    r"[ \t]*[,;\t ][ \t]*".join([_NUMBER] * 4 + [r'(".*"|(?![-\d.]+[,;\t ]+-?\d)\S.*)'])
)


def is_folder_of_scenes(folder: Path) -> bool:
    """Crops may have such files too, as gt_train.txt, but no picture of that name."""
    files = chain(folder.glob("gt_*.txt"), folder.glob("scenes/gt_*.txt"))
    return any(any(file.parent.glob(f"{glob.escape(file.stem[3:])}.*")) for file in files)


def read(folder: Path, split: Split | None = None) -> Dataset:
    """A picture without words has an empty file."""
    files = {
        path.with_suffix(""): path for path in walk(folder, [".txt"]) if path.name.startswith("gt_")
    }
    if not files:
        refuse_unfinished(folder)
        raise ScenetextError(
            f"{folder} holds no labelled scenes. It needs NAME.jpg beside gt_NAME.txt."
        )
    photos = {compose(str(path.with_name(f"gt_{path.stem}"))): path for path in find_images(folder)}
    scenes = []
    for stem, file in files.items():
        photo = photos.pop(compose(str(stem)), file.with_name(f"{stem.name[3:]}.jpg"))
        corners, texts = read_words(file)
        scenes.append(Crop(str(photo), "\n".join(texts), partial(load_image, photo), corners))
    if strays := [path for path in photos.values() if path.name != SHEET]:
        log.warning(
            "Left out %d pictures that have no gt_ file, such as %s.", len(strays), strays[0]
        )
    return Dataset(str(folder), scenes)


def read_words(file: Path) -> tuple[Floats, list[str]]:
    """Each word's corners, and its text."""
    corners, texts = [], []
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not line.strip(" \t,;"):
            continue
        line = line.strip()
        if not (
            match := len(line) < 2 * MAX_LINE and (_CORNERS.fullmatch(line) or _BOX.fullmatch(line))
        ):
            raise ScenetextError(
                f"{file}, line {number}: expected x1,y1,x2,y2,x3,y3,x4,y4,text or left top right "
                f'bottom "text": {line[:100]!r}.'
            )
        *numbers, text = match.groups()
        order = range(8) if len(numbers) == 8 else [0, 1, 2, 1, 2, 3, 0, 3]
        corners.append([float(numbers[i]) for i in order])
        if text := " ".join(compose(unquoted(text)).split()):
            texts.append(UNSCORED if text.strip(' ,;"') == UNSCORED else text)
        else:
            corners.pop()
    return np.reshape(corners, (-1, 4, 2)), texts

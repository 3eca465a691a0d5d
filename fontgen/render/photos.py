"""The user's own photographs, as backgrounds."""

from pathlib import Path

import cv2

from scenetext.core.arrays import Pixels
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.core.images import find_images, load_image
from scenetext.core.normalize import reduced
from scenetext.core.parallel import thread_map

# Every worker holds them all: about 130 MB at most.
MAX_PHOTOS, SIDE = 300, 340


def load_photos(folder: str) -> list[Pixels]:
    paths = list(find_images(Path(folder).expanduser()))
    if len(paths) > MAX_PHOTOS:
        log.info("Using %d of the %d backgrounds, evenly spread.", MAX_PHOTOS, len(paths))
        paths = [paths[i * len(paths) // MAX_PHOTOS] for i in range(MAX_PHOTOS)]
    photos = [photo for photo in thread_map(_load, paths) if photo is not None]
    if not photos:
        raise ScenetextError(f"No pictures in {folder}. Give --backgrounds a folder of them.")
    return photos


def _load(path: Path) -> Pixels | None:
    try:
        photo = reduced(load_image(path), SIDE)
    except ScenetextError as error:
        log.warning("Skipped the background %s: %s.", path, error)
        return None
    return photo if photo.ndim == 3 else cv2.cvtColor(photo, cv2.COLOR_GRAY2RGB)

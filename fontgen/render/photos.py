"""The user's own photographs, as backgrounds."""

from functools import partial
from pathlib import Path

from scenetext.core.arrays import Pixels
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.core.images import evenly_spread, find_images, load_image
from scenetext.core.normalize import in_colour, reduced
from scenetext.core.parallel import thread_map

_PIXELS = 35_000_000  # in all, as every worker holds them


def load_photos(folder: str, side: int = 340) -> list[Pixels]:
    """Each within the area of a square of `side`."""
    found = list(find_images(Path(folder).expanduser()))
    paths = evenly_spread(found, _PIXELS // side**2, "backgrounds")
    photos = [photo for photo in thread_map(partial(_load, side), paths) if photo is not None]
    if not photos:
        raise ScenetextError(f"No pictures in {folder}. Give --backgrounds a folder of them.")
    return photos


def _load(side: int, path: Path) -> Pixels | None:
    try:
        photo = reduced(load_image(path), side)
    except ScenetextError as error:
        log.warning("Skipped the background %s: %s.", path, error)
        return None
    return in_colour(photo)

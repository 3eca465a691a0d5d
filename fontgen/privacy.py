"""Data sets and models get passed on, so they do not say where their owner keeps files.

A path outside the working folder is recorded as its last name and a key, such as `meter.ttf#3fa9`.
Only the owner's cache knows the place that the key stands for.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from scenetext.core.settings import Settings
from scenetext.core.storage import atomic, cache_folder, digest, stamp

PATH_FIELDS = (
    "fonts",
    "trust",
    "wordlist",
    "backgrounds",
    "data",
    "init",
    "calibrate_on",
    "detector",
    "unlabelled",
    "lexicon",
)


def change_paths[WithPaths: Settings](
    settings: WithPaths, change: Callable[[str], str]
) -> WithPaths:
    changed = {
        name: change(value) if isinstance(value, str) else tuple(map(change, value))
        for name in PATH_FIELDS
        if (value := getattr(settings, name, None))
    }
    return replace(settings, **changed)


def concealed(given: str) -> str:
    if not Path(given).anchor and ".." not in Path(given).parts:
        return given
    path = Path(os.path.abspath(given))  # noqa: PTH100  (links keep their own names)
    key = digest(os.fsencode(path), stamp(path))[:12]
    with atomic(cache_folder("places") / key) as scratch:
        scratch.write_bytes(os.fsencode(path))
    return f"{path.name}#{key}"


def revealed(recorded: str) -> str:
    """Where the file is if it is still there, and otherwise its name in the working folder."""
    if not (match := re.fullmatch(r"(.*)#([0-9a-f]{12})", recorded)):
        return recorded
    note = cache_folder("places") / match[2]
    if note.is_file() and Path(place := os.fsdecode(note.read_bytes())).exists():
        return place
    return match[1]

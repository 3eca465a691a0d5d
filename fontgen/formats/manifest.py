"""`manifest.json`: what a generated data set holds, and how it was made."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from scenetext.core.errors import ScenetextError
from scenetext.core.output import refuse_unfinished
from scenetext.core.settings import flat
from scenetext.core.storage import read_versioned
from scenetext.fontgen.settings import Generation, recorded_generation

MANIFEST = "manifest.json"
SHEET = "contact-sheet.png"
VALIDATION = "validation.npz"
FORMAT_VERSION = 2

Format = Literal["arrays", "images", "lmdb"]


class FontSummary(msgspec.Struct, frozen=True):
    faces: int
    families: list[str]
    held_out_families: list[str]


class Manifest(msgspec.Struct, frozen=True):
    format_version: int
    format: Format
    alphabet: str
    samples: int  # in this folder; `settings.count` covers all shards
    shard: tuple[int, int]
    chunks: list[int]
    recorded: dict[str, Any] = msgspec.field(name="settings")
    fonts: FontSummary

    @property
    def settings(self) -> Generation:
        return recorded_generation(self.recorded)


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        refuse_unfinished(folder)
        raise ScenetextError(f"{folder} holds no finished data set. Run `scenetext gen-fonts`.")
    return read_versioned(folder / MANIFEST, Manifest, FORMAT_VERSION, _from_version_1)


def _from_version_1(manifest: Manifest) -> Manifest:
    """Its words all had the usual width."""
    size = manifest.settings.normalization
    narrowest = {"normalization.narrowest": size.width * manifest.settings.words}
    return msgspec.structs.replace(manifest, recorded=flat(manifest.recorded) | narrowest)


def holds_arrays(folder: Path) -> bool:
    """Not by the manifest, as a folder of real crops may have one of its own."""
    return (folder / VALIDATION).is_file() or any(folder.glob("chunks/*.npz"))

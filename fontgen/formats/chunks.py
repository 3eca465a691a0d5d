"""The `arrays` format: normalised glyphs for `train`, one NumPy archive for each chunk."""

import zipfile
from pathlib import Path

import numpy as np

from scenetext.core.errors import ScenetextError
from scenetext.core.glyphs import Glyphs, Labelled
from scenetext.core.settings import Normalization
from scenetext.core.storage import atomic
from scenetext.fontgen.formats.manifest import VALIDATION
from scenetext.fontgen.generator import Generator

ENTRIES = ["chunks", VALIDATION]


def bytes_per_sample(settings: Normalization) -> int:
    return settings.height * settings.width + 8


def chunk_path(folder: Path, number: int) -> Path:
    return folder / "chunks" / f"{number:06d}.npz"


def write_chunk(generator: Generator, folder: Path, number: int, size: int) -> None:
    _save(generator.labelled(number)[:size], chunk_path(folder, number))


def finish(generator: Generator, folder: Path, numbers: list[int]) -> None:
    _save(generator.labelled(0, validation=True), folder / VALIDATION)


def load(path: Path) -> Labelled:
    try:
        with np.load(path) as arrays:
            return Labelled(Glyphs(arrays["pixels"], arrays["aspect"]), arrays["labels"])
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise ScenetextError(
            f"{path} is missing or damaged ({error}). Run `scenetext gen-fonts` again."
        ) from None


def _save(chunk: Labelled, path: Path) -> None:
    with atomic(path) as scratch:
        np.savez(
            scratch, pixels=chunk.glyphs.pixels, aspect=chunk.glyphs.aspect, labels=chunk.labels
        )

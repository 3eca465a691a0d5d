"""The `arrays` format: normalised glyphs for `train`, one NumPy archive for each chunk."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from scenetext.core.errors import ScenetextError
from scenetext.core.glyphs import Glyphs, Labelled, ragged
from scenetext.core.priors import PRIOR, encode_prior
from scenetext.core.storage import atomic
from scenetext.fontgen.formats.manifest import VALIDATION
from scenetext.fontgen.generator import AnyGenerator
from scenetext.fontgen.settings import Generation

ENTRIES = ["chunks", VALIDATION, PRIOR]


def bytes_per_sample(settings: Generation) -> int:
    return (
        settings.normalization.height * settings.normalization.width * (3 if settings.scenes else 1)
        + 8
    )


def chunk_path(folder: Path, number: int) -> Path:
    return folder / "chunks" / f"{number:06d}.npz"


def write_chunk(generator: AnyGenerator, folder: Path, number: int, size: int) -> None:
    save(generator.labelled(number)[:size], chunk_path(folder, number))


def finish(generator: AnyGenerator, folder: Path, numbers: list[int]) -> None:
    save(generator.labelled(0, validation=True), folder / VALIDATION)
    if prior := generator.prior():
        (folder / PRIOR).write_bytes(encode_prior(prior))


def load(path: Path) -> Labelled:
    try:
        with np.load(path) as arrays:
            pixels = arrays["pixels"]
            if "widths" in arrays:
                pixels = ragged(np.hsplit(pixels, arrays["widths"].cumsum()[:-1]))
            bands = arrays.get("bands")
            if "words" in arrays:
                bands = ragged(np.split(bands, arrays["words"].cumsum()[:-1]))
            return Labelled(Glyphs(pixels, arrays["aspect"]), arrays["labels"], bands)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise ScenetextError(
            f"{path} is missing or damaged ({error}). Run `scenetext gen-fonts` again."
        ) from None


def save(chunk: Labelled, path: Path) -> None:
    glyphs = chunk.glyphs
    arrays: dict[str, Any] = {
        "pixels": glyphs.pixels,
        "aspect": glyphs.aspect,
        "labels": chunk.labels,
    }
    if glyphs.pixels.dtype == object:
        arrays |= {"pixels": np.hstack(list(glyphs.pixels)), "widths": glyphs.widths}
    if chunk.bands is not None:
        arrays["bands"] = chunk.bands
        if chunk.bands.dtype == object:
            arrays |= {"bands": np.vstack(list(chunk.bands)), "words": list(map(len, chunk.bands))}
    with atomic(path) as scratch:
        np.savez(scratch, **arrays)

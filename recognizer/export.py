"""`export`: a model as one file, run once and compared with the original."""

import os
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from scenetext.core.arrays import Floats
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError, UsageError
from scenetext.core.glyphs import Glyphs
from scenetext.core.storage import atomic
from scenetext.recognizer.models.description import ONNX, read_checked
from scenetext.recognizer.reading.model import choose_model, default_name
from scenetext.recognizer.reading.runnable import Runnable
from scenetext.recognizer.scanning.detector import Detector
from scenetext.recognizer.tasks import CHARACTERS, LINES, SCENES

TOLERANCE = 1e-3  # in any output


def model_to_export(name: str | None, words: bool, scenes: bool) -> Runnable:
    if words and scenes:
        raise UsageError("Give either --words or --scenes, not both.")
    if words:
        return choose_model(name, LINES)
    name = name or default_name(SCENES if scenes else None)
    log.info("Model: %s", name)
    return Detector(name) if scenes else Runnable(name, CHARACTERS.name)


def export(
    model: Runnable, form: Literal["onnx", "litert"], out: Path, force: bool = False
) -> float:
    """Write `out`, and return its largest difference from the Keras network."""
    if out.is_dir() or (out.exists() and not force):
        raise ScenetextError(f"{out} exists. Choose another --out, or add --force for a file.")
    os.environ["KERAS_BACKEND"] = "tensorflow"  # the converters need it

    from scenetext.recognizer.engine.convert import compute_exactly, run_litert, to_litert
    from scenetext.recognizer.engine.networks import as_deployed
    from scenetext.recognizer.engine.store import load_network

    compute_exactly()
    network, record = load_network(model.folder)
    planes = _test_planes(record.normalization.height, record.normalization.width, record.in_colour)
    if form == "onnx":
        content = read_checked(model.folder, ONNX, record)
        exported = model.run(planes)
    else:
        content = to_litert(network, record)
        exported = run_litert(content, planes)
    original = as_deployed(network, record).predict_on_batch(planes)
    difference = float(np.abs(exported - original).max())
    if not difference <= TOLERANCE:
        raise ScenetextError(
            f"The exported model differs from the original by {difference:.2g}, so nothing was "
            "written. Train the model again."
        )
    with atomic(out) as scratch:
        scratch.write_bytes(content)
    return difference


def _test_planes(height: int, width: int, in_colour: bool) -> Floats:
    """Random blocks: enough like strokes to leave the network torn between characters."""
    rng = np.random.default_rng(0)
    blocks = (rng.random((2, 30, 40, 3) if in_colour else (64, 5, 4)) < 0.5) * np.uint8(255)
    pixels = np.stack([cv2.resize(each, (width, height)) for each in blocks])
    return Glyphs(pixels, rng.uniform(0.4, 1, len(pixels))).planes()

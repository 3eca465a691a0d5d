"""`export`: a model as one file, run once and compared with the original."""

import os
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from fontgen.arrays import Floats
from fontgen.errors import ScenetextError
from fontgen.glyphs import Glyphs
from fontgen.storage import atomic
from recognizer.description import ONNX, read_checked
from recognizer.model import Model
from recognizer.runtime import open_session

TOLERANCE = 1e-3  # in any probability


def export(model: Model, form: Literal["onnx", "litert"], out: Path, force: bool = False) -> float:
    """Write `out`, and return its largest difference from the Keras network."""
    if out.is_dir() or (out.exists() and not force):
        raise ScenetextError(f"{out} exists. Choose another --out, or add --force for a file.")
    os.environ["KERAS_BACKEND"] = "tensorflow"  # the converters need it
    import tensorflow

    from recognizer.training.convert import run_litert, to_litert
    from recognizer.training.networks import with_probabilities
    from recognizer.training.store import load_network

    # A GPU would otherwise round the original to 10 bits, which is more than the tolerance.
    tensorflow.config.experimental.enable_tensor_float_32_execution(False)
    network, description = load_network(model.folder)
    planes = _test_planes(description.normalization.height, description.normalization.width)
    if form == "onnx":
        content = read_checked(model.folder, ONNX, description)
        exported = open_session(model.folder, description).run(None, {"planes": planes})[0]
    else:
        content = to_litert(network, description)
        exported = run_litert(content, planes)
    original = with_probabilities(network, description.temperature).predict_on_batch(planes)
    difference = float(np.abs(exported - original).max())
    if not difference <= TOLERANCE:
        raise ScenetextError(
            f"The exported model differs from the original by {difference:.2g}, so nothing was "
            "written. Train the model again."
        )
    with atomic(out) as scratch:
        scratch.write_bytes(content)
    return difference


def _test_planes(height: int, width: int) -> Floats:
    """Random blocks: enough like strokes to leave the network torn between characters."""
    rng = np.random.default_rng(0)
    blocks = (rng.random((64, 5, 4)) < 0.5) * np.uint8(255)
    pixels = np.stack([cv2.resize(each, (width, height)) for each in blocks])
    return Glyphs(pixels, rng.uniform(0.4, 1, len(pixels))).planes()

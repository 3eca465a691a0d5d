"""Between Keras networks and model folders."""

import os
import subprocess
import sys
from pathlib import Path

import keras
from msgspec.structs import replace

from fontgen.console import log
from fontgen.errors import ScenetextError
from fontgen.storage import atomic, write_json
from recognizer.description import (
    DESCRIPTION,
    ONNX,
    WEIGHTS,
    Description,
    checksum,
    read_checked,
    read_description,
)
from recognizer.training.backend import has_tensorflow
from recognizer.training.convert import to_onnx
from recognizer.training.networks import SCORES, build_network


def save_model(folder: Path, network: keras.Model, description: Description) -> Description:
    plain = build_network(description)  # without the optimiser's state
    plain.set_weights(network.get_weights())
    # HDF5 crashes on a full disk, so first find out with an ordinary write whether there is room.
    (folder / WEIGHTS).write_bytes(bytes(4 * plain.count_params() + 2**20))
    plain.save_weights(folder / WEIGHTS)
    description = _record(folder, WEIGHTS, description)
    return derive_onnx(folder) if keras.backend.backend() == "tensorflow" else description


def load_network(folder: Path) -> tuple[keras.Model, Description]:
    """Rebuilt from our own description, with only weights loaded: no stored code can run."""
    description = read_description(folder)
    read_checked(folder, WEIGHTS, description)
    network = build_network(description)
    try:
        network.load_weights(folder / WEIGHTS)
    except (OSError, ValueError):
        raise ScenetextError(
            f"{folder / WEIGHTS} does not match {DESCRIPTION}. Restore both, or train again."
        ) from None
    return network, description


def derive_onnx(folder: Path) -> Description:
    """Write the ONNX file that inference runs on."""
    if not has_tensorflow():
        raise ScenetextError(
            f"{folder} has no {ONNX} yet. Use it once where TensorFlow is installed, to derive one."
        )
    if keras.backend.backend() != "tensorflow":  # other backends write files that fail to run
        log.info("Deriving %s with TensorFlow.", folder / ONNX)
        script = "import sys, scenetext; scenetext.load_model(sys.argv[1])"
        environment = os.environ | {"KERAS_BACKEND": "tensorflow"}
        command = [sys.executable, "-P", "-c", script, str(folder)]
        run = subprocess.run(command, env=environment, capture_output=True, text=True)
        if run.returncode:
            cause = run.stderr.strip().rpartition("\n")[2]
            raise ScenetextError(f"Cannot derive {folder / ONNX}: {cause}")
        return read_description(folder)
    network, description = load_network(folder)
    with atomic(folder / ONNX) as scratch:
        scratch.write_bytes(to_onnx(network, description))
        return _record(folder, ONNX, description, scratch)


def inherit_weights(network: keras.Model, description: Description, folder: Path) -> None:
    """Start from the model in `folder`. Characters that it knows keep their outputs."""
    parent, known = load_network(folder)
    *body, kernel, bias = parent.get_weights()
    new_kernel, new_bias = network.get_layer(SCORES).get_weights()
    new_kernel *= 0.1
    new_bias[:] = bias.mean()
    old_outputs = {char: i for i, char in enumerate([*known.alphabet, ""][: known.outputs])}
    for new, char in enumerate([*description.alphabet, ""][: description.outputs]):
        if (old := old_outputs.get(char)) is not None:
            new_kernel[:, new], new_bias[new] = kernel[:, old], bias[old]
    network.set_weights([*body, new_kernel, new_bias])


def _record(
    folder: Path, name: str, description: Description, file: Path | None = None
) -> Description:
    checksums = description.checksums | {name: checksum((file or folder / name).read_bytes())}
    description = replace(description, checksums=checksums)
    write_json(folder / DESCRIPTION, description)
    return description

"""Between Keras networks and model folders."""

import os
import subprocess
import sys
from pathlib import Path

import keras
from msgspec.structs import replace

from scenetext.core.alphabets import UNKNOWN, look_alikes
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.core.priors import PRIOR, Prior, encode_prior
from scenetext.core.storage import atomic
from scenetext.recognizer.engine.backend import has_tensorflow
from scenetext.recognizer.engine.convert import to_onnx
from scenetext.recognizer.engine.convnets import SCORES
from scenetext.recognizer.engine.networks import build_network
from scenetext.recognizer.engine.objectives import objective_for
from scenetext.recognizer.models.description import (
    DESCRIPTION,
    ONNX,
    WEIGHTS,
    checksum,
    read_checked,
)
from scenetext.recognizer.models.record import Record, read_record, with_checksum


def save_model(folder: Path, network: keras.Model, record: Record, prior: Prior) -> Record:
    if prior:
        (folder / PRIOR).write_bytes(content := encode_prior(prior))
        record = replace(record, checksums={PRIOR: checksum(content)})
    plain = build_network(record)  # without the optimiser's state
    plain.set_weights(network.get_weights())
    # HDF5 crashes on a full disk, so first find out with an ordinary write whether there is room.
    (folder / WEIGHTS).write_bytes(bytes(4 * plain.count_params() + 2**20))
    plain.save_weights(folder / WEIGHTS)
    record = with_checksum(folder, WEIGHTS, record)
    return derive_onnx(folder) if keras.backend.backend() == "tensorflow" else record


def load_network(folder: Path) -> tuple[keras.Model, Record]:
    """Rebuilt from our own description, with only weights loaded: no stored code can run."""
    record = read_record(folder)
    read_checked(folder, WEIGHTS, record)
    network = build_network(record)
    try:
        network.load_weights(folder / WEIGHTS)
    except OSError, ValueError:
        raise ScenetextError(
            f"{folder / WEIGHTS} does not match {DESCRIPTION}. Restore both, or train again."
        ) from None
    return network, record


def derive_onnx(folder: Path) -> Record:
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
        return read_record(folder)
    network, record = load_network(folder)
    with atomic(folder / ONNX) as scratch:
        scratch.write_bytes(to_onnx(network, record))
        return with_checksum(folder, ONNX, record, scratch)


def inherit_weights(network: keras.Model, record: Record, folder: Path) -> None:
    """Start from the model in `folder`. Characters that it knows keep their outputs."""
    parent, known = load_network(folder)
    *body, kernel, bias = parent.get_weights()
    if not objective_for(record).has_confidence:  # its outputs are not characters
        network.set_weights([*body, kernel, bias])
        return
    new_kernel, new_bias = network.get_layer(SCORES).get_weights()
    new_kernel *= 0.1
    new_bias[:] = bias.mean()
    old_outputs = {char: i for i, char in enumerate([*known.alphabet, ""][: known.outputs])}
    for new, char in enumerate([*record.alphabet, ""][: record.outputs]):
        if (old := old_outputs.get(char)) is not None:
            new_kernel[:, new], new_bias[new] = kernel[:, old], bias[old]
        # What it was taken for until now
        elif twins := [old_outputs[c] for c in look_alikes(char) + UNKNOWN if c in old_outputs]:
            old = twins[0]
            new_kernel[:, new], new_bias[new] = new_kernel[:, new] + kernel[:, old], bias[old]
    network.set_weights([*body, new_kernel, new_bias])

"""Running an ONNX file that may come from a stranger."""

import os
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from scenetext.core.arrays import Floats
from scenetext.core.errors import ScenetextError
from scenetext.core.settings import Normalization
from scenetext.recognizer.models.description import (
    DESCRIPTION,
    EIGHT_BITS,
    ONNX,
    Description,
    model_folder,
    read_checked,
    read_model,
)


class Session:
    """A model folder, ready to run. Safe to share between threads."""

    def __init__(self, name: str | os.PathLike[str], task: str) -> None:
        self.name = os.fspath(name)
        self.folder = model_folder(self.name, task)
        self.description = read_model(self.folder, Description)
        self._session = _open_session(self.folder, self.description)

    def run(self, planes: Floats) -> Floats:
        return np.asarray(self._session.run(None, {"planes": planes})[0])


def open_onnx(content: bytes) -> Any:
    """On one thread, as callers bring their own."""
    import onnxruntime

    if os.environ.get("ORT_DISABLE_TELEMETRY") == "1":  # it may have been loaded before us
        onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # A tensor may name a file as its content. This leaves it nowhere to find one.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])


def _open_session(folder: Path, description: Description) -> Any:
    name = EIGHT_BITS if EIGHT_BITS in description.checksums else ONNX
    content = read_checked(folder, name, description)
    try:
        session = open_onnx(content)
    except ImportError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise ScenetextError(f"{folder / name} cannot be run: {error}") from None
    if not _agrees(session.get_modelmeta().custom_metadata_map, description):
        raise ScenetextError(
            f"{folder / name} does not match {DESCRIPTION}. Restore both, or train again."
        )
    return session


def _agrees(metadata: dict[str, str], description: Description) -> bool:
    try:
        size = msgspec.json.decode(metadata.get("normalization", ""), type=Normalization)
    except msgspec.DecodeError:
        return False
    size = replace(size, narrowest=description.normalization.narrowest)  # which version 1 lacks
    return (metadata.get("alphabet"), size) == (description.alphabet, description.normalization)

"""`export`: a model as one file, to run without scenetext."""

import os
from pathlib import Path
from typing import Literal

from scenetext.core.console import log
from scenetext.core.errors import ScenetextError, UsageError
from scenetext.core.storage import atomic
from scenetext.recognizer.models.description import ONNX, read_checked
from scenetext.recognizer.reading.model import choose_model, default_name
from scenetext.recognizer.reading.runnable import Runnable
from scenetext.recognizer.scanning.detector import Detector
from scenetext.recognizer.tasks import CHARACTERS, LINES, SCENES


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
) -> None:
    if out.is_dir() or (out.exists() and not force):
        raise ScenetextError(f"{out} exists. Choose another --out, or add --force for a file.")
    if form == "onnx":
        content = read_checked(model.folder, ONNX, model.description)
    else:
        os.environ["KERAS_BACKEND"] = "tensorflow"  # the converter needs it
        from scenetext.recognizer.engine.convert import to_litert
        from scenetext.recognizer.engine.store import load_network

        content = to_litert(*load_network(model.folder))
    with atomic(out) as scratch:
        scratch.write_bytes(content)

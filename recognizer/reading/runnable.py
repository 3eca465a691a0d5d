"""A user's model, which may have been trained where its ONNX file could not be written."""

import os

from scenetext.recognizer.models.description import (
    ONNX,
    WEIGHTS,
    Description,
    model_folder,
    read_checked,
    read_model,
)
from scenetext.recognizer.models.session import Session


class Runnable(Session):
    def __init__(self, name: str | os.PathLike[str], task: str) -> None:
        folder = model_folder(os.fspath(name), task)
        if not (folder / ONNX).exists():
            read_checked(folder, WEIGHTS, read_model(folder, Description))
            from scenetext.recognizer.engine.store import derive_onnx

            derive_onnx(folder)
        super().__init__(name, task)

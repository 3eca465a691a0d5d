"""Starting Keras quietly, and choosing where it computes."""

import importlib.util
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from scenetext.core.storage import package_folder


def import_keras() -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # off by default on AMD, where it helps too
    package_folder("keras")
    if not has_tensorflow():
        os.environ.setdefault("KERAS_BACKEND", "jax")
    with silenced():
        # Keras imports TensorFlow sooner or later on any backend, if it is there.
        for name in ["tensorflow"] * has_tensorflow() + ["keras"]:
            importlib.import_module(name)
    for chatty in ("tensorflow", "absl", "tf2onnx"):
        logging.getLogger(chatty).setLevel(logging.ERROR)


def has_tensorflow() -> bool:
    return importlib.util.find_spec("tensorflow") is not None


@contextmanager
def silenced() -> Iterator[None]:
    """Discard all output, even from C++, which no log level fully quiets."""
    streams = {1: sys.stdout, 2: sys.stderr}
    saved = {descriptor: os.dup(descriptor) for descriptor in streams}
    with open(os.devnull, "w") as nowhere, warnings.catch_warnings(action="ignore"):  # noqa: PTH123
        try:
            for descriptor, stream in streams.items():
                stream.flush()
                os.dup2(nowhere.fileno(), descriptor)
            yield
        finally:
            for descriptor, stream in streams.items():
                stream.flush()
                os.dup2(saved[descriptor], descriptor)
                os.close(saved[descriptor])

"""Read text in photographs, with networks trained on fonts alone."""

import importlib
import os
from typing import TYPE_CHECKING

# ONNX Runtime reports to its maker and keeps a device identifier, unless told so before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ENABLE_RUNTIME_UPTIME_TELEMETRY", "0")  # TensorFlow would turn this on

if TYPE_CHECKING:
    from scenetext.core.errors import ScenetextError
    from scenetext.fontgen.generator import Sample
    from scenetext.fontgen.samples import Samples, generate
    from scenetext.recognizer.decoding.answers import Alternative, Prediction
    from scenetext.recognizer.reading.model import Model, load_model
    from scenetext.recognizer.scanning.scanner import Scan, Scanner, Word, scan

_HOMES = {
    "ScenetextError": "core.errors",
    **dict.fromkeys(["Sample", "Samples", "generate"], "fontgen.samples"),
    **dict.fromkeys(["Alternative", "Prediction"], "recognizer.decoding.answers"),
    **dict.fromkeys(["Model", "load_model"], "recognizer.reading.model"),
    **dict.fromkeys(["Scan", "Scanner", "Word", "scan"], "recognizer.scanning.scanner"),
}
__all__ = [
    "Alternative", "Model", "Prediction", "Sample", "Samples", "Scan", "Scanner",
    "ScenetextError", "Word", "generate", "load_model", "scan",
]  # fmt: skip


def __getattr__(name: str) -> object:
    """Names load on first use, so that the command starts at once and reading needs little."""
    if name not in _HOMES:
        raise AttributeError(f"module 'scenetext' has no attribute {name!r}")
    return getattr(importlib.import_module(f"scenetext.{_HOMES[name]}"), name)

"""Read characters in photographs, with a network trained on fonts alone."""

from fontgen.errors import ScenetextError
from fontgen.generator import Sample
from fontgen.samples import Samples, generate
from recognizer.decoding import Alternative, Prediction
from recognizer.model import Model, load_model

__all__ = [
    "Alternative",
    "Model",
    "Prediction",
    "Sample",
    "Samples",
    "ScenetextError",
    "generate",
    "load_model",
]

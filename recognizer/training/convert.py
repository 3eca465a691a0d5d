"""A Keras network as ONNX or LiteRT, with what a user needs to run it written inside."""

import tempfile
from pathlib import Path

import keras
import numpy as np

from fontgen.arrays import Floats
from recognizer.description import Description
from recognizer.training.backend import silenced
from recognizer.training.networks import with_probabilities


def to_onnx(network: keras.Model, description: Description) -> bytes:
    import onnx

    model = onnx.load_from_string(_export(network, description, "onnx"))
    # The converter's names and notes say nothing to a user, and can hold local paths.
    model.doc_string = model.graph.doc_string = ""
    for node in model.graph.node:
        node.doc_string = ""
        node.output[:] = [
            "probabilities" if o == model.graph.output[0].name else o for o in node.output
        ]
    model.graph.output[0].name = "probabilities"
    onnx.helper.set_model_props(model, description.metadata)
    return bytes(model.SerializeToString())


def to_litert(network: keras.Model, description: Description) -> bytes:
    from tensorflow.lite.python import schema_py_generated as schema
    from tensorflow.lite.tools import flatbuffer_utils

    model = flatbuffer_utils.convert_bytearray_to_object(_export(network, description, "litert"))
    for name, value in description.metadata.items():
        buffer, entry = schema.BufferT(), schema.MetadataT()
        buffer.data = np.frombuffer(value.encode(), np.uint8)
        entry.name, entry.buffer = name, len(model.buffers)
        model.buffers.append(buffer)
        model.metadata.append(entry)
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def _export(network: keras.Model, description: Description, form: str) -> bytes:
    deployed = with_probabilities(network, description.temperature)
    signature = [keras.InputSpec(shape=network.input.shape, dtype="float32", name="planes")]
    with tempfile.TemporaryDirectory() as folder, silenced():
        path = Path(folder) / ("model.onnx" if form == "onnx" else "model.tflite")
        size = description.normalization
        deployed(keras.ops.zeros((1, size.height, size.width, 2)))  # export needs one call first
        deployed.export(str(path), format=form, input_signature=signature, verbose=False)
        return path.read_bytes()


def run_litert(content: bytes, planes: Floats) -> Floats:
    import tensorflow

    with silenced():
        interpreter = tensorflow.lite.Interpreter(model_content=content)
        [probabilities] = interpreter.get_signature_runner()(planes=planes).values()
    return np.asarray(probabilities)

"""A Keras network as ONNX or LiteRT, with what a user needs to run it written inside."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import keras
import numpy as np

from scenetext.core.arrays import Floats
from scenetext.core.errors import ScenetextError
from scenetext.core.glyphs import Glyphs
from scenetext.recognizer.engine.backend import silenced
from scenetext.recognizer.engine.networks import as_deployed
from scenetext.recognizer.engine.objectives import objective_for
from scenetext.recognizer.models.record import Record
from scenetext.recognizer.models.session import open_onnx

TOLERANCE = 1e-3  # in any output


def to_onnx(network: keras.Model, record: Record) -> bytes:
    import onnx

    model = onnx.load_from_string(_export(network, record, "onnx"))
    # The converter's names and notes say nothing to a user, and can hold local paths.
    name = objective_for(record).output
    model.doc_string = model.graph.doc_string = ""
    for node in model.graph.node:
        node.doc_string = ""
        node.output[:] = [name if o == model.graph.output[0].name else o for o in node.output]
    model.graph.output[0].name = name
    onnx.helper.set_model_props(model, record.metadata)
    return _checked(bytes(model.SerializeToString()), _run_onnx, network, record)


def to_litert(network: keras.Model, record: Record) -> bytes:
    from ai_edge_litert import schema_py_generated as schema
    from ai_edge_litert.tools import flatbuffer_utils

    model = flatbuffer_utils.convert_bytearray_to_object(_export(network, record, "litert"))
    for name, value in record.metadata.items():
        buffer, entry = schema.BufferT(), schema.MetadataT()
        buffer.data = np.frombuffer(value.encode(), np.uint8)
        entry.name, entry.buffer = name, len(model.buffers)
        model.buffers.append(buffer)
        model.metadata.append(entry)
    content = bytes(flatbuffer_utils.convert_object_to_bytearray(model))
    return _checked(content, _run_litert, network, record)


def _export(network: keras.Model, record: Record, form: str) -> bytes:
    deployed = as_deployed(network, record)
    signature = [keras.InputSpec(shape=network.input.shape, dtype="float32", name="planes")]
    with tempfile.TemporaryDirectory() as folder, silenced():
        path = Path(folder) / ("model.onnx" if form == "onnx" else "model.tflite")
        size = record.normalization
        deployed(
            keras.ops.zeros((1, size.height, size.width, network.input.shape[-1]))
        )  # export needs one call first
        deployed.export(str(path), format=form, input_signature=signature, verbose=False)
        return path.read_bytes()


def _checked(
    content: bytes, run: Callable[[bytes, Floats], Floats], network: keras.Model, record: Record
) -> bytes:
    """Run once, and compared with the network."""
    import tensorflow

    # A GPU would otherwise round to 10 bits, which is more than a conversion may differ by.
    tensorflow.config.experimental.enable_tensor_float_32_execution(False)
    # Random blocks: enough like strokes to leave the network torn between characters.
    rng, size = np.random.default_rng(0), record.normalization
    blocks = (rng.random((2, 30, 40, 3) if record.in_colour else (64, 5, 4)) < 0.5) * np.uint8(255)
    pixels = np.stack([cv2.resize(each, (size.width, size.height)) for each in blocks])
    planes = Glyphs(pixels, rng.uniform(0.4, 1, len(pixels))).planes()
    original = keras.ops.convert_to_numpy(as_deployed(network, record)(planes))
    if not (difference := float(np.abs(run(content, planes) - original).max())) <= TOLERANCE:
        raise ScenetextError(
            f"The converted model differs from the original by {difference:.2g}, so it was not "
            "written. Train the model again."
        )
    return content


def _run_onnx(content: bytes, planes: Floats) -> Floats:
    return np.asarray(open_onnx(content).run(None, {"planes": planes})[0])


def _run_litert(content: bytes, planes: Floats) -> Floats:
    from ai_edge_litert.interpreter import Interpreter

    with silenced():
        interpreter = Interpreter(model_content=content)
        [probabilities] = interpreter.get_signature_runner()(planes=planes).values()
    return np.asarray(probabilities)

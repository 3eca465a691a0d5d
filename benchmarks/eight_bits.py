"""Give a MODEL folder 8-bit weights, which scenetext then reads with, and show what they gain.

The ranges of its values are taken from the samples of RECIPE, so it sees no real text.
"""

import logging
import time
from pathlib import Path

import click
import numpy as np
import onnx
from msgspec.structs import replace
from onnxruntime import quantization

from scenetext.fontgen.generator import generator_for
from scenetext.recognizer.models.description import EIGHT_BITS, ONNX
from scenetext.recognizer.models.record import read_record, with_checksum
from scenetext.recognizer.models.session import open_onnx
from scenetext.recognizer.training.recipe import load_recipe


class Batches(quantization.CalibrationDataReader):
    def __init__(self, batches):
        self.feeds = ({"planes": planes} for planes in batches)

    def get_next(self):
        return next(self.feeds, None)


def left_in_floats(path):
    """The scores, which need their precision, and depthwise convolutions, which would be slower."""
    *inner, last = (n for n in onnx.load(path).graph.node if n.op_type in ("Conv", "MatMul"))
    depthwise = [n for n in inner if any(a.name == "group" and a.i > 1 for a in n.attribute)]
    return [node.name for node in (*depthwise, last)]


def timed(path, batches):
    session, started = open_onnx(path.read_bytes()), time.thread_time()
    outputs = [session.run(None, {"planes": planes})[0].ravel() for planes in batches]
    return time.thread_time() - started, np.concatenate(outputs)


@click.command(help=__doc__)
@click.argument("model", type=click.Path(exists=True, path_type=Path))
@click.argument("recipe")
def main(model, recipe):
    record = read_record(model)
    settings = replace(load_recipe(recipe).generate, normalization=record.normalization)
    glyphs = generator_for(settings).labelled(0).glyphs
    batches = [batch.planes() for _, batch in glyphs.batches(2048)]
    logging.disable(logging.WARNING)
    quantization.quantize_static(
        model / ONNX,
        model / EIGHT_BITS,
        Batches(batches),
        quantization.QuantFormat.QOperator,
        op_types_to_quantize=["Conv", "MatMul", "Relu"],
        nodes_to_exclude=left_in_floats(model / ONNX),
        per_channel=True,
        reduce_range=True,  # or sums overflow on processors without VNNI
        activation_type=quantization.QuantType.QUInt8,
        extra_options={"CalibMovingAverage": True},  # rare extremes would waste the range
    )
    with_checksum(model, EIGHT_BITS, record)
    (slow, exact), (fast, rough) = (timed(model / name, batches) for name in (ONNX, EIGHT_BITS))
    print(f"{slow / fast:.1f} times as fast. Outputs differ by {np.abs(exact - rough).mean():.2g}.")


if __name__ == "__main__":
    main()

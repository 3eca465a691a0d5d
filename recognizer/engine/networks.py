"""Networks, built from their settings. Each maps input planes to one score for each output."""

from math import prod
from typing import Any

import keras
from keras import ops

from scenetext.core.errors import ScenetextError, UsageError
from scenetext.recognizer.engine.lenet import classic_net
from scenetext.recognizer.engine.objectives import objective_for
from scenetext.recognizer.models.architecture import ConvNet
from scenetext.recognizer.models.record import Record

MAX_WEIGHTS, MAX_VALUES = 50_000_000, 10_000_000


def build_network(record: Record) -> keras.Model:
    """Refuses, before taking the memory, what a mistyped recipe or a stranger's model asks for."""
    with keras.StatelessScope(initialize_variables=False):
        sketch = _network(record, 0)
    values = sum(prod(layer.output.shape[1:]) for layer in sketch.layers)
    if sketch.count_params() > MAX_WEIGHTS or values > MAX_VALUES:
        raise ScenetextError(
            f"The network is too large: it has {sketch.count_params():,} weights and computes "
            f"{values:,} values for a crop. The limits are {MAX_WEIGHTS:,} and {MAX_VALUES:,}."
        )
    return _network(record, objective_for(record).free_sides)


def _network(record: Record, free_sides: int) -> keras.Model:
    size, settings = record.normalization, record.network
    sides = [size.height, size.width][: 2 - free_sides] + [None] * free_sides
    planes = keras.Input((*sides, 3 if record.in_colour else 2), name="planes")
    try:
        build: Any = objective_for(record).convnet if isinstance(settings, ConvNet) else classic_net
        scores = build(planes, settings, record.outputs)
    except ValueError as error:
        cause = str(error).strip().partition("\n")[0]
        raise UsageError(f"No such network for {size.height}×{size.width} crops: {cause}") from None
    return keras.Model(planes, scores)


def as_deployed(network: keras.Model, record: Record) -> keras.Model:
    """With calibrated probabilities, a band or maps for scores."""
    return keras.Model(
        network.input, objective_for(record).deployed(network.output, record.temperature)
    )


def with_bytes(network: keras.Model) -> keras.Model:
    """The network as it is trained: `Glyphs.planes` on the device, to copy an eighth as much."""
    if network.input.shape[-1] == 3:
        colours = keras.Input(network.input.shape[1:], dtype="uint8")
        return keras.Model([colours], network(ops.cast(colours, "float32") - 128))
    pixels, aspect = keras.Input(network.input.shape[1:3], dtype="uint8"), keras.Input(())
    brightness = ops.cast(pixels, "float32") * (1 / 255)
    shape = ops.zeros_like(brightness) + ops.reshape(ops.log(aspect), (-1, 1, 1))
    return keras.Model([pixels, aspect], network(ops.stack([brightness, shape], axis=-1)))

"""Networks, built from their settings. Each maps input planes to one score for each output."""

from math import prod

import keras
from keras import layers, ops

from fontgen.errors import ScenetextError, UsageError
from fontgen.glyphs import FRAME
from recognizer.description import Description
from recognizer.recipe import ConvNet

SCORES = "scores"  # the last layer's name
MAX_WEIGHTS, MAX_VALUES = 50_000_000, 10_000_000


def build_network(description: Description) -> keras.Model:
    """Refuses, before taking the memory, what a mistyped recipe or a stranger's model asks for."""
    with keras.StatelessScope(initialize_variables=False):
        sketch = _network(description, description.normalization.width)
    values = sum(prod(layer.output.shape[1:]) for layer in sketch.layers)
    if sketch.count_params() > MAX_WEIGHTS or values > MAX_VALUES:
        raise ScenetextError(
            f"The network is too large: it has {sketch.count_params():,} weights and computes "
            f"{values:,} values for a crop. The limits are {MAX_WEIGHTS:,} and {MAX_VALUES:,}."
        )
    return _network(description, None if description.words else description.normalization.width)


def _network(description: Description, width: int | None) -> keras.Model:
    size, settings = description.normalization, description.network
    planes = keras.Input((size.height, width, 2), name="planes")
    try:
        if isinstance(settings, ConvNet):
            scores = _convnet(planes, settings, description.outputs, description.words)
        else:
            from recognizer.classic.networks import classic_net

            scores = classic_net(planes, settings, description.outputs)
    except ValueError as error:
        cause = str(error).strip().partition("\n")[0]
        raise UsageError(f"No such network for {size.height}×{size.width} crops: {cause}") from None
    return keras.Model(planes, scores)


def with_probabilities(network: keras.Model, temperature: float) -> keras.Model:
    """The network as it is deployed, with calibrated probabilities for scores."""
    probabilities = layers.Softmax(name="probabilities")(network.output * (1 / temperature))
    return keras.Model(network.input, probabilities)


def with_bytes(network: keras.Model) -> keras.Model:
    """The network as it is trained: `Glyphs.planes` on the device, to copy an eighth as much."""
    pixels, aspect = keras.Input(network.input.shape[1:3], dtype="uint8"), keras.Input(())
    brightness = ops.cast(pixels, "float32") * (1 / 255)
    shape = ops.zeros_like(brightness) + ops.reshape(ops.log(aspect), (-1, 1, 1))
    return keras.Model([pixels, aspect], network(ops.stack([brightness, shape], axis=-1)))


def standardized(brightness: keras.KerasTensor) -> keras.KerasTensor:
    """Each crop at mean 0 and variance 1, except that a blank one stays flat."""
    centred = brightness - ops.mean(brightness, (1, 2), keepdims=True)
    return centred / (ops.sqrt(ops.mean(centred * centred, (1, 2), keepdims=True)) + 0.02)


def _convnet(
    planes: keras.KerasTensor, settings: ConvNet, outputs: int, words: bool
) -> keras.KerasTensor:
    """For words, the scores are (frames, outputs), and the width may be any."""
    x = ops.concatenate([standardized(planes[..., :1]), planes[..., 1:]], axis=-1)
    narrowed = 1
    for channels, kernel, stride in settings.convolutions:
        across = 1 if words and narrowed * stride > FRAME else stride
        narrowed *= across
        x = _rectified(layers.Conv2D(channels, kernel, (stride, across), "same", use_bias=False)(x))
    if words:
        if narrowed != FRAME:
            raise ValueError(f"for words, the first strides must multiply to {FRAME}.")
        x = _rectified(layers.Conv2D(settings.hidden, (x.shape[1], 1), use_bias=False)(x))
        for reach in settings.context:
            along = layers.Conv2D(
                settings.hidden, (1, 3), padding="same", dilation_rate=(1, reach), use_bias=False
            )
            x += _rectified(along(x))
        x = ops.squeeze(x, axis=1)
    else:
        x = _rectified(layers.Dense(settings.hidden, use_bias=False)(layers.Flatten()(x)))
    return layers.Dense(outputs, name=SCORES, dtype="float32")(x)


def _rectified(x: keras.KerasTensor) -> keras.KerasTensor:
    # Statistics that follow quickly, so that even a run of seconds ends with true ones.
    return layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x))

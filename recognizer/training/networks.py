"""Networks, built from their settings. Each maps input planes to one score for each output."""

import keras
from keras import layers, ops

from fontgen.errors import UsageError
from recognizer.description import Description
from recognizer.recipe import ConvNet

SCORES = "scores"  # the last layer's name


def build_network(description: Description) -> keras.Model:
    size, settings = description.normalization, description.network
    planes = keras.Input((size.height, size.width, 2), name="planes")
    try:
        if isinstance(settings, ConvNet):
            scores = _convnet(planes, settings, description.outputs)
        else:
            from recognizer.classic.networks import classic_net

            scores = classic_net(planes, settings, description.outputs)
    except ValueError as error:
        raise UsageError(
            f"The network does not fit crops of {size.height}×{size.width}: {str(error).strip().splitlines()[0]}"
        ) from None
    return keras.Model(planes, scores)


def with_probabilities(network: keras.Model, temperature: float) -> keras.Model:
    """The network as it is deployed, with calibrated probabilities for scores."""
    probabilities = layers.Softmax(name="probabilities")(network.output * (1 / temperature))
    return keras.Model(network.input, probabilities)


def standardized(brightness: keras.KerasTensor) -> keras.KerasTensor:
    """Each crop at mean 0 and variance 1, except that a blank one stays flat."""
    centred = brightness - ops.mean(brightness, (1, 2), keepdims=True)
    return centred / (ops.sqrt(ops.mean(centred * centred, (1, 2), keepdims=True)) + 0.02)


def _convnet(planes: keras.KerasTensor, settings: ConvNet, outputs: int) -> keras.KerasTensor:
    x = ops.concatenate([standardized(planes[..., :1]), planes[..., 1:]], axis=-1)
    for channels, kernel, stride in settings.convolutions:
        x = _rectified(layers.Conv2D(channels, kernel, stride, "same", use_bias=False)(x))
    x = _rectified(layers.Dense(settings.hidden, use_bias=False)(layers.Flatten()(x)))
    return layers.Dense(outputs, name=SCORES)(x)


def _rectified(x: keras.KerasTensor) -> keras.KerasTensor:
    # Statistics that follow quickly, so that even a run of seconds ends with true ones.
    return layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x))

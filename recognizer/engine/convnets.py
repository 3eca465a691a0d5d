"""The product's networks, from input planes to scores."""

import keras
from keras import layers, ops

from scenetext.core.glyphs import FRAME
from scenetext.recognizer.models.architecture import ConvNet

SCORES = "scores"  # the last layer's name


def classifier(planes: keras.KerasTensor, settings: ConvNet, outputs: int) -> keras.KerasTensor:
    x = _prepared(planes)
    for channels, kernel, stride in settings.convolutions:
        x = _rectified(layers.Conv2D(channels, kernel, stride, "same", use_bias=False)(x))
    x = _rectified(layers.Dense(settings.hidden, use_bias=False)(layers.Flatten()(x)))
    return layers.Dense(outputs, name=SCORES, dtype="float32")(x)


def line_reader(planes: keras.KerasTensor, settings: ConvNet, outputs: int) -> keras.KerasTensor:
    """The scores are (frames, outputs), and the width may be any."""
    x, narrowed = _prepared(planes), 1
    for channels, kernel, stride in settings.convolutions:
        across = 1 if narrowed * stride > FRAME else stride
        narrowed *= across
        x = _rectified(layers.Conv2D(channels, kernel, (stride, across), "same", use_bias=False)(x))
    if narrowed != FRAME:
        raise ValueError(f"for words, the first strides must multiply to {FRAME}.")
    x = _rectified(layers.Conv2D(settings.hidden, (x.shape[1], 1), use_bias=False)(x))
    for reach in settings.context:
        along = layers.Conv2D(
            settings.hidden, (1, 3), padding="same", dilation_rate=(1, reach), use_bias=False
        )
        x += _rectified(along(x))
    return layers.Dense(outputs, name=SCORES, dtype="float32")(ops.squeeze(x, axis=1))


def standardized(brightness: keras.KerasTensor) -> keras.KerasTensor:
    """Each crop at mean 0 and variance 1, except that a blank one stays flat."""
    centred = brightness - ops.mean(brightness, (1, 2), keepdims=True)
    return centred / (ops.sqrt(ops.mean(centred * centred, (1, 2), keepdims=True)) + 0.02)


def _prepared(planes: keras.KerasTensor) -> keras.KerasTensor:
    return ops.concatenate([standardized(planes[..., :1]), planes[..., 1:]], axis=-1)


def _rectified(x: keras.KerasTensor) -> keras.KerasTensor:
    # Statistics that follow quickly, so that even a run of seconds ends with true ones.
    return layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x))

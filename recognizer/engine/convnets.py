"""The product's networks, from input planes to scores."""

import keras
from keras import layers, ops

from scenetext.core.glyphs import FRAME, GRID
from scenetext.recognizer.decoding.maps import CELL
from scenetext.recognizer.engine.quick_layers import BatchNormalization, Conv2D, DepthwiseConv2D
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
        x += _rectified(
            Conv2D(
                settings.hidden, (1, 3), dilation_rate=(1, reach), padding="same", use_bias=False
            )(x)
        )
    for _ in range(settings.mixers):
        mixed = _normalized(DepthwiseConv2D((1, 9), padding="same", use_bias=False)(x))
        mixed = layers.Dense(2 * settings.hidden, "relu")(mixed)
        x += layers.Dense(settings.hidden, kernel_initializer="zeros")(mixed)
    x = _normalized(x) if settings.mixers else x
    return layers.Dense(outputs, name=SCORES, dtype="float32")(ops.squeeze(x, axis=1))


def detector(planes: keras.KerasTensor, settings: ConvNet, outputs: int) -> keras.KerasTensor:
    """A feature pyramid. The scores are (rows, columns, outputs), and the size may be any."""
    x, step, levels = planes, 1, {}
    for channels, kernel, stride in settings.convolutions:
        x = _rectified(layers.Conv2D(channels, kernel, stride, "same", use_bias=False)(x))
        levels[step := step * stride] = x
    steps = [step for step in levels if step >= CELL]
    if not steps or steps != [CELL << n for n in range(len(steps))] or step > GRID:
        raise ValueError(
            f"for scenes, the strides must multiply to {CELL}, and then double it up to {GRID}."
        )
    for step in steps[-2::-1]:
        channels = levels[step].shape[-1]
        x = (
            layers.UpSampling2D(interpolation="bilinear")(layers.Conv2D(channels, 1)(x))
            + levels[step]
        )
        x = _rectified(
            layers.Conv2D(max(8, channels // 12 * 8), 3, padding="same", use_bias=False)(x)
        )
    mostly_none = keras.initializers.Constant([-3.0] + [0.0] * (outputs - 1))
    return layers.Conv2D(outputs, 1, name=SCORES, dtype="float32", bias_initializer=mostly_none)(x)


def standardized(brightness: keras.KerasTensor) -> keras.KerasTensor:
    """Each crop at mean 0 and variance 1, except that a blank one stays flat."""
    centred = brightness - ops.mean(brightness, (1, 2), keepdims=True)
    return centred / (ops.sqrt(ops.mean(centred * centred, (1, 2), keepdims=True)) + 0.02)


def _prepared(planes: keras.KerasTensor) -> keras.KerasTensor:
    if planes.shape[-1] == 3:  # colours, which are evened already
        return planes
    return ops.concatenate([standardized(planes[..., :1]), planes[..., 1:]], axis=-1)


def _rectified(x: keras.KerasTensor) -> keras.KerasTensor:
    return layers.ReLU()(_normalized(x))


def _normalized(x: keras.KerasTensor) -> keras.KerasTensor:
    # Statistics that follow quickly, so that even a run of seconds ends with true ones.
    return BatchNormalization(momentum=0.95)(x)

"""The perceptron and the LeNet-style network, with every published variation."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from scenetext.core.arrays import Floats
from scenetext.recognizer.engine.convnets import SCORES, standardized
from scenetext.recognizer.models.architecture import Activation, ClassicNet


def classic_net(planes: keras.KerasTensor, settings: ClassicNet, outputs: int) -> keras.KerasTensor:
    x = planes[..., :1]  # the published networks do not see the aspect ratio
    if settings.standardize:
        x = standardized(x)
    pool = layers.MaxPooling2D if settings.pooling == "max" else layers.AveragePooling2D
    if len(settings.kernels) < len(settings.maps):
        raise ValueError("network.kernels needs a size for each of network.maps")
    for depth, (maps, kernel) in enumerate(zip(settings.maps, settings.kernels, strict=False)):
        convolution = SparseConv2D if settings.sparse and depth else layers.Conv2D
        x = convolution(maps, kernel, **_weights(settings))(x)
        x = _activate(x, settings.convolution_activation)
        if settings.convolution_dropout and depth == len(settings.maps) - 1:
            x = layers.Dropout(settings.convolution_dropout)(x)
        x = _activate(pool(2)(x), settings.pooling_activation)
    x = layers.Flatten()(x)
    for units in settings.hidden:
        if settings.dropconnect:
            x = DropConnect(units, settings.dropconnect, **_weights(settings))(x)
        else:
            x = layers.Dense(units, **_weights(settings))(x)
        x = _activate(x, settings.activation)
        if settings.dropout:
            x = layers.Dropout(settings.dropout)(x)
    return layers.Dense(outputs, name=SCORES, dtype="float32", **_weights(settings))(x)


def scaled_tanh(x: Any) -> Any:
    """Maps ±1 to ±1, so that targets lie where it still has a slope."""
    return 1.7159 * ops.tanh(x * (2 / 3))


def squared_error(targets: Any, scores: Any) -> Any:
    """Half the squared distance from +1 at the right output and -1 at the others."""
    wanted = 2 * ops.one_hot(ops.cast(ops.reshape(targets, (-1,)), "int32"), scores.shape[-1]) - 1
    return ops.sum(ops.square(scaled_tanh(scores) - wanted), axis=-1) / 2


class DropConnect(layers.Dense):  # type: ignore[misc]
    """A dense layer that trains with random weights missing: one draw for each batch."""

    def __init__(self, units: int, rate: float, **options: Any) -> None:
        super().__init__(units, **options)
        self.rate = rate
        self.seed_generator = keras.random.SeedGenerator()

    def call(self, inputs: Any, training: bool = False) -> Any:
        kernel = ops.cast(self.kernel, inputs.dtype)
        if training:
            kernel = keras.random.dropout(kernel, self.rate, seed=self.seed_generator)
        return ops.matmul(inputs, kernel) + self.bias


class SparseConv2D(layers.Conv2D):  # type: ignore[misc]
    """A convolution in which each map sees only the inputs that `connections` gives it."""

    def convolution_op(self, inputs: Any, kernel: Any) -> Any:
        return super().convolution_op(inputs, kernel * connections(*kernel.shape[2:]))


def connections(inputs: int, maps: int) -> Floats:
    """As in LeNet-5: runs of a half, then of two thirds of the inputs, and a last map with all."""
    place = np.arange(maps)
    run = np.ceil(inputs * np.select([place < maps / 2, place < maps - 1], [1 / 2, 2 / 3], 1))
    return np.asarray((np.arange(inputs)[:, None] - place) % inputs < run, np.float32)


def _activate(x: keras.KerasTensor, name: Activation) -> keras.KerasTensor:
    return layers.Activation(scaled_tanh if name == "scaled-tanh" else name)(x)


def _weights(settings: ClassicNet) -> dict[str, Any]:
    is_penalised = settings.l1 or settings.l2
    return {
        "kernel_initializer": f"{settings.initializer}_uniform",
        "kernel_regularizer": keras.regularizers.L1L2(settings.l1, settings.l2)
        if is_penalised
        else None,
    }

"""Keras's layers, in forms that train faster, or at any width.

Weights are stored under the name of their layer's class, so each keeps its name.
"""

from typing import Any

import keras
from keras import layers, ops


class BatchNormalization(layers.BatchNormalization):  # type: ignore[misc]
    """One fused kernel in place of a dozen passes over the values."""

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Any:
        if not (_tensorflow_learns(training) and len(inputs.shape) == 4):
            return super().call(inputs, training, mask)
        import tensorflow

        outputs, mean, variance = tensorflow.compat.v1.nn.fused_batch_norm(
            inputs, self.gamma, self.beta, epsilon=self.epsilon
        )
        for moving, latest in (self.moving_mean, mean), (self.moving_variance, variance):
            moving.assign(moving * self.momentum + latest * (1 - self.momentum))
        return outputs


class DepthwiseConv2D(layers.DepthwiseConv2D):  # type: ignore[misc]
    """Along a line, with no bias. The backends' own gradients of the kernel are slow."""

    def call(self, inputs: Any, training: bool | None = None) -> Any:
        if not training:
            return super().call(inputs)
        if not _tensorflow_learns(training):  # XLA makes one pass of this
            taps, width = self.kernel_size[1], inputs.shape[2]
            wider = _padded(inputs, taps // 2)
            return sum(wider[:, :, i : i + width] * self.kernel[0, i, :, 0] for i in range(taps))
        import tensorflow

        return tensorflow.custom_gradient(_mixed_along)(inputs, tensorflow.identity(self.kernel))


class Conv2D(layers.Conv2D):  # type: ignore[misc]
    """Three frames, spaced apart. TensorFlow's own dilation fails when the width varies."""

    def convolution_op(self, inputs: Any, kernel: Any) -> Any:
        reach = self.dilation_rate[1]
        wider = _padded(inputs, reach)
        taps = ops.concatenate([wider[:, :, : -2 * reach], inputs, wider[:, :, 2 * reach :]], -1)
        return ops.matmul(taps, ops.reshape(kernel, (-1, self.filters)))


def _mixed_along(frames: Any, kernel: Any) -> tuple[Any, Any]:
    def gradients(upstream: Any) -> tuple[Any, Any]:
        taps, width = kernel.shape[1], ops.shape(frames)[2]
        wider = _padded(frames, taps // 2)
        sums = [ops.sum(wider[:, :, i : i + width] * upstream, (0, 1, 2)) for i in range(taps)]
        backward = ops.depthwise_conv(upstream, ops.flip(kernel, 1), padding="same")
        return backward, ops.reshape(ops.stack(sums), kernel.shape)

    return ops.depthwise_conv(frames, kernel, padding="same"), gradients


def _padded(frames: Any, reach: int) -> Any:
    return ops.pad(frames, [(0, 0), (0, 0), (reach, reach), (0, 0)])


def _tensorflow_learns(training: bool | None) -> bool:
    return bool(training) and keras.backend.backend() == "tensorflow"

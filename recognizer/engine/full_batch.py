"""The training methods that Keras lacks: Rprop and conjugate gradients."""

from typing import Any

import keras
import numpy as np
from keras import ops
from scipy.optimize import minimize

from scenetext.core.arrays import Floats, Ints

LINE_SEARCHES = 5  # on each batch


class Rprop(keras.optimizers.Optimizer):  # type: ignore[misc]
    """Each weight has a step of its own, which grows for as long as its gradient keeps its sign.

    The learning rate is the first step's size. It is meant for full batches.
    """

    GROW, SHRINK, SMALLEST, LARGEST = 1.2, 0.5, 1e-6, 1.0

    def build(self, variables: list[keras.Variable]) -> None:
        super().build(variables)
        self.signs = self.add_optimizer_variables(variables, "sign")
        first = keras.initializers.Constant(float(self.learning_rate.numpy()))
        self.steps = self.add_optimizer_variables(variables, "step", first)

    def update_step(self, gradient: Any, variable: keras.Variable, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        agreement = ops.sign(gradient) * self.signs[index]
        factor = ops.where(agreement > 0, self.GROW, ops.where(agreement < 0, self.SHRINK, 1.0))
        step = ops.clip(self.steps[index] * factor, self.SMALLEST, self.LARGEST)
        sign = ops.where(agreement < 0, 0.0, ops.sign(gradient))  # after overshooting, rest a step
        self.assign(self.steps[index], step)
        self.assign(self.signs[index], sign)
        self.assign_sub(variable, sign * step)


class GradientProbe(keras.optimizers.Optimizer):  # type: ignore[misc]
    """Records gradients and moves nothing: the one way to get them on every backend."""

    def build(self, variables: list[keras.Variable]) -> None:
        super().build(variables)
        self.gradients = self.add_optimizer_variables(variables, "gradient")

    def update_step(self, gradient: Any, variable: keras.Variable, learning_rate: Any) -> None:
        self.assign(self.gradients[self._get_variable_index(variable)], gradient)


def conjugate_gradient_step(network: keras.Model, inputs: list[Floats], targets: Ints) -> Any:
    """Run SciPy's Polak-Ribière method on one batch. Returns the loss after it."""
    variables = network.trainable_variables
    ends = np.cumsum([np.prod(variable.shape) for variable in variables])[:-1]

    def flat(values: list[keras.Variable]) -> Floats:
        return np.concatenate([value.numpy().ravel() for value in values], dtype=np.float64)

    def measure(weights: Floats) -> Any:
        for variable, part in zip(variables, np.split(weights, ends), strict=True):
            variable.assign(part.reshape(variable.shape))
        return network.train_on_batch(inputs, targets)

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        return float(measure(weights)), flat(network.optimizer.gradients)

    options = {"maxiter": LINE_SEARCHES}
    return measure(
        minimize(loss_and_gradient, flat(variables), jac=True, method="CG", options=options).x
    )

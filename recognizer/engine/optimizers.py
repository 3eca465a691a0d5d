"""The optimiser that a recipe asks for, and its learning rate over time."""

from typing import Any

import keras
from keras import ops

from scenetext.recognizer.engine.convnets import SCORES
from scenetext.recognizer.engine.full_batch import GradientProbe, Rprop
from scenetext.recognizer.training.recipe import Training


class Muon(keras.optimizers.Optimizer):  # type: ignore[misc]
    """Muon (Jordan et al., 2024) for inner kernels, and Adam for the rest.

    Keras's own Muon leaves convolutions to Adam.
    """

    def __init__(self, rate: float, momentum: float, weight_decay: float | None) -> None:
        super().__init__(rate, weight_decay=weight_decay)
        self.momentum = momentum

    def build(self, variables: list[keras.Variable]) -> None:
        self.is_inner = [
            len(each.shape) > 1 and each.shape[-1] > 1 and SCORES not in each.path
            for each in variables
        ]
        self.exclude_from_weight_decay(
            [v for v, i in zip(variables, self.is_inner, strict=True) if not i]
        )
        super().build(variables)
        self.means, self.squares = self.add_optimizer_variables(variables, ["mean", "square"])

    def update_step(self, gradient: Any, variable: keras.Variable, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)  # as Keras documents for optimisers
        mean, square = self.means[index], self.squares[index]
        self.assign_add(mean, (gradient - mean) * (1 - self.momentum))
        if self.is_inner[index]:
            step = _orthogonal(mean * self.momentum + gradient * (1 - self.momentum))
        else:
            self.assign_add(square, (gradient * gradient - square) * 0.001)
            count = ops.cast(self.iterations + 1, "float32")
            spread = ops.sqrt(square / (1 - ops.power(0.999, count))) + 1e-7
            step = mean / (1 - ops.power(self.momentum, count)) / spread
        self.assign_sub(variable, learning_rate * step)


def _orthogonal(kernel: Any) -> Any:
    """By Newton-Schulz iteration, at the size of Adam's steps so that the two share a rate."""
    x = ops.reshape(kernel, (-1, kernel.shape[-1]))
    x, is_tall = x / (ops.sqrt(ops.sum(x * x)) + 1e-9), x.shape[0] > x.shape[1]
    for _ in range(4):
        gram = ops.transpose(x) @ x if is_tall else x @ ops.transpose(x)
        terms = -4.775 * gram + 2.0315 * gram @ gram
        x = 3.4445 * x + (x @ terms if is_tall else terms @ x)
    return ops.reshape(0.2 * max(x.shape) ** 0.5 * x, kernel.shape)


def build_optimizer(settings: Training) -> keras.Optimizer:
    rate, momentum = settings.learning_rate, settings.momentum
    decay = settings.weight_decay or None
    if settings.optimizer == "muon":
        return Muon(rate, momentum, decay)
    if settings.optimizer == "sgd":
        return keras.optimizers.SGD(rate, momentum, weight_decay=decay)
    return Rprop(rate) if settings.optimizer == "rprop" else GradientProbe(rate)


def learning_rate(settings: Training, progress: float, epoch: int, steps: int = 0) -> float:
    """`progress` runs from 0 to 1 over the whole run; `epoch` counts from 0."""
    if settings.schedule == "linear":
        warmth = min(1, (steps + 1) / settings.warm_up) if settings.warm_up else 1
        return settings.learning_rate * warmth * (1 - 0.99 * progress)
    factors = (1.0, *settings.step_factors)
    return settings.learning_rate * factors[min(epoch // settings.step_epochs, len(factors) - 1)]

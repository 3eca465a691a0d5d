"""The optimiser that a recipe asks for, and its learning rate over time."""

from typing import Any

import keras
from keras import ops

from recognizer.recipe import Training
from recognizer.training.networks import SCORES


class ConvMuon(keras.optimizers.Muon):  # type: ignore[misc]
    """Muon for convolutions too, whose kernels Keras's own leaves to AdamW."""

    def _should_use_adamw(self, variable: keras.Variable) -> bool:
        return len(variable.shape) < 2 or SCORES in variable.path

    def zeropower_via_newtonschulz5(self, x: Any, steps: int) -> Any:
        matrix = ops.reshape(x, (-1, x.shape[-1]))
        scale = 0.2 * max(matrix.shape) ** 0.5  # steps the size of AdamW's, so they share a rate
        return ops.reshape(scale * super().zeropower_via_newtonschulz5(matrix, steps), x.shape)


def build_optimizer(settings: Training) -> keras.Optimizer:
    rate, momentum = settings.learning_rate, settings.momentum
    decay = settings.weight_decay or None
    if settings.optimizer == "muon":
        return ConvMuon(rate, weight_decay=decay, momentum=momentum, ns_steps=4, rms_rate=None)
    if settings.optimizer == "sgd":
        return keras.optimizers.SGD(rate, momentum, weight_decay=decay)
    from recognizer.classic.optimizers import GradientProbe, Rprop

    return Rprop(rate) if settings.optimizer == "rprop" else GradientProbe(rate)


def learning_rate(settings: Training, progress: float, epoch: int) -> float:
    """`progress` runs from 0 to 1 over the whole run; `epoch` counts from 0."""
    if settings.schedule == "linear":
        return settings.learning_rate * (1 - 0.99 * progress)
    factors = (1.0, *settings.step_factors)
    return settings.learning_rate * factors[min(epoch // settings.step_epochs, len(factors) - 1)]

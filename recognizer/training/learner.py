"""A network with its loss and optimiser: one step of learning, or one measurement."""

from dataclasses import dataclass

import keras
import numpy as np
from scipy.optimize import minimize_scalar

from fontgen.arrays import Floats
from fontgen.glyphs import NOTHING, Glyphs, Labelled
from recognizer.description import Description
from recognizer.training.devices import Device
from recognizer.training.networks import build_network, with_bytes
from recognizer.training.objectives import Characters, Lines
from recognizer.training.optimizers import build_optimizer

_MEASURING_BATCH = 256


@dataclass(frozen=True)
class Measure:
    loss: float
    error: float


class Learner:
    def __init__(self, description: Description, device: Device) -> None:
        self.settings, self.device = description.recipe.train, device
        keras.utils.set_random_seed(self.settings.seed)
        with device.building():
            self.objective = (Lines if description.words else Characters)(description)
            self.network = build_network(description)
            self.trainer = with_bytes(self.network)
            self.trainer.compile(
                build_optimizer(self.settings),
                self.objective.loss,
                metrics=[self.objective.accuracy],
                jit_compile=device.compiled,
            )
            self.trainer.optimizer.build(self.network.trainable_variables)

    def step(self, batch: Labelled, rate: float) -> Measure:
        inputs, targets = _inputs(batch.glyphs), self.objective.targets(batch.labels)
        self.trainer.optimizer.learning_rate = rate
        if self.settings.optimizer == "conjugate-gradients":
            from recognizer.classic.optimizers import conjugate_gradient_step

            loss, accuracy = conjugate_gradient_step(self.trainer, inputs, targets)
        else:
            loss, accuracy = self.device.train(self.trainer, inputs, targets)
        return Measure(float(loss), 1 - float(accuracy))

    def scores(self, glyphs: Glyphs) -> Floats:
        size = _MEASURING_BATCH - _MEASURING_BATCH % self.device.replicas
        batches = (_inputs(glyphs[at : at + size]) for at in range(0, len(glyphs.pixels), size))
        filled = (list(map(self.device.filled, batch)) for batch in batches)
        return np.concatenate(list(map(self.trainer.predict_on_batch, filled)))[
            : len(glyphs.pixels)
        ]

    def measure(self, data: Labelled) -> Measure:
        """Over the crops that show text, as `eval` does."""
        data = data[data.labels != NOTHING]
        scores, targets = self.scores(data.glyphs), self.objective.targets(data.labels)
        error = 1 - self.objective.is_right(scores, targets).mean()
        return Measure(self.objective.mean_loss(scores, targets), float(error))

    def temperature(self, data: Labelled) -> float:
        """What to divide the scores by, so that confidence matches accuracy on `data`."""
        scores, targets = self.scores(data.glyphs), self.objective.targets(data.labels)
        is_right = self.objective.is_right(scores, targets)

        def mismatch(temperature: float) -> float:
            # Squared error, not likelihood, which a few wrong labels would dominate. The second
            # term keeps a handful of easy crops from driving the temperature to an extreme.
            gaps = self.objective.confidences(scores / temperature) - is_right
            return float(np.square(gaps).sum() + np.log(temperature) ** 2)

        best = minimize_scalar(mismatch, bounds=(0.3, 4), options={"xatol": 0.005})
        return round(float(best.x), 3)

    @property
    def variables(self) -> list[keras.Variable]:
        """All that a checkpoint must hold."""
        return [
            *self.network.non_trainable_variables,
            *self.network.trainable_variables,
            *self.trainer.optimizer.variables,
        ]


def _inputs(glyphs: Glyphs) -> list[Floats]:
    return [glyphs.pixels, glyphs.aspect]

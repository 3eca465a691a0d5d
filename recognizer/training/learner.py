"""A network with its loss and optimiser: one step of learning, or one measurement."""

from dataclasses import dataclass
from typing import Any

import keras
import numpy as np

from fontgen.alphabets import merge
from fontgen.arrays import Floats, Ints, Texts
from fontgen.glyphs import NOTHING, Glyphs, Labelled
from recognizer.description import Description
from recognizer.training.networks import build_network
from recognizer.training.optimizers import build_optimizer

_MEASURING_BATCH = 512


@dataclass(frozen=True)
class Measure:
    loss: float
    error: float


class Learner:
    def __init__(self, description: Description) -> None:
        self.settings = settings = description.recipe.train
        self.alphabet = description.alphabet
        self._columns = {char: i for i, char in enumerate([*self.alphabet, NOTHING])}
        keras.utils.set_random_seed(settings.seed)
        self.network = build_network(description)
        self.loss: Any = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
        if settings.loss == "squared-error":
            from recognizer.classic.networks import squared_error

            self.loss = squared_error
        accuracy = keras.metrics.SparseCategoricalAccuracy()
        self.network.compile(build_optimizer(settings), self.loss, metrics=[accuracy])
        self.network.optimizer.build(self.network.trainable_variables)

    def targets(self, labels: Texts) -> Ints:
        """The output that each label belongs to; -1 where there is none."""
        distinct, inverse = np.unique(labels, return_inverse=True)
        merged = (merge(label, self.settings.classes) for label in distinct.tolist())
        return np.array([self._columns.get(label, -1) for label in merged], np.int32)[inverse]

    def step(self, batch: Labelled, rate: float) -> Measure:
        planes, targets = batch.glyphs.planes(), self.targets(batch.labels)
        self.network.optimizer.learning_rate = rate
        if self.settings.optimizer == "conjugate-gradients":
            from recognizer.classic.optimizers import conjugate_gradient_step

            loss, accuracy = conjugate_gradient_step(self.network, planes, targets)
        else:
            loss, accuracy = self.network.train_on_batch(planes, targets)
        return Measure(float(loss), 1 - float(accuracy))

    def scores(self, glyphs: Glyphs) -> Floats:
        starts = range(0, len(glyphs.pixels), _MEASURING_BATCH)
        batches = (glyphs[start : start + _MEASURING_BATCH].planes() for start in starts)
        return np.concatenate([self.network.predict_on_batch(batch) for batch in batches])

    def measure(self, data: Labelled) -> Measure:
        """Over the crops that show a character, each answered with one, as `eval` does."""
        data = data[data.labels != NOTHING]
        scores, targets = self.scores(data.glyphs), self.targets(data.labels)
        is_wrong = self.answers(scores) != targets
        return Measure(self.mean_loss(scores, targets), float(is_wrong.mean()))

    def answers(self, scores: Floats) -> Ints:
        return np.asarray(scores[:, : len(self.alphabet)].argmax(axis=1))

    def mean_loss(self, scores: Floats, targets: Ints) -> float:
        return float(keras.ops.mean(self.loss(targets[targets >= 0], scores[targets >= 0])))

    def temperature(self, data: Labelled) -> float:
        """What to divide the scores by, so that confidence matches accuracy on `data`."""
        from scipy.optimize import minimize_scalar
        from scipy.special import log_softmax

        scores, targets = self.scores(data.glyphs), self.targets(data.labels)

        def surprise(temperature: float) -> float:
            chosen = log_softmax(scores / temperature, axis=1)[np.arange(len(targets)), targets]
            # The second term keeps a few easy crops from driving it to an extreme.
            return float(-chosen.sum() + 5 * np.log(temperature) ** 2)

        return round(float(minimize_scalar(surprise, bounds=(0.1, 10), method="bounded").x), 3)

    @property
    def variables(self) -> list[keras.Variable]:
        """All that a checkpoint must hold."""
        return [
            *self.network.non_trainable_variables,
            *self.network.trainable_variables,
            *self.network.optimizer.variables,
        ]

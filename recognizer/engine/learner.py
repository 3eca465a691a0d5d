"""A network with its loss and optimiser: one step of learning, or one measurement."""

from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from scenetext.core.alphabets import merge
from scenetext.core.arrays import Floats, Mask, Texts
from scenetext.core.glyphs import NOTHING, Glyphs, Labelled
from scenetext.recognizer.engine.devices import Device
from scenetext.recognizer.engine.full_batch import conjugate_gradient_step
from scenetext.recognizer.engine.lenet import squared_error
from scenetext.recognizer.engine.networks import build_network, with_bytes
from scenetext.recognizer.engine.objectives import objective_for
from scenetext.recognizer.engine.optimizers import build_optimizer
from scenetext.recognizer.engine.rbm import pretrain
from scenetext.recognizer.engine.store import inherit_weights
from scenetext.recognizer.evaluation.score import matches
from scenetext.recognizer.models.description import model_folder
from scenetext.recognizer.models.record import Record
from scenetext.recognizer.tasks import task_for
from scenetext.recognizer.training.feed import Feed
from scenetext.recognizer.training.recipe import Training

_MEASURING_BATCH = 256


@dataclass(frozen=True)
class Measure:
    loss: float
    error: float


class Learner:
    def __init__(self, record: Record, settings: Training, device: Device) -> None:
        self.settings, self.device, self.classes = settings, device, record.classes
        self.objective, self.decoder = objective_for(record), task_for(record.words).decoder(record)
        self.loss: Any = squared_error if settings.loss == "squared-error" else self.objective.loss
        keras.utils.set_random_seed(settings.seed)
        with device.building():
            self.network = build_network(record)
            self.trainer = with_bytes(self.network)
            self.trainer.compile(build_optimizer(settings), self.loss, jit_compile=device.compiled)
            self.trainer.optimizer.build(self.network.trainable_variables)

    def step(self, batch: Labelled, rate: float) -> float:
        """Returns the loss."""
        self.trainer.optimizer.learning_rate = rate
        is_plain = self.settings.optimizer != "conjugate-gradients"
        step = self.device.train if is_plain else conjugate_gradient_step
        return float(
            step(self.trainer, _inputs(batch.glyphs), self.objective.targets(batch.labels))
        )

    def scores(self, glyphs: Glyphs) -> Floats:
        size = _MEASURING_BATCH - _MEASURING_BATCH % self.device.replicas
        batches = (_inputs(glyphs[at : at + size]) for at in range(0, len(glyphs.pixels), size))
        filled = (list(map(self.device.filled, batch)) for batch in batches)
        return np.concatenate(list(map(self.trainer.predict_on_batch, filled)))[
            : len(glyphs.pixels)
        ]

    def judge(self, scores: Floats, labels: Texts) -> tuple[Mask, Floats]:
        """Whether each answer is right, and its confidence, by the decoder that reading uses."""
        best = [ranked[0] for ranked in self.decoder.rank(softmax(scores, axis=-1))]
        wanted = [merge(label, self.classes) for label in labels.tolist()]
        return matches(wanted, [each.text for each in best]), np.array([e.confidence for e in best])

    def measure(self, data: Labelled) -> Measure:
        """Over the crops that show text, as `eval` does."""
        data = data[data.labels != NOTHING]
        scores, targets = self.scores(data.glyphs), self.objective.targets(data.labels)
        is_known = targets.reshape(len(data), -1)[:, 0] >= 0
        loss = keras.ops.mean(self.loss(targets[is_known], scores[is_known]))
        return Measure(float(loss), float(1 - self.judge(scores, data.labels)[0].mean()))

    def temperature(self, data: Labelled) -> float:
        """What to divide the scores by, so that confidence matches accuracy on `data`."""
        scores = self.scores(data.glyphs)

        def mismatch(temperature: float) -> float:
            # Squared error, not likelihood, which a few wrong labels would dominate. The second
            # term keeps a handful of easy crops from driving the temperature to an extreme.
            is_right, confidences = self.judge(scores / temperature, data.labels)
            return float(np.square(confidences - is_right).sum() + np.log(temperature) ** 2)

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


def start_learner(record: Record, feed: Feed, device: Device) -> Learner:
    """With the weights that it starts from: random, inherited or pre-trained."""
    learner = Learner(record, feed.settings, device)
    if init := feed.settings.init:
        inherit_weights(learner.network, record, model_folder(init, task_for(record.words).name))
    elif feed.settings.pretrain_epochs:
        pretrain(learner.network, feed)
    return learner

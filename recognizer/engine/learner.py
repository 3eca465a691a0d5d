"""A network with its loss and optimiser: one step of learning, or one measurement."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from scenetext.core.arrays import Floats, Ints, Mask
from scenetext.core.glyphs import Glyphs, Labelled
from scenetext.recognizer.decoding.answers import Alternative, Decoder
from scenetext.recognizer.engine.devices import Device
from scenetext.recognizer.engine.full_batch import conjugate_gradient_step
from scenetext.recognizer.engine.lenet import squared_error
from scenetext.recognizer.engine.networks import build_network, with_bytes
from scenetext.recognizer.engine.objectives import objective_for
from scenetext.recognizer.engine.optimizers import build_optimizer
from scenetext.recognizer.engine.rbm import pretrain
from scenetext.recognizer.engine.steps import Batch, steps_for
from scenetext.recognizer.engine.store import inherit_weights
from scenetext.recognizer.models.description import model_folder
from scenetext.recognizer.models.record import Record
from scenetext.recognizer.tasks import TASKS
from scenetext.recognizer.training.feed import Feed
from scenetext.recognizer.training.recipe import Training

_MEASURING_COLUMNS, _GPU_MEASURING_COLUMNS = 256 * 24, 2048 * 24
_CALIBRATING_COLUMNS = 160_000  # about 6,500 characters or 1,700 words: ample for one number


@dataclass(frozen=True)
class Measure:
    loss: float
    error: float


class Learner:
    def __init__(self, record: Record, settings: Training, device: Device) -> None:
        self.settings, self.device, self.objective = settings, device, objective_for(record)
        self.loss: Any = squared_error if settings.loss == "squared-error" else self.objective.loss
        keras.utils.set_random_seed(settings.seed)
        with device.building():
            self.network = build_network(record)
            self.trainer = with_bytes(self.network)
            self.trainer.compile(build_optimizer(settings), self.loss, jit_compile=device.compiled)
            self.trainer.optimizer.build(self.network.trainable_variables)
        self._steps = steps_for(self.trainer, self.loss, device)
        self._shapes: set[tuple[int, ...]] = set()

    def prepare(self, batches: list[Labelled]) -> None:
        """Compile the steps that these will need."""
        new = {each.glyphs.shape: each for each in batches if each.glyphs.shape not in self._shapes}
        self._steps.compile(map(self._arrays, new.values()))
        self._shapes.update(new)

    def step(self, batch: Labelled, rate: float) -> float:
        """Returns the loss."""
        self.trainer.optimizer.learning_rate = rate
        if self.settings.optimizer == "conjugate-gradients":
            return float(conjugate_gradient_step(self.trainer, *self._arrays(batch)))
        return self._steps.learn(self._arrays(batch))

    def _arrays(self, batch: Labelled) -> Batch:
        size = len(batch)
        inputs = [self._filled(each, size) for each in _inputs(batch.glyphs)]
        return inputs, self._filled(self.objective.targets(batch), size)

    def _filled(self, array: Floats, size: int) -> Floats:
        """Repeated up to `size`, and just far enough to divide evenly among the replicas."""
        size += -size % self.device.replicas
        return array if size == len(array) else np.resize(array, (size, *array.shape[1:]))

    def _measuring_size(self, part: Labelled) -> int:
        """Few sizes, as some backends compile each."""
        if self.device.gpu:
            return max(1, _GPU_MEASURING_COLUMNS // part.glyphs.shape[2])
        return 1 << (len(part) - 1).bit_length()

    def scored(self, data: Labelled) -> Iterator[tuple[Ints, Labelled, Floats]]:
        """Parts of one width, each with its places in `data` and the network's scores."""

        def score(places: Ints) -> tuple[Ints, Labelled, Floats]:
            size = self._measuring_size(part := data[places])
            inputs = [self._filled(each, size) for each in _inputs(part.glyphs)]
            return places, part, self._steps.scores(inputs)[: len(part)]

        columns = _GPU_MEASURING_COLUMNS if self.device.gpu else _MEASURING_COLUMNS
        return self._steps.map(score, (places for places, _ in data.glyphs.batches(columns)))

    def is_right(self, data: Labelled) -> Mask:
        is_right = np.zeros(len(data), bool)
        for places, part, scores in self.scored(data):
            is_right[places] = self.objective.judge(scores, part)[0]
        return is_right

    def rank(self, decoder: Decoder, temperature: float, data: Labelled) -> list[list[Alternative]]:
        ranked: list[list[Alternative]] = [[]] * len(data)
        for places, _, scores in self.scored(data):
            for place, each in zip(
                places, decoder.rank(softmax(scores / temperature, axis=-1)), strict=True
            ):
                ranked[place] = each
        return ranked

    def measure(self, data: Labelled) -> Measure:
        """Over the crops that show text that the model can give, as `eval` does."""
        data = data[data.has_known_text]

        def totals(scored: tuple[Ints, Labelled, Floats]) -> tuple[float, float]:
            _, part, scores = scored
            size, targets = self._measuring_size(part), self.objective.targets(part)
            losses = self._steps.losses(self._filled(targets, size), self._filled(scores, size))
            is_right, _ = self.objective.judge(scores, part)
            return np.asarray(losses)[: len(part)].sum(), is_right.sum()

        parts = [(0, 0), *self._steps.map(totals, self.scored(data))]
        loss, right = np.sum(parts, axis=0) / (len(data) or 1)
        return Measure(float(loss), float(1 - right))

    def temperature(self, data: Labelled) -> float:
        """What to divide the scores by, so that confidence matches accuracy on `data`."""
        if not self.objective.has_confidence:
            return 1.0
        parts = list(
            self.scored(data[:: 1 + int(data.glyphs.widths.sum()) // _CALIBRATING_COLUMNS])
        )

        def mismatch(temperature: float) -> float:
            # Squared error, not likelihood, which a few wrong labels would dominate. The second
            # term keeps a handful of easy crops from driving the temperature to an extreme.
            judged = (
                self.objective.judge(scores / float(temperature), part) for _, part, scores in parts
            )
            gaps = np.concatenate([np.subtract(sure, right, dtype=float) for right, sure in judged])
            return float(np.square(gaps).sum() + np.log(temperature) ** 2)

        best = minimize_scalar(mismatch, bounds=(0.3, 4), options={"xatol": 0.01})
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
    return [glyphs.pixels] if glyphs.pixels.ndim == 4 else [glyphs.stacked(), glyphs.aspect]


def start_learner(record: Record, feed: Feed, device: Device) -> Learner:
    """With the weights that it starts from: random, inherited or pre-trained."""
    learner = Learner(record, feed.settings, device)
    if init := feed.settings.init:
        inherit_weights(learner.network, record, model_folder(init, TASKS[record.task].name))
    elif feed.settings.pretrain_epochs:
        pretrain(learner.network, feed)
    return learner

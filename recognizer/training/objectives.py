"""What a network is asked for: one class for each crop, or a line of text by CTC."""

from typing import Any

import keras
import numpy as np
from keras import ops
from scipy.special import softmax

from fontgen.alphabets import merge
from fontgen.arrays import Floats, Ints, Mask, Texts
from fontgen.glyphs import NOTHING
from recognizer import ctc
from recognizer.description import Description

_NEVER = -1e9  # the logarithm of no chance at all


class Characters:
    def __init__(self, description: Description) -> None:
        self.alphabet, self.classes = description.alphabet, description.recipe.train.classes
        self._columns = {char: i for i, char in enumerate([*self.alphabet, NOTHING])}
        self.accuracy: Any = keras.metrics.SparseCategoricalAccuracy()
        self.loss: Any = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
        if description.recipe.train.loss == "squared-error":
            from recognizer.classic.networks import squared_error

            self.loss = squared_error

    def targets(self, labels: Texts) -> Ints:
        """The output that each label belongs to; -1 where there is none."""
        distinct, inverse = np.unique(labels, return_inverse=True)
        merged = (merge(label, self.classes) for label in distinct.tolist())
        return np.array([self._columns.get(label, -1) for label in merged], np.int32)[inverse]

    def is_right(self, scores: Floats, targets: Ints) -> Mask:
        return np.asarray(scores[:, : len(self.alphabet)].argmax(axis=1) == targets)

    def mean_loss(self, scores: Floats, targets: Ints) -> float:
        return float(ops.mean(self.loss(targets[targets >= 0], scores[targets >= 0])))

    def confidences(self, scores: Floats) -> Floats:
        return np.asarray(softmax(scores, axis=1)[:, : len(self.alphabet)].max(axis=1))


class Lines:
    """Targets are (crops, frames), padded with -1. The blank is the last output."""

    def __init__(self, description: Description) -> None:
        self.blank, self.classes = len(description.alphabet), description.recipe.train.classes
        self._columns = {char: i for i, char in enumerate(description.alphabet)}
        self._frames = description.normalization.frames

    def targets(self, labels: Texts) -> Ints:
        rows = [[self._columns[c] for c in merge(label, self.classes)] for label in labels.tolist()]
        return ctc.padded(rows, self._frames)

    def loss(self, targets: Any, scores: Any) -> Any:
        """CTC, by one compact loop that needs no gradients. Keras's own is slow on a CPU."""
        targets = ops.cast(targets, "int32")
        blanks = ops.full_like(targets, -1)
        states = ops.reshape(ops.stack([blanks, targets], axis=-1), (ops.shape(targets)[0], -1))
        states = ops.concatenate([states, blanks[:, :1]], axis=1)
        outputs = ops.one_hot(ops.mod(states, self.blank + 1), self.blank + 1, dtype="float32")
        logs = ops.einsum("bfo,bso->fbs", ops.log_softmax(ops.cast(scores, "float32")), outputs)

        place = ops.cumsum(ops.ones_like(states), axis=1) - 1
        end = 2 * ops.sum(ops.cast(targets >= 0, "int32"), axis=1, keepdims=True)
        is_last = ops.logical_and(place >= end - 1, place <= end)
        # The backward pass is a forward pass through the mirror image, so one loop makes both.
        emitted = ops.stop_gradient(logs)
        forward, backward = ops.split(
            _arriving(
                ops.concatenate([states, ops.flip(states, 1)]),
                ops.concatenate([place < 2, ops.flip(is_last, 1)]),
                ops.concatenate([emitted, ops.flip(emitted, (0, 2))], axis=1),
            ),
            2,
            axis=1,
        )
        through = ops.stop_gradient(forward + emitted + ops.flip(backward, (0, 2)))
        # The second term is zero, and has the loss's gradient.
        gradient = ops.sum(ops.softmax(through) * (logs - emitted), axis=(0, 2))
        return -ops.logsumexp(through[0], axis=-1) - gradient

    def accuracy(self, targets: Any, scores: Any) -> Any:
        """Whether the likeliest output of each frame spells the target."""
        targets, path = ops.cast(targets, "int32"), ops.argmax(scores, axis=-1)
        before = _shifted(path, 1, self.blank)
        starts = ops.logical_and(ops.not_equal(path, self.blank), ops.not_equal(path, before))
        spelt = ops.cumsum(ops.cast(starts, "int32"), axis=1)
        expected = ops.take_along_axis(targets, ops.clip(spelt - 1, 0, self._frames - 1), axis=1)
        agrees = ops.all(ops.logical_or(ops.logical_not(starts), ops.equal(path, expected)), axis=1)
        is_whole = ops.equal(spelt[:, -1], ops.sum(ops.cast(targets >= 0, "int32"), axis=1))
        return ops.cast(ops.logical_and(agrees, is_whole), "float32")

    def is_right(self, scores: Floats, targets: Ints) -> Mask:
        return np.asarray(ops.convert_to_numpy(self.accuracy(targets, scores)) > 0)

    def mean_loss(self, scores: Floats, targets: Ints) -> float:
        chances = ctc.likelihoods(softmax(scores, axis=-1), targets[:, None])
        return float(-np.log(chances + 1e-30).mean())

    def confidences(self, scores: Floats) -> Floats:
        probabilities = softmax(scores, axis=-1)
        return ctc.likelihoods(probabilities, ctc.likely_texts(probabilities, 1))[:, 0]


def _arriving(states: Any, is_first: Any, emitted: Any) -> Any:
    """(frames, crops, states): the log chance of all paths that arrive at each."""
    may_skip = ops.logical_and(states >= 0, ops.not_equal(states, _shifted(states, 2, -1)))
    skip_cost = ops.where(may_skip, 0.0, _NEVER)

    def step(arriving: Any, emitted: Any) -> tuple[Any, Any]:
        here = arriving + emitted
        ways = [here, _shifted(here, 1, _NEVER), _shifted(here, 2, _NEVER) + skip_cost]
        return ops.logsumexp(ops.stack(ways), axis=0), arriving

    return ops.scan(step, ops.where(is_first, 0.0, _NEVER), emitted)[1]


def _shifted(rows: Any, places: int, fill: float) -> Any:
    return ops.pad(rows[:, :-places], [(0, 0), (places, 0)], constant_values=fill)

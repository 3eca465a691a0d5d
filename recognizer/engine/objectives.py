"""What a network is asked for: one class for each crop, or a line of text by CTC."""

from typing import Any

import keras
import numpy as np
from keras import ops

from scenetext.core.alphabets import merge
from scenetext.core.arrays import Ints, Texts
from scenetext.core.glyphs import NOTHING
from scenetext.recognizer.decoding import ctc
from scenetext.recognizer.engine.convnets import classifier, line_reader
from scenetext.recognizer.models.description import Description
from scenetext.recognizer.tasks import task_for

_NEVER = -1e9  # the logarithm of no chance at all


class Characters:
    convnet = staticmethod(classifier)

    def __init__(self, description: Description) -> None:
        self.width, self.classes = description.normalization.width, description.classes
        self._columns = {char: i for i, char in enumerate([*description.alphabet, NOTHING])}

    def loss(self, targets: Any, scores: Any) -> Any:
        return keras.losses.sparse_categorical_crossentropy(targets, scores, from_logits=True)

    def targets(self, labels: Texts) -> Ints:
        """The output that each label belongs to; -1 where there is none."""
        distinct, inverse = np.unique(labels, return_inverse=True)
        merged = (merge(label, self.classes) for label in distinct.tolist())
        return np.array([self._columns.get(label, -1) for label in merged], np.int32)[inverse]


class Lines:
    """Targets are (crops, frames), padded with -1. The blank is the last output."""

    convnet = staticmethod(line_reader)
    width = None  # any

    def __init__(self, description: Description) -> None:
        self.blank, self.classes = len(description.alphabet), description.classes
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
        both_states = ops.concatenate([states, ops.flip(states, 1)])
        is_first = ops.concatenate([place < 2, ops.flip(is_last, 1)])
        both_emitted = ops.concatenate([emitted, ops.flip(emitted, (0, 2))], axis=1)
        forward, backward = ops.split(_arriving(both_states, is_first, both_emitted), 2, axis=1)
        through = ops.stop_gradient(forward + emitted + ops.flip(backward, (0, 2)))
        # The second term is zero, and has the loss's gradient.
        gradient = ops.sum(ops.softmax(through) * (logs - emitted), axis=(0, 2))
        return -ops.logsumexp(through[0], axis=-1) - gradient


def objective_for(description: Description) -> Characters | Lines:
    kind: type[Characters | Lines] = globals()[task_for(description.words).objective]
    return kind(description)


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

"""What a network is asked for: a class for each crop, a line of text, a band, or maps."""

from typing import Any

import keras
import numpy as np
from keras import ops
from scipy.special import expit, softmax

from scenetext.core.alphabets import merge
from scenetext.core.arrays import Floats, Ints, Mask
from scenetext.core.bands import STATIONS, WHOLE, outline
from scenetext.core.directions import visual
from scenetext.core.glyphs import FRAME, NOTHING, UNSCORED, Labelled
from scenetext.recognizer.decoding import ctc
from scenetext.recognizer.decoding.maps import draw_maps, find_bands
from scenetext.recognizer.engine.convnets import classifier, detector, line_reader
from scenetext.recognizer.evaluation.matching import Tally, match_regions
from scenetext.recognizer.evaluation.score import matches
from scenetext.recognizer.models.description import Description
from scenetext.recognizer.tasks import TASKS

_NEVER = -1e9  # the logarithm of no chance at all
_BAND_SCALE = 0.1  # so that an untrained network's scores are near the whole crop
_SHAPE_WEIGHTS = np.array([0.5, 0.15, 0.15], np.float32)  # of a word's thickness and its angle
_CLOSE = 0.15  # a band's mean error, in heights of its text, that still reads well


class _Reading:
    """What reading characters and reading lines have in common."""

    output, has_confidence = "probabilities", True

    def __init__(self, description: Description) -> None:
        self.classes, self.decoder = (
            description.classes,
            TASKS[description.task].decoder(description),
        )
        self._columns = {char: i for i, char in enumerate([*description.alphabet, NOTHING])}

    def deployed(self, scores: Any, temperature: float) -> Any:
        return keras.layers.Softmax(name=self.output)(scores * (1 / temperature))

    def judge(self, scores: Floats, data: Labelled) -> tuple[Mask, Floats]:
        """Whether each answer is right, and its confidence, by the decoder that reading uses."""
        best = [ranked[0] for ranked in self.decoder.rank(softmax(scores, axis=-1))]
        wanted = [merge(label, self.classes) for label in data.labels.tolist()]
        is_right = matches(wanted, [each.text for each in best]) & data.has_known_text
        return is_right, np.array([e.confidence for e in best])


class Characters(_Reading):
    convnet = staticmethod(classifier)
    free_sides = 0  # how many, from the width back, may be of any size

    def targets(self, data: Labelled) -> Ints:
        """The output that each label belongs to; -1 where there is none."""
        distinct, inverse = np.unique(data.labels, return_inverse=True)
        merged = (merge(label, self.classes) for label in distinct.tolist())
        return np.array([self._columns.get(label, -1) for label in merged], np.int32)[inverse]

    def loss(self, targets: Any, scores: Any) -> Any:
        return -ops.sum(
            ops.one_hot(ops.cast(ops.reshape(targets, (-1,)), "int32"), scores.shape[-1])
            * ops.log_softmax(scores),
            axis=1,
        )


class Lines(_Reading):
    """Targets are (crops, frames), from the left and padded with -1. The blank is last."""

    convnet = staticmethod(line_reader)
    free_sides = 1

    def targets(self, data: Labelled) -> Ints:
        alphabet = self.decoder.chars
        labels = (visual(merge(label, self.classes), alphabet) for label in data.labels.tolist())
        rows = [[self._columns[char] for char in label] for label in labels]
        return ctc.padded(rows, data.glyphs.pixels[0].shape[1] // FRAME)

    def loss(self, targets: Any, scores: Any) -> Any:
        """CTC, by one compact loop that needs no gradients. Keras's own is slow on a CPU."""
        targets = ops.cast(targets, "int32")
        blanks = ops.full_like(targets, -1)
        states = ops.reshape(ops.stack([blanks, targets], axis=-1), (ops.shape(targets)[0], -1))
        states = ops.concatenate([states, blanks[:, :1]], axis=1)
        outputs = ops.one_hot(
            ops.mod(states, len(self._columns)), len(self._columns), dtype="float32"
        )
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
        # For 24 frames, so that a batch of a few long lines counts as much as one of many words.
        frames = ops.cast(ops.shape(targets)[1], "float32")
        return (-ops.logsumexp(through[0], axis=-1) - gradient) * (24 / frames)


class Bands:
    """Scores are a band, less `WHOLE`. A target is each point, and weights for its error."""

    convnet = staticmethod(classifier)
    free_sides, has_confidence = 0, False
    output = "band"

    def __init__(self, description: Description) -> None:
        pass

    def deployed(self, scores: Any, temperature: float) -> Any:
        return keras.layers.Reshape(WHOLE.shape, name=self.output)(
            scores * _BAND_SCALE + WHOLE.ravel()
        )

    def targets(self, data: Labelled) -> Floats:
        """An error counts in heights of the text or, along a long line, in sixths of its length."""
        assert data.bands is not None
        size = np.stack(np.broadcast_arrays(data.glyphs.aspect, 1), axis=-1)[:, None, None]
        points = data.bands * size
        steps = np.gradient(points.mean(axis=2), axis=1)
        length = np.linalg.norm(steps, axis=-1, keepdims=True) + 1e-6
        height = np.linalg.norm(np.diff(points, axis=2), axis=-1) + 1e-6
        along = steps / length / np.maximum(height, length * (STATIONS - 1) / 6)
        across = steps[..., ::-1] * (-1, 1) / length / height
        weights = (np.stack([along, across], axis=2) * size).reshape(len(data), STATIONS, 1, 4)
        parts = [(data.bands - WHOLE) / _BAND_SCALE, (weights * _BAND_SCALE).repeat(2, axis=2)]
        return np.concatenate(parts, axis=-1, dtype=np.float32).reshape(len(data), -1, 6)

    def loss(self, targets: Any, scores: Any) -> Any:
        """The logarithm spares the network the pull of hopeless crops."""
        gaps = ops.reshape(scores, (-1, 2 * STATIONS, 1, 2)) - targets[:, :, None, :2]
        errors = ops.sum(gaps * ops.reshape(targets[..., 2:], (-1, 2 * STATIONS, 2, 2)), axis=-1)
        return ops.log1p(ops.mean(ops.abs(errors), axis=(1, 2)) / _CLOSE)

    def judge(self, scores: Floats, data: Labelled) -> tuple[Mask, Floats]:
        is_close = ops.convert_to_numpy(self.loss(self.targets(data), scores)) < np.log(2)
        return is_close, is_close


class Scenes:
    """Scores are the maps of `decoding.maps`, the first as log odds."""

    convnet = staticmethod(detector)
    free_sides, has_confidence = 2, False
    output = "maps"

    def __init__(self, description: Description) -> None:
        pass

    def deployed(self, scores: Any, temperature: float) -> Any:
        return keras.layers.Concatenate(name=self.output)(
            [ops.sigmoid(scores[..., :1]), scores[..., 1:]]
        )

    def targets(self, data: Labelled) -> Floats:
        size = data.glyphs.pixels.shape[1:3]
        return np.stack([draw_maps(bands, is_scored, *size) for bands, is_scored in _words(data)])

    def loss(self, targets: Any, scores: Any) -> Any:
        """Cells that are already right count for little, as nearly all are plain to see."""
        core, odds = targets[..., 0], scores[..., 0]
        surprise = ops.softplus(odds) - core * odds
        focus = 0.05 + ops.abs(ops.stop_gradient(ops.sigmoid(odds)) - core)
        shape = ops.sum(ops.abs(scores[..., 1:] - targets[..., 1:-1]) * _SHAPE_WEIGHTS, axis=-1)
        return 100 * ops.mean(targets[..., -1] * (focus * surprise + core * shape), axis=(1, 2))

    def judge(self, scores: Floats, data: Labelled) -> tuple[Floats, Floats]:
        """The F of the words found in each scene."""
        maps = np.concatenate([expit(scores[..., :1]), scores[..., 1:]], axis=-1)
        tallies: list[Tally] = [
            match_regions(
                list(outline(bands)), is_scored.tolist(), list(outline(find_bands(each)[0]))
            )
            for each, (bands, is_scored) in zip(maps, _words(data), strict=True)
        ]
        f_scores = np.array([tally.f_score for tally in tallies])
        return f_scores, f_scores


type Objective = Characters | Lines | Bands | Scenes
_BY_TASK: dict[str, type[Objective]] = {
    "characters": Characters, "words": Lines, "bands": Bands, "scenes": Scenes,
}  # fmt: skip


def objective_for(description: Description) -> Objective:
    return _BY_TASK[description.task](description)


def _words(scenes: Labelled) -> list[tuple[Floats, Mask]]:
    """Each scene's bands in pixels, and which of them are scored."""
    assert scenes.bands is not None
    size = scenes.glyphs.pixels.shape[2:0:-1]
    return [
        (bands * size, np.array([word != UNSCORED for word in label.splitlines()], bool))
        for label, bands in zip(scenes.labels.tolist(), scenes.bands, strict=True)
    ]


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

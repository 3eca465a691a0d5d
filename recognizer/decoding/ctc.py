"""Connectionist temporal classification: from frames to text. The blank is the last output."""

from collections.abc import Sequence

import numpy as np

from scenetext.core.arrays import Floats, Ints


def padded(rows: Sequence[Sequence[int]], length: int) -> Ints:
    table = np.full((len(rows), length), -1, np.int32)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table


def likely_texts(probabilities: Floats, count: int) -> Ints:
    """(crops, count, longest), padded: the best path's text, then those of its nearest rivals.

    A rival takes the runner-up at one of the frames where the choice was closest.
    """
    crops, frames, outputs = probabilities.shape
    count = min(count, frames + 1)
    best = probabilities.argmax(axis=2)
    others = probabilities.copy()
    np.put_along_axis(others, best[..., None], -1, axis=2)
    runner_up = others.argmax(axis=2)
    # Swapping a character for its neighbour's, or for a blank beside its twin, changes nothing.
    before, after = (np.roll(best, shift, axis=1) for shift in (1, -1))
    is_idle = (runner_up == before) | (runner_up == after)
    is_idle &= (best == before) | (best == after)
    closest = np.argsort(-others.max(axis=2) * ~is_idle, axis=1)[:, : count - 1]
    paths = np.repeat(best[:, None], count, axis=1)
    crop = np.arange(crops)[:, None]
    paths[crop, np.arange(1, count), closest] = runner_up[crop, closest]

    starts = (paths != outputs - 1) & (np.diff(paths, prepend=-1) != 0)
    order = np.argsort(~starts, axis=2, kind="stable")[..., : max(1, starts.sum(axis=2).max())]
    return np.take_along_axis(np.where(starts, paths, -1), order, axis=2)


def likelihoods(probabilities: Floats, texts: Ints) -> Floats:
    """(crops, texts): the probability of each padded text, summed over all its alignments."""
    crops, count, longest = texts.shape
    states = np.full((crops, count, 2 * longest + 1), -1)  # blanks, with a character between each
    states[..., 1::2] = texts
    may_skip = (states[..., 2:] != states[..., :-2]) & (states[..., 2:] >= 0)
    emitted = probabilities[np.arange(crops)[:, None, None], :, states]
    reached = np.zeros(states.shape)
    reached[..., :2] = emitted[..., :2, 0]
    for frame in range(1, probabilities.shape[1]):
        arriving = reached.copy()
        arriving[..., 1:] += reached[..., :-1]
        arriving[..., 2:] += reached[..., :-2] * may_skip
        reached = arriving * emitted[..., frame]
    end = 2 * (texts >= 0).sum(axis=2, keepdims=True)
    on_last = np.take_along_axis(reached, np.maximum(end - 1, 0), axis=2) * (end > 0)
    return np.asarray(np.take_along_axis(reached, end, axis=2) + on_last)[..., 0]

"""Connectionist temporal classification: from frames to text. The blank is the last output."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from scenetext.core.arrays import Floats, Ints


def padded(rows: Sequence[Sequence[int]], length: int) -> Ints:
    table = np.full((len(rows), length), -1, np.int32)
    is_used = np.arange(length) < np.fromiter(map(len, rows), np.intp)[:, None]
    table[is_used] = np.fromiter(chain.from_iterable(rows), np.int32)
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


def likelihoods(probabilities: Floats, crops: Ints, texts: Ints) -> Floats:
    """The probability of each padded text in its crop, summed over all its alignments."""
    # (frames, characters, texts), so that each step is a few passes over adjacent memory.
    _, frames, outputs = probabilities.shape
    by_frame = probabilities.transpose(1, 0, 2).reshape(frames, -1)
    chars = by_frame.take(crops * outputs + texts.T % outputs, axis=1)
    blanks = probabilities[crops, :, -1].T
    may_follow = texts.T[1:] != texts.T[:-1]
    on_char, on_blank = np.zeros(texts.T.shape), np.zeros((texts.shape[1] + 1, len(texts)))
    on_blank[0] = 1
    for char, blank in zip(chars, blanks, strict=True):
        arriving = on_char + on_blank[:-1]
        arriving[1:] += on_char[:-1] * may_follow
        on_blank[1:] += on_char
        on_blank *= blank
        on_char = arriving * char
    on_blank[1:] += on_char
    return np.asarray(on_blank[(texts >= 0).sum(axis=1), np.arange(len(texts))])

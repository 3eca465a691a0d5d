"""What the reader makes of the detector's finds, and how far to trust each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scenetext.core.arrays import Floats
from scenetext.core.bands import between, measures, outline, part
from scenetext.core.polygons import survivors
from scenetext.recognizer.reading.views import Guess
from scenetext.recognizer.scanning.detector import Find


@dataclass(frozen=True)
class Reading:
    band: Floats  # in the picture's pixels, the way that its text reads
    text: str
    confidence: float  # the reader's
    score: float  # the detector's
    frames: Floats  # (frames, outputs): the reader's probabilities, along the band

    @property
    def trust(self) -> float:
        """The chance that it is a word, and rightly read. Fitted on the tuning scenes."""
        letters = min(sum(map(str.isalnum, self.text)), 4)
        return float(self.confidence * min(1, self.score / 0.75) * (0.2, 0.6, 0.85, 1, 1)[letters])


def reading_of(find: Find, guess: Guess) -> Reading:
    """Its frames run from the first character to the last, as its band does."""
    band, frames = find.band, guess.probabilities
    if guess.quarters % 2:
        band = between(np.roll(band[[0, -1, -1, 0], [0, 0, 1, 1]], -guess.quarters, axis=0))
    elif guess.quarters:
        band = band[::-1, ::-1]
    if len(marked := np.flatnonzero(frames[:, -1] < 0.9)):
        frames = frames[max(marked[0] - 1, 0) : marked[-1] + 3]
    return Reading(band, guess.best.text, guess.best.confidence, find.score, frames)


def without_rivals(readings: Sequence[Reading]) -> list[Reading]:
    """Where finds overlap, the one that reads the most."""
    ranked = sorted(readings, key=lambda each: -(each.trust + 0.01) * (1 + len(each.text)))
    # The middles only, since the bands of close lines overlap.
    middles = [outline(each.band + 0.2 * (each.band[:, ::-1] - each.band)) for each in ranked]
    kept = survivors(middles, lambda shared: max(shared.of_first, shared.of_second) > 0.4)
    return [ranked[i] for i in kept]


def split(reading: Reading, space: int) -> Iterator[Reading]:
    """Into words. `space` is that character's output."""
    words, count = reading.text.split(), len(reading.frames)
    if len(words) < 2:
        yield reading
        return
    is_space = reading.frames.argmax(axis=1) == space
    gaps = np.flatnonzero(is_space[1:-1] & ~is_space[:-2]) + 1
    if len(gaps) != len(words) - 1:  # its text was settled by another view
        gaps = np.flatnonzero([char == " " for char in reading.text]) * count // len(reading.text)
    length, thickness = map(float, measures(reading.band))
    half_gap = min(0.12 * thickness / length, 0.4 / count)
    confidence = reading.confidence ** (1 / len(words))
    edges = [0, *((gaps + 0.7) / count).tolist(), 1]
    spans = pairwise([-1, *gaps.tolist(), count])
    for word, (start, stop), (before, after) in zip(words, pairwise(edges), spans, strict=True):
        band = part(reading.band, start + half_gap * (start > 0), stop - half_gap * (stop < 1))
        yield Reading(band, word, confidence, reading.score, reading.frames[before + 1 : after])

"""A frame: pictures side by side, so that an effect on them all is a few array operations."""

from functools import cached_property

import numpy as np

from scenetext.core.arrays import Floats, Ints
from scenetext.fontgen.chance import Dice


class Frame:
    """Lengths are pixels."""

    image: Floats  # (channels, height, columns), from 0 to 255
    letter: float  # the height of a typical capital

    def __init__(self, widths: Ints, height: int, guard: int, rng: np.random.Generator) -> None:
        self.widths, self.height, self.guard = widths, height, guard
        self.rng, self.dice = rng, Dice(rng, len(widths))
        self.spans = widths + 2 * guard
        self.starts = self.spans.cumsum() - self.spans
        self.columns = int(self.spans.sum())
        self.y = np.arange(height, dtype=np.float32)[:, None] + 0.5

    def happens(self, share: float) -> bool:
        """An effect touches a whole frame, or none of it."""
        return self.rng.random() < share

    def spread(self, values: Floats) -> Floats:
        """From one value for each picture, on the last axis, to one for each column."""
        return values.astype(np.float32, copy=False).repeat(self.spans, axis=-1)

    @cached_property
    def x(self) -> Floats:
        """Each column's distance from the left edge of its picture."""
        return np.asarray(
            np.arange(self.columns, dtype=np.float32) + 0.5 - self.spread(self.starts + self.guard)
        )

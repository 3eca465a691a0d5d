"""Short ways to draw random numbers: one for each sample, or one at a time."""

import random
from dataclasses import dataclass

import numpy as np

from scenetext.core.arrays import Floats, Ints, Mask

type Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Dice:
    rng: np.random.Generator
    count: int

    def chance(self, share: float | Floats) -> Mask:
        return self.rng.random(self.count) < share

    def uniform(self, low: float | Floats, high: float | Floats) -> Floats:
        return (low + (high - low) * self.rng.random(self.count)).astype(np.float32)

    def log_uniform(self, low: float, high: float) -> Floats:
        return np.exp(self.uniform(np.log(low), np.log(high)))

    def normal(self, spread: float | Floats) -> Floats:
        return (spread * self.rng.standard_normal(self.count)).astype(np.float32)

    def sign(self) -> Floats:
        return np.where(self.chance(0.5), np.float32(1), np.float32(-1))

    def integers(self, low: int | Ints, high: int | Ints) -> Ints:
        """From `low` to `high`, both included."""
        return self.rng.integers(low, high, self.count, endpoint=True)

    def pick(self, weights: Floats, rows: Ints) -> Ints:
        """A column for each sample, as likely as its row of `weights` makes it."""
        used, rows = np.unique(rows, return_inverse=True)
        totals = weights[used].cumsum(axis=1, dtype=np.float64)
        # Row r climbs from r to r + 1, so one search serves all rows.
        ladder = totals / totals[:, -1:] + np.arange(len(used))[:, None]
        goals = rows + self.rng.uniform(1e-9, 1 - 1e-9, self.count)
        return np.asarray(ladder.ravel().searchsorted(goals) - rows * weights.shape[1])


class Luck(random.Random):
    """For what is drawn one sample at a time, where NumPy's overhead would count."""

    def chance(self, share: float) -> bool:
        return self.random() < share

    def log_uniform(self, low: float, high: float) -> float:
        return float(low * (high / low) ** self.random())

    def colour(self, darkest: float = 0, lightest: float = 255, vivid: float = 0.5) -> Colour:
        """`vivid` is the chance of a strong hue."""
        grey, tint = self.uniform(darkest, lightest), 70 if self.chance(vivid) else 8
        red, green, blue = (min(max(grey + self.gauss(0, tint), 0), 255) for _ in range(3))
        return red, green, blue

"""Normalised crops: what the generator stores and the network reads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scenetext.core.arrays import Floats, Ints, Pixels, Texts

NOTHING = ""  # the label of a crop that shows no single character
FRAME = 4  # columns of a normalised word for each step of the line recogniser


def frames_needed(text: str) -> int:
    """A doubled character needs a blank step between its two."""
    return len(text) + sum(map(str.__eq__, text, text[1:]))


@dataclass(frozen=True)
class Glyphs:
    """Normalised crops."""

    pixels: Pixels  # (count, height, width), light on dark
    aspect: Floats  # (count,), width over height before normalisation

    @staticmethod
    def join(parts: Sequence["Glyphs"]) -> "Glyphs":
        pixels = np.concatenate([part.pixels for part in parts])
        return Glyphs(pixels, np.concatenate([part.aspect for part in parts]))

    def __getitem__(self, chosen: slice | Ints) -> "Glyphs":
        return Glyphs(self.pixels[chosen], self.aspect[chosen])

    def planes(self) -> Floats:
        """The network's input, (count, height, width, 2): brightness in 0..1, and log aspect."""
        planes = np.empty((*self.pixels.shape, 2), np.float32)
        planes[..., 0] = self.pixels * np.float32(1 / 255)
        planes[..., 1] = np.log(self.aspect)[:, None, None]
        return planes


@dataclass(frozen=True)
class Labelled:
    """Normalised crops with their labels, ready to train on."""

    glyphs: Glyphs
    labels: Texts

    @staticmethod
    def join(parts: Sequence["Labelled"]) -> "Labelled":
        labels = np.concatenate([part.labels for part in parts])
        return Labelled(Glyphs.join([part.glyphs for part in parts]), labels)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: slice | Ints) -> "Labelled":
        return Labelled(self.glyphs[chosen], self.labels[chosen])

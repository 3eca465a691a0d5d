"""The text of a batch of samples, as every writer gives it to the layout."""

from dataclasses import dataclass
from enum import IntEnum

from scenetext.core.arrays import Ints, Mask, Texts

BLANK = -1


class Subject(IntEnum):
    """What a crop shows. All but the first teach the network to doubt."""

    TEXT = 0
    NO_TEXT = 1
    SEVERAL_CHARACTERS = 2
    SEVERAL_LINES = 3
    BETWEEN_LINES = 4
    SLIVER = 5
    UPSIDE_DOWN = 6
    SIDEWAYS = 7


@dataclass(frozen=True)
class Text:
    labels: Texts
    subject: Ints
    chars: Ints  # (samples, 3, length): the lines above, at and below the crop, or BLANK
    framed: Mask  # (samples, length): the characters that the crop is cut around

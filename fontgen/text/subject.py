"""The text of a batch of samples, as every writer gives it to the layout."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

from scenetext.core.arrays import Floats, Ints, Mask, Texts
from scenetext.fontgen.typefaces.atlas import Atlas

# From each sample's face, and which of its three lines show: (samples, 3, length) SHAPED glyphs of
# the lines above, at and below the crop, and (samples, length), those that it is cut around.
type Shaper = Callable[[Atlas, Ints, Mask], tuple[Floats, Mask]]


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
    drawn: Texts  # the labels, with what those leave out or disguise
    needed: Ints  # (samples, length): the characters that a face must have, or BLANK
    is_joined: Mask  # its letters touch each other
    shaped: Shaper

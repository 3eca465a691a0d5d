"""The ways in which a crop is shown to the network, and pooling what they give."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
from msgspec.structs import replace

from fontgen.arrays import Pixels
from fontgen.glyphs import FRAME, Glyphs
from fontgen.normalize import normalize
from recognizer.decoding import Alternative, ranked_texts
from recognizer.description import Description

MAX_ASPECT = 60  # of a line: about a hundred characters
_MOST_SQUEEZE = 1.4  # a line that would be narrowed by more is read at a greater width


@dataclass(frozen=True)
class View:
    width: float = 1  # times the usual
    margin: float = 0  # added on every side, as a share of the height
    inverted: bool = False  # the normalisation can mistake paper for ink

    def show(
        self, crops: Sequence[Pixels], description: Description
    ) -> Iterator[tuple[list[int], Glyphs]]:
        """The crops in batches of one width, each with its places among `crops`."""
        usual, by_width = description.normalization, defaultdict(list)
        for index, crop in enumerate(crops):
            by_width[self._width(crop, description)].append(index)
        for width, indices in by_width.items():
            framed = [self._framed(crops[i]) for i in indices]
            glyphs = normalize(framed, replace(usual, width=width))
            pixels = 255 - glyphs.pixels if self.inverted else glyphs.pixels
            # The network was taught how far a crop is stretched, and another canvas changes that.
            yield indices, Glyphs(pixels, glyphs.aspect * (usual.width / width))

    def _width(self, crop: Pixels, description: Description) -> int:
        size = description.normalization
        if not description.words:
            return size.width
        natural = size.height * min(crop.shape[1] / crop.shape[0], MAX_ASPECT)
        width = max(size.width, 32 * round(natural / _MOST_SQUEEZE / 32 + 0.4))
        return FRAME * round(width * self.width / FRAME)

    def _framed(self, crop: Pixels) -> Pixels:
        room = round(self.margin * len(crop))
        if not room:
            return crop
        return cv2.copyMakeBorder(crop, room, room, room, room, cv2.BORDER_REPLICATE)


# A word that is read with less confidence than this is read again, in these views.
SURE = 0.6
SECOND_VIEWS = (View(width=0.75, margin=0.08), View(width=0.75, inverted=True))


def pooled(rankings: Sequence[list[Alternative]]) -> list[Alternative]:
    """One ranking, by the mean confidence."""
    totals: dict[str, float] = defaultdict(float)
    for each in (each for ranking in rankings for each in ranking):
        totals[each.text] += each.confidence / len(rankings)
    return ranked_texts(totals)


def doubted_if_two_lines(ranked: list[Alternative], seen: Pixels) -> list[Alternative]:
    """Of two lines, the network may read a fragment, and be sure of it."""
    rows, third = seen.mean(axis=1), len(seen) // 3
    gap = (rows[third : -third - 1] + rows[third + 1 : -third]).min() / 2
    if gap >= 0.15 * min(rows[:third].max(), rows[-third:].max()):
        return ranked
    return [Alternative(each.text, round(each.confidence / 4, 4)) for each in ranked]

"""The ways in which a crop is shown to the network, and pooling what they give."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
from msgspec.structs import replace

from scenetext.core.arrays import Pixels
from scenetext.core.glyphs import FRAME, Glyphs
from scenetext.core.normalize import normalize
from scenetext.core.settings import Normalization
from scenetext.recognizer.decoding.answers import Alternative, ranked_texts

MAX_ASPECT = 60  # of a line: about a hundred characters
_MOST_SQUEEZE = 1.4  # a line that would be narrowed by more is read at a greater width


Guess = tuple[list[Alternative], Pixels]  # the answers from best to worst, and what the network saw
Rank = Callable[[Glyphs], list[list[Alternative]]]


@dataclass(frozen=True)
class View:
    width: float = 1  # times the usual
    margin: float = 0  # added on every side, as a share of the height
    inverted: bool = False  # the normalisation can mistake paper for ink

    def look(self, crops: Sequence[Pixels], usual: Normalization, rank: Rank) -> list[Guess]:
        """The crops are read in batches of one width."""
        guesses: dict[int, Guess] = {}
        by_width = defaultdict(list)
        for index, crop in enumerate(crops):
            by_width[self._width(crop, usual)].append(index)
        for width, indices in by_width.items():
            framed = [self._framed(crops[i]) for i in indices]
            glyphs = normalize(framed, replace(usual, width=width))
            pixels = 255 - glyphs.pixels if self.inverted else glyphs.pixels
            # The network was taught how far a crop is stretched, and another canvas changes that.
            ranked = rank(Glyphs(pixels, glyphs.aspect * (usual.width / width)))
            guesses |= dict(zip(indices, zip(ranked, pixels, strict=True), strict=True))
        return [guesses[index] for index in range(len(crops))]

    def _width(self, crop: Pixels, size: Normalization) -> int:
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


def guess_characters(crops: Sequence[Pixels], size: Normalization, rank: Rank) -> list[Guess]:
    glyphs = normalize(crops, size)
    return list(zip(rank(glyphs), glyphs.pixels, strict=True))


def guess_lines(crops: Sequence[Pixels], size: Normalization, rank: Rank) -> list[Guess]:
    guesses = View().look(crops, size, rank)
    doubtful = [i for i, (ranked, _) in enumerate(guesses) if ranked[0].confidence < SURE]
    looks = [view.look([crops[i] for i in doubtful], size, rank) for view in SECOND_VIEWS]
    for i, *others in zip(doubtful, *looks, strict=True):
        guesses[i] = pooled([ranked for ranked, _ in (guesses[i], *others)]), guesses[i][1]
    return [(doubted_if_two_lines(ranked, seen), seen) for ranked, seen in guesses]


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

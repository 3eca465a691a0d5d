"""How crops are shown to the network. A doubtful line is straightened, turned, and read again."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from scenetext.core.arrays import Pixels
from scenetext.core.glyphs import Glyphs
from scenetext.core.normalize import normalize
from scenetext.core.settings import Normalization
from scenetext.recognizer.decoding.answers import Alternative, ranked_texts
from scenetext.recognizer.reading.straighten import straighten

Guess = tuple[list[Alternative], Pixels]  # the answers from best to worst, and what the network saw
Rank = Callable[[Glyphs], list[list[Alternative]]]

SURE, DOUBTFUL = 0.98, 0.8  # below the one a line is straightened, and below the other turned
TALL = 0.9  # height over width, from which a line may be sideways
TURNED_ODDS = 0.25  # so that where both ways read, upright wins


def guess_once(crops: Sequence[Pixels], size: Normalization, rank: Rank) -> list[Guess]:
    if not crops:
        return []
    glyphs = normalize(crops, size)
    return list(zip(rank(glyphs), glyphs.pixels, strict=True))


def guess_lines(crops: Sequence[Pixels], size: Normalization, rank: Rank) -> list[Guess]:
    views = [[(guess, 1.0)] for guess in guess_once(crops, size, rank)]

    def below(confidence: float) -> list[int]:
        return [i for i, seen in enumerate(views) if _pooled(seen)[0][0].confidence < confidence]

    def look(pictures: list[tuple[int, Pixels]], odds: float) -> None:
        guesses = guess_once([picture for _, picture in pictures], size, rank)
        for (i, _), guess in zip(pictures, guesses, strict=True):
            views[i].append((guess, odds))

    doubted = below(SURE)
    level = dict(zip(doubted, straighten([crops[i] for i in doubted]), strict=True))
    look(list(level.items()), 1)

    doubted = [i for i in below(DOUBTFUL) if i in level]
    tall = [i for i in doubted if len(crops[i]) > TALL * crops[i].shape[1]]
    sideways = list(zip(tall, straighten([_turned(crops[i], 1) for i in tall]), strict=True))
    upright = [(i, level[i]) for i in doubted] + sideways
    look(sideways + [(i, _turned(picture, 2)) for i, picture in upright], TURNED_ODDS)
    return list(map(_pooled, views))


def _turned(picture: Pixels, quarters: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(picture, quarters))


def _pooled(views: list[tuple[Guess, float]]) -> Guess:
    """A view counts by what it reads, so one that fails does not drag down one that does not."""
    if len(views) == 1:
        return views[0][0]
    weights = [odds * _evidence(ranked[0]) for (ranked, _), odds in views]
    totals: dict[str, float] = defaultdict(float)
    for ((ranked, _), _), weight in zip(views, weights, strict=True):
        for each in ranked:
            totals[each.text] += each.confidence * weight / sum(weights)
    (_, seen), _ = views[int(np.argmax(weights))]
    return ranked_texts(totals), seen


def _evidence(best: Alternative) -> float:
    """Any shape passes for a letter or two, but hardly for five."""
    return float((best.confidence + 0.01) ** 0.7 * 2 ** min(sum(map(str.isalnum, best.text)), 5))

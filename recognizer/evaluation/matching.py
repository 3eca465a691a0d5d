"""Which of a scene's words were found: by where they are, or by what they say too."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from scenetext.core.alphabets import lettering
from scenetext.core.arrays import Floats
from scenetext.core.glyphs import UNSCORED
from scenetext.core.polygons import centre, holds, overlap

SHORTEST = 3  # letters and digits, of a word that counts
_ACCENTS = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class Tally:
    found: int = 0
    missed: tuple[int, ...] = ()  # true words, by their numbers
    false: tuple[int, ...] = ()  # answers

    @staticmethod
    def total(tallies: Iterable[Tally]) -> Tally:
        each = list(tallies)
        missed, false = (
            tuple(i for t in each for i in getattr(t, name)) for name in ("missed", "false")
        )
        return Tally(sum(tally.found for tally in each), missed, false)

    @property
    def precision(self) -> float:
        return self.found / (self.found + len(self.false) or 1)

    @property
    def recall(self) -> float:
        return self.found / (self.found + len(self.missed) or 1)

    @property
    def f_score(self) -> float:
        return 2 * self.found / (2 * self.found + len(self.missed) + len(self.false) or 1)


def match_regions(
    truths: Sequence[Floats], is_scored: Sequence[bool], answers: Sequence[Floats]
) -> Tally:
    """One to one, where a true polygon and an answer share half of their union."""
    left, missed = dict(enumerate(answers)), []
    for number in np.flatnonzero(is_scored).tolist():
        hit = next(
            (i for i, answer in left.items() if overlap(answer, truths[number]).of_both >= 0.5),
            None,
        )
        if hit is None:
            missed.append(number)
        else:
            del left[hit]
    unscored = [truth for truth, scored in zip(truths, is_scored, strict=True) if not scored]
    false = [
        i for i, answer in left.items() if all(overlap(answer, u).of_first < 0.5 for u in unscored)
    ]
    return Tally(len(answers) - len(left), tuple(missed), tuple(false))


def match_words(
    truths: Sequence[tuple[Floats, str]], answers: Sequence[tuple[Floats, str]]
) -> Tally:
    """Each is a polygon and its text. An answer may be a whole line."""
    left, found, missed = [_counted(text) for _, text in answers], 0, []
    for number, (polygon, text) in enumerate(truths):
        for word in _counted(text):
            hits = (i for i, words in enumerate(left) if word in words)
            hit = next((i for i in hits if holds(answers[i][0], centre(polygon))), None)
            if hit is None:
                missed.append(number)
            else:
                left[hit].remove(word)
                found += 1
    unscored = [polygon for polygon, text in truths if text == UNSCORED]
    false = [
        i
        for i, (polygon, _) in enumerate(answers)
        if left[i] and not any(holds(region, centre(polygon)) for region in unscored)
        for _ in left[i]
    ]
    return Tally(found, tuple(missed), tuple(false))


def _counted(text: str) -> list[str]:
    """Its words by their letters, vowel signs and digits, without case or accents."""
    words = map(lettering, _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold())).split())
    return [word for word in words if len(word) >= SHORTEST]

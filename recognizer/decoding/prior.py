"""The word prior: a doubtful reading leans towards words that are known, and a clear one stays."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from scenetext.core.priors import Prior

CLEAR = 0.97  # a reading at least this likely is never overruled
# A word's bonus, in log odds, grows with the logarithm of its share. Fitted on the tuning sets.
BASE, SLOPE, MOST = 7.0, 0.4, 4.5
NEAREST = 16  # words tried for each reading

_PARTS = re.compile(r"(\W*)(.*?)(\W*)")


class WordPrior:
    def __init__(self, shares: Prior) -> None:
        self.shares = shares

    def odds(self, text: str) -> float:
        """How much likelier `text` is for being made of known words."""
        words = [_parts(word)[1] for word in text.split()]
        if not words or not all(map(_is_cased_as_a_word, words)):
            return 1.0
        share = min(self.shares.get(word.lower(), -np.inf) for word in words)
        return float(np.exp(min(max(BASE + SLOPE * share, 0), MOST) / len(words)))

    def near(self, readings: Sequence[str]) -> list[list[str]]:
        """For each reading, the known words that it may be, in its case and punctuation."""
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import cdist

        parts = list(map(_parts, readings))
        wanted = {i: core.lower() for i, (_, core, _) in enumerate(parts) if _may_be_a_word(core)}
        found: list[list[str]] = [[] for _ in readings]
        if not wanted:
            return found
        words, shares = self._by_length
        lengths = list(map(len, wanted.values()))
        start, stop = (bisect_left(words, n, key=len) for n in (min(lengths) - 2, max(lengths) + 4))
        table = cdist(
            list(wanted.values()),
            words[start:stop],
            scorer=Levenshtein.distance,
            dtype=np.uint8,
            score_cutoff=5,
        )
        for (i, query), edits in zip(wanted.items(), table, strict=True):
            close = np.flatnonzero(edits <= min(1 + len(query) // 3, 4))
            best = close[np.argsort(edits[close] - 0.15 * shares[start + close], kind="stable")]
            before, core, after = parts[i]
            cased = [_in_case_of(core, words[start + j]) for j in best[:NEAREST].tolist()]
            # A sign at either end may be a letter that was misread.
            found[i] = cased + [before + word + after for word in cased if before or after]
        return found

    @cached_property
    def _by_length(self) -> tuple[list[str], np.ndarray]:
        words = sorted(self.shares, key=len)
        return words, np.array(list(map(self.shares.__getitem__, words)))


def _parts(text: str) -> tuple[str, ...]:
    """The punctuation before, the word, and the punctuation after."""
    match = _PARTS.fullmatch(text)
    return match.groups() if match else ("", text, "")


def _may_be_a_word(text: str) -> bool:
    """Not a number or a code, which has more digits than a misread word does."""
    return 1 < len(text) <= 32 and 4 * sum(map(str.isdigit, text)) <= len(text)


def _is_cased_as_a_word(word: str) -> bool:
    return word[1:].islower() or word.isupper() or word.removesuffix("'s").isupper()


def _in_case_of(reading: str, word: str) -> str:
    if sum(map(str.isupper, reading[1:])) > sum(map(str.islower, reading[1:])):
        return word.upper()
    return word.capitalize() if reading[0].isupper() else word

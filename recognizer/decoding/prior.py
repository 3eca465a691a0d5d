"""The word prior: a doubtful reading leans towards words that are known, and a clear one stays."""

from functools import cached_property, lru_cache
from math import exp, inf

import numpy as np

from scenetext.core.alphabets import word_parts
from scenetext.core.arrays import Floats, Ints, Texts
from scenetext.core.priors import Prior

HOPELESS = 0.005  # no word is sought near a reading less likely than this
CLEAR = 0.97  # a reading at least this likely is never overruled
# A word's bonus, in log odds, grows with the logarithm of its share. Fitted on the tuning sets.
BASE, SLOPE, MOST = 8.5, 0.4, 5.5
NEAREST = 16  # words tried for each reading
_LONE_L = 0.2  # odds: alone, it is far rarer than the I and the 1 that it looks like
_SHORTLIST, _KEPT = 300, 256


class WordPrior:
    def __init__(self, shares: Prior) -> None:
        self.shares = shares
        self.near = lru_cache(_KEPT)(self._near)  # the views of one crop often read alike

    def odds(self, text: str) -> float:
        """How much likelier `text` is for being made of known words."""
        if text == "l":
            return _LONE_L
        words = [text] if text.isalpha() else [word_parts(word)[1] for word in text.split()]
        share = sum(self.shares.get(word.lower(), -inf) for word in words) if words else -inf
        if share == -inf or not all(map(_is_cased_as_a_word, words)):
            return 1.0
        return exp(min(max(BASE + SLOPE * share, 0), MOST))

    def _near(self, reading: str) -> list[str]:
        """The known words that `reading` may be, in its case and punctuation."""
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import cdist

        before, core, after = word_parts(reading)
        if not _may_be_a_word(core) or not self.shares:
            return []
        (words, shares, lengths, prints), query = self._index, core.lower().replace(" ", "")
        # Edit distance is slow, so first find the words with most of the same letters and pairs.
        start, stop = lengths.searchsorted([len(query) - 2, len(query) + 4])
        [letters], [pairs] = _fingerprints([query])
        unlike = np.bitwise_count(prints[0, start:stop] ^ letters)
        listed = _least(unlike, 8 * _SHORTLIST)
        unlike = 2 * unlike[listed] + np.bitwise_count(prints[1, start + listed] ^ pairs)
        listed = start + listed[_least(unlike, _SHORTLIST)]
        [edits] = cdist([query], words[listed].tolist(), scorer=Levenshtein.distance)
        order = np.argsort(edits - 0.15 * shares[listed], kind="stable")[:NEAREST]
        close = listed[order[edits[order] <= min(1 + len(query) // 3, 4)]]
        cased = [_in_case_of(core, words[i]) for i in close.tolist()]
        # A sign at either end may be a letter that was misread.
        return cased + [before + word + after for word in cased if before or after]

    @cached_property
    def _index(self) -> tuple[Texts, Floats, Ints, Ints]:
        """From the shortest word to the longest."""
        words, shares = list(self.shares), np.fromiter(self.shares.values(), float)
        lengths = np.fromiter(map(len, words), np.intp)
        order = lengths.astype(np.int16).argsort(kind="stable")
        prints = _fingerprints(words).take(order, axis=1)
        return np.array(words, object)[order], shares[order], lengths[order], prints


def _least(values: Ints, count: int) -> Ints:
    """The places of about `count` of the least `values`, with all that tie."""
    step = 1 + count // 200  # a sample finds the limit
    limit = np.bincount(values[::step], minlength=1).cumsum().searchsorted(count / step)
    return np.flatnonzero(values <= int(limit))


def _fingerprints(words: list[str]) -> Ints:
    """(2, words): a bit for each letter that a word has, and one for each pair of neighbours."""
    codes = np.frombuffer(" ".join(["", *words, ""]).encode("utf-32-le"), np.uint32)
    starts = np.flatnonzero(codes[:-1] == ord(" "))
    pairs = (codes[:-1] * 61 + codes[1:]) * np.uint32(2_654_435_761) >> 26
    return np.array(
        [np.bitwise_or.reduceat(np.uint64(1) << bits, starts) for bits in (codes[:-1] % 64, pairs)]
    )


def _may_be_a_word(text: str) -> bool:
    """Not a number or a code, which has more digits than a misread word does."""
    return 1 < len(text) <= 32 and 4 * sum(map(str.isdigit, text)) <= len(text)


def _is_cased_as_a_word(word: str) -> bool:
    return word[1:] == word[1:].lower() or word.isupper() or word.removesuffix("'s").isupper()


def _in_case_of(reading: str, word: str) -> str:
    if sum(map(str.isupper, reading[1:])) > sum(map(str.islower, reading[1:])):
        return word.upper()
    return word.capitalize() if reading[0].isupper() else word

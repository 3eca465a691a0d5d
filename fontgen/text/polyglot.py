"""Phrases in one language or several, each written as its own print has it."""

import re
import string
from collections.abc import Callable

import numpy as np

from scenetext.core.alphabets import compose
from scenetext.core.errors import UsageError
from scenetext.core.glyphs import MAX_LINE
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.text.languages import TATWEEL, Language
from scenetext.fontgen.text.phrases import Phrases, Rng

_GUEST = 0.03  # the share of the texts
_MIXED = 0.04  # the share that have words of a second language among them
_VOWELLED, _STRETCHED, _OWN_DIGITS = 0.3, 0.15, 0.45
# Between a letter that joins to the left and another. Lam and alef stay a ligature.
_JOINS = re.compile("(?<=[بتثجحخسشصضطظعغفقكمنهيئپچکگی])(?=[آ-ي])")


class Polyglot:
    def __init__(self, settings: Generation) -> None:
        self._known, self._has_own_pattern = set(settings.alphabet + " "), bool(settings.pattern)
        self._languages = [
            each for each in settings.languages
            if not each.is_guest or (self._known.issuperset(each.letters) and not settings.pattern)
        ]  # fmt: skip
        self._phrases = [Phrases(settings, each) for each in self._languages]
        hosts = settings.language_shares or [1.0] * sum(not e.is_guest for e in self._languages)
        if len(hosts) != sum(not each.is_guest for each in self._languages):
            raise UsageError("generate.language_shares needs one number for each language.")
        shares = np.array([*hosts, _GUEST * sum(hosts)][: len(self._languages)])
        self._shares = shares / shares.sum()
        self.words = [word for phrases in self._phrases for word in phrases.words]
        self.shares = np.hstack(
            [s * p.shares for s, p in zip(self._shares, self._phrases, strict=True)]
        )

    def draw(self, count: int, rng: Rng) -> list[str]:
        texts = self._from_each(Phrases.draw, count, rng)
        if len(self._phrases) > 1 and not self._has_own_pattern:
            for i in np.flatnonzero(rng.random(count) < _MIXED).tolist():
                words, other = texts[i].split(), self._phrases[rng.integers(len(self._phrases))]
                words.insert(rng.integers(len(words) + 1), other.token(rng))
                texts[i] = " ".join(words)[:MAX_LINE].strip()
        return texts

    def paragraphs(self, count: int, rng: Rng) -> list[str]:
        return self._from_each(Phrases.paragraphs, count, rng)

    def _from_each(
        self, draw: Callable[[Phrases, int, Rng], list[str]], count: int, rng: Rng
    ) -> list[str]:
        texts: list[str] = []
        counts = rng.multinomial(count, self._shares).tolist()
        for language, phrases, wanted in zip(self._languages, self._phrases, counts, strict=True):
            own = draw(phrases, wanted, rng)
            texts += self._with_silent(
                language, own if self._has_own_pattern else self._in_print(language, own, rng), rng
            )
        return [texts[i] for i in rng.permutation(count).tolist()]

    def _in_print(self, language: Language, texts: list[str], rng: Rng) -> list[str]:
        for share, pattern, new in language.habits:
            if self._known.issuperset(char for char in new if not char.isascii()):
                for i in _some(texts, share, rng):
                    texts[i] = re.sub(pattern, new, texts[i]).strip()[:MAX_LINE]
        if language.digits and self._known.issuperset(language.digits):
            own = str.maketrans(string.digits, language.digits)
            for i in _some(texts, _OWN_DIGITS, rng):
                texts[i] = texts[i].translate(own)
        return [" ".join(compose(text).split()) for text in texts]

    def _with_silent(self, language: Language, texts: list[str], rng: Rng) -> list[str]:
        """Unless the alphabet has them, in which case they are spelling."""
        if TATWEEL in language.silent and TATWEEL not in self._known:
            for i in _some(texts, _STRETCHED, rng):
                texts[i] = _JOINS.sub(
                    lambda _: TATWEEL * max(int(rng.integers(-9, 5)), 0), texts[i]
                )
        if language.vowels and self._known.isdisjoint(language.vowels):
            letters = set(language.letters)
            for i in _some(texts, _VOWELLED, rng):
                marks = rng.integers(
                    int(len(language.vowels) * 15 ** rng.random()), size=len(texts[i])
                )
                texts[i] = "".join(
                    char + language.vowels[mark : mark + 1] * (char in letters and char.isalpha())
                    for char, mark in zip(texts[i], marks.tolist(), strict=True)
                )
        return texts


def _some(texts: list[str], share: float, rng: Rng) -> list[int]:
    return list(np.flatnonzero(rng.random(len(texts)) < share).tolist())

"""What each word sample says: words, numbers, codes and short lines."""

import string
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import filterfalse

import numpy as np

from scenetext.core.alphabets import spell
from scenetext.core.arrays import Texts
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError, UsageError
from scenetext.core.glyphs import NOTHING, frames_needed
from scenetext.core.patterns import Pattern, compile_pattern
from scenetext.core.wordlists import read_wordlist
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.text.subject import BLANK, Subject, Text
from scenetext.fontgen.text.vocabulary import english_words, is_offensive

Writer = Callable[[int, np.random.Generator], list[str]]

# One pattern for each form: within a pattern, the loosest alternative would crowd out the rest.
_NUMBERS = (
    r"\d{1,3}", r"\d{1,4}", r"\d{3,9}", r"[1-9]\d?0{1,3}|(19|20)\d\d", r"[$#]\d{1,3}|\d\d?%",
    r"\$?\d{1,3}[.,](\d{2,3}|00)", r"\d\d?[:/.-]\d\d([/.-]\d{2,4})?", r"\d{3}[- ]\d{3,4}",
    r"\d{1,2}(st|nd|rd|th|am|pm|[a-z])",
)  # fmt: skip
_CODES = (
    r"[A-Z]{1,3}\d{2,4}", r"[A-Z]{2,3}\d{3,4}", r"[A-Z]{1,3}[- ]\d{2,4}", r"\d{2,4}[- ]?[A-Z]{2,3}",
    r"[A-Z]{1,2}\d{2,3}[- ]?[A-Z]{2,3}", r"\d[A-Z]{1,2}\d? \d{3,4}", r"[A-Z0-9]{4,9}",
)  # fmt: skip
# Each has a place for the word.
_PUNCTUATED = (
    "{}.", "{}.", "{},", "{},", "{}!", "{}?", "{}:", "{};", "{}'s", "({})", '"{}"', "'{}'", "{}-",
    "{}.com", "www.{}", "{} &", "[{}]", "#{}", "@{}", "{}*", "{}/", "{}...", "{}!!",
)  # fmt: skip
_NEIGHBOUR = 2  # characters of the words on either side


class WordWriter:
    def __init__(self, settings: Generation) -> None:
        self.settings = settings
        self.longest = settings.normalization.frames
        self.alphabet = alphabet = settings.alphabet
        if backwards := "".join(c for c in alphabet if unicodedata.bidirectional(c) in ("R", "AL")):
            raise UsageError(f"Cannot draw words in {spell(backwards)}: they run right to left.")
        self._known = set(alphabet + " ")
        self._column = np.full(max(map(ord, self._known)) + 1, BLANK, np.intp)
        self._column[list(map(ord, alphabet))] = np.arange(len(alphabet))

        self.sources: list[tuple[float, Writer]] = []
        if settings.pattern:
            self._add_pattern(1, settings.pattern)
        if settings.wordlist or not settings.pattern:
            self._add_words()
        others = settings.other_text
        if others is None:
            others = 0 if settings.wordlist or settings.pattern else 0.4
        if others or not self.sources:
            self._add_others(others / (1 - others) * len(self.sources) or 1)

    def write(self, dice: Dice) -> Text:
        texts = self._texts(dice.count, dice.rng)
        lengths = np.char.str_len(texts)
        length = lengths.max() + 2 * (_NEIGHBOUR + 1)
        codes = texts.astype(f"U{length}").view(np.uint32).reshape(dice.count, length)
        own = self._column[codes]

        # Other samples lend their text to the lines above and below, and to the words beside.
        place = np.arange(length) - (_NEIGHBOUR + 1)
        framed = (place >= 0) & (place < lengths[:, None])
        repeated = np.take_along_axis(own, place % lengths[:, None], axis=1)
        above, beside, below = (np.roll(repeated, shift, axis=0) for shift in (1, 2, 3))
        is_beside = (place < -1) | (place > lengths[:, None])
        is_beside &= dice.chance(self.settings.effects.neighbours)[:, None]
        line = np.where(framed, repeated, np.where(is_beside, beside, BLANK))

        doubts = np.where(dice.chance(0.5), Subject.NO_TEXT, Subject.SEVERAL_LINES)
        subject = np.where(dice.chance(self.settings.non_characters), doubts, Subject.TEXT)
        labels = np.where(subject == Subject.TEXT, texts, NOTHING)
        return Text(labels, subject, np.stack([above, line, below], axis=1), framed)

    def _texts(self, count: int, rng: np.random.Generator) -> Texts:
        shares = np.array([share for share, _ in self.sources])
        texts: list[str] = []
        for _ in range(50):
            for (_, writer), wanted in zip(
                self.sources, rng.multinomial(count, shares / shares.sum()), strict=True
            ):
                texts += filter(self._fits, (" ".join(t.split()) for t in writer(wanted, rng)))
            if len(texts) >= count:
                return np.array(texts)[rng.permutation(len(texts))[:count]]
        raise self._too_long()

    def _fits(self, text: str) -> bool:
        return 0 < frames_needed(text) <= self.longest and self._known.issuperset(text)

    def _too_long(self) -> UsageError:
        return UsageError(
            f"The text is over {self.longest} characters, a doubled one counting as three. "
            "Make room with --set generate.normalization.width=N, at 4 pixels a character."
        )

    def _add_pattern(self, share: float, regex: str) -> None:
        pattern = compile_pattern(regex, self.alphabet + " ")
        if pattern.to_go[0] > self.longest:
            raise self._too_long()
        self.sources.append((share, partial(_matches, pattern, self.longest)))

    def _add_words(self) -> None:
        path = self.settings.wordlist
        listed = read_wordlist(path) if path else english_words()
        fitting = (next(filter(self._fits, (w, w.lower(), w.upper())), "") for w in listed)
        self.words = list(filter(None, fitting))
        if path and not self.words:
            raise ScenetextError(
                f"No word in {path} fits the alphabet and {self.longest} characters."
            )
        if path and (skipped := len(listed) - len(self.words)):
            log.warning("Skipped %d words of %s: too long, or outside the alphabet.", skipped, path)
        if path or len(self.words) > 1000:
            # Signs favour common words, but far less than prose does.
            weights = (np.arange(len(self.words)) + 30.0) ** (0 if path else -0.75)
            self._ladder = weights.cumsum() / weights.sum()
            self.sources.append((1, self._words))

    def _add_others(self, share: float) -> None:
        self.sources.append((0.24 * share, self._random_strings))
        for forms, part in (_NUMBERS, 0.24), (_CODES, 0.22):
            for form in forms:
                with suppress(UsageError):  # the alphabet or the width has no room for this form
                    self._add_pattern(part * share / len(forms), form)
        if any(writer == self._words for _, writer in self.sources):
            self.sources += [(0.17 * share, self._punctuated), (0.13 * share, self._lines)]

    def _words(self, count: int, rng: np.random.Generator, join: int = 1) -> list[str]:
        rows = self._ladder.searchsorted(rng.random((count, join))).tolist()
        texts = (" ".join([self.words[i] for i in row]) for row in rows)
        return list(map(self._cased, texts, rng.random(count).tolist()))

    def _cased(self, text: str, chance: float) -> str:
        """Signs shout. What has capitals already, such as a code or a name, mostly keeps them."""
        if chance < 0.42:
            return text.upper()
        return string.capwords(text) if chance < 0.74 and text.islower() else text

    def _punctuated(self, count: int, rng: np.random.Generator) -> list[str]:
        forms = rng.choice(_PUNCTUATED, count).tolist()
        return [
            form.format(word) for form, word in zip(forms, self._words(count, rng), strict=True)
        ]

    def _lines(self, count: int, rng: np.random.Generator) -> list[str]:
        """Short ones only: a long line is read at a greater width than training has."""
        lines = self._words(count, rng, join=2) + self._words(count, rng, join=3)
        return [line for line in lines if len(line) <= 0.65 * self.longest]

    def _random_strings(self, count: int, rng: np.random.Generator) -> list[str]:
        """Letters that spell nothing, so that the network reads and does not guess."""
        everything = list(self.alphabet)
        letters = [char for char in everything if char.islower()] or everything
        texts = []
        for chars, share in ((letters, 0.6), (everything, 0.4)):
            rows = rng.choice(chars, (round(count * share), 9)).view("U9").ravel().tolist()
            texts += [row[:n] for row, n in zip(rows, rng.integers(1, 10, len(rows)), strict=True)]
        texts = list(filterfalse(is_offensive, texts))
        return list(map(self._cased, texts, rng.random(len(texts)).tolist()))


def _matches(pattern: Pattern, longest: int, count: int, rng: np.random.Generator) -> list[str]:
    return pattern.sample(count, longest, rng)

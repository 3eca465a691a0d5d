"""From a line recogniser's frames to texts and their confidence."""

import os
import re
from collections.abc import Iterable
from copy import copy
from pathlib import Path

from scenetext.core.alphabets import compose
from scenetext.core.arrays import Floats
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.core.patterns import compile_pattern
from scenetext.core.wordlists import read_wordlist
from scenetext.recognizer.decoding.answers import (
    Alternative,
    ranked_texts,
)
from scenetext.recognizer.decoding.characters import CharacterDecoder
from scenetext.recognizer.decoding.constraints import ByLexicon, ByPattern, Search
from scenetext.recognizer.decoding.direction import Reordering
from scenetext.recognizer.decoding.prior import WordPrior
from scenetext.recognizer.decoding.words import FreeReading
from scenetext.recognizer.models.description import Description

_MISFIT_ODDS = 0.02  # that a line breaks its constraint. Fitted on the tuning sets

type Lexicon = str | os.PathLike[str] | Iterable[str]  # a file, or the words themselves


def listed_words(words: Lexicon) -> list[str]:
    if isinstance(words, str | os.PathLike):
        return read_wordlist(Path(words))
    return [" ".join(compose(word).split()) for word in words]


class LineDecoder:
    def __init__(
        self,
        description: Description,
        allow: str | None = None,
        lexicon: Lexicon | None = None,
        pattern: str | None = None,
        prior: WordPrior | None = None,
    ) -> None:
        self.each_frame = CharacterDecoder(description, allow)
        self.alphabet, self.chars = description.alphabet, self.each_frame.chars
        self.in_order = Reordering(self.alphabet)
        self.free = FreeReading(self.chars, prior)
        self.search = None
        if pattern is not None:
            self.search = Search(ByPattern(compile_pattern(pattern, self.chars)), self.chars)
        if lexicon is not None:
            self.search = Search(ByLexicon(self._readable(lexicon, pattern)), self.chars)

    def without_prior(self) -> LineDecoder:
        plain = copy(self)
        plain.free = FreeReading(self.chars, None)
        return plain

    def rank(self, probabilities: Floats) -> list[list[Alternative]]:
        """For each crop's (frames, outputs), the best text and then the next few."""
        lines = [self.each_frame.narrowed(self.in_order(frames)[0]) for frames in probabilities]
        if self.search:
            return [
                ranked_texts(given_constraint(self.search.run(line), _MISFIT_ODDS))
                for line in lines
            ]
        return list(map(ranked_texts, self.free.run(lines)))

    def _readable(self, lexicon: Lexicon, pattern: str | None) -> list[str]:
        words = listed_words(lexicon)
        words = [word for word in words if not pattern or re.fullmatch(compose(pattern), word)]
        known = set(self.chars.lower())
        readable = [word for word in words if word and known.issuperset(word.lower())]
        if not readable:
            raise ScenetextError(
                "No word of the lexicon fits the model's alphabet and the options."
            )
        if lost := [word for word in words if not known.issuperset(word.lower())]:
            log.warning(
                "%d words of the lexicon, such as %r, are outside the alphabet.", len(lost), lost[0]
            )
        return readable


def given_constraint(chances: dict[str, float], misfit_odds: float) -> dict[str, float]:
    """Text that breaks the constraint stays possible, so that it cannot pass for a sure match."""
    inside = sum(chances.values())
    total = inside + misfit_odds * max(1 - inside, 0)
    return {text: chance / total for text, chance in chances.items()}

"""Reading a line so that the answer must match a pattern or be in a lexicon."""

import sys
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np

from scenetext.core.alphabets import stand_ins
from scenetext.core.arrays import Floats
from scenetext.core.automata import DEAD
from scenetext.core.patterns import Pattern

BEAM = 16
_KEPT_STATES = 50_000


class Move(NamedTuple):
    char: str
    state: Hashable
    to_go: int  # the fewest characters that must still follow


class ByPattern:
    ignores_case = False
    start: Hashable = 0

    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern
        self._moves: dict[int, list[Move]] = {}

    def moves(self, state: Any) -> list[Move]:
        if state not in self._moves:
            row = zip(self._pattern.alphabet, self._pattern.moves[state].tolist(), strict=True)
            to_go = self._pattern.to_go
            self._moves[state] = [Move(c, to, int(to_go[to])) for c, to in row if to != DEAD]
        return self._moves[state]

    def spelling(self, state: Any, text: str) -> str | None:
        """The answer, if `text` is one."""
        return text if self._pattern.is_final[state] else None


class ByLexicon:
    """A state is a lower-case prefix. Answers are spelt as the lexicon spells them."""

    ignores_case = True
    start: Hashable = ""

    def __init__(self, words: Sequence[str]) -> None:
        self._spellings: dict[Hashable, str] = {word.lower(): word for word in reversed(words)}
        # In order, a prefix's words stand together, so no tree need be built.
        self._sorted = sorted(map(str, self._spellings))
        self._lengths = np.fromiter(map(len, self._sorted), np.int32)
        self.moves = lru_cache(_KEPT_STATES)(self._moves)

    def _moves(self, prefix: Any) -> list[Move]:
        words, moves = self._sorted, []
        start = bisect_right(words, prefix)
        while start < len(words) and words[start].startswith(prefix):
            longer = words[start][: len(prefix) + 1]
            stop = bisect_left(words, longer + chr(sys.maxunicode), start)
            moves.append(
                Move(longer[-1], longer, int(self._lengths[start:stop].min()) - len(longer))
            )
            start = stop
        return moves

    def spelling(self, state: Hashable, text: str) -> str | None:
        return self._spellings.get(state)


class Search:
    """CTC prefix beam search, along the moves of a constraint."""

    def __init__(self, constraint: ByPattern | ByLexicon, alphabet: str) -> None:
        self.constraint = constraint
        self._columns = {char: i for i, char in enumerate(alphabet)}
        self._readings: dict[str, Floats] = {}

    def run(self, probabilities: Floats) -> dict[str, float]:
        """The likeliest permitted texts of one crop's (frames, outputs), and their chances."""
        return self._spelt(deque(self._beams(probabilities), maxlen=1)[0])

    def beginnings(
        self, probabilities: Floats, stops: Container[int], least: float
    ) -> Iterator[tuple[int, dict[str, float]]]:
        """The same for the frames up to each of the `stops`, while any has a chance of `least`."""
        for stop, beam in enumerate(self._beams(probabilities, least), 1):
            if not beam:
                return
            if stop in stops and (spelt := self._spelt(beam)):
                yield stop, spelt

    def _beams(self, probabilities: Floats, least: float = 0) -> Iterator[dict[str, _Prefix]]:
        """After each frame."""
        frames = len(probabilities)
        options: dict[Hashable, _Options] = {}
        beam: dict[str, _Prefix] = {"": _Prefix(self.constraint.start, [0.0] * frames, 1.0)}
        for frame in range(frames):
            left = frames - frame - 1
            for state in {prefix.state for prefix in beam.values()} - options.keys():
                options[state] = self._options(state, probabilities)
            grown = {text: p.held(frame, options[p.state].gaps[frame]) for text, p in beam.items()}
            for text, prefix in beam.items():
                total = prefix.total
                for move, chances in options[prefix.state].moves:
                    if move.to_go <= left and chances[frame] >= least / 100:
                        chance = chances[frame] * (
                            prefix.after_blank if text.endswith(move.char) else total
                        )
                        if (longer := grown.get(text + move.char)) is None:
                            longer = grown[text + move.char] = _Prefix(
                                move.state, chances, to_go=move.to_go
                            )
                        longer.after_char += chance
            viable = (
                item for item in grown.items() if item[1].to_go <= left and item[1].total >= least
            )
            beam = dict(nlargest(BEAM, viable, key=lambda item: item[1].total))
            yield beam

    def _spelt(self, beam: dict[str, _Prefix]) -> dict[str, float]:
        spelt = ((self.constraint.spelling(p.state, text), p.total) for text, p in beam.items())
        return {text: chance for text, chance in spelt if text}

    def _options(self, state: Hashable, probabilities: Floats) -> _Options:
        moves = self.constraint.moves(state)
        chars = "".join(move.char for move in moves)
        if chars not in self._readings:
            self._readings[chars] = self._reading(chars)
        *chances, gaps = (probabilities @ self._readings[chars]).T.tolist()
        return _Options(list(zip(moves, chances, strict=True)), gaps)

    def _reading(self, chars: str) -> Floats:
        """(outputs, chars and blank): what counts as each. Where O cannot stand, it counts as 0."""
        cases = [{c, c.upper()} if self.constraint.ignores_case else {c} for c in chars]
        spare = stand_ins(set().union(*cases))
        reading = np.zeros((len(self._columns) + 1, len(chars) + 1), np.float32)
        for place, forms in enumerate(cases):
            twins = {twin for twin, heirs in spare.items() if not forms.isdisjoint(heirs)}
            reading[[self._columns[c] for c in forms | twins if c in self._columns], place] = 1
        reading /= reading.sum(axis=1, keepdims=True).clip(min=1)
        # A space is only a wider gap, so either may stand for the other where it must.
        reading[-1, -1] = 1
        if chars == " ":
            reading[-1, 0] = 0.5
        elif " " not in chars and " " in self._columns:
            reading[self._columns[" "], -1] = 1
        return reading


class _Options(NamedTuple):
    """In one state: the chance at each frame of each move, and of no move."""

    moves: list[tuple[Move, list[float]]]
    gaps: list[float]


@dataclass(slots=True)
class _Prefix:
    state: Hashable
    last_chances: list[float]  # of its last character, at each frame
    after_blank: float = 0.0  # the chance of its paths that end in a blank
    after_char: float = 0.0
    to_go: int = 0

    @property
    def total(self) -> float:
        return self.after_blank + self.after_char

    def held(self, frame: int, blank: float) -> _Prefix:
        """The same text, one frame later."""
        repeated = self.after_char * self.last_chances[frame]
        return _Prefix(self.state, self.last_chances, self.total * blank, repeated, self.to_go)

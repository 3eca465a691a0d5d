"""A regular expression as a table of states, to write strings from and to read them by."""

from dataclasses import dataclass

import numpy as np

from scenetext.core.alphabets import spell_out
from scenetext.core.arrays import Ints, Mask
from scenetext.core.automata import DEAD, named_characters, state_table
from scenetext.core.errors import UsageError


@dataclass(frozen=True)
class Pattern:
    """State 0 is the start."""

    alphabet: str
    moves: Ints  # (states, alphabet): the next state, or DEAD
    is_final: Mask
    to_go: Ints  # the fewest characters from each state to a final one

    def sample(self, count: int, longest: int, rng: np.random.Generator) -> list[str]:
        """Random matches of 1 to `longest` characters."""
        texts, state = np.full((count, longest), ""), np.zeros(count, np.intp)
        active, chars = np.arange(count), np.array(list(self.alphabet))
        for length in range(longest):
            if not len(active):
                break
            moves = self.moves[state]
            is_open = (moves != DEAD) & (self.to_go[moves] < longest - length)
            stops = self.is_final[state] & (rng.random(len(state)) < 0.3) & (length > 0)
            goes_on = is_open.any(axis=1) & ~stops
            active, moves, is_open = active[goes_on], moves[goes_on], is_open[goes_on]
            choice = (rng.random(is_open.shape, np.float32) + is_open).argmax(axis=1)
            texts[active, length] = chars[choice]
            state = moves[np.arange(len(moves)), choice]
        return list(texts.view(f"U{longest}").ravel().tolist())


def compile_pattern(regex: str, alphabet: str) -> Pattern:
    """The strings over `alphabet` that `regex` matches whole, with spaces only between words."""
    moves, is_final = state_table(regex, alphabet)
    to_go = _steps_to_go(moves, is_final)
    moves[to_go[moves] == len(moves)] = DEAD
    if (moves[0] == DEAD).all():
        foreign = "".join(char for char in named_characters(regex) if char not in alphabet)
        cause = f"it lacks {spell_out(foreign)}" if foreign else "check its classes and spaces"
        raise UsageError(f"The pattern {regex!r} matches no text in this alphabet: {cause}.")
    return Pattern(alphabet, moves, is_final, to_go)


def _steps_to_go(moves: Ints, is_final: Mask) -> Ints:
    """A state that leads to no final one gets the number of states."""
    sources: list[list[int]] = [[] for _ in moves]
    for state, row in enumerate(moves):
        for target in np.unique(row[row != DEAD]).tolist():
            sources[target].append(state)
    to_go = np.where(is_final, 0, len(moves))
    queue = np.flatnonzero(is_final).tolist()
    for state in queue:
        nearer = [source for source in sources[state] if to_go[source] == len(moves)]
        to_go[nearer] = to_go[state] + 1
        queue += nearer
    return to_go

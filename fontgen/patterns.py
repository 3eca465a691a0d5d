"""A regular expression as a table of states, to write strings from and to read them by."""

import re
from dataclasses import dataclass
from functools import partial

import numpy as np

from fontgen.arrays import Ints, Mask
from fontgen.errors import UsageError
from fontgen.parallel import isolated_map

DEAD = -1
MAX_PATTERN, MAX_REPEAT = 500, 64
SECONDS_TO_COMPILE = 5


@dataclass(frozen=True)
class Pattern:
    """State 0 is the start."""

    alphabet: str
    moves: Ints  # (states, alphabet): the next state, or DEAD
    is_final: Mask
    to_go: Ints  # the fewest characters from each state to a final one

    def sample(self, count: int, longest: int, rng: np.random.Generator) -> list[str]:
        """Random matches of 1 to `longest` characters."""
        texts, state = np.full(count, "", f"U{longest}"), np.zeros(count, np.intp)
        active, chars = np.arange(count), np.array(list(self.alphabet))
        for length in range(longest):
            moves = self.moves[state]
            is_open = (moves != DEAD) & (self.to_go[moves] < longest - length)
            stops = self.is_final[state] & (rng.random(len(state)) < 0.3) & (length > 0)
            goes_on = is_open.any(axis=1) & ~stops
            active, moves, is_open = active[goes_on], moves[goes_on], is_open[goes_on]
            choice = (rng.random(is_open.shape, np.float32) + is_open).argmax(axis=1)
            texts[active] = np.char.add(texts[active], chars[choice])
            state = moves[np.arange(len(moves)), choice]
        return list(texts.tolist())


def compile_pattern(regex: str, alphabet: str) -> Pattern:
    """The strings over `alphabet` that `regex` matches whole."""
    longest_repeat = max(map(int, re.findall(r"[{,](\d+)(?=[,}])", regex)), default=0)
    if len(regex) > MAX_PATTERN or longest_repeat > MAX_REPEAT:
        raise UsageError(
            f"A pattern has at most {MAX_PATTERN} characters and {MAX_REPEAT} repeats."
        )
    if longest_repeat < 10:
        return _compile(alphabet, regex)
    # Each repeat can double the states, as in `.*\d.{24}`, and only a process can be stopped.
    [pattern] = isolated_map(partial(_compile, alphabet), [regex], 1, SECONDS_TO_COMPILE)
    if pattern is None:
        raise UsageError(f"The pattern {regex!r} has too many states. Make it more specific.")
    return pattern


def _compile(alphabet: str, regex: str) -> Pattern:
    import interegular

    try:
        re.compile(regex)
        machine = interegular.parse_pattern(re.sub(r"^\^|(?<!\\)\$$", "", regex)).to_fsm()
    except (re.error, interegular.Unsupported, interegular.InvalidSyntax) as error:
        raise UsageError(f"Cannot use the pattern {regex!r}: {error or 'bad syntax'}.") from None

    states = [machine.initial, *(machine.states - {machine.initial})]
    number: dict[object, int] = {state: i for i, state in enumerate(states)}
    keys = [machine.alphabet[char] for char in alphabet]
    rows = (machine.map.get(state, {}) for state in states)
    moves = np.array([[number.get(row.get(key), DEAD) for key in keys] for row in rows])
    is_final = np.array([state in machine.finals for state in states])
    never = len(states)
    to_go = np.where(is_final, 0, never)
    while (
        nearer := np.minimum(to_go, 1 + np.append(to_go, never)[moves].min(axis=1))
    ).sum() < to_go.sum():
        to_go = nearer
    moves[to_go[moves] == never] = DEAD
    if (moves[0] == DEAD).all():
        raise UsageError(f"The pattern {regex!r} matches no text in this alphabet.")
    return Pattern(alphabet, moves, is_final, to_go)

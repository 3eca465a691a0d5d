"""From a regular expression to a table of states.

It is parsed by `re` itself, which also judges each character, so the two cannot disagree.
"""

import re
from collections.abc import Iterable, Iterator
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

import numpy as np

from scenetext.core.alphabets import compose
from scenetext.core.arrays import Ints, Mask
from scenetext.core.errors import UsageError

DEAD = -1
MAX_PATTERN, MAX_REPEAT, MAX_STATES = 500, 64, 4096
_MAX_WORK = 1_000_000  # nodes visited: about half a second

_ONE_CHARACTER = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
_ANCHORS = {"AT_BEGINNING": "^", "AT_BEGINNING_STRING": "^", "AT_END": "$", "AT_END_STRING": "$"}


def state_table(regex: str, alphabet: str) -> tuple[Ints, Mask]:
    """(states, alphabet): the next state, or DEAD. And which states are final."""
    graph = _Graph(regex, alphabet)
    # Characters that every part of the pattern treats alike move alike.
    tests = np.array([[char == " " for char in alphabet], *graph.tests.values()])
    kinds, kind_of = np.unique(tests.T, axis=0, return_inverse=True)
    # A state is the nodes reached, and whether a word has yet to start: no answer has stray spaces.
    states = [(graph.reach([0], "^"), True)]
    numbers, rows = {states[0]: 0}, []
    for nodes, is_between in states:
        row: list[int] = []
        steps = [graph.steps[node] for node in nodes if node in graph.steps]
        for is_space, *passes in kinds.tolist():
            graph.spend(1 + len(steps) // 8)
            state = graph.reach([target for test, target in steps if passes[test]]), is_space
            is_dead = not state[0] or (is_space and is_between)
            if not is_dead and state not in numbers:
                numbers[state] = len(states)
                states.append(state)
            row.append(DEAD if is_dead else numbers[state])
        rows.append(row)
        if len(states) > MAX_STATES:
            graph.spend(_MAX_WORK)
    finals = [graph.end in graph.reach(nodes, "$") and not between for nodes, between in states]
    return np.array(rows, np.int16)[:, kind_of], np.array(finals)


def named_characters(regex: str, ranges: bool = True) -> str:
    """The visible characters that `regex` spells out, and those within its `ranges`."""

    def codes(part: Any) -> Iterator[int]:
        if not isinstance(part, list | tuple | _parser.SubPattern) or not len(part):
            return
        if part[0] is _parser.LITERAL:
            yield part[1]
        elif part[0] is _parser.RANGE:
            yield from range(part[1][0], part[1][1] + 1) if ranges else ()
        elif part[0] != (_parser.NEGATE, None):
            for inner in part:
                yield from codes(inner)

    named = map(chr, dict.fromkeys(codes(_parse(regex))))
    return "".join(char for char in named if char.isprintable() and char != " ")


def _parse(regex: str) -> Any:
    if len(regex) > MAX_PATTERN:
        raise UsageError(f"A pattern has at most {MAX_PATTERN} characters.")
    try:
        return _parser.parse(compose(regex))
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise UsageError(f"Cannot use the pattern {regex!r}: {error}.") from None


class _Graph:
    """A nondeterministic automaton. Node 0 is the start."""

    def __init__(self, regex: str, alphabet: str) -> None:
        self.regex, self.alphabet, self.work = regex, alphabet, 0
        self.jumps: list[list[tuple[str, int]]] = [[]]  # free moves, each with any anchor it needs
        self.steps: dict[int, tuple[int, int]] = {}  # a test to pass, and the node after it
        self.tests: dict[str, list[bool]] = {}  # which characters pass
        tree = _parse(regex)
        self.end = self._follow(tree, 0, tree.state.flags)

    def reach(self, nodes: Iterable[int], anchor: str = "") -> frozenset[int]:
        """Where free moves lead. An `anchor` says that the text starts or ends here."""
        found = set(queue := list(nodes))
        for node in queue:
            for needs, target in self.jumps[node]:
                if needs in anchor and target not in found:
                    found.add(target)
                    queue.append(target)
        self.spend(len(queue))
        return frozenset(found)

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > _MAX_WORK:
            raise UsageError(f"The pattern {self.regex!r} has too many states. Simplify it.")

    def _after(self, *nodes: int, anchor: str = "") -> int:
        self.spend(10)
        for node in nodes:
            self.jumps[node].append((anchor, len(self.jumps)))
        self.jumps.append([])
        return len(self.jumps) - 1

    def _follow(self, parts: Any, node: int, flags: int) -> int:
        """Add `parts` after `node`, and return the node at their end."""
        for kind, value in parts:
            node = self._after(node)
            if kind.name in _ONE_CHARACTER:
                self.steps[node] = self._test(kind, value, flags), self._after()
                node = self.steps[node][1]
            elif kind.name == "BRANCH":
                node = self._after(*(self._follow(branch, node, flags) for branch in value[1]))
            elif kind.name == "SUBPATTERN":
                node = self._follow(value[3], node, (flags | value[1]) & ~value[2])
            elif kind.name in ("MAX_REPEAT", "MIN_REPEAT"):
                node = self._repeat(node, flags, *value)
            elif kind.name == "AT" and value.name in _ANCHORS:
                node = self._after(node, anchor=_ANCHORS[value.name])
            else:
                raise UsageError(
                    f"Cannot enforce the pattern {self.regex!r}. Write it without look-arounds, "
                    r"back-references, \b, and possessive or atomic parts."
                )
        return node

    def _repeat(self, node: int, flags: int, least: int, most: int, parts: Any) -> int:
        is_endless = most == _parser.MAXREPEAT
        if (least if is_endless else most) > MAX_REPEAT:
            raise UsageError(f"A pattern repeats a part at most {MAX_REPEAT} times.")
        ends = [node]
        for _ in range(least if is_endless else most):
            ends.append(self._follow(parts, self._after(ends[-1]), flags))
        if is_endless:
            ends[-1] = loop = self._after(ends[-1])
            self.jumps[self._follow(parts, loop, flags)].append(("", loop))
        return self._after(*ends[least:])

    def _test(self, kind: Any, value: Any, flags: int) -> int:
        if (name := f"{kind} {value} {flags}") not in self.tests:
            passing = set(self.alphabet)
            # \d and \w are ASCII, but \D and \W must still refuse what `re` would.
            for each in {flags, flags & ~re.UNICODE | re.ASCII if "CATEGORY" in name else flags}:
                alone = _parser.SubPattern(_parser.State(), [(kind, value)])
                passing &= set(_compiler.compile(alone, each).findall(self.alphabet))
            self.tests[name] = [char in passing for char in self.alphabet]
        return list(self.tests).index(name)

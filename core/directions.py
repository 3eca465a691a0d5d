"""Between the order in which text is stored and the order in which it stands, from the left.

A line runs from the right if it has a right-to-left letter, unless it both starts and ends with a
left-to-right one. That holds in either order, so a reader can tell it from the picture.
"""

import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import bidirectional

from scenetext.core.errors import ScenetextError

_PAIRS = "()[]{}<>«»‹›≤≥"
MIRRORS = {char: _PAIRS[i ^ 1] for i, char in enumerate(_PAIRS)}

# The library gives only the reordered text. So each character gets its number as two invisible
# tags, which the algorithm carries along, and which change places where it runs from the right.
_HIGH, _LOW, _BASE = 0xE0020, 0xE0050, 48
_TAGS = re.compile("[\U000e0020-\U000e007f]{2}")
_MARKS = "\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}"


class Place(NamedTuple):
    source: int  # the character's number in the text that was given
    from_right: bool


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and not {"R", "AL"}.isdisjoint(map(bidirectional, text))


def runs_from_right(text: str) -> bool:
    if not has_right_to_left(text):
        return False
    strong = [kind for kind in map(bidirectional, text) if kind in ("L", "R", "AL")]
    return not strong[0] == strong[-1] == "L"


@lru_cache(1 << 14)
def visual_order(text: str, from_right: bool | None = None) -> tuple[Place, ...]:
    """By the Unicode bidirectional algorithm."""
    from_right = runs_from_right(text) if from_right is None else from_right
    if not (from_right or has_right_to_left(text)):
        return tuple(Place(i, False) for i in range(len(text)))
    if len(text) > _BASE**2:  # more than the tags can number, and than any line has
        raise ScenetextError(f"a line has over {_BASE**2:,} characters")
    from bidi import get_display

    chars = ["!"]
    for char in text:  # it would keep a mark after its letter, so the letter stands in for that
        chars.append(chars[-1] if bidirectional(char) == "NSM" else char)
    tagged = "".join(
        f"{c}{_HIGH + i // _BASE:c}{_LOW + i % _BASE:c}" for i, c in enumerate(chars[1:])
    )
    shown = get_display(tagged + _MARKS[from_right], base_dir="LR"[from_right])
    pairs = (tuple(map(ord, pair)) for pair in _TAGS.findall(str(shown)))
    return tuple(Place((min(p) - _HIGH) * _BASE + max(p) - _LOW, p[0] > p[1]) for p in pairs)


def logical_order(seen: str, from_right: bool | None = None) -> tuple[Place, ...]:
    """The order to store text in, so that it would stand as it is `seen`."""
    from_right = runs_from_right(seen) if from_right is None else from_right
    order = visual_order(seen, from_right)
    if from_right and visual(reordered(seen, order), from_right=True) != seen:
        # A number takes its direction from the word before it, which stands on its right.
        backwards = visual_order(seen[::-1], True)[::-1]
        return tuple(Place(len(seen) - 1 - source, way) for source, way in backwards)
    return order


def reordered(text: str, order: tuple[Place, ...], alphabet: str = _PAIRS) -> str:
    """A bracket that runs from the right is its mirror image, if the `alphabet` has that."""
    chars = ((text[source], from_right) for source, from_right in order)
    return "".join(
        MIRRORS[char] if from_right and MIRRORS.get(char, "\0") in alphabet else char
        for char, from_right in chars
    )


def visual(text: str, alphabet: str = _PAIRS, from_right: bool | None = None) -> str:
    if not (from_right or has_right_to_left(text)):
        return text
    return reordered(text, visual_order(text, from_right), alphabet)


def logical(seen: str, from_right: bool | None = None) -> str:
    if not (from_right or has_right_to_left(seen)):
        return seen
    return reordered(seen, logical_order(seen, from_right))

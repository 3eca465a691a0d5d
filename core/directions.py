"""Between the order in which text is stored and the order in which it stands, from the left.

A line runs from the right if it has a right-to-left letter, unless it both starts and ends with a
left-to-right one. That holds in either order, so a reader can tell it from the picture.
"""

import re
from functools import lru_cache
from itertools import groupby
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
# "25 kg" stands just as "kg 25" would, and is the likelier.
_UNIT = re.compile(r"\b([a-z]{1,3}|[KMGT]B|k?Wh?|[ACFLV])(°| |° )\d")


class Place(NamedTuple):
    source: int  # the character's number in the text that was given
    from_right: bool


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and not {"R", "AL"}.isdisjoint(map(bidirectional, text))


def is_reordered(text: str) -> bool:
    """Groups of Arabic digits follow each other from the right, even with no letter near."""
    return not text.isascii() and not {"R", "AL", "AN"}.isdisjoint(map(bidirectional, text))


def runs_from_right(text: str) -> bool:
    if not has_right_to_left(text):
        return False
    strong = [kind for kind in map(bidirectional, text) if kind in ("L", "R", "AL")]
    return not strong[0] == strong[-1] == "L"


@lru_cache(1 << 14)
def visual_order(text: str, from_right: bool | None = None) -> tuple[Place, ...]:
    """By the Unicode bidirectional algorithm."""
    from_right = runs_from_right(text) if from_right is None else from_right
    if not is_reordered(text):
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


def logical_order(seen: str) -> tuple[Place, ...]:
    """The order to store text in, so that it would stand as it is `seen`."""
    order = visual_order(seen)
    # A number takes its direction from the word before it, which may be the one on its right.
    if runs_from_right(seen) and (_UNIT.search(seen) or visual(reordered(seen, order)) != seen):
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


def visual(text: str, alphabet: str = _PAIRS) -> str:
    return reordered(text, visual_order(text), alphabet) if is_reordered(text) else text


def words_from_left(text: str) -> list[str]:
    """Each in logical order."""
    if not is_reordered(text):
        return text.split()
    runs = groupby((place.source for place in visual_order(text)), lambda i: text[i] != " ")
    return ["".join(text[i] for i in sorted(run)) for is_word, run in runs if is_word]

"""From the boxes of a line's glyphs to those of its characters."""

import numpy as np

from scenetext.core.alphabets import is_mark
from scenetext.core.arrays import Floats, Ints, Mask
from scenetext.core.directions import visual_order
from scenetext.fontgen.render.geometry import OUTWARDS


def character_boxes(text: str, boxes: Floats, inked: Mask, chars: Ints) -> Floats:
    """For each character of `text`, of which each glyph completes so many `chars`.

    The letters of a ligature divide its box, and a letter with marks shares its box with them.
    """
    ends = np.flatnonzero(chars)
    if text.isascii() and len(ends) == len(text) == np.ptp(ends) + 1:
        return np.asarray(boxes[ends])
    order = [place.source for place in visual_order(text)]
    reach = np.where(inked[:, None], boxes * OUTWARDS, -np.inf)[: ends[-1] + 1]
    clusters = np.maximum.reduceat(reach, np.append(0, ends[:-1] + 1)) * OUTWARDS
    found, done = np.zeros((len(text), 4)), 0
    for box, count in zip(np.nan_to_num(clusters, posinf=0, neginf=0), chars[ends], strict=True):
        members, done = order[done : done + count], done + count
        found[members] = box
        if not any(is_mark(text[i]) for i in members):
            edges = np.linspace(box[0], box[2], count + 1)
            found[members, 0], found[members, 2] = edges[:-1], edges[1:]
    return found

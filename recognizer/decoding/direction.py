"""A line's frames run from the left. Decoders take them in the order in which text is stored."""

import numpy as np

from scenetext.core.arrays import Floats, Ints
from scenetext.core.directions import MIRRORS, is_reordered, logical_order


class Reordering:
    def __init__(self, alphabet: str) -> None:
        self.alphabet, self._applies = alphabet, is_reordered(alphabet)
        twins = (alphabet.find(MIRRORS.get(char, char)) for char in alphabet)
        self._mirrored = [i if twin < 0 else twin for i, twin in enumerate([*twins, -1])]

    def __call__(self, frames: Floats) -> tuple[Floats, Ints]:
        """The (frames, outputs), and where each stood. Each moves with the nearest character."""
        stood = np.arange(len(frames))
        if not self._applies:
            return frames, stood
        best = frames.argmax(axis=1)
        is_char, changes = best < len(self.alphabet), np.diff(best, prepend=-1, append=-1) != 0
        starts, stops = (
            np.flatnonzero(is_char & changes[:-1]),
            np.flatnonzero(is_char & changes[1:]),
        )
        order = logical_order("".join(self.alphabet[i] for i in best[starts].tolist()))
        if not order:
            return frames, stood
        owned = np.split(stood, (stops[:-1] + starts[1:]) // 2 + 1)
        parts = [owned[source][:: -1 if back else 1] for source, back in order]
        stood = np.concatenate(parts)
        is_back = np.repeat([place.from_right for place in order], list(map(len, parts)))
        moved = frames[stood]
        moved[is_back] = moved[is_back][:, self._mirrored]
        return moved, stood

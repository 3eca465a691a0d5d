"""From a classifier's probabilities to characters and their confidence."""

import numpy as np

from scenetext.core.alphabets import (
    UNKNOWN,
    compose,
    merge,
    refuse_ranges,
    spell,
    spell_out,
    stand_ins,
)
from scenetext.core.arrays import Floats
from scenetext.core.errors import UsageError
from scenetext.recognizer.decoding.answers import ALTERNATIVES, FOREIGN_ODDS, Alternative
from scenetext.recognizer.models.description import Description


class CharacterDecoder:
    """Answers from the whole alphabet, or from the `allow`ed part of it."""

    def __init__(
        self, description: Description, allow: str | None = None, **others: object
    ) -> None:
        if given := [name for name, value in others.items() if value is not None]:
            raise UsageError(f"A {given[0]} needs a word model, and this one reads characters.")
        alphabet, classes = description.alphabet, description.classes
        self.narrows = allow is not None
        refuse_ranges("--allow", allow or "")
        wanted = alphabet.replace(UNKNOWN, "") if allow is None else compose(allow)
        self.chars = "".join({merge(char, classes): char for char in wanted}.values())
        if " " not in alphabet:
            self.chars = self.chars.replace(" ", "")
        column = {char: index for index, char in enumerate(alphabet)}
        unknown = "".join(char for char in self.chars if merge(char, classes) not in column)
        if unknown or not self.chars:
            raise UsageError(
                f"--allow takes characters that the model knows; got "
                f"{spell_out(unknown) or 'none'}. It knows {spell(alphabet, 100)}."
            )
        self.columns = [column[merge(char, classes)] for char in self.chars]
        self.blank = list(range(len(alphabet), description.outputs))
        if " " in alphabet and " " not in self.chars:  # a space is only a gap, so it can go
            self.blank.append(column[" "])
        twins = stand_ins(self.chars) if self.narrows else {}
        self.inheritance = [
            (column[twin], list(map(self.chars.index, heirs)))
            for twin, heirs in twins.items()
            if twin in column and column[twin] not in self.columns
        ]
        # How much of each output is the blank's, and how much it counts at all.
        self._shares = np.tile(np.array([0, FOREIGN_ODDS], np.float32), (description.outputs, 1))
        if UNKNOWN in column:  # which is passed over, at the cost of confidence
            self._shares[column[UNKNOWN]] = FOREIGN_ODDS, 1
        self._shares[[*self.columns, *(twin for twin, _ in self.inheritance)]] = 0, 1
        self._shares[self.blank] = 1, 1
        self._taken = np.array([*self.columns, 0])

    def narrowed(self, probabilities: Floats) -> Floats:
        """Over `chars` and then the blank. What they lack of 1 belongs to other characters."""
        kept, sums = probabilities.take(self._taken, axis=-1), probabilities @ self._shares
        kept[..., -1] = sums[..., 0]
        for twin, heirs in self.inheritance:
            shares = kept[..., heirs] + np.float32(1e-12)
            shares /= shares.sum(axis=-1, keepdims=True)
            kept[..., heirs] += shares * probabilities[..., twin, None]
        kept /= sums[..., 1:]
        return kept

    def rank(self, probabilities: Floats) -> list[list[Alternative]]:
        """For each crop, the best answer and then the next few."""
        confidences = self.narrowed(probabilities)[:, :-1]
        order = np.argsort(-confidences, axis=1)[:, : 1 + ALTERNATIVES]
        best = np.take_along_axis(confidences, order, axis=1).astype(float)
        return [
            [Alternative(self.chars[i], confidence) for i, confidence in zip(*row, strict=True)]
            for row in zip(order.tolist(), best.tolist(), strict=True)
        ]

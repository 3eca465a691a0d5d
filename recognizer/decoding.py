"""From a network's probabilities to an answer and its confidence."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from fontgen.alphabets import compose, look_alikes, merge, refuse_ranges, spell, spell_out
from fontgen.arrays import Floats
from fontgen.errors import UsageError
from recognizer.description import Description

ALTERNATIVES = 3
# Told that only some characters occur, we take each other one to be this much as likely as before.
FOREIGN_ODDS = 0.1


@dataclass(frozen=True)
class Alternative:
    text: str
    confidence: float


@dataclass(frozen=True)
class Prediction:
    """`text` is empty where confidence is below the minimum, or where there is an `error`."""

    text: str
    confidence: float
    alternatives: list[Alternative] = field(default_factory=list)
    path: str | None = None
    box: tuple[int, int, int, int] | None = None
    error: str | None = None
    page: int | None = None  # from 1, in a file that has several


class Decoder(Protocol):
    chars: str

    def rank(self, probabilities: Floats) -> list[list[Alternative]]: ...


class CharacterDecoder:
    """Answers from the whole alphabet, or from the `allow`ed part of it."""

    def __init__(self, description: Description, allow: str | None = None) -> None:
        alphabet, classes = description.alphabet, description.recipe.train.classes
        self.narrows = allow is not None
        refuse_ranges("--allow", allow or "")
        wanted = alphabet if allow is None else compose(allow)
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
        self.foreign = sorted(set(column.values()).difference(self.columns, self.blank))
        # Where O is ruled out, what looks like O is a 0. Each group is (twins, who inherits).
        self.groups = []
        for group in dict.fromkeys(map(look_alikes, self.chars) if self.narrows else []):
            if twins := [column[c] for c in group if c in column and column[c] not in self.columns]:
                self.groups.append((twins, [i for i, c in enumerate(self.chars) if c in group]))
                self.foreign = [other for other in self.foreign if other not in twins]

    def narrowed(self, probabilities: Floats) -> Floats:
        """Over `chars` and then the blank. What they lack of 1 belongs to other characters."""
        allowed = probabilities[..., self.columns]
        blank = probabilities[..., self.blank].sum(axis=-1, keepdims=True)
        for twins, heirs in self.groups:
            shares = allowed[..., heirs] + np.float32(1e-12)
            shares /= shares.sum(axis=-1, keepdims=True)
            allowed[..., heirs] += shares * probabilities[..., twins].sum(axis=-1, keepdims=True)
        kept = np.concatenate([allowed, blank], axis=-1)
        foreign = FOREIGN_ODDS * probabilities[..., self.foreign].sum(axis=-1, keepdims=True)
        return np.asarray(kept / (kept.sum(axis=-1, keepdims=True) + foreign))

    def rank(self, probabilities: Floats) -> list[list[Alternative]]:
        """For each crop, the best answer and then the next few."""
        confidences = self.narrowed(probabilities)[:, :-1]
        order = np.argsort(-confidences, axis=1)[:, : 1 + ALTERNATIVES]
        best = np.take_along_axis(confidences, order, axis=1).astype(float).round(4)
        return [
            [Alternative(self.chars[i], confidence) for i, confidence in zip(*row, strict=True)]
            for row in zip(order.tolist(), best.tolist(), strict=True)
        ]


def ranked_texts(chances: dict[str, float]) -> list[Alternative]:
    merged: dict[str, float] = {}
    for text, chance in chances.items():
        tidy = " ".join(text.split())
        merged[tidy] = merged.get(tidy, 0) + chance
    first, *others = sorted(merged, key=lambda text: -merged[text]) or [""]
    best = [first, *filter(None, others)][: 1 + ALTERNATIVES]
    # Being sure that there is no text is no answer to be confident of.
    return [Alternative(text, round(min(merged[text], 1), 4) if text else 0.0) for text in best]

"""What every decoder gives, and what a user gets."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from scenetext.core.alphabets import compose
from scenetext.core.arrays import Floats

ALTERNATIVES = 3
DOUBTED = 0.5  # the confidence under which an answer is more likely wrong than right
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


def tidied(chances: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Texts that differ only by stray spaces, or the order of their marks, are one."""
    merged: dict[str, float] = {}
    for text, chance in chances:
        tidy = " ".join(compose(text).split())
        merged[tidy] = merged.get(tidy, 0) + chance
    return merged


def ranked_texts(chances: dict[str, float]) -> list[Alternative]:
    merged = tidied(chances.items())
    first, *others = sorted(merged, key=lambda text: -merged[text]) or [""]
    best = [first, *filter(None, others)][: 1 + ALTERNATIVES]
    # Being sure that there is no text is no answer to be confident of.
    return [Alternative(text, min(merged[text], 1.0) if text else 0.0) for text in best]

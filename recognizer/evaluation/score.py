"""A score: every answer beside its label, and the figures that follow from them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from scenetext.core.arrays import Floats, Mask, Pixels
from scenetext.recognizer.datasets.crop import Crop
from scenetext.recognizer.tasks import LINES, Task

CALIBRATION_BINS = 15
GAP = "∅"  # opposite a character that was dropped from a word, or added to it
_Z95 = 1.96


def matches(labels: Sequence[str], answers: Sequence[str]) -> Mask:
    """Which answers are right: every accuracy is the mean of this."""
    return np.array([a == label for label, a in zip(labels, answers, strict=True)])


def interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    middle = share + _Z95**2 / (2 * count)
    reach = _Z95 * (share * (1 - share) / count + _Z95**2 / (4 * count**2)) ** 0.5
    scale = 1 + _Z95**2 / count
    return max((middle - reach) / scale, 0.0), min((middle + reach) / scale, 1.0)


class Outcome(NamedTuple):
    crop: Crop
    label: str  # this and the answer are in the classes that are scored
    answer: str
    confidence: float
    height: int
    seen: Pixels | None  # the network's input, kept for mistakes
    is_possible: bool  # whether the model has the label's characters, in either case

    def pairs(self) -> list[tuple[str, str]]:
        """The label's characters, each with what it was read as."""
        label, answer = list(self.label), list(self.answer)
        for edit in list(Levenshtein.editops(self.label, self.answer))[::-1]:
            if edit.tag == "insert":
                label.insert(edit.src_pos, GAP)
            elif edit.tag == "delete":
                answer.insert(edit.dest_pos, GAP)
        return list(zip(label, answer, strict=True))


def rightly(outcomes: Sequence[Outcome]) -> Mask:
    return matches([each.label for each in outcomes], [each.answer for each in outcomes])


@dataclass(frozen=True)
class Score:
    model: str
    dataset: str
    task: Task
    classes: int
    outcomes: list[Outcome]
    outside: Counter[str]  # labels that the model cannot give
    skips_outside: bool  # or else they are among the outcomes, as mistakes
    unreadable: list[str]
    unmatched: int
    note: str

    @cached_property
    def is_right(self) -> Mask:
        return rightly(self.outcomes)

    @cached_property
    def confidences(self) -> Floats:
        return np.array([outcome.confidence for outcome in self.outcomes])

    @property
    def accuracy(self) -> float:
        return float(self.is_right.mean())

    @property
    def accuracy_caseless(self) -> float:
        same = [
            o.is_possible and self.task.caseless(o.answer) == self.task.caseless(o.label)
            for o in self.outcomes
        ]
        return float(np.mean(same))

    @property
    def character_error_rate(self) -> float:
        """Edits that would turn the answers into the labels, for each character of the labels."""
        return self.confusions().total() / (
            sum(len(outcome.label) for outcome in self.outcomes) or 1
        )

    @cached_property
    def pairs(self) -> Counter[tuple[str, str]]:
        """How often each character of the labels was read as each."""
        return Counter(pair for outcome in self.outcomes for pair in outcome.pairs())

    @property
    def skipped(self) -> int:
        return self.outside.total() * self.skips_outside + len(self.unreadable) + self.unmatched

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, over equal-width bins of confidence."""
        bins = (self.confidences * CALIBRATION_BINS).astype(int).clip(max=CALIBRATION_BINS - 1)
        gaps = np.bincount(bins, self.confidences - self.is_right)
        return float(np.abs(gaps).sum() / len(self.outcomes))

    def interval(self, share: float) -> tuple[float, float]:
        return interval(share, len(self.outcomes))

    def confusions(self) -> Counter[tuple[str, str]]:
        return Counter({pair: count for pair, count in self.pairs.items() if pair[0] != pair[1]})

    def summary(self) -> dict[str, Any]:
        """What `eval --json` prints."""
        return {
            "model": self.model,
            "dataset": self.dataset,
            "words": self.task is LINES,
            "classes": self.classes,
            "samples": len(self.outcomes),
            "skipped": self.skipped,
            "accuracy": self.accuracy,
            "accuracy_interval": self.interval(self.accuracy),
            "accuracy_caseless": self.accuracy_caseless,
            "accuracy_caseless_interval": self.interval(self.accuracy_caseless),
            "character_error_rate": self.character_error_rate,
            "calibration_error": self.calibration_error,
            "confusions": [
                {"label": label, "answer": answer, "count": count}
                for (label, answer), count in self.confusions().most_common(10)
            ],
            "outside_alphabet": dict(self.outside.most_common()),
            "unreadable": self.unreadable,
            "unmatched": self.unmatched,
            "note": self.note,
        }

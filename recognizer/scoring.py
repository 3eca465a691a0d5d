"""The one scorer: a model's answers against the labels of a data set."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fontgen.alphabets import merge
from fontgen.arrays import Floats, Mask, Pixels
from fontgen.console import log, tally
from fontgen.errors import ScenetextError
from fontgen.formats.manifest import VALIDATION, holds_arrays, read_manifest
from fontgen.glyphs import NOTHING, Glyphs
from recognizer.datasets import NAMED, open_dataset
from recognizer.datasets.crop import Crop, Dataset, Split
from recognizer.datasets.loading import Loaded, map_loaded
from recognizer.decoding import Decoder
from recognizer.model import Model

CALIBRATION_BINS = 15
_Z95 = 1.96


class Outcome(NamedTuple):
    crop: Crop
    label: str  # this and the answer are in the classes that are scored
    answer: str
    confidence: float
    height: int
    seen: Pixels | None  # the network's input, kept for mistakes


@dataclass(frozen=True)
class Score:
    model: str
    dataset: str
    classes: int
    outcomes: list[Outcome]
    outside: Counter[str]  # labels that the model cannot give
    unreadable: list[str] = field(default_factory=list)
    unmatched: int = 0
    note: str = ""

    @property
    def is_right(self) -> Mask:
        return np.array([outcome.answer == outcome.label for outcome in self.outcomes])

    @property
    def confidences(self) -> Floats:
        return np.array([outcome.confidence for outcome in self.outcomes])

    @property
    def accuracy(self) -> float:
        return float(self.is_right.mean())

    @property
    def accuracy_caseless(self) -> float:
        return float(np.mean([o.answer.casefold() == o.label.casefold() for o in self.outcomes]))

    @property
    def skipped(self) -> int:
        return self.outside.total() + len(self.unreadable) + self.unmatched

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, over equal-width bins of confidence."""
        bins = (self.confidences * CALIBRATION_BINS).astype(int).clip(max=CALIBRATION_BINS - 1)
        gaps = np.bincount(bins, self.confidences - self.is_right)
        return float(np.abs(gaps).sum() / len(self.outcomes))

    def interval(self, share: float) -> tuple[float, float]:
        """Wilson's 95% interval."""
        count = len(self.outcomes)
        middle = share + _Z95**2 / (2 * count)
        reach = _Z95 * (share * (1 - share) / count + _Z95**2 / (4 * count**2)) ** 0.5
        scale = 1 + _Z95**2 / count
        return max((middle - reach) / scale, 0.0), min((middle + reach) / scale, 1.0)

    def confusions(self) -> Counter[tuple[str, str]]:
        return Counter((o.label, o.answer) for o in self.outcomes if o.answer != o.label)

    def summary(self) -> dict[str, Any]:
        """What `eval --json` prints."""
        return {
            "model": self.model,
            "dataset": self.dataset,
            "classes": self.classes,
            "samples": len(self.outcomes),
            "skipped": self.skipped,
            "accuracy": self.accuracy,
            "accuracy_interval": self.interval(self.accuracy),
            "accuracy_caseless": self.accuracy_caseless,
            "accuracy_caseless_interval": self.interval(self.accuracy_caseless),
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


def evaluate(
    model: Model,
    name: str,
    split: Split | None = None,
    root: Path | None = None,
    allow: str | None = None,
    classes: int = 62,
) -> Score:
    """Score a named data set, a labelled folder, or the validation part of a generated one."""
    scorer = Scorer(model, allow, classes)
    if name not in NAMED and holds_arrays(Path(name)):
        return scorer.score_generated(Path(name))
    return scorer.score(open_dataset(name, split, root))


class Scorer:
    def __init__(self, model: Model, allow: str | None = None, classes: int = 62) -> None:
        self.model, self.decoder = model, Decoder(model.description, allow)
        # A model that merges classes is scored in them too.
        self.merges = (model.description.recipe.train.classes, classes)
        self.known = set(self.merged(self.decoder.chars))

    def merged(self, text: str) -> str:
        return merge(merge(text, max(self.merges)), min(self.merges))

    def score(self, dataset: Dataset) -> Score:
        if dataset.name in [source.name for source in self.model.description.trained_on]:
            log.warning("This model was trained on %s, so the figures flatter it.", dataset.name)

        def judge(batch: list[Loaded]) -> list[Outcome]:
            glyphs = self.model.normalize([each.pixels for each in batch])
            return list(self._judge([b.crop for b in batch], [b.height for b in batch], glyphs))

        unreadable: list[str] = []
        crops = [crop for crop in dataset.crops if self._knows(crop.label)]
        outcomes = [each for batch in map_loaded(judge, crops, unreadable) for each in batch]
        return self._total(dataset, outcomes, unreadable)

    def score_generated(self, folder: Path) -> Score:
        from fontgen.formats.chunks import load

        manifest = read_manifest(folder)
        if manifest.settings.normalization != self.model.description.normalization:
            raise ScenetextError(
                f"{folder} is not normalised as this model is. Generate it with --format images."
            )
        data = load(folder / VALIDATION)
        data = data[data.labels != NOTHING]
        pairs = enumerate(zip(data.labels.tolist(), data.glyphs.pixels, strict=True))
        crops = [Crop(f"#{i}", label, pixels.view) for i, (label, pixels) in pairs]
        known = np.flatnonzero([self._knows(crop.label) for crop in crops])
        outcomes: list[Outcome] = []
        for part in np.array_split(known, len(known) // 256 + 1) if len(known) else []:
            heights = [data.glyphs.pixels.shape[1]] * len(part)
            outcomes += self._judge([crops[i] for i in part], heights, data.glyphs[part])
        fonts = "unseen fonts" if manifest.fonts.held_out_families else "its training fonts"
        dataset = Dataset(f"{folder}, {fonts}", crops, note="Synthetic samples, not photographs.")
        return self._total(dataset, outcomes, [])

    def _knows(self, label: str) -> bool:
        return self.merged(label) in self.known

    def _judge(self, crops: list[Crop], heights: list[int], glyphs: Glyphs) -> Iterator[Outcome]:
        confidences = self.decoder.confidences(self.model.probabilities(glyphs))
        for crop, height, row, pixels in zip(
            crops, heights, confidences, glyphs.pixels, strict=True
        ):
            label, answer = self.merged(crop.label), self.merged(self.decoder.chars[row.argmax()])
            seen = None if answer == label else pixels.copy()
            yield Outcome(crop, label, answer, float(row.max()), height, seen)

    def _total(self, dataset: Dataset, outcomes: list[Outcome], unreadable: list[str]) -> Score:
        outside = Counter(crop.label for crop in dataset.crops if not self._knows(crop.label))
        if not outcomes:
            cause = (
                f"Cannot read {unreadable[0]}"
                if unreadable
                else (
                    f"Its labels are outside the model's alphabet of single characters: {tally(outside)}"
                )
            )
            raise ScenetextError(f"Nothing in {dataset.name} can be scored. {cause}.")
        return Score(
            self.model.name, dataset.name, len(self.known), outcomes, outside, unreadable,
            dataset.unmatched, dataset.note,
        )  # fmt: skip

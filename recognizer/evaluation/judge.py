"""The one scorer: a model's answers against the labels of a data set."""

from collections import Counter
from pathlib import Path
from typing import Unpack

import numpy as np
from msgspec.structs import replace

from scenetext.core.alphabets import merge
from scenetext.core.arrays import Pixels
from scenetext.core.console import log, tally
from scenetext.core.errors import ScenetextError, UsageError
from scenetext.core.glyphs import NOTHING
from scenetext.fontgen.formats.chunks import load
from scenetext.fontgen.formats.manifest import VALIDATION, read_manifest
from scenetext.recognizer.datasets import generated_folder, open_dataset
from scenetext.recognizer.datasets.crop import Crop, Dataset, Split
from scenetext.recognizer.datasets.loading import BATCH, Loaded, map_loaded
from scenetext.recognizer.decoding.answers import DOUBTED, Alternative
from scenetext.recognizer.evaluation.score import Outcome, Score
from scenetext.recognizer.models.record import read_record
from scenetext.recognizer.reading.model import Constraints, Model


def evaluate(
    model: Model,
    name: str,
    split: Split | None = None,
    root: Path | None = None,
    classes: int = 62,
    **constraints: Unpack[Constraints],
) -> Score:
    """Score a named data set, a labelled folder, or the validation part of a generated one."""
    scorer = Scorer(model, classes, **constraints)
    if folder := generated_folder(name):
        if split or root:
            raise UsageError(f"--root and --split are for named data sets, and {name} is a path.")
        return scorer.score_generated(folder)
    return scorer.score(open_dataset(name, split, root, model.task))


class Scorer:
    def __init__(self, model: Model, classes: int = 62, **constraints: Unpack[Constraints]) -> None:
        self.model, self.decoder = model, model.decoder(**constraints)
        # A model that merges classes is scored in them too.
        self.merges = (model.description.classes, classes)
        self.known = set(self._merged(self.decoder.chars))

    def score(self, dataset: Dataset) -> Score:
        sources = read_record(self.model.folder).trained_on
        trained_on = {mark for source in sources for mark in source.marks}

        def judge(batch: list[Loaded]) -> list[Outcome]:
            if trained_on:
                met.update(trained_on.intersection(each.mark for each in batch))
            guesses = self.model.guess([each.pixels for each in batch], self.decoder)
            return [
                self._outcome(each.crop, each.height, guess.best, guess.seen)
                for each, guess in zip(batch, guesses, strict=True)
            ]

        met: set[int] = set()
        unreadable: list[str] = []
        crops = [crop for crop in dataset.crops if not dataset.is_named or self._knows(crop.label)]
        outcomes = [each for batch in map_loaded(judge, crops, unreadable) for each in batch]
        if met:
            log.warning("The model was trained on some of these crops, which flatter it.")
        return self._total(dataset, outcomes, unreadable)

    def score_generated(self, folder: Path) -> Score:
        manifest, size = read_manifest(folder), self.model.description.normalization
        if replace(manifest.settings.normalization, narrowest=size.narrowest) != size:
            raise ScenetextError(
                f"{folder} is not normalised as this model is. Generate it with --format images."
            )
        data = load(folder / VALIDATION)
        data = data[data.has_known_text]
        pairs = enumerate(zip(data.labels.tolist(), data.glyphs.pixels, strict=True))
        crops = [Crop(f"#{i}", label, pixels.view) for i, (label, pixels) in pairs]
        outcomes = []
        for part in np.array_split(np.arange(len(data)), len(data) // BATCH + 1):
            for i, guess in zip(
                part, self.model.look(self.decoder, data.glyphs[part]), strict=True
            ):
                outcomes.append(self._outcome(crops[i], len(guess.seen), guess.best, guess.seen))
        fonts = "unseen fonts" if manifest.fonts.held_out_families else "its training fonts"
        dataset = Dataset(f"{folder}, {fonts}", crops, note="Synthetic samples, not photographs.")
        return self._total(dataset, outcomes, [])

    def _merged(self, text: str) -> str:
        return merge(merge(text, self.merges[0]), self.merges[1])

    def _knows(self, label: str) -> bool:
        fits = self.model.task.separator or len(label) <= 1
        return bool(fits) and self.known.issuperset(self._merged(label))

    def _outcome(self, crop: Crop, height: int, best: Alternative, seen: Pixels) -> Outcome:
        if crop.label == NOTHING and best.confidence < DOUBTED:  # to doubt is then to be right
            best = Alternative(NOTHING, 1 - best.confidence)
        label, answer = self._merged(crop.label), self._merged(best.text)
        kept = None if answer == label else seen.copy()
        is_possible = all(not self.known.isdisjoint((c, c.swapcase())) for c in label)
        return Outcome(crop, label, answer, best.confidence, height, kept, is_possible)

    def _total(self, dataset: Dataset, outcomes: list[Outcome], unreadable: list[str]) -> Score:
        outside = Counter(crop.label for crop in dataset.crops if not self._knows(crop.label))
        if not outcomes and unreadable:
            raise ScenetextError(f"No crop of {dataset.name} can be read. First: {unreadable[0]}.")
        if not outcomes:
            raise ScenetextError(
                f"All labels of {dataset.name} are outside the model's alphabet: {tally(outside)}. "
                "Choose another --model, or add --words if they are words."
            )
        return Score(
            model=self.model.name,
            dataset=dataset.name,
            task=self.model.task,
            classes=len(self.known),
            outcomes=outcomes,
            outside=outside,
            skips_outside=dataset.is_named,
            unreadable=unreadable,
            unmatched=dataset.unmatched,
            note=dataset.note,
        )

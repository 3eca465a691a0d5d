"""Scoring what `scan` answers for labelled scenes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from scenetext.core.arrays import Floats
from scenetext.core.console import progress
from scenetext.core.errors import ScenetextError, UsageError
from scenetext.core.glyphs import UNSCORED
from scenetext.core.parallel import thread_map
from scenetext.recognizer.datasets import generated_folder, open_dataset
from scenetext.recognizer.datasets.crop import Crop, Split
from scenetext.recognizer.evaluation.matching import Tally, match_regions, match_words
from scenetext.recognizer.reading.model import Constraints
from scenetext.recognizer.scanning.scanner import Scanner
from scenetext.recognizer.tasks import SCENES

type Placed = tuple[Floats, str]  # a polygon and its text


class SceneOutcome(NamedTuple):
    scene: Crop
    truths: list[Placed]
    answers: list[Placed]
    words: Tally  # end to end
    regions: Tally  # whatever they say


def judge_scene(scene: Crop, answers: list[Placed]) -> SceneOutcome:
    assert scene.corners is not None
    truths = list(zip(scene.corners, scene.label.splitlines(), strict=True))
    is_scored = [text != UNSCORED for _, text in truths]
    regions = match_regions(list(scene.corners), is_scored, [polygon for polygon, _ in answers])
    return SceneOutcome(scene, truths, answers, match_words(truths, answers), regions)


@dataclass(frozen=True)
class SceneScore:
    model: str
    detector: str
    dataset: str
    outcomes: list[SceneOutcome]
    unreadable: list[str]
    note: str

    @property
    def words(self) -> Tally:
        return Tally.total(outcome.words for outcome in self.outcomes)

    @property
    def regions(self) -> Tally:
        return Tally.total(outcome.regions for outcome in self.outcomes)

    def summary(self) -> dict[str, Any]:
        """What `eval --scenes --json` prints."""
        words, shares = self.words, ("precision", "recall", "f_score")
        return {
            **{name: getattr(self, name) for name in ("model", "detector", "dataset")},
            "samples": len(self.outcomes),
            **{name: getattr(words, name) for name in shares},
            **{f"detection_{name}": getattr(self.regions, name) for name in shares},
            "found": words.found,
            "missed": len(words.missed),
            "false": len(words.false),
            "unreadable": self.unreadable,
            "note": self.note,
        }


def evaluate_scenes(
    scanner: Scanner,
    name: str,
    split: Split | None = None,
    root: Path | None = None,
    **constraints: Unpack[Constraints],
) -> SceneScore:
    if generated_folder(name):
        raise UsageError(
            f"{name} is for training. To score scenes, write them with --format images."
        )
    dataset, read = open_dataset(name, split, root, SCENES), scanner.reader(**constraints)

    def judge(scene: Crop) -> SceneOutcome | str:
        try:
            words = read(scene.load())
        except ScenetextError as error:
            return f"{scene.name}: {error}"
        return judge_scene(scene, [(np.array(word.polygon), word.text) for word in words])

    results = []
    with progress("Scanning", len(dataset.crops)) as report:
        for result in thread_map(judge, dataset.crops):
            results.append(result)
            report(len(results))
    unreadable = [each for each in results if isinstance(each, str)]
    if not (outcomes := [each for each in results if not isinstance(each, str)]):
        raise ScenetextError(f"No scene of {dataset.name} can be read. First: {unreadable[0]}.")
    names = scanner.model.name, scanner.detector.name, dataset.name
    return SceneScore(*names, outcomes, unreadable, dataset.note)

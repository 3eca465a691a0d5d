"""`eval`: which task is scored, and with which models."""

from typing import Any

from scenetext.core.errors import UsageError
from scenetext.recognizer.datasets import holds_scenes, task_of
from scenetext.recognizer.evaluation.judge import evaluate
from scenetext.recognizer.evaluation.scenes import SceneScore, evaluate_scenes
from scenetext.recognizer.evaluation.score import Score
from scenetext.recognizer.reading.model import choose_model
from scenetext.recognizer.scanning.scanner import choose_scanner
from scenetext.recognizer.tasks import LINES


def score_dataset(
    dataset: str,
    words: bool,
    scenes: bool,
    model: str | None,
    detector: str | None,
    classes: int,
    **how: Any,
) -> Score | SceneScore:
    """It is told its task, or takes that of the model that it is given, or of the data."""
    if scenes or detector or (holds_scenes(dataset) and not words):
        if words or classes != 62:
            raise UsageError("--words and --classes are for crops, and not for scenes.")
        return evaluate_scenes(choose_scanner(model, detector), dataset, **how)
    task = LINES if words else task_of(dataset) if model in (None, "pretrained") else None
    return evaluate(choose_model(model, task), dataset, classes=classes, **how)

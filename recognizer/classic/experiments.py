"""The published experiments. Each is the built-in recipe of its name, scored on one data set."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from scenetext.core.console import log
from scenetext.core.errors import UsageError
from scenetext.core.storage import digest, write_json
from scenetext.recognizer.classic.protocol import prepare_views
from scenetext.recognizer.datasets import open_dataset
from scenetext.recognizer.datasets.crop import Dataset
from scenetext.recognizer.evaluation.judge import Scorer
from scenetext.recognizer.reading.model import Model
from scenetext.recognizer.training.recipe import Recipe, load_recipe
from scenetext.recognizer.training.run import train

BINARISATIONS = 10  # of each ICDAR 2003 crop
RESULT, CURVES = "result.json", "curves.png"


@dataclass(frozen=True)
class Experiment:
    name: str
    published_error: float | None  # percent; None where the figure is lost
    summary: str

    @property
    def dataset(self) -> str:
        return self.name.partition("-")[0]


EXPERIMENTS = (
    Experiment("mnist-sigmoid", 2.01, "perceptron, sigmoid"),
    Experiment("mnist-sigmoid-dropout", 1.89, "perceptron, sigmoid, dropout"),
    Experiment("mnist-tanh", 1.96, "perceptron, tanh"),
    Experiment("mnist-tanh-dropout", 1.62, "perceptron, tanh, dropout"),
    Experiment("mnist-relu", 1.91, "perceptron, ReLU"),
    Experiment("mnist-relu-dropout", 1.90, "perceptron, ReLU, dropout"),
    Experiment("mnist-rprop", 3.71, "perceptron, trained by Rprop"),
    Experiment("mnist-cnn", 0.74, "convolutional network"),
    Experiment("icdar2011-base", 18.6, "62 classes, base network"),
    Experiment("icdar2011-fewer-glyphs", 20.8, "2,397 training glyphs"),
    Experiment("icdar2011-small-batch", 19.5, "batches of 10"),
    Experiment("icdar2011-relu", 23.7, "ReLU in the convolutions, linear pooling"),
    Experiment("icdar2011-more-maps", 19.1, "32 and 64 maps"),
    Experiment("icdar2011-dropout", 22.6, "dropout after the last convolution"),
    Experiment("icdar2011-sparse", 19.4, "sparse connections into the second convolution"),
    Experiment("icdar2011-7x7", 19.6, "7×7 first kernel"),
    Experiment("icdar2011-max-pooling", 20.1, "max pooling"),
    Experiment("icdar2011-51-aspect", 5.2, "51 classes, aspect-preserving"),
    Experiment("icdar2011-51-stretch", 6.5, "51 classes, stretched"),
    Experiment("icdar2011-51-moment", None, "51 classes, moment-based (published as 8.x)"),
    Experiment("icdar2011-51-narrow", 7.9, "51 classes, with glyphs of height:width 3:1"),
    Experiment("icdar2003-62", 25.5, "62 classes, any threshold"),
    Experiment("icdar2003-36", 16.2, "36 classes, any threshold"),
)


class Result(msgspec.Struct, frozen=True):
    """Errors are in percent."""

    name: str
    published_error: float | None
    error: float  # by the published protocol
    plain_error: float
    best_epoch: int
    epochs: int
    samples: int
    seconds: float
    note: str
    folder: str


class _Record(msgspec.Struct, frozen=True):
    recipe: str  # a digest: a result holds only for the settings that gave it
    result: Result
    test_losses: list[float]
    test_errors: list[float]


def select(names: Sequence[str]) -> list[Experiment]:
    by_name = {experiment.name: experiment for experiment in EXPERIMENTS}
    for name in names:
        if name not in by_name:
            raise UsageError(f"Unknown experiment {name!r}. See `scenetext reproduce --list`.")
    return [by_name[name] for name in dict.fromkeys(names or by_name)]


def reproduce(
    experiments: Sequence[Experiment], out: Path, overrides: Mapping[str, Any]
) -> Iterator[Result]:
    """A run with `overrides` gets a folder of its own, beside the unchanged one."""
    open_once = cache(open_dataset)
    for experiment in experiments:
        recipe = load_recipe(experiment.name, overrides)
        folder = out / (experiment.name + (f"-{digest(overrides)[:6]}" if overrides else ""))
        if result := _finished(folder, recipe):
            log.info("%s is already finished.", experiment.name)
        else:
            log.info("Running %s.", experiment.name)
            result = _run(experiment, recipe, open_once(experiment.dataset), folder)
        yield result


def _finished(folder: Path, recipe: Recipe) -> Result | None:
    try:
        record = msgspec.json.decode((folder / RESULT).read_bytes(), type=_Record)
    except FileNotFoundError, msgspec.DecodeError:
        return None
    return record.result if record.recipe == digest(recipe) else None


def _run(experiment: Experiment, recipe: Recipe, dataset: Dataset, folder: Path) -> Result:
    from scenetext.recognizer.evaluation.charts import training_curves

    started = time.monotonic()
    binarisations = BINARISATIONS if experiment.dataset == "icdar2003" else 1
    views = prepare_views(dataset, recipe.generate.normalization, binarisations)
    measures: list[tuple[float, float]] = []
    trained = train(
        recipe,
        folder / "model",
        force=True,
        after_epoch=lambda learner: measures.append(views.measure(learner)),
    )
    losses, errors = map(list, zip(*measures, strict=True))
    # Crops outside the alphabet count as errors, as they were published.
    right = Scorer(Model(folder / "model")).score(dataset).is_right.sum()
    result = Result(
        experiment.name,
        experiment.published_error,
        error=round(100 * min(errors), 2),
        plain_error=round(100 * float(1 - right / len(dataset.crops)), 2),
        best_epoch=errors.index(min(errors)) + 1,
        epochs=len(errors),
        samples=len(dataset.crops),
        seconds=round(time.monotonic() - started),
        note=dataset.note,
        folder=str(folder),
    )
    figure = training_curves(trained.record.history, measures, experiment.published_error)
    figure.suptitle(f"{experiment.name}: {experiment.summary}")
    figure.savefig(folder / CURVES)
    write_json(folder / RESULT, _Record(digest(recipe), result, losses, errors))
    return result

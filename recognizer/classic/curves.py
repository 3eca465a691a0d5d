"""An experiment's loss and error, epoch by epoch."""

from collections.abc import Sequence
from pathlib import Path

from recognizer.classic.experiments import Experiment
from recognizer.description import Epoch
from recognizer.plots import training_curves


def plot_curves(
    path: Path,
    experiment: Experiment,
    history: Sequence[Epoch],
    test_losses: Sequence[float],
    test_errors: Sequence[float],
) -> None:
    figure = training_curves(history)
    figure.suptitle(f"{experiment.name}: {experiment.summary}")
    loss, error = figure.axes
    epochs = range(1, len(history) + 1)
    loss.plot(epochs, test_losses, marker=".", label="test")
    error.plot(epochs, [100 * share for share in test_errors], marker=".", label="test")
    if experiment.published_error:
        error.axhline(experiment.published_error, color="grey", linestyle="--", label="published")
    loss.legend()
    error.legend()
    figure.savefig(path)

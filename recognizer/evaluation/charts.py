"""Charts of a training run and of a score."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from scenetext.recognizer.evaluation.score import Score
from scenetext.recognizer.models.record import Epoch


def training_curves(
    history: Sequence[Epoch], test: Sequence[tuple[float, float]] = (), goal: float | None = None
) -> Figure:
    """`test` has a loss and an error for each epoch, and `goal` is a published error in percent."""
    figure = Figure((9, 3.2), layout="constrained")
    loss, error = figure.subplots(1, 2)
    training = [(epoch.loss, epoch.error) for epoch in history]
    validation = [(epoch.validation_loss, epoch.validation_error) for epoch in history]
    for name, curve in (("training", training), ("validation", validation), ("test", test)):
        for axes, values in zip(
            (loss, error), np.reshape(curve, (-1, 2)).T * [[1], [100]], strict=True
        ):
            axes.plot(range(1, len(curve) + 1), values, marker=".", label=name if curve else None)
    if goal:
        error.axhline(goal, color="grey", linestyle="--", label="published")
    for axes, name in ((loss, "loss"), (error, "error, %")):
        axes.set(xlabel="epoch", ylabel=name, ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
        axes.legend()
    return figure


def coverage_curve(score: Score) -> Figure:
    """Accuracy on the crops still answered, as the least confident are left out."""
    order = np.argsort(-score.confidences, kind="stable")
    answered = np.arange(1, len(order) + 1)
    accuracy = score.is_right[order].cumsum() / answered
    shown = np.unique(np.linspace(len(order) // 50, len(order) - 1, 200).astype(int))
    figure = Figure((5, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(100 * answered[shown] / len(order), 100 * accuracy[shown])
    axes.set(xlabel="coverage: crops answered, %", ylabel="accuracy on those, %", xlim=(0, 100))
    axes.grid(alpha=0.3)
    return figure

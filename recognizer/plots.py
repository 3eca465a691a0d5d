"""Charts of a training run and of a score."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from recognizer.description import Epoch
from recognizer.score import Score


def training_curves(history: Sequence[Epoch]) -> Figure:
    figure = Figure((9, 3.2), layout="constrained")
    loss, error = figure.subplots(1, 2)
    epochs = range(1, len(history) + 1)
    loss.plot(epochs, [epoch.loss for epoch in history], marker=".", label="training")
    loss.plot(epochs, [e.validation_loss for e in history], marker=".", label="validation")
    error.plot(epochs, [100 * epoch.error for epoch in history], marker=".", label="training")
    error.plot(epochs, [100 * e.validation_error for e in history], marker=".", label="validation")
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

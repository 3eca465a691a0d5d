"""K-fold cross-validation over the real crops of a run."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.recognizer.engine.devices import Device
from scenetext.recognizer.engine.learner import start_learner
from scenetext.recognizer.engine.loop import Run
from scenetext.recognizer.training.feed import Feed
from scenetext.recognizer.training.plan import Plan


def cross_validate(plan: Plan, device: Device) -> list[float]:
    """The accuracy on each fold of a network trained afresh on the others."""
    accuracies = []
    for number, feed in enumerate(fold_feeds(plan.feed), 1):
        log.info("Fold %d of %d", number, feed.settings.folds)
        learner = start_learner(plan.record, feed, device)
        # The run's own validation crops choose the epoch, so the fold stays unseen.
        Run(
            learner, replace(feed, validation=plan.feed.validation), 60 * feed.settings.minutes
        ).fit()
        accuracies.append(1 - learner.measure(feed.validation).error)
    return accuracies


def fold_feeds(feed: Feed) -> Iterator[Feed]:
    """Feeds whose validation sets divide the training crops among them."""
    real, folds = feed.real, feed.settings.folds
    if not real or len(np.unique(real.groups)) < folds:
        raise ScenetextError(f"{folds} folds need at least {folds} labelled crops, from --data.")
    groups, group_of = np.unique(real.groups, return_inverse=True)
    fold_of = np.random.default_rng(feed.settings.seed).permutation(len(groups))[group_of] % folds
    for fold in range(folds):
        rest, held = real[np.flatnonzero(fold_of != fold)], real[np.flatnonzero(fold_of == fold)]
        yield replace(feed, real=rest, validation=held.data)

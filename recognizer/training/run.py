"""`train`: a recipe in, a model folder out."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from scenetext.core.console import log
from scenetext.core.output import output_folder, require_unused
from scenetext.core.priors import PRIOR
from scenetext.recognizer.models.description import (
    DESCRIPTION,
    EIGHT_BITS,
    ONNX,
    WEIGHTS,
    model_folder,
)
from scenetext.recognizer.models.record import Record
from scenetext.recognizer.training.plan import make_plan
from scenetext.recognizer.training.recipe import Recipe

if TYPE_CHECKING:
    from scenetext.recognizer.engine.learner import Learner

CHECKPOINT = ".checkpoint.npz"
_FILES = [DESCRIPTION, WEIGHTS, ONNX, EIGHT_BITS, PRIOR]


@dataclass(frozen=True)
class Trained:
    record: Record
    accuracy_before: float | None  # on the held-back real crops, when fine-tuning
    accuracy: float  # on the validation data
    validated: int  # how many crops those are
    fold_accuracies: list[float]
    objection: str  # why the model that it started from was kept, if it was


def train(
    recipe: Recipe,
    out: Path,
    force: bool = False,
    resume: bool = False,
    workers: int | None = None,
    after_epoch: Callable[[Learner], None] = lambda _: None,
) -> Trained:
    require_unused(out, force or resume)
    plan = make_plan(recipe)

    # Importing Keras takes seconds, so every mistake that can be found without it comes first.
    from scenetext.recognizer.engine.course import follow
    from scenetext.recognizer.engine.devices import choose_device
    from scenetext.recognizer.engine.folds import cross_validate
    from scenetext.recognizer.engine.learner import start_learner
    from scenetext.recognizer.engine.store import save_model

    device = choose_device(recipe.train)
    plan = plan.on_device(str(device), device.replicas * bool(device.gpu), workers)
    record = plan.record
    same_run = replace(record, device="")
    with (
        output_folder(out, _FILES, same_run, force, resume) as staging,
        device.active(),
    ):
        log.info("Training on %s. Validating on %s.", device, record.validated_on)
        folds = cross_validate(plan, device) if recipe.train.folds > 1 else []
        learner = start_learner(record, plan.feed, device)
        outcome = follow(plan, learner, staging / CHECKPOINT, after_epoch)
        history = outcome.history
        record = replace(record, history=history, temperature=outcome.temperature)
        is_last = recipe.train.keep == "last" and not recipe.train.patience
        error = (
            history[-1].validation_error if is_last else min(e.validation_error for e in history)
        )
        if outcome.objection:
            parent = model_folder(recipe.train.init, plan.task.name)
            for name in filter(lambda name: (parent / name).exists(), _FILES):
                shutil.copyfile(parent / name, staging / name)
        else:
            record = save_model(staging, learner.network, record, plan.prior)
    count = int(plan.feed.validation.has_known_text.sum())
    return Trained(record, outcome.accuracy_before, 1 - error, count, folds, outcome.objection)

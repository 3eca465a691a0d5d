"""`train`: a recipe in, a model folder out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import astuple, replace

from fontgen.console import log
from fontgen.output import output_folder, require_unused
from fontgen.privacy import change_paths, concealed
from recognizer.description import DESCRIPTION, ONNX, WEIGHTS, Description
from recognizer.plan import make_plan
from recognizer.recipe import Recipe

if TYPE_CHECKING:
    from recognizer.training.learner import Learner

CHECKPOINT = ".checkpoint.npz"


@dataclass(frozen=True)
class Trained:
    description: Description
    accuracy_before: float | None  # on the held-back real crops, when fine-tuning
    accuracy: float  # on the validation data
    fold_accuracies: list[float]


def train(
    recipe: Recipe,
    out: Path,
    force: bool = False,
    resume: bool = False,
    workers: int | None = None,
    after_epoch: Callable[["Learner"], None] = lambda _: None,
) -> Trained:
    require_unused(out, force or resume)
    plan = make_plan(recipe)

    # Importing Keras takes seconds, so every mistake that can be found without it comes first.
    from recognizer.training.devices import choose_device
    from recognizer.training.loop import Run
    from recognizer.training.start import start_learner
    from recognizer.training.store import save_model

    device = choose_device(recipe.train)
    plan = plan.on_device(str(device), device.replicas * bool(device.gpu), workers)
    description = plan.description
    same_run = replace(description, device="")
    with (
        output_folder(out, [DESCRIPTION, WEIGHTS, ONNX], same_run, force, resume) as staging,
        device.active(),
    ):
        log.info("Training on %s. Validating on %s.", device, description.validated_on)
        folds = []
        if recipe.train.folds > 1:
            from recognizer.classic.folds import cross_validate

            folds = cross_validate(plan, device)

        learner = start_learner(description, plan.feed, device)
        before = None
        if recipe.train.init and plan.held_back:
            before = 1 - learner.measure(plan.held_back).error
        budget = 60 * recipe.train.minutes
        history = Run(learner, plan.feed, budget, staging / CHECKPOINT, after_epoch).fit()

        temperature = learner.temperature(plan.calibration)
        generate, _, train = astuple(description.recipe)
        recorded = Recipe(
            change_paths(generate, concealed), description.network, change_paths(train, concealed)
        )
        description = replace(
            description, recipe=recorded, history=history, temperature=temperature
        )
        accuracy = 1 - learner.measure(plan.feed.validation).error
        description = save_model(staging, learner.network, description)
    return Trained(description, before, accuracy, folds)

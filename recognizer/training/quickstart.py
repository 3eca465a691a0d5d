"""`quickstart`: generate, train and evaluate a small model, in a folder of its own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scenetext.core.console import log
from scenetext.core.output import require_unused
from scenetext.fontgen.formats.write import write_dataset
from scenetext.recognizer.datasets.named import NotFoundError
from scenetext.recognizer.evaluation.judge import evaluate
from scenetext.recognizer.evaluation.score import Score
from scenetext.recognizer.reading.model import Model
from scenetext.recognizer.training.idle import generating_rules, refuse_idle, training_rules
from scenetext.recognizer.training.recipe import load_recipe
from scenetext.recognizer.training.run import train


def quickstart(out: Path, force: bool, overrides: Mapping[str, Any]) -> Score:
    require_unused(out, force)
    data, folder = out / "data", out / "model"
    recipe = load_recipe("quickstart", {"train.data": [str(data)], **overrides})
    rules = [*generating_rules(recipe.generate), *training_rules(recipe, True, real=False)]
    refuse_idle(overrides, recipe, load_recipe("quickstart"), rules)
    log.info("1/3 Rendering characters from fonts into %s", data)
    write_dataset(recipe.generate, data, force=force)
    log.info("2/3 Training %s", folder)
    train(recipe, folder, force=force)
    log.info("3/3 Scoring it. To use it: scenetext predict IMAGE --model %s", folder)
    model = Model(folder)
    try:
        return evaluate(model, "icdar2003")
    except NotFoundError as error:
        log.warning("%s\nScoring on unseen fonts instead.", error)
        return evaluate(model, str(data))

"""Settings that would have no effect, which are refused so that nobody relies on them."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from fontgen.errors import UsageError
from fontgen.settings import Generation, flat
from recognizer.recipe import ClassicNet, Recipe

# Whether it applies; the keys or tables that are then idle; and the reason.
Rule = tuple[object, str, str]


def refuse_idle(keys: Iterable[str], asked: Recipe, anyway: Recipe, rules: Iterable[Rule]) -> None:
    """`keys` are those that the user wrote. One may repeat what holds `anyway`."""
    wanted, holding = _values(asked), _values(anyway)
    changed = [key for key in keys if wanted.get(key) != holding.get(key)]
    for applies, idle, reason in rules:
        for key in changed if applies else ():
            if any(f"{key}.".startswith(f"{name}.") for name in idle.split()):
                raise UsageError(f"{key} has no effect {reason}. Leave it out.")


def generating_rules(settings: Generation) -> Iterator[Rule]:
    text = "generate.wordlist generate.pattern generate.other_text network.context"
    yield not settings.words, text, "on single characters"
    yield settings.words, "generate.natural_frequencies", "on words"
    yield settings.chars, "generate.charset", "beside generate.chars"
    yield settings.backgrounds, "generate.effects.texture", "on --backgrounds"
    steps = " ".join(
        f"generate.normalization.{s}" for s in ("margin", "trim", "binarize", "isolate")
    )
    yield settings.normalization.method == "none", steps, "without normalisation"


def training_rules(recipe: Recipe, generated: bool, real: bool) -> Iterator[Rule]:
    train, net = recipe.train, recipe.network
    yield not real, "train.augment train.validation_share", "without real crops"
    yield not (real and generated), "train.real_share", "unless real and generated crops are mixed"
    yield train.schedule != "stepped", "train.step_factors train.step_epochs", "on this schedule"
    yield (
        train.optimizer not in ("muon", "sgd"),
        "train.momentum train.weight_decay",
        "on this optimizer",
    )
    yield train.init, "network train.pretrain_epochs", "with --init, whose network is kept"
    convolutional = (
        "kernels",
        "pooling",
        "sparse",
        "pooling_activation",
        "convolution_activation",
        "convolution_dropout",
    )
    is_perceptron = isinstance(net, ClassicNet) and not net.maps
    yield (
        is_perceptron,
        " ".join(f"network.{name}" for name in convolutional),
        "without network.maps",
    )


def _values(recipe: Recipe) -> dict[str, Any]:
    return flat(msgspec.to_builtins(recipe))

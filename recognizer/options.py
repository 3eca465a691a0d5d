"""Command-line options as changes to a recipe."""

import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from fontgen.errors import UsageError
from fontgen.settings import width_for
from recognizer.datasets import DEFAULT_DATA, generated_folder, holds_words
from recognizer.description import model_folder, read_description
from recognizer.recipe import Recipe, load_recipe

_KEYS = {
    "count": "generate.count",
    "fonts": "generate.fonts",
    "trust": "generate.trust",
    "charset": "generate.charset",
    "chars": "generate.chars",
    "words": "generate.words",
    "wordlist": "generate.wordlist",
    "pattern": "generate.pattern",
    "backgrounds": "generate.backgrounds",
    "normalize": "generate.normalization.method",
    "binarize": "generate.normalization.binarize",
    "height": "generate.normalization.height",
    "data": "train.data",
    "stream": "train.stream",
    "init": "train.init",
    "device": "train.device",
    "minutes": "train.minutes",
}
_INHERITED = ("fonts", "trust", "wordlist", "pattern", "other_text", "backgrounds", "effects")


def recipe_from(
    recipe: str | None = None,
    settings: Iterable[str] = (),
    seed: int | None = None,
    in_colour: bool = False,
    base: Mapping[str, Any] = {},
    **options: Any,
) -> Recipe:
    """Options that were not given are None or empty. `in_colour` crops are not normalised.

    From weakest to strongest: the recipe, `base`, the options, and `--set`.
    """
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if "charset" in given and "chars" in given:
        raise UsageError("Give either --charset or --chars, not both.")
    if not given.get("chars", "unset").strip():
        raise UsageError("--chars is empty. List the characters of the alphabet.")
    if "wordlist" in given or "pattern" in given:
        given["words"] = True
    changes = dict(base) | {_KEYS[name]: value for name, value in given.items()}
    if "charset" in given:
        changes["generate.chars"] = ""
    recipe = recipe or ("words" if "words" in given else "default")
    words = load_recipe(recipe).generate.words
    if "height" in given or ("words" in given and not words):
        changes["generate.normalization.width"] = width_for(
            given.get("height", 32), words or "words" in given
        )
    if seed is not None:
        changes |= {"generate.seed": seed, "train.seed": seed}
    if in_colour and "binarize" not in given:
        changes.setdefault(_KEYS["normalize"], "none")
    return load_recipe(recipe, changes | parse_settings(settings))


def training_recipe_from(recipe: str | None, **options: Any) -> Recipe:
    """As `recipe_from`, but the data and the model to start from choose the default recipe."""
    asked = recipe_from(recipe, **options)
    training = asked.train
    names = training.data or (() if training.stream else (str(DEFAULT_DATA),))
    parent = None
    words = asked.generate.words or (bool(names) and holds_words(names[0]))
    if training.init:
        parent = read_description(model_folder(training.init, words))
        words = parent.words or asked.generate.words

    is_stored = any(map(generated_folder, names))
    draws = not is_stored and (training.stream or parent)
    unused = () if draws else ("count", "fonts", "trust", "backgrounds", "wordlist", "pattern")
    for name in unused + (("normalize", "binarize", "height") if is_stored or parent else ()):
        if options[name]:
            raise UsageError(f"--{name} has no effect with this --data or --init. Leave it out.")

    options["words"] = words or None
    if parent and not recipe:
        # To remember what it knew, a model must keep seeing the samples that it learnt from.
        inherited = msgspec.to_builtins(parent.recipe.generate)
        options["base"] = {f"generate.{k}": v for k, v in inherited.items() if k in _INHERITED}
        recipe = "finetune-words" if words else "finetune"
    return recipe_from(recipe, **options)


def scores_words(dataset: str, words: bool, model: str | None) -> bool:
    """Whether `eval` is about words: it is told so, or the model or the data leave no choice."""
    if words or model not in (None, "pretrained"):
        return words or read_description(model_folder(model or "")).words
    return holds_words(dataset)


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` pairs as typed. A value that is not TOML is a string."""
    changes = {}
    for text in settings:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise UsageError(f"Expected KEY=VALUE, such as train.learning_rate=0.05; got {text!r}.")
        try:
            changes[key] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            changes[key] = value
    return changes

"""Command-line options as changes to a recipe."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from fontgen.alphabets import refuse_ranges
from fontgen.errors import ScenetextError, UsageError
from fontgen.settings import Generation
from recognizer.datasets import generated_folder, holds_words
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
    defaults: Mapping[str, Any] = {},
    **options: Any,
) -> Recipe:
    """Options that were not given are None or empty.

    From weakest to strongest: `defaults`, the recipe, the options, and `--set`.
    """
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if "charset" in given and "chars" in given:
        raise UsageError("Give either --charset or --chars, not both.")
    if "chars" in given:
        _check_chars(given["chars"])
    if "wordlist" in given or "pattern" in given:
        given["words"] = True
    changes = {_KEYS[name]: value for name, value in given.items()}
    if "charset" in given:
        changes["generate.chars"] = ""
    if seed is not None:
        changes |= {"generate.seed": seed, "train.seed": seed}
    recipe = recipe or ("words" if "words" in given else "default")
    return load_recipe(recipe, changes | parse_settings(settings), defaults)


def _check_chars(chars: str) -> None:
    if not chars.strip():
        raise UsageError("--chars is empty. List the characters of the alphabet.")
    if chars.endswith(".txt"):
        raise UsageError(f'--chars takes the characters themselves. Try --chars "$(cat {chars})".')
    refuse_ranges("--chars", chars)


def generation_from(form: str, **options: Any) -> Generation:
    """For `gen-fonts`. Pictures are left in colour, unless the settings ask for more."""
    asked = recipe_from(**options).generate
    if form == "arrays" or asked.normalization.binarize:
        return asked
    return recipe_from(defaults={_KEYS["normalize"]: "none"}, **options).generate


def training_recipe_from(recipe: str | None, **options: Any) -> Recipe:
    """As `recipe_from`, but the data and the model to start from choose the defaults."""
    asked = recipe_from(recipe, **options)
    training, names = asked.train, asked.train.data_names
    seems_words = asked.generate.words or (bool(names) and holds_words(names[0]))
    parent = read_description(model_folder(training.init, seems_words)) if training.init else None

    is_stored = any(map(generated_folder, names))
    draws = not is_stored and (training.stream or parent)
    unused = () if draws else ("count", "fonts", "trust", "backgrounds", "wordlist", "pattern")
    for name in unused + (("normalize", "binarize", "height") if is_stored or parent else ()):
        if options[name]:
            raise UsageError(f"--{name} has no effect with this --data or --init. Leave it out.")

    words = (parent.words or asked.generate.words) if parent else seems_words
    options["words"] = words or None
    if not parent:
        return recipe_from(recipe, **options)
    recipe = recipe or ("finetune-words" if words else "finetune")
    tuning = recipe_from(recipe, defaults=_inherited(parent.recipe), **options)
    if draws:
        _require_inherited_files(tuning.generate, parent.recipe.generate)
    return tuning


def _inherited(parent: Recipe) -> dict[str, Any]:
    """To remember what it knew, a model must keep seeing the samples that it learnt from."""
    generation = msgspec.to_builtins(parent.generate)
    kept = {f"generate.{name}": generation[name] for name in _INHERITED}
    return kept | {"train.classes": parent.train.classes}


def _require_inherited_files(own: Generation, parent: Generation) -> None:
    def paths(of: Generation) -> set[str]:
        return {*of.fonts, *of.trust, of.wordlist, of.backgrounds} - {"", "default", "system"}

    for path in sorted(paths(own) & paths(parent)):
        if not Path(path).expanduser().exists():
            raise ScenetextError(
                f"The --init model was trained with {path}, which is not here. Work in the folder "
                "where it was trained, or give its place anew, as with --fonts."
            )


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

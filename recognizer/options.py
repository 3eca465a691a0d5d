"""Command-line options as changes to a recipe."""

import tomllib
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from fontgen.errors import UsageError
from fontgen.settings import width_for
from recognizer.datasets import DEFAULT_DATA, holds_words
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


def recipe_from(
    recipe: str | None = None,
    settings: Iterable[str] = (),
    seed: int | None = None,
    in_colour: bool = False,
    **options: Any,
) -> Recipe:
    """Options that were not given are None or empty. `in_colour` crops are not normalised."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if "charset" in given and "chars" in given:
        raise UsageError("Give either --charset or --chars, not both.")
    if not given.get("chars", "unset").strip():
        raise UsageError("--chars is empty. List the characters of the alphabet.")
    if "wordlist" in given or "pattern" in given:
        given["words"] = True
    changes = {_KEYS[name]: value for name, value in given.items()}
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
    words = any(options[name] for name in ("words", "wordlist", "pattern")) or _brings_words(
        options
    )
    if words:
        options["words"] = True
    finetune = "finetune-words" if words else "finetune"
    result = recipe_from(recipe or (finetune if options["init"] else None), **options)
    training, generation = result.train, result.generate
    if training.init and not recipe and not options["fonts"]:
        # To remember what it knew, a model must see the fonts that it learnt from.
        known = read_description(model_folder(training.init, words)).recipe.generate
        generation = replace(generation, fonts=known.fonts, trust=known.trust + generation.trust)
    if not training.stream and not (training.init and training.data):
        for name in ("count", "fonts", "trust", "backgrounds", "wordlist", "pattern"):
            if options[name]:
                raise UsageError(f"--{name} is for the generator. Add --stream, or use gen-fonts.")
    if training.init or not (training.stream or training.data):
        for name in ("normalize", "binarize", "height"):
            if options[name]:
                raise UsageError(f"--{name} is fixed by the --init model or the generated data.")
    return replace(result, generate=generation)


def scores_words(dataset: str, words: bool, model: str | None) -> bool:
    """Whether `eval` is about words: it is told so, or the model or the data leave no choice."""
    if words or model not in (None, "pretrained"):
        return words or read_description(model_folder(model or "")).words
    return holds_words(dataset)


def _brings_words(options: dict[str, Any]) -> bool:
    """Whether the model to start from, or else the first data set, is of words."""
    if options["init"] not in (None, "pretrained"):
        return read_description(model_folder(options["init"])).words
    names = options["data"] or ([] if options["stream"] else [str(DEFAULT_DATA)])
    return bool(names) and holds_words(names[0])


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

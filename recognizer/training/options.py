"""Command-line options as changes to a recipe."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from scenetext.core.alphabets import refuse_ranges
from scenetext.core.errors import ScenetextError, UsageError
from scenetext.core.settings import flat
from scenetext.fontgen.formats.manifest import read_manifest
from scenetext.fontgen.generator import for_other_tools
from scenetext.fontgen.privacy import change_paths, revealed
from scenetext.fontgen.settings import PHOTOGRAPH_SIDE, Generation
from scenetext.fontgen.typefaces.sources import SOURCES
from scenetext.recognizer.datasets import generated_folder, task_of
from scenetext.recognizer.datasets.loading import readable
from scenetext.recognizer.models.description import is_shipped, model_folder
from scenetext.recognizer.models.record import Record, read_record
from scenetext.recognizer.tasks import CHARACTERS, LINES, SCENES, TASKS, Task
from scenetext.recognizer.training.idle import generating_rules, refuse_idle, training_rules
from scenetext.recognizer.training.recipe import Recipe, Training, read_recipe, settle
from scenetext.recognizer.training.unlabelled import unlabelled_set

_KEYS = {  # by option
    **{name: f"train.{name}" for name in Training.__struct_fields__},
    **{name: f"generate.{name}" for name in Generation.__struct_fields__},
    **{name: f"generate.normalization.{name}" for name in ("binarize", "height")},
    "normalize": "generate.normalization.method",
}
_INHERITED = ("fonts", "added_fonts", "trust", "backgrounds", "effects")
_INHERITED_FOR_WORDS = (
    "language",
    "language_shares",
    "wordlist",
    "pattern",
    "prose",
    "other_text",
    "strangers",
    "non_characters",
    "bands",
    "panel",
)
_INPUT = "generate.normalization.(?!width|narrowest|squeeze)"  # that a model is bound to
_DRAWING = "generate.(?!charset|chars|words|scenes|normalization).*"


class Request(NamedTuple):
    """What a command line asks for, in flat keys."""

    recipe: str | None
    changes: dict[str, Any]  # by options and `--set`
    settings: dict[str, Any]  # the recipe's, with those
    own_keys: list[str]  # that the user wrote


def request_from(
    recipe: str | None = None, settings: Iterable[str] = (), seed: int | None = None, **options: Any
) -> Request:
    """Options that were not given are None or empty. They beat the recipe, and `--set` them."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if "charset" in given and "chars" in given:
        raise UsageError("Give either --charset or --chars, not both.")
    if "chars" in given:
        _check_chars(given["chars"])
    if "charset" in given or "chars" in given:
        given = {"charset": "", "chars": ""} | given
    changes = {_KEYS[name]: value for name, value in given.items()} | parse_settings(settings)
    seeds = {} if seed is None else {"generate.seed": seed, "train.seed": seed}
    whole, own = (read_recipe(recipe or "default", own_only) for own_only in (False, True))
    return Request(recipe, changes, whole | seeds | changes, [*own, *changes])


def _check_chars(chars: str) -> None:
    if not chars.strip():
        raise UsageError("--chars is empty. List the characters of the alphabet.")
    if chars.endswith(".txt"):
        raise UsageError(f'--chars takes the characters themselves. Try --chars "$(cat {chars})".')
    refuse_ranges("--chars", chars)


def generation_from(form: str, **options: Any) -> Generation:
    """For `gen-fonts`. Pictures are left in colour, unless the settings ask for more."""
    request, is_arrays = request_from(**options), form == "arrays"
    in_colour = not is_arrays and not request.settings.get(_KEYS["binarize"])
    implied: dict[str, Any] = {_KEYS["normalize"]: "none"} if in_colour else {}
    if request.settings.get("generate.scenes"):
        implied = {} if is_arrays else {_KEYS["height"]: PHOTOGRAPH_SIDE}
    recipe = settle(implied | request.settings)
    usual = settle(
        {"generate.words": recipe.generate.words, "generate.scenes": recipe.generate.scenes}
    )
    if not is_arrays:
        usual = replace(usual, generate=for_other_tools(usual.generate))
    rules = [
        *generating_rules(recipe.generate),
        (
            not is_arrays,
            "generate.(hold_out|non_characters|strangers|bands)",
            f"on --format {form}",
        ),
    ]
    # A recipe may serve `train` too, but this command line does not.
    refuse_idle(request.changes, recipe, usual, [(True, "(network|train).*", "on gen-fonts")])
    refuse_idle(request.own_keys, recipe, usual, rules)
    return recipe.generate


def training_recipe_from(**options: Any) -> Recipe:
    """For `train`. The data and the model to start from choose the defaults."""
    request = request_from(**options)
    asked = settle(request.settings)
    language = () if asked.generate.scenes else asked.generate.language
    if (asked.generate.scenes or language) and not asked.train.data:
        request.settings.setdefault("train.stream", True)
    if language and not asked.train.unlabelled and _suits_the_shipped_model(asked):
        request.settings.setdefault("train.init", "pretrained")
    asked = settle(request.settings)
    init, names = asked.train.init, asked.train.data_names
    task = TASKS[asked.generate.task]
    if names and not asked.generate.scenes:
        task = max(task, task_of(names[0]), key=list(TASKS.values()).index)
    elif asked.train.unlabelled and task is CHARACTERS and init == "pretrained":
        task = _task_of_pictures(asked.train.unlabelled)
    parent = read_record(model_folder(init, task.name)) if init else None
    stored = [read_manifest(folder) for folder in map(generated_folder, names) if folder]

    defaults: dict[str, Any] = {}
    if parent:
        task = TASKS[
            parent.task if parent.words or not asked.generate.words else asked.generate.task
        ]
        defaults = _inherited(parent, is_shipped(init))
        if language not in ((), parent.generation.language):  # a new start, and no fine-tuning
            defaults = {key: value for key, value in defaults.items() if re.match(_INPUT, key)}
        elif not request.recipe:
            defaults |= read_recipe(task.tuning_recipe)
    words = task is not CHARACTERS
    defaults |= {"generate.words": words, "generate.scenes": task is SCENES}
    recipe, anyway = settle(defaults | request.settings), settle(defaults)
    if parent:
        anyway = replace(anyway, network=parent.network)
    if stored:
        anyway = replace(anyway, generate=change_paths(stored[0].settings, revealed))

    draws = not stored and bool(asked.train.stream or parent)
    has_real = len(stored) < len(names) or bool(asked.train.unlabelled)
    rules = [
        *generating_rules(recipe.generate),
        *training_rules(recipe, draws or bool(stored), has_real),
        (stored, "generate.(?!chars|words|scenes).*", "on data that are generated already"),
        (not draws, _DRAWING, "without --stream or --init"),
        (draws and not recipe.generate.count, "train.passes", "on a stream without --count"),
        (
            parent and task is not SCENES,
            _INPUT + ".*",
            "with --init",
        ),
        (parent and not words, "generate.normalization.width", "with --init"),
    ]
    refuse_idle(request.own_keys, recipe, anyway, rules)
    if parent and draws:
        _require_inherited_files(recipe.generate, anyway.generate)
    return recipe


def _suits_the_shipped_model(recipe: Recipe) -> bool:
    """Whether it leaves the network and its input as they are."""
    own, usual = (flat(msgspec.to_builtins(r)) for r in (recipe, settle({"generate.words": True})))
    return all(own[key] == usual.get(key) for key in own if re.match(f"network|{_INPUT}", key))


def _task_of_pictures(folders: tuple[str, ...]) -> Task:
    """Crops of single characters are seldom wider than they are high."""
    crops = unlabelled_set(folders).crops
    shapes = readable(
        lambda batch: [e.pixels.shape for e in batch], crops[:: 1 + len(crops) // 50], folders[0]
    )
    return (
        LINES
        if median(shape[1] / shape[0] for each in shapes for shape in each) > 1.2
        else CHARACTERS
    )


def _inherited(parent: Record, ships: bool) -> dict[str, Any]:
    """To remember what it knew, a model must keep seeing the samples that it learnt from."""
    generation = msgspec.to_builtins(change_paths(parent.generation, revealed))
    kept = {name: generation[name] for name in _INHERITED + _INHERITED_FOR_WORDS * parent.words}
    if ships:  # the further fonts that it learnt from do not ship with it
        kept["fonts"] = [name for name in kept["fonts"] if name in SOURCES]
        if kept.get("wordlist"):  # nor do the words of the detector's other languages
            kept |= {"language": [], "language_shares": [], "wordlist": ""}
        kept["added_fonts"] = kept["added_fonts"] if len(kept["fonts"]) > 1 else None
    kept["normalization"] = msgspec.to_builtins(parent.normalization)
    training = {
        "classes": parent.classes,
        "detector": revealed(parent.detector),
        "searches": parent.searches,
    }
    return flat({"generate": kept, "train": training})


def _require_inherited_files(own: Generation, inherited: Generation) -> None:
    def paths(of: Generation) -> set[str]:
        return {*of.fonts, *of.trust, of.wordlist, of.backgrounds} - {"", *SOURCES}

    needed = sorted(paths(own) & paths(inherited))
    if lost := [path for path in needed if not Path(path).expanduser().exists()]:
        raise ScenetextError(
            f"The --init model was trained with {', '.join(lost)}, which cannot be found. Put "
            "that in the working folder, or give its place anew, as with --fonts."
        )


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
    return flat(changes)

"""From a recipe to the data, alphabet and network of one training run. Needs no Keras."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from fontgen.alphabets import CHARSETS, look_alikes, merge, spell, spell_out
from fontgen.console import log
from fontgen.errors import ScenetextError, UsageError
from fontgen.generator import CHUNK
from fontgen.glyphs import NOTHING, Labelled
from fontgen.parallel import cores
from fontgen.settings import Generation, Normalization
from fontgen.typefaces.pool import drawable
from recognizer.datasets import generated_folder, open_training_set
from recognizer.description import Description, Source, model_folder, read_description
from recognizer.feed import MAX_IN_MEMORY, Feed, fits_in_memory
from recognizer.real import Real, load_real
from recognizer.recipe import ConvNet, Recipe
from recognizer.synthetic import Stored, Streamed, Synthetic

_MARKS = 100  # a random sample of the crops: enough to notice a tenth of them in a data set


@dataclass(frozen=True)
class Plan:
    description: Description
    feed: Feed
    held_back: Labelled | None  # of the real crops
    calibration: Labelled

    def on_device(self, name: str, gpus: int, workers: int | None) -> "Plan":
        """A GPU takes larger batches, and every core to feed it. A CPU needs its cores to train."""
        settings = self.feed.settings
        is_large = not self.feed.real and not fits_in_memory(self.feed.size)
        if gpus and is_large:
            scale = max(1, min(settings.gpu_batch_scale * gpus, CHUNK // settings.batch_size))
            rate = settings.learning_rate * scale**0.5
            settings = replace(settings, batch_size=settings.batch_size * scale, learning_rate=rate)
        recipe = replace(self.description.recipe, train=settings)
        workers = workers or max(1, cores() if gpus else cores() // 8)
        feed = dataclasses.replace(self.feed, settings=settings, workers=workers)
        description = replace(self.description, recipe=recipe, device=name)
        return dataclasses.replace(self, description=description, feed=feed)


def make_plan(recipe: Recipe) -> Plan:
    training, generation, words = recipe.train, recipe.generate, recipe.generate.words
    parent = read_description(model_folder(training.init, words)) if training.init else None
    stored, names = _sort_data(recipe)
    _check_kind(recipe, stored, parent)
    normalization = _normalization(generation, stored, parent)

    given = generation.alphabet if generation.chars or generation.charset else None
    datasets = [open_training_set(name, words) for name in names]
    real = load_real(datasets, normalization, given, training.classes, words) if datasets else None
    alphabet = _alphabet(recipe, given, parent, stored, real)

    if parent:
        _report_new_characters(alphabet, parent)

    synthetic: Synthetic | None = stored
    generation = replace(generation, normalization=normalization)
    draws = not stored and (training.stream or parent)
    if draws and (chars := _to_draw(generation, alphabet, parent, real)):
        is_usual = chars == generation.alphabet
        synthetic = Streamed(generation if is_usual else replace(generation, chars=chars))

    origins = list(synthetic.origins) if synthetic else []
    held_back = None
    if real:
        real, held = real.split(training.validation_share, training.seed)
        marks = tuple(np.unique(real.groups)[:_MARKS].tolist())
        origins += [Source(Path(d.name).name, True, len(d.crops), marks=marks) for d in datasets]
        held_back = held.data if len(held) else None
    unseen = synthetic.validation() if synthetic else None
    if not (validation := held_back or unseen):
        raise ScenetextError("There are too few crops to hold any back. Add more of each class.")

    feed = Feed(synthetic, real, validation, training)
    _check_feasible(feed)
    network = parent.network if parent else recipe.network
    description = Description(
        alphabet="".join(dict.fromkeys(merge(alphabet + " " * words, training.classes))),
        words=words,
        has_blank=words or bool(unseen and NOTHING in unseen.labels),
        normalization=normalization,
        network=network,
        recipe=Recipe(synthetic.settings if synthetic else generation, network, training),
        trained_on=[*(parent.trained_on if parent else []), *origins],
        validated_on=_validation_name(held_back, origins),
        device="",
    )
    calibration = Labelled.join([part for part in (held_back, unseen) if part])
    if training.calibrate_on:
        tuning = [open_training_set(training.calibrate_on, words)]
        calibration = load_real(tuning, normalization, alphabet, training.classes, words).data
    return Plan(description, feed, held_back, calibration)


def _sort_data(recipe: Recipe) -> tuple[Stored | None, list[str]]:
    """The generated data sets, and the names of the real ones."""
    training = recipe.train
    folders, names = [], []
    for name in training.data_names:
        if folder := generated_folder(name):
            folders.append(folder)
        else:
            names.append(name)
    if folders and training.stream:
        raise UsageError(f"--stream replaces generated data such as {folders[0]}. Give only one.")
    return Stored(folders) if folders else None, names


def _check_kind(recipe: Recipe, stored: Stored | None, parent: Description | None) -> None:
    words = recipe.generate.words
    if any(each.words != words for each in (stored and stored.settings, parent) if each):
        raise UsageError(
            "Words and single characters do not mix. Check --data, --init and --words."
        )
    if words and not (isinstance(recipe.network, ConvNet) and recipe.train.loss == "cross-entropy"):
        raise UsageError("The published networks and losses read single characters, not words.")


def _normalization(
    generation: Generation, stored: Stored | None, parent: Description | None
) -> Normalization:
    normalization = (stored.settings if stored else generation).normalization
    if parent and stored and _shape(parent.normalization, parent) != _shape(normalization, parent):
        raise ScenetextError(
            "The generated data are not normalised as the --init model is. Use --stream instead."
        )
    if normalization.method == "none":
        raise UsageError("A network needs crops of one size. Leave out --normalize none.")
    if parent and parent.words:
        return replace(parent.normalization, width=normalization.width)
    return parent.normalization if parent else normalization


def _shape(normalization: Normalization, model: Description) -> Normalization:
    """A line recogniser takes any width."""
    return replace(normalization, width=96) if model.words else normalization


def _alphabet(
    recipe: Recipe,
    given: str | None,
    parent: Description | None,
    stored: Stored | None,
    real: Real | None,
) -> str:
    """Without the space. Unless one is `given`, it is whatever the model and the data bring."""
    if given and stored and (extra := "".join(c for c in stored.alphabet if c not in given)):
        raise UsageError(f"The generated data also hold {spell(extra)}. Generate them anew.")
    drawn = recipe.generate.alphabet if recipe.train.stream else ""
    alphabet = given or (_unmerged(parent) + recipe.generate.own_characters if parent else drawn)
    alphabet += (stored.alphabet if stored else "") + "".join(sorted(real.chars if real else []))
    return "".join(dict.fromkeys(alphabet.replace(" ", "")))


def _unmerged(parent: Description) -> str:
    """The model's alphabet, with the characters that it learnt under the class of another."""
    drawn = replace(parent.recipe.generate, wordlist="", pattern="").alphabet
    classes = parent.recipe.train.classes
    return parent.alphabet + "".join(c for c in drawn if merge(c, classes) in parent.alphabet)


def _report_new_characters(alphabet: str, parent: Description) -> None:
    merged = merge(alphabet, parent.recipe.train.classes)
    if new := "".join(char for char in merged if char not in parent.alphabet):
        log.info("Adding %d to the alphabet: %s", len(new), spell(new))
    # Such as a Latin A among Cyrillic labels, or a Cyrillic alphabet on top of the Latin one.
    old = set(alphabet) & set(parent.alphabet)
    if twins := "".join(char for char in new if old.intersection(look_alikes(char))):
        log.warning(
            "No picture tells %s from characters that the model has. Correct those labels, or "
            "list the alphabet that you need with --chars.",
            spell_out(twins),
        )


def _to_draw(
    generation: Generation, alphabet: str, parent: Description | None, real: Real | None
) -> str:
    """The alphabet, less what no font draws and real crops teach or have taught."""
    taught = real.chars if real else set()
    if parent and any(source.real for source in parent.trained_on):
        taught |= set(parent.alphabet) - set(CHARSETS["alnum"])
    spared = taught.intersection(alphabet)
    if spared:  # an audit takes time
        spared -= drawable(generation, alphabet)
    if spared:
        log.info("No font draws %s: only real crops teach it.", spell("".join(sorted(spared))))
    return "".join(char for char in alphabet if char not in spared)


def _check_feasible(feed: Feed) -> None:
    settings = feed.settings
    if not feed.size and not settings.minutes:
        raise UsageError("An endless stream needs a time limit. Give --minutes or --count.")
    if not settings.batch_size and feed.synthetic and not fits_in_memory(feed.size):
        raise UsageError(f"Full-batch training takes a --count of at most {MAX_IN_MEMORY:,}.")


def _validation_name(held_back: Labelled | None, origins: list[Source]) -> str:
    if held_back:
        return f"{len(held_back):,} real crops held back"
    if families := origins[0].fonts and origins[0].fonts.held_out_families:
        return f"font families kept out of training ({len(families)})"
    return "fresh samples of the training fonts"

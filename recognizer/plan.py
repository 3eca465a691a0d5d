"""From a recipe to the data, alphabet and network of one training run. Needs no Keras."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from fontgen.alphabets import merge, spell
from fontgen.console import log
from fontgen.errors import ScenetextError, UsageError
from fontgen.formats.manifest import holds_arrays
from fontgen.generator import CHUNK
from fontgen.glyphs import NOTHING, Labelled
from fontgen.parallel import cores
from fontgen.settings import Generation, Normalization
from fontgen.typefaces.pool import drawable
from recognizer.datasets import DEFAULT_DATA, NAMED, open_training_set
from recognizer.description import Description, Source, model_folder, read_description
from recognizer.feed import MAX_IN_MEMORY, Feed
from recognizer.recipe import ConvNet, Recipe
from recognizer.sources import Real, Stored, Streamed, Synthetic, load_real


@dataclass(frozen=True)
class Plan:
    description: Description
    feed: Feed
    held_back: Labelled | None  # of the real crops
    calibration: Labelled

    def on_device(self, name: str, gpus: int, workers: int | None) -> "Plan":
        """A GPU takes larger batches, and every core to feed it. A CPU needs its cores to train."""
        settings = self.feed.settings
        is_large = not self.feed.real and not 0 < (self.feed.size or 0) <= MAX_IN_MEMORY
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
    training, generation = recipe.train, recipe.generate
    parent = (
        read_description(model_folder(training.init, generation.words)) if training.init else None
    )
    stored, names = _sort_data(recipe)
    normalization = _normalization(generation, stored, parent)
    words = _are_words(recipe, stored, parent)

    # Unless an alphabet is given, it is whatever the model and the data bring.
    given = generation.alphabet if generation.chars or generation.charset else None
    datasets = [open_training_set(name, words) for name in names]
    real = load_real(datasets, normalization, given, training.classes, words) if datasets else None
    alphabet = given or (parent.alphabet if parent else stored.alphabet if stored else "")
    if not alphabet and training.stream:
        alphabet = generation.alphabet
    alphabet += stored.alphabet if stored else ""
    alphabet += "".join(sorted(real.chars)) if real else ""
    alphabet = "".join(dict.fromkeys(alphabet + " " * words))

    synthetic: Synthetic | None = stored
    if not stored and (training.stream or parent):
        generation = replace(generation, normalization=normalization, words=words)
        synthetic = Streamed(_to_draw(generation, alphabet.replace(" ", ""), real))
    generation = (
        synthetic.settings if synthetic else replace(generation, normalization=normalization)
    )

    origins = list(synthetic.origins) if synthetic else []
    origins += [Source(Path(each.name).name, True, len(each.crops)) for each in datasets]
    held_back = None
    if real:
        real, held = real.split(training.validation_share, training.seed)
        held_back = held.data if len(held) else None
    unseen = synthetic.validation() if synthetic else None
    if not (validation := held_back or unseen):
        raise ScenetextError("There are too few crops to hold any back. Add more of each class.")

    feed = Feed(synthetic, real, validation, training)
    _check_feasible(feed)
    description = Description(
        alphabet="".join(dict.fromkeys(merge(alphabet, training.classes))),
        words=words,
        has_blank=words or bool(unseen and NOTHING in unseen.labels),
        normalization=normalization,
        network=parent.network if parent else recipe.network,
        recipe=replace(
            recipe, generate=generation, network=parent.network if parent else recipe.network
        ),
        trained_on=[*(parent.trained_on if parent else []), *origins],
        validated_on=_validation_name(held_back, origins),
        device="",
    )
    calibration = Labelled.join([part for part in (held_back, unseen) if part])
    return Plan(description, feed, held_back, calibration)


def _sort_data(recipe: Recipe) -> tuple[Stored | None, list[str]]:
    """The generated data sets, and the names of the real ones."""
    training = recipe.train
    if not training.data and not training.stream:
        return Stored([DEFAULT_DATA]), []
    folders, names = [], []
    for name in dict.fromkeys(training.data):
        if name not in NAMED and holds_arrays(Path(name).expanduser()):
            folders.append(Path(name).expanduser())
        else:
            names.append(name)
    if folders and training.stream:
        raise UsageError(f"--stream replaces generated data such as {folders[0]}. Give only one.")
    return Stored(folders) if folders else None, names


def _are_words(recipe: Recipe, stored: Stored | None, parent: Description | None) -> bool:
    words = stored.settings.words if stored else parent.words if parent else recipe.generate.words
    if (recipe.generate.words and not words) or (parent and parent.words != words):
        raise UsageError(
            "Words and single characters do not mix. Check --data, --init and --words."
        )
    if words and not (isinstance(recipe.network, ConvNet) and recipe.train.loss == "cross-entropy"):
        raise UsageError("The published networks and losses read single characters, not words.")
    return words


def _normalization(
    generation: Generation, stored: Stored | None, parent: Description | None
) -> Normalization:
    normalization = (stored.settings if stored else generation).normalization
    if parent and stored and parent.normalization != normalization:
        raise ScenetextError(
            "The generated data are not normalised as the --init model is. Use --stream instead."
        )
    if normalization.method == "none":
        raise UsageError("A network needs crops of one size. Leave out --normalize none.")
    return parent.normalization if parent else normalization


def _to_draw(generation: Generation, alphabet: str, real: Real | None) -> Generation:
    """What no font can draw may still be learnt, if there are real crops of it."""
    if real:
        spared = real.chars - {" "} - drawable(generation, alphabet)
        if spared:
            log.info("No font draws %s: only your crops teach it.", spell("".join(sorted(spared))))
        alphabet = "".join(char for char in alphabet if char not in spared)
    return generation if alphabet == generation.alphabet else replace(generation, chars=alphabet)


def _check_feasible(feed: Feed) -> None:
    settings = feed.settings
    if not feed.size and not settings.minutes:
        raise UsageError("An endless stream needs a time limit. Give --minutes or --count.")
    if not settings.batch_size and feed.synthetic and not 0 < (feed.size or 0) <= MAX_IN_MEMORY:
        raise UsageError(f"Full-batch training takes a --count of at most {MAX_IN_MEMORY:,}.")


def _validation_name(held_back: Labelled | None, origins: list[Source]) -> str:
    if held_back:
        return f"{len(held_back):,} real crops held back"
    if families := origins[0].fonts and origins[0].fonts.held_out_families:
        return f"font families kept out of training ({len(families)})"
    return "fresh samples of the training fonts"

"""From a recipe to the data, alphabet and network of one training run. Needs no Keras."""

import dataclasses
import re
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

import numpy as np
from msgspec import to_builtins
from msgspec.structs import replace

from scenetext.core.alphabets import (
    UNKNOWN,
    is_invisible,
    is_mark,
    look_alikes,
    merge,
    spell,
    spell_out,
)
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError, UsageError
from scenetext.core.glyphs import NOTHING, Labelled
from scenetext.core.parallel import cores
from scenetext.core.priors import Prior
from scenetext.core.settings import Normalization
from scenetext.fontgen.privacy import change_paths, concealed
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.text.lines import extras_for
from scenetext.fontgen.typefaces.pool import drawable
from scenetext.recognizer.datasets import generated_folder, open_training_set
from scenetext.recognizer.models.architecture import ConvNet
from scenetext.recognizer.models.description import model_folder
from scenetext.recognizer.models.record import Record, Source, read_record
from scenetext.recognizer.tasks import TASKS, Task
from scenetext.recognizer.training.feed import CHUNKS_IN_MEMORY, AnyReal, Feed
from scenetext.recognizer.training.real import Real, load_real
from scenetext.recognizer.training.recipe import Recipe, Training
from scenetext.recognizer.training.synthetic import Stored, Streamed, Synthetic
from scenetext.recognizer.training.unlabelled import unlabelled_set
from scenetext.recognizer.training.windows import load_scenes

_CHUNKS_FOR_A_STAGE = 1_000_000
_MARKS = 100  # a random sample of the crops: enough to notice a tenth of them in a data set


@dataclass(frozen=True)
class Plan:
    record: Record
    feed: Feed
    held_back: AnyReal | None  # of the real crops
    calibration: Labelled
    prior: Prior
    unlabelled: Real | None
    pattern: str  # that their answers keep to

    @property
    def task(self) -> Task:
        return TASKS[self.record.task]

    def on_device(self, name: str, gpus: int, workers: int | None) -> Plan:
        """A GPU takes larger batches, and every core to feed it. A CPU needs its cores to train."""
        settings = self.feed.settings
        is_large = not (self.feed.real or self.unlabelled) and not self.feed.fits_in_memory(
            self.feed.size
        )
        if gpus and is_large:
            scale = max(
                1, min(settings.gpu_batch_scale * gpus, self.feed.chunk // settings.batch_size)
            )
            rate = settings.learning_rate * scale**0.5
            settings = replace(settings, batch_size=settings.batch_size * scale, learning_rate=rate)
        recipe = self.record.recipe | {"train": to_builtins(change_paths(settings, concealed))}
        workers = workers or max(1, cores() if gpus else cores() // 8)
        showings = settings.gpu_showings if gpus and is_large and not self.feed.size else 1
        feed = dataclasses.replace(self.feed, settings=settings, workers=workers, showings=showings)
        record = replace(self.record, recipe=recipe, device=name)
        return dataclasses.replace(self, record=record, feed=feed)


def make_plan(recipe: Recipe) -> Plan:
    training, generation, task = recipe.train, recipe.generate, TASKS[recipe.generate.task]
    parent = read_record(model_folder(training.init, task.name)) if training.init else None
    stored, names = _sort_data(training)
    _check_kind(recipe, stored, parent)
    normalization = _normalization(generation, stored, parent)

    given = generation.alphabet if generation.chars or generation.charset else None
    datasets = [open_training_set(name, task) for name in names]
    real: AnyReal | None = None
    if datasets and generation.scenes:
        real = load_scenes(datasets, normalization)
    elif datasets:
        real = load_real(datasets, normalization, given, training.classes, task)
    speller = None if generation.scenes else parent  # a detector has no alphabet to pass on
    alphabet = _alphabet(recipe, given, speller, stored, real)
    if speller:
        _report_new_characters(alphabet, speller)

    synthetic: Synthetic | None = stored
    generation = replace(generation, normalization=normalization)
    draws = not stored and (training.stream or parent)
    if draws and (chars := _to_draw(generation, alphabet, speller, real)):
        is_usual = chars == generation.alphabet
        synthetic = Streamed(generation if is_usual else replace(generation, chars=chars))

    origins = list(synthetic.origins) if synthetic else []
    held: AnyReal | None = None
    held_back = unlabelled = None
    if training.unlabelled:
        pictures = unlabelled_set(training.unlabelled)
        crops = load_real([pictures], normalization, None, training.classes, task)
        # A crop that has a true label must not be taught the model's own.
        unlabelled = (
            crops[np.flatnonzero(~np.isin(crops.groups, real.groups if real else []))] or None
        )
        origins.append(
            Source(f"{Path(pictures.name).name}, unlabelled", True, len(unlabelled or ()))
        )
    if real:
        marks = tuple(np.unique(real.groups)[:_MARKS].tolist())
        real, held = real.split(training.validation_share, training.seed)
        origins += [Source(Path(d.name).name, True, len(d.crops), marks=marks) for d in datasets]
        held_back = held.data if len(held) else None
    # A small run is not kept waiting for a validation larger than itself.
    unseen = (
        synthetic.validation()[: max(synthetic.size or generation.chunk, 512)]
        if synthetic
        else None
    )
    if not (validation := held_back or unseen):
        raise ScenetextError("There are too few crops to hold any back. Add more of each class.")

    feed = Feed(
        synthetic,
        real,
        validation,
        training,
        normalization.width,
        generation.chunk,
        first_chunk=_chunks_seen(parent),
    )
    _check_feasible(feed)
    network = parent.network if parent else recipe.network
    drawn = change_paths(synthetic.settings if synthetic else generation, concealed)
    unknown = UNKNOWN * bool(synthetic and synthetic.settings.strangers)
    record = Record(
        alphabet="".join(
            dict.fromkeys(merge(alphabet + unknown + task.separator, training.classes))
        ),
        words=generation.words,
        bands=generation.bands,
        scenes=generation.scenes,
        panel=generation.panel,
        detector=concealed(training.detector),
        searches=training.searches,
        has_blank=bool(task.separator)
        or any(NOTHING in each.labels for each in (unseen, held_back, real and real.data) if each),
        normalization=normalization,
        network=network,
        temperature=parent.temperature if parent else 1.0,
        recipe=to_builtins(Recipe(drawn, network, change_paths(training, concealed))),
        trained_on=[*(parent.trained_on if parent else []), *origins],
        validated_on=_validation_name(held_back, origins),
    )
    calibration = Labelled.join([part for part in (held_back, unseen) if part])
    if training.calibrate_on:
        tuning = [open_training_set(training.calibrate_on, task)]
        calibration = load_real(tuning, normalization, alphabet, training.classes, task).data
    prior = synthetic.prior if synthetic else {}
    # On a plate, a space of the pattern is a gap, which answers lack.
    pattern = (
        re.sub(r" (?![?*{+])", " ?", generation.pattern) if generation.panel else generation.pattern
    )
    return Plan(record, feed, held or None, calibration, prior, unlabelled, pattern)


def _sort_data(training: Training) -> tuple[Stored | None, list[str]]:
    """The generated data sets, and the names of the real ones."""
    folders = list(filter(None, map(generated_folder, training.data_names)))
    if folders and training.stream:
        raise UsageError(f"--stream replaces generated data such as {folders[0]}. Give only one.")
    names = list(filterfalse(generated_folder, training.data_names))
    return Stored(folders) if folders else None, names


def _check_kind(recipe: Recipe, stored: Stored | None, parent: Record | None) -> None:
    words, task = recipe.generate.words, recipe.generate.task
    if others := {each.task for each in (stored and stored.settings, parent) if each} - {task}:
        kinds = " and ".join(sorted({*others, task}, reverse=True)).capitalize()
        raise UsageError(f"{kinds} do not mix. Check --data, --init, --words and --scenes.")
    if recipe.train.unlabelled and (not parent or task not in ("characters", "words")):
        raise UsageError("--unlabelled needs a reader to label the crops. Give one with --init.")
    if (
        recipe.train.unlabelled
        and parent
        and recipe.generate.language != parent.generation.language
    ):
        raise UsageError("--unlabelled needs a reader of that language. Train one first.")
    if recipe.generate.bands and not recipe.train.stream:
        raise UsageError("A straightener learns from the generator alone. Use --stream.")
    if words and not (isinstance(recipe.network, ConvNet) and recipe.train.loss == "cross-entropy"):
        raise UsageError("The published networks and losses read single characters, not words.")


def _normalization(
    generation: Generation, stored: Stored | None, parent: Record | None
) -> Normalization:
    normalization = (stored.settings if stored else generation).normalization
    if normalization.method == "none":
        raise UsageError("A network needs crops of one size. Leave out --normalize none.")
    if not parent:
        return normalization
    # A line recogniser takes any width, and a detector any size.
    names = ("width", "narrowest", "squeeze") * parent.words + ("height",) * parent.scenes
    free = {name: getattr(normalization, name) for name in names}
    inherited = replace(parent.normalization, **free)
    if stored and inherited != normalization:
        raise ScenetextError(
            "The generated data are not normalised as the --init model is. Use --stream instead."
        )
    return inherited


def _alphabet(
    recipe: Recipe,
    given: str | None,
    parent: Record | None,
    stored: Stored | None,
    real: AnyReal | None,
) -> str:
    """Without the space. Unless one is `given`, it is whatever the model and the data bring."""
    if given and stored and (extra := "".join(c for c in stored.alphabet if c not in given)):
        raise UsageError(f"The generated data also hold {spell(extra)}. Generate them anew.")
    drawn = recipe.generate.alphabet if recipe.train.stream or recipe.generate.scenes else ""
    if parent and recipe.generate.language in ((), parent.generation.language):
        drawn = _unmerged(parent) + recipe.generate.own_characters
    elif parent:  # it lends what it knows of strokes, and its letters would only be mistaken
        drawn = recipe.generate.alphabet
    alphabet = given or drawn
    alphabet += (stored.alphabet if stored else "") + "".join(sorted(real.chars if real else []))
    return "".join(dict.fromkeys(alphabet.replace(" ", "").replace(UNKNOWN, "")))


def _unmerged(parent: Record) -> str:
    """The model's alphabet, with the characters that it learnt under the class of another."""
    drawn = replace(parent.generation, wordlist="", pattern="", language=()).alphabet
    classes = parent.classes
    return parent.alphabet + "".join(c for c in drawn if merge(c, classes) in parent.alphabet)


def _report_new_characters(alphabet: str, parent: Record) -> None:
    merged = merge(alphabet, parent.classes)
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
    generation: Generation, alphabet: str, parent: Record | None, real: AnyReal | None
) -> str:
    """The alphabet, less what no font draws and real crops teach or the model knows already."""
    taught = (real.chars if real else set()) | set(parent.alphabet if parent else "")
    spared = taught.intersection(alphabet)
    if spared:  # the same audit as the generator's, as one takes time
        plain = "".join(filterfalse(is_invisible, alphabet))
        plain = plain if generation.words else "".join(filterfalse(is_mark, plain))
        spared -= drawable(generation, plain + extras_for(replace(generation, chars=plain)))
    if spared:
        log.info("No font draws %s, so no generated sample has it.", spell("".join(sorted(spared))))
    return "".join(char for char in alphabet if char not in spared)


def _chunks_seen(parent: Record | None) -> int:
    """At least as many as any earlier stage drew, so that a further one has fresh samples."""
    return (
        _CHUNKS_FOR_A_STAGE * sum(not source.real for source in parent.trained_on) if parent else 0
    )


def _check_feasible(feed: Feed) -> None:
    settings = feed.settings
    if not feed.size and not settings.minutes:
        raise UsageError("An endless stream needs a time limit. Give --minutes or --count.")
    if not settings.batch_size and feed.synthetic and not feed.fits_in_memory(feed.size):
        raise UsageError(
            f"Full-batch training takes a --count of at most {CHUNKS_IN_MEMORY * feed.chunk:,}."
        )


def _validation_name(held_back: Labelled | None, origins: list[Source]) -> str:
    if held_back:
        kind = "crops" if held_back.bands is None else "views of scenes"
        return f"{len(held_back):,} real {kind} held back"
    if families := origins[0].fonts and origins[0].fonts.held_out_families:
        return f"font families kept out of training ({len(families)})"
    return "fresh samples of the training fonts"

"""Settings that would have no effect, which are refused so that nobody relies on them."""

import re
from collections.abc import Iterable, Iterator
from itertools import product

import msgspec

from scenetext.core.errors import UsageError
from scenetext.core.settings import flat
from scenetext.fontgen.settings import Generation
from scenetext.recognizer.models.architecture import ClassicNet
from scenetext.recognizer.training.recipe import Recipe

# Whether it applies; a pattern of the keys that are then idle; and the reason.
type Rule = tuple[object, str, str]
_NORMALISING = "generate.normalization.(margin|trim|binarize|isolate)"
_OF_CROPS = (
    "generate.(bands|normalization.(?!height|width).*)|network.(hidden|context|mixers)|"
    "train.(classes|calibrate_on|augment)|generate.effects.(other_lines|.*_crop|crop_jitter|"
    "slanted_cut|margins|rules|neighbours|printed|palette|texture|clutter|edges|low_resolution|threshold)"
)
_CONVOLVING = "network.(kernels|sparse|pooling.*|convolution_.*)"


def refuse_idle(keys: Iterable[str], asked: Recipe, anyway: Recipe, rules: Iterable[Rule]) -> None:
    """`keys` are those that the user wrote. One may repeat what holds `anyway`."""
    wanted, holding = (flat(msgspec.to_builtins(recipe)) for recipe in (asked, anyway))
    for (applies, idle, reason), key in product(rules, keys):
        if applies and re.fullmatch(idle, key) and wanted.get(key) != holding.get(key):
            raise UsageError(f"{key} has no effect {reason}. Leave it out.")


def generating_rules(settings: Generation) -> Iterator[Rule]:
    yield (
        not settings.words,
        ".*(wordlist|pattern|other_text|prose|strangers|bands|context|mixers|narrowest|squeeze)",
        "on single characters",
    )
    yield not settings.language, "generate.language_shares", "without a language"
    yield settings.scenes, _OF_CROPS, "on scenes"
    yield not settings.scenes, "generate.effects.turned", "on crops"
    yield settings.words, "generate.natural_frequencies", "on words"
    yield settings.language, "generate.charset", "beside a language"
    yield settings.chars, "generate.charset", "beside generate.chars"
    yield settings.backgrounds, "generate.effects.texture", "on --backgrounds"
    yield settings.normalization.method == "none", _NORMALISING, "without normalisation"


def training_rules(recipe: Recipe, generated: bool, real: bool) -> Iterator[Rule]:
    train, net = recipe.train, recipe.network
    yield not train.unlabelled, "train.lexicon", "without --unlabelled"
    yield not real, "train.(augment|validation_share)", "without real crops"
    yield not (real and generated), "train.real_share", "unless real and generated crops are mixed"
    yield train.schedule != "stepped", "train.step_.*", "on this schedule"
    yield train.schedule != "linear", "train.warm_up", "on this schedule"
    yield train.optimizer not in ("muon", "sgd"), "train.momentum", "on this optimizer"
    yield train.init, "network.*|train.pretrain_epochs", "with --init, whose network is kept"
    yield isinstance(net, ClassicNet) and not net.maps, _CONVOLVING, "without network.maps"

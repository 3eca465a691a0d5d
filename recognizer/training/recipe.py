"""Recipes: TOML files validated into frozen settings."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from scenetext.core.errors import UsageError
from scenetext.core.settings import Count, Positive, Settings, flat
from scenetext.core.storage import read_text
from scenetext.fontgen.settings import Generation, asks_for_words, validated
from scenetext.recognizer.datasets import DEFAULT_DATA
from scenetext.recognizer.models.architecture import Amount, ClassicNet, ConvNet, Network, Rate

BUILT_IN = Path(__file__).with_name("recipes")
_MAX_DEPTH = 10


class Training(Settings, frozen=True):
    data: tuple[str, ...] = ()  # folders and named data sets
    unlabelled: tuple[str, ...] = ()  # folders of crops, which the `init` model labels itself
    lexicon: str = ""  # a file of all that those may say. `generate.pattern` binds them too
    stream: bool = False  # add samples straight from the generator
    init: str = ""  # a model to start from
    detector: str = ""  # for `scan` to use with the model, if not the usual one
    searches: bool = False  # `scan` ranks the model's answers, and does not set them in lines
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    # Training ends at whichever of these comes first. Zero minutes means no time limit.
    minutes: Amount = 8
    passes: Count = 30
    batch_size: Annotated[int, Meta(ge=0)] = 256  # 1 is online learning, 0 is full-batch
    optimizer: Literal["muon", "sgd", "rprop", "conjugate-gradients"] = "muon"
    learning_rate: Positive = 0.012
    schedule: Literal["linear", "stepped"] = "linear"
    warm_up: Annotated[int, Meta(ge=0)] = 0  # steps over which a linear schedule first rises
    step_factors: tuple[Positive, ...] = ()  # of the rate, in turn, every `step_epochs`
    step_epochs: Count = 300
    momentum: Rate = 0.9
    weight_decay: Amount = 0.08
    loss: Literal["cross-entropy", "squared-error"] = "cross-entropy"
    classes: Literal[62, 51, 36] = 62  # fewer merges look-alikes, or cases
    augment: bool = True  # distort real crops
    real_share: Annotated[float, Meta(gt=0, le=0.9)] = 0.25  # when mixed with synthetic ones
    validation_share: Annotated[float, Meta(gt=0, le=0.5)] = 0.2  # of real crops, held back
    calibrate_on: str = ""  # labelled crops that fit the temperature, in place of validation data
    keep: Literal["last", "best"] = "last"  # the epoch, by validation error
    patience: Annotated[int, Meta(ge=0)] = 0  # epochs without a new best; then that one is kept
    folds: Annotated[int, Meta(ge=1, le=100)] = 1  # more runs K-fold cross-validation first
    pretrain_epochs: Annotated[int, Meta(ge=0)] = 0  # of each hidden layer, as an RBM
    device: Literal["auto", "cpu", "gpu"] = "auto"
    replicas: Annotated[int, Meta(ge=0, le=64)] = 0  # devices that share a batch; 0 is every GPU
    precision: Literal["float32", "mixed_bfloat16", "mixed_float16"] | None = None  # by the device
    compiled: bool | None = None  # by XLA; by the device
    gpu_batch_scale: Count = 8  # on a GPU, for a large synthetic set; the rate grows by its root
    gpu_showings: Count = 8  # of a streamed sample, at most, where the GPU outruns the generator

    @property
    def data_names(self) -> list[str]:
        return (
            list(dict.fromkeys(self.data))
            if self.data or self.stream or self.unlabelled
            else [DEFAULT_DATA]
        )


class Recipe(Settings, frozen=True):
    generate: Generation = Generation()
    network: Network = ConvNet()
    train: Training = Training()

    def __post_init__(self) -> None:
        net = self.network
        is_sigmoid = (
            isinstance(net, ClassicNet)
            and net.activation == "sigmoid"
            and not (net.maps or net.standardize)
        )
        if self.train.pretrain_epochs and not is_sigmoid:
            raise ValueError("train.pretrain_epochs needs a sigmoid perceptron on inputs in 0..1")


def built_in_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUILT_IN.rglob("*.toml"))}


def load_recipe(name: str = "default", changes: Mapping[str, Any] = {}) -> Recipe:
    """A built-in recipe or a TOML file, with `changes` such as `{"train.minutes": 5}`."""
    return settle(read_recipe(name) | flat(changes))


def settle(settings: Mapping[str, Any]) -> Recipe:
    """Flat `settings`, over the defaults of their task."""
    kind = settings.get("network.kind", "convnet")
    name = next((n for n in ("scenes", "language") if settings.get(f"generate.{n}")), "words")
    usual = read_recipe(name) if asks_for_words(settings) and kind == "convnet" else {}
    return validated({"network.kind": kind, **usual, **settings}, Recipe)


def read_recipe(name: str, own_only: bool = False) -> dict[str, Any]:
    """Flat settings, with those that it is based on. `own_only` leaves out built-in recipes'."""
    settings: dict[str, Any] = {}
    beside = Path()
    for _ in range(_MAX_DEPTH):
        path = built_in_recipes().get(name, beside / name)
        if not path.is_file():
            raise UsageError(
                f"Unknown recipe {name!r}. Give a TOML file or one of "
                f"{', '.join(built_in_recipes())}."
            )
        if own_only and name in built_in_recipes():
            return settings
        try:
            settings = flat(tomllib.loads(read_text(path))) | settings
        except tomllib.TOMLDecodeError as error:
            raise UsageError(f"{path} is not valid TOML: {error}.") from None
        if "based_on" not in settings:
            return settings
        name, beside = str(settings.pop("based_on")), path.parent
    raise UsageError(f"Recipe {name} is based on itself. Remove its `based_on`.")

"""A model folder, and `model.json`, which describes it."""

import hashlib
from pathlib import Path
from typing import Annotated

import msgspec

from fontgen.alphabets import MAX_ALPHABET
from fontgen.errors import ScenetextError
from fontgen.formats.manifest import FontSummary
from fontgen.output import refuse_unfinished
from fontgen.settings import Normalization
from fontgen.storage import read_versioned
from recognizer.recipe import Network, Positive, Recipe

DESCRIPTION, WEIGHTS, ONNX = "model.json", "model.weights.h5", "model.onnx"
FORMAT_VERSION = 1
PRETRAINED = Path(__file__).with_name("pretrained")
DEFAULT_FOLDER = Path("model")


class Epoch(msgspec.Struct, frozen=True):
    """Errors are fractions. `samples` and `seconds` count from the start of training."""

    samples: int
    seconds: float
    loss: float
    error: float
    validation_loss: float
    validation_error: float
    waiting: float  # the share of the epoch spent waiting for data


class Source(msgspec.Struct, frozen=True):
    """Something that a model was trained on."""

    name: str
    real: bool
    samples: int | None  # None for an endless stream
    fonts: FontSummary | None = None
    marks: tuple[int, ...] = ()  # checksums of some of its real crops, to know them again


class Description(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    alphabet: Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_ALPHABET)]
    words: bool  # a line recogniser, and not a character classifier
    has_blank: bool  # a last output, for "no character"
    normalization: Normalization
    network: Network
    temperature: Positive = 1.0  # divides the scores, to calibrate confidence
    recipe: Recipe
    trained_on: list[Source]
    validated_on: str
    device: str
    history: list[Epoch] = []
    checksums: dict[str, str] = {}  # SHA-256, by file name

    @property
    def outputs(self) -> int:
        return len(self.alphabet) + self.has_blank

    @property
    def metadata(self) -> dict[str, str]:
        """What an exported file says of itself."""
        normalization = msgspec.json.encode(self.normalization).decode()
        return {"alphabet": self.alphabet, "normalization": normalization}


def model_folder(name: str | Path, words: bool = False) -> Path:
    if name == "pretrained":
        return PRETRAINED / ("words" if words else "characters")
    return Path(name).expanduser()


def default_model(words: bool | None) -> str:
    """./model, unless there is none or it is of the other kind."""
    if (DEFAULT_FOLDER / DESCRIPTION).exists() and words in (
        None,
        read_description(DEFAULT_FOLDER).words,
    ):
        return str(DEFAULT_FOLDER)
    return "pretrained"


def read_description(folder: Path) -> Description:
    if not (folder / DESCRIPTION).is_file():
        refuse_unfinished(folder)
        raise ScenetextError(
            f"{folder} is not a model folder: it has no {DESCRIPTION}. "
            "Run `scenetext train`, or use --model pretrained."
        )
    return read_versioned(folder / DESCRIPTION, Description, FORMAT_VERSION)


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_checked(folder: Path, name: str, description: Description) -> bytes:
    """The content of one of the model's files, if it is what was written."""
    path = folder / name
    if not path.is_file() or checksum(content := path.read_bytes()) != description.checksums.get(
        name
    ):
        raise ScenetextError(f"{path} is missing or damaged. Restore it, or train the model again.")
    return content

"""A model folder, and the part of `model.json` that reading needs."""

import hashlib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from scenetext.core.alphabets import MAX_ALPHABET
from scenetext.core.bands import MAPS, WHOLE
from scenetext.core.errors import ScenetextError, UsageError
from scenetext.core.output import refuse_unfinished
from scenetext.core.settings import Normalization, flat, task_name
from scenetext.core.storage import read_versioned

DESCRIPTION, WEIGHTS, ONNX = "model.json", "model.weights.h5", "model.onnx"
EIGHT_BITS = "model.8bit.onnx"  # a faster copy, which reads if the description lists it
FORMAT_VERSION = 2
PRETRAINED = Path(__file__).with_name("pretrained")
SPECIALISTS = ("displays", "plates")


class Description(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    alphabet: Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_ALPHABET)]
    words: bool  # a line recogniser, and not a character classifier
    bands: bool = False  # a straightener: it finds where words run, and does not read them
    scenes: bool = False  # a detector: it finds words in whole pictures, and does not read them
    has_blank: bool  # a last output, for "no character"
    normalization: Normalization
    panel: str = ""  # "display" or "plate", if it reads those whole
    detector: str = ""  # that `scan` uses with it, if not the usual one
    searches: bool = False  # `scan` ranks its answers, and does not set them in lines
    recipe: dict[str, Any] = {}  # a record, and not read as settings: those come and go
    checksums: dict[str, str] = {}  # SHA-256, by file name

    @property
    def task(self) -> str:
        return task_name(self)

    @property
    def in_colour(self) -> bool:
        return self.scenes or self.normalization.method == "local"

    @property
    def classes(self) -> int:
        """Under 62 if it merges look-alikes or cases."""
        classes = flat(self.recipe).get("train.classes")
        return classes if classes in (51, 36) else 62

    @property
    def outputs(self) -> int:
        return {"bands": WHOLE.size, "scenes": MAPS}.get(
            self.task, len(self.alphabet) + self.has_blank
        )

    @property
    def metadata(self) -> dict[str, str]:
        """What an exported file says of itself."""
        normalization = msgspec.json.encode(self.normalization).decode()
        return {"alphabet": self.alphabet, "normalization": normalization}


def is_shipped(name: str | Path) -> bool:
    return isinstance(name, str) and name.partition(":")[0] == "pretrained"


def model_folder(name: str | Path, task: str) -> Path:
    """`pretrained` is the shipped model for `task`. A specialist has a reader and a detector."""
    if not is_shipped(name):
        return Path(name).expanduser()
    if not (job := str(name).partition(":")[2]):
        return PRETRAINED / task
    if job not in SPECIALISTS:
        raise UsageError(f"Unknown model {name!r}. The specialists are {', '.join(SPECIALISTS)}.")
    return PRETRAINED / (f"{job}-scenes" if task == "scenes" else job)


def read_model[Part: Description](folder: Path, part: type[Part]) -> Part:
    if not (folder / DESCRIPTION).is_file():
        refuse_unfinished(folder)
        raise ScenetextError(
            f"{folder} is not a model folder: it has no {DESCRIPTION}. "
            "Run `scenetext train`, or use --model pretrained."
        )
    return read_versioned(folder / DESCRIPTION, part, FORMAT_VERSION, _from_version_1)


def _from_version_1[Part: Description](part: Part) -> Part:
    """Its word models never saw less than the usual width."""
    size = replace(part.normalization, narrowest=part.normalization.width * part.words)
    return replace(part, normalization=size, format_version=FORMAT_VERSION)


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_checked(folder: Path, name: str, description: Description) -> bytes:
    """The content of one of the model's files, if it is what was written."""
    path = folder / name
    content = path.read_bytes() if path.is_file() else b""
    if checksum(content) != description.checksums.get(name):
        raise ScenetextError(f"{path} is missing or damaged. Restore it, or train the model again.")
    return content

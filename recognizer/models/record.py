"""The whole of `model.json`: how to rebuild a model's network, and how it was made."""

from pathlib import Path

import msgspec

from scenetext.core.settings import Positive
from scenetext.core.storage import write_json
from scenetext.fontgen.formats.manifest import FontSummary
from scenetext.fontgen.settings import Generation, recorded_generation
from scenetext.recognizer.models.architecture import Network
from scenetext.recognizer.models.description import DESCRIPTION, Description, checksum, read_model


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


class Record(Description, frozen=True, kw_only=True):
    network: Network
    temperature: Positive = 1.0  # divides the scores, to calibrate confidence
    trained_on: list[Source]
    validated_on: str
    device: str = ""
    history: list[Epoch] = msgspec.field(default_factory=list)

    @property
    def generation(self) -> Generation:
        return recorded_generation(self.recipe.get("generate", {}))


def read_record(folder: Path) -> Record:
    return read_model(folder, Record)


def with_checksum(folder: Path, name: str, record: Record, file: Path | None = None) -> Record:
    """Store the record, with the checksum of one more of the folder's files."""
    checksums = record.checksums | {name: checksum((file or folder / name).read_bytes())}
    record = msgspec.structs.replace(record, checksums=checksums)
    write_json(folder / DESCRIPTION, record)
    return record

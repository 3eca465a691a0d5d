"""The `images` format: PNG crops with `labels.tsv`, for other trainers."""

from pathlib import Path

import msgspec

from scenetext.core.images import encode_png
from scenetext.core.labels import LABELS
from scenetext.core.storage import atomic
from scenetext.fontgen.generator import Generator
from scenetext.fontgen.settings import Generation

ENTRIES = ["images", LABELS, "samples.jsonl", "alphabet.txt"]


class Record(msgspec.Struct):
    path: str
    label: str
    font: str
    boxes: list[list[float]]  # one for each character: left, top, right, bottom


def bytes_per_sample(settings: Generation) -> int:
    return 4096 + 3 * settings.normalization.height * settings.normalization.width


def chunk_path(folder: Path, number: int) -> Path:
    """A chunk's records, written after its pictures. Hidden, so it is never published."""
    return folder / ".records" / f"{number:06d}.json"


def write_chunk(generator: Generator, folder: Path, number: int, size: int) -> None:
    place = f"images/{number:04d}"
    (folder / place).mkdir(parents=True, exist_ok=True)
    records = []
    for index, sample in enumerate(
        generator.samples(number)[:size], number * generator.settings.chunk
    ):
        name = f"{place}/{index:08d}.png"
        (folder / name).write_bytes(encode_png(sample.image))
        records.append(Record(name, sample.label, sample.font, sample.boxes))
    with atomic(chunk_path(folder, number)) as scratch:
        scratch.write_bytes(msgspec.json.encode(records))


def finish(generator: Generator, folder: Path, numbers: list[int]) -> None:
    # As PaddleOCR's trainer reads it, which adds the space itself.
    (folder / "alphabet.txt").write_bytes(
        "".join(f"{c}\n" for c in generator.settings.alphabet).encode()
    )
    with (
        (folder / LABELS).open("wb") as labels,
        (folder / "samples.jsonl").open("wb") as lines,
    ):
        for number in numbers:
            records = msgspec.json.decode(
                chunk_path(folder, number).read_bytes(), type=list[Record]
            )
            labels.write("".join(f"{r.path}\t{r.label}\n" for r in records).encode())
            lines.write(msgspec.json.Encoder().encode_lines(records))

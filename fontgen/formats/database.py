"""The `lmdb` format, as PARSeq and the deep-text-recognition benchmark read it."""

from pathlib import Path

import msgspec

from scenetext.core.images import encode_png
from scenetext.core.storage import atomic, remove
from scenetext.fontgen.generator import Generator
from scenetext.fontgen.settings import Generation

ENTRIES = ["data.mdb"]


def bytes_per_sample(settings: Generation) -> int:
    return 2 * (
        2048 + 3 * settings.normalization.height * settings.normalization.width
    )  # staged, then stored


def chunk_path(folder: Path, number: int) -> Path:
    """Hidden, so it is never published."""
    return folder / ".staged" / f"{number:06d}.msgpack"


def write_chunk(generator: Generator, folder: Path, number: int, size: int) -> None:
    pairs = [(encode_png(each.image), each.label) for each in generator.samples(number)[:size]]
    with atomic(chunk_path(folder, number)) as scratch:
        scratch.write_bytes(msgspec.msgpack.encode(pairs))


def finish(generator: Generator, folder: Path, numbers: list[int]) -> None:
    staged = [chunk_path(folder, number) for number in numbers]
    room = 4 * sum(path.stat().st_size for path in staged) + 2**22
    remove(folder / ENTRIES[0])
    count = 0
    for path in staged:
        count = _append(folder, room, count, msgspec.msgpack.decode(path.read_bytes()))


def _append(folder: Path, room: int, count: int, pairs: list[tuple[bytes, str]]) -> int:
    """Opens the database each time: pages that stay mapped would count as memory in use."""
    import lmdb

    try:
        with lmdb.open(str(folder), room, lock=False) as store, store.begin(write=True) as batch:
            for png, label in pairs:
                count += 1
                batch.put(b"image-%09d" % count, png)
                batch.put(b"label-%09d" % count, label.encode())
            batch.put(b"num-samples", b"%d" % count)
    except lmdb.Error as error:  # a full disk comes as an input/output error
        raise OSError(str(error)) from None
    return count

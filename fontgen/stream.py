"""Chunks from generator processes, handed over in shared memory."""

import tempfile
from collections.abc import Generator as Stream
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

from scenetext.core.arrays import Floats, Texts
from scenetext.core.glyphs import Glyphs, Labelled
from scenetext.core.parallel import AHEAD, process_map
from scenetext.fontgen.generator import CHUNK, Generator


def stream_chunks(
    generator: Generator, numbers: Iterable[int], workers: int
) -> Stream[Labelled, None, None]:
    """The chunks in order, each worker drawing ahead. One worker means this process."""
    if workers == 1:
        yield from map(partial(_draw, generator), numbers)
        return
    size, slots = generator.settings.normalization, AHEAD * workers + 1
    # A mapped file is shared memory on every system, and has none of /dev/shm's limits.
    with tempfile.TemporaryDirectory(prefix="scenetext-", ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "slots.npy"
        ring = np.lib.format.open_memmap(
            path, "w+", np.uint8, (slots, CHUNK, size.height, size.width)
        )
        jobs = zip(numbers, cycle(range(slots)))
        with closing(process_map(partial(_fill, generator, path), jobs, workers)) as filled:
            for slot, aspect, labels in filled:
                yield Labelled(Glyphs(np.array(ring[slot, : len(labels)]), aspect), labels)


def _draw(generator: Generator, number: int) -> Labelled:
    count = generator.settings.count
    return generator.labelled(number)[: count - number * CHUNK if count else None]


def _fill(generator: Generator, path: Path, job: tuple[int, int]) -> tuple[int, Floats, Texts]:
    number, slot = job
    chunk = _draw(generator, number)
    np.load(path, mmap_mode="r+")[slot, : len(chunk)] = chunk.glyphs.pixels
    return slot, chunk.glyphs.aspect, chunk.labels

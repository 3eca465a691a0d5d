"""Chunks from generator processes, handed over in the system's file cache."""

import tempfile
from collections.abc import Generator as Stream
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

from scenetext.core.glyphs import Labelled
from scenetext.core.parallel import process_map
from scenetext.fontgen.formats import chunks
from scenetext.fontgen.generator import AnyGenerator


def stream_chunks(
    generator: AnyGenerator, numbers: Iterable[int], workers: int
) -> Stream[Labelled]:
    """The chunks in order, each worker drawing ahead. One worker means this process."""
    if workers == 1:
        yield from map(partial(_draw, generator), numbers)
        return
    # A file that is read at once stays in memory, and has none of /dev/shm's limits.
    with (
        tempfile.TemporaryDirectory(prefix="scenetext-", ignore_cleanup_errors=True) as folder,
        closing(
            process_map(partial(_hand_over, generator, Path(folder)), enumerate(numbers), workers)
        ) as paths,
    ):
        for path in paths:
            yield chunks.load(path)
            path.unlink()


def _draw(generator: AnyGenerator, number: int) -> Labelled:
    count = generator.settings.count
    return generator.labelled(number)[
        : count - number * generator.settings.chunk if count else None
    ]


def _hand_over(generator: AnyGenerator, folder: Path, job: tuple[int, int]) -> Path:
    chunks.save(_draw(generator, job[1]), path := folder / f"{job[0]}.npz")
    return path

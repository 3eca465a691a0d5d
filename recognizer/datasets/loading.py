"""Decoding a data set's crops in batches, on every core."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

from scenetext.core.arrays import Pixels
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.core.normalize import reduced
from scenetext.core.parallel import thread_map
from scenetext.recognizer.datasets.crop import Crop

BATCH = 64


@dataclass(frozen=True)
class Loaded:
    crop: Crop
    pixels: Pixels
    height: int  # before any reduction

    @property
    def mark(self) -> int:
        """The same for a copy of the picture, whatever its name."""
        return int.from_bytes(hashlib.sha256(self.pixels.tobytes()).digest()[:6])


def map_loaded[Result](
    job: Callable[[list[Loaded]], Result], crops: Sequence[Crop], unreadable: list[str]
) -> Iterator[Result]:
    """Apply `job` to each batch of readable crops, and name the others in `unreadable`."""

    def run(batch: Sequence[Crop]) -> tuple[list[Result], list[str]]:
        loaded, failures = [], []
        for crop in batch:
            try:
                pixels = crop.load()
                loaded.append(Loaded(crop, reduced(pixels), len(pixels)))
            except ScenetextError as error:
                failures.append(f"{crop.name}: {error}")
        return [job(loaded)] if loaded else [], failures

    for results, failures in thread_map(run, batched(crops, BATCH)):
        unreadable += failures
        yield from results


def readable[Result](
    job: Callable[[list[Loaded]], Result], crops: Sequence[Crop], name: str
) -> list[Result]:
    """For training, which goes on without what it cannot read."""
    unreadable: list[str] = []
    results = list(map_loaded(job, crops, unreadable))
    for failure in unreadable:
        log.warning("Skipped %s", failure)
    if not results:
        raise ScenetextError(f"{name} has no crop to train on. Check its labels and paths.")
    return results

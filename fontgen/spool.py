"""Chunks that were drawn once, kept on disk for a data loader that comes back to them."""

import os
import pickle
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from scenetext.core.storage import atomic

_SPARE = 2**31  # bytes that are left free


class Spool:
    """Its copies in other processes share its folder, which goes when the original does."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="scenetext-"))
        weakref.finalize(self, _remove, self.folder, os.getpid())

    def put(self, number: int, items: Sequence[Any]) -> None:
        """Nothing is kept if the disk is nearly full, or the original is gone."""
        if self.folder.exists() and shutil.disk_usage(self.folder).free > _SPARE:
            parts = list(map(pickle.dumps, items))
            starts = accumulate(map(len, parts), initial=8 * (len(parts) + 1))
            with atomic(self.folder / str(number)) as scratch:
                scratch.write_bytes(np.fromiter(starts, np.int64).tobytes() + b"".join(parts))

    def get(self, number: int, place: int) -> Any:
        """None if that chunk was not kept."""
        try:
            with (self.folder / str(number)).open("rb") as file:
                file.seek(int(np.fromfile(file, np.int64, 1, offset=8 * place)[0]))
                return pickle.load(file)
        except FileNotFoundError:
            return None


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not a fork
        shutil.rmtree(folder, ignore_errors=True)

"""Fetching one file, with progress, a checksum and a deadline."""

import hashlib
import time
from dataclasses import dataclass
from itertools import takewhile
from multiprocessing.pool import ThreadPool
from pathlib import Path

from scenetext.core.console import log, progress
from scenetext.core.errors import ScenetextError
from scenetext.core.storage import atomic

MAX_BYTES = 10**9
# The deadline starts at GRACE seconds, and every SLOWEST bytes that arrive add one.
GRACE, SLOWEST = 20, 20_000


@dataclass(frozen=True)
class Download:
    url: str
    path: str  # within the data set's folder, and within its folder on a mirror
    checksum: str | None = None  # such as md5:85d1…


def fetch(url: str, target: Path, checksum: str | None) -> None:
    import requests

    received, size, started = 0, MAX_BYTES, time.monotonic()

    def transfer() -> None:
        nonlocal received, size
        with scratch.open("wb") as file, requests.get(url, stream=True, timeout=GRACE) as reply:
            reply.raise_for_status()
            size = int(reply.headers.get("Content-Length", 0)) or size
            for part in takewhile(lambda _: scratch.exists(), reply.iter_content(1 << 16)):
                received += file.write(part)

    log.info("Downloading %s", url)
    # On a thread, as no timeout bounds a name look-up or a server that sends a byte at a time.
    with atomic(target) as scratch, progress("Downloading", 1) as report, ThreadPool(1) as pool:
        outcome = pool.apply_async(transfer)
        while not outcome.ready():
            if time.monotonic() - started > GRACE + received / SLOWEST:
                raise ScenetextError(f"the server sent under {SLOWEST // 1000} kB a second.")
            if max(received, size) > MAX_BYTES:
                raise ScenetextError(f"the file is over {MAX_BYTES / 1e9:g} GB.")
            report(received / size)
            outcome.wait(0.2)
        try:
            outcome.get()
        except (OSError, ValueError) as error:
            cause = "no connection" if isinstance(error, requests.ConnectionError) else error
            raise ScenetextError(f"{cause}.") from None
        kind, _, expected = (checksum or "").partition(":")
        if checksum and hashlib.new(kind, scratch.read_bytes()).hexdigest() != expected:
            raise ScenetextError(f"the file does not match its {kind} checksum.")

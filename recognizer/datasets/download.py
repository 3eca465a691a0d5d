"""Fetching one file, with progress, a checksum and a deadline."""

import hashlib
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from fontgen.console import log, progress
from fontgen.errors import ScenetextError
from fontgen.storage import atomic

MAX_BYTES = 10**9
# The deadline starts at GRACE seconds, and every SLOWEST bytes that arrive add one.
GRACE, SLOWEST = 20, 20_000


@dataclass(frozen=True)
class Download:
    url: str
    path: str  # within the data set's folder, and within its folder on a mirror
    checksum: str | None = None  # such as md5:85d1…


def fetch(url: str, target: Path, checksum: str | None) -> None:
    log.info("Downloading %s", url)
    transfer, started = _Transfer(), time.monotonic()
    with atomic(target) as scratch, progress("Downloading", 1) as report:
        # On a thread, as no timeout bounds a name look-up or a server that sends a byte at a time.
        thread = threading.Thread(target=transfer.run, args=(url, scratch), daemon=True)
        thread.start()
        try:
            while thread.is_alive():
                if time.monotonic() - started > GRACE + transfer.received / SLOWEST:
                    raise ScenetextError(f"the server sent under {SLOWEST // 1000} kB a second.")
                report(transfer.received / transfer.size)
                thread.join(0.2)
        finally:
            transfer.is_wanted = False
        transfer.outcome.result(timeout=0)
        if checksum:
            kind, _, expected = checksum.partition(":")
            with scratch.open("rb") as file:
                if hashlib.file_digest(file, kind).hexdigest() != expected:
                    raise ScenetextError(f"the file does not match its {kind} checksum.")


class _Transfer:
    def __init__(self) -> None:
        self.received, self.size, self.is_wanted = 0, MAX_BYTES, True
        self.outcome: Future[None] = Future()

    def run(self, url: str, path: Path) -> None:
        import requests

        try:
            with path.open("wb") as file, requests.get(url, stream=True, timeout=GRACE) as reply:
                reply.raise_for_status()
                self.size = int(reply.headers.get("Content-Length", 0)) or MAX_BYTES
                for part in reply.iter_content(1 << 16):
                    self.received += file.write(part)
                    if self.received > MAX_BYTES or not self.is_wanted:
                        raise ValueError(f"the file is over {MAX_BYTES / 1e9:g} GB")
            self.outcome.set_result(None)
        except (OSError, ValueError) as error:
            cause = "no connection" if isinstance(error, requests.ConnectionError) else error
            self.outcome.set_exception(ScenetextError(f"{cause}."))

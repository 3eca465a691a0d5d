"""Messages and progress on standard error, and text made safe for standard output."""

import json
import logging
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout

log = logging.getLogger("scenetext")

SECONDS_BETWEEN_LINES = 15


@contextmanager
def progress(task: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the amount done: a bar on a terminal, else occasional lines."""
    if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        from tqdm.contrib import DummyTqdmFile
        from tqdm.contrib.logging import tqdm_logging_redirect

        form = "{l_bar}{bar}| {remaining} to go"
        with (
            tqdm_logging_redirect(
                desc=task, total=total, leave=False, delay=1, bar_format=form, loggers=[log]
            ) as bar,
            redirect_stdout(DummyTqdmFile(sys.stdout) if sys.stdout.isatty() else sys.stdout),
        ):
            try:
                yield lambda done: bar.update(min(done, total) - bar.n)
            finally:
                bar.clear()  # which a line of output may have drawn before its time
        return

    last_line = time.monotonic()

    def report(done: float) -> None:
        nonlocal last_line
        if time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            log.info("%s: %.0f%%", task, 100 * done / total)
            last_line = time.monotonic()

    yield report


def print_json(value: object) -> None:
    """One line, in ASCII, which any terminal or pipe carries."""
    sys.stdout.write(json.dumps(value) + "\n")


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that a file's name cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def tally(counts: Counter[str], most: int = 30) -> str:
    named = ", ".join(f"{label!r} × {count}" for label, count in counts.most_common(most))
    return named + (f" and {len(counts) - most} more" if len(counts) > most else "")

"""`--labels`: a model's answers, written as a label file while they are printed."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.core.labels import label_row
from scenetext.core.storage import atomic
from scenetext.recognizer.datasets.labels import can_be_listed
from scenetext.recognizer.decoding.answers import DOUBTED, Prediction


def with_label_file(
    predictions: Iterable[Prediction], path: Path, minimum: float | None, force: bool
) -> Iterator[Prediction]:
    """The file appears after the last answer. Its paths start from its own folder."""
    if path.is_dir() or (path.exists() and not force):
        raise ScenetextError(f"{path} exists. Choose another --labels, or add --force for a file.")
    counts, folder = Counter[str](), path.parent.resolve()
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        for each in predictions:
            image = Path(each.path or "")
            name = Path(os.path.relpath(image.parent.resolve() / image.name, folder)).as_posix()
            if each.error or each.page or not can_be_listed(name):
                counts["unreadable, or not one picture with a plain name"] += 1
            elif not each.text or each.confidence < (DOUBTED if minimum is None else minimum):
                counts["doubted"] += 1
            else:
                counts[""] += bool(file.write(label_row(name, each.text)))
            yield each
    written, left = (
        counts.pop("", 0),
        "".join(f" Left out {n:,} {why}." for why, n in counts.items()),
    )
    log.info("Wrote %s labels to %s.%s", f"{written:,}", path, left)

"""`label`: a page on which to confirm or correct a model's answers."""

import os
from collections import Counter
from pathlib import Path
from typing import Any, Unpack

from scenetext.core.alphabets import compose
from scenetext.core.console import log, printable
from scenetext.core.errors import ScenetextError
from scenetext.core.images import encode_jpeg, find_images
from scenetext.core.labels import NO_TEXT
from scenetext.core.normalize import in_colour, reduced
from scenetext.core.storage import digest
from scenetext.recognizer.datasets.crop import crop_file
from scenetext.recognizer.datasets.folder import label_file
from scenetext.recognizer.datasets.labels import can_be_listed, read_labels
from scenetext.recognizer.datasets.loading import Loaded, map_loaded
from scenetext.recognizer.evaluation.pages import data_address, write_page
from scenetext.recognizer.reading.model import Constraints, Model

MOST = 20_000  # crops on one page
_SIDE = 150  # pixels: a crop is shown within the area of this square


def write_labelling_page(
    folder: Path, model: Model, out: Path, **constraints: Unpack[Constraints]
) -> int:
    """Returns how many pictures could not be read."""
    if not folder.is_dir() or not (paths := list(find_images(folder))):
        raise ScenetextError(f"No pictures in {folder}. Give a folder of crops.")
    if len(paths) > MOST:
        raise ScenetextError(
            f"{folder} has {len(paths):,} pictures, and a page takes {MOST:,}. Split it."
        )

    def name(path: str | Path) -> str:
        return compose(Path(os.path.relpath(path, folder)).as_posix())

    index, decoder = label_file(folder), model.decoder(**constraints)
    rows = read_labels(index, folder) if index else _classes(folder, paths)
    listed = {name(path): label or NO_TEXT for path, label in rows}
    unreadable = [
        f"{path}: a label file cannot hold its name"
        for path in paths
        if not can_be_listed(name(path))
    ]
    crops = [crop_file(path, "") for path in paths if can_be_listed(name(path))]

    def entries(batch: list[Loaded]) -> list[dict[str, Any]]:
        guesses = model.guess([each.pixels for each in batch], decoder)
        return [
            {
                "name": name(each.crop.name),
                # Work is kept only for the same picture under the same label.
                "key": digest(name(each.crop.name), each.mark, listed.get(name(each.crop.name))),
                "answer": guess.best.text,
                "confidence": guess.best.confidence,
                "picture": data_address(
                    encode_jpeg(in_colour(reduced(each.pixels, _SIDE))), "jpeg"
                ),
            }
            for each, guess in zip(batch, guesses, strict=True)
        ]

    found = [entry for batch in map_loaded(entries, crops, unreadable) for entry in batch]
    for failure in unreadable:
        log.error("Cannot read %s.", printable(failure))
    if not found:
        raise ScenetextError(f"No picture in {folder} can be read.")
    data = {
        "crops": _most_useful_first(found, listed),
        "listed": list(listed.items()),
        "noText": NO_TEXT,
        "store": "scenetext-"
        + digest(os.fsencode(folder.resolve())),  # where the browser keeps work
    }
    write_page(
        "label", {"data": data, "folder": folder.resolve().name, "index": index and index.name}, out
    )
    return len(unreadable)


def _classes(folder: Path, paths: list[Path]) -> list[tuple[Path, str]]:
    """Subfolders that are each named by one character are labels, which a label file would hide."""
    rows = [(path, compose(path.relative_to(folder).parts[0])) for path in paths]
    return rows if all(len(label) == 1 for _, label in rows) else []


def _most_useful_first(
    entries: list[dict[str, Any]], listed: dict[str, str]
) -> list[dict[str, Any]]:
    """Doubtful crops teach the most. Hopeless ones teach less, as does an answer seen already."""
    seen, ranks = Counter[str](), {}
    for entry in sorted(entries, key=lambda each: abs(each["confidence"] - 0.35)):
        name, answer = entry["name"], entry["answer"]
        is_settled = name in listed
        ranks[name] = is_settled, abs(entry["confidence"] - 0.35) + min(0.03 * seen[answer], 0.25)
        seen[answer] += 1
    return sorted(entries, key=lambda entry: ranks[entry["name"]])

"""`scan` on many files, with what it found drawn on them or cut out of them."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from scenetext.core.arrays import Floats, Pixels
from scenetext.core.console import progress
from scenetext.core.errors import ScenetextError, UsageError
from scenetext.core.images import STANDARD_INPUT, encode_jpeg, encode_png
from scenetext.core.labels import LABELS, label_row
from scenetext.core.normalize import reduced
from scenetext.core.output import NewFiles, new_files
from scenetext.core.parallel import thread_map
from scenetext.fontgen.captions import caption
from scenetext.recognizer.reading.crops import each_image
from scenetext.recognizer.scanning.scanner import Scan, Word, scan_pages

DRAWN_SIDE = 2400  # pixels: a larger picture is drawn within the area of this square


class Mark(NamedTuple):
    polygon: Floats
    text: str
    colour: str = "#00c853"


def scan_files(
    read: Callable[[Pixels], list[Word]],
    paths: Sequence[str],
    draw: Path | None = None,
    crops: Path | None = None,
    force: bool = False,
) -> Generator[Scan]:
    """The folders are written when the last scan has been taken."""
    if draw and crops and draw.resolve() == crops.resolve():
        raise UsageError("--draw and --crops need a folder each.")

    def job(image: str | Path) -> list[tuple[Scan, bytes]]:
        return [
            (
                scan,
                encode_jpeg(marked(picture, _marks(scan))) if draw and picture is not None else b"",
            )
            for scan, picture in scan_pages(read, image)
        ]

    with ExitStack() as stack:
        drawn = stack.enter_context(new_files(draw, force)) if draw else None
        cut = stack.enter_context(new_files(crops, force, LABELS)) if crops else None
        # What an earlier run wrote may lie among the photographs.
        ours = {path for files in (drawn, cut) if files for path in files.earlier}
        images = [
            i for i in map(str, each_image(paths)) if not ours or Path(i).resolve() not in ours
        ]
        report = stack.enter_context(progress("Scanning", len(images)))
        is_fruitless = True
        for done, pages in enumerate(thread_map(job, images), 1):
            for scan, jpeg in pages:
                _write(scan, jpeg, drawn, cut)
                is_fruitless &= bool(scan.error)
                yield scan
            report(done)
        if is_fruitless and (draw or crops):
            raise ScenetextError("No picture was read, so nothing was written or replaced.")


def marked(picture: Pixels, marks: Iterable[Mark], side: int = DRAWN_SIDE) -> Pixels:
    image = Image.fromarray(reduced(picture, side)).convert("RGB")
    scale, pen = image.width / picture.shape[1], ImageDraw.Draw(image)
    for polygon, text, colour in marks:
        points = polygon * scale
        thickness = float(np.linalg.norm(points[0] - points[-1]))
        pen.line(
            [*points.ravel().tolist(), *points[0]],
            colour,
            1 + max(image.size) // 700 * (thickness > 16),
        )
        if text:
            label = caption(
                text, int(np.clip(0.5 * thickness, 11, max(image.size) / 45 + 11)), "black", colour
            )
            x, y = points[0, 0], points[:2, 1].min() - label.height
            image.paste(label, (round(max(min(x, image.width - label.width), 0)), round(max(y, 0))))
    return np.asarray(image)


def _marks(scan: Scan) -> list[Mark]:
    return [Mark(np.array(word.polygon), word.text) for word in scan.words]


def _write(scan: Scan, jpeg: bytes, drawn: NewFiles | None, cut: NewFiles | None) -> None:
    stem = "input" if scan.path == STANDARD_INPUT else Path(scan.path or "").stem
    stem += f"-page{scan.page}" * bool(scan.page)
    if drawn and jpeg:
        drawn.write(stem, ".jpg", jpeg)
    for number, word in enumerate(scan.words if cut else [], 1):
        assert cut
        name = cut.write(f"images/{stem}-{number}", ".png", encode_png(word.crop))
        cut.append(label_row(name, word.text))

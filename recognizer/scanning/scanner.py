"""`scan`: a detector and a reader, joined."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Unpack, cast

import numpy as np

from scenetext.core.arrays import Floats, Pixels
from scenetext.core.bands import outline
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError, UsageError
from scenetext.core.images import ImageSource, load_pages
from scenetext.core.parallel import thread_map
from scenetext.core.storage import stamp
from scenetext.fontgen.privacy import revealed
from scenetext.recognizer.decoding.answers import DOUBTED
from scenetext.recognizer.decoding.lines import LineDecoder
from scenetext.recognizer.models.description import (
    DESCRIPTION,
    Description,
    model_folder,
    read_model,
)
from scenetext.recognizer.reading.crops import each_image, failure, path_of
from scenetext.recognizer.reading.model import Constraints, Model, default_name
from scenetext.recognizer.scanning.detector import Detector, Pyramid
from scenetext.recognizer.scanning.order import as_read, lines_of, phrases_of
from scenetext.recognizer.scanning.readings import Reading, read_panels, read_words
from scenetext.recognizer.scanning.search import matches_in
from scenetext.recognizer.tasks import LINES, SCENES

type Name = str | os.PathLike[str]

# The least confidence of a word, unless one is given. A search ranks, so it can afford doubts.
MINIMUM, SEARCHING_MINIMUM = DOUBTED, 0.1
_CLOSE_MARGIN = 0.07  # of a word's crop, which should not show its neighbours


@dataclass(frozen=True)
class Word:
    text: str
    confidence: float
    line: int  # of the scan's text, from 0
    polygon: list[list[int]]  # x and y, clockwise from the text's top left
    crop: Pixels = field(repr=False, compare=False)  # straightened


@dataclass(frozen=True)
class Scan:
    text: str
    words: list[Word]
    path: str | None = None
    page: int | None = None  # from 1, in a file that has several
    error: str | None = None


class Scanner:
    """Finds and reads the text in whole pictures. Safe to share between threads."""

    def __init__(self, model: Name = "pretrained", detector: Name | None = None) -> None:
        self.model = Model(model, LINES)
        if self.model.task is not LINES:
            raise UsageError(f"{self.model.name} reads characters, and `scan` needs a word model.")
        self.detector = Detector(
            detector or revealed(self.model.description.detector) or "pretrained"
        )

    def scan(
        self,
        image: ImageSource,
        *,
        min_confidence: float | None = None,
        **constraints: Unpack[Constraints],
    ) -> Scan:
        """Raises if the image cannot be read."""
        (scan, _), *pages = scan_pages(self.reader(min_confidence, **constraints), image)
        if problem := scan.error or "it has several pages, so use scan_many" * bool(pages):
            raise ScenetextError(f"Cannot read {scan.path or 'the image'}: {problem}.")
        return scan

    def scan_many(
        self,
        images: Iterable[ImageSource],
        *,
        min_confidence: float | None = None,
        **constraints: Unpack[Constraints],
    ) -> Iterator[Scan]:
        """Lazily and in order, on every core. An unreadable image gets a scan with `error`."""
        read = self.reader(min_confidence, **constraints)
        scans = thread_map(
            lambda image: [s for s, _ in scan_pages(read, image)], each_image(images)
        )
        return (scan for pages in scans for scan in pages)

    def reader(
        self, min_confidence: float | None = None, **constraints: Unpack[Constraints]
    ) -> Callable[[Pixels], list[Word]]:
        """What gives the words of an upright picture."""
        if not 0 <= (min_confidence or 0) <= 1:
            raise UsageError(f"min_confidence is from 0 to 1; got {min_confidence}.")
        decoder = cast(LineDecoder, self.model.decoder(**constraints))
        searches = bool(decoder.search or self.model.description.searches)
        usual = SEARCHING_MINIMUM if searches else MINIMUM
        return partial(self._words, decoder, usual if min_confidence is None else min_confidence)

    def _words(self, decoder: LineDecoder, minimum: float, picture: Pixels) -> list[Word]:
        pyramid = Pyramid(picture)
        finds = self.detector.find(pyramid)
        if self.model.description.searches:
            panels = read_panels(finds, pyramid, self.model, decoder)
            lines = _ranked([each for each in panels if each.trust >= minimum])
        elif decoder.search:
            free = cast(LineDecoder, self.model.decoder(prior="none"))
            words = read_words(finds, pyramid, self.model, free)
            phrases = (
                [words[i] for i in each] for each in phrases_of([word.band for word in words])
            )
            lines = _ranked(
                [match for each in phrases for match in matches_in(each, decoder, minimum)]
            )
        else:
            words = _trusted(read_words(finds, pyramid, self.model, decoder), minimum)
            order = lines_of([word.band for word in words], [word.text for word in words])
            lines = [
                [
                    replace(words[line[i]], text=text)
                    for i, text in as_read([words[n].text for n in line])
                ]
                for line in order
            ]
        return [
            Word(
                each.text,
                round(each.trust, 4),
                number,
                _polygon(each.band, picture),
                pyramid.cut(each.band, _CLOSE_MARGIN),
            )
            for number, line in enumerate(lines)
            for each in line
        ]


def scan_pages(
    read: Callable[[Pixels], list[Word]], image: ImageSource
) -> Iterator[tuple[Scan, Pixels | None]]:
    """Each with its upright picture, unless it failed."""
    path = path_of(image)
    try:
        for page, picture in load_pages(image):
            words = read(picture)
            lines: dict[int, list[str]] = {}
            for word in words:
                lines.setdefault(word.line, []).append(word.text)
            yield Scan("\n".join(map(" ".join, lines.values())), words, path, page), picture
    except ScenetextError as error:
        yield Scan("", [], path, error=failure(path, error)), None


def scan(
    image: ImageSource,
    *,
    model: Name = "pretrained",
    detector: Name | None = None,
    min_confidence: float | None = None,
    **constraints: Unpack[Constraints],
) -> Scan:
    """Find and read the text in one picture. The models stay loaded between calls."""
    names = [(os.fspath(model), "words"), (os.fspath(detector or "pretrained"), "scenes")]
    folders = [model_folder(*name).absolute() for name in names]
    stamps = tuple((folder, stamp(folder / DESCRIPTION)) for folder in folders)
    return _scanner(os.fspath(model), os.fspath(detector or ""), stamps).scan(
        image, min_confidence=min_confidence, **constraints
    )


@lru_cache(4)
def _scanner(model: str, detector: str, stamps: object) -> Scanner:
    return Scanner(model, detector)


def _trusted(words: list[Reading], minimum: float) -> list[Reading]:
    """A short word beside a sure one is no stray mark."""
    kept = []
    for phrase in phrases_of([word.band for word in words]):
        best = max(words[i].trust for i in phrase)
        kept += [replace(words[i], company=best) for i in phrase]
    return [word for word in kept if word.trust >= minimum]


def _ranked(readings: list[Reading]) -> list[list[Reading]]:
    return [[each] for each in sorted(readings, key=lambda each: -each.trust)]


def _polygon(band: Floats, picture: Pixels) -> list[list[int]]:
    """Convex: an arched word has points along its outer edge only."""
    points = outline(band) @ [1, 1j]
    keep = np.ones(len(points), bool)
    for first in (0, len(band)):
        edge = points[first : first + len(band)]
        bulge = ((edge[len(band) // 2] - edge[0]) / (edge[-1] - edge[0] + 1e-9)).imag
        keep[first + 1 : first + len(band) - 1] = bulge < -0.01
    inside = outline(band)[keep].clip(0, picture.shape[1::-1])
    return list(inside.round().astype(int).tolist())


def choose_scanner(model: str | None, detector: str | None) -> Scanner:
    """For a command, which says what it uses. ./model serves as whichever of the two it is."""
    model = model or default_name(LINES)
    if not (detector or read_model(model_folder(model, LINES.name), Description).detector):
        detector = default_name(SCENES)
    scanner = Scanner(model, detector)
    log.info("Model: %s. Detector: %s", scanner.model.name, scanner.detector.name)
    return scanner

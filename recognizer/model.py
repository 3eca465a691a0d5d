"""A trained model at work, on ONNX Runtime."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime

from fontgen.arrays import Floats, Pixels
from fontgen.console import log
from fontgen.errors import ScenetextError, UsageError
from fontgen.glyphs import Glyphs
from fontgen.images import ImageSource, find_images, load_image
from fontgen.normalize import normalize, reduced
from fontgen.parallel import batched, cores, thread_map
from recognizer.decoding import Decoder, Prediction
from recognizer.description import (
    ONNX,
    WEIGHTS,
    default_model,
    model_folder,
    read_checked,
    read_description,
)

Box = tuple[int, int, int, int]

BATCH = 64


class Model:
    """Reads one character from each crop. Safe to share between threads."""

    def __init__(self, name: str | os.PathLike[str] = "pretrained") -> None:
        self.name = os.fspath(name)
        self.folder = model_folder(self.name)
        self.description = read_description(self.folder)
        if not (self.folder / ONNX).exists():
            read_checked(self.folder, WEIGHTS, self.description)
            from recognizer.training.store import derive_onnx

            self.description = derive_onnx(self.folder)
        self._session = onnx_session(read_checked(self.folder, ONNX, self.description))

    @property
    def alphabet(self) -> str:
        return self.description.alphabet

    def predict(
        self,
        image: ImageSource,
        *,
        allow: str | None = None,
        min_confidence: float = 0.0,
        box: Box | None = None,
    ) -> Prediction:
        """Read one crop. `box` is x, y, width and height. Raises if the image cannot be read."""
        decoder = Decoder(self.description, allow)
        [answer] = self._answer(decoder, min_confidence, [box] if box else [], [image])
        if answer.error:
            raise ScenetextError(f"Cannot read {answer.path or 'the image'}: {answer.error}.")
        return answer

    def predict_many(
        self,
        images: Iterable[ImageSource],
        *,
        allow: str | None = None,
        min_confidence: float = 0.0,
        boxes: Sequence[Box] = (),
    ) -> Iterator[Prediction]:
        """Read crops lazily and in order, on every core: one answer for each image and box.

        A folder stands for the images under it. An unreadable image gets an answer with `error`.
        """
        if isinstance(images, str | os.PathLike):
            images = [images]
        job = partial(self._answer, Decoder(self.description, allow), min_confidence, boxes)
        batches = batched(_expand(images), max(1, BATCH // (len(boxes) or 1)))
        return (answer for batch in thread_map(job, batches, cores()) for answer in batch)

    def normalize(self, crops: Sequence[Pixels]) -> Glyphs:
        return normalize(crops, self.description.normalization)

    def probabilities(self, glyphs: Glyphs) -> Floats:
        """(crops, outputs), calibrated."""
        return np.asarray(self._session.run(None, {"planes": glyphs.planes()})[0])

    def _answer(
        self, decoder: Decoder, minimum: float, boxes: Sequence[Box], images: list[ImageSource]
    ) -> list[Prediction]:
        if not 0 <= minimum <= 1:
            raise UsageError(f"min_confidence is from 0 to 1; got {minimum}.")
        cuts = [(_path(image), *cut) for image in images for cut in _cut(image, boxes)]
        crops = [crop for _, _, crop in cuts if not isinstance(crop, str)]
        ranked = iter(decoder.rank(self.probabilities(self.normalize(crops))) if crops else [])
        answers = []
        for path, box, crop in cuts:
            if isinstance(crop, str):
                answers.append(Prediction("", 0.0, [], path, box, error=crop))
                continue
            best, *others = guesses = next(ranked)
            if best.confidence >= minimum:
                answers.append(Prediction(best.text, best.confidence, others, path, box))
            else:
                answers.append(Prediction("", best.confidence, guesses[:-1] or guesses, path, box))
        return answers


def load_model(name: str | os.PathLike[str] = "pretrained") -> Model:
    """The model that ships with scenetext, or one in a folder that `scenetext train` wrote."""
    return Model(name)


def choose_model(name: str | None) -> Model:
    """The model that a command uses, which it always names."""
    model = Model(name or default_model())
    log.info("Model: %s", model.name)
    return model


def onnx_session(content: bytes) -> onnxruntime.InferenceSession:
    """From bytes, so that a model cannot name other files. One thread: callers bring their own."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])


def _path(image: ImageSource) -> str | None:
    return os.fspath(image) if isinstance(image, str | os.PathLike) else None


def _expand(images: Iterable[ImageSource]) -> Iterator[ImageSource]:
    for image in images:
        if (path := _path(image)) and Path(path).is_dir():
            found = find_images(Path(path))
            yield next(found, path)  # an empty folder is reported like any unreadable file
            yield from found
        else:
            yield image


def _cut(image: ImageSource, boxes: Sequence[Box]) -> Iterator[tuple[Box | None, Pixels | str]]:
    """Each box with its crop, or with the reason that there is none."""
    try:
        pixels = load_image(image)
    except ScenetextError as error:
        yield None, str(error)
        return
    if not boxes:
        yield None, reduced(pixels)
    rows, columns = pixels.shape[:2]
    for box in boxes:
        x, y, width, height = box
        if 0 <= x < x + width <= columns and 0 <= y < y + height <= rows:
            yield box, reduced(pixels[y : y + height, x : x + width].copy())
        else:
            yield box, f"the box {x},{y},{width},{height} is not within {columns}×{rows} pixels"

"""A trained model at work, on ONNX Runtime."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypedDict, Unpack

from fontgen.arrays import Pixels
from fontgen.console import log
from fontgen.errors import ScenetextError, UsageError
from fontgen.glyphs import Glyphs
from fontgen.images import ImageSource
from fontgen.normalize import is_blank
from fontgen.parallel import batched, thread_map
from fontgen.wordlists import read_wordlist
from recognizer.crops import Box, cut_crops, each_image, rounded
from recognizer.decoding import Alternative, CharacterDecoder, Decoder, Prediction
from recognizer.description import (
    ONNX,
    WEIGHTS,
    default_model,
    model_folder,
    read_checked,
    read_description,
)
from recognizer.runtime import open_session
from recognizer.views import MAX_ASPECT, SECOND_VIEWS, SURE, View, doubted_if_two_lines, pooled

BATCH = 128

Guess = tuple[list[Alternative], Pixels]  # the answers from best to worst, and what the network saw


class Constraints(TypedDict, total=False):
    """What the answer may be. A lexicon and a pattern are for word models."""

    allow: str | None
    lexicon: str | os.PathLike[str] | Iterable[str] | None  # a file, or the words themselves
    pattern: str | None


class Model:
    """Reads a character, or a line of text, from each crop. Safe to share between threads."""

    def __init__(self, name: str | os.PathLike[str], words: bool = False) -> None:
        self.name = os.fspath(name)
        self.folder = model_folder(self.name, words)
        self.description = read_description(self.folder)
        if not (self.folder / ONNX).exists():
            read_checked(self.folder, WEIGHTS, self.description)
            from recognizer.training.store import derive_onnx

            self.description = derive_onnx(self.folder)
        self._session = open_session(self.folder, self.description)

    @property
    def alphabet(self) -> str:
        return self.description.alphabet

    @property
    def reads_words(self) -> bool:
        return self.description.words

    def predict(
        self,
        image: ImageSource,
        *,
        min_confidence: float = 0.0,
        box: Iterable[float] | None = None,
        **constraints: Unpack[Constraints],
    ) -> Prediction:
        """Read one crop. `box` is x, y, width and height. Raises if the image cannot be read."""
        decoder = self.decoder(**constraints)
        boxes = [] if box is None else [rounded(box)]
        answer, *pages = self._answer(decoder, min_confidence, boxes, [image])
        if problem := answer.error or "it has several pages, so use predict_many" * bool(pages):
            raise ScenetextError(f"Cannot read {answer.path or 'the image'}: {problem}.")
        return answer

    def predict_many(
        self,
        images: Iterable[ImageSource],
        *,
        min_confidence: float = 0.0,
        boxes: Iterable[Iterable[float]] = (),
        **constraints: Unpack[Constraints],
    ) -> Iterator[Prediction]:
        """Read crops lazily and in order, on every core: one answer for each image and box.

        A folder stands for the images under it. An unreadable image gets an answer with `error`.
        """
        cuts = list(map(rounded, boxes))
        job = partial(self._answer, self.decoder(**constraints), min_confidence, cuts)
        batches = batched(each_image(images), max(1, BATCH // (len(cuts) or 1)))
        return (answer for batch in thread_map(job, batches) for answer in batch)

    def decoder(
        self,
        allow: str | None = None,
        lexicon: str | os.PathLike[str] | Iterable[str] | None = None,
        pattern: str | None = None,
    ) -> Decoder:
        if not self.reads_words:
            if lexicon is not None or pattern is not None:
                raise UsageError(f"A lexicon or pattern needs a word model, not {self.name}.")
            return CharacterDecoder(self.description, allow)
        from recognizer.line_decoding import LineDecoder

        if isinstance(lexicon, str | os.PathLike):
            lexicon = read_wordlist(Path(lexicon))
        return LineDecoder(self.description, allow, lexicon, pattern)

    def guess(self, crops: Sequence[Pixels], decoder: Decoder) -> list[Guess]:
        guesses = self._look(crops, View(), decoder)
        if self.reads_words:
            doubtful = [i for i, (ranked, _) in enumerate(guesses) if ranked[0].confidence < SURE]
            again = [crops[i] for i in doubtful]
            looks = [self._look(again, view, decoder) for view in SECOND_VIEWS]
            for i, *others in zip(doubtful, *looks, strict=True):
                guesses[i] = pooled([ranked for ranked, _ in (guesses[i], *others)]), guesses[i][1]
            guesses = [(doubted_if_two_lines(ranked, seen), seen) for ranked, seen in guesses]
        return [
            (
                [Alternative("", 0.0)]
                if ranked[0].confidence < SURE and is_blank(crop)
                else ranked,
                seen,
            )
            for crop, (ranked, seen) in zip(crops, guesses, strict=True)
        ]

    def rank(self, glyphs: Glyphs, decoder: Decoder) -> list[list[Alternative]]:
        return decoder.rank(self._session.run(None, {"planes": glyphs.planes()})[0])

    def _look(self, crops: Sequence[Pixels], view: View, decoder: Decoder) -> list[Guess]:
        guesses = {}
        for indices, glyphs in view.show(crops, self.description):
            for i, ranked, seen in zip(
                indices, self.rank(glyphs, decoder), glyphs.pixels, strict=True
            ):
                guesses[i] = ranked, seen
        return [guesses[index] for index in range(len(crops))]

    def _answer(
        self, decoder: Decoder, minimum: float, boxes: Sequence[Box], images: list[ImageSource]
    ) -> list[Prediction]:
        if not 0 <= minimum <= 1:
            raise UsageError(f"min_confidence is from 0 to 1; got {minimum}.")
        widest = MAX_ASPECT if self.reads_words else None
        cuts = (cut for image in images for cut in cut_crops(image, boxes, widest))
        answers = []
        for batch in batched(cuts, BATCH):  # one file may have a thousand pages
            crops = [cut.crop for cut in batch if not isinstance(cut.crop, str)]
            guessed = iter(self.guess(crops, decoder))
            for path, page, box, crop in batch:
                if isinstance(crop, str):
                    answers.append(Prediction("", 0.0, [], path, box, crop, page))
                    continue
                best, *others = next(guessed)[0]
                if best.text and best.confidence < minimum:
                    best, others = Alternative("", best.confidence), [best, *others]
                answers.append(Prediction(best.text, best.confidence, others, path, box, page=page))
        return answers


def load_model(name: str | os.PathLike[str] = "pretrained", *, words: bool = False) -> Model:
    """A folder that `scenetext train` wrote, or the character or `words` model that ships."""
    return Model(name, words)


def choose_model(name: str | None, words: bool | None) -> Model:
    """The model for a command, which always says which it uses. With `words` None, any kind."""
    model = Model(name or default_model(words), bool(words))
    if words not in (None, model.reads_words):
        kind = "words: use `read`" if model.reads_words else "single characters: use `predict`"
        raise UsageError(f"{model.name} reads {kind}, or choose another --model.")
    log.info("Model: %s (%s)", model.name, "words" if model.reads_words else "characters")
    return model

"""The generator: text, layout, paint and camera, one chunk of samples at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from scenetext.core.alphabets import is_mark, spell
from scenetext.core.arrays import Floats, Pixels
from scenetext.core.bands import WHOLE, upside_down
from scenetext.core.directions import has_right_to_left
from scenetext.core.errors import ScenetextError, UsageError
from scenetext.core.glyphs import Labelled, columns_needed
from scenetext.core.normalize import normalize, resize
from scenetext.core.priors import Prior, prior_of
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.panels.workshop import Workshop
from scenetext.fontgen.render import camera
from scenetext.fontgen.render.boxes import character_boxes
from scenetext.fontgen.render.layout import Layout, bands, lay_out
from scenetext.fontgen.render.paint import paint
from scenetext.fontgen.render.photos import load_photos
from scenetext.fontgen.render.strip import MAX_COLUMNS, Strip, widths_at
from scenetext.fontgen.scenes.compose import SceneGenerator
from scenetext.fontgen.settings import PRINT_EFFECTS, Effects, Generation
from scenetext.fontgen.text.characters import write_characters
from scenetext.fontgen.text.lines import LineWriter, extras_for
from scenetext.fontgen.text.subject import Subject, Text
from scenetext.fontgen.typefaces.atlas import BLANK
from scenetext.fontgen.typefaces.pool import build_pool

STRIP = 64
_SPARE = 1.1  # drawn in excess, as some turn out illegible
_MAX_ROUNDS = 20
_AT_USUAL_WIDTH = 20  # one line in this many, so that a model also serves at one fixed width


@dataclass(frozen=True)
class Sample:
    """One generated crop."""

    image: Pixels  # (height, width, 3) RGB, or (height, width) grey if normalised
    label: str
    font: str
    boxes: list[list[float]]  # left, top, right, bottom of each non-space; none if normalised


class Rendered(NamedTuple):
    crop: Pixels
    label: str
    face: int  # in the pool; -1 on a panel
    band: Floats
    boxes: Floats = np.zeros((0, 4))  # of the line's glyphs, in the crop's pixels
    source: tuple[Text, Layout, int] | None = None  # and its number in those


@dataclass
class Generator:
    """Chunk n is a function of the settings and n alone, in whichever process it is drawn."""

    settings: Generation

    def __post_init__(self) -> None:
        folder = self.settings.backgrounds
        self.photos = load_photos(folder) if folder else []
        self.lines = (
            LineWriter(self.settings) if self.settings.words and not self.settings.panel else None
        )
        if not self.lines:
            _require_unshaped(self.settings)
        self.pool = build_pool(self.settings, extras_for(self.settings))
        self.workshop = Workshop(self.settings, self.pool) if self.settings.panel else None

    def labelled(self, number: int, validation: bool = False) -> Labelled:
        """Chunk `number`, normalised. A validation chunk uses the held-out families."""
        size = self.settings.normalization
        samples = self.render(number, 3 if size.method == "local" else 1, validation)
        labels = [sample.label for sample in samples]
        least = columns_needed(labels)
        least[::_AT_USUAL_WIDTH] = least[::_AT_USUAL_WIDTH].clip(min=size.width)
        glyphs = normalize([sample.crop for sample in samples], size, least)
        where = np.array([sample.band for sample in samples]) if self.settings.bands else None
        return Labelled(glyphs, np.array(labels), where)

    def prior(self) -> Prior:
        if not self.lines or self.settings.bands:
            return {}
        phrases = self.lines.phrases
        return prior_of(zip(phrases.words, phrases.shares.tolist(), strict=True))

    def samples(self, number: int) -> list[Sample]:
        """Chunk `number` as other tools want it: colour crops of one height, unless normalised."""
        drawn = self.render(number, channels=3)
        settings = self.settings.normalization
        names = [*(face.name for face in self.pool.faces), ""]
        if settings.method == "none":
            return [_at_height(each, names[each.face], settings.height) for each in drawn]
        glyphs = normalize([each.crop for each in drawn], replace(settings, narrowest=0)).pixels
        return [
            Sample(g, each.label, names[each.face], [])
            for g, each in zip(glyphs, drawn, strict=True)
        ]

    def render(self, number: int, channels: int, validation: bool = False) -> list[Rendered]:
        rng = np.random.default_rng([self.settings.seed, number, validation])
        count = self.settings.chunk
        if self.workshop:
            panels = self.workshop.crops(count, validation, rng)
            return [Rendered(*each, -1, WHOLE) for each in panels]
        samples: list[Rendered] = []
        for _ in range(_MAX_ROUNDS):
            dice = Dice(rng, int((count - len(samples)) * _SPARE) + STRIP)
            for text in self._write(dice):
                own_dice, chances = Dice(rng, len(text.labels)), self.pool.chances(validation)
                layout = lay_out(text, self.pool, chances, self.settings.effects, own_dice)
                where = bands(layout)
                for strip, effects in self._strips(layout, channels, rng):
                    samples += self._finish(strip, effects, text, where)
            if len(samples) >= count:
                return [samples[i] for i in rng.permutation(len(samples))[:count].tolist()]
        raise ScenetextError(
            "Almost no sample is legible. Use plainer --backgrounds or fewer effects."
        )

    def _write(self, dice: Dice) -> list[Text]:
        if self.lines:
            return self.lines.write(dice)
        return write_characters(self.pool.alphabet, self.settings, dice)

    def _strips(
        self, layout: Layout, channels: int, rng: np.random.Generator
    ) -> Iterator[tuple[Strip, Effects]]:
        # Samples that are painted alike share a strip.
        order = np.lexsort([self.pool.segmented[layout.face], layout.slant > 0, layout.loose])
        for start in range(0, len(order), STRIP):
            effects = self.settings.effects
            if rng.random() < effects.printed:
                effects = replace(effects, **PRINT_EFFECTS)
            height = camera.choose_height(self.settings.normalization.height, effects, rng)
            samples = order[start : start + STRIP]
            parts = widths_at(height, layout.crop[samples]).cumsum() // MAX_COLUMNS
            for part in np.unique(parts):
                yield Strip(layout, samples[parts == part], height, channels, rng), effects

    def _finish(
        self, strip: Strip, effects: Effects, text: Text, where: Floats
    ) -> Iterator[Rendered]:
        layout, chosen = strip.layout, strip.samples
        photo = self.photos[strip.rng.integers(len(self.photos))] if self.photos else None
        distance = strip.distance(self.pool.atlas, layout.glyphs[chosen])
        paint(strip, distance, self._unlit(strip), photo, effects)
        picture = camera.photograph(strip, effects)
        kept = camera.legible(strip, picture) | (text.subject[chosen] != Subject.TEXT)
        kept &= layout.is_drawn[chosen]
        boxes = strip.to_pixels(layout.boxes[chosen])[kept]
        labels, faces = text.labels[chosen[kept]].tolist(), layout.face[chosen[kept]].tolist()
        crops, chosen = strip.cut(picture, kept), chosen[kept]
        for i in np.flatnonzero(text.subject[chosen] != Subject.TEXT).tolist():
            subject, band = text.subject[chosen[i]], where[chosen[i]]
            turns = {Subject.UPSIDE_DOWN: 2, Subject.SIDEWAYS: 1 + i % 2 * 2}.get(subject, 0)
            crops[i] = np.ascontiguousarray(np.rot90(crops[i], turns))
            band[:] = upside_down(band) if turns == 2 else WHOLE
        sources = ((text, layout, i) for i in chosen.tolist())
        return map(Rendered, crops, labels, faces, where[chosen], boxes, sources, strict=True)

    def _unlit(self, strip: Strip) -> Floats | None:
        """The faint 8 behind each digit of a segment display."""
        is_display = self.pool.segmented[faces := strip.layout.face[strip.samples]]
        if not is_display.any() or not self.settings.effects.palette:
            return None
        lit = (strip.layout.glyphs[strip.samples] != BLANK) & is_display[:, None, None]
        eights = np.where(lit, self.pool.eights(faces)[:, None, None], BLANK)
        return strip.distance(self.pool.atlas, eights)


type AnyGenerator = Generator | SceneGenerator


def generator_for(settings: Generation) -> AnyGenerator:
    return SceneGenerator(settings) if settings.scenes else Generator(settings)


def for_other_tools(settings: Generation) -> Generation:
    """Every font, and text in every sample: validating and doubting are our trainer's business."""
    return replace(settings, hold_out=False, non_characters=0.0, strangers=0.0)


def _require_unshaped(settings: Generation) -> None:
    """Single characters and panels are drawn glyph by glyph."""
    shaped = (
        c for c in settings.alphabet if is_mark(c) or (settings.panel and has_right_to_left(c))
    )
    if chars := "".join(shaped):
        raise UsageError(f"Only plain words can have {spell(chars)}. Use --words, or leave it out.")


def _at_height(drawn: Rendered, font: str, height: int) -> Sample:
    rows, columns = drawn.crop.shape[:2]
    width = max(1, round(columns * height / rows))
    boxes = []
    if drawn.source:
        text, layout, i = drawn.source
        written = str(text.drawn[i])
        every = character_boxes(written, drawn.boxes, layout.inked[i], layout.chars[i])
        every = (every * ((width / columns, height / rows) * 2)).clip(0, (width, height) * 2)
        pairs = zip(every.round(1).tolist(), written, strict=True)
        boxes = [box for box, char in pairs if char != " " and char in drawn.label]
    return Sample(resize(drawn.crop, height, width), drawn.label, font, boxes)

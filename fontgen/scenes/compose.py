"""The generator of scenes, one chunk at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from scenetext.core.arrays import Floats, Pixels
from scenetext.core.glyphs import Glyphs, Labelled, ragged
from scenetext.core.priors import Prior
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.panels.board import Kit
from scenetext.fontgen.panels.workshop import Workshop
from scenetext.fontgen.render.photos import load_photos
from scenetext.fontgen.render.viewpoint import choose_viewpoint
from scenetext.fontgen.scenes import backdrop
from scenetext.fontgen.scenes.lettering import Line, paint_lines, panel_line, set_lines
from scenetext.fontgen.scenes.signs import Sign, arrange
from scenetext.fontgen.scenes.stage import Stage
from scenetext.fontgen.scenes.surfaces import Rng, draw_surface
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.text.lines import LineWriter, extras_for
from scenetext.fontgen.typefaces.atlas import CAP_HEIGHT
from scenetext.fontgen.typefaces.pool import build_pool

_SURFACES = 30  # drawn anew for each chunk
_PAGES = 0.2  # the share of scenes that are paper or a screen
_PROSE = 0.45  # the share of those that hold only paragraphs
_PHOTO_SIDE = 640
_SMALLEST, _SMALLEST_PRINT = 8.0, 6.5  # pixels in the height of a capital


class Offer(NamedTuple):
    """A sign that has yet to find a place."""

    sign: Sign
    view: Floats
    is_paragraph: bool


@dataclass
class SceneGenerator:
    """Chunk n is a function of the settings and n alone. A label has a line for each word."""

    settings: Generation

    def __post_init__(self) -> None:
        folder = self.settings.backgrounds
        self.photos = load_photos(folder, _PHOTO_SIDE) if folder else []
        self.pool = build_pool(self.settings, extras_for(self.settings))
        self.workshop, signs = None, self.settings
        if self.settings.panel:
            self.workshop = Workshop(self.settings, self.pool)
            signs = replace(
                signs, panel="", chars=self.pool.alphabet, pattern="", wordlist="", strangers=0
            )
        self.lines = LineWriter(signs)

    def prior(self) -> Prior:
        return {}

    def labelled(self, number: int, validation: bool = False) -> Labelled:
        rng, effects = (
            np.random.default_rng([self.settings.seed, number, validation]),
            self.settings.effects,
        )
        surfaces = [draw_surface(rng) for _ in range(_SURFACES)]
        surfaces += [backdrop.far_view(surfaces, rng) for _ in range(_SURFACES // 3)]
        if self.photos:
            surfaces += [self.photos[i] for i in rng.integers(len(self.photos), size=_SURFACES)]
        chances, count = self.pool.chances(validation), self.settings.chunk
        offers = self._offers(4 * count, count // 4, chances, rng)
        prose = self._offers(0, count // 2, chances, rng)
        stages = [self._stage(surfaces, rng) for _ in range(count)]
        if self.workshop:
            self._hang_panels(stages, self.workshop, self.workshop.kit(validation, surfaces, rng))
        for stage in stages:
            self._put_up_signs(stage, prose if stage.is_page and rng.random() < _PROSE else offers)
        placed = {
            id(r.line): r.line for stage in stages for sign, _ in stage.signs for r in sign.rows
        }
        paint_lines(list(placed.values()), self.pool.atlas, effects, rng)

        pictures = np.stack([stage.photograph(effects) for stage in stages])
        texts, bands = zip(*(stage.words(bool(self.workshop)) for stage in stages), strict=True)
        glyphs = Glyphs(pictures, np.full(len(stages), pictures.shape[2] / pictures.shape[1]))
        return Labelled(glyphs, np.array(["\n".join(each) for each in texts]), ragged(bands))

    def _stage(self, surfaces: list[Pixels], rng: Rng) -> Stage:
        size = self.settings.normalization.width, self.settings.normalization.height
        is_page = rng.random() < _PAGES
        picture = backdrop.page(size, rng) if is_page else backdrop.street(size, surfaces, rng)
        return Stage(picture, is_page, rng)

    def _hang_panels(self, stages: list[Stage], workshop: Workshop, kit: Kit) -> None:
        """These are then what is labelled, and words are only what a detector must pass over."""
        rng, luck = stages[0].rng, kit.luck
        boards, dice = workshop.boards(kit, rng), Dice(rng, 3 * len(stages))
        views, _ = choose_viewpoint(np.full(dice.count, 180.0), self.settings.effects, dice)
        for number, (view, board) in enumerate(zip(views, boards, strict=False)):
            stage = stages[number // 3]
            thickness = luck.log_uniform(_SMALLEST + 3, max(stage.size.min() / 4, 2 * _SMALLEST))
            sign = arrange([line := panel_line(board, thickness, luck)], False, rng)
            zoom, sign.size = thickness / sign.size[1], line.crop[2:] - line.crop[:2]
            stage.place(sign, view, zoom)

    def _put_up_signs(self, stage: Stage, offers: Iterator[Offer]) -> None:
        rng, is_page, side = stage.rng, stage.is_page, np.sqrt(np.prod(stage.size))
        side /= 1 + bool(self.workshop)
        count = rng.integers(2, 3 + side // 28) * (rng.random() > self.settings.non_characters)
        # Mostly small text, of which more fits, and a few giants.
        heights = _SMALLEST * (side / 5 / _SMALLEST) ** rng.random(count) ** 1.7
        heights *= np.where(rng.random(count) < 0.012, rng.uniform(2, 8), 1)
        for height, (sign, view, is_paragraph) in zip(np.sort(heights)[::-1], offers, strict=False):
            if is_paragraph or is_page:
                height = _SMALLEST_PRINT * (height / _SMALLEST) ** (0.33 if is_paragraph else 0.7)
            is_level = is_page and not sign.curvature and rng.random() < 0.8
            stage.place(sign, np.eye(3) if is_level else view, height / CAP_HEIGHT)

    def _offers(self, short: int, long: int, chances: Floats, rng: Rng) -> Iterator[Offer]:
        """Made from `short` phrases and `long` paragraphs at a time."""
        effects, phrases = self.settings.effects, self.lines.phrases

        def lines(texts: list[str]) -> Iterator[Line]:
            return iter(set_lines(self.lines.prepare(texts, rng), self.pool, chances, effects, rng))

        while True:
            texts = phrases.draw(short, rng)
            texts[::12] = [text[: 1 + i % 2].strip() for i, text in enumerate(texts[::12])]
            singles, offered = lines(texts) if texts else iter(()), []
            for paragraph in lines(phrases.paragraphs(long, rng)):
                offered.append(([paragraph], True))
            while group := list(islice(singles, int(rng.choice([1, 1, 1, 2, 2, 3, 4])))):
                offered.append((group, False))
            signs = [arrange(group, is_paragraph, rng) for group, is_paragraph in offered]
            dice = Dice(rng, len(signs))
            views, bends = choose_viewpoint(
                np.array([sign.size.max() for sign in signs]), effects, dice
            )
            turns = dice.chance(effects.turned) * np.where(
                dice.chance(0.5), dice.integers(1, 3) * np.pi / 2, dice.uniform(-np.pi, np.pi)
            )
            for i in rng.permutation(len(signs)).tolist():
                sign, (cos, sin) = signs[i], (np.cos(turns[i]), np.sin(turns[i]))
                # Never round a centre that is near the letters.
                sign.curvature = float(bends[i] * (abs(bends[i]) * sign.size[1] < 0.8))
                view = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ views[i]
                yield Offer(sign, view, offered[i][1])

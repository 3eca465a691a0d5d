"""Panels of one kind: what they say, and their photographs."""

from collections.abc import Iterator, Sequence
from itertools import batched

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Pixels
from scenetext.core.glyphs import NOTHING
from scenetext.core.normalize import STACKED, resize, unstacked
from scenetext.core.patterns import compile_pattern
from scenetext.fontgen.chance import Dice, Luck
from scenetext.fontgen.panels.board import MARGIN, Board, Kit
from scenetext.fontgen.panels.displays import draw_display
from scenetext.fontgen.panels.plates import draw_plate
from scenetext.fontgen.render import camera
from scenetext.fontgen.render.frame import Frame
from scenetext.fontgen.render.geometry import project
from scenetext.fontgen.render.paint import light
from scenetext.fontgen.render.viewpoint import choose_viewpoint
from scenetext.fontgen.scenes.surfaces import Rng, draw_surface
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.text import forms
from scenetext.fontgen.text.phrases import Phrases
from scenetext.fontgen.text.vocabulary import english_words
from scenetext.fontgen.typefaces.pool import Pool

_REGIONS = {"europe": 0.3, "north": 0.5, "south": 0.2}
_FRAME = 32  # crops that are photographed alike
_SHOTS = 2  # of each panel, which takes longer to draw than to photograph


class Workshop:
    def __init__(self, settings: Generation, pool: Pool) -> None:
        self.settings, self.pool = settings, pool
        self._words = [word for word in english_words()[:5000] if word.isalpha()]
        self._own = Phrases(settings) if settings.pattern or settings.wordlist else None
        kinds = forms.PLATES if settings.panel == "plate" else {"": forms.READINGS}
        self._patterns = {
            kind: [compile_pattern(form, settings.alphabet + " ") for form in each]
            for kind, each in kinds.items()
            if not self._own
        }

    def kit(self, validation: bool, surfaces: list[Pixels], rng: Rng) -> Kit:
        chances = self.pool.chances(validation).sum(axis=0, dtype=float)
        faces = rng.choice(len(chances), 1000, p=chances / chances.sum()).tolist()
        kit = Kit(self.pool, luck := Luck(int(rng.integers(2**62))), faces, surfaces, [], [])
        kit.units += [kit.lettering(unit, bolder=0.01)[0] for unit in 3 * forms.UNITS]
        for _ in range(150):
            words = " ".join(luck.choices(self._words, k=luck.choice([1, 1, 2, 3])))
            text = luck.choice(
                [words.upper(), words.title(), words.title(), f"{luck.randrange(100):02}"]
            )
            kit.small_print.append(kit.lettering(text, luck.uniform(0.03, 0.15), bolder=0.01)[0])
        return kit

    def boards(self, kit: Kit, rng: Rng) -> Iterator[Board]:
        """Without end."""
        while True:
            texts = [
                (region, text)
                for region in self._patterns or _REGIONS
                for text in self._texts(region, rng)
            ]
            kit.luck.shuffle(texts)
            for region, text in texts:
                yield (
                    draw_plate(text, region, kit)
                    if self.settings.panel == "plate"
                    else draw_display(text, kit)
                )

    def crops(self, count: int, validation: bool, rng: Rng) -> list[tuple[Pixels, str]]:
        """In colour, each with its label."""
        kit = self.kit(validation, [draw_surface(rng) for _ in range(30)], rng)
        boards, dice = self.boards(kit, rng), Dice(rng, count)
        crops: list[tuple[Pixels, str]] = []
        views, _ = choose_viewpoint(np.full(count, 150.0), self.settings.effects, dice)
        for batch in batched(views, _FRAME * _SHOTS):
            shown = [
                _other(kit) if kit.luck.chance(self.settings.non_characters) else next(boards)
                for _ in range(_FRAME)
            ]
            for own in batched(batch, _FRAME):
                crops += self._photograph(shown[: len(own)], own, kit.luck, rng)
        return [crops[i] for i in rng.permutation(count).tolist()]

    def _texts(self, region: str, rng: Rng) -> list[str]:
        count = int(600 * _REGIONS.get(region, 1))
        if self._own:
            return self._own.draw(count, rng)
        patterns = self._patterns[region]
        return [text for each in patterns for text in each.sample(count // len(patterns), 16, rng)]

    def _photograph(
        self, boards: list[Board], views: Sequence[Floats], luck: Luck, rng: Rng
    ) -> Iterator[tuple[Pixels, str]]:
        effects = self.settings.effects
        lowest, highest = (0.5, 0.85) if luck.chance(effects.low_resolution) else (1, 1.3)
        height = round(self.settings.normalization.height * luck.uniform(lowest, highest))
        seen = [self._seen(board, view, luck) for board, view in zip(boards, views, strict=True)]
        small = [resize(each, height, max(4, each.shape[1] * height // len(each))) for each in seen]
        frame = Frame(np.array([each.shape[1] for each in small]), height, 2, rng)
        padded = [cv2.copyMakeBorder(each, 0, 0, 2, 2, cv2.BORDER_REPLICATE) for each in small]
        frame.image, frame.letter = (
            np.array(cv2.split(cv2.hconcat(padded)), np.float32),
            0.27 * height,
        )
        if frame.happens(effects.uneven_light):
            light(frame)
        camera.degrade(frame, effects, grain=0.5)
        picture = camera.recorded(frame, effects)
        for board, start, width in zip(
            boards, frame.starts.tolist(), frame.widths.tolist(), strict=True
        ):
            crop, label = picture[:, start + 2 : start + 2 + width], board.label
            # Two rows are read when set side by side. Otherwise they are doubted, as are half rows.
            is_unstacked = width < STACKED * height and luck.chance(
                0.75 if board.rows == 2 else 0.015
            )
            yield (
                unstacked(crop) if is_unstacked else crop,
                label if is_unstacked == (board.rows == 2) else NOTHING,
            )

    def _seen(self, board: Board, view: Floats, luck: Luck) -> Pixels:
        """Cut round the panel, or closer to its text, as a person or a detector would."""
        effects, size = self.settings.effects, board.whole.bottom
        if luck.chance(effects.tight_crop):
            sides = np.add(
                board.text,
                np.multiply([-1, -1, 1, 1], [size * luck.log_uniform(0.02, 0.3) for _ in range(4)]),
            )
            sides = sides.clip(
                np.tile(np.subtract(board.whole[:2], 4), 2), np.tile(np.add(board.whole[2:], 4), 2)
            )
        else:
            room = luck.choice([0, luck.uniform(0, 0.22)])
            sides = np.add(
                board.whole,
                np.multiply(
                    [-1, -1, 1, 1], [size * (room + luck.gauss(0, 0.04)) for _ in range(4)]
                ),
            )
            if luck.chance(0.2):  # a detector often overshoots at the ends
                sides[::2] += -size * luck.uniform(0, 0.6), size * luck.uniform(0, 0.6)
        sides = np.append(
            np.minimum(sides[:2], board.text[:2]), np.maximum(sides[2:], board.text[2:])
        )
        middle = (sides[:2] + sides[2:]) / 2
        corners = (sides[[[0, 1], [2, 1], [2, 3], [0, 3]]] - middle)[None]
        if sides[2] - sides[0] > 150:  # a long panel is tilted less
            view = view * [[1, 1, 1], [0.7, 1, 1], [0.5, 1, 1]]
        points = project(view[None], corners)[0]
        low, high = points.min(axis=0), points.max(axis=0)
        matrix = np.array([[1, 0, -low[0]], [0, 1, -low[1]], [0, 0, 1]]) @ view
        matrix = matrix @ [[1, 0, -middle[0] - MARGIN], [0, 1, -middle[1] - MARGIN], [0, 0, 1]]
        shape = np.ceil(high - low).astype(int).clip(4, 800).tolist()
        return cv2.warpPerspective(board.picture, matrix, shape, borderMode=cv2.BORDER_REPLICATE)


def _other(kit: Kit) -> Board:
    """What a detector may take for a panel: a sign of words, or nothing."""
    luck, rows = kit.luck, kit.luck.choice([0, 1, 1, 2, 3])
    board = Board(width := luck.uniform(70, 220), 50, luck.colour(), kit)
    board.fill(board.whole, luck.colour())
    board.blend(
        board.whole.grown(MARGIN, MARGIN),
        None,
        1 - (share := luck.random() ** (1 + 2 * rows)),
        share,
    )
    for row in range(rows):
        board.print_small(
            width / 2, 50 * (row + 0.5) / rows, luck.uniform(22, 40) / rows, width, luck.colour()
        )
    return board

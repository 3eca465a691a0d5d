"""One scene in the making: where its signs stand, and its photograph."""

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Pixels
from scenetext.core.bands import WHOLE, is_shown
from scenetext.fontgen.render import camera
from scenetext.fontgen.render.frame import Frame
from scenetext.fontgen.render.paint import light
from scenetext.fontgen.scenes.signs import Sign
from scenetext.fontgen.scenes.surfaces import Rng, colours
from scenetext.fontgen.settings import Effects
from scenetext.fontgen.typefaces.atlas import EM

_CELL = 4  # pixels, of the map of what is taken
_ATTEMPTS = 6


class Stage:
    def __init__(self, picture: Pixels, is_page: bool, rng: Rng) -> None:
        self.picture, self.is_page, self.rng = picture, is_page, rng
        self.size = np.array(picture.shape[1::-1])
        self.signs: list[tuple[Sign, Floats]] = []  # each with its view
        self._taken = np.zeros(self.size[::-1] // _CELL + 1, np.uint8)

    def place(self, sign: Sign, view: Floats, zoom: float) -> bool:
        """Stand `sign` where there is room for it, if there is, seen at `zoom` through `view`."""
        rng = self.rng
        margins = EM * 0.1 * 9 ** rng.random() * rng.uniform(0.6, 1.6, 2)
        margins[0] += (rng.random() < 0.1) * rng.uniform(0, 0.2) * sign.size[0]  # a fascia
        view = np.diag([zoom, zoom, 1]) @ view
        outline = sign.outline(margins, view)
        # Mostly inside the picture, but sometimes cut by its edge.
        slack = (self.size - np.ptp(outline, axis=0)).clip(min=self.size / 3) + 0.15 * self.size
        middle = (self.size - outline.min(axis=0) - outline.max(axis=0)) / 2
        for shift in middle + slack * rng.uniform(-0.5, 0.5, (_ATTEMPTS, 2)):
            footprint = np.zeros_like(self._taken)
            cv2.fillPoly(footprint, [((outline + shift) / _CELL).astype(np.int32)], (1,))
            if footprint.any() and not (footprint & self._taken).any():
                self._taken |= footprint
                view[:2] += shift[:, None] * view[2]
                self._lay_board(sign, view, margins, footprint)
                self.signs.append((sign, view))
                for row in sign.rows:
                    row.line.zoom = zoom * row.scale
                return True
        return False

    def _lay_board(self, sign: Sign, view: Floats, margins: Floats, footprint: Pixels) -> None:
        """A sign has a board, or is painted on whatever is there, if that is calm enough."""
        rng, (columns, rows) = self.rng, (self.size // _CELL).tolist()
        sparse = self.picture[::_CELL, ::_CELL][:rows, :columns]
        paper, spread = (
            np.ravel(each) for each in cv2.meanStdDev(sparse, mask=footprint[:rows, :columns])
        )
        busy = float(spread.mean())
        if busy > rng.uniform(15, 55) or rng.random() < (0.1 if self.is_page else 0.35):
            board, rim = colours(2, rng)
            opacity = 1 if rng.random() < 0.7 else rng.uniform(0.6, 0.95)
            outline = sign.outline(margins, view)
            self._fill(outline, board, opacity)
            if rng.random() < 0.4:
                edge = [(16 * outline).astype(np.int32)]
                cv2.polylines(
                    self.picture, edge, True, rim, int(rng.integers(1, 4)), cv2.LINE_AA, 4
                )
            paper, busy = paper + opacity * (board - paper), busy * (1 - opacity)
        least = min(0.9, (0.45 if self.is_page else 0.17) + busy / 60)
        for row in sign.rows:
            row.line.paper, row.line.least_contrast = paper, least

    def _fill(self, outline: Floats, colour: list[float], opacity: float) -> None:
        filled = self.picture if opacity == 1 else self.picture.copy()
        cv2.fillPoly(filled, [(16 * outline).astype(np.int32)], colour, cv2.LINE_AA, 4)
        if opacity < 1:
            cv2.addWeighted(filled, opacity, self.picture, 1 - opacity, 0, self.picture)

    def words(self, only_panels: bool) -> tuple[list[str], Floats]:
        """Those that show at all, and their bands."""
        signs = [each for each in self.signs if not (only_panels and each[0].rows[0].line.source)]
        texts = [w for sign, _ in signs for row in sign.rows for w in row.line.words[row.words]]
        parts = [sign.bands(view) for sign, view in signs]
        bands = np.vstack([np.zeros((0, *WHOLE.shape)), *parts]) / self.size
        shown = np.flatnonzero(is_shown(bands))
        return [texts[i] for i in shown.tolist()], bands[shown].astype(np.float32)

    def photograph(self, effects: Effects) -> Pixels:
        """Once the signs' lines are painted."""
        for sign, view in self.signs:
            sign.paste(self.picture, view)
        if self.is_page and self.rng.random() < 0.4:  # a screenshot
            return self.picture
        frame = Frame(self.size[:1], len(self.picture), 0, self.rng)
        frame.image, frame.letter = (
            np.array(cv2.split(self.picture), np.float32),
            self.rng.uniform(7, 17),
        )
        if frame.happens(effects.uneven_light):
            light(frame)
        if frame.happens(0.3):  # dusk, haze or a colour cast
            gain = self.rng.uniform(0.35, 1) * self.rng.uniform(0.88, 1.12, (3, 1, 1))
            frame.image *= gain.astype(np.float32)
            frame.image += np.float32(self.rng.uniform(0, 200) * max(1 - gain.mean(), 0))
        camera.degrade(frame, effects)
        return camera.recorded(frame, effects)

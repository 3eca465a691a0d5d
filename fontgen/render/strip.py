"""A strip: a frame of some dozens of samples, with their glyphs drawn in."""

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Ints, Mask, Pixels
from scenetext.fontgen.render.finishes import RULED_ROOM, draw_rules, finished
from scenetext.fontgen.render.frame import Frame
from scenetext.fontgen.render.geometry import affine, warp_curved
from scenetext.fontgen.render.layout import Layout
from scenetext.fontgen.render.typeset import enlarged
from scenetext.fontgen.typefaces.atlas import BLANK, CAP_HEIGHT, EDGE, LEVELS_PER_PIXEL, Atlas

GUARD = 2  # columns on each side of a sample, which keep blur from mixing it with the next
# A strip ends soon after this many columns, and no sample has more: OpenCV's warps take 32,767.
MAX_COLUMNS = 16_000


class Strip(Frame):
    ink: Floats  # (height, columns): how much of each pixel the visible text covers
    ink_colour: Floats  # (channels, 1, columns)
    paper_colour: Floats
    contrast: Floats  # ink less paper

    def __init__(
        self, layout: Layout, samples: Ints, height: int, channels: int, rng: np.random.Generator
    ) -> None:
        crop = layout.crop[samples]
        super().__init__(widths_at(height, crop), height, GUARD, rng)
        self.layout, self.samples, self.channels = layout, samples, channels
        size = crop[:, 2:] - crop[:, :2]
        self.scale = np.stack([self.widths / size[:, 0], height / size[:, 1]], axis=1)
        self.zoom = self.scale[:, 1].astype(np.float32)  # pixels for each atlas pixel
        self.origin, self.letter = crop[:, :2], float(np.median(self.zoom)) * CAP_HEIGHT

    def set_colours(self, paper: Floats, ink: Floats) -> None:
        """Each is (channels, samples)."""
        self.paper_colour, self.ink_colour = self.spread(paper)[:, None], self.spread(ink)[:, None]
        self.contrast = self.ink_colour - self.paper_colour

    def to_pixels(self, boxes: Floats) -> Floats:
        """Layout boxes, (samples, count, 4), in each crop's own pixels."""
        return np.asarray(
            (boxes - np.tile(self.origin, 2)[:, None]) * np.tile(self.scale, 2)[:, None]
        )

    def distance(self, atlas: Atlas, glyphs: Ints) -> Floats:
        """Draw `glyphs` where the layout puts them: pixels inside the outline, negative outside."""
        field = np.zeros((self.height, self.columns), np.uint8)
        sample, row, place = np.nonzero(glyphs != BLANK)
        if len(sample):
            self._warp(
                atlas, glyphs[sample, row, place], (self.samples[sample], row, place), sample, field
            )
        distance = field * self.spread(self.zoom / LEVELS_PER_PIXEL)
        bias = self.layout.boldness[self.samples] - EDGE / LEVELS_PER_PIXEL
        distance += self.spread(bias * self.zoom)
        return np.asarray(distance)

    def _warp(
        self, atlas: Atlas, numbers: Ints, places: tuple[Ints, ...], sample: Ints, field: Pixels
    ) -> None:
        layout = self.layout
        stored, pens = atlas.glyphs.take(numbers), layout.pens[places]
        glyphs = enlarged(stored, layout.sizes[places])
        drawn, first, counts = np.unique(sample, return_index=True, return_counts=True)
        corners = pens + np.stack([glyphs["left"], glyphs["top"]], axis=1)
        sizes = np.stack([glyphs["width"], glyphs["height"]], axis=1)
        rules, finishes = layout.rules[self.samples[drawn]], layout.finish[self.samples[drawn]]
        room = RULED_ROOM * (rules[:, 4:] > 0)
        low = np.minimum.reduceat(corners, first) - room
        high = np.maximum.reduceat(corners + sizes, first) + room

        # OpenCV puts a pixel's centre, not its corner, on whole coordinates.
        from_canvas = affine(np.ones_like(low), low + 0.5)
        offset = np.array([GUARD - 0.5, -0.5]) - self.origin[drawn] * self.scale[drawn]
        to_strip = affine(self.scale[drawn], offset) @ layout.view[self.samples[drawn]]
        matrices = to_strip @ from_canvas
        bends = layout.curvature[self.samples[drawn]].tolist()

        sources = [stored[name] for name in ("offset", "height", "width")]
        tiles = np.column_stack([*sources, sizes, corners - low.repeat(counts, 0)]).tolist()
        jobs = [
            first,
            counts,
            high - low,
            self.starts[drawn],
            self.spans[drawn],
            finishes,
            room[:, 0],
        ]
        for i, job in enumerate(np.column_stack(jobs).tolist()):
            at, count, width, height, start, span, finish, is_ruled = job
            canvas = np.zeros((height, width), np.uint8)
            for where, rows, columns, w, h, x, y in tiles[at : at + count]:
                glyph, patch = atlas.field(where, rows, columns), canvas[y : y + h, x : x + w]
                if (rows, columns) != (h, w):
                    glyph = cv2.resize(glyph, (w, h))
                cv2.max(patch, finished(glyph, finish) if finish else glyph, patch)
            if is_ruled:
                draw_rules(canvas, low[i], rules[i])
            target = field[:, start : start + span]
            if bends[i]:
                warp_curved(canvas, low[i] + 0.5, bends[i], to_strip[i], target)
            else:
                cv2.warpPerspective(canvas, matrices[i], (span, self.height), target)

    def cut(self, picture: Pixels, kept: Mask) -> list[Pixels]:
        """The kept samples' crops, from a (height, columns, ...) picture of the strip."""
        places = np.column_stack([self.starts + GUARD, self.widths])[kept].tolist()
        return [picture[:, start : start + width] for start, width in places]


def widths_at(height: int, crops: Floats) -> Ints:
    size = crops[:, 2:] - crops[:, :2]
    return np.asarray(np.rint(height * size[:, 0] / size[:, 1]).clip(1, MAX_COLUMNS), np.intp)


def coverage(distance: Floats) -> Floats:
    """The anti-aliased inside of a distance field."""
    covered = distance + np.float32(0.5)
    return covered.clip(0, 1, out=covered)

"""Real scenes to train on, each seen through a new window every time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from scenetext.core.arrays import Floats, Ints, Pixels
from scenetext.core.bands import between, is_shown, measures
from scenetext.core.glyphs import UNSCORED, Glyphs, Labelled, ragged
from scenetext.core.normalize import in_colour
from scenetext.core.settings import Normalization
from scenetext.recognizer.datasets.crop import Crop, Dataset
from scenetext.recognizer.datasets.loading import readable

_VIEWS = 4  # windows on a scene each time that it is decoded
_MEASURED = 256  # windows, at most


@dataclass(frozen=True)
class RealScenes:
    """They stay on disk."""

    normalization: Normalization
    scenes: list[Crop]
    groups: Ints  # each one's mark: copies are never split between training and validation
    chars: frozenset[str] = frozenset()  # a detector has no alphabet to extend

    def __len__(self) -> int:
        return len(self.scenes)

    def __getitem__(self, chosen: Ints) -> RealScenes:
        return replace(
            self, scenes=[self.scenes[i] for i in chosen.tolist()], groups=self.groups[chosen]
        )

    def joined(self, other: RealScenes) -> RealScenes:
        return replace(
            self, scenes=self.scenes + other.scenes, groups=np.append(self.groups, other.groups)
        )

    @cached_property
    def data(self) -> Labelled:
        """Always the same windows, to measure by."""
        chosen = np.resize(np.arange(len(self)), min(_VIEWS * len(self), _MEASURED))
        return self.augmented(chosen, np.random.default_rng(0))

    def augmented(self, chosen: Ints, rng: np.random.Generator) -> Labelled:
        size, windows = (self.normalization.width, self.normalization.height), []
        for number in chosen[: -(-len(chosen) // _VIEWS)].tolist():
            picture = (scene := self.scenes[number]).load()
            picture = in_colour(picture)
            windows += [_window(scene, picture, size, rng) for _ in range(_VIEWS)]
        pictures, labels, bands = zip(*windows[: len(chosen)], strict=True)
        glyphs = Glyphs(np.stack(pictures), np.full(len(chosen), size[0] / size[1]))
        return Labelled(glyphs, np.array(labels), ragged(bands))

    def split(self, share: float, seed: int) -> tuple[RealScenes, RealScenes]:
        """Scenes to train on, and about `share` of them to hold back."""
        groups = np.random.default_rng(seed).permutation(np.unique(self.groups))
        is_held = np.isin(self.groups, groups[: min(round(share * len(groups)), len(groups) - 1)])
        return self[np.flatnonzero(~is_held)], self[np.flatnonzero(is_held)]


def load_scenes(datasets: Sequence[Dataset], normalization: Normalization) -> RealScenes:
    every = [scene for dataset in datasets for scene in dataset.crops]
    batches = readable(
        lambda batch: [(each.crop, each.mark) for each in batch], every, datasets[0].name
    )
    scenes, marks = zip(*(pair for batch in batches for pair in batch), strict=True)
    return RealScenes(normalization, list(scenes), np.array(marks))


def _window(
    scene: Crop, picture: Pixels, size: tuple[int, int], rng: np.random.Generator
) -> tuple[Pixels, str, Floats]:
    """Mostly near a word, and at a scale that suits it."""
    assert scene.corners is not None
    texts, bands = scene.label.splitlines(), between(scene.corners)
    scored = [i for i, text in enumerate(texts) if text != UNSCORED]
    middle, zoom = rng.uniform(0, picture.shape[1::-1]), 3 ** rng.uniform(-1.5, 0)
    if scored and rng.random() < 0.75:
        band = bands[rng.choice(scored)]
        zoom = float(np.clip(10 * 5 ** rng.random() / measures(band)[1], 0.01, 1.5))
        middle = band.mean(axis=(0, 1)) + rng.uniform(-0.4, 0.4, 2) * size / zoom
    reach = np.divide(size, zoom)
    low = (middle - reach / 2).clip(0, np.maximum(picture.shape[1::-1] - reach, 0)).astype(int)
    region = picture[low[1] : int(low[1] + reach[1]), low[0] : int(low[0] + reach[0])]
    shape = np.clip(np.rint(np.multiply(region.shape[1::-1], zoom)), 1, size).astype(int)
    window = np.full((*size[::-1], 3), np.median(region[::8, ::8], axis=(0, 1)), np.float32)
    window[: shape[1], : shape[0]] = cv2.resize(
        region, shape.tolist(), interpolation=cv2.INTER_AREA
    )
    window = window[..., rng.permutation(3)] * rng.uniform(0.6, 1.2) + rng.normal(0, 15)
    bands = (bands - low) * shape / region.shape[1::-1] / size
    shown = np.flatnonzero(is_shown(bands))
    label = "\n".join(texts[i] for i in shown.tolist())
    return window.clip(0, 255).astype(np.uint8), label, bands[shown]

"""The published way to score, which flatters: see docs/published-method.md."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from scenetext.core.arrays import Ints
from scenetext.core.errors import ScenetextError
from scenetext.core.glyphs import Labelled
from scenetext.core.normalize import grey_plane, normalize, normalize_regions
from scenetext.core.regions import character_regions
from scenetext.core.settings import Normalization
from scenetext.recognizer.datasets.crop import Dataset
from scenetext.recognizer.datasets.loading import Loaded, map_loaded

if TYPE_CHECKING:
    from scenetext.recognizer.engine.learner import Learner


@dataclass(frozen=True)
class Views:
    """Each test crop, as one or more inputs to the network."""

    data: Labelled
    firsts: Ints  # where each crop's views begin

    def measure(self, learner: Learner) -> tuple[float, float]:
        """The loss on each crop's first view, and the share of crops with no view read right."""
        is_right = learner.is_right(self.data)
        error = 1 - np.logical_or.reduceat(is_right, self.firsts).mean()
        return learner.measure(self.data[self.firsts]).loss, float(error)


def prepare_views(dataset: Dataset, settings: Normalization, binarisations: int) -> Views:
    def views(each: Loaded) -> Labelled:
        if binarisations > 1:
            regions = character_regions(grey_plane(each.pixels), binarisations)
            glyphs = normalize_regions(regions, settings)
        else:
            glyphs = normalize([each.pixels], settings)
        return Labelled(glyphs, np.full(len(glyphs.pixels), each.crop.label))

    unreadable: list[str] = []
    batches = map_loaded(lambda batch: list(map(views, batch)), dataset.crops, unreadable)
    crops = [crop for batch in batches for crop in batch]
    if unreadable:
        raise ScenetextError(f"Cannot read {unreadable[0]}. Get {dataset.name} again.")
    return Views(Labelled.join(crops), np.cumsum([0, *map(len, crops[:-1])]))

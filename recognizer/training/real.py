"""Real crops to train on, held in memory."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from scenetext.core.alphabets import merge
from scenetext.core.arrays import Ints, Pixels, Texts
from scenetext.core.console import log, tally
from scenetext.core.glyphs import FRAME, Labelled, columns_needed
from scenetext.core.normalize import grey_plane, normalize, resize
from scenetext.core.settings import Normalization
from scenetext.recognizer.datasets.crop import Dataset
from scenetext.recognizer.datasets.loading import Loaded, readable
from scenetext.recognizer.tasks import Task
from scenetext.recognizer.training.augment import augment

type Distortion = Callable[[Pixels, np.random.Generator], Pixels]


@dataclass(frozen=True)
class Real:
    """Real crops in memory: normalised, and as small pictures to augment."""

    normalization: Normalization
    data: Labelled
    pictures: list[Pixels]
    groups: Ints  # each crop's mark: copies are never split between training and validation

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, chosen: Ints) -> Real:
        pictures = [self.pictures[i] for i in chosen]
        return replace(self, data=self.data[chosen], pictures=pictures, groups=self.groups[chosen])

    @property
    def chars(self) -> set[str]:
        return set("".join(self.data.labels))

    def joined(self, other: Real) -> Real:
        data, groups = Labelled.join([self.data, other.data]), np.append(self.groups, other.groups)
        return replace(self, data=data, pictures=self.pictures + other.pictures, groups=groups)

    def augmented(
        self, chosen: Ints, rng: np.random.Generator, way: Distortion = augment
    ) -> Labelled:
        pictures = [way(self.pictures[i], rng) for i in chosen]
        return _labelled(pictures, self.data.labels[chosen], self.normalization)

    def split(self, share: float, seed: int) -> tuple[Real, Real]:
        """Crops to train on, and about `share` of each class to hold back."""
        rng = np.random.default_rng(seed)
        is_held = np.zeros(len(self), bool)
        labels = self.data.labels
        are_classes = (np.char.str_len(labels) <= 1).all()  # words seldom repeat
        for members in (
            (labels == label for label in np.unique(labels)) if are_classes else [labels != ""]
        ):
            groups = rng.permutation(np.unique(self.groups[members]))
            held = min(int(share * len(groups) + rng.random()), len(groups) - 1)
            is_held |= members & np.isin(self.groups, groups[:held])
        return self[np.flatnonzero(~is_held)], self[np.flatnonzero(is_held)]


def load_real(
    datasets: Sequence[Dataset],
    normalization: Normalization,
    alphabet: str | None,
    classes: int,
    task: Task,
) -> Real:
    """The crops whose labels the network can hold, and that keep to `alphabet` if there is one."""
    known = alphabet and set(merge(alphabet + " ", classes))
    is_fixed = task.separator and not normalization.narrowest
    longest = normalization.width // FRAME // 2 if is_fixed else task.longest
    crops, skipped = [], Counter[str]()
    for crop in (crop for dataset in datasets for crop in dataset.crops):
        is_known = not known or known.issuperset(merge(crop.label, classes))
        if is_known and len(crop.label) <= longest:
            crops.append(crop)
        else:
            skipped[crop.label] += 1
    if skipped:
        cause = f"longer than {longest}" + (" or outside the alphabet" if known else "")
        log.warning("Skipped %s crops with labels %s: %s", skipped.total(), cause, tally(skipped))

    def prepare(batch: list[Loaded]) -> tuple[Labelled, list[Pixels], list[int]]:
        small = [_lowered(each.pixels, 3 * normalization.height) for each in batch]
        small = small if normalization.method == "local" else list(map(grey_plane, small))
        labels = np.array([each.crop.label for each in batch])
        return (
            _labelled([each.pixels for each in batch], labels, normalization),
            small,
            [each.mark for each in batch],
        )

    batches = readable(prepare, crops, datasets[0].name)
    parts, pictures, marks = zip(*batches, strict=True)
    return Real(normalization, Labelled.join(parts), list(chain(*pictures)), np.concatenate(marks))


def _labelled(crops: list[Pixels], labels: Texts, normalization: Normalization) -> Labelled:
    return Labelled(normalize(crops, normalization, columns_needed(labels.tolist())), labels)


def _lowered(crop: Pixels, height: int) -> Pixels:
    rows, columns = crop.shape[:2]
    return crop if rows <= height else resize(crop, height, max(1, columns * height // rows))

"""Where training samples come from: stored chunks, the generator, or real crops."""

from collections import Counter
from collections.abc import Generator as Stream
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from fontgen.alphabets import merge
from fontgen.arrays import Ints, Pixels, Texts
from fontgen.console import log, tally
from fontgen.errors import ScenetextError
from fontgen.formats import chunks
from fontgen.formats.manifest import VALIDATION, Manifest, read_manifest
from fontgen.generator import CHUNK, Generator
from fontgen.glyphs import FRAME, Labelled, frames_needed
from fontgen.normalize import grey_plane, normalize, reduced
from fontgen.settings import Generation, Normalization
from fontgen.stream import stream_chunks
from recognizer.augment import augment
from recognizer.datasets.crop import Dataset
from recognizer.datasets.loading import Loaded, map_loaded
from recognizer.description import Source


class Synthetic(Protocol):
    """Numbered chunks of generated samples."""

    settings: Generation
    alphabet: str
    size: int | None  # samples; None if there is no end
    chunks: int | None
    origins: list[Source]

    def load(self, numbers: Iterable[int], workers: int) -> Stream[Labelled, None, None]: ...

    def validation(self) -> Labelled: ...


class Stored:
    """Folders that `gen-fonts` wrote, such as the shards of one run."""

    def __init__(self, folders: Sequence[Path]) -> None:
        manifests = {folder: read_manifest(folder) for folder in folders}
        self.settings = manifests[folders[0]].settings
        for folder, manifest in manifests.items():
            if (manifest.settings.normalization, manifest.settings.words) != (
                self.settings.normalization,
                self.settings.words,
            ):
                raise ScenetextError(
                    f"{folder} and {folders[0]} are not of one kind. Generate them alike."
                )
        self.alphabet = "".join(dict.fromkeys("".join(m.alphabet for m in manifests.values())))
        numbered = [(n, folder) for folder, manifest in manifests.items() for n in manifest.chunks]
        self._paths = [chunks.chunk_path(folder, number) for number, folder in sorted(numbered)]
        self._validation = [folder / VALIDATION for folder in folders]
        self.size: int | None = sum(manifest.samples for manifest in manifests.values())
        self.chunks: int | None = len(self._paths)
        self.origins = [_origin(folder, manifest) for folder, manifest in manifests.items()]
        if not self.size:
            raise ScenetextError(f"{folders[0]} is an empty shard. Give the other shards too.")

    def load(self, numbers: Iterable[int], workers: int) -> Stream[Labelled, None, None]:
        return (chunks.load(self._paths[number]) for number in numbers)

    def validation(self) -> Labelled:
        share = -(-CHUNK // len(self._validation))
        parts = enumerate(map(chunks.load, self._validation))
        return Labelled.join([part[i * share : (i + 1) * share] for i, part in parts])


def _origin(folder: Path, manifest: Manifest) -> Source:
    return Source(folder.name, real=False, samples=manifest.samples, fonts=manifest.fonts)


class Streamed:
    """What `gen-fonts` would write, drawn as it is needed."""

    def __init__(self, settings: Generation) -> None:
        self.settings, self.alphabet, self.size = settings, settings.alphabet, settings.count
        self.chunks = self.size and -(-self.size // CHUNK)
        self._generator = Generator(settings)
        self.origins = [Source("generator", False, self.size, self._generator.pool.summary())]

    def load(self, numbers: Iterable[int], workers: int) -> Stream[Labelled, None, None]:
        return stream_chunks(self._generator, numbers, workers)

    def validation(self) -> Labelled:
        return self._generator.labelled(0, validation=True)


@dataclass(frozen=True)
class Real:
    """Real crops in memory: normalised, and as small grey pictures to augment."""

    normalization: Normalization
    data: Labelled
    pictures: list[Pixels]
    groups: Texts  # crops of one group are never split between training and validation

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, chosen: Ints) -> "Real":
        pictures = [self.pictures[i] for i in chosen]
        return replace(self, data=self.data[chosen], pictures=pictures, groups=self.groups[chosen])

    @property
    def chars(self) -> set[str]:
        return set("".join(self.data.labels))

    def augmented(self, chosen: Ints, rng: np.random.Generator) -> Labelled:
        pictures = [augment(self.pictures[i], rng) for i in chosen]
        return Labelled(normalize(pictures, self.normalization), self.data.labels[chosen])

    def split(self, share: float, seed: int) -> tuple["Real", "Real"]:
        """Crops to train on, and about `share` of each class to hold back."""
        rng = np.random.default_rng(seed)
        is_held = np.zeros(len(self), bool)
        labels = self.data.labels
        are_classes = (np.char.str_len(labels) == 1).all()  # words seldom repeat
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
    words: bool,
) -> Real:
    """The crops whose labels the network can hold, and that keep to `alphabet` if there is one."""
    known = alphabet and set(merge(alphabet + " ", classes))
    longest = normalization.width // FRAME if words else 1
    crops, skipped = [], Counter[str]()
    for crop in (crop for dataset in datasets for crop in dataset.crops):
        if frames_needed(crop.label) <= longest and (
            not known or known.issuperset(merge(crop.label, classes))
        ):
            crops.append(crop)
        else:
            skipped[crop.label] += 1
    if skipped:
        cause = f"longer than {longest}" + (" or outside the alphabet" if known else "")
        log.warning("Skipped %s crops with labels %s: %s", skipped.total(), cause, tally(skipped))

    def prepare(batch: list[Loaded]) -> tuple[Labelled, list[Pixels]]:
        glyphs = normalize([each.pixels for each in batch], normalization)
        small = [grey_plane(reduced(each.pixels, 3 * normalization.height)) for each in batch]
        return Labelled(glyphs, np.array([each.crop.label for each in batch])), small

    unreadable: list[str] = []
    batches = list(map_loaded(prepare, crops, unreadable))
    for failure in unreadable:
        log.warning("Skipped %s", failure)
    if not batches:
        raise ScenetextError(
            f"{datasets[0].name} has no crop to train on. Check its labels and paths."
        )
    data = Labelled.join([labelled for labelled, _ in batches])
    pictures = [picture for _, small in batches for picture in small]
    # Copies of one picture form a group: holding one back would flatter the model.
    flat = data.glyphs.pixels.reshape(len(data), -1)
    groups = np.unique(flat.view(f"V{flat.shape[1]}").ravel(), return_inverse=True)[1]
    return Real(normalization, data, pictures, groups)

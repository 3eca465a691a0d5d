"""Synthetic training samples: stored chunks, or the generator itself."""

from collections.abc import Generator as Stream
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

from fontgen.errors import ScenetextError
from fontgen.formats import chunks
from fontgen.formats.manifest import VALIDATION, Manifest, read_manifest
from fontgen.generator import CHUNK, Generator
from fontgen.glyphs import Labelled
from fontgen.settings import Generation
from fontgen.stream import stream_chunks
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

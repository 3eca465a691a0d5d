"""Synthetic training samples: stored chunks, or the generator itself."""

from collections.abc import Generator as Stream
from collections.abc import Iterable, Sequence
from pathlib import Path

from scenetext.core.errors import ScenetextError
from scenetext.core.glyphs import Labelled
from scenetext.core.priors import PRIOR, decode_prior
from scenetext.fontgen.formats import chunks
from scenetext.fontgen.formats.manifest import VALIDATION, read_manifest
from scenetext.fontgen.generator import generator_for
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.stream import stream_chunks
from scenetext.recognizer.models.record import Source


class Stored:
    """Folders that `gen-fonts` wrote, such as the shards of one run."""

    def __init__(self, folders: Sequence[Path]) -> None:
        manifests = {folder: read_manifest(folder) for folder in folders}
        self.settings = manifests[folders[0]].settings
        for folder, manifest in manifests.items():
            own, first = manifest.settings, self.settings
            if (own.normalization, own.task) != (first.normalization, first.task):
                raise ScenetextError(
                    f"{folder} and {folders[0]} are not of one kind. Generate them alike."
                )
        self.alphabet = "".join(dict.fromkeys("".join(m.alphabet for m in manifests.values())))
        numbered = [(n, folder) for folder, manifest in manifests.items() for n in manifest.chunks]
        self._paths = [chunks.chunk_path(folder, number) for number, folder in sorted(numbered)]
        self._validation = [folder / VALIDATION for folder in folders]
        self.size = sum(manifest.samples for manifest in manifests.values())
        self.chunks = len(self._paths)
        self.origins = [Source(f.name, False, m.samples, m.fonts) for f, m in manifests.items()]
        priors = (folder / PRIOR for folder in folders)
        self.prior = {
            k: v for p in priors if p.is_file() for k, v in decode_prior(p.read_bytes()).items()
        }
        if not self.size:
            raise ScenetextError(f"{folders[0]} is an empty shard. Give the other shards too.")

    def load(self, numbers: Iterable[int], workers: int) -> Stream[Labelled]:
        return (chunks.load(self._paths[number]) for number in numbers)

    def validation(self) -> Labelled:
        share = -(-self.settings.chunk // len(self._validation))
        parts = enumerate(map(chunks.load, self._validation))
        return Labelled.join([part[i * share : (i + 1) * share] for i, part in parts])


class Streamed:
    """What `gen-fonts` would write, drawn as it is needed. With no `size`, it has no end."""

    def __init__(self, settings: Generation) -> None:
        self.settings, self.alphabet, self.size = settings, settings.alphabet, settings.count
        self.chunks = self.size and -(-self.size // settings.chunk)
        self._generator = generator_for(settings)
        self.prior = self._generator.prior()
        self.origins = [Source("generator", False, self.size, self._generator.pool.summary())]

    def load(self, numbers: Iterable[int], workers: int) -> Stream[Labelled]:
        return stream_chunks(self._generator, numbers, workers)

    def validation(self) -> Labelled:
        return self._generator.labelled(0, validation=True)


type Synthetic = Stored | Streamed  # numbered chunks of generated samples

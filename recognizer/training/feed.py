"""The order in which samples reach the network: numbered, shuffled blocks."""

from collections import deque
from collections.abc import Generator as Stream
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import count

import numpy as np

from scenetext.core.glyphs import Labelled
from scenetext.recognizer.training.real import Real
from scenetext.recognizer.training.recipe import Training
from scenetext.recognizer.training.synthetic import Synthetic
from scenetext.recognizer.training.windows import RealScenes

type AnyReal = Real | RealScenes

CHUNKS_IN_MEMORY = 16  # a synthetic set up to this size is one block, shuffled whole
_REMEMBERED = 8 * CHUNKS_IN_MEMORY  # chunks that may be shown again


@dataclass(frozen=True)
class Feed:
    """Block n depends on the seed and n alone, so a run can resume anywhere.

    Only with several `showings` does it also depend on how fast the generator is.
    """

    synthetic: Synthetic | None
    real: AnyReal | None
    validation: Labelled
    settings: Training
    usual_width: int  # for which `batch_size` is meant
    chunk: int  # samples
    workers: int = 1  # generator processes
    showings: int = 1  # of each sample of an endless stream, at most
    first_chunk: int = 0  # of an endless stream: past those that earlier training saw

    @property
    def size(self) -> int | None:
        """Samples in one pass; None if there is no end."""
        if not self.synthetic:
            # Distorted afresh each time, a few real crops go further than one showing each.
            return max(len(self.real or ()), self.chunk if self.settings.augment else 0)
        size = self.synthetic.size
        return size and size + self._real_count(size)

    def fits_in_memory(self, size: int | None) -> bool:
        return 0 < (size or 0) <= CHUNKS_IN_MEMORY * self.chunk

    def blocks(self, start: int) -> Stream[list[Labelled]]:
        """Blocks of batches from `start` on, each prepared while the one before is trained on."""
        with closing(self._blocks(start)) as blocks, ThreadPoolExecutor(1) as helper:
            coming = helper.submit(next, blocks)
            while True:
                block, coming = coming.result(), helper.submit(next, blocks)
                yield block

    def _blocks(self, start: int) -> Stream[list[Labelled]]:
        with closing(self._synthetic_blocks(start)) as synthetic_blocks:
            for number, synthetic in enumerate(synthetic_blocks, start):
                rng = np.random.default_rng([self.settings.seed, number])
                parts = [synthetic] if synthetic else []
                if self.real:
                    wanted = self._real_count(len(synthetic)) if synthetic else self.size or 0
                    wanted = min(wanted, CHUNKS_IN_MEMORY * self.chunk)
                    parts.append(self._real_part(self.real, wanted, rng))
                yield self._batches(Labelled.join(parts), rng)

    def _batches(self, block: Labelled, rng: np.random.Generator) -> list[Labelled]:
        order, size = rng.permutation(len(block)), self.settings.batch_size or len(block)
        widths = block.glyphs.widths[order]
        if (widths == widths[0]).all():
            return [block[order[start : start + size]] for start in range(0, len(block), size)]
        # Each batch has one width, and about as many columns as any other. It is always full,
        # so that few shapes are compiled: by chance, the last of a width repeats some or is left.
        batches = []
        for width in np.unique(widths).tolist():
            members, full = order[widths == width], max(1, size * self.usual_width // width)
            count = int(len(members) / full + rng.random())
            batches += [block[part] for part in np.resize(members, (count, full))]
        return [batches[i] for i in rng.permutation(len(batches))] or [block[order[:1]]]

    def _real_count(self, synthetic_count: int) -> int:
        share = self.settings.real_share
        return max(1, round(synthetic_count * share / (1 - share))) if self.real else 0

    def _real_part(self, real: AnyReal, wanted: int, rng: np.random.Generator) -> Labelled:
        chosen = np.resize(rng.permutation(len(real)), wanted)
        return real.augmented(chosen, rng) if self.settings.augment else real.data[chosen]

    def _synthetic_blocks(self, start: int) -> Stream[Labelled | None]:
        source, whole = self.synthetic, None
        if source and source.chunks and self.fits_in_memory(source.size):
            whole = Labelled.join(list(source.load(range(source.chunks), 1)))
        elif source:
            # A block that shows samples again may also take several new chunks.
            first = start * CHUNKS_IN_MEMORY if self.showings > 1 else start
            fresh = source.load((self._chunk(n, source.chunks) for n in count(first)), self.workers)
            rng = np.random.default_rng([self.settings.seed, start])
            yield from topped_up(fresh, self.showings, rng) if self.showings > 1 else fresh
        while True:
            yield whole

    def _chunk(self, block: int, chunks: int | None) -> int:
        if chunks is None:
            return self.first_chunk + block
        done, place = divmod(block, chunks)
        return int(np.random.default_rng([self.settings.seed, done]).permutation(chunks)[place])


def topped_up(
    chunks: Stream[Labelled], showings: int, rng: np.random.Generator
) -> Stream[Labelled]:
    """Blocks of the chunks that are ready, and of recent ones in place of those that are not."""
    recent: deque[Labelled] = deque(maxlen=_REMEMBERED)
    least = -(-CHUNKS_IN_MEMORY // showings)
    with closing(chunks), ExitStack() as stack:
        helper = ThreadPoolExecutor(1)
        stack.callback(helper.shutdown, cancel_futures=True)
        coming = deque(helper.submit(next, chunks) for _ in range(CHUNKS_IN_MEMORY))
        while True:
            fresh: list[Labelled] = []
            needed = max(least, CHUNKS_IN_MEMORY - len(recent))
            while len(fresh) < (CHUNKS_IN_MEMORY if coming[0].done() else needed):
                fresh.append(coming.popleft().result())
                coming.append(helper.submit(next, chunks))
            again = rng.permutation(len(recent))[: CHUNKS_IN_MEMORY - len(fresh)]
            yield Labelled.join([*fresh, *(recent[i] for i in again.tolist())])
            recent += fresh

"""Generated samples as a sequence, for any trainer's data loader."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal, overload

from scenetext.core.settings import flat
from scenetext.fontgen.generator import Generator, Sample, for_other_tools
from scenetext.fontgen.settings import DEFAULT_PICTURE_COUNT, Generation, validated
from scenetext.fontgen.spool import Spool

type PathLike = str | os.PathLike[str]


class Samples(Sequence[Sample]):
    """The samples of `gen-fonts --format images`, drawn on demand. Picklable.

    They are drawn a chunk at a time. Those read out of order are kept in a temporary folder.
    """

    def __init__(self, settings: Generation) -> None:
        self.alphabet = settings.alphabet
        self._generator = Generator(for_other_tools(settings))
        self._indices = range(settings.count or DEFAULT_PICTURE_COUNT)
        self._latest: tuple[int, list[Sample]] = (-1, [])
        self._spool = Spool()

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Sample: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sample]: ...
    def __getitem__(self, index: int | slice) -> Sample | list[Sample]:
        if isinstance(index, slice):
            return [self[each] for each in self._indices[index]]
        number, place = divmod(self._indices[index], self._generator.settings.chunk)
        latest = self._latest  # read once: loaders may call from several threads
        if latest[0] == number:
            return latest[1][place]
        kept: Sample | None = self._spool.get(number, place)
        if kept:
            return kept
        drawn = self._generator.samples(number)
        if number != latest[0] + 1:
            self._spool.put(number, drawn)
        self._latest = (number, drawn)
        return drawn[place]


def generate(
    count: int = DEFAULT_PICTURE_COUNT,
    *,
    seed: int = 0,
    fonts: PathLike | Iterable[PathLike] = "default",
    charset: str = "",
    chars: str = "",
    normalize: Literal["none", "stretch", "aspect", "moment"] = "none",
    height: int = 32,
    backgrounds: PathLike = "",
    words: bool = False,
    wordlist: PathLike = "",
    pattern: str = "",
    language: str | Iterable[str] = (),
) -> Samples:
    """Labelled crops. The arguments are those of `scenetext gen-fonts`."""
    sources = [fonts] if isinstance(fonts, str | os.PathLike) else fonts
    codes = [language] if isinstance(language, str) else list(language)
    words = words or bool(wordlist or pattern or codes)
    settings: dict[str, object] = {"count": count, "seed": seed, "words": words, "pattern": pattern}
    settings |= {"fonts": [os.fspath(s) for s in sources], "charset": charset, "chars": chars}
    settings |= {"backgrounds": os.fspath(backgrounds), "wordlist": os.fspath(wordlist)}
    settings |= {"normalization": {"method": normalize, "height": height}, "language": codes}
    return Samples(validated(flat(settings, "generate."), dict[str, Generation])["generate"])

"""Word lists: the default one, and those that users bring."""

import importlib.util
import json
from functools import cache
from pathlib import Path

from fontgen.alphabets import compose
from fontgen.errors import ScenetextError
from fontgen.storage import read_text

DEFAULT_WORDS = 80_000


def english_words() -> list[str]:
    """The commonest first."""
    import wordfreq

    words = wordfreq.top_n_list("en", DEFAULT_WORDS)
    return [word for word in words if word.isascii() and not is_offensive(word)]


def is_offensive(word: str) -> bool:
    """Whether a published list has `word`, or what it is the plural or possessive of."""
    word = word.lower().removesuffix("'s")
    singulars = (word.removesuffix("s"), word[:-3] + "y" if word.endswith("ies") else word)
    return not _offensive_words().isdisjoint((word, *singulars))


@cache
def _offensive_words() -> frozenset[str]:
    """Two lists, as each lacks slurs that the other has."""

    def packaged(package: str, name: str) -> str:
        spec = importlib.util.find_spec(package)  # not imported: only the list is wanted
        if spec is None or spec.origin is None:
            raise ModuleNotFoundError(name=package)
        return (Path(spec.origin).parent / name).read_text("utf-8").lower()

    first = packaged("better_profanity", "profanity_wordlist.txt").splitlines()
    second = json.loads(packaged("glin_profanity", "data/dictionaries/english.json"))["words"]
    return frozenset(filter(None, first + second))


def read_wordlist(path: str | Path) -> list[str]:
    """One entry a line. An entry may be several words."""
    lines = compose(read_text(Path(path).expanduser())).splitlines()
    for number, line in enumerate(lines, 1):
        if "\t" in line.strip():
            raise ScenetextError(f"{path}, line {number}: several columns. Keep only the words.")
    words = [word for word in dict.fromkeys(" ".join(line.split()) for line in lines) if word]
    if not words:
        raise ScenetextError(f"{path} is empty. It needs one word on each line.")
    return words

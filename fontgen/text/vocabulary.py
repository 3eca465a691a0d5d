"""The words that are drawn by default."""

import json
from functools import cache

from scenetext.core.storage import package_folder

DEFAULT_WORDS = 80_000


def english_words() -> list[str]:
    """The commonest first."""
    package_folder("wordfreq")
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
    first = (package_folder("better_profanity") / "profanity_wordlist.txt").read_text("utf-8")
    second = (package_folder("glin_profanity") / "data/dictionaries/english.json").read_bytes()
    return frozenset(map(str.lower, first.splitlines() + json.loads(second)["words"]))

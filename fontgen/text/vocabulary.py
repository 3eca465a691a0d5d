"""The words that are drawn: English and Europe's other languages by default, or a user's list."""

import json
from functools import cache

import numpy as np

from scenetext.core.alphabets import compose
from scenetext.core.arrays import Floats
from scenetext.core.storage import package_folder

ENGLISH_WORDS, OTHER_WORDS = 80_000, 4_000  # the latter for each language
_LANGUAGES = "ca cs da de es fi fr hu is it lt lv nb nl pl pt ro sh sk sl sv tr"


def english_words() -> list[str]:
    """The commonest first."""
    return [word for word in common_words("en", ENGLISH_WORDS) if word.isascii()]


def european_words(alphabet: str) -> list[str]:
    """Of the languages that `alphabet` can spell, the commonest first. None if it is ASCII."""
    known = set(alphabet.lower())
    if not any("à" <= char <= "ž" for char in known):
        return []
    lists = [common_words(language, OTHER_WORDS, "small") for language in _LANGUAGES.split()]
    spelt = [words for words in lists if sum(map(known.issuperset, words)) > 0.97 * len(words)]
    return list(dict.fromkeys(word for rank in zip(*spelt, strict=False) for word in rank))


def is_offensive(word: str) -> bool:
    """Whether a published list has `word`, or what it is the plural or possessive of."""
    return word.lower() in _offensive_words(True)


def by_rank(words: list[str]) -> Floats:
    """Each one's share. Signs favour common words, but far less than prose does."""
    weights = (np.arange(len(words)) + 30.0) ** -0.75
    return np.asarray(weights / (weights.sum() or 1))


def listed_languages() -> list[str]:
    return sorted(
        path.name.split(".")[0][6:] for path in package_folder("wordfreq").glob("data/small_*")
    )


@cache
def common_words(language: str, count: int, size: str = "best") -> list[str]:
    package_folder("wordfreq")
    import wordfreq

    offensive = _offensive_words(language == "en")
    words = map(compose, wordfreq.top_n_list(language, count, size))
    return [word for word in words if word not in offensive]


@cache
def _offensive_words(is_english: bool) -> frozenset[str]:
    """From two packages, as each lacks slurs that the other has. Only one has other languages."""
    listed = package_folder("better_profanity") / "profanity_wordlist.txt"
    words = listed.read_text("utf-8").splitlines()
    names = "english.json" if is_english else "*.json"
    for path in (package_folder("glin_profanity") / "data/dictionaries").glob(names):
        words += json.loads(path.read_bytes()).get("words", [])
    words = [word.lower() for word in words]
    plurals = [word + "s" for word in words] + [w[:-1] + "ies" for w in words if w.endswith("y")]
    return frozenset(word + ending for word in words + plurals for ending in ("", "'s"))

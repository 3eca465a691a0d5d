"""The words that are drawn: English and Europe's other languages by default, or a user's list."""

import json
from functools import cache

from scenetext.core.alphabets import compose
from scenetext.core.storage import package_folder

ENGLISH_WORDS, OTHER_WORDS = 80_000, 4_000  # the latter for each language
_LANGUAGES = "ca cs da de es fi fr hu is it lt lv nb nl pl pt ro sh sk sl sv tr"


def english_words() -> list[str]:
    """The commonest first."""
    return [word for word in _common("en", ENGLISH_WORDS, "best") if word.isascii()]


def european_words(alphabet: str) -> list[str]:
    """Of the languages that `alphabet` can spell, the commonest first. None if it is ASCII."""
    known = set(alphabet.lower())
    if not any("à" <= char <= "ž" for char in known):
        return []
    lists = [_common(language, OTHER_WORDS, "small") for language in _LANGUAGES.split()]
    spelt = [words for words in lists if sum(map(known.issuperset, words)) > 0.97 * len(words)]
    return list(dict.fromkeys(word for rank in zip(*spelt, strict=False) for word in rank))


def is_offensive(word: str, language: str = "en") -> bool:
    """Whether a published list has `word`, or what it is the plural or possessive of."""
    word = word.lower().removesuffix("'s")
    singulars = (word.removesuffix("s"), word[:-3] + "y" if word.endswith("ies") else word)
    return not _offensive_words(language == "en").isdisjoint((word, *singulars))


def _common(language: str, count: int, size: str) -> list[str]:
    package_folder("wordfreq")
    import wordfreq

    words = map(compose, wordfreq.top_n_list(language, count, size))
    return [word for word in words if not is_offensive(word, language)]


@cache
def _offensive_words(is_english: bool) -> frozenset[str]:
    """From two packages, as each lacks slurs that the other has. Only one has other languages."""
    listed = package_folder("better_profanity") / "profanity_wordlist.txt"
    words = listed.read_text("utf-8").splitlines()
    names = "english.json" if is_english else "*.json"
    for path in (package_folder("glin_profanity") / "data/dictionaries").glob(names):
        words += json.loads(path.read_bytes()).get("words", [])
    return frozenset(map(str.lower, words))

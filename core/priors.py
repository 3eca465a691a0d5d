"""The words that a model was taught, which travel with its data and then in its folder."""

from collections import defaultdict
from collections.abc import Iterable
from math import log

import msgspec

from scenetext.core.alphabets import is_word
from scenetext.core.errors import ScenetextError

PRIOR = "prior.json"

type Prior = dict[str, float]  # each word in lower case, with the logarithm of its share


def prior_of(entries: Iterable[tuple[str, float]]) -> Prior:
    """From texts and their weights. What has digits is a code, for which no prior is wanted."""
    totals: dict[str, float] = defaultdict(float)
    for text, weight in entries:
        for word in text.lower().split():
            if len(word) > 1 and is_word(word.replace("'", "")):
                totals[word] += weight
    whole = sum(totals.values())
    return {word: log(total / whole) for word, total in totals.items()}


def users_prior(entries: list[str]) -> Prior:
    """Every word of a user's list alike, codes too."""
    words = {word for entry in entries for word in entry.lower().split()}
    return dict.fromkeys(sorted(words), -log(len(words) or 1))


def encode_prior(prior: Prior) -> bytes:
    groups = defaultdict(list)
    for word, share in sorted(prior.items()):
        groups[round(share * 4) / 4].append(word)
    return msgspec.json.encode([[share, " ".join(groups[share])] for share in sorted(groups)[::-1]])


def decode_prior(content: bytes) -> Prior:
    prior: Prior = {}
    try:
        for share, words in msgspec.json.decode(content, type=list[tuple[float, str]]):
            prior |= dict.fromkeys(words.split(), share)
    except msgspec.DecodeError as error:
        raise ScenetextError(f"{PRIOR} is damaged: {error}. Restore it or make it anew.") from None
    return prior

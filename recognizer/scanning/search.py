"""Looking through what was read for text that fits a pattern or a lexicon."""

from collections.abc import Iterator, Sequence

import numpy as np

from scenetext.core.alphabets import lettering
from scenetext.core.arrays import Floats
from scenetext.core.bands import joined, part
from scenetext.recognizer.decoding.answers import ranked_texts
from scenetext.recognizer.decoding.lines import LineDecoder, given_constraint
from scenetext.recognizer.scanning.readings import Reading

_MISFIT_ODDS = 0.2  # unlike a crop, most of a photograph is not what is sought
_LEAST = 0.01  # the chance at which a match is given up
_LONGEST = 300  # frames


def matches_in(words: Sequence[Reading], decoder: LineDecoder, minimum: float) -> list[Reading]:
    """In one phrase: whole words, runs of them, or their parts between punctuation."""
    taken: set[int] = set()
    kept = []
    # A match that keeps the spaces beats one that drops them, and then a longer a shorter.
    for _, span, match in sorted(
        _matches(words, decoder), key=lambda m: (m[0], -len(m[2].text), -m[2].trust)
    ):
        if match.trust >= minimum and taken.isdisjoint(span):
            taken.update(span)
            kept.append(match)
    return kept


def _matches(
    words: Sequence[Reading], decoder: LineDecoder
) -> Iterator[tuple[int, range, Reading]]:
    """Each with the number of spaces that it drops, and its frames."""
    assert decoder.search
    alphabet = decoder.alphabet
    space = np.eye(1, len(alphabet) + 1, alphabet.index(" "), np.float32)
    seen = np.vstack([each for word in words for each in (word.frames, space)])[:-1]
    frames, stood = decoder.in_order(seen)
    owner = np.repeat(range(len(words)), [len(word.frames) + 1 for word in words])
    firsts = np.flatnonzero(np.diff(owner, prepend=-1))
    is_sign = np.array([not lettering(char) for char in alphabet] + [False])
    signs = np.flatnonzero(is_sign[frames.argmax(axis=1)])
    cuts = sorted({0, len(frames), *signs.tolist(), *(signs + 1).tolist()})
    narrowed = decoder.each_frame.narrowed(frames)

    def band(start: int, stop: int) -> Floats:
        spanned = range(owner[start], owner[stop - 1] + 1)
        shares = [
            (np.array([start, stop]) - firsts[i]) / max(len(words[i].frames), 1) for i in spanned
        ]
        parts = [
            part(words[i].band, *share.clip(0, 1)) for i, share in zip(spanned, shares, strict=True)
        ]
        return joined(parts)

    is_space = frames[:, alphabet.index(" ")] == 1
    for start in (cut for cut in cuts[:-1] if not is_space[cut]):
        stops = {cut - start for cut in cuts if cut > start and not is_space[cut - 1]}
        for length, chances in decoder.search.beginnings(
            narrowed[start:][:_LONGEST], stops, _LEAST
        ):
            best, stop = ranked_texts(given_constraint(chances, _MISFIT_ODDS))[0], start + length
            left, right = int(stood[start:stop].min()), int(stood[start:stop].max()) + 1
            spanned = words[owner[left] : owner[right - 1] + 1]
            score = min(word.score for word in spanned)
            match = Reading(band(left, right), best.text, best.confidence, score, seen[left:right])
            yield max(len(spanned) - 1 - best.text.count(" "), 0), range(start, stop), match

"""What each character sample says: a short line of text, with one character singled out."""

import unicodedata
from functools import cache, partial

import numpy as np

from scenetext.core.arrays import Floats, Ints, Mask, Texts
from scenetext.core.glyphs import NOTHING
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.text.subject import Subject, Text
from scenetext.fontgen.typefaces.atlas import BLANK, DIRECTIONS, EM, Atlas
from scenetext.fontgen.typefaces.shaping import SHAPED

# Percent of English letters, a to z.
_FREQUENCIES = (
    8.2, 1.5, 2.8, 4.3, 12.7, 2.2, 2.0, 6.1, 7.0, 0.15, 0.8, 4.0, 2.4,
    6.7, 7.5, 1.9, 0.1, 6.0, 6.3, 9.1, 2.8, 1.0, 2.4, 0.15, 2.0, 0.07,
)  # fmt: skip
_LINE_LENGTH = 7
_MIDDLE = _LINE_LENGTH // 2


def write_characters(alphabet: str, settings: Generation, dice: Dice) -> list[Text]:
    priors, kinds = _priors(alphabet, settings.natural_frequencies), _kinds(alphabet)
    target = dice.rng.choice(len(alphabet), dice.count, p=priors)

    # Neighbours share the target's kind, except that a capital often starts a lower-case word.
    starts_word = (kinds[target] == "Lu") & dice.chance(0.2 * ("Ll" in kinds))
    neighbour_kind = np.where(starts_word, "Ll", kinds[target])
    chars = np.empty((dice.count, 3, _LINE_LENGTH), np.intp)
    for kind in np.unique(neighbour_kind):
        rows, members = neighbour_kind == kind, np.flatnonzero(kinds == kind)
        chances = priors[members] / priors[members].sum()
        chars[rows] = dice.rng.choice(members, chars[rows].shape, p=chances)
    chars[:, 1, _MIDDLE] = target

    doubts = dice.rng.choice(len(Subject), dice.count, p=[0, 0.35, 0.25, 0.12, 0.22, 0.06, 0, 0])
    subject = np.where(dice.chance(settings.non_characters), doubts, Subject.TEXT)
    is_word = np.isin(subject, [Subject.SEVERAL_CHARACTERS, Subject.SEVERAL_LINES])

    def reach() -> Ints:
        has_neighbours = dice.chance(settings.effects.neighbours) | is_word
        return (dice.integers(1, _MIDDLE) * has_neighbours)[:, None]

    place = np.arange(_LINE_LENGTH) - _MIDDLE
    in_word = (place >= -reach() * ~(starts_word & ~is_word)[:, None]) & (place <= reach())
    chars[:, 1][~in_word] = BLANK
    framed = np.where(is_word[:, None], in_word, place == 0)
    labels = np.where(subject == Subject.TEXT, np.array(list(alphabet))[target], NOTHING)
    needed, is_joined = np.where(framed, chars[:, 1], BLANK), np.zeros(dice.count, bool)
    return [Text(labels, subject, labels, needed, is_joined, partial(_singly, chars, framed))]


def _singly(
    chars: Ints, framed: Mask, atlas: Atlas, face: Ints, shows: Mask
) -> tuple[Floats, Mask]:
    """Each in the form that it has alone, since a ligature would leave no character to cut out."""
    shaped = np.zeros(chars.shape, SHAPED)
    glyphs = np.where(shows[..., None], atlas.nominal[face[:, None, None], chars], BLANK)
    shaped["glyph"], shaped["chars"], shaped["advance"] = glyphs, 1, atlas.glyphs["advance"][glyphs]
    is_pair = (glyphs[:, 1, :-1] != BLANK) & (glyphs[:, 1, 1:] != BLANK)
    shaped["advance"][:, 1, :-1] -= is_pair * _kerning(atlas.glyphs["hull"][glyphs[:, 1]])
    return shaped, framed


def _kerning(hull: Floats) -> Floats:
    """Between neighbours: half the room that a slanted gap would save, as in AV and To."""
    reach = np.einsum("...dx,xd->...d", hull, DIRECTIONS)

    def least_step(direction: int) -> Floats:
        """Direction 0 is to the right; 1 and -1 are the slants on either side of it."""
        opposite = direction + DIRECTIONS.shape[1] // 2
        return np.asarray(
            (reach[:, :-1, direction] + reach[:, 1:, opposite]) / DIRECTIONS[0, direction]
        )

    return np.asarray(
        (least_step(0) - np.minimum(least_step(1), least_step(-1))).clip(0, EM / 4) / 2
    )


@cache
def _kinds(alphabet: str) -> Texts:
    """Unicode categories, with all punctuation and symbols as one."""
    return np.array([unicodedata.category(c) if c.isalnum() else "P" for c in alphabet])


@cache
def _priors(alphabet: str, natural: bool) -> Floats:
    """Between even and English frequencies: rare letters must be learnt too."""

    def frequency(char: str) -> float:
        is_english = natural and char.isascii() and char.isalpha()
        return _FREQUENCIES[ord(char.lower()) - ord("a")] if is_english else 1.8

    weights = np.array([(frequency(char) + 0.2) ** 0.6 for char in alphabet])
    return np.asarray(weights / weights.sum())

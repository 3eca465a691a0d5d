"""Word samples: a phrase, with other words beside, above and below it."""

from functools import partial

import numpy as np

from scenetext.core.alphabets import UNKNOWN, is_mark
from scenetext.core.arrays import Floats, Ints, Mask
from scenetext.core.glyphs import NOTHING
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.text.forms import SMALL_PRINT, STRANGERS
from scenetext.fontgen.text.phrases import Phrases
from scenetext.fontgen.text.polyglot import Polyglot
from scenetext.fontgen.text.subject import Subject, Text
from scenetext.fontgen.typefaces.atlas import BLANK, Atlas
from scenetext.fontgen.typefaces.shaping import SHAPED, joined_letters

_NEIGHBOUR = 2  # glyphs of the words on either side
_PLACES = 24_000  # for characters in one layout, which pads every text to its longest
_DOUBTS = {
    Subject.NO_TEXT: 0.2,
    Subject.SEVERAL_LINES: 0.35,
    Subject.UPSIDE_DOWN: 0.33,
    Subject.SIDEWAYS: 0.12,
}
_READ_BOTH_WAYS = set("01689HINOSXZMWoxszlnudpbq-+=/*:.,'|()[]<>%$#~_ ")


def extras_for(settings: Generation) -> str:
    """What is drawn beside the alphabet: under the label UNKNOWN, under none, or as small print."""
    if settings.panel:
        return _outside(settings, SMALL_PRINT)
    return _strangers(settings) + _silent(settings)


def _strangers(settings: Generation) -> str:
    return _outside(settings, STRANGERS) if settings.strangers else ""


def _silent(settings: Generation) -> str:
    return _outside(settings, "".join(language.silent for language in settings.languages))


def _outside(settings: Generation, chars: str) -> str:
    alphabet = set(settings.alphabet)
    return "".join(char for char in dict.fromkeys(chars) if char not in alphabet)


class LineWriter:
    def __init__(self, settings: Generation) -> None:
        self.settings, self._strangers = settings, _strangers(settings)
        self.phrases = Polyglot(settings) if settings.language else Phrases(settings)
        self._doubted = 0 if settings.scenes else settings.non_characters
        drawn = settings.alphabet + extras_for(settings)
        self._column = np.full(max(map(ord, drawn + " ")) + 1, BLANK, np.intp)
        self._column[list(map(ord, drawn))] = np.arange(len(drawn))
        self._is_joined = np.isin([*drawn, ""], list(joined_letters(drawn)))
        self._disguise = str.maketrans(
            self._strangers, UNKNOWN * len(self._strangers), _silent(settings)
        )

    def write(self, dice: Dice) -> list[Text]:
        texts = self.phrases.draw(dice.count, dice.rng)
        for i in np.flatnonzero(dice.chance(self.settings.strangers * bool(self._strangers))):
            at, stranger = dice.rng.integers([len(texts[i]) + 1, len(self._strangers)])
            # A sign, such as a currency's, often leads.
            at *= dice.rng.random() < 0.7 and not any(map(is_mark, texts[i][at : at + 1]))
            texts[i] = texts[i][:at] + self._strangers[stranger] + texts[i][at:]
        return self.prepare(texts, dice.rng)

    def prepare(self, texts: list[str], rng: np.random.Generator) -> list[Text]:
        """In groups of like length."""
        groups: list[list[str]] = [[]]
        for text in sorted(texts, key=_places):
            if len(groups[-1]) * _places(text) > _PLACES:
                groups.append([])
            groups[-1].append(text)
        return [self._surround(group, Dice(rng, len(group))) for group in groups]

    def _surround(self, phrases: list[str], dice: Dice) -> Text:
        texts = np.array(phrases)
        needed = self._column[texts.view(np.uint32).reshape(dice.count, -1)]
        doubts = dice.rng.choice(list(_DOUBTS), dice.count, p=list(_DOUBTS.values()))
        subject = np.where(dice.chance(self._doubted), doubts, Subject.TEXT)
        for i in np.flatnonzero(subject >= Subject.UPSIDE_DOWN):
            is_ambiguous = subject[i] == Subject.UPSIDE_DOWN and _READ_BOTH_WAYS.issuperset(
                phrases[i]
            )
            if is_ambiguous or len(phrases[i]) < 2:
                subject[i] = Subject.TEXT
        labels = np.where(
            subject == Subject.TEXT, [p.translate(self._disguise) for p in phrases], NOTHING
        )
        has_neighbours = dice.chance(self.settings.effects.neighbours)
        shaped = partial(_among_others, phrases, has_neighbours, dice.chance(0.5))
        return Text(
            labels, subject, texts, needed, np.asarray(self._is_joined[needed].any(axis=1)), shaped
        )


def _among_others(
    phrases: list[str], has_neighbours: Mask, is_filled: Mask, atlas: Atlas, face: Ints, shows: Mask
) -> tuple[Floats, Mask]:
    """Other samples lend their text to the lines above and below. Its own ends stand beside it."""
    sample, row = np.nonzero(shows)
    lender = (sample + np.array([-1, 0, -3])[row]) % len(phrases)
    lines = [
        atlas.shaped(f, phrases[i])
        for f, i in zip(face[sample].tolist(), lender.tolist(), strict=True)
    ]
    glyphs = np.frombuffer(b"".join([*lines, atlas.shaped(0, " ")]), SHAPED)
    lengths = np.array(list(map(len, lines)))[:, None] // SHAPED.itemsize
    starts = lengths.cumsum(axis=0) - lengths

    place = np.arange(lengths[row == 1].max() + 2 * (_NEIGHBOUR + 1)) - (_NEIGHBOUR + 1)
    framed: Mask = (place >= 0) & (place < lengths)
    repeated = place % (lengths + 1)
    goes_on = np.where(row == 1, has_neighbours[sample], is_filled[sample])[:, None]
    chosen = np.full((*shows.shape, len(place)), -1)
    chosen[shows] = np.where((framed | goes_on) & (repeated < lengths), starts + repeated, -1)
    return glyphs.take(chosen), framed[row == 1]


def _places(text: str) -> int:
    return max(1 << (len(text) - 1).bit_length(), 8)

"""Word samples: a phrase, with other words beside, above and below it."""

import unicodedata

import numpy as np

from scenetext.core.alphabets import UNKNOWN, spell
from scenetext.core.errors import UsageError
from scenetext.core.glyphs import NOTHING
from scenetext.fontgen.chance import Dice
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.text.forms import SMALL_PRINT, STRANGERS
from scenetext.fontgen.text.phrases import Phrases
from scenetext.fontgen.text.subject import BLANK, Subject, Text

_NEIGHBOUR = 2  # characters of the words on either side
_PLACES = 24_000  # for characters in one layout, which pads every text to its longest
_DOUBTS = {
    Subject.NO_TEXT: 0.2,
    Subject.SEVERAL_LINES: 0.35,
    Subject.UPSIDE_DOWN: 0.33,
    Subject.SIDEWAYS: 0.12,
}
_READ_BOTH_WAYS = set("01689HINOSXZMWoxszlnudpbq-+=/*:.,'|()[]<>%$#~_ ")


def strangers_for(settings: Generation) -> str:
    """What is drawn beside the alphabet, under the label UNKNOWN or as a panel's small print."""
    if settings.panel:
        return "".join(char for char in SMALL_PRINT if char not in settings.alphabet)
    return "".join(c for c in STRANGERS if c not in settings.alphabet) if settings.strangers else ""


class LineWriter:
    def __init__(self, settings: Generation) -> None:
        alphabet = settings.alphabet
        if backwards := "".join(c for c in alphabet if unicodedata.bidirectional(c) in ("R", "AL")):
            raise UsageError(f"Cannot draw words in {spell(backwards)}: they run right to left.")
        self.settings, self.phrases = settings, Phrases(settings)
        self._doubted = 0 if settings.scenes else settings.non_characters
        self._strangers = strangers_for(settings)
        drawn = alphabet + self._strangers
        self._column = np.full(max(map(ord, drawn + " ")) + 1, BLANK, np.intp)
        self._column[list(map(ord, drawn))] = np.arange(len(drawn))
        self._disguise = str.maketrans(dict.fromkeys(self._strangers, UNKNOWN))

    def write(self, dice: Dice) -> list[Text]:
        texts = self.phrases.draw(dice.count, dice.rng)
        for i in np.flatnonzero(dice.chance(self.settings.strangers * bool(self._strangers))):
            at, stranger = dice.rng.integers([len(texts[i]) + 1, len(self._strangers)])
            at *= dice.rng.random() < 0.7  # a sign, such as a currency's, often leads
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
        lengths = np.char.str_len(texts)[:, None]
        length = lengths.max() + 2 * (_NEIGHBOUR + 1)
        own = self._column[texts.astype(f"U{length}").view(np.uint32).reshape(dice.count, length)]

        # Other samples lend their text to the lines above and below, and to the words beside.
        place = np.arange(length) - (_NEIGHBOUR + 1)
        framed = (place >= 0) & (place < lengths)
        repeated = np.take_along_axis(own, place % (lengths + 1), axis=1)
        alone = np.where(framed, repeated, BLANK)
        lent = np.where(dice.chance(0.5)[:, None], repeated, alone)
        above, below = (np.roll(lent, shift, axis=0) for shift in (1, 3))
        is_beside = (place < -1) | (place > lengths)
        is_beside &= dice.chance(self.settings.effects.neighbours)[:, None]
        line = np.where(is_beside, np.roll(repeated, 2, axis=0), alone)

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
        return Text(labels, subject, np.stack([above, line, below], axis=1), framed)


def _places(text: str) -> int:
    return max(1 << (len(text) - 1).bit_length(), 8)

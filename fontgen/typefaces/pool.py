"""The faces that a run draws from, and how often it draws each."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from scenetext.core.alphabets import spell
from scenetext.core.arrays import Floats, Ints, Mask
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.core.storage import digest, stamp
from scenetext.fontgen.formats.manifest import FontSummary
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.typefaces.atlas import EDGE, Atlas, build_atlas
from scenetext.fontgen.typefaces.coverage import audit_fonts, for_languages
from scenetext.fontgen.typefaces.faces import Face, instances
from scenetext.fontgen.typefaces.sources import FontFile

FAMILIES_PER_HELD_OUT = 10
LEAST_ADDED = 0.25  # the share of the fonts that a user adds to the catalogue's


@dataclass(frozen=True)
class Pool:
    alphabet: str
    faces: list[Face]
    weights: Floats
    held_out: Mask
    segmented: Mask  # faces like a seven-segment display
    atlas: Atlas

    def chances(self, validation: bool) -> Floats:
        """(characters, faces): how likely each face is for each character.

        Validation falls back on the training faces for what no held-out face can draw.
        """
        has = self.atlas.has[:, :-1].T
        wanted = has & (self.held_out == validation)
        able = np.where(wanted.any(axis=1, keepdims=True), wanted, has)
        return np.asarray((able | ~able.any(axis=1, keepdims=True)) * self.weights)

    def columns(self, text: str) -> list[int]:
        """In the atlas, of those of its characters that are in the alphabet."""
        return [column for char in text if (column := self.alphabet.find(char)) >= 0]

    def eights(self, faces: Ints) -> Ints:
        """The glyph that fills a segment display's cell."""
        return np.asarray(self.atlas.nominal[faces, self.alphabet.find("8")])

    def plainest_face(self, text: str) -> int:
        """A face in which to caption `text`: the most used of those that can draw it."""
        return int((self.atlas.has[:, self.columns(text)].all(axis=1) * self.weights).argmax())

    def summary(self) -> FontSummary:
        def families(held_out: bool) -> list[str]:
            return sorted({self.faces[i].family for i in np.flatnonzero(self.held_out == held_out)})

        return FontSummary(len(self.faces), families(False), families(True))


def build_pool(settings: Generation, extra: str = "") -> Pool:
    """Its alphabet ends with the `extra` characters, which the fonts need not have."""
    alphabet = settings.alphabet + extra
    files, verdicts = audit_fonts(settings, extra)
    verdicts = for_languages(settings, verdicts)
    entries = [
        (instance, verdict.usable)
        for verdict in verdicts
        if verdict.face and verdict.usable
        for instance in instances(verdict.face)
    ]
    if skipped := Counter(verdict.summary for verdict in verdicts if not verdict.usable):
        reasons = "; ".join(f"{count:,} × {reason}" for reason, count in skipped.most_common())
        log.info("Skipped fonts: %s. `scenetext fonts` lists them.", reasons)
    # A language's alphabet is not the user's choice, so its rarest letters may go undrawn.
    needed = "" if settings.language and not settings.chars else settings.alphabet
    _require_coverage(needed, set().union(*(usable for _, usable in entries)))

    atlas = build_atlas(entries, alphabet, [stamp(file.path) for file in files])
    has = atlas.has[:, :-1]
    _require_coverage(needed, drawn := {alphabet[i] for i in np.flatnonzero(has.any(axis=0))})
    if lacking := "".join(char for char in settings.alphabet if char not in drawn):
        log.warning("No font draws %s, so no sample has it.", spell(lacking))

    faces = [face for face, _ in entries]
    file_at = {str(file.path): file for file in files}
    origins = [file_at[face.path] for face in faces]
    held_out = _hold_out(faces, origins, has) if settings.hold_out else np.zeros(len(faces), bool)
    segmented = np.array([_is_segmented(atlas, row, alphabet) for row in range(len(faces))])
    weights = _weights(faces, origins, settings.added_fonts)
    return Pool(alphabet, faces, weights, held_out, segmented, atlas)


def drawable(settings: Generation, alphabet: str) -> set[str]:
    """The part of `alphabet` that the fonts of `settings` can draw."""
    verdicts = audit_fonts(replace(settings, chars=alphabet))[1] if alphabet else []
    return set().union(*(verdict.usable for verdict in verdicts))


def _require_coverage(alphabet: str, drawable: set[str]) -> None:
    if missing := "".join(char for char in alphabet if char not in drawable):
        raise ScenetextError(
            f"No font can draw {spell(missing)}. Add fonts that can with --fonts, or leave these "
            "out with --chars. `scenetext fonts` gives the reasons."
        )


def _weights(faces: list[Face], origins: list[FontFile], added: float | None) -> Floats:
    """A family's weight is shared among its faces, favouring those that signs favour."""
    shares = np.array(
        [(0.2 if face.italic else 1) * (0.25 if face.weight < 350 else 1) for face in faces]
    )
    _, family = np.unique([face.family for face in faces], return_inverse=True)
    weights: Floats = shares / np.bincount(family, shares)[family]
    weights *= [origin.weight for origin in origins]
    is_added = np.array([not origin.catalogued for origin in origins])
    if is_added.any() and not is_added.all():
        share = added or max(LEAST_ADDED, weights[is_added].sum() / weights.sum())
        weights[is_added] *= (
            share / (1 - share) * weights[~is_added].sum() / weights[is_added].sum()
        )
    return weights.astype(np.float32)


def _hold_out(faces: list[Face], origins: list[FontFile], has: Mask) -> Mask:
    """The catalogue's choice where it takes part: fonts that a user adds to it are all wanted."""
    family = np.array([face.family for face in faces])
    if any(origin.catalogued for origin in origins):
        chosen = sorted(set(family[[origin.held_out for origin in origins]]))
    else:
        shuffled = sorted({face.family for face in faces}, key=digest)
        chosen = shuffled[: len(shuffled) // FAMILIES_PER_HELD_OUT]
    held_out = np.zeros(len(faces), bool)
    for name in chosen:
        if (
            has[~held_out & (family != name)].any(axis=0)[has.any(axis=0)].all()
        ):  # training still sees everything
            held_out |= family == name
    return held_out


def _is_segmented(atlas: Atlas, face: int, alphabet: str) -> bool:
    """Whether the digits are made by leaving out parts of the 8."""
    glyphs = atlas.glyphs[atlas.nominal[face, [alphabet.find(digit) for digit in "847"]]]
    if not glyphs["width"].all():
        return False
    inks = []
    for glyph in glyphs:
        y, x = np.nonzero(atlas.field(glyph["offset"], glyph["height"], glyph["width"]) > EDGE)
        inks.append((y + glyph["top"]) * 1000 + x + glyph["left"])
    return all(len(ink) and np.isin(ink, inks[0]).mean() > 0.92 for ink in inks[1:])

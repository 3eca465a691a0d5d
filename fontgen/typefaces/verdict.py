"""What the audit found for one face."""

from enum import StrEnum
from pathlib import Path

import msgspec

from scenetext.core.alphabets import spell
from scenetext.fontgen.typefaces.faces import Face


class Fault(StrEnum):
    MISSING = "missing"
    BLANK = "blank"
    PLACEHOLDER = "a missing-glyph box"
    MISNAMED = "declared as other glyphs"
    SYMBOL = "not shaped like the character"
    CAPITAL = "capitals in lower-case slots"
    LOWER_CASE = "lower case in capitals' slots"
    UNACCENTED = "drawn without the accent"
    UNSHAPED = "without its script's joining forms or conjuncts"


# These leave nothing right to draw, so no trust can overrule them.
_FINAL = (Fault.MISSING, Fault.BLANK, Fault.PLACEHOLDER, Fault.UNSHAPED)


class Verdict(msgspec.Struct, frozen=True):
    path: str
    face: Face | None = None
    usable: str = ""
    rejected: dict[Fault, str] = {}
    problem: str = ""  # with the face or file as a whole
    fingerprint: str = ""  # equal for faces that draw the alphabet alike

    @property
    def name(self) -> str:
        return self.face.name if self.face else Path(self.path).name

    @property
    def reason(self) -> str:
        """Why any character is not usable."""
        faults = (f"{fault}: {spell(chars, 12)}" for fault, chars in self.rejected.items())
        return self.problem or "; ".join(faults)

    @property
    def summary(self) -> str:
        """The kind of the main reason."""
        main = max(self.rejected, key=lambda fault: len(self.rejected[fault]), default="")
        return self.problem.partition(":")[0] or f"glyphs {main}"

    def on_trust(self, alphabet: str) -> Verdict:
        """This verdict without the judgements of shapes and names."""
        if self.problem:
            return self
        final = {fault: chars for fault, chars in self.rejected.items() if fault in _FINAL}
        lost = set("".join(final.values()))
        usable = "".join(char for char in alphabet if char not in lost)
        return msgspec.structs.replace(self, usable=usable, rejected=final)

"""Settings in general, and those of the normalisation."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from scenetext.core.glyphs import FRAME

Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0, le=1e6)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Validated, immutable settings, in which an unknown key is an error."""


class Normalization(Settings, frozen=True):
    """How a crop of any size becomes the network's input."""

    method: Literal["stretch", "aspect", "moment", "local", "none"] = "stretch"
    height: Annotated[int, Meta(ge=8, le=1024)] = 32
    width: Annotated[int, Meta(ge=8, le=2048)] = 24
    # For lines, whose canvas is as wide as they need but at least this. 0 is always `width`.
    narrowest: Annotated[int, Meta(ge=0, le=1024, multiple_of=FRAME)] = 0
    # How much narrower those are made. At 1.4, a Latin letter has about three frames.
    squeeze: Annotated[float, Meta(ge=0.5, le=2)] = 1.4
    margin: Annotated[int, Meta(ge=0, le=3)] = 0  # blank pixels kept on each side
    trim: bool = True  # cut wide blank margins away first
    binarize: bool = False
    isolate: bool = False  # keep only the character's extremal region, cropped tight

    def __post_init__(self) -> None:
        if self.method == "local" and (
            self.narrowest or self.margin or self.binarize or self.isolate
        ):
            raise ValueError("The method local takes no narrowest, margin, binarize or isolate")


def task_name(kind: Any) -> str:
    """Of a generator's settings or a model's description, which have the same flags."""
    return next(
        (name for name in ("scenes", "bands", "words") if getattr(kind, name)), "characters"
    )


def flat(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as one, with keys such as `train.minutes`."""
    leaves: dict[str, Any] = {}
    for key, value in table.items():
        is_table = isinstance(value, Mapping)
        leaves |= flat(value, f"{prefix}{key}.") if is_table else {prefix + key: value}
    return leaves

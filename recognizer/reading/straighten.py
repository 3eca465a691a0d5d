"""Making a tilted, curved or loosely cut line level and tight, by the straightener that ships."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from scenetext.core.arrays import Pixels
from scenetext.core.bands import straightened
from scenetext.core.normalize import normalize, without_margins
from scenetext.core.settings import Normalization
from scenetext.recognizer.models.description import PRETRAINED, Description, read_model
from scenetext.recognizer.models.session import open_session

HEIGHT = 48


def straighten(crops: Sequence[Pixels]) -> list[Pixels]:
    if not crops:
        return []
    session, size = _straightener()
    crops = list(map(without_margins, crops))
    [bands] = session.run(None, {"planes": normalize(crops, size).planes()})
    return [straightened(crop, band, HEIGHT) for crop, band in zip(crops, bands, strict=True)]


@cache
def _straightener() -> tuple[Any, Normalization]:
    description = read_model(PRETRAINED / "bands", Description)
    return open_session(PRETRAINED / "bands", description), description.normalization

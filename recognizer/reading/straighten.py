"""Making a tilted, curved or loosely cut line level and tight, by the straightener that ships."""

from collections.abc import Sequence
from functools import cache

from scenetext.core.arrays import Pixels
from scenetext.core.bands import straightened
from scenetext.core.normalize import normalize, without_margins
from scenetext.recognizer.models.session import Session

HEIGHT = 48


def straighten(crops: Sequence[Pixels]) -> list[Pixels]:
    if not crops:
        return []
    network, crops = _straightener(), list(map(without_margins, crops))
    bands = network.run(normalize(crops, network.description.normalization).planes())
    return [straightened(crop, band, HEIGHT) for crop, band in zip(crops, bands, strict=True)]


@cache
def _straightener() -> Session:
    return Session("pretrained", "bands")

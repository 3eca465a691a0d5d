"""Learning from crops without labels: the model's surest answers serve as labels."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scenetext.core.arrays import Floats, Texts
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.core.glyphs import NOTHING, Labelled
from scenetext.core.images import evenly_spread, find_images
from scenetext.recognizer.datasets.crop import Dataset, crop_file
from scenetext.recognizer.decoding.answers import Alternative
from scenetext.recognizer.training.augment import reframed
from scenetext.recognizer.training.real import Real

type Rank = Callable[[Labelled], list[list[Alternative]]]

MOST = 3000  # crops, which are all read several times in each round
ROUNDS = 4
_VIEWS = 5  # framed anew, beside the crop itself
_SURE = 0.6  # a mean over the views, from which an answer is learnt
_FEWEST = 5


def unlabelled_set(folders: tuple[str, ...]) -> Dataset:
    paths = [path for folder in folders for path in find_images(Path(folder).expanduser())]
    if not paths:
        raise ScenetextError(
            f"No pictures in {', '.join(folders)}. Give --unlabelled a folder of crops."
        )
    paths = evenly_spread(paths, MOST, "unlabelled crops")
    return Dataset(folders[0], [crop_file(path, NOTHING) for path in paths])


@dataclass(frozen=True)
class Poll:
    """What a model says of each crop, over several views of it."""

    texts: Texts
    support: Floats  # the mean confidence in that text
    agreement: Floats  # the share of the views that give it

    @staticmethod
    def of(crops: Real, rank: Rank) -> Poll:
        rng, every = np.random.default_rng(0), np.arange(len(crops))
        # The blur and noise that it then learns through would cost these answers their points.
        others = (crops.augmented(every, rng, reframed) for _ in range(_VIEWS))
        views = [rank(crops.data), *map(rank, others)]
        votes = [Counter[str]() for _ in every]
        for view in views:
            for own, ranked in zip(votes, view, strict=True):
                own.update({each.text: each.confidence / len(views) for each in ranked})
        rows = []
        for own, *rankings in zip(leaning_to_usual_forms(votes), *views, strict=True):
            text = max(own, key=own.__getitem__)
            rows.append((text, own[text], np.mean([r[0].text == text for r in rankings])))
        return Poll(*map(np.array, zip(*rows, strict=True)))

    def surest(self, crops: Real) -> Real | None:
        """With their answers as labels."""
        chosen = np.flatnonzero((self.support >= _SURE) & (self.texts != NOTHING))
        log.info(
            "Learning from %d of the %d unlabelled crops.",
            len(chosen) * (len(chosen) >= _FEWEST),
            len(crops),
        )
        labelled = replace(crops, data=Labelled(crops.data.glyphs, self.texts))
        return labelled[chosen] if len(chosen) >= _FEWEST else None


def leaning_to_usual_forms(votes: Sequence[Mapping[str, float]]) -> list[dict[str, float]]:
    """One user's crops are alike. If no other has a point, a doubtful one is less likely."""

    def by_form(chances: Mapping[str, float]) -> Counter[str]:
        totals = Counter[str]()
        for text, chance in chances.items():
            totals.update({_form(text): chance})
        return totals

    forms, every, leaning = list(map(by_form, votes)), Counter[str](), []
    for own in forms:
        every.update(own)
    for chances, own in zip(votes, forms, strict=True):
        # The root, as the model has leanings of its own, which this must not count twice.
        others = {form: (every[form] - share + 0.5) ** 0.5 for form, share in own.items()}
        mean = sum(own[form] * others[form] for form in own) / (own.total() or 1) or 1
        leaning.append({text: p * others[_form(text)] / mean for text, p in chances.items()})
    return leaning


def _form(text: str) -> str:
    return "".join(
        "0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text
    )


def objection(before: Poll, after: Poll) -> str:
    """Why the polls speak against a new model, if they do."""
    is_sure = (before.support > 0.9) & (before.texts != NOTHING)
    if (before.texts != after.texts)[is_sure].sum() > 1 + 0.03 * is_sure.sum():
        return "it changes answers that were sure"
    gains = after.agreement - before.agreement
    if gains.mean() < -gains.std() / np.sqrt(len(gains)):
        return "its answers are less steady"
    return ""

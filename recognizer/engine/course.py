"""The course of one training: the loop, and what is measured and decided between its parts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from scenetext.recognizer.decoding.prior import WordPrior
from scenetext.recognizer.engine.learner import Learner
from scenetext.recognizer.engine.loop import Run
from scenetext.recognizer.models.record import Epoch
from scenetext.recognizer.training.plan import Plan
from scenetext.recognizer.training.real import Real
from scenetext.recognizer.training.unlabelled import ROUNDS, Poll, objection

_MEASURED_AT = 0.75  # of a fine-tuning, after which it learns from the held-back crops too


@dataclass(frozen=True)
class Outcome:
    history: list[Epoch]
    temperature: float
    accuracy_before: float | None = None  # on the held-back crops
    objection: str = ""  # to the new weights


def follow(
    plan: Plan, learner: Learner, checkpoint: Path, after_epoch: Callable[[Learner], None]
) -> Outcome:
    settings, held = plan.feed.settings, plan.held_back
    before = 1 - learner.measure(held.data).error if held and settings.init else None
    teacher = plan.unlabelled and _Teacher(plan, plan.unlabelled, learner)
    run = Run(learner, plan.feed, 60 * settings.minutes, checkpoint, after_epoch)

    def teach(real: Any, until: float) -> None:
        if run.progress() < until:
            run.feed = replace(
                plan.feed, real=teacher.mixed_with(real, run.state.samples) if teacher else real
            )
            run.fit(until)

    uses_all = before is not None and settings.keep == "last" and not settings.patience
    end, rounds = _MEASURED_AT if uses_all else 1, ROUNDS if teacher else 1
    for number in range(1, rounds + 1):
        teach(plan.feed.real, end * number / rounds)
    state = run.state
    if not state.temperature:  # while the held-back crops are still unseen
        run.fit(end)  # which only ends an epoch that an interruption left open
        state.temperature = learner.temperature(plan.calibration)
    if uses_all and held and plan.feed.real:
        teach(plan.feed.real.joined(held), 1)  # type: ignore[arg-type]
    history = run.fit()
    if not teacher:
        return Outcome(history, state.temperature, before)
    if reason := teacher.objection(before, 1 - history[-1].validation_error):
        return Outcome(history, plan.record.temperature, before, reason)
    return Outcome(history, teacher.temperature(state.temperature), before)


class _Teacher:
    """Labels the unlabelled crops with the learner's own answers, and watches what comes of it."""

    def __init__(self, plan: Plan, crops: Real, learner: Learner) -> None:
        self.plan, self.crops, self.learner = plan, crops, learner
        settings, pattern = plan.feed.settings, plan.pattern or None
        options: dict[str, Any] = {"lexicon": settings.lexicon or None, "pattern": pattern}
        if plan.prior and not any(options.values()):
            options["prior"] = WordPrior(plan.prior)
        self.rank = partial(learner.rank, plan.task.decoder(plan.record, **options))
        self.first = self._poll()
        self._confidence = self._mean_confidence(plan.record.temperature)
        self._error = learner.measure(plan.feed.validation).error

    def _poll(self) -> Poll:
        return Poll.of(self.crops, partial(self.rank, self.plan.record.temperature))

    def _mean_confidence(self, temperature: float) -> float:
        return float(
            np.mean([ranked[0].confidence for ranked in self.rank(temperature, self.crops.data)])
        )

    def mixed_with(self, real: Real | None, samples: int) -> Real | None:
        """True labels are repeated, so that the model's own do not drown them."""
        poll = self._poll() if samples else self.first
        if not (surest := poll.surest(self.crops)) or not real:
            return surest or real
        return real[np.resize(np.arange(len(real)), max(len(real), len(surest)))].joined(surest)

    def objection(self, before: float | None, after: float) -> str:
        last, count = self._poll(), len(self.plan.feed.validation)
        if before is None and not (self.first.support > 0.5).any():
            return "the model was sure of no crop"
        if 1 - after > self._error + max(0.02, 1.5 / count, (self._error / count) ** 0.5):
            return f"it is worse on {self.plan.record.validated_on}"
        return "" if before is not None and after > before else objection(self.first, last)

    def temperature(self, least: float) -> float:
        """A model grows surer of what it taught itself, right or wrong, so this takes that back."""
        temperature = least
        while temperature < 3 * least and self._mean_confidence(temperature) > self._confidence:
            temperature *= 1.07
        return round(temperature, 3)

"""The one training loop, for every network."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np

from scenetext.core.arrays import Floats
from scenetext.core.console import log, progress
from scenetext.core.errors import ScenetextError
from scenetext.core.glyphs import Labelled
from scenetext.core.storage import atomic
from scenetext.recognizer.engine.learner import Learner, Measure
from scenetext.recognizer.engine.optimizers import learning_rate
from scenetext.recognizer.models.record import Epoch
from scenetext.recognizer.training.feed import Feed

SECONDS_BETWEEN_CHECKPOINTS = 30
MAX_EPOCH = 32  # chunks: a longer pass is recorded in parts
MIN_GPU_EPOCH = 15  # seconds
_GPU_EPOCHS = 12  # at most, in a run with a time limit
_TRAINING_SAMPLE = 1024  # of the latest block, on which the training error is measured


class State(msgspec.Struct):
    """Where a run stands. A checkpoint is this, with the learner's variables."""

    budget: float  # seconds; 0 for no limit
    block: int = 0
    offset: int = 0  # batches, within the block
    steps: int = 0
    samples: int = 0
    seconds: float = 0.0
    history: list[Epoch] = []
    temperature: float = 0.0  # once it is fitted, after which the validation crops may be learnt
    # Sums over the epoch so far
    epoch_samples: int = 0
    loss: float = 0.0
    waiting: float = 0.0


class Run:
    def __init__(
        self,
        learner: Learner,
        feed: Feed,
        budget: float,
        checkpoint: Path | None = None,
        after_epoch: Callable[[Learner], None] = lambda _: None,
    ) -> None:
        self.learner, self.feed, self.settings = learner, feed, learner.settings
        self.checkpoint, self.after_epoch = checkpoint, after_epoch
        self.state = State(budget)
        self.best_weights: list[Floats] = []
        self._latest = [feed.validation]
        self._compiled: set[tuple[int, ...]] = set()
        if checkpoint and checkpoint.exists():
            self._restore(checkpoint)

    def fit(self, until: float = 1) -> list[Epoch]:
        """Train until this share of the passes or of the time is used up, or patience runs out."""
        state, is_first = self.state, True
        most = MAX_EPOCH * self.feed.chunk
        epoch_size = min(self.feed.size or most, most)
        self._clock = self._saved = time.monotonic()
        with closing(self.feed.blocks(state.block)) as blocks, progress("Training", 1) as report:
            while not self._is_finished(until):
                block = self._latest = next(blocks)
                if is_first:  # workers take seconds to start
                    self._clock, is_first = time.monotonic(), False
                state.waiting += self._tick()
                self.learner.prepare(block)
                self._clock = time.monotonic()  # compiling must not use up the time
                while state.offset < len(block) and self.progress() < until:
                    self._step(block[state.offset])
                    report(self.progress())
                state.block, state.offset = state.block + 1, 0
                if (
                    state.epoch_samples >= epoch_size and self._is_due()
                ) or self.progress() >= until:
                    self._end_epoch()
        if self.best_weights:
            self.learner.network.set_weights(self.best_weights)
        return state.history

    def _step(self, batch: Labelled) -> None:
        state = self.state
        rate = learning_rate(self.settings, self.progress(), len(state.history), state.steps)
        loss = self.learner.step(batch, rate)
        if not math.isfinite(loss):
            raise ScenetextError(
                f"The loss became {loss} after {state.samples:,} samples. "
                "Lower train.learning_rate."
            )
        if batch.glyphs.shape not in self._compiled:
            self._compiled.add(batch.glyphs.shape)
            self._clock = time.monotonic()
        state.offset, state.steps = state.offset + 1, state.steps + 1
        state.samples += len(batch)
        state.epoch_samples += len(batch)
        state.loss += loss * len(batch)
        self._tick()
        if self.checkpoint and self._clock - self._saved > SECONDS_BETWEEN_CHECKPOINTS:
            self._save(self.checkpoint)

    def _end_epoch(self) -> None:
        state = self.state
        if not (count := state.epoch_samples):
            return
        if state.temperature:  # the last honest figures stand
            validation = Measure(
                state.history[-1].validation_loss, state.history[-1].validation_error
            )
        else:
            validation = self.learner.measure(self.feed.validation)
        seen = Labelled.join(self._latest)[: min(_TRAINING_SAMPLE, self.feed.chunk)]
        error = self.learner.measure(seen).error
        duration = self._epoch_seconds()
        figures = (state.seconds, state.loss / count, error, validation.loss,
                   validation.error, state.waiting / duration)  # fmt: skip
        epoch = Epoch(state.samples, *(round(figure, 5) for figure in figures))
        state.history.append(epoch)
        state.epoch_samples, state.loss, state.waiting = 0, 0, 0
        log.info(
            "Epoch %d: loss %.3f, error %.1f%%; validation loss %.3f, error %.1f%%; "
            "%.0f samples/s, %.0f%% waiting for data",
            len(state.history), epoch.loss, 100 * epoch.error, epoch.validation_loss,
            100 * epoch.validation_error, count / duration, 100 * epoch.waiting,
        )  # fmt: skip
        if (self.settings.keep == "best" or self.settings.patience) and not self._since_best():
            self.best_weights = self.learner.network.get_weights()
        self.after_epoch(self.learner)
        if len(state.history) == 1:  # measuring compiles too
            self._clock = time.monotonic()
        self._tick()

    def _is_due(self) -> bool:
        """A GPU makes a pass in a second, so its epochs are joined unless they steer the run."""
        settings = self.settings
        steers = settings.schedule == "stepped" or settings.keep == "best" or settings.patience
        least = max(MIN_GPU_EPOCH, self.state.budget / _GPU_EPOCHS)
        return bool(steers or not self.learner.device.gpu or self._epoch_seconds() > least)

    def _epoch_seconds(self) -> float:
        history = self.state.history
        return max(self.state.seconds - (history[-1].seconds if history else 0), 1e-6)

    def progress(self) -> float:
        state, size = self.state, self.feed.size
        by_time = state.seconds / state.budget if state.budget and state.samples else 0
        return max(by_time, state.samples / (size * self.settings.passes) if size else 0)

    def _is_finished(self, until: float) -> bool:
        if self.progress() >= until:
            self._end_epoch()
            return True
        return 0 < self.settings.patience <= self._since_best()

    def _since_best(self) -> int:
        errors = [epoch.validation_error for epoch in self.state.history]
        return len(errors) - 1 - errors.index(min(errors)) if errors else 0

    def _tick(self) -> float:
        """Count the time since the last call, and return it."""
        elapsed = time.monotonic() - self._clock
        self._clock += elapsed
        self.state.seconds += elapsed
        return elapsed

    def _save(self, path: Path) -> None:
        arrays = [variable.numpy() for variable in self.learner.variables] + self.best_weights
        with atomic(path) as scratch:
            np.savez(scratch, *arrays, state=msgspec.json.encode(self.state))
        self._saved = self._clock

    def _restore(self, path: Path) -> None:
        with np.load(path) as saved:
            self.state = msgspec.json.decode(saved["state"].item(), type=State)
            arrays = [saved[f"arr_{i}"] for i in range(len(saved) - 1)]
        variables = self.learner.variables
        for variable, array in zip(variables, arrays, strict=False):
            variable.assign(array)
        self.best_weights = arrays[len(variables) :]
        log.info("Resuming after %s samples.", f"{self.state.samples:,}")

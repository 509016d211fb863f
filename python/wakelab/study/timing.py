"""Turns noisy timings into medians with intervals.

Consecutive frames are correlated, so the unit of evidence is a round: a few frames from the same
restored state. Each round runs every trial once, in a new random order, so that drift in the
machine falls on all alike and cancels in their ratios.
"""

import random
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from wakelab.schema.values import Model

Times = NDArray[np.float64]

MAX_ROUNDS = 64  # Unless min_rounds is higher.
MIN_FRAMES, MAX_FRAMES = 2, 32  # In a round.
ROUND_MS = 20.0  # What a round of one trial should last.
STABLE = 0.05  # Warm-up ends once a round is no more than this much faster than the last.
MAX_WARM_UP_ROUNDS = 10


class Timing(Model):
    """When sampling stops, and in what state the caches are.

    It stops at the first of: every 95% interval within `precision` of its median; intervals that
    have stopped narrowing; `seconds` for each thing timed; 64 rounds. It never stops before
    `min_rounds`. With `cold`, the caches are flushed before each frame. With `twins`, a sweep also
    times each point with forward shading and unlit, to compare it with.
    """

    precision: Annotated[float, Field(ge=0, le=1)] = 0.02
    seconds: Annotated[float, Field(ge=0, le=3600)] = 0.6
    # A median's 95% interval needs six samples.
    min_rounds: Annotated[int, Field(ge=6, le=1000)] = 9
    cold: bool = False
    twins: bool = True

    def describe(self, launches: str) -> str:
        return f"{'cold' if self.cold else 'warm'} caches, {launches}"


class Trial(NamedTuple):
    restore: Callable[[], object]  # Untimed, before each round.
    run: Callable[[int], Times]  # Gives a row for each frame, with the total in column 0.
    repeats: int = 1  # Each row is the mean of this many.


class Estimate(NamedTuple):
    median: float
    low: float
    high: float


@cache
def _interval_rank(count: int) -> int:
    """How many samples fall below a median's two-sided 95% interval."""
    from scipy.special import bdtr  # The binomial distribution function.

    return int(np.count_nonzero(bdtr(np.arange(count // 2), count, 0.5) <= 0.025)) - 1


def estimate(samples: ArrayLike) -> Estimate:
    """The median of independent samples, with an interval that assumes no distribution."""
    ordered = np.sort(samples)
    rank = _interval_rank(len(ordered))
    if rank < 0:
        return Estimate(float(np.median(ordered)), -np.inf, np.inf)
    return Estimate(float(np.median(ordered)), float(ordered[rank]), float(ordered[-1 - rank]))


def round_medians(samples: Times) -> Times:
    """Each round's median, from (round, frame) samples."""
    return np.asarray(np.median(samples, axis=1))


def outliers(samples: Times) -> NDArray[np.bool_]:
    """Flags the samples beyond Tukey's outer fences. They still count in the estimates."""
    low, high = np.quantile(samples, [0.25, 0.75])
    return np.asarray((samples < low - 3 * (high - low)) | (samples > high + 3 * (high - low)))


@dataclass(frozen=True)
class Measurement:
    samples: list[Times]  # For each trial: (round, frame, column).
    stop_reason: str
    round_starts: list[float]  # Seconds since the epoch.
    waiting: list[float]  # For each trial, the share of its time that the caller was not running.


def _warm_up(trial: Trial) -> int:
    """Runs until the trial stops getting faster, and gives the frames that make a round."""
    frames, last = 2, np.inf
    for _ in range(MAX_WARM_UP_ROUNDS):
        trial.restore()
        start = time.monotonic()
        ms = float(np.median(trial.run(frames)[:, 0]))
        with_flushes = (time.monotonic() - start) * 1e3 / frames
        frames = int(np.clip(ROUND_MS / max(ms, with_flushes), MIN_FRAMES, MAX_FRAMES))
        if ms > last * (1 - STABLE):
            break
        last = ms
    return frames


def _stop_reason(widths: list[float], timing: Timing, seconds_each: float) -> str | None:
    """Why to stop, or None. `widths` has the widest relative half-interval after each round."""
    rounds = len(widths)
    if rounds < timing.min_rounds:
        return None
    if widths[-1] <= timing.precision:
        return "precision"
    # Twice the rounds should narrow an interval by 29%.
    if rounds >= 2 * max(timing.min_rounds, 12) and widths[-1] > 0.95 * widths[rounds // 2 - 1]:
        return "plateau"
    if seconds_each >= timing.seconds:
        return "time cap"
    return "round cap" if rounds >= MAX_ROUNDS else None


def measure(
    trials: Sequence[Trial],
    timing: Timing,
    turn: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> Measurement:
    """Times the trials in rounds. The warm-up and each round run in the `turn` context."""
    with turn():
        frames = [_warm_up(trial) for trial in trials]
    rounds: list[list[Times]] = [[] for _ in trials]
    widths: list[float] = []
    starts: list[float] = []
    clocks = np.zeros((len(trials), 2))  # Each trial's wall-clock and CPU seconds.
    seconds, reason = 0.0, None
    while reason is None:
        with turn():
            starts.append(time.time())
            start = time.monotonic()
            for index in random.sample(range(len(trials)), len(trials)):
                trials[index].restore()
                # The first frame is dropped, since it pays for the restore and for cold caches.
                clocks[index] -= time.monotonic(), time.thread_time()
                rounds[index].append(trials[index].run(frames[index] + 1)[1:])
                clocks[index] += time.monotonic(), time.thread_time()
            seconds += time.monotonic() - start
            estimates = [estimate(round_medians(np.array(done)[..., 0])) for done in rounds]
        widths.append(max((e.high - e.low) / (2 * e.median) for e in estimates))
        reason = _stop_reason(widths, timing, seconds / len(trials))
    waiting = np.clip(1 - clocks[:, 1] / np.maximum(clocks[:, 0], 1e-9), 0, 1).tolist()
    return Measurement([np.array(done) for done in rounds], reason, starts, waiting)

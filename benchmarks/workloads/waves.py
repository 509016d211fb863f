"""A tick of the wake's waves in open, deep water, as plain arrays that a peer can use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

import wakelab

Floats = NDArray[np.float32]
# Runs this many ticks, and returns a function that gives the height, its rate and the foam.
Stepper = Callable[[int], Callable[[], Floats]]

CELL, SECONDS, GRAVITY = 0.25, 1 / 60, 9.81
DECAY, BREAKING, ONSET = 0.12, 0.2, 0.35
FOAM_RETAINED = float(np.exp(-SECONDS / 0.4))
BREAKING_SCALE = (1 + ONSET) / (BREAKING * CELL) ** 2
RESULTS = ("wake_height", "wake_rate", "wake_foam")


@dataclass(frozen=True)
class WaveWork:
    size: int

    def flow(self, device: str, threads: int) -> wakelab.Flow:
        """One tick after a shower of large drops."""
        extent = self.size * CELL
        flow = wakelab.Flow(
            self.size,
            extent,
            device=device,
            threads=threads,
            wake_waves=True,
            wake_resolution=self.size,
        )
        flow.drop(np.random.default_rng(0).uniform(-0.4, 0.4, (self.size, 2)) * extent, 2.0, 0.3)
        flow.step(SECONDS)
        return flow

    @cached_property
    def start(self) -> Floats:
        """The height, the potential and the foam."""
        flow = self.flow("cpu", 1)
        return np.stack([flow.field(f"wake_{name}") for name in ("height", "potential", "foam")])

    @cached_property
    def turns(self) -> Floats:
        """For each mode: the share that stays, height per potential, and potential per height."""
        frequencies = np.fft.fftfreq(self.size)
        shortness = 2 * np.hypot(frequencies[:, None], frequencies)
        rate = np.sqrt(GRAVITY * np.pi * shortness / CELL)
        angle = rate * SECONDS
        kept = np.exp(-DECAY * SECONDS - 0.25 * angle * shortness**4)
        kept[:, self.size // 2] = 0
        lowered = -GRAVITY * SECONDS * np.sinc(angle / np.pi)
        return np.array(kept * [np.cos(angle), np.sin(angle) * rate / GRAVITY, lowered], np.float32)

    @cached_property
    def rim(self) -> Floats:
        to_edge = np.minimum(np.arange(self.size), np.arange(self.size)[::-1])
        sponge = np.maximum(1 - np.minimum(to_edge[:, None], to_edge) / 24, 0) ** 2
        rate = 1.5 * np.sqrt(GRAVITY / (24 * CELL))
        return np.array(np.exp(-sponge * rate * SECONDS), np.float32)

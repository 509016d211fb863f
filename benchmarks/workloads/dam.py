"""A round dam that breaks in a square basin with a flat bed and no friction."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

import wakelab

Array = NDArray[Any]
GRAVITY = 9.81
SIDE, RADIUS = 40.0, 8.0
HIGH, LOW = 2.0, 0.5
SECONDS = 1.4  # The bore has not reached a wall by then, nor the drawdown the middle.


def initial_depth(x: Array, y: Array, cell: float) -> Array:
    """A cell that the dam cuts through gets its share of each side."""
    return np.asarray(LOW + (HIGH - LOW) * np.clip((RADIUS - np.hypot(x, y)) / cell + 0.5, 0, 1))


def centers(cells: int) -> tuple[Array, Array]:
    x, y = np.meshgrid(*[(np.arange(cells) + 0.5) * SIDE / cells - SIDE / 2] * 2)
    return x, y


@cache
def _reference(cells: int = 30_000) -> tuple[Array, Array]:
    """Depth by radius, from Rusanov's scheme on rings a millimeter wide."""
    faces = np.linspace(0, 0.75 * SIDE, cells + 1)
    radii, width = (faces[1:] + faces[:-1]) / 2, faces[1]
    state = np.array([np.where(radii < RADIUS, HIGH, LOW), np.zeros(cells)])
    steps = int(SECONDS * 6 / width)
    for _ in range(steps):
        depth, discharge = padded = np.pad(state, ((0, 0), (1, 1)), "edge")
        speed = np.abs(discharge / depth) + np.sqrt(GRAVITY * depth)
        flux = np.array([discharge, discharge**2 / depth + GRAVITY * depth**2 / 2])
        spread = np.maximum(speed[1:], speed[:-1]) * np.diff(padded)
        change = -np.diff((flux[:, 1:] + flux[:, :-1] - spread) / 2 * faces) / width
        change[1] += GRAVITY * state[0] ** 2 / 2
        state += change * (SECONDS / steps / radii)
    return radii, state[0]


@dataclass(frozen=True)
class Solution:
    """Depths at the centers of cells of equal area, and the seconds that the stepping took."""

    x: Array
    y: Array
    depth: Array
    seconds: float

    @property
    def error(self) -> float:
        """The L1 error, as a share of the volume."""
        expected = np.interp(np.hypot(self.x, self.y), *_reference())
        return float(np.abs(self.depth - expected).sum() / expected.sum())


def water(cells: int, device: str, threads: int, dry: bool = False) -> wakelab.ShallowWater:
    """With `dry`, there is no water outside the dam."""
    depth = initial_depth(*centers(cells), SIDE / cells) - LOW * dry
    return wakelab.ShallowWater(
        np.zeros_like(depth), SIDE, depth=depth, friction=0, device=device, threads=threads
    )

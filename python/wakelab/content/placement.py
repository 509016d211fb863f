"""Where things are scattered, and where each rider starts."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from wakelab.bindings.library import numbers
from wakelab.content.mesh import Array
from wakelab.schema.riders import Fish, Spray, Strewn

Heights = Callable[[Array], Array]  # The z of something at (n, 2) points.

TRIES = 40  # Rejection sampling tries for each position that must lie between two heights.


def in_ellipse(rng: Generator, count: int, center: ArrayLike, size: ArrayLike) -> Array:
    area, turns = rng.uniform(size=(count, 2)).T
    offsets = np.sqrt(area) * np.array([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])
    return np.asarray(offsets.T * np.divide(size, 2) + center)


def along_bow(spray: Spray) -> Array:
    """Points on the waterline of a hull, most of them near its bow."""
    rng = np.random.default_rng(spray.seed)
    turns = rng.triangular(-0.28, 0, 0.28, spray.count) * 2 * np.pi
    outline = np.stack([np.cos(turns), np.sin(turns)], -1) * np.divide(spray.size, 2)
    return np.column_stack([outline, np.zeros(spray.count)])


def _strewn(riders: Strewn, rng: Generator, bed: Heights, level: Heights) -> Array:
    found = np.empty((0, 2))
    for _ in range(TRIES):
        if len(found) < riders.count:
            where = in_ellipse(rng, riders.count, riders.center, riders.size)
            heights = bed(where)
            low, high = sorted(riders.heights) if riders.heights else (-np.inf, level(where))
            found = np.vstack([found, where[(heights >= low) & (heights <= high)]])
    # Sorting by position makes riders that are adjacent in memory read nearby cells and tiles.
    found = found[: riders.count]
    bands = np.floor(found[:, 1] / riders.size[1] * np.sqrt(len(found) / 16))
    return found[np.lexsort((found[:, 0], bands))]


def homes(riders: Strewn, bed: Heights, level: Heights) -> Array:
    """The riders' (n, 3) home positions: on the bed, or for fish at their depth."""
    rng = np.random.default_rng(riders.seed)
    if riders.homes is None:
        where = _strewn(riders, rng, bed, level)
    elif (where := numbers("homes", riders.homes)).ndim != 2 or where.shape[1] not in (2, 3):
        raise ValueError(f"homes must have the shape (n, 2) or (n, 3), not {where.shape}")
    if where.shape[1] == 3 or not np.isfinite(where).all():
        return np.pad(where, ((0, 0), (0, 3 - where.shape[1])))
    heights = bed(where)
    if isinstance(riders, Fish):
        depths = rng.uniform(min(riders.depths), max(riders.depths), len(where))
        surface = level(where)
        heights = np.maximum(surface - depths, (heights + surface) / 2)
    return np.column_stack([where, heights])

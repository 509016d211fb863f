"""Carves river channels, with their valleys, into a terrain."""

from collections.abc import Callable

import numpy as np

from wakelab.content.mesh import Array, ease
from wakelab.schema.parts import Channel

_SAMPLES = 4096  # Along a channel's whole length.


def _center_line(channel: Channel) -> Array:
    """A smooth curve through the path. Its height overshoots none of the points."""
    from scipy.interpolate import CubicSpline, PchipInterpolator

    path = np.array(channel.path)
    along = np.cumsum([0, *np.hypot(*np.diff(path[:, :2], axis=0).T) + 1e-6])
    places = np.linspace(0, along[-1], _SAMPLES)
    plan = CubicSpline(along, path[:, :2], bc_type="natural")(places)
    return np.column_stack([plan, PchipInterpolator(along, path[:, 2])(places)])


def carve(channel: Channel, where: Array, z: Array, noise: Callable[[int, float], Array]) -> None:
    """Changes the heights `z` at (..., 2) points. `noise` takes a seed and a size of features."""
    from scipy.spatial import KDTree

    line, half = _center_line(channel), channel.width / 2
    fray = channel.ruggedness * channel.width
    where = where + fray * np.stack([noise(seed, 1.3 * channel.width) for seed in (0, 1)], -1)
    reach = half + channel.valley
    distance, nearest = KDTree(line[:, :2]).query(where, distance_upper_bound=reach)
    near = distance < reach
    distance, floor = distance[near], line[nearest[near], 2]
    # The bed is rounded, and the banks go on rising gently.
    floor += channel.depth * (ease(distance / (1.4 * half)) ** 1.5 + 0.1 * distance / half)
    floor += 0.3 * channel.ruggedness * channel.depth * noise(2, 0.5 * channel.width)[near]
    z[near] = floor + (z[near] - floor) * ease((distance - half) / channel.valley)

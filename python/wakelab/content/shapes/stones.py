"""Rocks, and what grows on a reef."""

import numpy as np
from numpy.random import Generator

from wakelab.content.mesh import (
    Array,
    Mesh,
    ball,
    ease,
    from_triangles,
    join,
    lathe,
    mix,
    tube,
    unit,
)


def _boulder(rng: Generator, top_color: tuple[float, float, float]) -> Mesh:
    """A ball, chiseled by random planes whose edges are left slightly round."""
    sphere = ball((1, 1, 1), sides=32)
    planes = unit(np.vstack([rng.normal(size=(12, 3)), np.eye(3) + 0.2, -np.eye(3) + 0.2]))
    inverse_radius = np.maximum(
        unit(sphere.positions) @ planes.T / rng.uniform(0.62, 0.95, len(planes)), 0
    )
    positions = sphere.positions * ((inverse_radius**70).sum(-1, keepdims=True) ** (-1 / 70))
    positions = positions * (rng.uniform(0.9, 1.25), rng.uniform(0.75, 1), rng.uniform(0.75, 1.05))
    rock = from_triangles(positions, sphere.triangles, (1, 1, 1))
    shades = rng.uniform(0.75, 1.2, len(planes))[inverse_radius.argmax(-1), None]
    color = mix((0.1, 0.09, 0.1), (0.42, 0.36, 0.32), positions[:, 2] * 1.1 + 0.4) * shades
    color = mix(color, top_color, ease((rock.normals[:, 2] + positions[:, 2] * 0.5 - 0.75) * 3))
    return from_triangles(positions + np.array([0, 0, 0.2]), sphere.triangles, color, grain=0.9)


def rock(rng: Generator) -> Mesh:
    return _boulder(rng, (0.56, 0.5, 0.41))


def mossy_rock(rng: Generator) -> Mesh:
    return _boulder(rng, (0.14, 0.26, 0.05))


_CORAL_COLORS = [
    (0.95, 0.2, 0.25),
    (1, 0.45, 0.1),
    (0.55, 0.2, 0.8),
    (0.95, 0.75, 0.15),
    (1, 0.35, 0.55),
]


def coral(rng: Generator) -> Mesh:
    """A branching bush, paler at the tips."""
    color = np.array(_CORAL_COLORS[rng.integers(len(_CORAL_COLORS))])
    branches = []

    def grow(start: Array, direction: Array, level: int) -> None:
        end = start + direction * rng.uniform(0.22, 0.34)
        radius, tip = 0.075 * 0.78**level, level == 2
        shades = mix(color * 0.3, color * 0.75 + 0.25, (level + np.array([0, 1, 1.2])) / 3.2)
        radii = [radius, radius * 0.8, 0.0 if tip else radius * 0.7]
        branches.append(tube([start, end, end + direction * 0.04], radii, shades, sides=5))
        for _ in range(0 if tip else 2 + (level == 0)):
            grow(end, unit(direction + rng.normal(0, 0.45, 3) + (0, 0, 0.3)), level + 1)

    for turn in np.arange(4) * np.pi / 2 + rng.uniform(0, 1, 4):
        grow(np.zeros(3), unit(np.array([np.cos(turn), np.sin(turn), 0.9])), 0)
    return join(branches)


def plate_coral(rng: Generator) -> Mesh:
    """A stack of shallow, overlapping dishes."""
    color = np.array(_CORAL_COLORS[rng.integers(len(_CORAL_COLORS))]) * 0.75 + 0.05
    shades = np.array([0.2, 0.5, 1.2, 0.8, 0.4])[:, None] * color
    plate = lathe([(0.1, -0.5), (0.5, -0.12), (1, 0.1), (0.8, 0.09), (0, -0.04)], shades, 14)
    return join(
        (
            plate.moved(
                (*rng.normal(0, 0.26, 2), 0.15 + 0.1 * i), rng.uniform(0, 6), 0.2, 0.5 - 0.05 * i
            )
            for i in range(5)
        ),
        grain=1.5,
    )

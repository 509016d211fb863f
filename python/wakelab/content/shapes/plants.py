"""Trees and smaller plants."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from wakelab.content.mesh import Mesh, ball, from_triangles, join, mix, points, sheet, tube, unit

BARK = np.array([0.13, 0.08, 0.05])


def _soft(mesh: Mesh, normals: ArrayLike) -> Mesh:
    """Replaces a mesh's normals, so that many leaves shade as one mass."""
    return replace(mesh, normals=unit(np.broadcast_to(normals, mesh.positions.shape)))


def _frond(rng: Generator, length: float, droop: float, leaflets: int = 15) -> Mesh:
    """A rib that arches along +x, with a row of hanging leaflets on each side."""
    t = np.linspace(0.08, 1, leaflets + 1)
    rib = points(length * (t - 0.2 * droop * t**3), 0, length * (0.45 * t - droop * t**2))
    width = length * 0.24 * np.sin(np.pi * t[:-1] ** 0.75) ** 0.6
    blades = []
    for side in (-1, 1):
        tips = rib[1:] + points(
            0.35 * width, side * width, -width * rng.uniform(0.3, 0.7, leaflets)
        )
        blades.append(np.stack([rib[:-1], rib[1:] * 1.5 - rib[:-1] * 0.5, tips], 1))
    colors = mix(
        (0.03, 0.12, 0.025), (0.2, 0.4, 0.05), t[:-1, None] * 0.6 + np.array([0, 0.05, 0.4])
    )
    frond = from_triangles(np.stack(blades), None, colors * rng.uniform(0.75, 1.15))
    return _soft(frond, unit(frond.positions) + np.array([0, 0, 0.9]))


def palm(rng: Generator) -> Mesh:
    t = np.linspace(0, 1, 19)
    height, lean = rng.uniform(5, 7), rng.uniform(0.8, 2.4)
    spine = points(lean * (1 - (1 - t) ** 2), 0, height * t - 0.3)
    rings = np.arange(len(t)) % 2
    radii = 0.11 + 0.13 * (1 - t) ** 3 + 0.018 * rings
    parts = [tube(spine, radii, mix(BARK * 1.5, BARK * 2.7, rings))]
    for i in range(15):
        frond = _frond(rng, rng.uniform(2.3, 3.1), rng.uniform(0.55, 0.8))
        parts.append(frond.moved(spine[-1], turn=2.4 * i, tilt=0.3 - 0.075 * i))
    nuts = points(0.17 * np.cos([0, 2, 4]), 0.17 * np.sin([0, 2, 4]), -0.2) + spine[-1]
    return join(parts + [ball(BARK, 6).moved(nut, scale=0.14) for nut in nuts])


def fern(rng: Generator) -> Mesh:
    fronds = (_frond(rng, rng.uniform(0.7, 1), 0.55, leaflets=10) for _ in range(9))
    return join(frond.moved(turn=2.4 * i, tilt=-0.3 - 0.08 * i) for i, frond in enumerate(fronds))


def _foliage(rng: Generator, leaves: int, size: float, dark: ArrayLike, light: ArrayLike) -> Mesh:
    """A unit clump: a dark core under a shell of diamond leaves."""
    outward = unit(rng.normal(size=(leaves, 3)) + np.array([0, 0, 0.35]))
    along = unit(np.cross(outward, rng.normal(size=(leaves, 3))) + 0.6 * outward) * size
    across = unit(np.cross(along, outward)) * size * 0.55
    middle = outward * rng.uniform(0.78, 1, (leaves, 1))
    corners = [-along, across, along, -along, along, -across]
    colors = mix(dark, light, 0.42 + 0.55 * outward[:, 2] + rng.normal(0, 0.1, leaves))[:, None]
    shell = from_triangles(middle[:, None] + np.stack(corners, 1), None, colors)
    core = ball(mix(np.multiply(dark, 0.6), light, [0, 0, 0, 0.15, 0.35, 0.5]), 8).moved(scale=0.8)
    return join([core, _soft(shell, unit(shell.positions) + np.array([0, 0, 0.4]))])


def bush(rng: Generator) -> Mesh:
    clumps = (_foliage(rng, 90, 0.24, (0.015, 0.07, 0.025), (0.17, 0.36, 0.06)) for _ in range(3))
    return join(
        clump.moved((*rng.normal(0, 0.4, 2), 0.3), scale=rng.uniform(0.5, 0.8)) for clump in clumps
    )


def tree(rng: Generator) -> Mesh:
    t = np.linspace(0, 1, 7)
    x, y = rng.normal(0, 0.14, (2, 7)).cumsum(1) * t
    spine = points(x, y, 4.6 * t - 0.3)
    parts = [
        tube(spine, 0.14 + 0.12 * (1 - t) + 0.25 * (1 - t) ** 8, mix(BARK * 0.8, BARK * 1.5, t))
    ]
    light = mix((0.17, 0.38, 0.05), (0.42, 0.46, 0.05), rng.uniform())
    for i in range(7):
        reach = 1.9 - 0.035 * i * i
        middle = spine[-1] + points(
            reach * np.cos(2.4 * i), reach * np.sin(2.4 * i), 0.42 * i - 0.8
        )
        parts.append(tube([spine[3], (spine[4] + middle) / 2, middle], [0.12, 0.08, 0.04], BARK, 5))
        clump = _foliage(rng, 130, 0.2, (0.015, 0.07, 0.03), light * (0.7 + 0.05 * i))
        parts.append(
            clump.moved(middle, scale=np.array([1.45, 1.45, 1.05]) * rng.uniform(0.85, 1.1))
        )
    return join(parts)


def pine(rng: Generator) -> Mesh:
    parts = [tube([(0, 0, -0.3), (0, 0, 0.4), (0, 0, 6)], [0.32, 0.2, 0.08], BARK)]
    jag = np.arange(26) % 2
    for t in np.linspace(0, 1, 9):
        angles = np.linspace(0, 2 * np.pi, 26, endpoint=False) + rng.uniform(0, 1)
        reach = (2.1 - 1.7 * t) * (0.68 + 0.32 * jag * rng.uniform(0.6, 1.3, 26))
        radii = np.array([[1], [0.5], [0.01]]) * reach
        drop = np.array([[-0.3], [-0.1], [0]]) * jag + np.array([[0], [0.55], [1.7]]) * (
            1 - 0.3 * t
        )
        colors = mix(
            (0.003, 0.018, 0.012),
            (0.05, 0.16, 0.055),
            np.array([[0.45], [0.1], [-0.5]]) + 0.55 * jag,
        )
        grid = points(radii * np.cos(angles), radii * np.sin(angles), 1.7 + 6.3 * t + drop)
        parts.append(sheet(grid, colors, closed=True))
    return join(parts)


def _blades(rng: Generator, count: int, height: float, width: float, tip: ArrayLike) -> Mesh:
    t = np.linspace(0, 1, 4)[:, None]
    blades = []
    for _ in range(count):
        length, bend = height * rng.uniform(0.55, 1.1), rng.uniform(0.1, 0.55)
        grid = points(
            length * bend * t**2, np.array([-1, 1]) * width * (1 - t**2), length * t - 0.05
        )
        blade = sheet(grid, mix(np.multiply(tip, (0.25, 0.4, 0.4)), tip, t * rng.uniform(0.7, 1.1)))
        blades.append(blade.moved((*rng.normal(0, 0.16, 2), 0), turn=rng.uniform(0, 7)))
    return _soft(join(blades), (0, 0, 1))


def grass(rng: Generator) -> Mesh:
    return _blades(rng, 14, 0.5, 0.025, (0.27, 0.42, 0.08))


def reeds(rng: Generator) -> Mesh:
    parts = [_blades(rng, 12, 1.6, 0.025, (0.25, 0.4, 0.09))]
    green, brown = (0.15, 0.26, 0.06), (0.14, 0.06, 0.025)
    stem = points(0, 0, [0, 1.45, 1.47, 1.7, 1.73])
    cattail = tube(stem, [0.014, 0.01, 0.035, 0.035, 0], [green, green, brown, brown, brown], 5)
    for _ in range(3):
        place = (*rng.normal(0, 0.12, 2), 0)
        parts.append(
            cattail.moved(place, rng.uniform(0, 7), rng.uniform(0, 0.15), rng.uniform(0.9, 1.15))
        )
    return join(parts)


def lily(rng: Generator) -> Mesh:
    """A notched pad, now and then in flower."""
    angles, radii = np.linspace(0.2, 2 * np.pi - 0.2, 15), np.array([[0.3], [0.25], [0]])
    grid = points(
        radii * np.cos(angles), radii * np.sin(angles), np.array([[0.045], [0.03], [0.03]])
    )
    colors = mix(
        (0.05, 0.2, 0.04), (0.24, 0.42, 0.08), np.array([[1], [0.5], [0.2]]) * rng.uniform(0.6, 1)
    )
    parts = [sheet(grid, colors)]
    outline = points([[0.0], [0.07], [0.15]], np.outer([0, 1, 0], [-0.035, 0.035]), 0)
    petal = _soft(
        sheet(outline, mix((1, 0.85, 0.8), (1, 0.35, 0.55), [[0.0], [0.4], [1.0]])), (0, 0, 1)
    )
    for i in range(14 if rng.uniform() < 0.3 else 0):
        parts.append(petal.moved((0, 0, 0.05), 2.4 * i, -0.3 - 0.07 * i).glowing(0.3))
    return join(parts)

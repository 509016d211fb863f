"""Low-polygon shapes for riders, which are drawn in great numbers. +x is ahead."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from wakelab.content.mesh import Mesh, from_triangles, join, lathe, mix, points, sheet, unit


def _lit_from_above(mesh: Mesh) -> Mesh:
    return replace(mesh, normals=unit(0.5 * mesh.normals + np.array([0, 0, 1])))


def leaf(rng: Generator) -> Mesh:
    """A leaf that curls up from its midrib. It is pale, so that tints can color it."""
    x = np.array([[-0.1], [-0.05], [0.03], [0.13]])
    width = np.array([[0.004], [0.055], [0.058], [0.001]]) * rng.uniform(0.9, 1.1)
    side = np.array([-1, 0, 1])
    grid = points(x, width * side, 0.012 + 0.25 * width * abs(side) + x**2)
    return _lit_from_above(sheet(grid[:, ::-1], mix((0.6, 0.5, 0.4), (1, 1, 1), abs(side))))


def fish(rng: Generator) -> Mesh:
    """A koi: white, with patches of red."""
    profile = np.array([(0.008, -0.13), (0.026, -0.06), (0.043, 0.02), (0.04, 0.1), (0.026, 0.15)])
    body = lathe([*profile, (0.002, 0.175)], (1, 1, 1), sides=6).moved(tilt=np.pi / 2)
    patches = np.sin(body.positions[:, 0] * 38 + rng.uniform(0, 6)) + 12 * body.positions[:, 2]
    body = replace(body, colors=mix((1, 0.9, 0.75, 0.25), (1, 0.16, 0.02, 0.5), patches + 0.9))
    fins = [
        corners * np.array([1, side, 1])
        for side in (-1, 1)
        for corners in (
            [(-0.11, 0, 0), (-0.235, 0.05, 0.02 * side), (-0.19, 0, 0)],
            [(0.1, 0.03, -0.01), (0.04, 0.095, -0.015), (0.05, 0.03, -0.01)],
        )
    ]
    return _lit_from_above(join([body, from_triangles(np.array(fins), None, (1, 0.6, 0.4, 0.3))]))


def _ribbon(
    rng: Generator, widths: list[float], root: tuple[float, ...], tip: tuple[float, ...]
) -> Mesh:
    """A ribbon one meter tall, twisted so that it shows from every side."""
    t = np.linspace(0, 1, len(widths))[:, None]
    across, twist = np.array(widths)[:, None] * np.array([-1, 1]), t * rng.uniform(1.5, 2.5)
    grid = points(0.14 * t**2 + across * np.sin(twist), across * np.cos(twist), t - 0.03)
    return _lit_from_above(sheet(grid, mix(root, tip, t)))


def weed(rng: Generator) -> Mesh:
    widths = [0.03, 0.05, 0.06, 0.06, 0.05, 0.035, 0.005]
    return _ribbon(rng, widths, (0.02, 0.09, 0.02), (0.3, 0.6, 0.08))


def reed(rng: Generator) -> Mesh:
    widths = [0.017, 0.02, 0.02, 0.018, 0.013, 0.003]
    return _ribbon(rng, widths, (0.05, 0.14, 0.03), (0.36, 0.48, 0.1))


def grain(rng: Generator) -> Mesh:
    """A tetrahedron a centimeter from its middle to each corner."""
    corners = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]) * (0.01 / np.sqrt(3))
    faces = np.array([(0, 1, 2), (0, 2, 3), (0, 3, 1), (1, 3, 2)])
    return _lit_from_above(
        from_triangles(corners * rng.uniform(0.9, 1.1, 3), faces, (1, 1, 1, 0.2))
    )


def droplet(rng: Generator) -> Mesh:
    """A teardrop that is blunt in front and drawn out behind."""
    profile = [(0, -rng.uniform(0.03, 0.04)), (0.012, 0.002), (0, 0.016)]
    return _lit_from_above(lathe(profile, (1, 1, 1), sides=4).moved(tilt=np.pi / 2)).glowing(0.45)

"""Rings: the damped wave equation for a height z, whose rate of change is `rate`."""

import itertools
import math

import numpy as np

from reference.grid import neighbor

LONGEST_STEP = 0.7  # The most cells that a ring travels in one step.
VISCOSITY = 0.04  # In units of the cell size times the rings' speed.
ABSORPTION = 0.4  # The share that is lost in each cell of travel at the grid's very edge.
BORDER = 24  # The width in cells over which that loss sets in, if the grid has the room.


def laplacian(z, solid):
    """The isotropic nine-point stencil, in cells. A wall holds the water's mirror image."""

    def straight(across, up):
        return np.where(neighbor(solid, across, up), z, neighbor(z, across, up))

    def diagonal(across, up):
        corner, beside, over = (neighbor(solid, *to) for to in ((across, up), (across, 0), (0, up)))
        # Three open cells are open water, and a flat wall mirrors. At any corner nothing passes.
        return np.select(
            [~(corner | beside | over), corner & beside, corner & over],
            [neighbor(z, across, up), straight(0, up), straight(across, 0)],
            z,
        )

    sides = sum(straight(i, 0) + straight(0, i) for i in (-1, 1))
    corners = sum(diagonal(*to) for to in itertools.product((-1, 1), repeat=2))
    return (4 * sides + corners - 20 * z) / 6


def sponge(grid):
    """Rises from 0 to 1 across the border in which the grid absorbs rings."""
    width = min(BORDER, grid.resolution.min() // 4)
    to_edge = np.minimum(grid.cells, grid.resolution - 1 - grid.cells).min(-1, keepdims=True)
    return np.maximum(1 - to_edge / width, 0) ** 2


def spread(z, rate, grid, solid, s):
    """One tick, in as many semi-implicit Euler steps as stability needs."""
    solid = np.zeros(z.shape, bool) if solid is None else solid
    steps = math.ceil(s.ring_speed / (s.tick_rate * grid.dx) / LONGEST_STEP)
    dt = 1 / (s.tick_rate * steps)
    courant = s.ring_speed * dt / grid.dx
    retained = math.exp(-s.ring_decay * dt) * (1 - ABSORPTION * courant * sponge(grid)) * ~solid
    for _ in range(steps):
        curvature = laplacian(z, solid)
        rate = rate + dt * (s.ring_speed / grid.dx) ** 2 * curvature
        z = z + dt * rate + VISCOSITY * courant * curvature
        alive = abs(z) + 0.1 * abs(rate) > 2e-6
        z, rate = z * retained * alive, rate * retained * alive
    return z, rate

"""A current and obstacles: the maps that give them, and what walls do to a blur and a sample."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from reference.grid import interpolate, lookup, nearest, neighbor

LONGEST_WALK = 256  # Cells.


@dataclass
class Map:
    """Texels over a rectangle of the world, with the lowest y in row 0."""

    texels: np.ndarray
    center: np.ndarray
    size: np.ndarray

    def current_at(self, points):
        """The outer texels hold their values up to the map's edge, and beyond it there is none."""
        share = (np.asarray(points) - self.center) / self.size
        where = (share + 0.5) * self.texels.shape[1::-1] - 0.5
        inside = (abs(share) < 0.5).all(-1, keepdims=True)
        return interpolate(self.texels, where, "nearest") * inside

    def solid_cells(self, grid):
        """The cells that a solid texel overlaps by more than 2% of the smaller of the two."""

        def overlaps(axis, cells):
            count = self.texels.shape[1 - axis]
            texel = self.size[axis] / count
            texels = self.center[axis] + (np.arange(count) - (count - 1) / 2) * texel
            shared = (grid.dx + texel) / 2 - abs(cells[:, None] - texels)
            return (shared > 0.02 * min(grid.dx, texel)).astype(int)

        rows, columns = overlaps(1, grid.x[:, 0, 1]), overlaps(0, grid.x[0, :, 0])
        return (rows @ (self.texels > 0.5) @ columns.T > 0)[..., None]


def blur(field, weights, axis, solid):
    """A tap in a solid cell, or behind one, counts as 0. `solid` is None in open water."""
    if solid is None:
        return ndimage.convolve1d(field, weights, axis=axis, mode="constant")
    radius = len(weights) // 2
    total = weights[radius] * field
    for side in (-1, 1):
        in_sight = True
        for i in range(1, radius + 1):
            step = (side * i, 0) if axis else (0, side * i)
            in_sight = in_sight & ~neighbor(solid, *step)
            total = total + weights[radius + i] * neighbor(field, *step) * in_sight
    return total * ~solid


def step_is_blocked(solid, start, end):
    """A step to a neighbor cannot end in a solid cell, or pass between two that share a corner."""
    beside, over = np.where((True, False), end, start), np.where((False, True), end, start)
    return lookup(solid, end) | (lookup(solid, beside) & lookup(solid, over))


def walk_is_blocked(solid, start, end):
    """The walk follows the cells that are nearest to the straight line, one at a time."""
    steps = abs(end - start).max(-1, keepdims=True)
    blocked, here = steps > LONGEST_WALK, start
    for step in range(1, min(steps.max(), LONGEST_WALK) + 1):
        there = start + nearest((end - start) * np.minimum(step, steps) / np.maximum(steps, 1))
        blocked, here = blocked | step_is_blocked(solid, here, there), there
    return blocked


def upstream(field, grid, travel, solid, walled=0.0):
    """The bilinear sample from `travel` meters behind each cell.

    The water walks to the nearest of the sample's four cells, and steps from there to the others.
    Each one that it cannot reach counts as `walled`.
    """
    origin = grid.cells - travel / grid.dx
    if solid is None:
        return interpolate(field, origin)
    fraction = origin % 1
    # The walk to a sample that is far outside the grid ends just beyond the grid's edge.
    first = np.clip(np.floor(origin).astype(int), -2, grid.resolution)
    entry = first + (first < grid.cells)
    blocked, total = walk_is_blocked(solid, grid.cells, entry), 0
    for corner in np.ndindex(2, 2):
        hidden = blocked | step_is_blocked(solid, entry, first + corner)
        weight = np.where(corner, fraction, 1 - fraction).prod(-1, keepdims=True)
        total = total + weight * np.where(hidden, walled, interpolate(field, first + corner))
    return total * ~solid

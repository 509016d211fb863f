"""The sea floor around a terrain, which falls away to the deep so that no edge is seen."""

from collections.abc import Callable

import numpy as np

from wakelab.content.mesh import Array, Mesh, ease, mix, points, sheet
from wakelab.content.terrain import Ground, noise_at

DEEP = 1000.0  # Meters. Shading takes any deeper water to be this deep.
SLOPE = 0.6  # A steeper floor would hide its own far side from most cameras, and so show a rim.
RINGS, POINTS_A_SIDE = 28, 28
MOST_TERRAINS = 64  # A scene with more has no aprons.


def _around(rows: int, columns: int) -> Array:
    """The numbers of some points along a grid's edge, counterclockwise."""
    x, y = (
        np.unique(np.linspace(0, n - 1, POINTS_A_SIDE).round().astype(int)) for n in (columns, rows)
    )
    grid = y[:, None] * columns + x
    return np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])


class Apron:
    """Continues the parts of a terrain's edge that are under the sea, and meet no other terrain.

    `beds` gives the height of all the terrains at world points.
    """

    def __init__(
        self, ground: Ground, mesh: Mesh, level: float, beds: Callable[[Array], Array]
    ) -> None:
        self._ground, self._beds, self._level = ground, beds, level
        self._half = np.array([ground.x[-1], ground.y[-1]])
        self._size = float(np.hypot(*self._half))
        corners = _around(*ground.z.shape)
        places = mesh.positions[corners].astype(float)
        # A terrain of few points still needs many around it.
        steps = np.linspace(0, len(corners), 4 * (POINTS_A_SIDE - 1), endpoint=False)
        values = np.hstack([places, mesh.colors[corners, :3]]).T
        values = np.array(
            [np.interp(steps, range(len(corners)), each, period=len(corners)) for each in values]
        )
        self._edge, self._colors = values[:3].T, values[3:].T
        free = self._others(1.01 * self._edge[:, 0], 1.01 * self._edge[:, 1]) == -np.inf
        self._reach = ease((level - self._edge[:, 2]) * 4) * free
        self._out = np.geomspace(0.02 * min(self._size, DEEP), DEEP / SLOPE + 3 * self._size, RINGS)

    def __bool__(self) -> bool:
        return bool(self._reach.any())

    def _others(self, x: Array, y: Array) -> Array:
        return self._beds(np.stack([x, y], -1) + self._ground.terrain.center)

    def _along_edge(self, x: Array, y: Array, values: Array) -> Array:
        """The values where the lines from the center to some points cross the edge."""
        angles = np.arctan2(self._edge[:, 1], self._edge[:, 0])
        return np.asarray(np.interp(np.arctan2(y, x), angles, values, period=2 * np.pi))

    def _heights(self, x: Array, y: Array) -> Array:
        radii = np.hypot(x, y)
        beyond = np.maximum(np.abs(x) / self._half[0], np.abs(y) / self._half[1])
        out = radii - radii / np.maximum(beyond, 1)
        # The floor stays level out to a ragged outline that takes in the corners, then steepens.
        ragged = np.exp(0.13 * noise_at(self._ground.terrain.seed + 99, x, y, 0.8 * self._size))
        past = np.clip(radii * ragged - 1.1 * self._size, 0, out)
        z = self._along_edge(x, y, self._edge[:, 2]) - SLOPE * past**2 / (past + 3 * self._size)
        others = self._others(x, y)
        covered = (beyond > 1.001) & (others > -np.inf)
        return np.asarray(np.where(covered, np.minimum(z, others - 1), z))

    def mesh(self) -> Mesh:
        out = np.append(0, self._out)[:, None] * self._reach
        radii = np.hypot(self._edge[:, 0], self._edge[:, 1])
        x, y = (self._edge[:, axis] * (1 + out / radii) for axis in range(2))
        grid = points(x, y, self._heights(x, y))
        colors = mix(self._colors, np.average(self._colors, 0, self._reach), 10 * out / self._size)
        # A first ring lies under the terrain, and fills the cracks where its edge has more points.
        tucked = grid[:1] - 0.02 * self._reach[:, None] * (
            grid[:1] * (1, 1, 0) + (0, 0, self._size)
        )
        grid, colors = np.vstack([tucked, grid]), np.vstack([colors[:1], colors])
        mesh = sheet(grid[::-1], colors[::-1], closed=True, grain=self._ground.terrain.grain)
        normals = mesh.normals.reshape(grid.shape)
        normals[-2:] = normals[-3]
        return mesh

    def bed(self) -> tuple[Array, Array, Array]:
        """The same floor as lines along x and y, and heights. Under the terrain it is deep."""
        sides = (
            np.concatenate([half * np.array([0.2, 0.6, 0.999, 1]), half + self._out[::2]])
            for half in self._half
        )
        lines = [np.concatenate([-side[::-1], side]) for side in sides]
        x, y = np.meshgrid(*lines)
        outside = (np.abs(x) >= self._half[0]) | (np.abs(y) >= self._half[1])
        floored = outside & (self._along_edge(x, y, self._reach) > 0)
        lowest = min(self._level, self._ground.z.min()) - DEEP
        return lines[0], lines[1], np.where(floored, self._heights(x, y), lowest)

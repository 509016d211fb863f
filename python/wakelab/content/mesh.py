"""Triangle meshes, and the few operations that the built-in shapes are modeled with."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Wrap = Literal["repeat", "clamp", "mirror"]


@dataclass(frozen=True)
class Style:
    """How a mesh is drawn: the fields that wake_primitive_desc adds to a mesh."""

    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    nearest: bool = False
    alpha_cutoff: float = 0.0
    one_sided: bool = False
    unlit: bool = False


@dataclass(frozen=True, eq=False)
class Mesh:
    """The fields of wake_mesh_desc. `colors` has linear RGB and glow."""

    positions: Array
    normals: Array
    colors: Array
    triangles: Array
    grain: float = 0.0
    uvs: Array | None = None
    albedo: Array | None = None
    style: Style = Style()

    @cached_property
    def footprints(self) -> list[tuple[Array, float, float]]:
        """The (x, y), radius and darkness of two blob shadows: below 1.2 m, and above it."""
        corners = self.positions[self.triangles]
        areas = (
            np.linalg.norm(
                np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1
            )
            / 2
        )
        middles = corners.mean(axis=1)
        shadows = []
        for part in (middles[:, 2] < 1.2, middles[:, 2] >= 1.2):
            if (area := areas[part].sum()) > 0:
                middle = np.average(middles[part], axis=0, weights=areas[part])
                spread = np.average(
                    ((middles[part] - middle)[:, :2] ** 2).sum(1), weights=areas[part]
                )
                radius = 1.3 * np.sqrt(spread) + 0.25 * abs(middle[2]) + 0.05
                shadows.append((middle[:2], radius, 0.85 * np.tanh(area / (6 * radius**2))))
        return shadows

    def moved(
        self, offset: ArrayLike = 0.0, turn: float = 0.0, tilt: float = 0.0, scale: ArrayLike = 1.0
    ) -> "Mesh":
        """Scaled, tilted from +z toward +x, turned about z, and then offset. Angles are radians."""
        c, s, tilt_c, tilt_s = np.cos(turn), np.sin(turn), np.cos(tilt), np.sin(tilt)
        rotation = np.array([[c, -s, 0], [s, c, 0], [0, 0, 1]]) @ np.array(
            [[tilt_c, 0, tilt_s], [0, 1, 0], [-tilt_s, 0, tilt_c]]
        )
        return replace(
            self,
            positions=(self.positions * np.asarray(scale)) @ rotation.T + np.asarray(offset),
            normals=unit(self.normals / np.asarray(scale)) @ rotation.T,
        )

    def tinted(self, color: ArrayLike) -> "Mesh":
        return replace(self, colors=self.colors * np.append(color, 1))

    def glowing(self, glow: ArrayLike) -> "Mesh":
        colors = self.colors.copy()
        colors[:, 3] = glow
        return replace(self, colors=colors)

    def faceted(self) -> "Mesh":
        corners = self.triangles.ravel()
        return from_triangles(self.positions[corners], None, self.colors[corners], self.grain)


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20))


def mix(a: ArrayLike, b: ArrayLike, t: ArrayLike) -> Array:
    """Interpolates colors or points from `a` to `b`, once for each `t`, which is clamped."""
    share = np.clip(t, 0, 1)[..., None]
    return np.asarray(np.asarray(a) * (1 - share) + np.asarray(b) * share)


def ease(t: ArrayLike) -> Array:
    clamped = np.clip(t, 0, 1)
    return np.asarray(clamped * clamped * (3 - 2 * clamped))


def points(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Array:
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1).astype(float)


def vertex_colors(positions: Array, colors: ArrayLike) -> Array:
    """RGB and glow for each position, as (n, 4)."""
    color = np.asarray(colors, float)
    rgba = np.zeros((*positions.shape[:-1], 4))
    rgba[..., : color.shape[-1]] = color
    return rgba.reshape(-1, 4)


def from_triangles(
    positions: Array, triangles: Array | None, colors: ArrayLike, grain: float = 0.0
) -> Mesh:
    """A smooth mesh. Without `triangles`, each three positions make one."""
    rgba, positions = vertex_colors(positions, colors), positions.reshape(-1, 3)
    if triangles is None:
        a, b, c = positions.reshape(-1, 3, 3).swapaxes(0, 1)
        normals = np.repeat(unit(np.cross(b - a, c - a)), 3, axis=0)
        return Mesh(positions, normals, rgba, np.arange(len(positions)).reshape(-1, 3), grain)
    a, b, c = positions[triangles.T]
    areas = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    sums = [np.bincount(triangles.ravel(), axis, len(positions)) for axis in areas.T]
    return Mesh(positions, unit(np.stack(sums, -1)), rgba, triangles, grain)


def sheet_triangles(index: Array) -> Array:
    """Two triangles for each cell of a grid of vertex numbers."""
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def sheet_normals(grid: Array) -> Array:
    """The normals of an open `sheet`, to the bit, without a list of its triangles."""
    a, b, c, d = np.s_[:-1, :-1], np.s_[:-1, 1:], np.s_[1:, 1:], np.s_[1:, :-1]
    diagonal = grid[c] - grid[a]
    lower, upper = np.cross(grid[b] - grid[a], diagonal), np.cross(diagonal, grid[d] - grid[a])
    sums = np.zeros(grid.shape)
    # Each vertex adds up its triangles in the order in which they are listed.
    for corner, areas in ((c, lower), (c, upper), (d, upper), (b, lower), (a, lower), (a, upper)):
        sums[corner] += areas
    return unit(sums)


def sheet(grid: Array, colors: ArrayLike, closed: bool = False, grain: float = 0.0) -> Mesh:
    """The surface through (rows, columns, 3) points. `closed` joins the end columns."""
    rows, columns = grid.shape[:2]
    index = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        index = np.hstack([index, index[:, :1]])
    return from_triangles(grid, sheet_triangles(index), colors, grain)


def tube(path: ArrayLike, radii: ArrayLike, colors: ArrayLike, sides: int = 7) -> Mesh:
    """A tube along `path`, with one radius and color, or one for each point."""
    spine = np.asarray(path, float)
    ahead = unit(np.gradient(spine, axis=0))
    least_aligned = np.eye(3)[np.argmin(np.abs(ahead).max(axis=0))]
    side = unit(np.cross(ahead, least_aligned))
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    ring = side[:, None] * np.cos(angles) + np.cross(ahead, side)[:, None] * np.sin(angles)
    grid = spine[:, None] + ring * np.reshape(radii, (-1, 1, 1))
    return sheet(grid, np.reshape(colors, (-1, 1, 3)), closed=True)


def lathe(profile: ArrayLike, colors: ArrayLike, sides: int = 12) -> Mesh:
    """A surface of revolution about z, from (radius, z) pairs listed from the bottom up."""
    radii, heights = np.asarray(profile, float).T[..., None]
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    grid = points(radii * np.cos(angles), radii * np.sin(angles), heights)
    return sheet(grid, np.reshape(colors, (-1, 1, 3)), closed=True)


def ball(color: ArrayLike, sides: int = 10) -> Mesh:
    angles = np.linspace(1e-5, np.pi - 1e-5, sides // 2 + 2)
    return lathe(np.stack([np.sin(angles), -np.cos(angles)], -1), color, sides)


def box(middle: ArrayLike, size: ArrayLike, color: ArrayLike) -> Mesh:
    half_diagonal = np.sqrt(0.5)
    cube = lathe([(0, -0.5), (half_diagonal, -0.5), (half_diagonal, 0.5), (0, 0.5)], color, 4)
    return cube.moved(turn=np.pi / 4).moved(middle, scale=size).faceted()


def join(meshes: Iterable[Mesh], grain: float = 0.0) -> Mesh:
    parts = list(meshes)
    starts = np.cumsum([0] + [len(part.positions) for part in parts])
    return Mesh(
        np.concatenate([part.positions for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.colors for part in parts]),
        np.concatenate(
            [part.triangles + start for part, start in zip(parts, starts, strict=False)]
        ),
        grain,
    )

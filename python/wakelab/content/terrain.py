"""The ground: a grid of heights, and its colors by height and slope."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wakelab.content.mesh import Array, Mesh, ease, mix, points, sheet
from wakelab.content.noise import band
from wakelab.schema.parts import Terrain

MAX_HEIGHTMAP_SIDE = 2049


def _interpolate(grid: Array, column: Array, row: Array) -> Array:
    """Bilinear, on a grid that wraps."""
    i, j = np.floor(column).astype(int), np.floor(row).astype(int)
    corners = [grid[(j + dj) % len(grid), (i + di) % grid.shape[1]] for dj, di in np.ndindex(2, 2)]
    low = corners[0] + (corners[1] - corners[0]) * (column - i)
    high = corners[2] + (corners[3] - corners[2]) * (column - i)
    return np.asarray(low + (high - low) * (row - j))


def _noise(seed: int, x: Array, y: Array, size: float) -> Array:
    """Of unit variance, with features about `size` meters across."""
    return _interpolate(band(seed, 256, 6, 70, falloff=2), x * 20 / size, y * 20 / size)


@dataclass(frozen=True, eq=False)
class Ground:
    """A terrain's heights over the axes `x` and `y`, which are relative to its center."""

    terrain: Terrain
    x: Array
    y: Array
    z: Array

    @cached_property
    def light(self) -> Array:
        """The share of the sky's light that is not blocked by things that stand on the ground."""
        return np.ones_like(self.z)

    def shade(self, middle: Array, radius: float, darkness: float) -> None:
        """Darkens the ground softly around a world point."""
        windows, weights = [], []
        for axis, at in zip((self.y, self.x), (middle - self.terrain.center)[::-1], strict=True):
            windows.append(slice(*np.searchsorted(axis, (at - 2.5 * radius, at + 2.5 * radius))))
            weights.append(np.exp(-(((axis[windows[-1]] - at) / radius) ** 2)))
        self.light[tuple(windows)] *= 1 - darkness * np.outer(*weights)

    def mesh(self) -> Mesh:
        terrain = self.terrain
        x, y = np.meshgrid(self.x, self.y)
        patches = _noise(terrain.seed + 1, x, y, 3.5)
        above = self.z - terrain.waterline
        slope = np.hypot(*np.gradient(self.z, self.y, self.x))
        sand = np.multiply(terrain.sand_color, 1 + 0.04 * patches[..., None])
        color = mix(sand, terrain.bed_color, ease((0.45 * patches - above - 0.9) / 1.6))
        color *= 1 - 0.4 * np.exp(-(((above - 0.05) / 0.22) ** 2))[..., None]  # Wet.
        grass = mix(
            np.multiply(terrain.grass_color, (0.5, 0.62, 0.8)),
            terrain.grass_color,
            0.6 + 0.35 * patches,
        )
        color = mix(
            color, grass, ease((above / terrain.beach_height - 1) * 3 + 0.5 * patches + 0.5)
        )
        color = mix(color, terrain.rock_color, ease((slope + 0.08 * patches - 0.85) * 3))
        color *= mix((0.16, 0.22, 0.3), (1, 1, 1), self.light)
        return sheet(points(x, y, self.z), np.clip(color, 0, 1), grain=terrain.grain)


def _ground(terrain: Terrain, x: Array, y: Array, z: Array) -> Ground:
    outward = np.clip(2 * np.hypot(x / x[-1], y[:, None] / y[-1]) - 1, 0, 1)
    return Ground(terrain, x, y, z - terrain.rim_drop * outward**4)


def _from_heightmap(terrain: Terrain, values: Array) -> Ground:
    if values.ndim != 2 or not 2 <= min(values.shape) <= max(values.shape) <= MAX_HEIGHTMAP_SIDE:
        raise ValueError(
            f"a heightmap needs 2 to {MAX_HEIGHTMAP_SIDE} rows and columns, not {values.shape}"
        )
    if not np.isfinite(values).all():
        raise ValueError("a heightmap must be finite, and this one has NaN or infinity")
    x, y = (
        np.linspace(-side / 2, side / 2, count)
        for side, count in zip(terrain.size, values.shape[::-1], strict=True)
    )
    return _ground(terrain, x, y, terrain.base + terrain.height_scale * values)


def _from_hills(terrain: Terrain) -> Ground:
    spacing = np.sinh(np.linspace(-1, 1, terrain.resolution) * np.arccosh(terrain.focus + 1e-6))
    axes = [spacing / spacing[-1] * side / 2 for side in terrain.size]
    x, y = np.meshgrid(*axes)
    z = np.full(x.shape, terrain.base)
    for index, hill in enumerate(terrain.hills):
        dx, dy = (x + terrain.center[0] - hill.center[0], y + terrain.center[1] - hill.center[1])
        reach = np.hypot(dx / hill.size[0], dy / hill.size[1]) * 2
        outline = _noise(terrain.seed + 2 + index, dx, dy, min(hill.size) / 1.5)
        ridges = 0.8 - np.abs(_noise(terrain.seed + 50 + index, dx, dy, min(hill.size) / 2))
        mound = ease(1 - reach * np.exp(hill.ruggedness * outline))
        z += hill.height * mound * (1 + 1.5 * hill.ruggedness * ridges * mound)
    return _ground(terrain, axes[0], axes[1], z + terrain.roughness * _noise(terrain.seed, x, y, 6))


def make_ground(terrain: Terrain, heightmap: Array | None) -> Ground:
    """`heightmap` is the terrain's, already read, with the lowest y in row 0."""
    return _from_hills(terrain) if heightmap is None else _from_heightmap(terrain, heightmap)

"""The ground: a grid of heights, and its colors by height and slope."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from wakelab.content.channels import carve
from wakelab.content.mesh import (
    Array,
    Mesh,
    ease,
    mix,
    points,
    sheet,
    sheet_normals,
    sheet_triangles,
)
from wakelab.content.noise import band
from wakelab.content.placement import Heights
from wakelab.schema.parts import Terrain

MAX_HEIGHTMAP_SIDE = 4097
MAX_DRAWN_SIDE = 2049  # A square of this side takes half of the triangles that a scene may draw.
_STRIP_POINTS = 2**15  # A strip's temporaries then stay in the cache.


def _strips(grid: Array) -> Iterator[slice]:
    """Slices that take a grid a few rows at a time."""
    rows, step = len(grid), max(_STRIP_POINTS // grid.shape[1], 1)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def _interpolate(grid: Array, column: Array, row: Array) -> Array:
    """Bilinear, on a grid that wraps."""
    i, j = np.floor(column).astype(int), np.floor(row).astype(int)
    corners = [grid[(j + dj) % len(grid), (i + di) % grid.shape[1]] for dj, di in np.ndindex(2, 2)]
    low = corners[0] + (corners[1] - corners[0]) * (column - i)
    high = corners[2] + (corners[3] - corners[2]) * (column - i)
    return np.asarray(low + (high - low) * (row - j))


@lru_cache(4)
def _pattern(seed: int) -> Array:
    return band(seed, 256, 6, 70, falloff=2)


def _sample(pattern: Array, x: Array, y: Array, size: float) -> Array:
    return _interpolate(pattern, x * 20 / size, y * 20 / size)


def noise_at(seed: int, x: Array, y: Array, size: float) -> Array:
    """Of unit variance, with features about `size` meters across."""
    return _sample(_pattern(seed), x, y, size)


def _outward(x: Array, y: Array, ends: tuple[float, float]) -> Array:
    """From 0 half way out from a terrain's center to 1 on the ellipse that touches its edges."""
    return np.asarray(np.clip(2 * np.hypot(x / ends[0], y / ends[1]) - 1, 0, 1))


def _thin_rows(axis: Array, z: Array) -> tuple[Array, Array]:
    """Resamples evenly spaced rows to MAX_DRAWN_SIDE, which must be at least half of them.

    A 1-2-1 filter first removes the ripples that the new rows would alias. The first and last rows
    are kept as they are, so the edges stay in place and a plane stays the same plane.
    """
    if len(axis) <= MAX_DRAWN_SIDE:
        return axis, z
    last = len(axis) - 1

    def smoothed(rows: Array) -> Array:
        reach = (rows > 0) & (rows < last)
        return np.asarray((z[rows - reach] + z[rows + reach] + 2 * z[rows]) / 4)

    places = np.linspace(0, last, MAX_DRAWN_SIDE)
    thin = np.empty((MAX_DRAWN_SIDE, z.shape[1]))
    for strip in _strips(thin):
        before = np.minimum(places[strip].astype(int), last - 1)
        share = (places[strip] - before)[:, None]
        thin[strip] = smoothed(before) * (1 - share) + smoothed(before + 1) * share
    return np.linspace(axis[0], axis[-1], MAX_DRAWN_SIDE), thin


@dataclass(frozen=True, eq=False)
class Ground:
    """A terrain's heights over the axes `x` and `y`, which are relative to its center."""

    terrain: Terrain
    x: Array
    y: Array
    z: Array
    waterline: float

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

    def thinned(self) -> "Ground":
        """The ground that is drawn, which has no more cells than a square of MAX_DRAWN_SIDE."""
        if (len(self.x) - 1) * (len(self.y) - 1) <= (MAX_DRAWN_SIDE - 1) ** 2:
            return self
        y, z = _thin_rows(self.y, self.z)
        x, turned = _thin_rows(self.x, z.T)
        return replace(self, x=x, y=y, z=np.ascontiguousarray(turned.T))

    def mesh(self, rivers: Heights | None = None) -> Mesh:
        """The mesh in the types that C takes. Only a strip at a time is held in float64.

        `rivers` gives a higher waterline, for the colors of their beds and banks.
        """
        slope = np.hypot(*np.gradient(self.z, self.y, self.x))
        pattern = _pattern(self.terrain.seed + 1)
        positions, normals, colors = (np.zeros((*self.z.shape, n), np.float32) for n in (3, 3, 4))
        for rows in _strips(self.z):
            # A normal depends on the rows to either side of its own.
            around = slice(max(rows.start - 1, 0), rows.stop + 1)
            own = slice(rows.start - around.start, rows.stop - around.start)
            grid = points(self.x, self.y[around, None], self.z[around])
            positions[rows], normals[rows] = grid[own], sheet_normals(grid)[own]
            patches = _sample(pattern, self.x, self.y[rows, None], 3.5)
            # The bed's patches fade out toward the edge, where they would outline it.
            outward = _outward(self.x, self.y[rows, None], (self.x[-1], self.y[-1]))
            patches *= np.where(self.z[rows] < self.waterline, ease(1 - outward), 1)
            waterline: Array | float = self.waterline
            if rivers:
                waterline = np.maximum(waterline, rivers(grid[own, :, :2] + self.terrain.center))
            colors[rows, :, :3] = self._colors(self.z[rows] - waterline, rows, slope[rows], patches)
        return Mesh(
            positions.reshape(-1, 3),
            normals.reshape(-1, 3),
            colors.reshape(-1, 4),
            sheet_triangles(np.arange(self.z.size, dtype=np.int32).reshape(self.z.shape)),
            self.terrain.grain,
        )

    def drawn_heights(self, where: Array) -> Array:
        """The z of its triangles at (..., 2) world points: minus infinity beyond its edge."""
        x, y = np.moveaxis(where - self.terrain.center, -1, 0)
        places = [np.interp(at, axis, range(len(axis))) for at, axis in ((x, self.x), (y, self.y))]
        column, row = (
            np.minimum(at.astype(int), n - 2)
            for at, n in zip(places, self.z.shape[::-1], strict=True)
        )
        across, up = places[0] - column, places[1] - row
        first, last = self.z[row, column], self.z[row + 1, column + 1]
        corner = self.z[row + (up > across), column + (up <= across)]
        z = (
            first
            + (corner - first) * np.maximum(across, up)
            + (last - corner) * np.minimum(across, up)
        )
        return np.where((np.abs(x) <= self.x[-1]) & (np.abs(y) <= self.y[-1]), z, -np.inf)

    def sides(self, bottom: float) -> Mesh:
        """Walls from the edge down to a z, which make the ground a solid block."""
        last = len(self.y) - 1, len(self.x) - 1
        rows, columns = np.arange(last[0]), np.arange(last[1])
        row = np.concatenate([0 * columns, rows, 0 * columns + last[0], last[0] - rows])
        column = np.concatenate([columns, 0 * rows + last[1], last[1] - columns, 0 * rows])
        top = self.z[row, column]
        grid = points(self.x[column], self.y[row], np.array([np.minimum(top, bottom), top]))
        return sheet(grid, self.terrain.rock_color, closed=True, grain=self.terrain.grain)

    def _colors(self, above: Array, rows: slice, slope: Array, patches: Array) -> Array:
        terrain = self.terrain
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
        color *= mix((0.16, 0.22, 0.3), (1, 1, 1), self.light[rows])
        return np.asarray(np.clip(color, 0, 1))


def _spread(values: Array, gaps: Array) -> None:
    """Fills gaps smoothly from around them, in linear time. They must start as 0.

    A grid of half the size is filled first, and its values are then relaxed on this one.
    """
    from scipy.ndimage import uniform_filter

    if not gaps.any():
        return
    halved = (len(values) + 1) // 2, (values.shape[1] + 1) // 2
    coarse, counts = np.zeros(halved), np.zeros(halved, np.uint8)
    quarters = [np.s_[row::2, column::2] for row, column in np.ndindex(2, 2)]
    overlaps = [tuple(map(slice, values[quarter].shape)) for quarter in quarters]
    for quarter, overlap in zip(quarters, overlaps, strict=True):
        coarse[overlap] += values[quarter]
        counts[overlap] += ~gaps[quarter]
    coarse /= np.maximum(counts, 1)
    _spread(coarse, counts == 0)
    for quarter, overlap in zip(quarters, overlaps, strict=True):
        np.copyto(values[quarter], coarse[overlap], where=gaps[quarter])
    # The small grids decide the shape of a wide gap, and cost little, so they get more passes.
    for _ in range(np.clip(2**22 // values.size, 3, 24)):
        np.copyto(values, uniform_filter(values, 3, mode="nearest"), where=gaps)


def _find_sea(values: Array, gaps: Array, coast: float) -> Array:
    """The gaps that reach the map's edge, and at least half of whose shore is below `coast`."""
    from scipy.ndimage import label

    regions, count = label(gaps)
    votes = np.zeros(count + 1)
    neighbors = (np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])
    for here, there in (*neighbors, *(pair[::-1] for pair in neighbors)):
        shore = gaps[here] & ~gaps[there]
        low = np.where(values[there][shore] <= coast, 1, -1)
        votes += np.bincount(regions[here][shore], low, count + 1)
    is_sea = np.zeros(count + 1, bool)
    is_sea[regions[[0, -1]]] = is_sea[regions[:, [0, -1]]] = True
    is_sea &= votes >= 0
    is_sea[0] = False
    return np.asarray(is_sea[regions])


def fill_gaps(values: Array, gaps: Array, height_scale: float) -> int:
    """Fills a heightmap's gaps in place, and returns how many of them were taken for sea.

    Voids are interpolated. The sea shelves down from the coast, so that water at sea level covers
    all of it.
    """
    from scipy.ndimage import uniform_filter

    values[gaps] = 0
    low, high = values.min(where=~gaps, initial=np.inf), values.max(where=~gaps, initial=-np.inf)
    lowland = 0.1 * (high - low)
    # Surveys measure from sea level, and their lowest land may stand up to 10 m above it.
    level = min(low, 0) if low <= lowland + 10 else low
    sea = _find_sea(values, gaps, low + lowland)
    if sea.any():
        depth = max(0.05 * (high - low), 2 / (abs(height_scale) or 1))
        # About half of a window on the coast is sea, and all of one that is 8 points offshore.
        openness = uniform_filter(sea, 17, np.float32, mode="nearest")[sea]
        values[sea] = level - depth * np.clip(2 * openness - 1, 0.1, 1)
    _spread(values, gaps & ~sea)
    return int(np.count_nonzero(sea))


def _from_heightmap(terrain: Terrain, values: Array) -> tuple[Array, Array, Array]:
    x, y = (
        np.linspace(-side / 2, side / 2, count)
        for side, count in zip(terrain.size, values.shape[::-1], strict=True)
    )
    z = np.multiply(values, terrain.height_scale, order="C")
    z += terrain.base
    return x, y, z


def _from_hills(terrain: Terrain) -> tuple[Array, Array, Array]:
    spacing = np.sinh(np.linspace(-1, 1, terrain.resolution) * np.arccosh(terrain.focus + 1e-6))
    axes = [spacing / spacing[-1] * side / 2 for side in terrain.size]
    x, y = np.meshgrid(*axes, sparse=True)
    z = np.full((y.size, x.size), terrain.base)
    for index, hill in enumerate(terrain.hills):
        dx, dy = (x + terrain.center[0] - hill.center[0], y + terrain.center[1] - hill.center[1])
        reach = np.hypot(dx / hill.size[0], dy / hill.size[1]) * 2
        outline = noise_at(terrain.seed + 2 + index, dx, dy, min(hill.size) / 1.5)
        ridges = 0.8 - np.abs(noise_at(terrain.seed + 50 + index, dx, dy, min(hill.size) / 2))
        mound = ease(1 - reach * np.exp(hill.ruggedness * outline))
        z += hill.height * mound * (1 + 1.5 * hill.ruggedness * ridges * mound)
    return axes[0], axes[1], z + terrain.roughness * noise_at(terrain.seed, x, y, 6)


def _channel_noise(first_seed: int, x: Array, y: Array, seed: int, size: float) -> Array:
    return noise_at(first_seed + seed, x, y, size)


def make_ground(terrain: Terrain, heightmap: Array | None, level: float = 0.0) -> Ground:
    """`heightmap` is the terrain's, already read, with the lowest y in row 0.

    `level` is that of the water over the terrain, and is its waterline unless it names its own.
    """
    x, y, z = _from_hills(terrain) if heightmap is None else _from_heightmap(terrain, heightmap)
    for index, channel in enumerate(terrain.channels):
        for rows in _strips(z):
            where = points(x, y[rows, None], 0)[..., :2] + terrain.center
            carve(
                channel,
                where,
                z[rows],
                partial(_channel_noise, terrain.seed + 200 + 3 * index, x, y[rows, None]),
            )
    waterline = level if terrain.waterline is None else terrain.waterline
    for rows in _strips(z) if terrain.rim_drop else ():
        outward = _outward(x, y[rows, None], (x[-1], y[-1]))
        z[rows] -= terrain.rim_drop * outward**4
        # Away from the shores it starts sooner in places, so that its outline is no ellipse.
        ragged = np.exp(
            0.2 * noise_at(terrain.seed + 98, x, y[rows, None], 0.6 * min(x[-1], y[-1]))
        )
        sooner = _outward(x * ragged, y[rows, None] * ragged, (x[-1], y[-1]))
        z[rows] -= (
            terrain.rim_drop * np.maximum(sooner**2 - outward**4, 0) * ease(waterline - z[rows] - 1)
        )
    return Ground(terrain, x, y, z, waterline)

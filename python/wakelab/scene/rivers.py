"""Makes the water that a scene's Shallows starts with: its bed, and the rivers on it."""

import hashlib
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wakelab.content.mesh import Array, Mesh
from wakelab.content.riverbeds import raise_to, spill_levels
from wakelab.content.terrain import Ground
from wakelab.content.world_map import WorldMap
from wakelab.flow.shallow_water import ShallowWater
from wakelab.schema.forces import SIDES, Edge, Forces
from wakelab.schema.parts import Terrain, Water
from wakelab.schema.shallows import Shallows

VISIBLE_DEPTH = 0.02
_DEEPEST = 3  # Reservoir depths. Deeper water is held anyway, and would only shorten the steps.
_ROUNDS = 80  # At most, in each of which water at 1 m/s crosses a tenth of the grid.
_STEADY = 0.02  # The share of the inflow that a steady river may still be storing.
_KEPT = 4
_RIMS: dict[str, Any] = dict(
    zip(SIDES, (np.s_[:, 0], np.s_[:, -1], np.s_[0], np.s_[-1]), strict=True)
)

_developed: dict[bytes, tuple[Array, Array]] = {}  # So that a rebuild need not develop them again.


@dataclass(frozen=True, eq=False)
class Rivers:
    """The simulated water as it starts. `ground` is the bed before its depths were cut off."""

    ground: WorldMap
    bed: Array
    depth: Array
    velocity: Array
    level: float

    def surface_at(self, where: Array) -> Array:
        """Minus infinity where it is dry, and outside the grid."""
        cells, inside = self.ground.nearest(where)
        wet = inside & (self.depth[cells] > VISIBLE_DEPTH)
        return np.where(wet, self.bed[cells] + self.depth[cells], -np.inf)

    def is_dry_at(self, where: Array) -> Array:
        cells, inside = self.ground.nearest(where)
        return np.asarray(inside & (self.depth[cells] <= VISIBLE_DEPTH))

    @cached_property
    def _waterlines(self) -> Array:
        from scipy.ndimage import distance_transform_edt, gaussian_filter

        surface = self.bed + self.depth
        if not (river := (self.depth > VISIBLE_DEPTH) & (surface > self.level + 0.1)).any():
            return np.full(surface.shape, self.level)
        meters, nearest = distance_transform_edt(
            ~river, self.ground.spacing[0], return_indices=True
        )
        lines = np.minimum(surface[tuple(nearest)], surface) - 0.3 * meters
        # The nearest cell changes in steps, which smoothing the height above the ground hides.
        return np.asarray(self.bed + gaussian_filter(lines - self.bed, 1.5))

    def waterline_at(self, where: Array) -> Array:
        """The nearest river's surface, falling away with distance from it, to color its banks."""
        from scipy.ndimage import map_coordinates

        places = np.moveaxis(self.ground.to_texels(where) - 0.5, -1, 0)[::-1]
        lines = map_coordinates(self._waterlines, places, order=1, mode="nearest")
        return np.where(self.ground.nearest(where)[1], lines, -np.inf)

    def rapids(self, count: int, seed: int) -> Array:
        """Up to `count` (n, 2) places, by the power of the water that comes down there."""
        from scipy.ndimage import gaussian_filter, maximum_filter, minimum_filter

        wet, surface, cell = (
            self.depth > VISIBLE_DEPTH,
            self.bed + self.depth,
            self.ground.spacing[0],
        )
        above = np.maximum(maximum_filter(np.where(wet, surface, -np.inf), 5) - surface, 0)
        below = np.maximum(surface - minimum_filter(np.where(wet, surface, np.inf), 3), 0)
        discharge = maximum_filter(self.depth * np.hypot(*self.velocity.T).T, 5)
        # Water gives up its height where it lands, and not on its way down.
        landing = np.maximum(above - 2 * below - 0.3 * cell, 0) * discharge * wet
        weights = gaussian_filter(landing, 1) * wet
        if not weights.any():
            return np.empty((0, 2))
        rng = np.random.default_rng(seed)
        cells = np.sort(rng.choice(weights.size, count, p=weights.ravel() / weights.sum()))
        jitter = rng.uniform(-0.5, 0.5, (count, 2)) * self.ground.spacing
        return np.asarray(self.ground.points().reshape(-1, 2)[cells] + jitter)


def _grid(part: Shallows, body: Water, terrain: Terrain) -> WorldMap:
    center, size = np.array(part.center or terrain.center), np.array(part.size or terrain.size)
    reach = np.divide(body.size or (np.inf, np.inf), 2)
    low = np.maximum(center - size / 2, body.center - reach)
    high = np.minimum(center + size / 2, body.center + reach)
    if not (high > low).all():
        raise ValueError(
            f"water body {part.water} covers none of the ground that it should flow on"
        )
    cell = (high - low).max() / part.resolution
    counts = np.maximum(np.floor((high - low) / cell + 1e-6), 2).astype(int)
    return WorldMap(np.full(counts[::-1], -np.inf), tuple((low + high) / 2), tuple(counts * cell))


def _inflow(part: Shallows, area: float) -> float:
    edges = [edge for side in SIDES if isinstance(edge := getattr(part, side), Edge)]
    springs = sum(max(spring.discharge, 0) for spring in part.springs)
    return springs + sum(edge.discharge or 0 for edge in edges) + part.rain * area


def is_fed(part: Shallows) -> bool:
    """Whether it has any water but its body's."""
    return _inflow(part, 1) > 0 or any(isinstance(getattr(part, side), Edge) for side in SIDES)


def _outlets(part: Shallows, ground: WorldMap, level: float) -> Array:
    outlets = ground.texels < level - part.reservoir_depth
    for side, rim in _RIMS.items():
        edge = getattr(part, side)
        outlets[rim] |= edge == "open" or (isinstance(edge, Edge) and edge.level is not None)
    for spring in part.springs:
        if spring.discharge < 0:
            outlets[
                ground.window(np.subtract(spring.position, 1e-6), np.add(spring.position, 1e-6))
            ] = True
    return np.asarray(outlets)


def _develop(water: ShallowWater, part: Shallows, ground: WorldMap, level: float) -> None:
    """Runs until about as much leaves as comes in. A hollow is filled once it is reached."""
    from scipy.ndimage import label

    inflow, seconds = _inflow(part, float(np.prod(ground.size))), max(ground.size) / 10
    brims = spill_levels(water.bed, _outlets(part, ground, level)) - water.bed
    hollows, calm = label(brims > 0)[0], 0
    end = _ROUNDS * seconds if part.develop_time is None else part.develop_time
    while water.time < end and calm < 2:
        before = water.volume
        water.step(min(seconds, end - water.time))
        depth = water.depth
        reached = np.isin(hollows, hollows[depth > VISIBLE_DEPTH]) & (hollows > 0)
        if inflow and reached.any():
            water.depth = np.where(reached, np.maximum(depth, brims), depth)
            hollows[reached] = 0
        stored = abs(water.volume - before) / seconds
        calm = calm + 1 if stored <= _STEADY * (inflow or before / end) else 0
    land = water.depth[water.bed > level]
    if part.springs and inflow and end and land.size and land.max() <= VISIBLE_DEPTH:
        warnings.warn(
            f"the springs make no water deeper than {VISIBLE_DEPTH} m on land, in cells of "
            f"{water.cell_size:.3g} m: raise their discharge, or the resolution",
            stacklevel=1,
        )


def make_rivers(
    part: Shallows,
    body: Water,
    grounds: Sequence[Ground],
    solids: Iterable[Mesh],
    threads: int,
) -> Rivers:
    """They are developed on the CPU, so that every device starts with the same water."""
    ground = _grid(part, body, grounds[0].terrain)
    # Water that ran on the smooth surface between the heights would dip under their triangles.
    points = ground.points()
    for terrain in grounds:
        np.maximum(ground.texels, terrain.drawn_heights(points), out=ground.texels)
    if not np.isfinite(ground.texels).any():
        raise ValueError("there is no terrain within its rectangle")
    floor = body.level - _DEEPEST * part.reservoir_depth
    ground.texels[np.isinf(ground.texels)] = floor  # Where there is no terrain, water runs off.
    for mesh in solids:
        raise_to(ground, mesh)
    bed = np.maximum(ground.texels, floor)
    depth: Array = np.maximum(body.level - bed, 0)
    velocity: Array = np.zeros((*bed.shape, 2))
    if is_fed(part):
        forces = {name: getattr(part, name) for name in Forces.model_fields}
        facts = forces, part.develop_time, ground.center, ground.size, body.level
        key = hashlib.sha256(repr(facts).encode() + bed.tobytes()).digest()
        if (found := _developed.pop(key, None)) is None:
            with ShallowWater(
                bed,
                ground.size[0],
                depth=depth,
                center=ground.center,
                device="cpu",
                threads=threads,
                reservoir_level=body.level,
                **forces,
            ) as water:
                _develop(water, part, ground, body.level)
                found = water.depth, water.velocity
        depth, velocity = _developed[key] = found
        for old in list(_developed)[:-_KEPT]:
            _developed.pop(old, None)
    return Rivers(ground, bed, depth.astype(np.float32), velocity.astype(np.float32), body.level)

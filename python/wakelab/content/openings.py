"""Where water meets the edges of a map, which decides whether an inflow can move it.

Potential flow is driven only by differences in how far downstream a basin's edge texels lie.
"""

from dataclasses import dataclass

import numpy as np

from wakelab.content.mesh import Array
from wakelab.content.world_map import WorldMap

# Water that is slower than this share of the inflow does not count as stirred by it.
NOTICEABLE_SPEED = 0.01
# An inflow that only passes a basin's opening must stir this share of it, as it does along a coast.
LEAST_STIRRED = 0.25


@dataclass(frozen=True)
class Basin:
    """A connected stretch of water that reaches the edge of the map."""

    label: int
    # For each opening, the least and the greatest distance downstream, in meters.
    openings: list[tuple[float, float]]

    @property
    def is_driven(self) -> bool:
        return bool(np.ptp(self.openings) > 0)

    @property
    def is_channel(self) -> bool:
        """Whether one opening lies wholly downstream of another."""
        starts, ends = zip(*self.openings, strict=True)
        return bool(max(starts) > min(ends))


def _rim(rows: int, columns: int) -> Array:
    """The (column, row) of each texel just outside a map, counterclockwise around it."""
    across, up = np.arange(columns), np.arange(rows)
    sides = (across, -1), (columns, up), (across[::-1], rows), (-1, up[::-1])
    return np.concatenate([np.stack(np.broadcast_arrays(*side), -1) for side in sides])


def find_basins(inflow: WorldMap, solid: Array) -> tuple[Array, list[Basin]]:
    """A label for each texel's stretch of water, which is 0 in solids, and the open basins."""
    from scipy.ndimage import label

    labels, _ = label(~solid)
    rim, velocity = _rim(*solid.shape), inflow.texels[0, 0].astype(float)
    column, row = np.clip(rim, 0, np.subtract(solid.shape[::-1], 1)).T
    owners = labels[row, column]
    downstream = rim * inflow.spacing @ velocity / (np.hypot(*velocity) or 1)
    # The walk starts where the owner changes, so that it cuts no opening in two.
    first = int(np.argmax(owners != np.roll(owners, 1)))
    owners, downstream = np.roll(owners, -first), np.roll(downstream, -first)
    cuts = np.flatnonzero(np.diff(owners)) + 1
    basins: dict[int, Basin] = {}
    for owner, run in zip(owners[np.r_[0, cuts]].tolist(), np.split(downstream, cuts), strict=True):
        if owner:
            basins.setdefault(owner, Basin(owner, [])).openings.append((run.min(), run.max()))
    return labels, list(basins.values())


def why_still(inflow: WorldMap, solid: Array, baked: WorldMap) -> str | None:
    """Why an inflow moves next to none of the water, or None if it flows through some basin."""
    if not (speed := float(np.hypot(*inflow.texels[0, 0].tolist()))):
        return None
    labels, basins = find_basins(inflow, solid)
    stirred = np.linalg.norm(baked.texels, axis=-1) > NOTICEABLE_SPEED * speed
    shares = np.bincount(labels.ravel(), stirred.ravel()) / np.bincount(labels.ravel()).clip(1)
    if any(basin.is_channel or shares[basin.label] >= LEAST_STIRRED for basin in basins):
        return None
    if solid.all():
        return "moves no water, because obstacles cover the whole of the current's map"
    if not basins:
        return "moves no water, because obstacles close it off from every edge of the current's map"
    effect = "stirs the water only where it is open" if baked.texels.any() else "moves no water"
    if all(len(basin.openings) == 1 for basin in basins):
        return f"{effect}, because it has a single opening at the edge of the current's map"
    return f"{effect}, because none of its openings is downstream of another"

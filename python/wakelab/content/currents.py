"""A current's velocities: baked around obstacles, and painted."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from wakelab.content.mesh import Array, ease, unit
from wakelab.content.openings import find_basins
from wakelab.content.world_map import WorldMap
from wakelab.schema.boundaries import Stroke

# Speeds under this share of the inflow cannot be told from the solver's error, and become 0.
SOLVER_NOISE = 1e-4


def around_obstacles(inflow: WorldMap, solid: Array) -> WorldMap:
    """The potential flow: `inflow`, projected so that it has no divergence and enters no solid.

    Water flows freely in and out at the map's edges. Where it cannot flow, it is exactly still.
    """
    from scipy.fft import dstn
    from scipy.sparse.linalg import LinearOperator, cg

    labels, basins = find_basins(inflow, solid)
    solid = ~np.isin(labels, [basin.label for basin in basins if basin.is_driven])
    if solid.all():
        return replace(inflow, texels=np.zeros(inflow.texels.shape, np.float32))

    # Velocities lie on a staggered (MAC) grid: first the faces across x, then those across y.
    pads, spacing = (((0, 0), (1, 1)), ((1, 1), (0, 0))), inflow.spacing
    walled = [np.pad(solid, pad) for pad in pads]
    is_open = [~(walled[0][:, 1:] | walled[0][:, :-1]), ~(walled[1][1:] | walled[1][:-1])]

    def gradient(potential: Array) -> list[Array]:
        grid = potential.reshape(solid.shape)
        return [
            np.diff(np.pad(grid, pads[i]), axis=1 - i) * is_open[i] / spacing[i] for i in (0, 1)
        ]

    def convergence(faces: list[Array]) -> Array:
        return -np.ravel(np.diff(faces[0]) / spacing[0] + np.diff(faces[1], axis=0) / spacing[1])

    # A sine transform solves the case without obstacles exactly, so it is the preconditioner.
    across, up = (
        (2 * np.sin(np.arange(1, count + 1) * np.pi / (2 * count + 2)) / step) ** 2
        for count, step in zip(solid.shape[::-1], spacing, strict=True)
    )

    def precondition(residual: Array) -> Array:
        waves = dstn(residual.reshape(solid.shape), 1, norm="ortho") / (across + up[:, None])
        return np.ravel(dstn(waves, 1, norm="ortho"))

    faces = [
        speed * openings
        for speed, openings in zip(inflow.texels[0, 0].tolist(), is_open, strict=True)
    ]
    shape = solid.size, solid.size
    laplacian = LinearOperator(
        shape, lambda potential: convergence(gradient(potential)), dtype=float
    )
    potential, _ = cg(
        laplacian, convergence(faces), rtol=1e-6, M=LinearOperator(shape, precondition, dtype=float)
    )
    u, v = (given - excess for given, excess in zip(faces, gradient(potential), strict=True))
    texels = np.stack([u[:, :-1] + u[:, 1:], v[:-1] + v[1:]], -1) / 2
    speed = np.hypot(*inflow.texels[0, 0].tolist())
    texels[np.linalg.norm(texels, axis=-1) < SOLVER_NOISE * speed] = 0
    return replace(inflow, texels=texels.astype(np.float32))


def painted(world_map: WorldMap, stroke: Stroke) -> WorldMap:
    path, radius = np.array(stroke.path), stroke.radius
    cover, aim = np.zeros(world_map.texels.shape[:2]), np.zeros(world_map.texels.shape)
    for start, end in pairwise(path if len(path) > 1 else [*path, *path]):
        window = world_map.window(np.minimum(start, end) - radius, np.maximum(start, end) + radius)
        step, offsets = end - start, world_map.points(window) - start
        along = np.clip(offsets @ step / max(step @ step, 1e-30), 0, 1)
        offsets = (offsets - along[..., None] * step) / radius
        weight = ease(2 - 2 * np.linalg.norm(offsets, axis=-1))
        if stroke.brush == "comb":
            # Segments are weighted by length, so the direction turns smoothly at corners.
            aim[window] += weight[..., None] * unit(step) * min(np.linalg.norm(step), radius)
        elif stroke.brush == "swirl":
            nearer = (weight > cover[window])[..., None]
            aim[window] = np.where(nearer, offsets[..., ::-1] * (-2, 2), aim[window])
        cover[window] = np.maximum(cover[window], weight)
    if stroke.brush == "comb":
        aim, cover = unit(aim), cover * aim.any(-1)
    change = (aim * stroke.speed - world_map.texels) * (cover * stroke.strength)[..., None]
    return replace(world_map, texels=(world_map.texels + change).astype(np.float32))

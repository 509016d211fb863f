"""wakelab's shallow-water scheme in Numba: three parallel passes whose rows vectorize.

It has walls, and no friction, whose power would keep Numba's loops from vectorizing. It leaves
out the residuals with which wakelab keeps its volume through rounding.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from workloads.dam import GRAVITY, Array

f32 = np.float32
ZERO, HALF, G = f32(0), f32(0.5), f32(GRAVITY)
DRY, LIMIT, MOST_OUTFLOW = f32(1e-6), f32(30), f32(2 / 3)
MARGIN = 3

parallel = numba.njit(fastmath=True, error_model="numpy", parallel=True)
compiled = numba.njit(fastmath=True, error_model="numpy")
inlined = numba.njit(fastmath=True, error_model="numpy", inline="always")


@inlined
def _minmod(a: Any, b: Any) -> Any:
    return max(min(a, b), min(max(a, b), ZERO))


@inlined
def _passing(crossed: Any, above: Any, at_face: Any) -> Any:
    return max(crossed, ZERO) * max(min(above + above, at_face), ZERO)


@inlined
def _carried(flow: Any, reach: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    forward = flow > ZERO
    return abs(flow) * reach * _minmod(c - b, b - a if forward else d - c) + flow * (
        b if forward else c
    )


@inlined
def _face(held: Any, crossed: Any, lower: Any, upper: Any, rise: Any, cell: Any, pull: Any) -> Any:
    head = min(max(upper - lower + rise, -cell - lower), upper + cell)
    momentum = held - (lower + upper) * pull * head
    opening = lower - max(rise, ZERO) if momentum > ZERO else upper + min(rise, ZERO)
    inertia = lower + upper + max(lower + upper - f32(4) * opening, ZERO) * crossed
    velocity = min(max(momentum / max(inertia, DRY), -LIMIT), LIMIT)
    return velocity if opening > DRY else ZERO


# Each row's loop counts from 0 and only adds to its index, so Numba checks for no negative ones.
@compiled
def _outflows(y: Any, b: Array, d: Array, u: Array, v: Array, per_speed: Any, out: Array) -> None:
    for i in range(d.shape[1] - 2):
        x = i + 1
        depth, top = d[y, x], b[y, x]
        sx = _minmod(depth - d[y, i], d[y, i + 2] - depth)
        sy = _minmod(depth - d[y - 1, x], d[y + 1, x] - depth)
        w, e = u[y, x] * per_speed, u[y, i + 2] * per_speed
        s, n = v[y, x] * per_speed, v[y + 1, x] * per_speed
        soon = depth - f32(0.25) * (sx * (w + e) + sy * (s + n)) - depth * (e - w + n - s)
        soon = max(soon, HALF * depth)
        west = _passing(-w, depth + (top - b[y, i]), soon - HALF * sx)
        east = _passing(e, depth + (top - b[y, i + 2]), soon + HALF * sx)
        south = _passing(-s, depth + (top - b[y - 1, x]), soon - HALF * sy)
        north = _passing(n, depth + (top - b[y + 1, x]), soon + HALF * sy)
        share = min(MOST_OUTFLOW * depth / (west + east + south + north + f32(1e-30)), f32(1))
        out[y, 0, x], out[y, 1, x] = west * share, east * share
        out[y, 2, x], out[y, 3, x] = south * share, north * share


@compiled
def _fluxes(
    y: Any, d: Array, u: Array, v: Array, per_speed: Any, out: Array, new: Array, flux: Array
) -> None:
    for i in range(d.shape[1] - 4):
        left, x, right = i + 1, i + 2, i + 3
        reach = HALF - HALF * per_speed * (abs(u[y, x]) + abs(v[y, x]))
        west, east = out[y, 1, left] - out[y, 0, x], out[y, 1, x] - out[y, 0, right]
        south, north = out[y - 1, 3, x] - out[y, 2, x], out[y, 3, x] - out[y + 1, 2, x]
        new[y, x] = d[y, x] + (west - east + south - north)
        flux[y, 0, x] = _carried(west + east, reach, u[y, left], u[y, x], u[y, right], u[y, i + 4])
        flux[y, 1, x] = _carried(
            south + north, reach, v[y - 1, x], v[y, x], v[y + 1, x], v[y + 2, x]
        )
    for i in range(d.shape[1] - 4):
        left, x = i + 1, i + 2
        reach = HALF - HALF * per_speed * (abs(u[y, x]) + abs(v[y, x]))
        up = out[y - 1, 3, x] - out[y, 2, x] + out[y - 1, 3, left] - out[y, 2, left]
        along = out[y, 1, left] - out[y, 0, x] + out[y - 1, 1, left] - out[y - 1, 0, x]
        flux[y, 2, x] = _carried(up, reach, u[y - 2, x], u[y - 1, x], u[y, x], u[y + 1, x])
        flux[y, 3, x] = _carried(along, reach, v[y, i], v[y, left], v[y, x], v[y, i + 3])


@compiled
def _velocities(
    y: Any, b: Array, d: Array, u: Array, v: Array, new: Array, flux: Array, cell: Any, pull: Any
) -> Any:
    count = d.shape[1] - 2 * MARGIN
    for i in range(count):
        left, x = i + 2, i + 3
        lost = flux[y, 0, x] - flux[y, 0, left] + flux[y + 1, 2, x] - flux[y, 2, x]
        held = u[y, x] * (d[y, left] + d[y, x]) - lost
        u[y, x] = _face(
            held, abs(u[y, x]) * pull / G, new[y, left], new[y, x], b[y, x] - b[y, left], cell, pull
        )
    for i in range(count):
        x = i + 3
        lost = flux[y, 1, x] - flux[y - 1, 1, x] + flux[y, 3, i + 4] - flux[y, 3, x]
        held = v[y, x] * (d[y - 1, x] + d[y, x]) - lost
        v[y, x] = _face(
            held,
            abs(v[y, x]) * pull / G,
            new[y - 1, x],
            new[y, x],
            b[y, x] - b[y - 1, x],
            cell,
            pull,
        )
    # A maximum of integers vectorizes, and floats that are not negative sort as their bits do.
    fastest = np.int32(0)
    for i in range(count):
        speed = f32(abs(u[y, i + 3]) + abs(v[y, i + 3]) + np.sqrt(G * new[y, i + 3]))
        fastest = max(fastest, speed.view(np.int32))
    return np.int32(fastest).view(f32)


@parallel
def _step(
    b: Array,
    d: Array,
    u: Array,
    v: Array,
    new: Array,
    out: Array,
    flux: Array,
    cell: Any,
    per_speed: Any,
) -> Any:
    rows, speeds = len(d), np.zeros(len(d), f32)
    for y in numba.prange(1, rows - 1):
        _outflows(np.int64(y), b, d, u, v, per_speed, out)
    for y in numba.prange(2, rows - 2):
        _fluxes(np.int64(y), d, u, v, per_speed, out, new, flux)
    for y in numba.prange(MARGIN, rows - MARGIN):
        speeds[y] = _velocities(np.int64(y), b, d, u, v, new, flux, cell, G * per_speed)
    return speeds


@compiled
def _walls(depth: Array, normal: Array) -> None:
    for y in range(len(depth)):
        depth[y, MARGIN - 1], depth[y, -MARGIN] = depth[y, MARGIN], depth[y, -MARGIN - 1]
        normal[y, MARGIN] = 0


def stepper(depth: Array, cell: float, threads: int) -> Callable[[float], Array]:
    """A function that advances by some seconds, and gives a view of the depths."""
    numba.set_num_threads(threads)
    depths = [np.pad(depth.astype(f32), MARGIN, "edge") for _ in range(2)]
    b, u, v = (np.zeros_like(depths[0]) for _ in range(3))
    out, flux = (np.zeros((len(b), 4, b.shape[1]), f32) for _ in range(2))
    fastest = float(np.sqrt(GRAVITY * depth.max()))

    def advance(seconds: float) -> Array:
        nonlocal fastest
        while seconds > 1e-9:
            step = seconds / np.ceil(seconds * fastest / (0.64 * cell))
            speeds = _step(b, depths[0], u, v, depths[1], out, flux, f32(cell), f32(step / cell))
            depths.reverse()
            _walls(depths[0], u)
            _walls(depths[0].T, v.T)
            fastest, seconds = float(speeds.max()), seconds - step
        return np.asarray(depths[0][MARGIN:-MARGIN, MARGIN:-MARGIN])

    return advance

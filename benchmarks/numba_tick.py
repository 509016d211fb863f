"""A flow tick with a three-tap blur, as a Numba expert would write it.

Planes are float32 with a zero border, so the inner loops have no branches and the blur vectorizes.
Rows run in parallel, and nothing is allocated in a tick.
"""

import math

import numpy as np
from numba import njit, prange
from numpy.typing import NDArray

BORDER = 2
Planes = NDArray[np.float32]
f32 = np.float32


@njit(parallel=True, fastmath=True, boundscheck=False, error_model="numpy")
def _tick(state: Planes, blurred: Planes, side: f32, scale: f32, retained: f32) -> None:
    rows, columns = state.shape[1] - 2 * BORDER, state.shape[2] - 2 * BORDER
    middle = f32(1) - f32(2) * side
    corner, edge, center = side * side, side * middle, middle * middle
    for j in prange(BORDER, rows + BORDER):
        for p in range(2):
            low, here, high, out = state[p, j - 1], state[p, j], state[p, j + 1], blurred[p, j]
            for i in range(columns):
                out[i + 2] = (
                    corner * (low[i + 1] + low[i + 3] + high[i + 1] + high[i + 3])
                    + edge * (low[i + 2] + high[i + 2] + here[i + 1] + here[i + 3])
                    + center * here[i + 2]
                )
    u, v = blurred[0].ravel(), blurred[1].ravel()
    pitch, one = np.uint32(columns + 2 * BORDER), np.uint32(1)
    gain = f32(0.5) * retained
    for j in prange(BORDER, rows + BORDER):
        row_u, row_v, out_u, out_v = blurred[0, j], blurred[1, j], state[0, j], state[1, j]
        for i in range(columns):
            own_u, own_v = row_u[i + 2], row_v[i + 2]
            x = min(max(f32(i + 2) - scale * own_u, f32(0)), f32(columns + BORDER))
            y = min(max(f32(j) - scale * own_v, f32(0)), f32(rows + BORDER))
            column, row = np.uint32(x), np.uint32(y)
            across, up = x - f32(column), y - f32(row)
            k = row * pitch + column
            low_u = u[k] + (u[k + one] - u[k]) * across
            high_u = u[k + pitch] + (u[k + pitch + one] - u[k + pitch]) * across
            low_v = v[k] + (v[k + one] - v[k]) * across
            high_v = v[k + pitch] + (v[k + pitch + one] - v[k + pitch]) * across
            new_u = (own_u + low_u + (high_u - low_u) * up) * gain
            new_v = (own_v + low_v + (high_v - low_v) * up) * gain
            out_u[i + 2] = new_u if abs(new_u) >= f32(1e-5) else f32(0)
            out_v[i + 2] = new_v if abs(new_v) >= f32(1e-5) else f32(0)


class NumbaFlow:
    def __init__(self, size: int, extent: float, decay: float, blur: float) -> None:
        cell, h = extent / size, 1 / 60
        self._rule = (f32(blur * h / cell**2), f32(2 * h / cell), f32(math.exp(-decay * h)))
        self._state = np.zeros((2, size + 2 * BORDER, size + 2 * BORDER), f32)
        self._blurred = np.zeros_like(self._state)
        self.velocity = np.moveaxis(self._state[:, BORDER:-BORDER, BORDER:-BORDER], 0, -1)

    def tick(self) -> None:
        _tick(self._state, self._blurred, *self._rule)

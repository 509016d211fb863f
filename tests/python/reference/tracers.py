"""Lasting foam and silt, which are the two planes of one field."""

import numpy as np

from reference.basin import upstream
from reference.grid import cut
from reference.textures import Texture, sat, turned


def carry(tracers, wake, current, grid, solid, s):
    """One tick, after the one that gave `wake`."""
    h = 1 / s.tick_rate
    carried = upstream(tracers, grid, h * (wake + current), solid)
    churn = sat((wake * wake).sum(-1, keepdims=True) / s.churn_speed**2)
    made = h * np.concatenate([s.foam_rate * churn**2, s.silt_rate * churn], -1)
    retained = np.exp(-h * np.array([s.foam_decay, s.silt_decay]))
    return cut(np.minimum(carried * retained + made, 1))


def crest_foam(book, time, grid, s):
    """The foam that breaking crests make in the tick that starts at `time`.

    It comes from the flipbook's nearest frame, at the coarsest level whose texels fit in a cell.
    """
    frames = len(book.texels)
    frame = book.texels[int(time / book.period % 1 * frames + 0.5) % frames]
    texture = Texture(frame[..., 3:], 65535, rounded=False)
    level = int(np.clip(np.ceil(np.log2(book.tile / grid.dx)), 0, texture.top))
    whitecaps = texture.bilinear(level, turned(grid.x, -np.radians(s.wind_direction)) / book.tile)
    outward = (abs(grid.x - grid.center) / grid.size).max(-1, keepdims=True)
    breaking = sat(4 * (whitecaps - 0.4)) * sat(8 * (0.5 - outward))
    return s.crest_foam * s.foam_rate / s.tick_rate * breaking
